//! The slow way into a builtin, which all of them share: counting, coercing and refusing arguments.

use smallvec::SmallVec;

use super::argument::*;
use crate::bytecode::CONTEXT_SLOT;
use crate::{
    Callable, Class, Object, Reference, Result, Tag, TagSet, Throw, Value, Vm, argument_error, builtin_deprecated,
};

/// Enters the builtin again with arguments that fit.
#[cold]
#[inline(never)]
pub fn coerce(
    vm: &mut Vm,
    arguments: &[Value],
    parameters: &[Accepted],
    entry: fn(&mut Vm, &[Value]) -> Result<Value>,
) -> Result<Value> {
    if vm.is_speculating() {
        let coerced = coerce_quietly(vm, arguments, parameters).ok_or(Throw(()))?;
        return entry(vm, &coerced);
    }
    check_count(vm, arguments.len(), parameters)?;
    let mut coerced = SmallVec::<[Value; 6]>::new();
    for (position, argument) in arguments.iter().enumerate() {
        let accepted = parameters[position.min(parameters.len() - 1)];
        let mut value = argument.clone();
        if !is_accepted(argument, accepted) {
            value = coerce_argument(vm, argument, position, accepted)?;
        } else if accepted & CALLABLE == CALLABLE && !value.is_null() && !all_fit(arguments, parameters, position) {
            // A bad callback is reported before any fault in a later argument.
            callable(vm, &value, position, false)?;
        }
        if accepted & REFERENCE == 0 && accepted & VARIADIC == 0 && accepted & MIXED != MIXED {
            value = value.into_dereferenced();
        } else if accepted & REFERENCE != 0 && !matches!(value.tag(), Tag::Reference | Tag::Undefined) {
            value = Reference::new(value).into();
        }
        coerced.push(value);
    }
    entry(vm, &coerced)
}

/// The arguments of a leaf that has no frame, if some must change and all are scalars that do so without a word.
fn coerce_quietly(vm: &mut Vm, arguments: &[Value], parameters: &[Accepted]) -> Option<SmallVec<[Value; 6]>> {
    let (mut coerced, mut has_changed) = (SmallVec::new(), false);
    for (position, argument) in arguments.iter().enumerate() {
        let accepted = *parameters.get(position).filter(|_| vm.machine.leaf_coerces)?;
        if is_accepted(argument, accepted) {
            coerced.push(argument.clone());
        } else if accepted & REFERENCE == 0 && is_accepted(argument, BOOL | INT | FLOAT | STRING) {
            coerced.push(vm.coerce_scalar(argument, TagSet::from_bits(accepted & MIXED), false).ok()??);
            has_changed = true;
        } else {
            return None;
        }
    }
    has_changed.then_some(coerced)
}

/// Whether the arguments after a position fit.
fn all_fit(arguments: &[Value], parameters: &[Accepted], position: usize) -> bool {
    parameters.iter().enumerate().skip(position + 1).all(|(later, &accepted)| fits(arguments, later, accepted))
}

fn check_count(vm: &mut Vm, given: usize, parameters: &[Accepted]) -> Result {
    let least = parameters.iter().filter(|&accepted| accepted & (ABSENT | VARIADIC) == 0).count();
    let most = if parameters.last().is_some_and(|last| last & VARIADIC != 0) { usize::MAX } else { parameters.len() };
    let (bound, expected) = match given {
        _ if (least..=most).contains(&given) => return Ok(()),
        _ if least == most => ("exactly", least),
        _ if given < least => ("at least", least),
        _ => ("at most", most),
    };
    let (name, plural) = (vm.builtin_name(), if expected == 1 { "" } else { "s" });
    throw!(vm, ArgumentCountError, "{name}() expects {bound} {expected} argument{plural}, {given} given")
}

