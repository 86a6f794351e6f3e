//! The leanest paths: an int index into a list, with no call and so no register to save.

use super::elements::look_up;
use super::members::{own_property, read_own_property};
use super::paths::write_element;
use super::prelude::*;
use super::scalars::on_numbers;
use crate::bytecode::{Action, BinaryOp, CONTEXT_SLOT};
use crate::value::array::storage::{Header, Kind, NO_FLOOR};
use crate::{Fetch, Str};

/// The actions that have a handler of their own here.
const ASSIGN: u8 = 0;
const ADD: u8 = 1;
const SUBTRACT: u8 = 2;
const INCREMENT: u8 = 3;

pub(super) fn choose(ip: Ip) -> Option<Handler> {
    let is_index =
        |ip: Ip, field| ip.kind(field) != NONE && ip.constant(field).is_none_or(|key| key.as_int().is_some());
    let is_read = |ip: Ip| matches!(ip.opcode, Opcode::ReadElement(_)) && ip.kind(Dest) != NONE && is_index(ip, B);
    let place = |ip: Ip, field| if ip.kind(field) == CONSTANT { CONSTANT } else { LOCAL };
    if matches!(ip.opcode, Opcode::ReadProperty(_)) && ip.number() != 0 && ip.kind(Dest) == TEMP {
        let next = ip.next();
        return (is_read(next) && next.kind(A) == TEMP && next.slot(A) == ip.slot(Dest)).then(
            || instance!(read_own_element, place(next, B) => [LOCAL, CONSTANT], next.kind(Dest) => [LOCAL, TEMP]),
        );
    } else if is_read(ip) {
        let (next, container, dest) = (ip.next(), ip.kind(A), ip.kind(Dest));
        if container != TEMP && dest == TEMP && is_read(next) && next.kind(A) == TEMP && next.slot(A) == ip.slot(Dest) {
            return Some(instance!(
                read_twice,
                container => [LOCAL, CONSTANT],
                place(ip, B) => [LOCAL, CONSTANT],
                place(next, B) => [LOCAL, CONSTANT],
                next.kind(Dest) => [LOCAL, TEMP]
            ));
        }
        return Some(single_read(ip));
    }
    let steps = (ip.opcode == Opcode::Path && ip.kind(A) == LOCAL).then(|| ip.number()).filter(|&steps| steps <= 2)?;
    let last = ip.skip(steps + 1);
    let action = match last.opcode {
        Opcode::Act(Action::Assign) => ASSIGN,
        Opcode::Act(Action::Modify(BinaryOp::Add)) => ADD,
        Opcode::Act(Action::Modify(BinaryOp::Subtract)) => SUBTRACT,
        Opcode::Act(Action::Step(op)) if op.is_upwards() => INCREMENT,
        _ => return None,
    };
    let is_listed = (1..=steps).all(|step| ip.skip(step).opcode == Opcode::ElementStep && is_index(ip.skip(step), A));
    let has_constants = (1..=steps).any(|step| ip.skip(step).kind(A) == CONSTANT) || last.kind(B) == CONSTANT;
    (is_listed && last.kind(Dest) == NONE).then_some(
        instance!(write, steps => [1, 2], action => [ASSIGN, ADD, SUBTRACT, INCREMENT], has_constants => [true, false]),
    )
}

fn single_read(ip: Ip) -> Handler {
    let key = if ip.kind(B) == CONSTANT { CONSTANT } else { LOCAL };
    instance!(read, ip.kind(A) => [LOCAL, TEMP, CONSTANT], key => [LOCAL, CONSTANT], ip.kind(Dest) => [LOCAL, TEMP])
}

#[inline(always)]
unsafe fn header<'a>(array: Raw) -> Option<&'a Header> {
    require(array.tag == Tag::Array).map(|()| &*(array.payload as *const Header))
}

/// The position of an index, if it is in use and the array turns out to be a list.
#[inline(always)]
unsafe fn position(list: &Header, index: *mut Raw) -> Option<usize> {
    let position = (*index).payload.wrapping_sub(list.base.into());
    require((*index).tag == Tag::Int)?;
    require(position < list.length.into()).map(|()| position as usize)
}

#[inline(always)]
unsafe fn boxed(list: &Header, position: usize) -> Option<*mut Raw> {
    require(list.kind == Kind::Mixed).map(|()| list.data.cast::<Raw>().add(position).as_ptr())
}

/// An element that is no reference, with a count.
#[inline(always)]
unsafe fn fetch(list: &Header, position: usize) -> Option<Raw> {
    let tag = std::mem::transmute::<Kind, Tag>(list.kind);
    if list.kind as u8 >= Kind::Ints as u8 {
        return Some(Raw { payload: list.data.cast().add(position).read(), tag });
    } else if list.kind == Kind::Bools {
        return Some(Raw { payload: list.data.add(position).read().into(), tag });
    }
    let element = *boxed(list, position)?;
    require(!matches!(element.tag, Tag::Undefined | Tag::Reference)).map(|()| element.retain())
}

/// An element of a list, or a byte of a string, with a count.
#[inline(always)]
unsafe fn element_of(read: Ip, container: Raw, index: *mut Raw) -> Option<Raw> {
    if container.tag == Tag::String {
        require((*index).tag == Tag::Int && !matches!(read.opcode, Opcode::ReadElement(Fetch::List)))?;
        return Some(Raw::new(Str::byte(*container.borrow().as_string()?.get((*index).payload as usize)?)));
    }
    let list = header(container)?;
    fetch(list, position(list, index)?)
}

