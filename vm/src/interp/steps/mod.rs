//! What each opcode does, in full.
//!
//! A step owns its operands before it does anything that may run PHP code, and leaves the temporaries that it takes
//! undefined. So it can fail at any point: unwinding frees whatever was live before it.

mod arguments;
mod arrays;
mod calls;
mod classes;
mod control;
mod entry;
mod iteration;
mod operators;
mod paths;
mod place;
mod preparation;
mod variables;

pub(super) use arrays::{append, is_short};
pub use control::UNSILENCED;
pub(super) use entry::end_of_arguments;
pub use entry::run_builtin;
pub use iteration::{BY_REFERENCE, count_loop};
pub(super) use iteration::{enter_generator, iterate_generator};
pub use operators::{finish_operator, iterator_position};

use super::Field::{self, A, B, C, Dest};
use super::instruction::kind;
use super::{Frame, Ip};
use crate::bytecode::{BinaryOp, Op, Opcode};
use crate::{Accessor, Code, Fetch, Function, FunctionFlags, Result, Str, Value, Vm};

/// Runs the instruction that the VM is at. Returns the next, and leaves the VM at its frame.
#[inline(never)]
pub fn step(vm: &mut Vm) -> Result<Ip> {
    let (frame, ip) = (vm.machine.current_frame(), vm.machine.ip);
    match ip.opcode {
        Opcode::Call(usage) => Step { vm, frame, ip }.call(usage),
        Opcode::Native => run_builtin(vm, frame),
        _ => Step { vm, frame, ip }.run(),
    }
}

struct Step<'vm> {
    vm: &'vm mut Vm,
    frame: Frame,
    ip: Ip,
}

