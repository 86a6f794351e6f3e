//! Calls. The callee is resolved first, since it decides which arguments go by reference.

use spoor_syntax::ast::{self, Argument, Arguments, ClassRef, Expr, ExprKind};

use super::arrays::is_writable;
use super::locations::{is_call, is_globals, is_variable};
use super::{Compiler, Dest, NONE};
use crate::bytecode::{Action, CALLEE_SLOT, ClassSource, FIRST_LOCAL, Opcode, Operand, ResultUse, Slot};
use crate::{Array, Body, Fetch, Function, FunctionFlags, Level, Passing, Result, Str, Value};

/// The builtins that look at their caller's variables.
const REACHING_BY_NAME: [&[u8]; 3] = [b"compact", b"extract", b"get_defined_vars"];

/// A frame under construction.
#[derive(Clone, Copy)]
struct Site {
    base: Slot,
    line: u32,
    known: Option<&'static Function>,
    prepared: bool,
}

impl<'a> Compiler<'_, '_, 'a> {
    pub(super) fn call(&mut self, call: &'a Expr<'a>, dest: Dest, wants_reference: bool) -> Result {
        let base = self.top;
        let usage = match dest {
            _ if wants_reference => ResultUse::Reference,
            Dest::Discard => ResultUse::Discarded,
            _ => ResultUse::Value,
        };
        let (site, arguments) = match call.kind {
            ExprKind::Call { name, arguments } => return self.call_by_name(name, arguments, usage, dest),
            ExprKind::Pipe { value, callee } => return self.pipe(value, callee, usage, dest),
            ExprKind::DynamicCall { callee, arguments } => {
                let callee = self.operand(callee)?;
                (self.prepare(base, Opcode::PrepareValue, &[callee]), arguments)
            }
            ExprKind::MethodCall { object, name, arguments, nullsafe } => {
                if arguments.first_class_callable && super::locations::short_circuits(call) {
                    return self.error("Cannot combine nullsafe operator with Closure creation");
                }
                let object = self.link(object, Fetch::Read)?;
                if nullsafe {
                    self.stop_if_null(call, object, Fetch::Read);
                }
                let name = self.method_name(name)?;
                (self.prepare(base, Opcode::PrepareMethod, &[object, name]), arguments)
            }
            ExprKind::StaticCall { class, name, arguments } => {
                (self.prepare_static(class, name, arguments)?, arguments)
            }
            _ => return self.expression(call, dest),
        };
        self.finish_call(site, arguments, usage, dest)
    }

    fn prepare(&mut self, base: Slot, opcode: Opcode, inputs: &[Operand]) -> Site {
        self.top = base;
        self.reserve(FIRST_LOCAL);
        self.emit(opcode, Operand::Temp(base + CALLEE_SLOT), inputs);
        Site { base, line: self.line, known: None, prepared: true }
    }

    fn method_name(&mut self, name: &'a Expr<'a>) -> Result<Operand> {
        let name = self.operand(name)?;
        match self.code.constant(name) {
            Some(name) if name.as_string().is_none() => self.error("Method name must be a string"),
            _ => Ok(name),
        }
    }

    fn prepare_static(
        &mut self,
        class: &'a ClassRef<'a>,
        name: &'a Expr<'a>,
        arguments: &Arguments<'_>,
    ) -> Result<Site> {
        let base = self.top;
        if let ClassRef::Dynamic(&Expr {
            kind: ExprKind::StaticProperty { class, name: property },
            parenthesized: false,
            ..
        }) = *class
            && let (ClassRef::Named(class), ExprKind::String(property), ExprKind::String(hook)) =
                (class, property.kind, name.kind)
            && class.text.eq_ignore_ascii_case(b"parent")
            && let Some(is_set) = [&b"get"[..], b"set"].iter().position(|name| hook.eq_ignore_ascii_case(name))
        {
            self.check_parent_hook(property, hook, arguments)?;
            let property = self.constant(Str::intern(property));
            return Ok(self.prepare(base, Opcode::PrepareParentHook { is_set: is_set == 1 }, &[property]));
        }
        let (source, class) = self.linked_class(class)?;
        let name = self.method_name(name)?;
        Ok(self.prepare(base, Opcode::PrepareStatic(source), &[class, name]))
    }

