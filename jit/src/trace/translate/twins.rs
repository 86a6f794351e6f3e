//! Calling a builtin's twin in its place, so that the loop and its callback can be inlined.

use spoor_vm::builtin::Twin;
use spoor_vm::bytecode::{CALLEE_SLOT, CONTEXT_SLOT, FIRST_LOCAL, Slot};
use spoor_vm::interp::Field::B;
use spoor_vm::interp::site_cache::Word;
use spoor_vm::{Function, Passing, Tag};

use super::memory::helper;
use super::slots::Owner;
use super::{Done, Translator};
use crate::ir::{Aliases, Condition, NodeId, Odds};
use crate::trace::observation::{Events, MOST_ALTERNATIVES};

impl Translator<'_> {
    pub(super) fn call_twin(&mut self, builtin: &'static Function, twin: &'static Twin, base: Slot) -> Done {
        let (facts, [callback, array]) =
            (self.facts(), [twin.callback, twin.array].map(|position| base + FIRST_LOCAL + position));
        if facts.callbacks.is_empty() || !twin.takes_count(self.op().number) {
            return None;
        }
        let has_tag = |slot: Slot, tag: Tag| self.state.slot(slot).tags().has(tag);
        let is_callee_plain = !self.state.slot(base + CALLEE_SLOT).tags().has(Tag::Object)
            || self.op().b != spoor_vm::bytecode::Operand::None;
        let is_named = facts.operands[B as usize + twin.callback as usize] == Tag::String.into();
        let callback_tag = if is_named { Tag::String } else { Tag::Object };
        let is_shared = builtin.prototype.passing(twin.array as usize) != Passing::Value;
        let has_array = has_tag(array, if is_shared { Tag::Reference } else { Tag::Array });
        if facts.events.contains(Events::UNUSUAL) || !(is_callee_plain && has_array && has_tag(callback, callback_tag))
        {
            self.call_by_step();
            return Some(());
        }
        let array = if is_shared {
            let variable = self.read_slot(array, Tag::Reference.into()).payload;
            self.behind(variable, Tag::Array.into()).value.payload
        } else {
            self.read_slot(array, Tag::Array.into()).payload
        };
        if twin.refuses_references {
            let is_taken = helper!(self, twin_takes(self.pointer(twin), array), Aliases::NONE);
            self.guard(is_taken);
        }
        let Some(function) = self.callback_function(callback, callback_tag) else {
            self.call_by_step();
            return Some(());
        };
        match self.known_function(function) {
            Some(known) => self.call_twin_for(builtin, known, base),
            None if facts.callbacks.len() > MOST_ALTERNATIVES => self.call_by_step(),
            None => self.call_twin_for_one_of(builtin, function, &facts.callbacks, base),
        }
        Some(())
    }

    fn callback_function(&mut self, slot: Slot, tag: Tag) -> Option<NodeId> {
        let callback = self.lazily(|translator| translator.read_slot(slot, tag.into())).payload;
        if tag == Tag::String {
            return self.function_named(callback, &self.facts().callbacks);
        }
        let class = self.vm.builtin_class("Closure");
        self.sunk_class(callback).is_none_or(|sunk| sunk == class).then_some(())?;
        self.guard_class(callback, class);
        Some(self.closure_function(callback))
    }

    fn call_twin_for_one_of(
        &mut self,
        builtin: &'static Function,
        function: NodeId,
        callbacks: &[&'static Function],
        base: Slot,
    ) {
        let Some((&callback, others)) = callbacks.split_first() else { return };
        let is_same = self.builder.compare_with(Condition::Equal, function, callback.pack() as i64);
        let call = |translator: &mut Self| translator.call_twin_for(builtin, callback, base);
        if others.is_empty() {
            self.guard(is_same);
            return call(self);
        }
        self.fork(is_same, Odds::Even, call, |translator| {
            translator.call_twin_for_one_of(builtin, function, others, base)
        });
    }

    fn call_twin_for(&mut self, builtin: &'static Function, callback: &'static Function, base: Slot) {
        let takes_callback = builtin.prototype.twin().is_some_and(|twin| twin.takes_callback(callback));
        let Some(twin) = takes_callback.then(|| self.vm.twin_for(builtin, callback)).flatten() else {
            return self.call_by_step();
        };
        let (callee, context) = (self.constant(&twin.into()), self.bare(Tag::Undefined));
        self.hold(base + CALLEE_SLOT, callee, Owner::Constant);
        self.hold(base + CONTEXT_SLOT, context, Owner::Constant);
        self.call_user_function(twin, base);
    }
}
