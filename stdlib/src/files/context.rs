//! Stream contexts: options for wrappers, by wrapper and name.

use std::cell::RefCell;
use std::rc::Rc;

use spoor_vm::prelude::*;

use super::open::standard_streams;
use super::stream::Stream;

#[derive(Default)]
struct Context {
    options: RefCell<Array>,
    notification: RefCell<Option<Value>>,
}

#[derive(Default)]
struct DefaultContext(Option<Resource>);

fn create(vm: &mut Vm) -> Resource {
    standard_streams(vm);
    Resource::new("stream-context", Rc::<Context>::default())
}

pub fn given_or_default(vm: &mut Vm, given: Option<&Resource>) -> Result<Resource> {
    match given.or(vm.state::<DefaultContext>().0.as_ref()).cloned() {
        Some(context) if context.contents::<Context>().is_some() => Ok(context),
        Some(_) => builtin_throw!(vm, TypeError, "supplied resource is not a valid Stream-Context resource"),
        None => {
            let context = create(vm);
            Ok(vm.state::<DefaultContext>().0.insert(context).clone())
        }
    }
}

impl Context {
    /// The first argument, or its context if it is a stream.
    fn argument(vm: &mut Vm, resource: &Resource) -> Result<Rc<Context>> {
        let context = match resource.contents::<Stream>() {
            Some(stream) => stream.state.borrow_mut().context.get_or_insert_with(|| create(vm)).contents(),
            None => resource.contents(),
        };
        context.map_or_else(|| argument_error!(vm, TypeError, 1, "must be a valid stream/context"), Ok)
    }

    fn set(&self, wrapper: &Str, name: &Str, value: Value) {
        let mut options = self.options.borrow_mut();
        let mut group = options.get(wrapper).and_then(Value::into_array).unwrap_or_default();
        group.insert(name, value);
        options.insert(wrapper, group);
    }
}

#[builtin(returns = "")]
fn stream_context_create(vm: &mut Vm, options: Option<&Array>, params: Option<&Array>) -> Result<Resource> {
    let context = create(vm);
    stream_context_set_options(vm, &context, options.unwrap_or(&Array::new()))?;
    stream_context_set_params(vm, &context, params.unwrap_or(&Array::new()))?;
    Ok(context)
}

#[builtin(returns = "")]
fn stream_context_get_default(vm: &mut Vm, options: Option<&Array>) -> Result<Resource> {
    stream_context_set_default(vm, options.unwrap_or(&Array::new()))
}

#[builtin(returns = "")]
fn stream_context_set_default(vm: &mut Vm, options: &Array) -> Result<Resource> {
    let context = given_or_default(vm, None)?;
    stream_context_set_options(vm, &context, options).map(|_| context)
}

#[builtin]
fn stream_context_get_options(vm: &mut Vm, stream_or_context: &Resource) -> Result<Array> {
    Ok(Context::argument(vm, stream_or_context)?.options.borrow().clone())
}

#[builtin(returns = "true")]
fn stream_context_set_options(vm: &mut Vm, context: &Resource, options: &Array) -> Result<bool> {
    let context = Context::argument(vm, context)?;
    for (wrapper, group) in options.iter() {
        let (KeyRef::String(wrapper), Some(group)) = (wrapper, group.as_array()) else {
            return throw!(vm, ValueError, r#"Options should have the form ["wrappername"]["optionname"] = $value"#);
        };
        for (name, value) in group.iter() {
            if let KeyRef::String(name) = name {
                context.set(wrapper, name, value);
            }
        }
    }
    Ok(true)
}

#[builtin(returns = "true")]
fn stream_context_set_option(
    vm: &mut Vm,
    context: &Resource,
    #[php("array|string")] wrapper_or_options: &Value,
    option_name: Option<&Str>,
    #[optional] value: Option<&Value>,
) -> Result<bool> {
    const WRAPPER: &str = "when argument #2 ($wrapper_or_options) is";
    match (wrapper_or_options.view(), option_name, value) {
        (View::String(wrapper), Some(name), Some(value)) => {
            Context::argument(vm, context)?.set(wrapper, name, value.clone());
            Ok(true)
        }
        (View::Array(options), None, None) => {
            deprecated!(
                vm,
                "Calling stream_context_set_option() with 2 arguments is deprecated, use stream_context_set_options() \
                 instead"
            )?;
            stream_context_set_options(vm, context, options)
        }
        (View::Array(_), Some(_), _) => argument_error!(vm, ValueError, 3, "must be null {WRAPPER} an array"),
        (View::Array(_), ..) => argument_error!(vm, ValueError, 4, "cannot be provided {WRAPPER} an array"),
        (_, None, _) => argument_error!(vm, ValueError, 3, "cannot be null {WRAPPER} a string"),
        _ => argument_error!(vm, ValueError, 4, "must be provided {WRAPPER} a string"),
    }
}

#[builtin(returns = "true")]
fn stream_context_set_params(vm: &mut Vm, context: &Resource, params: &Array) -> Result<bool> {
    if let Some(notification) = params.get_named("notification") {
        Context::argument(vm, context)?.notification.replace(Some(notification));
    }
    match params.get_named("options").map(Value::into_array) {
        Some(Some(options)) => stream_context_set_options(vm, context, &options),
        Some(None) => throw!(vm, TypeError, "Invalid stream/context parameter"),
        None => Ok(true),
    }
}

#[builtin]
fn stream_context_get_params(vm: &mut Vm, context: &Resource) -> Result<Array> {
    let context = Context::argument(vm, context)?;
    let notification = context.notification.borrow().clone().map(|callback| ("notification", callback));
    Ok(notification.into_iter().chain([("options", context.options.borrow().clone().into())]).collect())
}