    fn check_parent_hook(&mut self, property: &[u8], hook: &[u8], arguments: &Arguments<'_>) -> Result {
        let call = format!("parent::${}::{}()", crate::Bytes(property), crate::Bytes(hook));
        let own_hook = &self.prototype.name[self.prototype.name.len().saturating_sub(3)..];
        match &self.prototype.hooked_property {
            _ if !self.unit.in_class() => self.error("Cannot use \"parent\" when no class scope is active"),
            _ if arguments.first_class_callable => self.error("Cannot create Closure for parent property hook call"),
            None => self.error(format_args!("Must not use {call} outside a property hook")),
            Some(own) if own.as_bytes() != property => {
                self.error(format_args!("Must not use {call} in a different property (${own})"))
            }
            Some(_) if !own_hook.eq_ignore_ascii_case(hook) => self
                .error(format_args!("Must not use {call} in a different property hook ({})", crate::Bytes(own_hook))),
            Some(_) => Ok(()),
        }
    }

    fn call_by_name(
        &mut self,
        name: &ast::Name<'_>,
        arguments: &'a Arguments<'a>,
        usage: ResultUse,
        dest: Dest,
    ) -> Result {
        let (base, line) = (self.top, name.line);
        let name = self.unit.function_name(name);
        let global_name = name.fallback.as_ref().unwrap_or(&name.name).lowercase();
        if REACHING_BY_NAME.contains(&global_name.as_bytes()) {
            (self.reaches_variables_by_name, self.uses_this) = (true, true);
        }
        let known = if name.fallback.is_none() { self.unit.vm.find_function(&name.name) } else { None };
        let known = known.filter(|function| !self.unit.vm.is_replaceable(function));
        let known = match self.unit.internal {
            // Embedded PHP may be compiled after the program has taken one of its names.
            true => known
                .filter(|function| function.is(FunctionFlags::INTERNAL))
                .or_else(|| self.unit.vm.hidden_function(&name.name)),
            false => known,
        };
        let is_positional = !arguments.first_class_callable && arguments.list.iter().all(is_positional);
        let is_assert = global_name == *"assert" && !arguments.first_class_callable;
        self.line = line;
        let site = match (known, arguments.list) {
            (Some(_), [object]) if is_positional && global_name == *"clone" => {
                let object = self.operand(object.value)?;
                self.produce(base, dest, Opcode::Clone, &[object]);
                return Ok(());
            }
            (Some(_), [callback, rest @ ..]) if is_positional && global_name == *"call_user_func" => {
                return self.call_back("call_user_func", callback.value, rest, Some(rest.len() as u32), dest);
            }
            (Some(_), [callback, rest @ ..])
                if is_positional && rest.len() == 1 && global_name == *"call_user_func_array" =>
            {
                return self.call_back("call_user_func_array", callback.value, rest, None, dest);
            }
            (Some(function), list) if is_positional && !is_assert && is_leaf_call(function, list.len()) => {
                return self.call_leaf(function, list, dest);
            }
            (Some(_), _) if is_positional && !is_assert => {
                Site { base: self.reserve(FIRST_LOCAL), line, known, prepared: false }
            }
            _ if is_assert => return self.assertion(name, arguments, dest),
            _ => {
                let names = self.fallback_names(name);
                Site { known, ..self.prepare(base, Opcode::PrepareFunction, &names) }
            }
        };
        self.finish_call(site, arguments, usage, dest)
    }

