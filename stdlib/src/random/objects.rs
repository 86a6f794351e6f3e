//! The engines as objects.

use std::cell::RefCell;

use spoor_vm::Native;
use spoor_vm::prelude::*;

use super::engine::{Engine, Restorable, Secure};
use super::mersenne::Mersenne;
use super::pcg::Pcg;
use super::xoshiro::{JUMP, LONG_JUMP, Xoshiro};
use super::{MT_RAND_MT19937, MT_RAND_PHP};

classes!(
    "engines.php": "Random\\Engine", "Random\\CryptoSafeEngine", "Random\\RandomError",
    "Random\\BrokenRandomEngineError", "Random\\RandomException", "Random\\Engine\\Mt19937",
    "Random\\Engine\\PcgOneseq128XslRr64", "Random\\Engine\\Xoshiro256StarStar", "Random\\Engine\\Secure"
);

#[derive(Clone, Default)]
struct Holder<State>(RefCell<State>);

impl<State: Restorable> Native for Holder<State> {
    fn duplicate(&self, _: &mut Vm) -> Option<Box<dyn Native>> {
        Some(Box::new(self.clone()))
    }
}

fn state<State: Restorable>(engine: &Object) -> &RefCell<State> {
    &engine.native_or_default::<Holder<State>>().0
}

/// An engine that is written in PHP.
struct UserEngine<'a>(&'a Object);

impl Engine for UserEngine<'_> {
    fn generate(&mut self, vm: &mut Vm) -> Result<(u64, usize)> {
        let method = self.0.class().method(b"generate").expect("the interface requires it");
        let bytes = vm.call_method(method, self.0, &[])?.into_string().unwrap_or_default();
        match &bytes[..bytes.len().min(8)] {
            [] => {
                Err(vm
                    .throw("Random\\BrokenRandomEngineError", "A random engine must return a non-empty string".into()))
            }
            bytes => Ok((bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)), bytes.len())),
        }
    }
}

/// Only an engine that is written in PHP calls PHP code, and none of its state is borrowed meanwhile.
pub fn with_engine<Outcome>(engine: &Object, action: impl FnOnce(&mut dyn Engine) -> Outcome) -> Outcome {
    match &engine.class().name[..] {
        b"Random\\Engine\\Mt19937" => action(&mut *state::<Mersenne>(engine).borrow_mut()),
        b"Random\\Engine\\PcgOneseq128XslRr64" => action(&mut *state::<Pcg>(engine).borrow_mut()),
        b"Random\\Engine\\Xoshiro256StarStar" => action(&mut *state::<Xoshiro>(engine).borrow_mut()),
        b"Random\\Engine\\Secure" => action(&mut Secure),
        _ => action(&mut UserEngine(engine)),
    }
}

#[builtin(
    name = "Random\\Engine\\Mt19937::generate",
    alias = "Random\\Engine\\PcgOneseq128XslRr64::generate",
    alias = "Random\\Engine\\Xoshiro256StarStar::generate",
    alias = "Random\\Engine\\Secure::generate"
)]
fn generate(vm: &mut Vm, this: &Object) -> Result<Str> {
    let (word, size) = with_engine(this, |engine| engine.generate(vm))?;
    Ok(Str::new(&word.to_le_bytes()[..size]))
}

/// The data is the object's properties, of which it has none, and the engine's state.
fn restore<State: Restorable>(data: &Array) -> Option<State> {
    data.get(0)?.into_array().filter(|properties| properties.is_empty() && data.len() == 2)?;
    State::restore(&data.get(1)?.into_array().filter(Array::is_list)?.values().collect::<Vec<_>>())
}

macro_rules! serializable {
    ($module:ident, $state:ty, $serialize:literal, $unserialize:literal, $debug_info:literal) => {
        mod $module {
            use super::*;

            #[builtin(name = $serialize)]
            fn serialize(this: &Object) -> Array {
                [Array::new(), state::<$state>(this).borrow().save()].into_iter().map(Value::from).collect()
            }

            #[builtin(name = $unserialize)]
            fn unserialize(vm: &mut Vm, this: &Object, data: &Array) -> Result {
                let Some(restored) = restore::<$state>(data) else {
                    return throw!(vm, Exception, "Invalid serialization data for {} object", this.class());
                };
                state(this).replace(restored);
                Ok(())
            }

            #[builtin(name = $debug_info)]
            fn debug_info(this: &Object) -> Array {
                [("__states", state::<$state>(this).borrow().save().into())].into_iter().collect()
            }
        }
    };
}

