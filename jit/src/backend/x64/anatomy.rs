//! x86-64 as tools see it. The DWARF numbers are those of the System V ABI.

use iced_x86::{Decoder, DecoderOptions, FastFormatter, Mnemonic};

use super::{FRAME, FRAME_BYTES, PRESERVED, RBP, RSP};
use crate::backend::anatomy::Anatomy;
use crate::backend::lir::Register;

const RETURN_ADDRESS: u16 = 16;
const FIRST_FLOAT: u16 = 17;

pub const ANATOMY: Anatomy = Anatomy {
    elf_machine: 62,
    register_name,
    dwarf_number,
    stack_pointer: Register(RSP),
    frame_pointer: Register(RBP),
    frame_register: Register(FRAME),
    return_address: RETURN_ADDRESS,
    frame_bytes: FRAME_BYTES + 8 * (PRESERVED.len() as i32 + 1),
    saved: &[(RETURN_ADDRESS, -8), pushed(0), pushed(1), pushed(2), pushed(3), pushed(4), pushed(5)],
    interrupted_at,
};

fn interrupted_at(context: &libc::ucontext_t) -> (usize, usize) {
    [libc::REG_RIP, libc::REG_R14].map(|register| context.uc_mcontext.gregs[register as usize] as usize).into()
}

const fn pushed(index: usize) -> (u16, i32) {
    (dwarf_number(Register(PRESERVED[index])), -16 - 8 * index as i32)
}

const fn dwarf_number(Register(number): Register) -> u16 {
    match number {
        Register::FIRST_FLOAT.. => FIRST_FLOAT + (number - Register::FIRST_FLOAT) as u16,
        8.. => number as u16,
        _ => [0, 2, 1, 3, 7, 6, 4, 5][number as usize],
    }
}

fn register_name(Register(number): Register) -> String {
    match number {
        Register::FIRST_FLOAT.. => format!("xmm{}", number - Register::FIRST_FLOAT),
        8.. => format!("r{number}"),
        _ => ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"][usize::from(number)].into(),
    }
}

pub fn decode(code: &[u8], address: usize) -> Vec<(usize, String)> {
    let mut formatter = FastFormatter::new();
    formatter.options_mut().set_use_hex_prefix(true);
    formatter.options_mut().set_uppercase_hex(false);
    let instructions = Decoder::with_ip(64, code, address as u64, DecoderOptions::NONE).into_iter();
    let describe = |instruction| {
        let mut text = String::new();
        formatter.format(&instruction, &mut text);
        (instruction.ip() as usize, text)
    };
    instructions.take_while(|instruction| instruction.mnemonic() != Mnemonic::Ud2).map(describe).collect()
}
