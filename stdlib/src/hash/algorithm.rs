//! The algorithms, behind one interface.

use digest::Digest;
use digest::common::BlockSizeUser;
use digest::typenum::Unsigned;
use smallvec::SmallVec;
use spoor_vm::prelude::*;

use super::checksum;

pub type Output = SmallVec<[u8; 64]>;

pub trait Hasher {
    fn update(&mut self, bytes: &[u8]);
    /// The hash of all so far.
    fn finish(&self) -> Output;
    fn duplicate(&self) -> Box<dyn Hasher>;
}

#[derive(Clone)]
struct Running<State> {
    state: State,
    update: fn(&mut State, &[u8]),
    finish: fn(&State) -> Output,
}

impl<State: Clone + 'static> Hasher for Running<State> {
    fn update(&mut self, bytes: &[u8]) {
        (self.update)(&mut self.state, bytes);
    }

    fn finish(&self) -> Output {
        (self.finish)(&self.state)
    }

    fn duplicate(&self) -> Box<dyn Hasher> {
        Box::new(self.clone())
    }
}

pub fn hasher<State: Clone + 'static>(
    state: State,
    update: fn(&mut State, &[u8]),
    finish: fn(&State) -> Output,
) -> Box<dyn Hasher> {
    Box::new(Running { state, update, finish })
}

#[derive(Clone, Copy)]
enum Start {
    Plain(fn() -> Box<dyn Hasher>),
    /// It is given its name, and the caller's options.
    Configurable(fn(&mut Vm, &str, &Array) -> Result<Box<dyn Hasher>>),
}

pub struct Algorithm {
    pub name: &'static str,
    /// Zero for a mere checksum.
    pub block_size: usize,
    start: Start,
}

const fn cryptographic<Hash: Digest + BlockSizeUser + Clone + 'static>(name: &'static str) -> Algorithm {
    let start = || hasher(Hash::new(), |state, bytes| state.update(bytes), |state| state.clone().finalize()[..].into());
    Algorithm { name, block_size: Hash::BlockSize::USIZE, start: Start::Plain(start) }
}

const fn checksum(name: &'static str, start: Start) -> Algorithm {
    Algorithm { name, block_size: 0, start }
}

pub static ALGORITHMS: &[Algorithm] = &[
    cryptographic::<md2::Md2>("md2"),
    cryptographic::<md4::Md4>("md4"),
    cryptographic::<md5::Md5>("md5"),
    cryptographic::<sha1::Sha1>("sha1"),
    cryptographic::<sha2::Sha224>("sha224"),
    cryptographic::<sha2::Sha256>("sha256"),
    cryptographic::<sha2::Sha384>("sha384"),
    cryptographic::<sha2::Sha512_224>("sha512/224"),
    cryptographic::<sha2::Sha512_256>("sha512/256"),
    cryptographic::<sha2::Sha512>("sha512"),
    cryptographic::<sha3::Sha3_224>("sha3-224"),
    cryptographic::<sha3::Sha3_256>("sha3-256"),
    cryptographic::<sha3::Sha3_384>("sha3-384"),
    cryptographic::<sha3::Sha3_512>("sha3-512"),
    cryptographic::<ripemd::Ripemd128>("ripemd128"),
    cryptographic::<ripemd::Ripemd160>("ripemd160"),
    cryptographic::<ripemd::Ripemd256>("ripemd256"),
    cryptographic::<ripemd::Ripemd320>("ripemd320"),
    checksum("adler32", Start::Plain(checksum::adler32)),
    checksum("crc32", Start::Plain(checksum::crc32)),
    checksum("crc32b", Start::Plain(checksum::crc32b)),
    checksum("crc32c", Start::Plain(checksum::crc32c)),
    checksum("fnv132", Start::Plain(checksum::fnv32::<false>)),
    checksum("fnv1a32", Start::Plain(checksum::fnv32::<true>)),
    checksum("fnv164", Start::Plain(checksum::fnv64::<false>)),
    checksum("fnv1a64", Start::Plain(checksum::fnv64::<true>)),
    checksum("joaat", Start::Plain(checksum::one_at_a_time)),
    checksum("xxh32", Start::Configurable(checksum::xxh32)),
    checksum("xxh64", Start::Configurable(checksum::xxh64)),
    checksum("xxh3", Start::Configurable(checksum::xxh3)),
    checksum("xxh128", Start::Configurable(checksum::xxh3)),
];

impl Algorithm {
    fn find(name: &[u8]) -> Option<&'static Algorithm> {
        ALGORITHMS.iter().find(|algorithm| algorithm.name.as_bytes().eq_ignore_ascii_case(name))
    }

    /// The one that a builtin's first argument names.
    pub fn named(vm: &mut Vm, name: &[u8]) -> Result<&'static Algorithm> {
        Algorithm::find(name)
            .map_or_else(|| argument_error!(vm, ValueError, 1, "must be a valid hashing algorithm"), Ok)
    }

    pub fn cryptographic(vm: &mut Vm, name: &[u8]) -> Result<&'static Algorithm> {
        let found = Algorithm::find(name).filter(|algorithm| algorithm.is_cryptographic());
        found.map_or_else(|| argument_error!(vm, ValueError, 1, "must be a valid cryptographic hashing algorithm"), Ok)
    }

    pub fn is_cryptographic(&self) -> bool {
        self.block_size > 0
    }

    pub fn start_with(&self, vm: &mut Vm, options: &Array) -> Result<Box<dyn Hasher>> {
        match self.start {
            Start::Plain(start) => Ok(start()),
            Start::Configurable(start) => start(vm, self.name, options),
        }
    }

    pub fn start(&self, vm: &mut Vm) -> Result<Box<dyn Hasher>> {
        self.start_with(vm, &Array::new())
    }
}
