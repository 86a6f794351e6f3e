//! Finding text, by the positions of characters.

use std::borrow::Cow;

use memchr::memmem;
use spoor_vm::prelude::*;

use super::case::fold_simply;
use super::encoding::{Encoding, Scheme};
use super::slice::{count, offset_of};
use crate::strings::search::{count_matches, find};

#[derive(Clone, Copy)]
pub struct Search {
    backwards: bool,
    ignores_case: bool,
}

/// UTF-8 with as many characters as the text has. A byte that is never valid marks a malformed one.
fn comparable<'a>(encoding: &Encoding, bytes: &'a [u8], ignores_case: bool) -> Cow<'a, [u8]> {
    match encoding.as_text(bytes) {
        Some(_) if !ignores_case => return bytes.into(),
        Some(text) if text.is_ascii() => return bytes.to_ascii_lowercase().into(),
        _ => {}
    }
    let mut text = Vec::with_capacity(bytes.len());
    for character in encoding.decode(bytes).into_iter().map(char::from_u32) {
        match character.map(|character| if ignores_case { fold_simply(character) } else { character }) {
            Some(character) => text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            None => text.push(0xFF),
        }
    }
    text.into()
}

impl Search {
    pub const FIRST: Search = Search { backwards: false, ignores_case: false };
    pub const LAST: Search = Search { backwards: true, ignores_case: false };
    const FIRST_OF_ANY_CASE: Search = Search { backwards: false, ignores_case: true };
    const LAST_OF_ANY_CASE: Search = Search { backwards: true, ignores_case: true };

    pub fn position(
        self,
        vm: &mut Vm,
        encoding: &Encoding,
        haystack: &[u8],
        needle: &[u8],
        offset: i64,
    ) -> Result<Option<usize>> {
        // The usual search need not check the text beyond what it finds.
        if !self.backwards && !self.ignores_case && encoding.scheme == Scheme::Utf8 && offset >= 0 {
            let start = offset_of(haystack, offset as usize);
            if let Some(found) = find(&haystack[start..], needle).filter(|_| start < haystack.len())
                && encoding.as_text(&haystack[..start + found + needle.len()]).is_some()
            {
                return Ok(Some(offset as usize + count(&haystack[start..start + found])));
            }
        }
        let [haystack, needle] = [haystack, needle].map(|bytes| comparable(encoding, bytes, self.ignores_case));
        let index = if offset < 0 { offset + count(&haystack) as i64 } else { offset };
        let start = offset_of(&haystack, index.max(0) as usize);
        if index < 0 || start == haystack.len() && index as usize > count(&haystack) {
            return argument_error!(vm, ValueError, 3, "must be contained in argument #1 ($haystack)");
        }
        let (skipped, rest) = (index as usize, &haystack[start..]);
        Ok(match (self.backwards, offset < 0) {
            (false, _) => find(rest, &needle).map(|found| skipped + count(&rest[..found])),
            (true, false) => memmem::rfind(rest, &needle).map(|found| skipped + count(&rest[..found])),
            (true, true) => {
                let searched = &haystack[..haystack.len().min(start + needle.len())];
                memmem::rfind(searched, &needle).map(|found| count(&haystack[..found]))
            }
        })
    }
}

macro_rules! searches {
    ($($position:ident, $part:ident: $search:expr;)*) => {$(
        #[builtin(leaf)]
        fn $position(
            vm: &mut Vm,
            haystack: &[u8],
            needle: &[u8],
            #[default(0)] offset: i64,
            encoding: Option<&[u8]>,
        ) -> Result<OrFalse<usize>> {
            let encoding = Encoding::argument(vm, 4, encoding)?;
            $search.position(vm, encoding, haystack, needle, offset)
        }

        #[builtin(leaf)]
        fn $part(
            vm: &mut Vm,
            haystack: &[u8],
            needle: &[u8],
            #[default(false)] before_needle: bool,
            encoding: Option<&[u8]>,
        ) -> Result<OrFalse<Str>> {
            let encoding = Encoding::argument(vm, 4, encoding)?;
            Ok($search.position(vm, encoding, haystack, needle, 0)?.map(|position| match before_needle {
                true => encoding.substring(vm, haystack, 0, Some(position as i64)),
                false => encoding.substring(vm, haystack, position as i64, None),
            }))
        }
    )*};
}

searches! {
    mb_strpos, mb_strstr: Search::FIRST;
    mb_strrpos, mb_strrchr: Search::LAST;
    mb_stripos, mb_stristr: Search::FIRST_OF_ANY_CASE;
    mb_strripos, mb_strrichr: Search::LAST_OF_ANY_CASE;
}

#[builtin(leaf)]
fn mb_substr_count(vm: &mut Vm, haystack: &[u8], needle: &[u8], encoding: Option<&[u8]>) -> Result<usize> {
    let encoding = Encoding::argument(vm, 3, encoding)?;
    let needle = comparable(encoding, needle, false);
    if needle.is_empty() {
        return argument_error!(vm, ValueError, 2, "must not be empty");
    }
    Ok(count_matches(&comparable(encoding, haystack, false), &needle))
}
