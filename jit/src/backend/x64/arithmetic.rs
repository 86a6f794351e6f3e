//! Arithmetic on ints. A result's register may be that of any argument, so it is written last.

use dynasmrt::DynasmApi;

use super::operands::{Memory, Source, immediate};
use super::{Emitter, RAX, RCX, RDX, RSP, SAVED_REGISTERS};
use crate::backend::lir::{Place, Register};
use crate::ir::{IntOp, Width};

fn int_place(register: u8) -> Place {
    Place::Register(Register(register))
}

impl Emitter<'_> {
    /// By an instruction with two operands, on 32 bits or on all. A sum, a difference or a product sets the overflow flag.
    pub(super) fn in_place(&mut self, op: IntOp, is_narrow: bool, to: u8, left: Place, right: Place) {
        let (left, right) = if op.commutes() && right == int_place(to) { (right, left) } else { (left, right) };
        let work = if right == int_place(to) && left != right { RAX } else { to };
        let constant =
            if let (Place::Int(int), true) = (right, is_narrow) { Some(int as i32) } else { immediate(right) };
        macro_rules! sized {
            ($family:ident $size:ident) => {{
                macro_rules! apply {
                    ($mnemonic:ident) => {
                        match constant.map(|int| (int, i8::try_from(int))) {
                            Some((_, Ok(small))) => asm!(self; $mnemonic $family(work), BYTE small),
                            Some((int, _)) => asm!(self; $mnemonic $family(work), int),
                            None => with_source!(self, self.source(right, RDX), ($mnemonic $family(work),) $family $size ()),
                        }
                    };
                }
                if op != IntOp::Multiply || constant.is_none_or(|factor| factor == 2) {
                    self.load_int(work, left);
                }
                match (op, constant) {
                    (IntOp::Add, _) => apply!(add),
                    (IntOp::Subtract, _) => apply!(sub),
                    (IntOp::And, _) => apply!(and),
                    (IntOp::Or, _) => apply!(or),
                    (IntOp::Xor, Some(-1)) => asm!(self; not $family(work)),
                    (IntOp::Xor, _) => apply!(xor),
                    (IntOp::Multiply, Some(2)) => asm!(self; add $family(work), $family(work)),
                    (IntOp::Multiply, Some(int)) => with_source!(self, self.source(left, RDX), (imul $family(work),) $family $size (, int)),
                    (IntOp::Multiply, None) => with_source!(self, self.source(right, RDX), (imul $family(work),) $family $size ()),
                    (IntOp::ShiftLeft, Some(count)) => asm!(self; shl $family(work), (count & 63) as i8),
                    _ => unreachable!("{op:?} is not done in place"),
                }
            }};
        }
        if is_narrow {
            sized!(Rd DWORD)
        } else {
            sized!(Rq QWORD)
        }
        self.load_int(to, int_place(work));
    }

    pub(super) fn int_operation(&mut self, op: IntOp, to: u8, left: Place, right: Place) {
        use IntOp::*;
        match (op, left.register().map(|register| register.0), right) {
            (MultiplyHigh, ..) => {
                self.load_int(RAX, right);
                with_source!(self, self.source(left, RDX), (imul) Rq QWORD ());
                self.load_int(to, int_place(RDX));
            }
            (ShiftLeft | ShiftRight | ShiftRightUnsigned | RotateRight | RotateWordRight, ..) => {
                self.shift(op, to, left, right)
            }
            (And, _, Place::Int(0xff)) => with_source!(self, self.source(left, RAX), (movzx Rd(to),) Rb BYTE ()),
            (And, _, Place::Int(0xffff_ffff)) => with_source!(self, self.source(left, RAX), (mov Rd(to),) Rd DWORD ()),
            (And, _, Place::Int(0..0xffff_ffff)) => self.in_place(op, true, to, left, right),
            (Multiply, Some(left), Place::Int(factor @ (3 | 5 | 9))) => {
                self.load_address(to, Memory::Indexed(left, left, factor.ilog2() as u8, 0));
            }
            (Add, Some(left), Place::Int(int @ -0x8000_0000..0x8000_0000)) if left != to => {
                self.load_address(to, Memory::Based(left, int as i32));
            }
            (Add, Some(left), Place::Register(right)) if left != to && right.0 != to => {
                self.load_address(to, Memory::Indexed(left, right.0, 0, 0));
            }
            _ => self.in_place(op, false, to, left, right),
        }
    }

    fn shift(&mut self, op: IntOp, to: u8, value: Place, count: Place) {
        macro_rules! shift {
            ($register:expr, $($count:tt)*) => {
                match op {
                    IntOp::ShiftLeft => asm!(self; shl Rq($register), $($count)*),
                    IntOp::ShiftRight => asm!(self; sar Rq($register), $($count)*),
                    IntOp::ShiftRightUnsigned => asm!(self; shr Rq($register), $($count)*),
                    IntOp::RotateRight => asm!(self; ror Rq($register), $($count)*),
                    _ => asm!(self; mov Rd($register), Rd($register); ror Rd($register), $($count)*),
                }
            };
        }
        let rotates = matches!(op, IntOp::RotateRight | IntOp::RotateWordRight);
        match count {
            Place::Int(count) if rotates && self.has_vex => {
                let value = self.in_register(value, RAX);
                match op {
                    IntOp::RotateRight => asm!(self; rorx Rq(to), Rq(value), (count & 63) as i8),
                    _ => asm!(self; rorx Rd(to), Rd(value), (count & 31) as i8),
                }
            }
            Place::Int(count) => {
                self.load_int(to, value);
                shift!(to, (count & 63) as i8);
            }
            _ if self.has_vex && !rotates => {
                let (value, count) = (self.in_register(value, RAX), self.in_register(count, RDX));
                match op {
                    IntOp::ShiftLeft => asm!(self; shlx Rq(to), Rq(value), Rq(count)),
                    IntOp::ShiftRight => asm!(self; sarx Rq(to), Rq(value), Rq(count)),
                    _ => asm!(self; shrx Rq(to), Rq(value), Rq(count)),
                }
            }
            // The count must be in `rcx`, which is put aside meanwhile.
            _ => {
                self.load_int(RAX, value);
                asm!(self; mov rdx, rcx);
                self.load_int(RCX, count);
                shift!(RAX, cl);
                asm!(self; mov rcx, rdx; mov Rq(to), rax);
            }
        }
    }

    pub(super) fn and_not(&mut self, to: u8, kept: Place, excluded: Place) {
        if self.has_vex {
            let (excluded, kept) = (self.in_register(excluded, RAX), self.in_register(kept, RDX));
            return asm!(self; andn Rq(to), Rq(excluded), Rq(kept));
        }
        self.in_place(IntOp::Xor, false, RAX, excluded, Place::Int(-1));
        self.in_place(IntOp::And, false, to, kept, int_place(RAX));
    }

    pub(super) fn divide(&mut self, to: u8, left: Place, right: Place, is_remainder: bool) {
        // Both scratch registers hold the dividend, so a constant divisor goes where only an exit writes.
        let divisor = if let Place::Register(_) | Place::Spill(_) = right {
            self.source(right, RAX)
        } else {
            self.store(Width::Int, Memory::Based(RSP, SAVED_REGISTERS), right, RAX);
            Source::Stack(SAVED_REGISTERS)
        };
        self.load_int(RAX, left);
        asm!(self; cqo);
        with_source!(self, divisor, (idiv) Rq QWORD ());
        self.load_int(to, int_place(if is_remainder { RDX } else { RAX }));
    }
}
