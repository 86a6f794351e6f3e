//! Finding the values that only cycles keep alive, by trial deletion.
//!
//! Every cycle passes through an object or a reference, and those can all be listed, so the running program keeps no
//! buffer of suspects. A first pass counts in each value's mark the owners that it has among the values listed or
//! reached. One with more owners than that is held from outside: a second pass clears the marks of all that it
//! reaches. What is still marked is garbage. An owner that hides its values only keeps them alive.

use std::cell::Cell;

use super::weak::{Entries, key_object};
use crate::value::Elements;
use crate::{Array, Object, Reference, Value, View};

pub(super) struct Survey {
    /// Objects in order of id, then references, then arrays.
    pub garbage: Vec<Value>,
    pub live_objects: usize,
    pub live_references: usize,
    /// How many values were looked at.
    pub work: usize,
}

/// Only a value that may hold others has one. It is zero outside a survey.
#[inline]
fn mark_of(value: &Value) -> Option<&Cell<u32>> {
    match value.view() {
        View::Object(object) => Some(object.mark()),
        View::Reference(reference) => Some(reference.mark()),
        View::Array(array) if array.kind().is_boxed() => Some(array.mark()),
        _ => None,
    }
}

fn elements_of(array: &Array) -> &[Value] {
    if let Elements::Values(values) = array.elements() { values } else { &[] }
}

#[inline]
fn for_each_child(value: &Value, visit: &mut impl FnMut(&Value)) {
    match value.view() {
        View::Object(object) => object.trace(visit),
        View::Reference(reference) => reference.modify(|value| visit(value)),
        View::Array(array) => elements_of(array).iter().for_each(visit),
        _ => {}
    }
}

fn weak_entries(value: &Value) -> Option<&Entries> {
    value.as_object()?.native()
}

/// Lists the values that have marks. Each mark ends up as the number of known owners, the list included.
fn count_owners() -> (Vec<Value>, usize) {
    let objects = Object::all().map(Value::from);
    let mut nodes = Vec::with_capacity(Object::population() as usize);
    nodes.extend(objects.chain(Reference::all().into_iter().map(Value::from)));
    let (mut arrays, mut work, mut done) = (Vec::new(), 0, 0);
    while done < nodes.len() {
        let mut count = |child: &Value| {
            work += 1;
            if let Some(mark) = mark_of(child)
                && mark.replace(mark.get() + 1) == 0
                && child.as_array().is_some()
            {
                arrays.push(child.clone());
            }
        };
        for node in &nodes[done..] {
            for_each_child(node, &mut count);
            if let Some(Entries(entries)) = weak_entries(node) {
                elements_of(&entries.borrow()).iter().for_each(&mut count);
            }
            mark_of(node).inspect(|mark| mark.update(|owners| owners + 1));
        }
        done = nodes.len();
        nodes.append(&mut arrays);
    }
    (nodes, work + done)
}

fn is_marked(value: &Value) -> bool {
    mark_of(value).is_some_and(|mark| mark.get() != 0)
}

/// Clears the marks of all that a live value reaches, and shows each to `spared`.
fn spare(root: &Value, stack: &mut Vec<Value>, mut spared: impl FnMut(&Value)) {
    let reach = |value: &Value, stack: &mut Vec<Value>| {
        if mark_of(value).is_some_and(|mark| mark.take() != 0) {
            stack.push(value.clone());
        }
    };
    reach(root, stack);
    while let Some(value) = stack.pop() {
        for_each_child(&value, &mut |child| reach(child, stack));
        spared(&value);
    }
}

/// Spares the values that live maps hold under live keys. An entry waits for whichever of the two is still marked.
fn spare_weak_entries(maps: &[&Value], stack: &mut Vec<Value>) {
    let mut ready = Vec::new();
    for (map, Entries(entries)) in maps.iter().filter_map(|map| map.as_object().zip(weak_entries(map))) {
        let entries = entries.borrow();
        for (position, value) in elements_of(&entries).iter().enumerate().filter(|(_, value)| is_marked(value)) {
            ready.extend(key_object(entries.key_at(position)).map(|key| ([map.clone(), key], value.clone())));
        }
    }
    let mut waiting = foldhash::HashMap::<u32, Vec<_>>::default();
    while let Some((owners, value)) = ready.pop() {
        match owners.iter().find(|owner| owner.mark().get() != 0) {
            Some(owner) => waiting.entry(owner.id()).or_default().push((owners, value)),
            None => spare(&value, stack, |spared| {
                ready.extend(spared.as_object().and_then(|object| waiting.remove(&object.id())).unwrap_or_default());
            }),
        }
    }
}

pub(super) fn survey() -> Survey {
    let (nodes, work) = count_owners();
    let (mut stack, mut maps) = (Vec::new(), Vec::new());
    for node in &nodes {
        if mark_of(node).zip(node.count()).is_some_and(|(mark, owners)| (1..owners).contains(&mark.get())) {
            spare(node, &mut stack, |_| {});
        }
        maps.extend(weak_entries(node).and(Some(node)));
    }
    spare_weak_entries(&maps, &mut stack);
    let mut survey = Survey { garbage: Vec::new(), live_objects: 0, live_references: 0, work };
    for node in nodes {
        match node.view() {
            _ if mark_of(&node).is_some_and(|mark| mark.take() != 0) => survey.garbage.push(node),
            View::Object(_) => survey.live_objects += 1,
            View::Reference(_) => survey.live_references += 1,
            _ => {}
        }
    }
    survey
}
