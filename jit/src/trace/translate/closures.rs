//! Making closures, and taking them apart to call them.

use spoor_vm::bytecode::{CALLEE_SLOT, CONTEXT_SLOT, FIRST_LOCAL, Slot};
use spoor_vm::interp::Field::A;
use spoor_vm::{ClassFlags, Modifiers, Tag, TagSet, closure_slot};

use super::memory::Cell;
use super::operands::Input;
use super::slots::{Owner, RESULT};
use super::values::expected;
use super::{Done, Translator};
use crate::ir::{NodeId, Odds};
use crate::osr::Blueprint;
use crate::trace::observation::Recent;

impl Translator<'_> {
    pub(super) fn make_closure(&mut self) -> Done {
        let (function, base) = (self.ip().remembered().as_function()?, self.frame().base);
        let site = &self.frame().code.closures[self.op().number as usize];
        let context = self.peek_slot(base + CONTEXT_SLOT);
        if !function.code()?.static_names.is_empty()
            || (function.is_static() && !context.is(Tag::Object) && context.may_be(Tag::Object))
        {
            return None;
        }
        let captures = || site.prototype.captures.iter().zip(site.captured.iter().map(|slot| base + slot));
        // All the guards come before any variable is made a reference.
        for (capture, slot) in captures().filter(|(capture, _)| !capture.by_reference) {
            self.captured_value(slot, capture.implicit)?;
        }
        for (_, slot) in captures().filter(|(capture, _)| capture.by_reference) {
            self.share(slot, Recent::default())?;
        }
        let mut fields = vec![
            Input { value: self.constant(&function.into()), lender: Owner::Constant },
            match context.payload_if(Tag::Object).filter(|_| function.is_static()) {
                Some(this) => {
                    let class = self.class_of(this);
                    Input { value: self.tagged(Tag::Class, class), lender: Owner::Constant }
                }
                None => Input { value: self.peek_slot(base + CONTEXT_SLOT), lender: self.lender(base + CONTEXT_SLOT) },
            },
        ];
        for (capture, slot) in captures() {
            fields.push(match capture.by_reference {
                true => Input { value: self.slot_value(slot), lender: self.lender(slot) },
                false => self.captured_value(slot, capture.implicit)?,
            });
        }
        let class = self.vm.builtin_class("Closure");
        self.create_from(RESULT, Blueprint::Object(class), &fields);
        self.store_result(self.index());
        self.proceed()
    }

    /// `callee(...)`, of a function or a method.
    pub(super) fn make_callable(&mut self) -> Done {
        let base = self.slot_of(self.op().a)?;
        let fields = self.inputs_in([base + CALLEE_SLOT, base + CONTEXT_SLOT]);
        fields[0].value.payload_if(Tag::Function)?;
        let class = self.vm.builtin_class("Closure");
        self.create_from(RESULT, Blueprint::Object(class), &fields);
        self.finish_held()
    }

    /// Only an arrow function may capture a variable that is undefined, with no warning.
    fn captured_value(&mut self, slot: Slot, may_be_undefined: bool) -> Option<Input> {
        let possible = self.state.slot(slot).tags();
        if possible == Tag::Reference.into() {
            let reference = self.slot_value(slot).payload;
            return Some(Input { value: self.behind(reference, TagSet::MIXED).value, lender: Owner::Heap });
        }
        let wanted = if may_be_undefined { TagSet::MIXED | Tag::Undefined } else { TagSet::MIXED };
        let value = possible.overlaps(wanted).then(|| self.lazily(|translator| translator.read_slot(slot, wanted)))?;
        Some(Input { value, lender: self.lender(slot) })
    }

    /// One of a closure's slots, which has one of the `possible` tags and is guarded to have one of the `wanted`.
    pub(super) fn closure_slot(&mut self, closure: NodeId, number: usize, possible: TagSet, wanted: TagSet) -> Input {
        match self.sunk_field(closure, number) {
            Some(field) => Input { value: self.peek_slot(field), lender: self.lender(field) },
            None => Input {
                value: self.load_value(Cell::in_object(closure, number), possible, wanted),
                lender: Owner::Heap,
            },
        }
    }

    pub(super) fn closure_function(&mut self, closure: NodeId) -> NodeId {
        let possible = TagSet::of(&[Tag::Function, Tag::String]);
        self.closure_slot(closure, closure_slot::FUNCTION, possible, Tag::Function.into()).value.payload
    }

    pub(super) fn prepare_closure(&mut self) -> Done {
        let (facts, callee) = (self.facts(), self.lazy_input(A)?);
        let closure = callee.value.payload_if(Tag::Object)?;
        let &[class] = self.classes_of(self.index(), closure).as_slice() else { return None };
        if !class.is(ClassFlags::CLOSURE) {
            let method = class
                .members()
                .magic
                .invoke
                .filter(|method| !method.is_static() && method.modifiers.has(Modifiers::PUBLIC))?;
            self.guard_class(closure, class);
            let method = self.function_pointer(method);
            return self.prepared_function(method, callee.value, callee.lender);
        }
        self.guard_class(closure, class);
        let possible = TagSet::of(&[Tag::Undefined, Tag::Class, Tag::Object]);
        let context = self.closure_slot(closure, closure_slot::CONTEXT, possible, expected(possible, facts.result));
        self.hold(RESULT, callee.value, callee.lender);
        self.prepared(context.value, context.lender)
    }

    /// The function in a callee slot, which was seen with these tags.
    pub(super) fn callee_function(&mut self, slot: Slot, seen: TagSet) -> Option<NodeId> {
        let wanted = expected(self.state.slot(slot).tags(), seen);
        wanted.is_within(TagSet::of(&[Tag::Function, Tag::Object])).then_some(())?;
        let callee = self.lazily(|translator| translator.read_slot(slot, wanted));
        let is_closure = self.has_tag(callee, Tag::Object);
        let of_closure = |translator: &mut Self| [translator.closure_function(callee.payload)];
        Some(self.choose(is_closure, Odds::Even, of_closure, |_| [callee.payload])[0])
    }

    pub(super) fn load_captures(&mut self) -> Done {
        let (base, prototype) = (self.frame().base, self.frame().function.prototype);
        // With extra arguments, the closure is first in a list.
        let list = self.state.sunk_in(base + CALLEE_SLOT).filter(|sunk| sunk.blueprint == Blueprint::List);
        let slot = list.map_or(base + CALLEE_SLOT, |list| list.first_field);
        let callee = self.peek_slot(slot);
        let first_in_list = |translator: &mut Self| {
            let position = translator.int(0);
            let cell = translator.boxed_cell(callee.payload, position);
            translator.load_value(cell, TagSet::of(&[Tag::Function, Tag::Object]), TagSet::ALL)
        };
        let is_list = self.has_tag(callee, Tag::Array);
        let closure = self.choose_value(is_list, Odds::Unlikely, first_in_list, |translator| {
            translator.retag(callee, callee.tags - Tag::Array)
        });
        let closure = self.narrow(closure, Tag::Object);
        for (index, capture) in prototype.captures.iter().enumerate() {
            let tags = if capture.by_reference { Tag::Reference.into() } else { TagSet::MIXED | Tag::Undefined };
            let Input { value, lender } =
                self.closure_slot(closure.payload, closure_slot::FIRST_CAPTURE + index, tags, tags);
            self.hold(base + FIRST_LOCAL + (prototype.parameters.len() + index) as Slot, value, lender);
        }
        self.proceed()
    }
}
