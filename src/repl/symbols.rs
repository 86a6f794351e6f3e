//! What a name means at the prompt. A global name is found from within a namespace too, that of a class included.

use spoor_syntax::ast::ImportKind;
use spoor_vm::compile::InputContext;
use spoor_vm::{Class, Function, Result, Str, Vm};

/// The full names that it may stand for, in order.
pub fn meanings(context: &InputContext, kind: ImportKind, written: &[u8]) -> impl Iterator<Item = Str> {
    [context.resolve(kind, written).name, Str::new(written)].into_iter()
}

/// With autoloading.
pub fn class(vm: &mut Vm, context: &InputContext, written: &[u8]) -> Result<Option<&'static Class>> {
    meanings(context, ImportKind::Class, written).find_map(|name| vm.load_class(&name).transpose()).transpose()
}

/// A function, or a method as `Class::name`.
pub fn function(vm: &mut Vm, context: &InputContext, written: &[u8]) -> Result<Option<&'static Function>> {
    Ok(match split_member(written) {
        Some((owner, name)) => class(vm, context, owner)?.and_then(|class| class.method(&name.to_ascii_lowercase())),
        None => meanings(context, ImportKind::Function, written).find_map(|name| vm.find_function(&name)),
    })
}

pub fn split_member(written: &[u8]) -> Option<(&[u8], &[u8])> {
    let colons = written.windows(2).position(|pair| pair == b"::")?;
    Some((&written[..colons], &written[colons + 2..]))
}
