//! The successive matches in a subject, and their groups as PHP values.

use pcre2_sys::*;
use spoor_vm::prelude::*;
use spoor_vm::value::array::Kind;

use super::ffi::{Captures, Searcher, Span};
use super::pattern::{Pattern, Patterns};
use super::*;

const UNMATCHED: Span = [usize::MAX; 2];

pub struct Scan<'a> {
    pattern: &'a Pattern,
    searcher: Searcher<'a>,
    offset: usize,
    follows_empty_match: bool,
    error: Option<i32>,
    pub captures: Captures,
}

impl<'a> Scan<'a> {
    #[inline(always)]
    pub fn new(pattern: &'a Pattern, subject: &'a Str, offset: usize) -> Scan<'a> {
        let searcher = pattern.regex.searcher(subject);
        let captures = Captures { spans: pattern.regex.spare_spans.take(), mark: None };
        Scan { pattern, searcher, offset, follows_empty_match: false, error: None, captures }
    }

    /// The next match. After the last, `succeeded` tells why there is no other.
    #[inline(always)]
    pub fn advance(&mut self) -> Option<Span> {
        // Where an empty match was, only a longer one may be.
        if !(self.follows_empty_match && self.find(true)?) {
            if self.follows_empty_match {
                let mut later = self.offset + 1..=self.searcher.subject.len();
                self.offset = later.find(|&offset| !self.searcher.is_inside_character(offset))?;
            }
            self.find(false)?.then_some(())?;
        }
        let [start, end] = self.captures.spans[0];
        if start > end || start < self.offset {
            // `\K` has moved the start out of the match.
            self.error = Some(PCRE2_ERROR_INTERNAL);
            return None;
        }
        (self.offset, self.follows_empty_match) = (end, start == end);
        Some([start, end])
    }

    #[inline(always)]
    fn find(&mut self, only_here: bool) -> Option<bool> {
        self.searcher.find(self.offset, only_here, &mut self.captures).map_err(|code| self.error = Some(code)).ok()
    }

    /// Whether no error has ended the scan. One that has is kept for `preg_last_error`.
    #[inline(always)]
    pub fn succeeded(&self, vm: &mut Vm) -> bool {
        let Some(code) = self.error else { return true };
        vm.state::<Patterns>().last_error = match code {
            PCRE2_ERROR_MATCHLIMIT => PREG_BACKTRACK_LIMIT_ERROR,
            PCRE2_ERROR_DEPTHLIMIT => PREG_RECURSION_LIMIT_ERROR,
            PCRE2_ERROR_BADUTFOFFSET => PREG_BAD_UTF8_OFFSET_ERROR,
            PCRE2_ERROR_JIT_STACKLIMIT => PREG_JIT_STACKLIMIT_ERROR,
            PCRE2_ERROR_UTF8_ERR21..=PCRE2_ERROR_UTF8_ERR1 => PREG_BAD_UTF8_ERROR,
            _ => PREG_INTERNAL_ERROR,
        };
        false
    }

    #[inline(always)]
    pub fn span(&self, group: usize) -> Span {
        self.captures.spans.get(group).copied().unwrap_or(UNMATCHED)
    }

    #[inline(always)]
    pub fn bytes(&self, [start, end]: Span) -> &'a [u8] {
        self.searcher.subject.get(start..end).unwrap_or_default()
    }

    /// A part of the subject, as `PREG_OFFSET_CAPTURE` and `PREG_UNMATCHED_AS_NULL` ask for it.
    #[inline(always)]
    pub fn piece(&self, span: Span, flags: i64) -> Value {
        let text = match span {
            UNMATCHED if flags & PREG_UNMATCHED_AS_NULL != 0 => Value::NULL,
            [0, end] if end == self.searcher.subject.len() => self.searcher.subject.into(),
            _ => self.bytes(span).into(),
        };
        if flags & PREG_OFFSET_CAPTURE == 0 {
            text
        } else {
            Array::take_from(&mut [text, (span[0] as i64).into()]).into()
        }
    }

    /// The groups of the last match, by name and number.
    pub fn groups(&self, flags: i64) -> Array {
        let Pattern { regex, names } = self.pattern;
        let count = if flags & PREG_UNMATCHED_AS_NULL == 0 { self.captures.spans.len() } else { regex.group_count };
        let mut groups =
            if names.is_empty() { Array::list_of(Kind::Mixed, count) } else { Array::hash_with_capacity(2 * count) };
        for group in 0..count {
            let piece = self.piece(self.span(group), flags);
            // Of groups that share a name, one that took part has it.
            if let Some(Some(name)) = names.get(group)
                && (self.span(group) != UNMATCHED || !groups.contains(KeyRef::String(name)))
            {
                groups.insert(KeyRef::String(name), piece.clone());
            }
            groups.push(piece);
        }
        if let Some(mark) = &self.captures.mark {
            groups.insert_named("MARK", mark);
        }
        groups
    }
}

impl Drop for Scan<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.pattern.regex.spare_spans.set(std::mem::take(&mut self.captures.spans));
    }
}
