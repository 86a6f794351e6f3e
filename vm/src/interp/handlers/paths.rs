//! Writes to elements and properties that are already there to be written to.

use super::elements::{fixed_list, search};
use super::members::{plain_slot, static_property, stepped_property};
use super::prelude::*;
use super::scalars::on_numbers;
use super::strings::append_operand;
use crate::bytecode::{Action, BinaryOp, IncDec};
use crate::interp::site_cache::PlainSlot;
use crate::{Array, Class, KeyRef, Object};

pub(super) fn choose(ip: Ip) -> Option<Handler> {
    if ip.opcode != Opcode::Path {
        return None;
    }
    let (step, last) = (ip.skip(ip.number()), ip.skip(ip.number() + 1));
    let starts_plainly = match ip.next().opcode {
        Opcode::StaticStep(source) => ip.has_fixed_class(source, A),
        _ => ip.kind(A) == LOCAL,
    };
    if last.opcode == Opcode::Act(Action::Share) && starts_plainly && last.kind(Dest) == TEMP {
        let can_walk =
            step.opcode == Opcode::PropertyStep || (step.opcode == Opcode::ElementStep && step.kind(A) != NONE);
        return can_walk.then_some(share as Handler);
    }
    if last.opcode == Opcode::Act(Action::Unset) {
        return (starts_plainly && step.opcode == Opcode::ElementStep && step.kind(A) != NONE)
            .then_some(unset_element as Handler);
    }
    let Opcode::Act(action @ (Action::Assign | Action::Modify(_) | Action::Step(_))) = last.opcode else { return None };
    let (is_single, assigns) = (ip.number() == 1, action == Action::Assign);
    Some(match step.opcode {
        _ if !starts_plainly => return None,
        Opcode::ElementStep if step.kind(A) == NONE && assigns => instance!(push, is_single => [true, false]),
        Opcode::ElementStep if step.kind(A) == NONE => return None,
        Opcode::ElementStep => instance!(write_element, is_single => [true, false], assigns => [true, false]),
        Opcode::PropertyStep
            if is_single && step.kind(A) == CONSTANT && !assigns && !matches!(action, Action::Modify(_)) =>
        {
            step_property
        }
        Opcode::PropertyStep if is_single && assigns && last.kind(Dest) == NONE => {
            instance!(assign_property, last.kind(B) => [LOCAL, TEMP, CONSTANT])
        }
        Opcode::PropertyStep => instance!(write_property, is_single => [true, false], assigns => [true, false]),
        Opcode::StaticStep(_) => write_static,
        _ => return None,
    })
}

/// The last step of a path, and the container that it applies to.
#[inline(always)]
unsafe fn walk(ip: Ip, frame: Frame, vm: &Vm, is_single: bool) -> Option<(Ip, *mut Raw)> {
    walk_to(ip, frame, vm, if is_single { ip.next() } else { ip.skip(ip.number()) })
}

#[inline(always)]
unsafe fn walk_to(ip: Ip, frame: Frame, vm: &Vm, last: Ip) -> Option<(Ip, *mut Raw)> {
    let (mut step, mut place) = (ip.next(), ip.locate(A, LOCAL, frame));
    while step != last {
        // A static property has no container.
        place = match step.opcode {
            Opcode::StaticStep(_) => static_property(step, vm)?.0,
            _ => advance(step, frame, vm, through(place))?,
        };
        step = step.next();
    }
    Some((last, through(place)))
}

/// The element or property that a step leads to, which must be there.
#[inline(always)]
unsafe fn advance(step: Ip, frame: Frame, vm: &Vm, container: *mut Raw) -> Option<*mut Raw> {
    if matches!(step.opcode, Opcode::PropertyStep) {
        return stepped_property(step, vm, as_value(container).as_object()?);
    }
    require(step.kind(A) != NONE)?;
    let (array, key) = (own_array(container)?, input(step, frame, A, ANY));
    require(step.kind(A) != TEMP || key.count().is_none())?;
    let position = search(step, array, key)?;
    require(array.kind().is_boxed() && position < array.end()).map(|()| array.values_pointer().add(position).cast())
}

