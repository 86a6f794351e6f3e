//! Hashing piece by piece.

use std::cell::RefCell;

use spoor_vm::Native;
use spoor_vm::prelude::*;

use super::algorithm::{Algorithm, Hasher};
use super::keyed::start_hmac;
use super::present;

classes!("context.php": "HashContext");

constants! { HASH_HMAC = 1 }

struct Context {
    algorithm: &'static Algorithm,
    /// Gone once it is finished.
    hasher: RefCell<Option<Box<dyn Hasher>>>,
}

impl Native for Context {
    fn duplicate(&self, _: &mut Vm) -> Option<Box<dyn Native>> {
        let hasher = self.hasher.borrow().as_ref().map(|hasher| hasher.duplicate());
        Some(Box::new(Context { algorithm: self.algorithm, hasher: hasher.into() }))
    }
}

fn wrap(vm: &mut Vm, algorithm: &'static Algorithm, hasher: Box<dyn Hasher>) -> Result<Object> {
    let class = vm.builtin_class("HashContext");
    let object = vm.instantiate(class)?;
    object.attach(Box::new(Context { algorithm, hasher: Some(hasher).into() }));
    Ok(object)
}

fn unfinished<'a>(vm: &mut Vm, context: &'a Object) -> Result<&'a Context> {
    let context = context.native::<Context>().filter(|context| context.hasher.borrow().is_some());
    context.map_or_else(|| argument_error!(vm, TypeError, 1, "must be a valid, non-finalized HashContext"), Ok)
}

#[builtin(returns = "HashContext")]
fn hash_init(
    vm: &mut Vm,
    algo: &[u8],
    #[default(0)] flags: i64,
    #[default("")] key: &[u8],
    #[default([])] options: &Array,
) -> Result<Object> {
    let algorithm = Algorithm::named(vm, algo)?;
    let hasher = if flags & HASH_HMAC == 0 {
        algorithm.start_with(vm, options)?
    } else if !algorithm.is_cryptographic() {
        return argument_error!(vm, ValueError, 1, "must be a cryptographic hashing algorithm if HMAC is requested");
    } else if key.is_empty() {
        return argument_error!(vm, ValueError, 3, "must not be empty when HMAC is requested");
    } else {
        start_hmac(vm, algorithm, key)?
    };
    wrap(vm, algorithm, hasher)
}

#[builtin(returns = "true")]
pub fn hash_update(vm: &mut Vm, #[php("HashContext")] context: &Object, data: &[u8]) -> Result<bool> {
    unfinished(vm, context)?.hasher.borrow_mut().iter_mut().for_each(|hasher| hasher.update(data));
    Ok(true)
}

#[builtin]
fn hash_final(vm: &mut Vm, #[php("HashContext")] context: &Object, #[default(false)] binary: bool) -> Result<Str> {
    Ok(unfinished(vm, context)?.hasher.take().map(|hasher| present(&hasher.finish(), binary)).unwrap_or_default())
}

#[builtin(returns = "HashContext")]
fn hash_copy(vm: &mut Vm, #[php("HashContext")] context: &Object) -> Result<Object> {
    unfinished(vm, context)?;
    vm.clone_object(&context.into(), None, Default::default())
}

#[builtin(name = "HashContext::__debugInfo")]
fn debug_info(this: &Object) -> Array {
    this.native::<Context>().map(|context| ("algo", context.algorithm.name.into())).into_iter().collect()
}
