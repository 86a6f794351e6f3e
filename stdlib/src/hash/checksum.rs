//! The hashes that are not cryptographic.

use crc::{Crc, Table};
use spoor_vm::prelude::*;
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_secret, xxh3_128_with_secret};
use xxhash_rust::xxh32::Xxh32;
use xxhash_rust::xxh64::Xxh64;

use super::algorithm::{Hasher, hasher};

pub fn adler32() -> Box<dyn Hasher> {
    hasher(adler2::Adler32::new(), adler2::Adler32::write_slice, |state| state.checksum().to_be_bytes()[..].into())
}

/// That of bzip2, which PHP alone writes with its low byte first.
pub fn crc32() -> Box<dyn Hasher> {
    static CRC: Crc<u32> = Crc::<u32>::new(&crc::CRC_32_BZIP2);
    hasher(CRC.digest(), |state, bytes| state.update(bytes), |state| state.clone().finalize().to_le_bytes()[..].into())
}

pub fn crc32b() -> Box<dyn Hasher> {
    hasher(crc32fast::Hasher::new(), crc32fast::Hasher::update, |state| {
        state.clone().finalize().to_be_bytes()[..].into()
    })
}

pub fn crc32c() -> Box<dyn Hasher> {
    static CRC: Crc<u32, Table<16>> = Crc::<u32, Table<16>>::new(&crc::CRC_32_ISCSI);
    hasher(CRC.digest(), |state, bytes| state.update(bytes), |state| state.clone().finalize().to_be_bytes()[..].into())
}

/// Fowler–Noll–Vo. The 32-bit hash is the low half of one that is worked out in 64.
fn fnv<const XOR_FIRST: bool, const PRIME: u64>(state: &mut u64, bytes: &[u8]) {
    *state = bytes.iter().fold(*state, |hash, &byte| match XOR_FIRST {
        true => (hash ^ u64::from(byte)).wrapping_mul(PRIME),
        false => hash.wrapping_mul(PRIME) ^ u64::from(byte),
    });
}

pub fn fnv32<const XOR_FIRST: bool>() -> Box<dyn Hasher> {
    hasher(0x811c_9dc5, fnv::<XOR_FIRST, 0x0100_0193>, |state| state.to_be_bytes()[4..].into())
}

pub fn fnv64<const XOR_FIRST: bool>() -> Box<dyn Hasher> {
    hasher(0xcbf2_9ce4_8422_2325, fnv::<XOR_FIRST, 0x0100_0000_01b3>, |state| state.to_be_bytes()[..].into())
}

/// Jenkins's.
pub fn one_at_a_time() -> Box<dyn Hasher> {
    fn mix(hash: u32, left: u32, right: u32) -> u32 {
        let hash = hash.wrapping_add(hash << left);
        hash ^ hash >> right
    }
    hasher(
        0_u32,
        |state, bytes| *state = bytes.iter().fold(*state, |hash, &byte| mix(hash.wrapping_add(byte.into()), 10, 6)),
        |state| mix(*state, 3, 11).wrapping_mul(1 << 15 | 1).to_be_bytes()[..].into(),
    )
}

fn seed(vm: &mut Vm, options: &Array, consequence: &str) -> Result<u64> {
    let seed = if options.is_empty() { None } else { options.get_named("seed") }.map_or(Some(0), |seed| seed.as_int());
    if seed.is_none() {
        builtin_deprecated!(vm, "Passing a seed of a type other than int is deprecated because it is {consequence}")?;
    }
    Ok(seed.unwrap_or(0) as u64)
}

pub fn xxh32(vm: &mut Vm, _: &str, options: &Array) -> Result<Box<dyn Hasher>> {
    let seed = seed(vm, options, "the same as setting the seed to 0")?;
    Ok(hasher(Xxh32::new(seed as u32), Xxh32::update, |state| state.digest().to_be_bytes()[..].into()))
}

pub fn xxh64(vm: &mut Vm, _: &str, options: &Array) -> Result<Box<dyn Hasher>> {
    let seed = seed(vm, options, "the same as setting the seed to 0")?;
    Ok(hasher(Xxh64::new(seed), Xxh64::update, |state| state.digest().to_be_bytes()[..].into()))
}

pub fn xxh3(vm: &mut Vm, name: &str, options: &Array) -> Result<Box<dyn Hasher>> {
    const SECRET_SIZES: std::ops::RangeInclusive<usize> = 136..=256;
    let Some(secret) = options.get_named("secret") else {
        let state = Xxh3::with_seed(seed(vm, options, "ignored")?);
        return Ok(match name {
            "xxh3" => hasher(state, Xxh3::update, |state| state.digest().to_be_bytes()[..].into()),
            _ => hasher(state, Xxh3::update, |state| state.digest128().to_be_bytes()[..].into()),
        });
    };
    if options.get_named("seed").is_some() {
        return throw!(vm, Error, "{name}: Only one of seed or secret is to be passed for initialization");
    }
    if secret.as_string().is_none() {
        builtin_deprecated!(
            vm,
            "Passing a secret of a type other than string is deprecated because it implicitly converts to a string, \
             potentially hiding bugs"
        )?;
    }
    let (secret, (least, most)) = (vm.to_string(&secret)?, SECRET_SIZES.into_inner());
    if secret.len() < least {
        return throw!(vm, Error, "{name}: Secret length must be >= {least} bytes, {} bytes passed", secret.len());
    }
    if secret.len() > most {
        builtin_warning!(vm, "{name}: Secret content exceeding {most} bytes discarded")?;
    }
    // The library streams only with secrets of one size, so the input is kept until the end.
    let state = (Str::default(), Str::new(&secret[..secret.len().min(most)]));
    let keep = |(input, _): &mut (Str, Str), bytes: &[u8]| input.append(bytes);
    Ok(match name {
        "xxh3" => hasher(state, keep, |(input, secret)| xxh3_64_with_secret(input, secret).to_be_bytes()[..].into()),
        _ => hasher(state, keep, |(input, secret)| xxh3_128_with_secret(input, secret).to_be_bytes()[..].into()),
    })
}
