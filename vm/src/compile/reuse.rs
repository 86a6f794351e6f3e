//! Compiled scripts that can run again, so that repeating an `include` or an `eval` takes neither time nor memory.

use std::hash::BuildHasher;

use crate::unloading::Survey;
use crate::{Prototype, Str};

/// Past this many, the scripts that have come only once are forgotten.
const MOST_HASHES: usize = 1 << 13;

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
pub(crate) struct Reusable(foldhash::HashMap<u64, Option<Box<Kept>>>);

impl Reusable {
    pub(super) fn hash(&self, origin: &Origin<&[u8]>) -> u64 {
        self.0.hasher().hash_one(origin)
    }

    pub(super) fn find(&self, hash: u64, wanted: &Origin<&[u8]>) -> Option<&'static Prototype> {
        let Kept { origin, script } = self.0.get(&hash)?.as_deref()?;
        (origin.with_source(&*origin.source) == *wanted).then(|| renewed(script))
    }

    pub(super) fn add(&mut self, hash: u64, origin: &Origin<&[u8]>, script: &'static Prototype) {
        let kept = || Box::new(Kept { origin: origin.with_source(origin.source.into()), script: renewed(script) });
        self.0.entry(hash).and_modify(|entry| *entry = Some(kept())).or_default();
    }

    pub fn forget(&mut self, survey: &Survey) {
        let has_room = self.0.len() <= MOST_HASHES;
        self.0.retain(|_, kept| kept.as_ref().map_or(has_room, |kept| !survey.dooms_prototype(kept.script)));
    }
}

/// A script that keeps coming stays loaded.
fn renewed(script: &'static Prototype) -> &'static Prototype {
    script.lease.inspect(|lease| lease.renew());
    script
}

impl<Source> Origin<Source> {
    fn with_source<Other>(&self, source: Other) -> Origin<Other> {
        Origin { source, file: self.file.clone(), is_eval: self.is_eval, precision: self.precision }
    }
}
