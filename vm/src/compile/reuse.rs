//! Compiled scripts that can run again, so that repeating an `include` or an `eval` takes neither time nor memory.

use std::hash::BuildHasher;

use crate::{Prototype, Str};

/// All that compiling a script depends on, apart from tables that only grow.
#[derive(Hash, PartialEq)]
pub(super) struct Origin<Source> {
    pub source: Source,
    pub file: Str,
    pub is_eval: bool,
    /// Floats in constant strings are written as the code is compiled.
    pub precision: i32,
}

struct Kept {
    origin: Origin<Box<[u8]>>,
    script: &'static Prototype,
}

/// By the hash of their origin. Most scripts come once, so one is kept, with its source, only when it comes again.
#[derive(Default)]
pub(super) struct Reusable(foldhash::HashMap<u64, Option<Box<Kept>>>);

impl Reusable {
    pub fn hash(&self, origin: &Origin<&[u8]>) -> u64 {
        self.0.hasher().hash_one(origin)
    }

    pub fn find(&self, hash: u64, wanted: &Origin<&[u8]>) -> Option<&'static Prototype> {
        let Kept { origin, script } = self.0.get(&hash)?.as_deref()?;
        (origin.with_source(&*origin.source) == *wanted).then_some(script)
    }

    pub fn add(&mut self, hash: u64, origin: &Origin<&[u8]>, script: &'static Prototype) {
        let keep =
            |kept: &mut _| *kept = Some(Box::new(Kept { origin: origin.with_source(origin.source.into()), script }));
        self.0.entry(hash).and_modify(keep).or_default();
    }
}

impl<Source> Origin<Source> {
    fn with_source<Other>(&self, source: Other) -> Origin<Other> {
        Origin { source, file: self.file.clone(), is_eval: self.is_eval, precision: self.precision }
    }
}
