//! Calls whose callee is given by a name: `'function'`, `[$object, 'method']`, `$object->$name`, or a
//! method that `__call` stands in for.

use spoor_vm::bytecode::{CALLEE_SLOT, CONTEXT_SLOT, FIRST_LOCAL, Opcode, Slot};
use spoor_vm::interp::Field::{A, B};
use spoor_vm::interp::site_cache::Word;
use spoor_vm::value::array::Kind;
use spoor_vm::{Class, ClassFlags, Function, Str, Tag, TagSet};

use super::memory::{ARRAY_LENGTH, helper};
use super::operands::{Input, LEAF};
use super::slots::{DISPLACED, Owner, RESULT, SlotState};
use super::{Done, Translator};
use crate::ir::NodeId;
use crate::osr::Blueprint;
use crate::trace::observation::{MOST_ALTERNATIVES, Sample};

impl Translator<'_> {
    pub(super) fn prepare_value(&mut self) -> Done {
        match self.lazy_input(A)?.value.tags.single()? {
            Tag::String => {
                let name = self.input(A)?.value.payload;
                let (function, context) =
                    (self.function_named(name, &self.facts().callees)?, self.bare(Tag::Undefined));
                self.prepared_function(function, context, Owner::Constant)
            }
            Tag::Array => self.prepare_pair(),
            _ => self.prepare_closure(),
        }
    }

    /// The one of some functions that a string is guarded to name, spelt as it was declared.
    pub(super) fn function_named(&mut self, name: NodeId, functions: &[&'static Function]) -> Option<NodeId> {
        let are_few = (1..=MOST_ALTERNATIVES).contains(&functions.len());
        // A session may replace a function.
        (are_few && functions.iter().all(|function| function.scope.is_none()) && !self.vm.is_interactive())
            .then_some(())?;
        let mut found = self.int(0);
        for &function in functions {
            let (is_named, function) = (self.is_name(name, &function.name), self.function_pointer(function));
            found = self.builder.select(is_named, function, found);
        }
        self.guard(found);
        Some(if let &[only] = functions { self.function_pointer(only) } else { found })
    }

    pub(super) fn is_name(&mut self, string: NodeId, name: &'static Str) -> NodeId {
        let name = self.constant(&name.into()).payload;
        self.strings_are_equal(true, string, name)
    }

    fn prepare_pair(&mut self) -> Done {
        let (facts, scope) = (self.facts(), self.frame().function.scope);
        let (&[class], &[method]) = (facts.classes.as_slice(), facts.callees.as_slice()) else { return None };
        let is_found =
            class.method_from(&method.name.lowercase(), scope) == Some(method) && method.is_visible_from(scope);
        (is_found && !method.is_static() && !class.is(ClassFlags::CLOSURE)).then_some(())?;
        let pair = self.input(A)?.value.payload;
        let (is_list, storage) = self.test_kind(pair, Kind::Mixed, Sample::Always(0));
        self.guard(is_list);
        let length = self.builder.load(pair, ARRAY_LENGTH);
        self.guard_equal(length, 2);
        let [object, name] = [(0, Tag::Object), (1, Tag::String)].map(|(position, tag)| {
            let position = self.int(position);
            let cell = self.element_cell(storage, position);
            self.load_value(cell, TagSet::ALL, tag.into())
        });
        self.guard_class(object.payload, class);
        let (is_named, method) = (self.is_name(name.payload, &method.name), self.function_pointer(method));
        self.guard(is_named);
        self.prepared_function(method, object, Owner::Heap)
    }

    pub(super) fn prepare_computed_method(&mut self, receiver: Input) -> Done {
        let (object, name) = (receiver.value.payload_if(Tag::Object)?, self.input(B)?.value.payload_if(Tag::String)?);
        let scope = self.word(self.frame().function.scope.map_or(0, Word::pack));
        let method = helper!(self, find_method(self.vm_pointer(), object, name, scope), LEAF);
        self.guard(method);
        self.prepared_function(method, receiver.value, receiver.lender)
    }

    /// Prepares a call that goes to `__call`, which has the method's name for a callee.
    pub(super) fn prepare_overloaded(&mut self, receiver: Input, class: &'static Class) -> Done {
        let name = self.frame().code.constant(self.op().b)?;
        let is_missing = class.method(&name.as_string()?.lowercase()).is_none() && class.members().magic.call.is_some();
        (is_missing && !class.is(ClassFlags::INTERNAL)).then_some(())?;
        self.guard_class(receiver.value.payload_if(Tag::Object)?, class);
        let name = self.constant(name);
        self.hold(RESULT, name, Owner::Constant);
        self.prepared(receiver.value, receiver.lender)
    }

    pub(super) fn call_overloaded(&mut self, base: Slot) -> Done {
        let (first, &[class]) = (base + FIRST_LOCAL, self.facts().classes.as_slice()) else { return None };
        let method =
            class.members().magic.call.filter(|method| method.code().is_some() && !method.runtime.needs_care)?;
        let arguments: Vec<_> = (first..first + self.op().number).collect();
        let is_plain = matches!(self.op().opcode, Opcode::Call(_)) && self.has_room_for(first + 2);
        (is_plain && self.state.slot(base + CONTEXT_SLOT).tags().has(Tag::Object)).then_some(())?;
        let object = self.read_slot(base + CONTEXT_SLOT, Tag::Object.into()).payload;
        self.guard_class(object, class);
        self.gather(DISPLACED, Blueprint::List, &arguments);
        for (from, to) in [(base + CALLEE_SLOT, first), (DISPLACED, first + 1)] {
            *self.slot_mut(to) = SlotState::EMPTY;
            self.move_slot(from, to);
        }
        let callee = self.constant(&method.into());
        self.hold(base + CALLEE_SLOT, callee, Owner::Constant);
        self.call_laid_out(method, base, 2)
    }
}
