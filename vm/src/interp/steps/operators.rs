//! Instructions that call a method of the program's: `[]` on an `ArrayAccess`, a hooked property, a loop over an `Iterator`,
//! `count` and `(string)`.
//!
//! Their steps call it from Rust. Compiled code inlines it, just past the caller's frame, with the instruction's operands
//! still in their slots. If the interpreter has to take over, it goes on from here once the method has returned.

use super::Step;
use crate::builtin::Intrinsic;
use crate::bytecode::{Action, CastType, Opcode, Operand};
use crate::interp::Ip;
use crate::{Class, Fetch, Function, FunctionFlags, Probe, Result, Tag, Type, Value, Vm};

/// The positions of a loop over an iterator while a method runs. Between rounds it is at one, and at first at zero.
pub mod iterator_position {
    pub const IN_NEXT: usize = 2;
    pub const IN_VALID: usize = 3;
    pub const IN_CURRENT: usize = 4;
}

impl Function {
    /// The methods that one of its ops calls, in order, on an object of a class; none unless that is all that it does.
    pub fn methods_called(
        &'static self,
        index: u32,
        class: &'static Class,
    ) -> smallvec::SmallVec<[&'static Function; 3]> {
        let methods = self.methods_behind(index, class);
        if methods.iter().any(|method| method.is(FunctionFlags::INTERNAL)) {
            smallvec::SmallVec::new()
        } else {
            methods
        }
    }

    /// The same, the engine's own methods included.
    #[inline]
    pub fn methods_behind(
        &'static self,
        index: u32,
        class: &'static Class,
    ) -> smallvec::SmallVec<[&'static Function; 3]> {
        let find = || {
            let (code, magic) = (self.code()?, &class.members().magic);
            let hook =
                |name: Operand, is_set: bool| class.hook(code.constant(name)?.as_string()?, self.accessor(), is_set);
            let method = match code.ops[index as usize..] {
                _ if index < code.defaults_end || self.is(FunctionFlags::INITIALIZER) => None,
                [path, step, action, ..] if path.opcode == Opcode::Path => {
                    let assigns = action.opcode == Opcode::Act(Action::Assign) && action.dest == Operand::None;
                    match step.opcode {
                        _ if !assigns || path.line != step.line || path.line != action.line => None,
                        Opcode::ElementStep => Some(magic.array_access?.set),
                        Opcode::PropertyStep => hook(step.a, true),
                        _ => None,
                    }
                }
                [op, ..] => match op.opcode {
                    Opcode::ReadElement(Fetch::Read | Fetch::List) => Some(magic.array_access?.get),
                    Opcode::HasElement(Probe::Isset) => Some(magic.array_access?.exists),
                    Opcode::ReadProperty(Fetch::Read) => hook(op.b, false),
                    Opcode::Cast(CastType::String) => magic.to_string,
                    Opcode::CallLeaf if op.b == Operand::None && is_count(&code.constants[op.number as usize]) => {
                        magic.count.filter(|method| method.prototype.return_type.as_ref().is_some_and(is_int))
                    }
                    Opcode::IterateKey => Some(magic.iterator?.key),
                    Opcode::Iterate(_) => {
                        return magic.iterator.map(|methods| [methods.next, methods.valid, methods.current].into());
                    }
                    _ => None,
                },
                [] => None,
            };
            method.map(|method| smallvec::smallvec![method])
        };
        find().unwrap_or_default()
    }
}

fn is_count(callee: &Value) -> bool {
    callee.as_function().and_then(|function| function.runtime.builtin?.intrinsic) == Some(Intrinsic::Count)
}

fn is_int(declared: &Type) -> bool {
    declared.tags == Tag::Int.into() && declared.classes.is_empty() && declared.flags.is_empty()
}

/// Finishes the instruction that the VM is at. Its method's result is in the slot past the frame.
pub fn finish_operator(vm: &mut Vm) -> Result<Ip> {
    let (frame, ip) = (vm.machine.current_frame(), vm.machine.ip);
    let result = frame.take(frame.function().runtime.frame_slots);
    vm.poll()?;
    let mut step = Step { vm, frame, ip };
    if let Opcode::Iterate(when) = ip.opcode {
        return step.finish_iteration(when, result);
    }
    let (index, length) = (step.function().index_of(ip) as usize, if ip.opcode == Opcode::Path { 3 } else { 1 });
    step.code().ops[index..index + length].iter().flat_map(|op| op.consumed()).for_each(|slot| drop(frame.take(slot)));
    step.store(if let Opcode::HasElement(_) = ip.opcode { result.to_bool().into() } else { result })?;
    Ok(ip.skip(length as u32))
}
