//! `str_replace` and `str_ireplace`.

use smallvec::SmallVec;
use spoor_vm::prelude::*;

use super::case::strtolower;
use super::search::find_all;

/// The result is sized before it is written. Matches past this many are found twice, so that memory stays bounded.
const REMEMBERED: usize = 4096;

/// Replaces in `subject` what matches in `haystack`, which is the same string or its lower case. Gives nothing if
/// there is no match.
pub(super) fn replace_matches(
    vm: &mut Vm,
    (subject, haystack): (&[u8], &[u8]),
    needle: &[u8],
    replacement: &[u8],
) -> Result<Option<(Str, usize)>> {
    if needle.is_empty() {
        return Ok(None);
    }
    let mut matches = find_all(haystack, needle);
    let Some(first) = matches.next() else { return Ok(None) };
    let matches_after = |previous: usize| {
        let from = previous + needle.len();
        find_all(&haystack[from..], needle).map(move |start| from + start)
    };
    let mut known = SmallVec::<[usize; 16]>::new();
    known.push(first);
    while known.len() < REMEMBERED
        && let Some(start) = matches.next()
    {
        known.push(start);
    }
    let others = || known.get(REMEMBERED - 1).map(|&last| matches_after(last));
    let count = known.len() + others().map_or(0, Iterator::count);
    let size = (subject.len() - count * needle.len()).saturating_add(count.saturating_mul(replacement.len()));
    vm.reserve(size)?;
    let (mut result, mut copied) = (Str::with_capacity(size), 0);
    let mut replace = |starts: &[usize]| {
        for &start in starts {
            result.append_three(&subject[copied..start], replacement, b"");
            copied = start + needle.len();
        }
    };
    replace(&known);
    others().into_iter().flatten().for_each(|start| replace(&[start]));
    result.append(&subject[copied..]);
    Ok(Some((result, count)))
}

struct Replacer<'a> {
    search: &'a Value,
    replace: &'a Value,
    fold_case: bool,
    count: usize,
}

impl Replacer<'_> {
    #[inline(always)]
    fn replace_one(&mut self, vm: &mut Vm, subject: &mut Str, needle: &Str, replacement: &[u8]) -> Result {
        let replaced = match self.fold_case {
            true => replace_matches(vm, (subject, &strtolower(subject)), &strtolower(needle), replacement)?,
            false => replace_matches(vm, (subject, subject), needle, replacement)?,
        };
        if let Some((replaced, count)) = replaced {
            *subject = replaced;
            self.count += count;
        }
        Ok(())
    }

    #[inline]
    fn replace_all(&mut self, vm: &mut Vm, subject: &Value) -> Result<Value> {
        let mut subject = vm.to_string(subject)?;
        let (search, replace) = (self.search, self.replace);
        if let (Some(needle), Some(replacement)) = (search.as_string(), replace.as_string()) {
            self.replace_one(vm, &mut subject, needle, replacement)?;
        } else if let Some(needles) = search.as_array() {
            let mut replacements = replace.as_array().map(Array::values);
            for needle in needles.values() {
                if subject.is_empty() {
                    break;
                }
                let needle = vm.to_string(&needle)?;
                let replacement = match &mut replacements {
                    Some(replacements) => vm.to_string(&replacements.next().unwrap_or_default())?,
                    None => vm.to_string(replace)?,
                };
                self.replace_one(vm, &mut subject, &needle, &replacement)?;
            }
        }
        Ok(subject.into())
    }

    #[inline]
    fn run(mut self, vm: &mut Vm, subject: &Value, count: Option<&Reference>) -> Result<Value> {
        if self.search.as_string().is_some() && self.replace.as_array().is_some() {
            return argument_error!(vm, TypeError, 2, "must be of type string when argument #1 ($search) is a string");
        }

        let result = match subject.as_array() {
            Some(subjects) => {
                let results = subjects.values().map(|subject| self.replace_all(vm, &subject));
                subjects.with_values(results.collect::<Result<Vec<_>>>()?).into()
            }
            None => self.replace_all(vm, subject)?,
        };
        if let Some(count) = count {
            vm.assign_argument(count, self.count)?;
        }
        Ok(result)
    }
}

#[builtin(leaf, returns = "array|string")]
fn str_replace(
    vm: &mut Vm,
    #[php("array|string")] search: &Value,
    #[php("array|string")] replace: &Value,
    #[php("array|string")] subject: &Value,
    count: Option<&Reference>,
) -> Result<Value> {
    Replacer { search, replace, fold_case: false, count: 0 }.run(vm, subject, count)
}

#[builtin(leaf, returns = "array|string")]
fn str_ireplace(
    vm: &mut Vm,
    #[php("array|string")] search: &Value,
    #[php("array|string")] replace: &Value,
    #[php("array|string")] subject: &Value,
    count: Option<&Reference>,
) -> Result<Value> {
    Replacer { search, replace, fold_case: true, count: 0 }.run(vm, subject, count)
}