/// The last step of a path to an element that is no reference, with its array, key and position.
#[inline(always)]
unsafe fn find_element<'a>(
    ip: Ip,
    frame: Frame,
    vm: &Vm,
    is_single: bool,
) -> Option<(Ip, &'a mut Array, &'a Value, usize)> {
    let (step, container) = walk(ip, frame, vm, is_single)?;
    let key = input(step, frame, A, ANY);
    let array = as_value(container).as_array_mut().or_else(|| {
        fixed_list(as_value(container).as_object()?, key)
            .filter(|_| matches!(step.next().opcode, Opcode::Act(Action::Assign)))
    })?;
    let position = search(step, array, key)?;
    require(array.peek(position).tag() != Tag::Reference).map(|()| (step, array, key, position))
}

#[inline(always)]
unsafe fn own_array<'a>(place: *mut Raw) -> Option<&'a mut Array> {
    as_value(place).as_array_mut().filter(|array| array.count() == 1)
}

/// The value to assign, with a count. That is taken before the walk, so that an array sees that it is shared.
#[inline(always)]
unsafe fn with_value(last: Ip, frame: Frame, kind: u8, write: impl FnOnce(Raw) -> Option<Raw>) -> Option<Next> {
    let value = acquire(last, B, kind, defined(last, frame, B, kind)?);
    let Some(old) = write(value) else {
        if last.kind(B) != TEMP {
            value.let_go();
        }
        return None;
    };
    if kind == ANY && last.kind(Dest) == TEMP {
        last.locate(Dest, TEMP, frame).write(value.retain());
    }
    Some(if old.let_go() { Next::Destroy(last.next(), old) } else { Next::Poll(last.next()) })
}

/// What an action on a number stores, and its result.
#[inline(always)]
unsafe fn updated(last: Ip, frame: Frame, old: &Value) -> Option<(Raw, Raw)> {
    match last.opcode {
        Opcode::Act(Action::Modify(BinaryOp::Add)) => {
            on_numbers(BinaryOp::Add, old, input(last, frame, B, ANY)).map(|new| (new, new))
        }
        Opcode::Act(Action::Modify(op)) => on_numbers(op, old, input(last, frame, B, ANY)).map(|new| (new, new)),
        Opcode::Act(Action::Step(op)) => stepped(op, old),
        _ => None,
    }
}

#[inline(always)]
fn stepped(op: IncDec, old: &Value) -> Option<(Raw, Raw)> {
    let change = if op.is_upwards() { 1 } else { -1 };
    let new = Raw::new(old.as_int()?.checked_add(change)?);
    Some((new, if op.yields_old() { Raw::of(old) } else { new }))
}

/// Updates a number without changing its type, which any declared one therefore allows, or appends to a string.
#[inline(always)]
unsafe fn update_in_place(last: Ip, frame: Frame, cell: *mut Raw) -> Option<Next> {
    if last.opcode == Opcode::Act(Action::Modify(BinaryOp::Concat)) {
        require(last.kind(Dest) == NONE)?;
        return append_operand(cell, last, frame).map(|()| Next::Poll(last.next()));
    }
    let (new, result) = updated(last, frame, as_value(cell)).filter(|(new, _)| new.tag == (*cell).tag)?;
    (*cell).payload = new.payload;
    Some(finish(last, frame, result))
}

#[inline(always)]
unsafe fn finish(last: Ip, frame: Frame, result: Raw) -> Next {
    if last.kind(Dest) == TEMP {
        last.locate(Dest, TEMP, frame).write(result);
    }
    Next::To(last.next())
}

#[inline(always)]
unsafe fn free_key(step: Ip, key: Raw) {
    if step.kind(A) == TEMP {
        drop(key.into_value());
    }
}

handler! {
    fn push<const SINGLE: bool>(ip, frame, vm) or start_array {
        with_value(ip.skip(ip.number() + 1), frame, ANY, #[inline(always)] |value| {
            let array = as_value(walk(ip, frame, vm, SINGLE)?.1).as_array_mut()?;
            require(array.has_room_for(value.tag) || array.next_key().is_some())?;
            array.push(value.into_value());
            Some(Raw::NULL)
        })
    }
}