    /// Calls a callback directly, with no frame for the builtin. Without a count, the one argument holds the others.
    fn call_back(
        &mut self,
        builtin: &'static str,
        callback: &'a Expr<'a>,
        arguments: &'a [Argument<'a>],
        count: Option<u32>,
        dest: Dest,
    ) -> Result {
        let (base, line) = (self.top, self.line);
        let callback = self.operand(callback)?;
        self.line = line;
        self.code.callback_ops.push((self.here(), builtin));
        let site = self.prepare(base, Opcode::PrepareValue, &[callback]);
        arguments.iter().try_for_each(|argument| self.expression(argument.value, Dest::Push))?;
        self.code.callback_ops.push((self.here(), builtin));
        self.emit_call(site, count, if dest == Dest::Discard { ResultUse::Discarded } else { ResultUse::Value }, dest);
        Ok(())
    }

    fn call_leaf(&mut self, function: &'static Function, arguments: &'a [Argument<'a>], dest: Dest) -> Result {
        let (mark, line) = (self.top, self.line);
        let mut inputs = Vec::new();
        for (position, argument) in arguments.iter().enumerate() {
            // A variable can be read late only if nothing after it can change it.
            let is_stable = arguments[position + 1..].iter().all(|later| is_inert(later.value, 4));
            inputs.push(if is_stable { self.operand(argument.value)? } else { self.push(argument.value)? });
        }
        self.line = line;
        let index = self.code.constants.len() as u32;
        self.constant(function);
        self.produce(mark, dest, Opcode::CallLeaf, &inputs).number = index;
        Ok(())
    }

    /// An `assert` is skipped unless assertions are on, and gets its own text as a message.
    fn assertion(&mut self, name: crate::FallbackName, arguments: &'a Arguments<'a>, dest: Dest) -> Result {
        let (base, truth) = (self.top, self.constant(true));
        if self.unit.vm.settings.assertions < 0 {
            self.deliver(base, dest, truth);
            return Ok(());
        }
        let skip = self.jump(Opcode::JumpUnlessAsserting, NONE, &[]);
        let check = |compiler: &mut Self| {
            let names = compiler.fallback_names(name);
            let site = compiler.prepare(base, Opcode::PrepareFunction, &names);
            let mut count = compiler.arguments(site, arguments.list)?;
            if let [only @ Argument { spread: false, .. }] = arguments.list {
                let label = only.name.map_or(Vec::new(), |name| [name, b": "].concat());
                let text = Str::concatenate(&[b"assert(", &label, &spoor_syntax::print_expression(only.value), b")"]);
                let text = compiler.constant(text);
                if count.is_some() {
                    compiler.deliver(compiler.top, Dest::Push, text);
                    count = Some(2);
                } else {
                    let name = compiler.constant("description");
                    compiler.emit(Opcode::AddArgument, NONE, &[Operand::Kept(base + FIRST_LOCAL), text, name]);
                }
            }
            compiler.emit_call(site, count, ResultUse::Value, dest);
            Ok(())
        };
        self.either(vec![skip], check, |compiler| {
            compiler.deliver(base, dest, truth);
            Ok(())
        })
    }

    fn pipe(&mut self, value: &'a Expr<'a>, callee: &'a Expr<'a>, usage: ResultUse, dest: Dest) -> Result {
        if let (ExprKind::Closure(closure), false) = (callee.kind, callee.parenthesized)
            && matches!(closure.function.body, ast::Body::Expression(_))
        {
            return self.error("Arrow functions on the right hand side of |> must be parenthesized");
        }
        let mark = self.top;
        let value = self.push(value)?;
        let site = match callee.kind {
            ExprKind::Call { name, arguments } if arguments.first_class_callable => {
                let name = self.unit.function_name(name);
                let names = self.fallback_names(name);
                self.prepare(mark + 1, Opcode::PrepareFunction, &names)
            }
            _ => {
                let callee = self.operand(callee)?;
                self.prepare(mark + 1, Opcode::PrepareValue, &[callee])
            }
        };
        self.deliver(self.top, Dest::Push, value);
        self.emit_call(site, Some(1), if usage == ResultUse::Reference { ResultUse::Value } else { usage }, Dest::Push);
        self.deliver(mark, dest, Operand::Temp(mark + 1));
        Ok(())
    }

    pub(super) fn shell_exec(&mut self, parts: &'a [Expr<'a>], dest: Dest) -> Result {
        let message = "The backtick (`) operator is deprecated, use shell_exec() instead";
        self.unit.raise(Level::DEPRECATED, self.line, format_args!("{message}"))?;
        let name = self.constant("shell_exec");
        let site = self.prepare(self.top, Opcode::PrepareFunction, &[name]);
        self.interpolate(parts, Dest::Push)?;
        self.emit_call(site, Some(1), ResultUse::Value, dest);
        Ok(())
    }

    pub(super) fn new_object(
        &mut self,
        mark: Slot,
        class: (ClassSource, Operand),
        arguments: &'a Arguments<'a>,
        dest: Dest,
    ) -> Result {
        if arguments.first_class_callable {
            return self.error("Cannot create Closure for new expression");
        }
        let new = self.code.ops.len();
        self.produce(mark, Dest::Push, Opcode::New(class.0), &[class.1]);
        let site = Site { base: self.reserve(FIRST_LOCAL), line: self.line, known: None, prepared: true };
        let count = self.arguments(site, arguments.list)?;
        self.code.ops[new].number = self.here();
        self.emit_call(site, count, ResultUse::Value, Dest::Discard);
        self.deliver(mark, dest, Operand::Temp(mark));
        Ok(())
    }

    /// Emits `throw new Error($message)`.
    fn throw_error(&mut self, message: &'static str) {
        let (mark, class, message) = (self.top, self.constant("Error"), self.constant(message));
        let new = self.code.ops.len();
        self.produce(mark, Dest::Push, Opcode::New(ClassSource::Operand), &[class]);
        let site = Site { base: self.reserve(FIRST_LOCAL), line: self.line, known: None, prepared: true };
        self.deliver(self.top, Dest::Push, message);
        self.code.ops[new].number = self.here();
        self.emit_call(site, Some(1), ResultUse::Value, Dest::Discard);
        self.produce(mark, Dest::Discard, Opcode::Throw, &[Operand::Temp(mark)]);
    }

    fn finish_call(&mut self, site: Site, arguments: &'a Arguments<'a>, usage: ResultUse, dest: Dest) -> Result {
        if arguments.first_class_callable {
            self.produce(site.base, dest, Opcode::MakeCallable, &[Operand::Temp(site.base)]);
        } else {
            let count = self.arguments(site, arguments.list)?;
            self.emit_call(site, count, usage, dest);
        }
        Ok(())
    }

    fn emit_call(&mut self, site: Site, count: Option<u32>, usage: ResultUse, dest: Dest) {
        let frame = Operand::Temp(site.base);
        let function = site.known.filter(|_| !site.prepared).map_or(NONE, |function| self.constant(function));
        let opcode = if count.is_some() { Opcode::Call(usage) } else { Opcode::CallWithArray(usage) };
        self.line = site.line;
        self.emit(opcode, frame, &[frame, function]).number = count.unwrap_or(1);
        self.deliver(site.base, dest, frame);
    }

    /// Returns how many there are, or nothing if they are gathered in an array.
    fn arguments(&mut self, site: Site, arguments: &'a [Argument<'a>]) -> Result<Option<u32>> {
        if arguments.iter().all(is_positional) {
            for (position, argument) in arguments.iter().enumerate() {
                self.argument(site, position.into(), argument.value)?;
            }
            return Ok(Some(arguments.len() as u32));
        }
        let (array, callee) = (self.top, Operand::Kept(site.base + CALLEE_SLOT));
        let keys = leading_keys(arguments);
        for (key, argument) in keys.keys().zip(arguments) {
            self.argument(site, key.into(), argument.value)?;
        }
        let (count, mut named, mut spread) = (keys.len(), !keys.is_list(), false);
        let (opcode, template) = if named { (Opcode::NewRecord, self.constant(keys)) } else { (Opcode::NewList, NONE) };
        self.code.gathering_ops.push(self.here());
        self.produce(array, Dest::Push, opcode, &[Operand::Temp(array), template]).number = count as u32;
        for argument in &arguments[count..] {
            let (opcode, value, detail) = match argument.name {
                _ if argument.spread && named => {
                    return self.error("Cannot use argument unpacking after named arguments");
                }
                _ if argument.spread => (Opcode::SpreadArguments, self.operand(argument.value)?, callee),
                Some(name) => {
                    self.argument(site, Str::intern(name).into(), argument.value)?;
                    (Opcode::AddArgument, Operand::Temp(array + 1), self.constant(Str::intern(name)))
                }
                None if spread => return self.error("Cannot use positional argument after argument unpacking"),
                None => return self.error("Cannot use positional argument after named argument"),
            };
            (named, spread) = (named || argument.name.is_some(), spread || argument.spread);
            self.produce(array + 1, Dest::Discard, opcode, &[Operand::Kept(array), value, detail]);
        }
        Ok(None)
    }

    /// Pushes the argument whose position or name is `which`.
    fn argument(&mut self, site: Site, which: Value, value: &'a Expr<'a>) -> Result {
        let mark = self.top;
        let passing = site.known.map(|function| function.passing_of(&which));
        if passing == Some(Passing::Value)
            || is_globals(value)
            || !is_writable(value)
            || (is_call(value) && passing.is_none())
        {
            return self.expression(value, Dest::Push);
        } else if passing.is_some() {
            return self.reference_or_value(value).map(drop);
        }
        debug_assert!(is_variable(value));
        let (callee, which) = (Operand::Kept(site.base + CALLEE_SLOT), self.constant(which));
        let location = self.location(value)?;
        if location.steps.is_empty() {
            self.produce(mark, Dest::Push, Opcode::PassVariable, &[location.base, callee, which]);
            return Ok(());
        }
        let by_value = self.jump(Opcode::JumpIfByValue, NONE, &[callee, which]);
        let share = |compiler: &mut Self| {
            compiler.act(mark, Dest::Push, &location, Action::Share, NONE);
            Ok(())
        };
        self.either(vec![by_value], share, |compiler| {
            if location.appends() {
                compiler.throw_error("Cannot use [] for reading");
                compiler.destination(mark, Dest::Push);
                return Ok(());
            }
            compiler.read(mark, Dest::Push, &location, Fetch::Read);
            Ok(())
        })
    }
}

