//! HMAC (RFC 2104), and the key derivations that build on it: PBKDF2 (RFC 8018) and HKDF (RFC 5869).
//!
//! The libraries for these take their hash as a type, so each would be compiled once for every algorithm.

use spoor_vm::prelude::*;

use super::algorithm::{Algorithm, Hasher, Output};
use super::present;

/// Both hashers have taken in their pad.
struct Hmac {
    inner: Box<dyn Hasher>,
    outer: Box<dyn Hasher>,
}

/// The hash of what a hasher has taken in and some more, which leaves the hasher as it is.
fn finish_with(hasher: &dyn Hasher, parts: &[&[u8]]) -> Output {
    let mut hasher = hasher.duplicate();
    parts.iter().for_each(|part| hasher.update(part));
    hasher.finish()
}

impl Hasher for Hmac {
    fn update(&mut self, bytes: &[u8]) {
        self.inner.update(bytes);
    }

    fn finish(&self) -> Output {
        finish_with(&*self.outer, &[&self.inner.finish()])
    }

    fn duplicate(&self) -> Box<dyn Hasher> {
        Box::new(Hmac { inner: self.inner.duplicate(), outer: self.outer.duplicate() })
    }
}

pub fn start_hmac(vm: &mut Vm, algorithm: &Algorithm, key: &[u8]) -> Result<Box<dyn Hasher>> {
    let fresh = algorithm.start(vm)?;
    let mut key = if key.len() > algorithm.block_size { finish_with(&*fresh, &[key]) } else { key.into() };
    key.resize(algorithm.block_size, 0);
    let [inner, outer] = [0x36, 0x5c].map(|pad| {
        let mut hasher = fresh.duplicate();
        hasher.update(&key.iter().map(|byte| byte ^ pad).collect::<Output>());
        hasher
    });
    Ok(Box::new(Hmac { inner, outer }))
}

#[builtin(leaf)]
fn hash_hmac(vm: &mut Vm, algo: &[u8], data: &[u8], key: &[u8], #[default(false)] binary: bool) -> Result<Str> {
    let algorithm = Algorithm::cryptographic(vm, algo)?;
    let mut hmac = start_hmac(vm, algorithm, key)?;
    hmac.update(data);
    Ok(present(&hmac.finish(), binary))
}

#[builtin(leaf)]
fn hash_pbkdf2(
    vm: &mut Vm,
    algo: &[u8],
    password: &[u8],
    salt: &[u8],
    iterations: i64,
    #[default(0)] length: i64,
    #[default(false)] binary: bool,
    #[default([])] _options: &Array,
) -> Result<Str> {
    let algorithm = Algorithm::cryptographic(vm, algo)?;
    if iterations <= 0 {
        return argument_error!(vm, ValueError, 4, "must be greater than 0");
    }
    if length < 0 {
        return argument_error!(vm, ValueError, 5, "must be greater than or equal to 0");
    }
    vm.reserve(length as usize)?;
    let (hmac, mut key) = (start_hmac(vm, algorithm, password)?, Str::default());
    for number in 1..=u32::MAX {
        let mut link = finish_with(&*hmac, &[salt, &number.to_be_bytes()]);
        let mut block = link.clone();
        for _ in 1..iterations {
            link = finish_with(&*hmac, &[&link]);
            block.iter_mut().zip(&link).for_each(|(sum, byte)| *sum ^= byte);
        }
        key.append(&present(&block, binary));
        if key.len() >= length as usize {
            break;
        }
    }
    Ok(if length == 0 { key } else { Str::new(&key[..length as usize]) })
}

#[builtin(leaf)]
fn hash_hkdf(
    vm: &mut Vm,
    algo: &[u8],
    key: &[u8],
    #[default(0)] length: i64,
    #[default("")] info: &[u8],
    #[default("")] salt: &[u8],
) -> Result<Str> {
    let algorithm = Algorithm::cryptographic(vm, algo)?;
    if key.is_empty() {
        return argument_error!(vm, ValueError, 2, "must not be empty");
    }
    let extracted = finish_with(&*start_hmac(vm, algorithm, salt)?, &[key]);
    let (size, most) = (extracted.len(), extracted.len() * 255);
    let length = match length {
        ..0 => return argument_error!(vm, ValueError, 3, "must be greater than or equal to 0"),
        _ if length as usize > most => {
            return argument_error!(vm, ValueError, 3, "must be less than or equal to {most}");
        }
        0 => size,
        _ => length as usize,
    };
    let (hmac, mut output) = (start_hmac(vm, algorithm, &extracted)?, Str::default());
    for number in 1..=length.div_ceil(size) as u8 {
        let block = finish_with(&*hmac, &[&output[output.len().saturating_sub(size)..], info, &[number]]);
        output.append(&block);
    }
    Ok(Str::new(&output[..length]))
}
