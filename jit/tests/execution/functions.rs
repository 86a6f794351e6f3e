//! The C functions that generated graphs call. Each result depends on every argument and on their order.

use crate::generator::Addresses;

pub fn addresses() -> Addresses {
    Addresses {
        of_ints: of_ints as *const () as usize,
        of_floats: of_floats as *const () as usize,
        count: count as *const () as usize,
        frame: 0,
    }
}

/// What one of the pure ones gives, as bits.
pub fn result(function: i64, arguments: &[i64]) -> i64 {
    let hash = hash(arguments);
    if function as usize == addresses().of_ints { hash } else { (hash as f64).to_bits() as i64 }
}

fn hash(words: &[i64]) -> i64 {
    overwrite_registers();
    words.iter().fold(0i64, |hash, word| (hash.rotate_left(17) ^ word).wrapping_mul(0x2545_f491_4f6c_dd1d)) >> 44
}

/// Does what any C function may, so that a value left in the wrong register is surely lost.
fn overwrite_registers() {
    #[cfg(target_arch = "aarch64")]
    // SAFETY: all of these registers are declared as overwritten.
    unsafe {
        std::arch::asm!(
            ".irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 30",
            "mov x\\number, -77",
            ".endr",
            ".irp number, 0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31",
            "fmov d\\number, x0",
            ".endr",
            clobber_abi("C"),
        );
    }
    #[cfg(target_arch = "x86_64")]
    // SAFETY: all of these registers are declared as overwritten.
    unsafe {
        std::arch::asm!(
            ".irp name, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11",
            "mov \\name, -77",
            ".endr",
            ".irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
            "movq xmm\\number, rax",
            ".endr",
            clobber_abi("C"),
        );
    }
}

extern "C" fn of_ints(first: i64, second: i64, third: i64, fourth: i64, fifth: i64, sixth: i64) -> i64 {
    hash(&[first, second, third, fourth, fifth, sixth])
}

extern "C" fn of_floats(first: f64, second: i64, third: f64, fourth: f64, fifth: i64, sixth: f64) -> f64 {
    let bits = |float: f64| float.to_bits() as i64;
    hash(&[bits(first), second, bits(third), bits(fourth), fifth, bits(sixth)]) as f64
}

pub extern "C" fn count(counter: &mut i64, value: i64) {
    *counter = hash(&[*counter, value]);
}
