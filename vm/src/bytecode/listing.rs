//! Ops as text.

use std::fmt::Write;

use super::{CONTEXT_SLOT, Code, Operand};

impl Code {
    pub fn describe(&self, index: u32) -> String {
        let op = &self.ops[index as usize];
        let mut text = format!("{index:4}  ");
        if op.dest != Operand::None {
            text += &(self.describe_operand(op.dest) + " = ");
        }
        _ = write!(text, "{:?}", op.opcode);
        for input in op.inputs().into_iter().filter(|&input| input != Operand::None) {
            _ = write!(text, " {}", self.describe_operand(input));
        }
        if op.opcode.jumps() {
            _ = write!(text, " -> {}", op.number);
        } else if op.number != 0 {
            _ = write!(text, " #{}", op.number);
        }
        text
    }

    fn describe_operand(&self, operand: Operand) -> String {
        match operand {
            Operand::None => String::new(),
            Operand::Local(CONTEXT_SLOT) => "$this".into(),
            Operand::Local(slot) => format!("${}", self.locals[(slot - super::FIRST_LOCAL) as usize].escape_ascii()),
            Operand::Temp(slot) | Operand::Kept(slot) => format!("t{}", slot - self.first_temp()),
            Operand::Constant(index) => format!("{:?}", self.constants[index as usize]),
        }
    }
}
