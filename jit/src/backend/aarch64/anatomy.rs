//! AArch64 as tools see it. The DWARF numbers are those of Arm's ABI.

use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{InstDecoder, Opcode, Operand};

use super::{FRAME, FRAME_BYTES, FRAME_POINTER, LINK, SAVED_BYTES, SAVED_PAIRS, STACK_POINTER};
use crate::backend::anatomy::Anatomy;
use crate::backend::lir::Register;

const FIRST_FLOAT: u16 = 64;

pub const ANATOMY: Anatomy = Anatomy {
    elf_machine: 183,
    register_name,
    dwarf_number,
    stack_pointer: Register(STACK_POINTER),
    frame_pointer: Register(FRAME_POINTER),
    frame_register: Register(FRAME),
    return_address: LINK as u16,
    frame_bytes: (FRAME_BYTES + SAVED_BYTES) as i32,
    saved: &saved(),
    interrupted_at,
};

fn interrupted_at(context: &libc::ucontext_t) -> (usize, usize) {
    (context.uc_mcontext.pc as usize, context.uc_mcontext.regs[usize::from(FRAME)] as usize)
}

const fn saved() -> [(u16, i32); 2 * SAVED_PAIRS.len()] {
    let (mut saved, mut index) = ([(0, 0); _], 0);
    while index < saved.len() {
        let register = Register(SAVED_PAIRS[index / 2] + index as u8 % 2);
        saved[index] = (dwarf_number(register), 8 * index as i32 - SAVED_BYTES as i32);
        index += 1;
    }
    saved
}

const fn dwarf_number(Register(number): Register) -> u16 {
    if number < Register::FIRST_FLOAT { number as u16 } else { FIRST_FLOAT + (number - Register::FIRST_FLOAT) as u16 }
}

fn register_name(register: Register) -> String {
    match register.number() {
        number if register.is_float() => format!("d{number}"),
        STACK_POINTER => "sp".into(),
        number => format!("x{number}"),
    }
}

/// A distance is shown as the address that it leads to, and a pooled constant as `=` and its bits.
pub fn decode(code: &[u8], address: usize) -> Vec<(usize, String)> {
    let describe = |(offset, word): (usize, &[u8; 4])| {
        let Ok(instruction) = InstDecoder::default().decode(&mut U8Reader::new(word)) else {
            return (address + offset, format!(".word {:#x}", u32::from_le_bytes(*word)));
        };
        let mut text = instruction.to_string();
        for operand in instruction.operands {
            let Operand::PCOffset(distance) = operand else { continue };
            let target = offset.wrapping_add_signed(distance as isize);
            text.truncate(text.find('$').unwrap_or(text.len()));
            text +=
                &match code.get(target..).and_then(<[u8]>::first_chunk).filter(|_| instruction.opcode == Opcode::LDR) {
                    Some(&bits) => format!("={:#x}", u64::from_le_bytes(bits)),
                    None => format!("{:#x}", address + target),
                };
        }
        (address + offset, text)
    };
    (0..).step_by(4).zip(code.as_chunks().0).take_while(|(_, word)| **word != [0; 4]).map(describe).collect()
}
