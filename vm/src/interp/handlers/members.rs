//! Reading what a site has learnt about a class.

use super::conversions::truth;
use super::identities::{are_identical, has_scalar, is_the_scalar};
use super::prelude::*;
use crate::PlainAccess::{Read, Write};
use crate::bytecode::{BinaryOp, CONTEXT_SLOT, ClassSource, Operand};
use crate::interp::site_cache::PlainSlot;
use crate::{Class, ClassFlags, Code, Function, FunctionFlags, Object, Probe, Property};

pub(super) fn choose(ip: Ip) -> Option<Handler> {
    let (object, dest) = (ip.kind(A), ip.kind(Dest));
    Some(match ip.opcode {
        _ if dest == NONE => return None,
        Opcode::ReadProperty(_) if ip.number() != 0 => choose_for_own(ip),
        Opcode::ReadProperty(_) if object != CONSTANT => {
            instance!(read_property, object => [LOCAL, TEMP], dest => [LOCAL, TEMP])
        }
        Opcode::HasProperty(Probe::Isset | Probe::NotEmpty) => test_instance!(has_property, ip),
        Opcode::ClassConstant(source) if ip.has_fixed_class(source, A) => match (ip.next().opcode, ip.next()) {
            (Opcode::Compare(op @ (BinaryOp::Identical | BinaryOp::NotIdentical), when), test)
                if dest == TEMP && test.kind(A) == LOCAL && test.kind(B) == TEMP && test.slot(B) == ip.slot(Dest) =>
            {
                let jumps_if_same = when == (op == BinaryOp::Identical);
                instance!(compare_with_constant, jumps_if_same => [true, false])
            }
            _ => class_constant,
        },
        Opcode::ReadStatic(source, _) if ip.has_fixed_class(source, A) => read_static,
        Opcode::Instanceof(ClassSource::Static) => test_instance!(is_instance_of_static, ip),
        Opcode::Instanceof(_) if ip.kind(B) != TEMP && object != CONSTANT => {
            test_instance!(is_instance, ip, object => [LOCAL, TEMP])
        }
        _ => return None,
    })
}

/// A jump on a property of `$this` runs with the read, which then takes no count.
fn choose_for_own(ip: Ip) -> Handler {
    let (test, dest) = (ip.next(), ip.kind(Dest));
    let is_tested = dest == TEMP && test.kind(A) == TEMP && test.slot(A) == ip.slot(Dest);
    match test.opcode {
        Opcode::JumpIf(when) if is_tested => instance!(jump_on_own_property, when => [true, false]),
        Opcode::Compare(op @ (BinaryOp::Identical | BinaryOp::NotIdentical), when) if is_tested && has_scalar(test) => {
            let jumps_if_same = when == (op == BinaryOp::Identical);
            instance!(compare_own_property, jumps_if_same => [true, false])
        }
        _ => instance!(read_own_property, dest => [LOCAL, TEMP]),
    }
}

/// A method's `$this` is an instance of its class, and heirs keep a property's slot and type. So unless one adds hooks,
/// a site on `$this` needs to learn nothing. Its number becomes the slot plus one; a step keeps the rest in `b`.
pub(super) fn prime(offsets: &mut [i32; 4], index: usize, function: &'static Function, code: &Code) {
    let op = &code.ops[index];
    let (container, name, access) = match op.opcode {
        Opcode::PropertyStep if code.ops[index - 1].opcode != Opcode::Path => return,
        Opcode::PropertyStep if code.ops[index + 1].opcode == Opcode::PropertyStep => {
            (code.ops[index - 1].a, op.a, Read)
        }
        Opcode::PropertyStep => (code.ops[index - 1].a, op.a, Write),
        _ => (op.a, op.b, Read),
    };
    let is_method = !function.is(FunctionFlags::CLOSURE | FunctionFlags::SCRIPT | FunctionFlags::INITIALIZER);
    if let (Operand::Local(CONTEXT_SLOT), true, Some(scope)) = (container, is_method, function.scope)
        && !scope.is(ClassFlags::HAS_HOOKS)
        && let Some(name) = code.constant(name).and_then(Value::as_string)
        && let Some(plain) = scope.plain_slot(name, function.accessor(), access)
    {
        let [slot, rest] = plain.to_halves();
        offsets[C as usize] = slot + 1;
        if op.opcode == Opcode::PropertyStep {
            offsets[B as usize] = rest;
        }
    }
}

