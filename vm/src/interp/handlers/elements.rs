//! Reading elements of arrays and strings, and `foreach`.

use super::conversions::truth;
use super::prelude::*;
use crate::interp::generator::position;
use crate::interp::steps;
use crate::{Array, Fetch, KeyRef, Probe};

pub(super) fn choose(ip: Ip) -> Option<Handler> {
    let (container, dest) = (ip.kind(A), ip.kind(Dest));
    let has_name = ip.constant(B).is_some_and(|key| key.as_string().is_some());
    Some(match ip.opcode {
        _ if dest == NONE => return None,
        Opcode::ReadElement(_) if has_name && container != CONSTANT => {
            instance!(read_field, container => [LOCAL, TEMP], dest => [LOCAL, TEMP])
        }
        Opcode::ReadElement(_) => look_up,
        Opcode::HasElement(Probe::Isset) => test_instance!(has_element, ip),
        Opcode::HasElement(Probe::NotEmpty) => test_instance!(has_true_element, ip),
        Opcode::Iterate(when) => instance!(iterate, when => [true, false], dest => [LOCAL, TEMP]),
        Opcode::IterateKey => instance!(iterate_key, dest => [LOCAL, TEMP]),
        Opcode::NewList | Opcode::NewRecord => new_array,
        _ => return None,
    })
}

/// The list that an object stands for, if it has an element of this key.
#[inline(always)]
pub(super) unsafe fn fixed_list<'a>(object: &crate::Object, key: &Value) -> Option<&'a mut Array> {
    require(object.class().is(crate::ClassFlags::FIXED_LIST))?;
    let index = key.as_int()? as usize;
    (*object.slot_pointer(0)).as_array_mut().filter(|list| index < list.len())
}

/// The searches are not inlined, so that the handlers stay small.
#[inline(always)]
pub(super) fn locate(array: &Array, key: KeyRef<'_>) -> usize {
    match key {
        KeyRef::Int(int) => array.locate_int(int),
        KeyRef::String(string) => array.locate_string(string),
    }
}

/// The position of an int in a list, or one that is too great.
#[inline(always)]
pub(super) fn list_position(array: &Array, index: i64) -> Option<usize> {
    require(array.kind() != crate::value::array::Kind::Hash)?;
    Some(index.wrapping_sub(array.base().into()) as usize)
}

handler! {
    /// Reads by a literal key, at the position where it was found last.
    fn read_field<const CONTAINER: u8, const DEST: u8>(ip, frame, _vm) or look_up {
        let (container, position) = (lasting(ip, frame, A, CONTAINER)?, ip.cache[0].get());
        let (array, destination) = (container.as_array()?, plain_destination(ip, frame, DEST)?);
        require(position < array.end() && array.has_key_at(position, input(ip, frame, B, CONSTANT).as_string()?))?;
        let element = *array.values_pointer().add(position).cast::<Raw>();
        require(!matches!(element.tag, Tag::Undefined | Tag::Reference))?;
        element.retain();
        consume(ip, A, CONTAINER, Raw::of(container));
        deliver(ip, destination, DEST, element)
    }
}

handler! {
    /// Reads an element of any array.
    pub(super) fn look_up(ip, frame, _vm) or read_byte {
        let (container, key) = (lasting(ip, frame, A, ANY)?, input(ip, frame, B, ANY));
        let destination = destination(ip, frame, ANY)?;
        let array = container.as_array().or_else(|| fixed_list(container.as_object()?, key).map(|list| &*list))?;
        let position = search(ip, array, key)?;
        let result = match (ip.opcode, element(array, position)) {
            (_, Some(element)) => element.retain(),
            (Opcode::ReadElement(Fetch::Quiet), None) => Raw::NULL,
            (_, None) => return None,
        };
        if ip.kind(B) == TEMP {
            drop(Raw::of(key).into_value());
        }
        consume(ip, A, ANY, Raw::of(container));
        deliver(ip, destination, ANY, result)
    }
}

/// Where a key's element is, if it has one. The site tries the position of its last search first.
#[inline(always)]
pub(super) fn search(site: Ip, array: &Array, key: &Value) -> Option<usize> {
    let last = site.cache[0].get();
    let position = match (key.as_string(), key.as_int()) {
        (Some(name), _) if array.has_key_at(last, name) && array.is_occupied(last) => return Some(last),
        (Some(name), _) => locate(array, name.into()),
        (None, index) if array.kind() != crate::value::array::Kind::Hash => return list_position(array, index?),
        (None, index) => array.locate_int(index?),
    };
    site.cache[0].set(position);
    Some(position)
}

