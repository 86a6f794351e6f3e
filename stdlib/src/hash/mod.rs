//! [Hashes and checksums](https://www.php.net/manual/en/book.hash.php).

mod algorithm;
mod checksum;
mod context;
mod files;
mod keyed;

use algorithm::{ALGORITHMS, Algorithm};
use digest::Digest;
use spoor_vm::prelude::*;

use crate::encoding::hex;

fn present(digest: &[u8], binary: bool) -> Str {
    if binary { Str::new(digest) } else { hex::encode(digest) }
}

#[builtin(leaf)]
fn md5(string: &[u8], #[default(false)] binary: bool) -> Str {
    present(&md5::Md5::digest(string), binary)
}

#[builtin(leaf)]
fn sha1(string: &[u8], #[default(false)] binary: bool) -> Str {
    present(&sha1::Sha1::digest(string), binary)
}

#[builtin(leaf)]
fn crc32(string: &[u8]) -> u32 {
    crc32fast::hash(string)
}

#[builtin(leaf)]
fn hash(
    vm: &mut Vm,
    algo: &[u8],
    data: &[u8],
    #[default(false)] binary: bool,
    #[default([])] options: &Array,
) -> Result<Str> {
    let mut hasher = Algorithm::named(vm, algo)?.start_with(vm, options)?;
    hasher.update(data);
    Ok(present(&hasher.finish(), binary))
}

#[builtin(leaf)]
fn hash_algos() -> Array {
    ALGORITHMS.iter().map(|algorithm| Value::from(algorithm.name)).collect()
}

#[builtin(leaf)]
fn hash_hmac_algos() -> Array {
    let cryptographic = ALGORITHMS.iter().filter(|algorithm| algorithm.is_cryptographic());
    cryptographic.map(|algorithm| Value::from(algorithm.name)).collect()
}

/// It takes as long wherever the strings differ, and coerces nothing.
#[builtin(leaf)]
fn hash_equals(
    vm: &mut Vm,
    #[shown("string")] known_string: &Value,
    #[shown("string")] user_string: &Value,
) -> Result<bool> {
    match (known_string.as_string(), user_string.as_string()) {
        (Some(known), Some(user)) => Ok(subtle::ConstantTimeEq::ct_eq(&known[..], &user[..]).into()),
        (None, _) => Err(vm.argument_type_error(1, "string", known_string)),
        (_, None) => Err(vm.argument_type_error(2, "string", user_string)),
    }
}