/// How a step of a path may use the object's property.
#[inline(always)]
pub(super) unsafe fn plain_slot(step: Ip, vm: &Vm, object: &Object) -> Option<PlainSlot> {
    if step.number() != 0 && !object.class().is(ClassFlags::HAS_HOOKS) {
        return Some(PlainSlot::from_halves([step.number() as i32 - 1, step.offsets[B as usize]]));
    }
    vm.machine.recall(step, object.class())
}

/// The same, of a property that has a value.
#[inline(always)]
pub(super) unsafe fn stepped_property(step: Ip, vm: &Vm, object: &Object) -> Option<*mut Raw> {
    let plain = plain_slot(step, vm, object)?;
    let slot = object.slot_pointer(plain.slot as usize).cast::<Raw>();
    require(plain.usable && (*slot).tag != Tag::Undefined).map(|()| slot)
}

/// The value, with no count, that a read which has been primed finds in its `$this`.
#[inline(always)]
pub(super) unsafe fn own_property(read: Ip, this: &Object) -> Option<Raw> {
    let value = *through(this.slot_pointer(read.number() as usize - 1).cast());
    require(value.tag != Tag::Undefined && !this.class().is(ClassFlags::HAS_HOOKS)).map(|()| value)
}

/// The slot of a property that a read may use, and that has a value.
#[inline(always)]
unsafe fn property(site: Ip, vm: &Vm, object: &Object) -> Option<*mut Raw> {
    let plain = vm.machine.recall::<PlainSlot>(site, object.class())?;
    let slot = object.slot_pointer(plain.slot as usize).cast::<Raw>();
    require(plain.usable && (*slot).tag != Tag::Undefined).map(|()| slot)
}

/// The cell of the static property that a site with a fixed class has learnt, and whether it has a type to keep.
#[inline(always)]
pub(super) unsafe fn static_property(site: Ip, vm: &Vm) -> Option<(*mut Raw, bool)> {
    let class: &Class = site.first_class()?;
    let variable = &*vm.machine.recall::<&Property>(site, class)?.static_cell()?.as_ptr();
    Some((variable.as_ptr().cast(), variable.is_constrained()))
}

handler! {
    fn read_property<const OBJECT: u8, const DEST: u8>(ip, frame, vm) or read_dynamic_property {
        let (container, destination) = (lasting(ip, frame, A, OBJECT)?, destination(ip, frame, DEST)?);
        let value = (*through(property(ip, vm, container.as_object()?)?)).retain();
        consume(ip, A, OBJECT, Raw::of(container));
        deliver(ip, destination, DEST, value)
    }
}

handler! {
    pub(super) fn read_own_property<const DEST: u8>(ip, frame, _vm) or read_local_property::<DEST> {
        let (this, destination) = (as_value(frame.pointer(CONTEXT_SLOT)).as_object()?, destination(ip, frame, DEST)?);
        deliver(ip, destination, DEST, own_property(ip, this)?.retain())
    }
}

handler! {
    fn jump_on_own_property<const WHEN: bool>(ip, frame, _vm) or read_own_property::<TEMP> {
        let value = own_property(ip, as_value(frame.pointer(CONTEXT_SLOT)).as_object()?)?;
        Some(branch(ip.next(), truth(&value.borrow())? == WHEN))
    }
}

handler! {
    fn compare_own_property<const WHEN: bool>(ip, frame, _vm) or read_own_property::<TEMP> {
        let value = own_property(ip, as_value(frame.pointer(CONTEXT_SLOT)).as_object()?)?;
        Some(branch(ip.next(), is_the_scalar(ip.next(), frame, value) == WHEN))
    }
}

#[inline(always)]
unsafe fn read_local_property<const DEST: u8>(ip: Ip, frame: Frame, vm: &mut Vm) -> Stop {
    read_property::<LOCAL, DEST>(ip, frame, vm)
}

