//! Hashing what files and streams hold.

use spoor_vm::prelude::*;

use super::algorithm::{Algorithm, Hasher};
use super::context::hash_update;
use super::keyed::start_hmac;
use super::present;
use crate::files::open::open;
use crate::files::path_argument;
use crate::files::stream::Stream;

fn digest_file(vm: &mut Vm, mut hasher: Box<dyn Hasher>, name: &[u8], binary: bool) -> Result<Option<Str>> {
    let Some(stream) = open(vm, name, b"rb", false)? else { return Ok(None) };
    let total = stream.pour(vm, usize::MAX, |_, piece| {
        hasher.update(piece);
        Ok(true)
    })?;
    Ok(total.map(|_| present(&hasher.finish(), binary)))
}

#[builtin]
fn hash_file(
    vm: &mut Vm,
    algo: &[u8],
    filename: &[u8],
    #[default(false)] binary: bool,
    #[default([])] options: &Array,
) -> Result<OrFalse<Str>> {
    let hasher = Algorithm::named(vm, algo)?.start_with(vm, options)?;
    digest_file(vm, hasher, filename, binary)
}

#[builtin]
fn md5_file(vm: &mut Vm, filename: &[u8], #[default(false)] binary: bool) -> Result<OrFalse<Str>> {
    hash_file(vm, b"md5", filename, binary, &Array::new())
}

#[builtin]
fn sha1_file(vm: &mut Vm, filename: &[u8], #[default(false)] binary: bool) -> Result<OrFalse<Str>> {
    hash_file(vm, b"sha1", filename, binary, &Array::new())
}

#[builtin]
fn hash_hmac_file(
    vm: &mut Vm,
    algo: &[u8],
    filename: &[u8],
    key: &[u8],
    #[default(false)] binary: bool,
) -> Result<OrFalse<Str>> {
    let algorithm = Algorithm::cryptographic(vm, algo)?;
    path_argument(vm, 2, filename)?;
    let hasher = start_hmac(vm, algorithm, key)?;
    digest_file(vm, hasher, filename, binary)
}

#[builtin]
fn hash_update_stream(
    vm: &mut Vm,
    #[php("HashContext")] context: &Object,
    stream: &Resource,
    #[default(-1)] length: i64,
) -> Result<usize> {
    hash_update(vm, context, b"")?;
    let stream = Stream::argument(vm, 2, stream)?;
    Ok(stream.pour(vm, length as usize, |vm, piece| hash_update(vm, context, piece))?.unwrap_or(0))
}

#[builtin]
fn hash_update_file(
    vm: &mut Vm,
    #[php("HashContext")] context: &Object,
    filename: &[u8],
    _stream_context: Option<&Resource>,
) -> Result<bool> {
    hash_update(vm, context, b"")?;
    path_argument(vm, 2, filename)?;
    let Some(stream) = open(vm, filename, b"rb", false)? else { return Ok(false) };
    Ok(stream.pour(vm, usize::MAX, |vm, piece| hash_update(vm, context, piece))?.is_some())
}