impl Step<'_> {
    /// Out of line, so that calls of builtins do not pay for its large frame.
    #[inline(never)]
    fn run(&mut self) -> Result<Ip> {
        let ip = self.ip;
        match ip.opcode {
            Opcode::Move(fetch) => self.compute(|step| step.fetch(A, fetch)),
            Opcode::Binary(BinaryOp::Concat) => self.concatenate(),
            Opcode::Binary(op) => self.compute(|step| step.binary(op)),
            Opcode::Not => self.compute(|step| step.condition().map(|truth| !truth)),
            Opcode::BitNot => self.unary(|vm, value| vm.bit_not(value)),
            Opcode::Cast(to) => self.unary(|vm, value| vm.cast(to, value)),
            Opcode::IsSet => self.compute(|step| step.fetch(A, Fetch::Quiet).map(|value| !value.is_null())),
            Opcode::Echo => self.compute(|step| step.read_string(A).and_then(|text| step.vm.echo(&text))),

            Opcode::Jump => Ok(ip.target()),
            Opcode::JumpIf(when) => Ok(ip.jump_if(self.condition()? == when)),
            Opcode::Compare(op, when) => Ok(ip.jump_if(self.binary(op)?.to_bool() == when)),
            Opcode::JumpIfNull(fetch) => self.jump_if_null(fetch),
            Opcode::Coalesce => self.keep_if(Fetch::Quiet, |_, value| Ok(!value.is_null())),
            Opcode::Elvis => self.keep_if(Fetch::Read, |vm, value| vm.to_condition(value)),
            Opcode::Switch(kind) => Ok(self.switch(kind)),
            Opcode::Anchor
            | Opcode::ElementStep
            | Opcode::PropertyStep
            | Opcode::StaticStep(_)
            | Opcode::VariableStep(_) => Ok(ip.next()),

            Opcode::IterateStart { by_reference } => self.start_iteration(by_reference),
            Opcode::Iterate(when) => self.iterate(when),
            Opcode::IterateKey => self.compute(Step::iteration_key),
            Opcode::IterateEnd => self.end_iteration(),

            Opcode::NewList => self.compute(|step| Ok(step.frame.take_list(ip.slot(A), ip.number()))),
            Opcode::NewRecord => self.compute(Step::new_record),
            Opcode::AddElement => self.compute(Step::add_element),
            Opcode::SpreadElements => self.compute(Step::spread_elements),

            Opcode::ReadElement(fetch) => self.compute(|step| step.read_element(fetch)),
            Opcode::HasElement(probe) => self.compute(|step| step.has_element(probe)),
            Opcode::ReadProperty(fetch) => self.compute(|step| step.read_property(fetch)),
            Opcode::HasProperty(probe) => self.compute(|step| step.has_property(probe)),
            Opcode::ReadStatic(source, fetch) => self.compute(|step| step.read_static(source, fetch)),
            Opcode::ReadVariable(variables, fetch) => self.compute(|step| step.read_variable(variables, fetch)),
            Opcode::ReadGlobals => self.compute(Step::read_globals),
            Opcode::Constant => self.compute(Step::global_constant),
            Opcode::ClassConstant(source) => self.compute(|step| step.class_constant(source)),
            Opcode::ClassName(source) => self.compute(|step| step.class_name(source)),

            Opcode::Path => self.follow_path(ip.number()),
            Opcode::Act(_) => self.follow_path(0),
            Opcode::BindGlobal => self.compute(Step::bind_global),
            Opcode::BindStatic => Ok(ip.jump_if(self.bind_static(None))),
            Opcode::InitializeStatic => self.compute(|step| step.read(C).map(|value| step.bind_static(Some(value)))),

            Opcode::PrepareFunction => self.prepare(Step::resolve_function),
            Opcode::PrepareMethod => self.prepare(Step::resolve_method),
            Opcode::PrepareStatic(source) => self.prepare(|step| step.resolve_static_method(source)),
            Opcode::PrepareValue => self.prepare(Step::resolve_value),
            Opcode::PrepareParentHook { is_set } => self.prepare(|step| step.resolve_parent_hook(is_set)),
            Opcode::New(source) => self.new_object(source),
            Opcode::PassVariable => self.compute(Step::pass_variable),
            Opcode::JumpIfByValue => Ok(ip.jump_if(!self.wants_reference(A, B))),
            Opcode::AddArgument => self.compute(Step::add_argument),
            Opcode::SpreadArguments => self.compute(Step::spread_arguments),
            Opcode::Call(usage) => self.call(usage),
            Opcode::CallWithArray(usage) => self.call_with_array(usage),
            Opcode::CallLeaf => self.compute(Step::call_leaf),
            Opcode::MakeCallable => self.compute(Step::make_callable),
            Opcode::MakeClosure => self.compute(Step::make_closure),

            Opcode::Link => self.link(),
            Opcode::Native => run_builtin(self.vm, self.frame),
            Opcode::Enter => self.enter(),
            Opcode::LoadCaptures => self.compute(Step::load_captures),
            Opcode::JumpIfPassed => Ok(ip.jump_if(!self.raw(A).is_undefined())),
            Opcode::CheckArgument => self.compute(Step::check_argument),
            Opcode::CheckReturn => self.check_return(),
            Opcode::CheckThis => self.compute(|step| step.this().map(drop)),
            Opcode::Return { checked } => self.return_value(checked),
            Opcode::ReturnReference => self.return_reference(),
            Opcode::RequireReference(usage) => self.compute(|step| step.require_reference(usage)),

            Opcode::MakeGenerator => self.make_generator(),
            Opcode::Yield | Opcode::YieldFrom => self.suspend(),

            Opcode::Instanceof(source) => self.compute(|step| step.is_instance(source)),
            Opcode::Clone => {
                self.compute(|step| step.read(A).and_then(|value| step.vm.clone_object(&value, None, step.accessor())))
            }
            Opcode::Throw => self.throw(),
            Opcode::Catch(source) => Ok(ip.jump_if(!self.is_instance(source)?)),
            Opcode::Rethrow => self.rethrow(),
            Opcode::UnhandledMatch => {
                self.fetch(A, Fetch::Quiet).and_then(|subject| Err(self.vm.throw_unhandled_match(&subject)))
            }
            Opcode::JumpUnlessAsserting => Ok(ip.jump_if(self.vm.settings.assertions <= 0)),
            Opcode::BeginSilence => self.compute(|step| Ok(step.vm.begin_silence())),
            Opcode::EndSilence => {
                self.compute(|step| Ok(step.raw(A)).map(|level| step.vm.end_silence(level.payload() as i64)))
            }
            Opcode::Include(kind) => self.unary(|vm, operand| vm.include(kind, operand)),
            Opcode::Declare => self.compute(|step| step.vm.declare(&step.code().declarations[ip.number() as usize])),
            Opcode::DeclareAnonymous => self.compute(Step::declare_anonymous),
        }
    }

    /// Runs an instruction that has a result and goes on to the next. Not inlined, so that `step` stays a mere table.
    #[inline(never)]
    fn compute<Outcome: Into<Value>>(&mut self, work: impl FnOnce(&mut Self) -> Result<Outcome>) -> Result<Ip> {
        let result = work(self)?;
        self.store(result.into()).map(|()| self.ip.next())
    }

    fn unary(&mut self, operation: impl FnOnce(&mut Vm, &Value) -> Result<Value>) -> Result<Ip> {
        self.compute(|step| step.read(A).and_then(|operand| operation(step.vm, &operand)))
    }

    #[inline(never)]
    fn binary(&mut self, op: BinaryOp) -> Result<Value> {
        let (left, right) = match op {
            // PHP swaps these, which shows in the order of its warnings.
            BinaryOp::Greater | BinaryOp::GreaterOrEqual => {
                self.read(B).and_then(|right| Ok((self.read(A)?, right)))?
            }
            _ => (self.read(A)?, self.read(B)?),
        };
        self.vm.binary(op, &left, &right)
    }

    fn condition(&mut self) -> Result<bool> {
        self.read(A).and_then(|value| self.vm.to_condition(&value))
    }

    #[inline]
    fn function(&self) -> &'static Function {
        self.frame.function()
    }

    fn code(&self) -> &'static Code {
        self.frame.code().expect("a frame that steps has code")
    }

    fn op(&self) -> &'static Op {
        &self.code().ops[self.function().index_of(self.ip) as usize]
    }

    #[inline]
    fn accessor(&self) -> Accessor {
        self.function().accessor()
    }

    fn in_constant_expression(&self) -> bool {
        self.function().is_in_constant_expression(self.ip)
    }

    fn is_strict(&self) -> bool {
        self.function().is(FunctionFlags::STRICT_TYPES)
    }

    #[inline]
    fn has(&self, field: Field) -> bool {
        self.ip.kind(field) != kind::NONE
    }

    /// An operand as it is stored: perhaps undefined, perhaps a reference.
    #[inline(always)]
    fn raw(&self, field: Field) -> Value {
        match self.ip.kind(field) {
            kind::LOCAL => self.frame.get(self.ip.slot(field)),
            kind::TEMP => self.frame.take(self.ip.slot(field)),
            _ => self.ip.constant(field).map_or(Value::UNDEFINED, Value::clone),
        }
    }

    /// An operand's value. An undefined variable gets its warning, unless the fetch is quiet, and reads as null.
    #[inline(always)]
    fn fetch(&mut self, field: Field, fetch: Fetch) -> Result<Value> {
        let value = self.raw(field).into_dereferenced();
        if !value.is_undefined() {
            return Ok(value);
        }
        if fetch != Fetch::Quiet && self.ip.kind(field) == kind::LOCAL {
            self.warn_undefined(self.ip.slot(field))?;
        }
        Ok(Value::NULL)
    }

    #[inline(always)]
    fn read(&mut self, field: Field) -> Result<Value> {
        self.fetch(field, Fetch::Read)
    }

    #[inline]
    fn read_string(&mut self, field: Field) -> Result<Str> {
        let value = self.read(field)?;
        value.as_string().cloned().map_or_else(|| self.vm.to_string(&value), Ok)
    }

    /// An operand's value, or the reference that a temporary holds on purpose.
    fn read_or_share(&mut self, field: Field) -> Result<Value> {
        if self.ip.kind(field) == kind::TEMP { Ok(self.raw(field)) } else { self.read(field) }
    }

    #[cold]
    fn warn_undefined(&mut self, slot: u32) -> Result {
        self.code().local_name(slot).map_or(Ok(()), |name| warning!(self.vm, "Undefined variable ${name}"))
    }

    #[inline(always)]
    fn store(&mut self, value: Value) -> Result {
        let slot = self.ip.slot(Dest);
        match self.ip.kind(Dest) {
            kind::TEMP => self.frame.put(slot, value),
            kind::LOCAL if self.frame.tag(slot) == crate::Tag::Reference => return self.store_through(slot, value),
            kind::LOCAL => drop(self.frame.replace(slot, value)),
            _ => {}
        }
        Ok(())
    }

    #[inline(never)]
    fn store_through(&mut self, slot: u32, value: Value) -> Result {
        let reference = self.frame.modify(slot, Value::make_reference);
        self.vm.assign_reference(&reference, value, self.is_strict()).map(drop)
    }
}