handler! {
    /// `$array[key][] = value` or `$array[key][inner] = value`, where the key is new.
    fn start_array(ip, frame, vm) or slow {
        let (inner, last) = (ip.skip(ip.number()), ip.skip(ip.number() + 1));
        require(ip.number() >= 2 && matches!(last.opcode, Opcode::Act(Action::Assign)))?;
        with_value(last, frame, ANY, #[inline(always)] |value| {
            let step = ip.skip(ip.number() - 1);
            require(step.opcode == Opcode::ElementStep && step.kind(A) != NONE)?;
            let container = walk_to(ip, frame, vm, step)?.1;
            let (array, key) = (as_value(container).as_array_mut()?, input(step, frame, A, ANY));
            let inner_key = if inner.kind(A) == NONE { Raw::new(0) } else { Raw::of(input(inner, frame, A, ANY)) };
            require(add_array(array, key, inner_key, value))?;
            free_key(step, Raw::of(key));
            free_key(inner, inner_key);
            Some(Raw::NULL)
        })
    }
}

#[inline(never)]
unsafe fn add_array(array: &mut Array, key: &Value, inner_key: Raw, first: Raw) -> bool {
    let (key, inner_key) = (KeyRef::plain(key).filter(|&key| !array.contains(key)), inner_key.borrow());
    let Some((key, inner_key)) = key.zip(KeyRef::plain(&inner_key)) else { return false };
    let mut inner = if let KeyRef::String(_) = inner_key { Array::hash_with_capacity(4) } else { Array::new() };
    inner.insert_new(inner_key, first.into_value());
    array.insert_new(key, inner.into());
    true
}

#[inline(never)]
fn remove(array: &mut Array, key: &Value) -> bool {
    KeyRef::plain(key).map(|key| array.remove(key)).is_some()
}

handler! {
    fn unset_element(ip, frame, vm) or slow {
        let (step, container) = walk(ip, frame, vm, false)?;
        let key = input(step, frame, A, ANY);

        require(step.next().kind(Dest) == NONE && remove(as_value(container).as_array_mut()?, key))?;
        free_key(step, Raw::of(key));
        Some(Next::Poll(step.skip(2)))
    }
}

handler! {
    pub(super) fn write_element<const SINGLE: bool, const ASSIGNS: bool>(ip, frame, vm) or start_array {
        let last = ip.skip(if SINGLE { 2 } else { ip.number() + 1 });
        if ASSIGNS {
            return with_value(last, frame, ANY, #[inline(always)] |value| {
                let (step, array, key, position) = find_element(ip, frame, vm, SINGLE)?;
                let old = if array.is_occupied(position) {
                    Raw::new(array.replace_at(position, value.into_value()))
                } else {
                    array.insert_new(KeyRef::plain(key)?, value.into_value());
                    Raw::NULL
                };
                free_key(step, Raw::of(key));
                Some(old)
            });
        }
        let (step, array, key, position) = find_element(ip, frame, vm, SINGLE)?;
        let key = Raw::of(key);
        let next = match array.peek(position).tag() {
            Tag::Int | Tag::Float if array.count() == 1 && array.kind().is_boxed() => {
                let (new, result) = updated(last, frame, &*array.values_pointer().add(position))?;
                array.values_pointer().add(position).cast::<Raw>().write(new);
                finish(last, frame, result)
            }
            Tag::String => update_in_place(last, frame, std::ptr::from_mut(array.slot_at(position)).cast())?,
            _ => {
                let (new, result) = updated(last, frame, &array.peek(position))?;
                Raw::new(array.replace_at(position, new.into_value()));
                finish(last, frame, result)
            }
        };
        free_key(step, key);
        Some(next)
    }
}

/// Whether a property takes a value as it is. For a class that it takes, the site learns who first declared it.
#[inline(always)]
unsafe fn takes(last: Ip, vm: &Vm, object: &Object, plain: PlainSlot, value: Raw) -> bool {
    let class = || value.borrow().as_object().map(Object::class);
    plain.accepts(value.tag)
        || class()
            .and_then(|class| vm.machine.recall::<&Class>(last, class))
            .is_some_and(|owner| object.class().is_a(owner))
}

const ASSIGN_PROPERTY: Handler = write_property::<true, true>;
const UPDATE_PROPERTY: Handler = write_property::<true, false>;

