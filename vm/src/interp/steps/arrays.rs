//! Building arrays and strings, and reading their elements.

use super::{A, B, C, Dest, Step, kind};
use crate::bytecode::BinaryOp;
use crate::interp::Ip;
use crate::{Array, ClassFlags, Fetch, KeyRef, KeyUse, Probe, Result, Str, Value, View, Vm};

impl Vm {
    pub(super) fn refuse_append<T>(&mut self) -> Result<T> {
        throw!(self, Error, "Cannot add element to the array as the next element is already occupied")
    }
}

/// Appends a string or an int to a string, in place if that is not shared. Says whether it could.
#[inline]
pub fn append(target: &mut Value, tail: &Value) -> bool {
    match (target.as_string_mut(), tail.view()) {
        (Some(string), View::String(tail)) => string.append(tail),
        (Some(string), View::Int(int)) => string.append_int(int),
        _ => return false,
    }
    true
}

/// Past this length a concatenation asks first whether there is memory for it.
const SHORT_STRING: usize = 1 << 20;

#[inline]
pub fn is_short(value: &Value) -> bool {
    value.as_string().is_none_or(|string| string.len() < SHORT_STRING)
}

impl Step<'_> {
    #[inline(never)]
    pub(super) fn concatenate(&mut self) -> Result<Ip> {
        let (ip, frame) = (self.ip, self.frame);
        let is_in_place = ip.kind(A) == kind::LOCAL && ip.kind(Dest) == kind::LOCAL && ip.slot(A) == ip.slot(Dest);
        if is_in_place && frame.get(ip.slot(A)).into_dereferenced().as_string().is_some() {
            let tail = Value::from(self.read_string(B)?);
            let appended = is_short(&tail)
                && frame.modify(ip.slot(A), |target| match target.as_reference() {
                    Some(reference) => reference.modify(|target| append(target, &tail)),
                    None => append(target, &tail),
                });
            if appended {
                return Ok(ip.next());
            }
            return self.compute(|step| step.read(A).and_then(|head| step.vm.binary(BinaryOp::Concat, &head, &tail)));
        }
        self.compute(|step| {
            let (mut head, tail) = (step.read(A)?, step.read(B)?);
            if head.count() == Some(1) && is_short(&tail) && append(&mut head, &tail) {
                return Ok(head);
            }
            step.vm.binary(BinaryOp::Concat, &head, &tail)
        })
    }

    pub(super) fn new_record(&mut self) -> Result<Array> {
        let (template, first) = (self.raw(B).into_array().unwrap_or_default(), self.ip.slot(A));
        Ok(template.with_values((first..first + self.ip.number()).map(|slot| self.frame.take(slot))))
    }

    /// Changes the array under construction.
    pub(super) fn build<Outcome: Default>(&mut self, change: impl FnOnce(&mut Array) -> Outcome) -> Outcome {
        self.frame.modify(self.ip.slot(A), |array| array.as_array_mut().map(change).unwrap_or_default())
    }

    pub(super) fn append_element(&mut self, value: Value) -> Result {
        if self.build(|array| array.push(value)) { Ok(()) } else { self.vm.refuse_append() }
    }

    pub(super) fn add_element(&mut self) -> Result {
        let value = self.read_or_share(B)?;
        if !self.has(C) {
            return self.append_element(value);
        }
        let key = self.read(C).and_then(|key| self.vm.to_key(&key, KeyUse::Access))?;
        self.build(|array| array.insert(&key, value));
        Ok(())
    }

    pub(super) fn spread_elements(&mut self) -> Result {
        let source = self.read(B)?;
        let (frame, ip) = (self.frame, self.ip);
        let add = |vm: &mut Vm, key: KeyRef<'_>, value: Value| match (key, Step { vm, frame, ip }) {
            (KeyRef::Int(_), mut step) => step.append_element(value),
            (key, mut step) => {
                step.build(|array| array.insert(key, value));
                Ok(())
            }
        };
        match source.view() {
            View::Array(array) if self.build(|list| list.spread(array)) => Ok(()),
            View::Array(array) if array.is_plain_map() && self.build(|target| target.is_empty()) => {
                self.build(|target| *target = array.clone());
                Ok(())
            }
            View::Array(array) => array.entries().try_for_each(|(key, value)| add(self.vm, key, value)),
            View::Object(object) if object.class().is(ClassFlags::TRAVERSABLE) => {
                self.vm.iterate(&source, &mut |vm, key, value| match key.view() {
                    View::Int(int) => add(vm, int.into(), value).map(|()| true),
                    View::String(string) => add(vm, string.into(), value).map(|()| true),
                    _ => throw!(vm, Error, "Keys must be of type int|string during array unpacking"),
                })
            }
            _ => self.refuse_spread(&source),
        }
    }

    pub(super) fn refuse_spread(&mut self, source: &Value) -> Result {
        let message =
            Str::message(format_args!("Only arrays and Traversables can be unpacked, {} given", source.value_name()));
        Err(self.vm.throw(if source.as_object().is_some() { "TypeError" } else { "Error" }, message))
    }

    pub(super) fn read_element(&mut self, fetch: Fetch) -> Result<Value> {
        let (container, key) = (self.fetch(A, fetch)?, self.read(B)?);
        if container.as_object().is_some() && self.in_constant_expression() {
            return throw!(self.vm, Error, "Cannot use [] on objects in constant expression");
        }
        self.vm.read_element(&container, &key, fetch)
    }

    pub(super) fn has_element(&mut self, probe: Probe) -> Result<bool> {
        let (container, key) = (self.fetch(A, Fetch::Quiet)?, self.read(B)?);
        self.vm.has_element(&container, &key, probe)
    }
}
