//! What an object's class settles: guarding on it, `instanceof`, declared types, and the members of classes.

use std::mem::offset_of;

use smallvec::{SmallVec, smallvec};
use spoor_vm::bytecode::{CONTEXT_SLOT, ClassSource, Operand};
use spoor_vm::class::LISTED_ANCESTORS;
use spoor_vm::interp::Field::A;
use spoor_vm::interp::site_cache::Word;
use spoor_vm::types::TypeFlags;
use spoor_vm::{Class, ClassKind, FunctionFlags, Modifiers, Property, Tag, TagSet, Type, Value, layout};

use super::memory::{ANSWERS, ENGINE, OBJECT_CLASS, field};
use super::slots::Owner;
use super::values::Tagged;
use super::variables::Variable;
use super::{Done, Translator};
use crate::ir::{Condition, IntOp, NodeId, Odds, Width};
use crate::trace::answers::{self, Entry, Question};

impl Translator<'_> {
    pub(super) fn class_of(&mut self, object: NodeId) -> NodeId {
        match self.sunk_class(object) {
            Some(class) => self.pointer(class),
            None => self.builder.load(object, OBJECT_CLASS),
        }
    }

    /// The classes to expect of an object at an op.
    pub(super) fn classes_of(&self, index: u32, object: NodeId) -> SmallVec<[&'static Class; 2]> {
        let forked = self.forked_class.filter(|&(forked, _)| forked == object).map(|(_, class)| class);
        self.sunk_class(object)
            .or(forked)
            .map_or_else(|| self.facts_at(index).classes.clone(), |class| smallvec![class])
    }

    /// Finishes the current op once for each of some classes. `finish` must guard the class.
    pub(super) fn fork_by_class(
        &mut self,
        object: NodeId,
        classes: &[&'static Class],
        finish: &dyn Fn(&mut Self) -> Done,
    ) {
        let Some((&class, others)) = classes.split_first() else { return };
        let case = |translator: &mut Self| {
            translator.forked_class = Some((object, class));
            let done = finish(translator);
            translator.forked_class = None;
            done.unwrap_or_else(|| translator.fall_back());
        };
        if others.is_empty() {
            return case(self);
        }
        let actual = self.class_of(object);
        let is_same = self.builder.compare_with(Condition::Equal, actual, class.pack() as i64);
        self.fork(is_same, Odds::Even, case, |translator| translator.fork_by_class(object, others, finish));
    }

    /// The word that goes with an object's class. Any class that is not listed exits.
    pub(super) fn by_class(&mut self, object: NodeId, answers: &[(&'static Class, usize)]) -> NodeId {
        let class = self.class_of(object);
        let (mut is_listed, mut answer) = (self.int(0), self.word(answers.first().map_or(0, |first| first.1)));
        for &(listed, word) in answers {
            let (is_same, word) =
                (self.builder.compare_with(Condition::Equal, class, listed.pack() as i64), self.word(word));
            is_listed = self.builder.binary(IntOp::Or, is_listed, is_same);
            answer = self.builder.select(is_same, word, answer);
        }
        self.guard(is_listed);
        answer
    }

    pub(super) fn guard_class(&mut self, object: NodeId, class: &'static Class) {
        let actual = self.class_of(object);
        self.guard_equal(actual, class.pack() as i64);
    }

    /// The answer for an object's class to the question of the op at `index`.
    pub(super) fn ask(&mut self, index: u32, question: Question, object: NodeId) -> NodeId {
        let ((question, salt), class) =
            (self.context.answers.intern(self.frame().ip_at(index), question), self.class_of(object));
        let shifted = self.builder.binary_with(IntOp::ShiftRight, class, answers::CLASS_SHIFT.into());
        let hash = self.builder.binary_with(IntOp::Add, shifted, salt as i64);
        let position = self.builder.binary_with(IntOp::And, hash, answers::ENTRIES as i64 - 1);
        let offset = self.builder.binary_with(IntOp::Multiply, position, size_of::<Entry>() as i64);
        let entry = self.builder.binary_with(IntOp::Add, offset, self.context.answers.table().as_ptr() as i64);
        let question = self.pointer(&*question);
        let read = |translator: &mut Self, offset: usize| {
            translator.builder.load(entry, field(offset as i32, Width::Int, ANSWERS))
        };
        let holds = |offset: usize, wanted: NodeId| {
            move |translator: &mut Self| {
                let found = read(translator, offset);
                translator.builder.compare(Condition::Equal, found, wanted)
            }
        };
        self.choose_if_all(
            &[&holds(offset_of!(Entry, class), class), &holds(offset_of!(Entry, question), question)],
            |translator| [read(translator, offset_of!(Entry, answer))],
            |translator| {
                let arguments = [translator.vm_pointer(), entry, question, object];
                [translator.call_helper(answers::learn as *const (), &arguments, ANSWERS.into())]
            },
        )[0]
    }

    /// Whether an object is an instance of a class, if that needs no question.
    pub(super) fn descends_from(&mut self, object: NodeId, target: &'static Class) -> Option<NodeId> {
        let mut class = self.class_of(object);
        if !target.modifiers.has(Modifiers::FINAL) {
            (target.kind != ClassKind::Interface && target.depth < LISTED_ANCESTORS).then_some(())?;
            let offset = layout::CLASS_ANCESTORS + (target.depth * size_of::<usize>()) as i32;
            class = self.builder.load(class, field(offset, Width::Int, ENGINE));
        }
        Some(self.builder.compare_with(Condition::Equal, class, target.pack() as i64))
    }

    pub(super) fn is_this(&mut self, object: NodeId) -> bool {
        let (slot, function) = (self.frame().base + CONTEXT_SLOT, self.frame().function);
        let is_method = !function.is(FunctionFlags::CLOSURE | FunctionFlags::SCRIPT)
            && self.state.slot(slot).tags() == Tag::Object.into();
        is_method && self.peek_slot(slot).payload == object
    }

    /// Guards that a value is of a declared type, or makes a float of an int, or if `is_weak` an int of a whole float.
    /// The op at `index` has seen its classes.
    pub(super) fn check_type(
        &mut self,
        index: u32,
        value: Tagged,
        declared: &'static Type,
        scope: Option<&'static Class>,
        is_weak: bool,
    ) -> Option<Tagged> {
        let mut rejected =
            value.tags - declared.tags - if declared.allows_array() { Tag::Array.into() } else { TagSet::EMPTY };
        if rejected == Tag::Int.into() && declared.tags.has(Tag::Float) && super::arithmetic::is_number(value) {
            let float = self.float_of(value);
            return Some(self.tagged(Tag::Float, float));
        } else if is_weak && rejected == Tag::Float.into() && declared.tags.has(Tag::Int) {
            return self.whole_number(value);
        }
        if rejected.has(Tag::Bool) && declared.flags.intersects(TypeFlags::TRUE | TypeFlags::FALSE) {
            let (is_bool, wanted) = (self.has_tag(value, Tag::Bool), declared.flags.contains(TypeFlags::TRUE));
            self.when(is_bool, Odds::Even, |translator| translator.guard_equal(value.payload, wanted.into()));
            rejected = rejected - Tag::Bool;
        }
        if rejected.is_empty() {
            return Some(value);
        }
        let classes = self.classes_of(index, value.payload);
        let are_accepted = classes.iter().all(|class| declared.always_accepts(self.vm, class, scope));
        let own_class = declared.flags.contains(TypeFlags::STATIC).then(|| self.static_class()).flatten();
        if rejected != Tag::Object.into() || !(are_accepted || own_class.is_some()) {
            return None;
        }
        let (is_object, object) = (self.has_tag(value, Tag::Object), value.payload);
        self.when(is_object, Odds::Even, |translator| match (classes.as_slice(), own_class) {
            (&[class], _) if are_accepted => translator.guard_class(object, class),
            (_, Some(own_class)) if !are_accepted => {
                let class = translator.class_of(object);
                let is_own = translator.builder.compare(Condition::Equal, class, own_class);
                translator.guard(is_own);
            }
            _ => {
                let descends =
                    declared.only_class(translator.vm, scope).and_then(|only| translator.descends_from(object, only));
                let is_accepted =
                    descends.unwrap_or_else(|| translator.ask(index, Question::Accepts { declared, scope }, object));
                translator.guard(is_accepted);
            }
        });
        Some(value)
    }

    pub(super) fn is_instance(&mut self, source: ClassSource) -> Done {
        let (index, scope, value) = (self.index(), self.frame().function.scope, self.lazy_input(A)?.value);
        let classes = self.classes_of(index, value.payload);
        let target = match source {
            ClassSource::Operand => {
                let name = self.frame().code.constant(self.op().b)?.as_string()?;
                let Some(class) = self.vm.find_class(name) else { return self.is_instance_of_none(name) };
                class
            }
            ClassSource::SelfClass => scope?,
            ClassSource::Parent => scope?.parent?,
            ClassSource::Static => return None,
        };
        let (is_object, object) = (self.has_tag(value, Tag::Object), value.payload);
        let test = |translator: &mut Self| match *classes.as_slice() {
            [class] if !target.modifiers.has(Modifiers::FINAL) => {
                [translator.by_class(object, &[(class, class.is_a(target).into())])]
            }
            _ => [translator
                .descends_from(object, target)
                .unwrap_or_else(|| translator.ask(index, Question::IsA(target), object))],
        };
        let [truth] = self.choose(is_object, Odds::Even, test, |translator| [translator.int(0)]);
        self.finish_scalar(Tag::Bool, truth)
    }

    /// Nothing is an instance of a class that has not been declared.
    fn is_instance_of_none(&mut self, name: &[u8]) -> Done {
        let flag = self.vm.await_class(name).as_ptr();
        let (flag, snapshot) = (self.pointer(flag), self.take_snapshot(crate::osr::Reason::Unseen, self.index()));
        let (is_declared, no) = (self.builder.load(flag, field(0, Width::Byte, ENGINE)), self.int(0));
        self.builder.guard(is_declared, false, snapshot);
        self.finish_scalar(Tag::Bool, no)
    }

    /// The class that `static` means.
    pub(super) fn static_class(&mut self) -> Option<NodeId> {
        let context = self.peek_slot(self.frame().base + CONTEXT_SLOT);
        context.payload_if(Tag::Class).or_else(|| context.payload_if(Tag::Object).map(|this| self.class_of(this)))
    }

    /// The one class that an op has meant, guarded if it could mean another.
    pub(super) fn site_class(&mut self, index: u32, source: ClassSource) -> Option<&'static Class> {
        if self.assumed_class.is_some() && source == ClassSource::Static {
            return self.assumed_class;
        }
        let class = self.frame().ip_at(index).first_class()?;
        match source {
            ClassSource::Operand if !matches!(self.op().a, Operand::Constant(_)) => {
                // Nothing here would free a temporary.
                let name = (!self.op().a.is_temp()).then(|| self.input(A))??.value.payload_if(Tag::String)?;
                let is_named = self.is_name(name, &class.name);
                self.guard(is_named);
            }
            ClassSource::Static if self.facts_at(index).classes.len() > 1 => return None,
            ClassSource::Static => {
                let actual = self.static_class()?;
                self.guard_equal(actual, class.pack() as i64);
            }
            _ => {}
        }
        Some(class)
    }

    pub(super) fn class_constant(&mut self, source: ClassSource) -> Done {
        let class = self.site_class(self.index(), source)?;
        let value = self.vm.machine.recall::<&Value>(self.ip(), class)?;
        let value = self.constant(value);
        self.finish(value, Owner::Constant)
    }

    pub(super) fn static_variable(&mut self, index: u32, source: ClassSource, wanted: TagSet) -> Option<Variable> {
        let class = self.site_class(index, source)?;
        let cell = self.vm.machine.recall::<&Property>(self.frame().ip_at(index), class)?.static_cell()?;
        let address = self.pointer(cell.as_ptr());
        let reference = self.builder.load(address, field(0, Width::Int, ENGINE));
        Some(self.behind(reference, wanted))
    }

    pub(super) fn read_static(&mut self, source: ClassSource) -> Done {
        let variable = self.static_variable(self.index(), source, self.facts().result)?;
        self.finish(variable.value, Owner::Heap)
    }

    pub(super) fn class_name(&mut self, source: ClassSource) -> Done {
        let class = match source {
            ClassSource::Static => self.static_class()?,
            ClassSource::Operand if self.op().a != Operand::None => {
                let object = self.input(A)?.value.payload_if(Tag::Object)?;
                self.class_of(object)
            }
            _ => return None,
        };
        let name = self.name_of(class);
        self.finish(name, Owner::Constant)
    }

    pub(super) fn name_of(&mut self, class: NodeId) -> Tagged {
        let name = self.builder.load(class, field(layout::CLASS_NAME, Width::Int, ENGINE));
        self.tagged(Tag::String, name)
    }
}