handler! {
    /// `$object->name = value`, as a statement.
    fn assign_property<const VALUE: u8>(ip, frame, vm) or ASSIGN_PROPERTY {
        let (object, last) = (as_value(ip.locate(A, LOCAL, frame)).as_object()?, ip.skip(2));
        let (plain, value) = (plain_slot(ip.next(), vm, object)?, *last.locate(B, VALUE, frame));
        let slot = object.slot_pointer(plain.slot as usize).cast::<Raw>();
        require(is_assignable(plain, slot) && takes(last, vm, object, plain, value))?;
        Some(release(slot.replace(acquire(last, B, VALUE, value)), last.next()))
    }
}

handler! {
    fn step_property(ip, frame, vm) or UPDATE_PROPERTY {
        let (slot, last) =
            (stepped_property(ip.next(), vm, as_value(ip.locate(A, LOCAL, frame)).as_object()?)?, ip.skip(2));
        let Opcode::Act(Action::Step(op)) = last.opcode else { return None };
        let (new, result) = stepped(op, as_value(slot))?;
        (*slot).payload = new.payload;
        Some(finish(last, frame, result))
    }
}

#[inline(always)]
unsafe fn is_assignable(plain: PlainSlot, slot: *mut Raw) -> bool {
    match (*slot).tag {
        Tag::Undefined => plain.initializable && !as_value(slot).is_unset(),
        tag => plain.usable && tag != Tag::Reference,
    }
}

handler! {
    fn write_property<const SINGLE: bool, const ASSIGNS: bool>(ip, frame, vm) or write_dynamic_property {
        let (step, container) = walk(ip, frame, vm, SINGLE)?;
        let (object, last) = (as_value(container).as_object()?, step.next());
        if !ASSIGNS {
            return update_in_place(last, frame, through(stepped_property(step, vm, object)?));
        }
        let plain = plain_slot(step, vm, object)?;
        let slot = writable(object.slot_pointer(plain.slot as usize).cast::<Raw>())?;
        require(is_assignable(plain, slot))?;
        with_value(
            last,
            frame,
            ANY,
            #[inline(always)]
            |value| takes(last, vm, object, plain, value).then(|| slot.replace(value)),
        )
    }
}

handler! {
    fn write_dynamic_property(ip, frame, vm) or slow {
        let (step, container) = walk(ip, frame, vm, false)?;
        let (object, name, last) = (as_value(container).as_object()?, step.constant(A)?.as_string()?, step.next());
        require(object.class().is_table_for(name))?;
        let (table, key) = (&mut *object.extra_or_new().dynamic.as_ptr(), KeyRef::String(name));
        let position = table.as_ref().and_then(|table| table.position(key));
        let cell = position
            .zip(table.as_mut())
            .map(|(position, table)| std::ptr::from_mut(table.slot_at(position)).cast::<Raw>());
        require(cell.is_none_or(|cell| (*cell).tag != Tag::Reference))?;
        if last.opcode != Opcode::Act(Action::Assign) {
            return update_in_place(last, frame, cell?);
        }
        with_value(
            last,
            frame,
            ANY,
            #[inline(always)]
            |value| {
                Some(match cell {
                    Some(cell) => cell.replace(value),
                    None => {
                        table.get_or_insert_default().insert_new(key, value.into_value());
                        Raw::NULL
                    }
                })
            },
        )
    }
}

handler! {
    /// Shares an element or a property that is a reference already.
    fn share(ip, frame, vm) or slow {
        let (step, container) = walk(ip, frame, vm, false)?;
        let reference = *advance(step, frame, vm, container)?;
        require(reference.tag == Tag::Reference).map(|()| finish(step.next(), frame, reference.retain()))
    }
}

handler! {
    fn write_static(ip, frame, vm) or slow {
        let ((cell, is_typed), last) = (static_property(ip.next(), vm)?, ip.skip(2));
        if last.opcode != Opcode::Act(Action::Assign) {
            return update_in_place(last, frame, cell);
        }
        with_value(last, frame, ANY, #[inline(always)] |value| {
            let is_like_old = value.tag == (*cell).tag && !matches!(value.tag, Tag::Object | Tag::Bool);
            (!is_typed || is_like_old).then(|| cell.replace(value))
        })
    }
}