serializable!(
    mersenne,
    Mersenne,
    "Random\\Engine\\Mt19937::__serialize",
    "Random\\Engine\\Mt19937::__unserialize",
    "Random\\Engine\\Mt19937::__debugInfo"
);
serializable!(
    pcg,
    Pcg,
    "Random\\Engine\\PcgOneseq128XslRr64::__serialize",
    "Random\\Engine\\PcgOneseq128XslRr64::__unserialize",
    "Random\\Engine\\PcgOneseq128XslRr64::__debugInfo"
);
serializable!(
    xoshiro,
    Xoshiro,
    "Random\\Engine\\Xoshiro256StarStar::__serialize",
    "Random\\Engine\\Xoshiro256StarStar::__unserialize",
    "Random\\Engine\\Xoshiro256StarStar::__debugInfo"
);

#[builtin(name = "Random\\Engine\\Mt19937::__construct")]
fn construct_mersenne(vm: &mut Vm, this: &Object, seed: Option<i64>, #[default(MT_RAND_MT19937)] mode: i64) -> Result {
    if !matches!(mode, MT_RAND_MT19937 | MT_RAND_PHP) {
        return argument_error!(vm, ValueError, 2, "must be either MT_RAND_MT19937 or MT_RAND_PHP");
    }
    state(this).replace(Mersenne::for_mode(vm, seed, mode)?);
    Ok(())
}

/// The words that a string holds, that `spread` makes of an integer, or else secure ones.
fn seed_words<const COUNT: usize>(
    vm: &mut Vm,
    seed: Option<&Value>,
    spread: fn(u64) -> [u64; COUNT],
) -> Result<[u64; COUNT]> {
    let (size, bits) = (COUNT * 8, COUNT * 64);
    let bytes = match seed.map(Value::view) {
        Some(View::Int(int)) => return Ok(spread(int as u64)),
        Some(View::String(bytes)) if bytes.len() == size => bytes.clone(),
        Some(_) => return argument_error!(vm, ValueError, 1, "must be a {size} byte ({bits} bit) string"),
        None => super::random_bytes(vm, size as i64)?,
    };
    Ok(std::array::from_fn(|index| u64::from_le_bytes(bytes.as_chunks().0[index])))
}

#[builtin(name = "Random\\Engine\\PcgOneseq128XslRr64::__construct")]
fn construct_pcg(vm: &mut Vm, this: &Object, #[php("string|int")] seed: Option<&Value>) -> Result {
    state(this).replace(Pcg::new(seed_words(vm, seed, |low| [0, low])?));
    Ok(())
}

#[builtin(name = "Random\\Engine\\PcgOneseq128XslRr64::jump")]
fn jump_pcg(vm: &mut Vm, this: &Object, advance: i64) -> Result {
    if advance < 0 {
        return argument_error!(vm, ValueError, 1, "must be greater than or equal to 0");
    }
    state::<Pcg>(this).borrow_mut().advance(advance as u64);
    Ok(())
}

#[builtin(name = "Random\\Engine\\Xoshiro256StarStar::__construct")]
fn construct_xoshiro(vm: &mut Vm, this: &Object, #[php("string|int")] seed: Option<&Value>) -> Result {
    let Some(engine) = Xoshiro::new(seed_words(vm, seed, Xoshiro::spread)?) else {
        return argument_error!(vm, ValueError, 1, "must not consist entirely of NUL bytes");
    };
    state(this).replace(engine);
    Ok(())
}

#[builtin(name = "Random\\Engine\\Xoshiro256StarStar::jump")]
fn jump_xoshiro(this: &Object) {
    state::<Xoshiro>(this).borrow_mut().jump(JUMP);
}

#[builtin(name = "Random\\Engine\\Xoshiro256StarStar::jumpLong")]
fn jump_xoshiro_long(this: &Object) {
    state::<Xoshiro>(this).borrow_mut().jump(LONG_JUMP);
}