fn is_positional(argument: &Argument<'_>) -> bool {
    argument.name.is_none() && !argument.spread
}

/// The positions and names of the arguments up to the first that is spread, repeated or out of order.
fn leading_keys(arguments: &[Argument<'_>]) -> Array {
    let mut keys = Array::new();
    for argument in arguments.iter().take_while(|argument| !argument.spread) {
        match argument.name.map(Str::intern) {
            Some(name) if !keys.contains(&name) => _ = keys.insert(&name, Value::NULL),
            None if keys.is_dense() => _ = keys.push(Value::NULL),
            _ => break,
        }
    }
    keys
}

fn is_leaf_call(function: &Function, count: usize) -> bool {
    matches!(function.prototype.body, Body::Native(builtin) if builtin.leaf.is_some())
        && count <= 3
        && !function.is(FunctionFlags::WARNING)
        && (0..count).all(|position| function.prototype.passing(position) == Passing::Value)
}

/// Whether an expression surely assigns to no variable, short of magic methods and error handlers.
fn is_inert(expression: &Expr<'_>, depth: u32) -> bool {
    match expression.kind {
        ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::String(_) | ExprKind::Constant(_) | ExprKind::Variable(_) => {
            true
        }
        ExprKind::Unary { operand, .. } => depth > 0 && is_inert(operand, depth - 1),
        ExprKind::Binary { left, right, .. }
        | ExprKind::Index { base: left, index: Some(right) }
        | ExprKind::Property { object: left, name: right, .. } => {
            depth > 0 && is_inert(left, depth - 1) && is_inert(right, depth - 1)
        }
        _ => false,
    }
}