fn coerce_argument(vm: &mut Vm, argument: &Value, position: usize, accepted: Accepted) -> Result<Value> {
    if argument.is_undefined() {
        return argument_error!(vm, ArgumentCountError, position + 1, "not passed");
    }
    let value = argument.dereferenced();
    let (tags, strict) = (TagSet::from_bits(accepted & MIXED), vm.caller_is_strict());
    if let Some(coerced) = vm.coerce_scalar(&value, tags, strict)? {
        return Ok(coerced);
    }
    let expected = expected_type(vm, position, accepted);
    if value.is_null()
        && !strict
        && let Some(stand_in) = vm.coerce_scalar(&Value::FALSE, tags, false)?
    {
        let parameter = vm.describe_parameter(position + 1);
        builtin_deprecated!(vm, "Passing null to parameter {parameter} of type {expected} is deprecated")?;
        return Ok(stand_in);
    }
    Err(vm.argument_type_error(position + 1, &expected, &value))
}

fn expected_type(vm: &Vm, position: usize, accepted: Accepted) -> String {
    let declared = || vm.running_function()?.prototype.parameter_for(position)?.declared_type.as_ref();
    match (accepted & MIXED, declared()) {
        // Objects are taken there only for old programs' sake.
        (tags, Some(declared))
            if tags == ARRAY | OBJECT && declared.classes.is_empty() && declared.flags.is_empty() =>
        {
            "array".to_owned()
        }
        (tags, _) if tags == RESOURCE | NULL => "resource or null".to_owned(),
        (_, Some(declared)) if declared.tags != TagSet::MIXED => declared.to_string(),
        (tags, _) => format!("{:?}", TagSet::from_bits(tags)),
    }
}

/// Refuses an object that is an instance of none of `classes`.
#[inline]
pub fn check_class(vm: &mut Vm, arguments: &[Value], position: usize, variadic: bool, classes: &[&str]) -> Result {
    let may_fail = arguments.get(position).is_some_and(|first| variadic || first.as_object().is_some());
    if may_fail { check_classes(vm, arguments, position, variadic, classes) } else { Ok(()) }
}

fn check_classes(vm: &mut Vm, arguments: &[Value], position: usize, variadic: bool, classes: &[&str]) -> Result {
    for (position, argument) in arguments.iter().enumerate().skip(position).take(if variadic { usize::MAX } else { 1 })
    {
        let Some(object) = argument.as_object() else { continue };
        // No other class can bear a builtin one's name.
        let mut kin = object.class().lineage().chain(object.class().members().interfaces.iter().copied());
        if !kin.any(|class| classes.iter().any(|name| class.name == **name)) {
            vm.unless_speculating()?;
            let expected = expected_type(vm, position, OBJECT);
            return Err(vm.argument_type_error(position + 1, &expected, argument));
        }
    }
    Ok(())
}

#[inline(always)]
pub fn callable(vm: &mut Vm, value: &Value, position: usize, nullable: bool) -> Result<Callable> {
    match value.as_object() {
        Some(closure) if closure.class().is(crate::ClassFlags::CLOSURE) && !vm.is_speculating() => {
            Ok(Callable::closure(closure))
        }
        _ => resolve_callable(vm, value, position, nullable),
    }
}

fn resolve_callable(vm: &mut Vm, value: &Value, position: usize, nullable: bool) -> Result<Callable> {
    vm.unless_speculating()?;
    vm.resolve_callback(value)?.or_else(|reason| {
        let or_null = if nullable { " or null" } else { "" };
        argument_error!(vm, TypeError, position + 1, "must be a valid callback{or_null}, {reason}")
    })
}

#[inline(always)]
pub fn nullable_callable(vm: &mut Vm, arguments: &[Value], position: usize) -> Result<Option<Callable>> {
    match arguments.get(position) {
        Some(value) if !value.is_null() => Ok(Some(callable(vm, value, position, true)?)),
        _ => Ok(None),
    }
}

/// The running method's object or class.
#[inline]
pub fn context(vm: &Vm) -> Result<Value> {
    vm.unless_speculating().map(|()| vm.machine.current_frame().get(CONTEXT_SLOT))
}

#[inline(always)]
pub fn this<'a>(vm: &mut Vm, context: &'a Value) -> Result<&'a Object> {
    context.as_object().map_or_else(|| throw!(vm, Error, "Using $this when not in object context"), Ok)
}

#[inline]
pub fn called_class(context: &Value) -> &'static Class {
    context.as_class().or(context.as_object().map(Object::class)).expect("a static method is called on a class")
}
