//! `global $name` and `$GLOBALS['name']`. The variable is a slot of a running script, or else in a table, and it stays so
//! for as long as no script starts or ends.

use spoor_vm::bytecode::{Operand, Slot};
use spoor_vm::interp::Field::B;
use spoor_vm::{FunctionFlags, Tag, TagSet, layout};

use super::memory::{Cell, ENGINE, field, helper};
use super::slots::Owner;
use super::values::expected;
use super::variables::{Home, Variable};
use super::{Done, Translator};
use crate::ir::{Alias, Aliases, Condition, Width};
use crate::trace::observation::Recent;

impl Translator<'_> {
    /// The variable's cell, and its slot if it is one of the region's own.
    fn find_global(&mut self, name: Operand) -> Option<(Cell, Option<Slot>)> {
        let name = self.frame().code.constant(name)?.as_string()?;
        let (root, vm) = (self.frames[0].function, self.vm_pointer());
        let epoch = self.builder.load(vm, field(layout::VM_GLOBALS_EPOCH, Width::Int, ENGINE));
        self.guard_equal(epoch, self.vm.machine.globals_epoch as i64);
        let Some((script, slot)) = self.vm.global_slot(name) else {
            let address = helper!(self, find_global(vm, self.word(name.address())), Aliases::NONE);
            self.guard(address);
            return Some((Cell::in_table(address), None));
        };
        let is_own = script.function() == root;
        if is_own {
            // A script that includes itself has several frames.
            let frame = self.builder.frame();
            let is_that_frame = self.builder.compare_with(Condition::Equal, frame, script.address() as i64);
            self.guard(is_that_frame);
        }
        let alias = if root.is(FunctionFlags::SCRIPT) { Alias::VOLATILE } else { ENGINE };
        let cell = Cell { address: self.word(script.inner(slot).address()), offset: 0, aliases: [alias; 2] };
        Some((cell, is_own.then_some(slot)))
    }

    pub(super) fn bind_global(&mut self) -> Done {
        let (cell, own) = self.find_global(self.op().b)?;
        own.into_iter().for_each(|slot| self.flush(slot));
        let reference = self.load_value(cell, TagSet::ALL, Tag::Reference.into());
        self.bind(self.slot_of(self.op().a)?, reference, Owner::Heap);
        self.proceed()
    }

    /// One that is defined.
    pub(super) fn global_variable(&mut self, name: Operand, reference: Recent, seen: TagSet) -> Option<Variable> {
        let wanted = (!seen.has(Tag::Undefined)).then(|| expected(TagSet::MIXED, seen))?;
        match self.find_global(name)? {
            (_, Some(slot)) => self.variable(slot, reference, wanted).filter(|own| !own.value.may_be(Tag::Undefined)),
            (cell, None) => Some(self.variable_in(cell, reference.expected()?, wanted)),
        }
    }

    pub(super) fn read_global(&mut self) -> Done {
        let (op, facts) = (self.op(), self.facts());
        let Variable { home, value } =
            self.global_variable(op.a, facts.references[B as usize], facts.operands[B as usize])?;
        self.finish(value, if let Home::Slot(slot) = home { self.lender(slot) } else { Owner::Heap })
    }
}