handler! {
    fn read_dynamic_property(ip, frame, _vm) or slow {
        let (container, destination) = (lasting(ip, frame, A, ANY)?, destination(ip, frame, ANY)?);
        let (object, name) = (container.as_object()?, ip.constant(B)?.as_string()?);
        require(object.class().is_table_for(name) && !frame.function().is_in_constant_expression(ip))?;
        let value = Raw::new(object.dynamic_property(name)?.into_dereferenced());
        consume(ip, A, ANY, Raw::of(container));
        deliver(ip, destination, ANY, value)
    }
}

handler! {
    fn class_constant(ip, frame, vm) or slow {
        let (value, destination) = (vm.machine.recall::<&Value>(ip, ip.first_class()?)?, destination(ip, frame, ANY)?);
        deliver(ip, destination, ANY, Raw::of(value).retain())
    }
}

handler! {
    /// A class constant and the `===` after it, as each arm of a `match` on an enum has them.
    fn compare_with_constant<const WHEN: bool>(ip, frame, vm) or class_constant {
        let (constant, test) = (vm.machine.recall::<&Value>(ip, ip.first_class()?)?, ip.next());
        Some(branch(test, are_identical(as_value(test.locate(A, LOCAL, frame)), constant)? == WHEN))
    }
}

handler! {
    fn read_static(ip, frame, vm) or slow {
        let (value, destination) = (*static_property(ip, vm)?.0, destination(ip, frame, ANY)?);
        require(value.tag != Tag::Undefined)?;
        deliver(ip, destination, ANY, value.retain())
    }
}

handler! {
    fn has_property<const SEQUEL: u8>(ip, frame, vm) or slow {
        decide(
            ip,
            frame,
            SEQUEL,
            #[inline(always)]
            || {
                let container = lasting(ip, frame, A, ANY)?;
                let value = as_value(through(property(ip, vm, container.as_object()?)?));
                let is_set = if matches!(ip.opcode, Opcode::HasProperty(Probe::Isset)) {
                    !value.is_null()
                } else {
                    truth(value)?
                };
                consume(ip, A, ANY, Raw::of(container));
                Some(is_set)
            },
        )
    }
}

/// Decides by what `test` says of the operand's class. What is no object is no instance, if `is_named`: naming a class
/// cannot fail.
#[inline(always)]
unsafe fn decide_by_class(
    ip: Ip,
    frame: Frame,
    sequel: u8,
    kind: u8,
    is_named: bool,
    test: impl FnOnce(&'static Class) -> Option<bool>,
) -> Option<Next> {
    decide(
        ip,
        frame,
        sequel,
        #[inline(always)]
        || {
            let value = lasting(ip, frame, A, kind)?;
            let is_instance = match value.as_object() {
                Some(object) => test(object.class())?,
                None => require(is_named && !matches!(value.tag(), Tag::Undefined | Tag::Reference)).map(|()| false)?,
            };
            consume(ip, A, kind, Raw::of(value));
            Some(is_instance)
        },
    )
}

handler! {
    fn is_instance<const SEQUEL: u8, const SOURCE: u8>(ip, frame, vm) or is_instance_of_missing::<SEQUEL> {
        let is_named = ip.kind(B) == CONSTANT;
        decide_by_class(ip, frame, SEQUEL, SOURCE, is_named, #[inline(always)] |class| vm.machine.recall(ip, class))
    }
}

handler! {
    /// A site learns nothing about a class that does not exist, since the name may yet become an alias.
    fn is_instance_of_missing<const SEQUEL: u8>(ip, frame, vm) or slow {
        let name = ip.constant(B)?.as_string()?;
        decide_by_class(ip, frame, SEQUEL, ANY, true, #[inline(always)] |_| {
            vm.recalls_missing_class(name).then_some(false)
        })
    }
}

handler! {
    fn is_instance_of_static<const SEQUEL: u8>(ip, frame, _vm) or slow {
        let context = &*as_value(frame.pointer(CONTEXT_SLOT));
        let wanted = context.as_class().or(context.as_object().map(Object::class))?;
        decide_by_class(ip, frame, SEQUEL, ANY, true, #[inline(always)] |class| Some(class.is_a(wanted)))
    }
}
