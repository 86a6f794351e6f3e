//! Recent answers by name. A string knows its hash, so finding one here needs neither lower case nor hashing.

use crate::Str;

const SETS: usize = 128;

/// An answer holds for one version of the table that it came from. Each set keeps the two latest of its answers, so
/// that names which take turns do not evict each other.
pub(crate) struct Memo<Answer>(Vec<[Option<(Str, usize, Answer)>; 2]>);

impl<Answer> Default for Memo<Answer> {
    fn default() -> Self {
        Memo(Vec::new())
    }
}

#[inline(always)]
fn set_of(name: &Str, version: usize) -> usize {
    (name.hash_code() as usize ^ version.wrapping_mul(0x9e37_79b9) >> 24) % SETS
}

impl<Answer: Clone> Memo<Answer> {
    #[inline(always)]
    pub fn recall(&self, name: &Str, version: usize) -> Option<Answer> {
        for (known, known_version, answer) in self.0.get(set_of(name, version))?.iter().flatten() {
            if *known_version == version && known == name {
                return Some(answer.clone());
            }
        }
        None
    }

    #[inline(never)]
    pub fn learn(&mut self, name: &Str, version: usize, answer: Answer) -> Answer {
        // A long string is hardly a name, and should not be kept alive.
        if name.len() <= 256 {
            self.0.resize(SETS, [None, None]);
            let [latest, earlier] = &mut self.0[set_of(name, version)];
            *earlier = latest.replace((name.clone(), version, answer.clone()));
        }
        answer
    }
}
