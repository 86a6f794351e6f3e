//! Statements and expressions to bytecode.
//!
//! Temporaries are allocated as a stack, so a call's arguments are always the topmost ones, where the callee's frame
//! will lie. They are numbered from zero here, and moved above the locals at the end.

mod arrays;
mod assignments;
mod calls;
mod conditions;
mod exits;
mod expressions;
mod locations;
mod loops;
mod prologue;
mod statements;

use spoor_syntax::ast;

use crate::bytecode::{Code, FIRST_LOCAL, Op, Opcode, Operand, Slot};
use crate::compile::Unit;
use crate::{Body, Fetch, FunctionFlags, Prototype, Result, Str, Value};

pub enum Source<'a> {
    /// Parameter defaults and promotion are compiled from the tree too. A short `set` hook assigns its expression.
    Function(&'a ast::Function<'a>),
    Script(&'a ast::Program<'a>),
    /// A constant expression, already checked to be one.
    Expression(&'a ast::Expr<'a>),
}

/// Sets `prototype.body` and `USES_THIS`. All else in the prototype is already filled in.
pub fn compile(unit: &mut Unit<'_>, prototype: &mut Prototype, source: Source<'_>) -> Result {
    let mut compiler = Compiler {
        unit,
        line: prototype.start_line,
        prototype,
        code: Code::default(),
        top: 0,
        most_temps: 0,
        uses_this: false,
        reaches_variables_by_name: false,
        short_circuits: Vec::new(),
        exits: exits::Exits::default(),
    };
    compiler.whole(source)?;
    let uses_this = compiler.uses_this;
    prototype.body = Body::Code(compiler.finish());
    prototype.flags.set(FunctionFlags::USES_THIS, uses_this);
    Ok(())
}

struct Compiler<'c, 'vm, 'a> {
    unit: &'c mut Unit<'vm>,
    prototype: &'c Prototype,
    code: Code,
    /// Given to the ops that are emitted.
    line: u32,
    /// The first free temporary.
    top: Slot,
    most_temps: u32,
    uses_this: bool,
    reaches_variables_by_name: bool,
    /// The jumps by which `?->` leaves the current chain.
    short_circuits: Vec<Jump>,
    exits: exits::Exits<'a>,
}

/// Where a result goes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Dest {
    /// To the first temporary that was free before the expression.
    Push,
    Local(Slot),
    Discard,
}

/// An op whose target is still to be set.
#[derive(Clone, Copy)]
#[must_use]
struct Jump(u32);

const NONE: Operand = Operand::None;

impl Compiler<'_, '_, '_> {
    fn here(&self) -> u32 {
        self.code.ops.len() as u32
    }

    fn emit(&mut self, opcode: Opcode, dest: Operand, inputs: &[Operand]) -> &mut Op {
        let input = |index: usize| inputs.get(index).copied().unwrap_or_default();
        let index = self.code.ops.len();
        self.code.ops.push(Op { opcode, dest, a: input(0), b: input(1), c: input(2), number: 0, line: self.line });
        &mut self.code.ops[index]
    }

    /// Emits the op that ends an expression, whose temporaries started at `mark`.
    fn produce(&mut self, mark: Slot, dest: Dest, opcode: Opcode, inputs: &[Operand]) -> &mut Op {
        let dest = self.destination(mark, dest);
        self.emit(opcode, dest, inputs)
    }

    fn destination(&mut self, mark: Slot, dest: Dest) -> Operand {
        self.top = mark;
        match dest {
            Dest::Push => Operand::Temp(self.reserve(1)),
            Dest::Local(slot) => Operand::Local(slot),
            Dest::Discard => NONE,
        }
    }

    /// Ends an expression whose value is already in an operand.
    fn deliver(&mut self, mark: Slot, dest: Dest, value: Operand) {
        let dest = self.destination(mark, dest);
        let is_idle =
            if dest == NONE { matches!(value, Operand::Constant(_)) } else { dest.is_temp() && dest == value };
        if !is_idle {
            self.emit(Opcode::Move(Fetch::Read), dest, &[value]);
        }
    }

    fn free(&mut self, operand: Operand) {
        if let Operand::Temp(slot) | Operand::Kept(slot) = operand {
            self.emit(Opcode::Move(Fetch::Read), NONE, &[Operand::Temp(slot)]);
        }
    }

    fn jump(&mut self, opcode: Opcode, dest: Operand, inputs: &[Operand]) -> Jump {
        self.emit(opcode, dest, inputs);
        Jump(self.here() - 1)
    }

    fn jump_always(&mut self) -> Jump {
        self.jump(Opcode::Jump, NONE, &[])
    }

    fn aim(&mut self, jumps: impl IntoIterator<Item = Jump>, target: u32) {
        jumps.into_iter().for_each(|jump| self.code.ops[jump.0 as usize].number = target);
    }

    fn land(&mut self, jumps: impl IntoIterator<Item = Jump>) {
        self.aim(jumps, self.here());
    }

    fn reserve(&mut self, temps: u32) -> Slot {
        self.top += temps;
        self.most_temps = self.most_temps.max(self.top);
        self.top - temps
    }

    fn constant(&mut self, value: impl Into<Value>) -> Operand {
        self.code.constants.push(value.into());
        Operand::Constant(self.code.constants.len() as u32 - 1)
    }

    fn local(&mut self, name: &[u8]) -> Slot {
        let known = self.code.local_slot(name);
        known.unwrap_or_else(|| FIRST_LOCAL + self.code.locals.insert_full(Str::intern(name)).0 as Slot)
    }

    fn error<T>(&mut self, message: impl std::fmt::Display) -> Result<T> {
        self.unit.error(self.line, format_args!("{message}"))
    }

    fn finish(mut self) -> Code {
        if self.reaches_variables_by_name && !self.prototype.is(FunctionFlags::SCRIPT) {
            self.code.extra_variables = Some(self.local(b"\0variables"));
        }
        let mut code = self.code;
        self.unit.vm.life.has_destructors |= self.prototype.is(FunctionFlags::GENERATOR) && code.has_finally();
        let first_temp = code.first_temp();
        for op in &mut code.ops {
            for operand in [&mut op.dest, &mut op.a, &mut op.b, &mut op.c] {
                if let Operand::Temp(slot) | Operand::Kept(slot) = operand {
                    *slot += first_temp;
                }
            }
            if matches!(op.opcode, Opcode::Yield | Opcode::YieldFrom) {
                op.number += first_temp;
            }
        }
        code.tries.iter_mut().for_each(|region| region.first_temp += first_temp);
        code.frame_slots = first_temp + self.most_temps;
        code.ops.shrink_to_fit();
        code.constants.shrink_to_fit();
        code
    }
}
