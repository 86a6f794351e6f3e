//! Registering autoloaders: <https://www.php.net/manual/en/ref.spl.php>.

use spoor_syntax::ast::IncludeKind;
use spoor_vm::prelude::*;

/// What `spl_autoload` tries after a class's name, separated by commas.
struct Extensions(Str);

impl Default for Extensions {
    fn default() -> Extensions {
        Extensions(".inc,.php".into())
    }
}

fn is_autoload_call(callback: &Callable) -> bool {
    callback
        .callee
        .as_function()
        .is_some_and(|function| function.scope.is_none() && function.name == *"spl_autoload_call")
}

#[builtin]
fn spl_autoload_register(
    vm: &mut Vm,
    callback: Option<&Callable>,
    #[default(true)] throw: bool,
    #[default(false)] prepend: bool,
) -> Result<bool> {
    if !throw {
        builtin_notice!(vm, "Argument #2 ($do_throw) has been ignored, spl_autoload_register() will always throw")?;
    }
    let loader = match callback {
        Some(callback) if is_autoload_call(callback) => {
            return argument_error!(vm, ValueError, 1, "must not be the spl_autoload_call() function");
        }
        Some(callback) => callback.clone(),
        None => vm.resolve_callee(&"spl_autoload".into())?,
    };
    vm.symbols.autoloaders.register(loader, prepend);
    Ok(true)
}

#[builtin]
fn spl_autoload_unregister(vm: &mut Vm, callback: &Callable) -> Result<bool> {
    if !is_autoload_call(callback) {
        return Ok(vm.symbols.autoloaders.unregister(callback));
    }
    deprecated!(
        vm,
        "Using spl_autoload_call() as a callback for spl_autoload_unregister() is deprecated, to remove all registered \
         autoloaders, call spl_autoload_unregister() for all values returned from spl_autoload_functions()"
    )?;
    vm.symbols.autoloaders.clear();
    Ok(true)
}

#[builtin]
fn spl_autoload_functions(vm: &mut Vm) -> Array {
    let describe = |Callable { callee, context }: &Callable| {
        let name = callee.as_function().map_or_else(|| callee.clone(), |function| Value::from(&function.name));
        if callee.as_object().is_some() || context.is_undefined() {
            return name;
        }
        let owner = context.as_class().map_or_else(|| context.clone(), |class| Value::from(&class.name));
        Array::from_iter([owner, name]).into()
    };
    vm.symbols.autoloaders.all().iter().map(describe).collect()
}

#[builtin]
fn spl_autoload_call(vm: &mut Vm, class: &[u8]) -> Result {
    vm.call_autoloaders(class).map(drop)
}

#[builtin(returns = "")]
fn spl_autoload_extensions(vm: &mut Vm, file_extensions: Option<&Str>) -> Option<Str> {
    let Extensions(current) = vm.state();
    let Some(extensions) = file_extensions else { return Some(current.clone()) };
    *current = extensions.clone();
    None
}

#[builtin]
fn spl_autoload(vm: &mut Vm, class: &Str, file_extensions: Option<&Str>) -> Result {
    let extensions = file_extensions.cloned().unwrap_or_else(|| vm.state::<Extensions>().0.clone());
    let stem: Vec<u8> = class.lowercase().iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect();
    for extension in extensions.split(|&byte| byte == b',') {
        if let Some(path) = vm.resolve_include_path(&Str::concatenate(&[&stem, extension])) {
            vm.include(IncludeKind::IncludeOnce, &path.into())?;
            if vm.find_class(class).is_some() {
                break;
            }
        }
    }
    Ok(())
}
