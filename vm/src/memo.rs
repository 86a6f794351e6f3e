//! Recent answers by name. A string knows its hash, so finding one here needs neither lower case nor hashing.

use crate::Str;

const PLACES: usize = 128;

/// An answer holds for one version of the table that it came from.
pub(crate) struct Memo<Answer>(Vec<Option<(Str, usize, Answer)>>);

impl<Answer> Default for Memo<Answer> {
    fn default() -> Self {
        Memo(Vec::new())
    }
}

impl<Answer: Clone> Memo<Answer> {
    #[inline(always)]
    pub fn recall(&self, name: &Str, version: usize) -> Option<Answer> {
        let (known, known_version, answer) = self.0.get(name.hash_code() as usize % PLACES)?.as_ref()?;
        (*known_version == version && known == name).then(|| answer.clone())
    }

    pub fn learn(&mut self, name: &Str, version: usize, answer: Answer) -> Answer {
        // A long string is hardly a name, and should not be kept alive.
        if name.len() <= 256 {
            self.0.resize(PLACES, None);
            self.0[name.hash_code() as usize % PLACES] = Some((name.clone(), version, answer.clone()));
        }
        answer
    }
}