/// The byte at an offset that may count from the end.
#[inline(always)]
fn byte_at(string: &[u8], offset: i64) -> Option<u8> {
    string.get(if offset < 0 { offset + string.len() as i64 } else { offset } as usize).copied()
}

handler! {
    fn read_byte(ip, frame, _vm) or slow {
        let (container, destination) = (lasting(ip, frame, A, ANY)?, destination(ip, frame, ANY)?);
        require(ip.opcode != Opcode::ReadElement(Fetch::List))?;
        let byte = byte_at(container.as_string()?, input(ip, frame, B, ANY).as_int()?)?;
        consume(ip, A, ANY, Raw::of(container));
        deliver(ip, destination, ANY, Raw::new(crate::Str::byte(byte)))
    }
}

handler! {
    fn has_element<const SEQUEL: u8>(ip, frame, _vm) or slow {
        decide(ip, frame, SEQUEL, #[inline(always)] || {
            let (container, key) = (lasting(ip, frame, A, ANY)?, input(ip, frame, B, ANY));
            let is_set = match (container.as_array(), container.as_string()) {
                (Some(array), _) => element(array, search(ip, array, key)?).is_some_and(|found| found.tag != Tag::Null),
                (_, Some(string)) => byte_at(string, key.as_int()?).is_some(),
                _ if container.is_null() => KeyRef::plain(key).map(|_| false)?,
                _ => fixed_list(container.as_object()?, key)?.peek(key.payload() as usize).tag() != Tag::Null,
            };
            consume(ip, A, ANY, Raw::of(container));
            if ip.kind(B) == TEMP {
                drop(Raw::of(key).into_value());
            }
            Some(is_set)
        })
    }
}

handler! {
    fn has_true_element<const SEQUEL: u8>(ip, frame, _vm) or slow {
        decide(ip, frame, SEQUEL, #[inline(always)] || {
            let (container, key) = (lasting(ip, frame, A, ANY)?, lasting(ip, frame, B, ANY)?);
            let array = container.as_array()?;
            let is_true = truth(&element(array, search(ip, array, key)?).unwrap_or(Raw::NULL).borrow())?;
            consume(ip, A, ANY, Raw::of(container));
            consume(ip, B, ANY, Raw::of(key));
            Some(is_true)
        })
    }
}

handler! {
    fn iterate<const WHEN: bool, const DEST: u8>(ip, frame, _vm) or iterate_generator {
        let subject = ip.locate(A, LOCAL, frame);
        let (array, position) = (as_value(subject).as_array()?, &mut (*subject.add(1)).payload);
        if *position as usize >= array.end() {
            return Some(branch(ip, !WHEN));
        }
        let (element, destination) = (element(array, *position as usize)?, destination(ip, frame, DEST)?);
        *position += 1;
        let (old, next) = (destination.replace(element.retain()), ip.jump_if(WHEN));
        Some(if DEST == LOCAL && old.let_go() { Next::Destroy(next, old) } else { Next::Poll(next) })
    }
}

#[inline(never)]
unsafe fn gather(ip: Ip, frame: Frame) -> Array {
    let values = std::slice::from_raw_parts_mut(ip.locate(A, TEMP, frame).cast::<Value>(), ip.number() as usize);
    match ip.constant(B).and_then(Value::as_array) {
        Some(template) => template.with_values(values.iter_mut().map(Value::take)),
        None => Array::take_from(values),
    }
}

handler! {
    fn new_array(ip, frame, _vm) or slow {
        let destination = destination(ip, frame, ANY)?;
        deliver(ip, destination, ANY, Raw::new(gather(ip, frame))).map(Next::polled)
    }
}

handler! {
    fn iterate_generator(ip, frame, vm) or slow {
        let subject = ip.locate(A, LOCAL, frame);
        let generator = crate::Generator::of(as_value(subject).as_object()?)?;
        vm.machine.move_to(frame, ip);
        Some(Next::Step(match (*subject.add(1)).payload as usize {
            position::NEXT => steps::enter_generator(vm, generator),
            position::YIELDED => steps::iterate_generator(vm, generator),
            _ => return None,
        }))
    }
}

handler! {
    fn iterate_key<const DEST: u8>(ip, frame, _vm) or slow {
        let (subject, destination) = (ip.locate(A, LOCAL, frame), plain_destination(ip, frame, DEST)?);
        if as_value(subject).as_object().is_some_and(|object| object.class().is(crate::ClassFlags::GENERATOR)) {
            return deliver(ip, destination, DEST, subject.add(2).replace(Raw::NULL));
        }
        let key = as_value(subject).as_array()?.key_at((*subject.add(1)).payload as usize - 1);
        deliver(ip, destination, DEST, Raw::new(key))
    }
}
