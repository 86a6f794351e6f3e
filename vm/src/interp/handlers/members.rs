//! Reading what a site has learnt about a class.

use super::prelude::*;
use crate::bytecode::{BinaryOp, ClassSource};
use crate::interp::site_cache::PlainSlot;
use crate::{Class, Object, Probe, Property};

pub(super) fn choose(ip: Ip) -> Option<Handler> {
    let (object, dest) = (ip.kind(A), ip.kind(Dest));
    Some(match ip.opcode {
        _ if dest == NONE => return None,
        Opcode::ReadProperty(_) if object != CONSTANT => {
            instance!(read_property, object => [LOCAL, TEMP], dest => [LOCAL, TEMP])
        }
        Opcode::HasProperty(Probe::Isset) => has_property,
        Opcode::ClassConstant(source) if has_fixed_class(ip, source) => match (ip.next().opcode, ip.next()) {
            (Opcode::Compare(op @ (BinaryOp::Identical | BinaryOp::NotIdentical), when), test)
                if dest == TEMP && test.kind(A) == LOCAL && test.kind(B) == TEMP && test.slot(B) == ip.slot(Dest) =>
            {
                let jumps_if_same = when == (op == BinaryOp::Identical);
                instance!(compare_with_constant, jumps_if_same => [true, false])
            }
            _ => class_constant,
        },
        Opcode::ReadStatic(source, _) if has_fixed_class(ip, source) => read_static,
        Opcode::Instanceof(_) if ip.kind(B) != TEMP => is_instance,
        _ => return None,
    })
}

pub(super) fn has_fixed_class(ip: Ip, source: ClassSource) -> bool {
    matches!(source, ClassSource::SelfClass | ClassSource::Parent) || ip.kind(A) == CONSTANT
}

/// The slot of a property that the site may use, and that has a value.
#[inline(always)]
pub(super) unsafe fn property(site: Ip, vm: &Vm, object: &Object) -> Option<(PlainSlot, *mut Raw)> {
    let plain = vm.machine.recall::<PlainSlot>(site, object.class())?;
    let slot = object.slot_pointer(plain.slot as usize).cast::<Raw>();
    require(plain.usable && (*slot).tag != Tag::Undefined).map(|()| (plain, slot))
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
        let value = (*through(property(ip, vm, container.as_object()?)?.1)).retain();
        consume(ip, A, OBJECT, Raw::of(container));
        deliver(ip, destination, DEST, value)
    }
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
    fn has_property(ip, frame, vm) or slow {
        let (container, destination) = (lasting(ip, frame, A, ANY)?, destination(ip, frame, ANY)?);
        let is_set = (*through(property(ip, vm, container.as_object()?)?.1)).tag != Tag::Null;
        consume(ip, A, ANY, Raw::of(container));
        deliver(ip, destination, ANY, Raw::new(is_set))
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
        Some(branch(test, super::scalars::are_identical(as_value(test.locate(A, LOCAL, frame)), constant)? == WHEN))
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
    fn is_instance(ip, frame, vm) or slow {
        let (value, destination) = (lasting(ip, frame, A, ANY)?, destination(ip, frame, ANY)?);
        let is_instance = vm.machine.recall::<bool>(ip, value.as_object()?.class())?;
        consume(ip, A, ANY, Raw::of(value));
        deliver(ip, destination, ANY, Raw::new(is_instance))
    }
}