/// What is no list will probably stay so, while an index may well be out of range only this once.
unsafe fn read_property_alone(ip: Ip, frame: Frame, vm: &mut Vm) -> Stop {
    let container = as_value(frame.pointer(CONTEXT_SLOT)).as_object().and_then(
        #[inline(always)]
        |this| own_property(ip, this),
    );
    let is_list =
        |container: Raw| container.tag == Tag::Array && (*(container.payload as *const Header)).kind != Kind::Hash;
    if !matches!(container, Some(container) if container.tag == Tag::String || is_list(container)) {
        ip.handler.set(read_own_property::<TEMP>);
    }
    read_own_property::<TEMP>(ip, frame, vm)
}

handler! {
    /// `$this->list[i]`, which is two instructions, without counting the list.
    fn read_own_element<const KEY: u8, const DEST: u8>(ip, frame, _vm) or read_property_alone {
        let (container, read) = (own_property(ip, as_value(frame.pointer(CONTEXT_SLOT)).as_object()?)?, ip.next());
        let destination = plain_destination(read, frame, DEST)?;
        deliver(read, destination, DEST, element_of(read, container, read.locate(B, KEY, frame))?)
    }
}

handler! {
    fn read<const CONTAINER: u8, const KEY: u8, const DEST: u8>(ip, frame, _vm) or look_up {
        let (container, destination) =
            (Raw::of(lasting(ip, frame, A, CONTAINER)?), plain_destination(ip, frame, DEST)?);
        let element = element_of(ip, container, ip.locate(B, KEY, frame))?;
        consume(ip, A, CONTAINER, container);
        deliver(ip, destination, DEST, element)
    }
}

/// Whatever `read_twice` meets that is not two lists, it will probably meet again.
unsafe fn read_one_by_one(ip: Ip, frame: Frame, vm: &mut Vm) -> Stop {
    ip.handler.set(single_read(ip));
    go!(ip, frame, vm)
}

handler! {
    /// `$list[i][j]`, which is two instructions, without counting the row.
    fn read_twice<const CONTAINER: u8, const FIRST: u8, const SECOND: u8, const DEST: u8>(ip, frame, _vm) or read_one_by_one {
        let (rows, second) = (header(Raw::of(input(ip, frame, A, CONTAINER)))?, ip.next());
        let row = header(*boxed(rows, position(rows, ip.locate(B, FIRST, frame))?)?)?;
        let destination = plain_destination(second, frame, DEST)?;
        deliver(second, destination, DEST, fetch(row, position(row, second.locate(B, SECOND, frame))?)?)
    }
}

unsafe fn write_in_general<const STEPS: u32, const ACTION: u8>(ip: Ip, frame: Frame, vm: &mut Vm) -> Stop {
    match (STEPS, ACTION) {
        (1, ASSIGN) => write_element::<true, true>(ip, frame, vm),
        (1, _) => write_element::<true, false>(ip, frame, vm),
        (_, ASSIGN) => write_element::<false, true>(ip, frame, vm),
        _ => write_element::<false, false>(ip, frame, vm),
    }
}

#[inline(always)]
unsafe fn own<'a>(array: Raw) -> Option<&'a Header> {
    require(array.borrow().count() == Some(1))?;
    header(array)
}

#[inline(always)]
unsafe fn updated(action: u8, old: Raw, operand: Raw) -> Option<Raw> {
    match action {
        ASSIGN => Some(operand),
        SUBTRACT => on_numbers(BinaryOp::Subtract, &old.borrow(), &operand.borrow()),
        _ => on_numbers(BinaryOp::Add, &old.borrow(), &operand.borrow()),
    }
}

handler! {
    /// Puts a scalar in the place of another.
    fn write<const STEPS: u32, const ACTION: u8, const HAS_CONSTANTS: bool>(ip, frame, _vm) or write_in_general::<STEPS, ACTION> {
        let (last, kind) = (ip.skip(STEPS + 1), if HAS_CONSTANTS { ANY } else { LOCAL });
        let mut array = *through(ip.locate(A, LOCAL, frame));
        if STEPS == 2 {
            array = *boxed(own(array)?, position(own(array)?, ip.next().locate(A, kind, frame))?)?;
        }
        let list = own(array)?;
        let index = ip.skip(STEPS).locate(A, kind, frame);
        let operand = if ACTION == INCREMENT { Raw::new(1) } else { *last.locate(B, kind, frame) };
        let Some(position) = position(list, index) else {
            let is_next = (*index).tag == Tag::Int && (*index).payload == u64::from(list.length) + u64::from(list.base);
            let fits = list.length < list.capacity && list.floor == NO_FLOOR && list.kind as u8 == operand.tag as u8;
            require(ACTION == ASSIGN && is_next && fits && list.kind as u8 >= Kind::Ints as u8)?;
            list.data.cast().add(list.length as usize).write(operand.payload);
            (*(array.payload as *mut Header)).length += 1;
            return Some(Next::To(last.next()));
        };
        if list.kind as u8 >= Kind::Ints as u8 {
            let (element, tag) = (list.data.cast::<u64>().add(position), std::mem::transmute::<Kind, Tag>(list.kind));
            element.write(
                updated(ACTION, Raw { payload: element.read(), tag }, operand).filter(|new| new.tag == tag)?.payload,
            );
        } else if list.kind == Kind::Bools {
            require(ACTION == ASSIGN && operand.tag == Tag::Bool)?;
            list.data.add(position).write(operand.payload as u8);
        } else {
            let (element, is_scalar) =
                (boxed(list, position)?, |tag: Tag| matches!(tag, Tag::Null | Tag::Bool | Tag::Int | Tag::Float));
            element.write(
                updated(ACTION, *element, operand).filter(|new| is_scalar(new.tag) && is_scalar((*element).tag))?,
            );
        }
        Some(Next::To(last.next()))
    }
}
