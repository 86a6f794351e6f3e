//! A safe interface to PCRE2.

use std::cell::{Cell, RefCell};
use std::ffi::CStr;
use std::ptr::{NonNull, null_mut};
use std::rc::Rc;
use std::slice::from_raw_parts;

use pcre2_sys::*;
use spoor_vm::Str;

const JIT_STACK_SIZES: (usize, usize) = (32 << 10, 192 << 10);

/// Checking a shorter subject costs less than remembering it.
const SHORTEST_REMEMBERED: usize = 128;

const ALLOCATED: &str = "there is memory for PCRE2's small blocks";

/// What all searches share: the limits, and the stack for machine code.
pub struct Context {
    raw: NonNull<pcre2_match_context_8>,
    stack: *mut pcre2_jit_stack_8,
    /// The last long subject that was valid UTF-8. A lexer searches the same one at each offset.
    last_valid: RefCell<Str>,
}

impl Default for Context {
    fn default() -> Context {
        // SAFETY: null asks for the default allocator, and the stack lives as long as the context.
        unsafe {
            let raw = NonNull::new(pcre2_match_context_create_8(null_mut())).expect(ALLOCATED);
            let stack = pcre2_jit_stack_create_8(JIT_STACK_SIZES.0, JIT_STACK_SIZES.1, null_mut());
            pcre2_jit_stack_assign_8(raw.as_ptr(), None, stack.cast());
            Context { raw, stack, last_valid: RefCell::default() }
        }
    }
}

impl Context {
    pub fn set_limits(&self, backtracking: u32, depth: u32) {
        // SAFETY: the context is alive, and no search is under way.
        unsafe {
            pcre2_set_match_limit_8(self.raw.as_ptr(), backtracking);
            pcre2_set_depth_limit_8(self.raw.as_ptr(), depth);
        }
    }

    fn is_utf8(&self, text: &Str) -> bool {
        if self.last_valid.borrow().address() == text.address() {
            return true;
        }
        let is_valid = simdutf8::basic::from_utf8(text).is_ok();
        if is_valid && text.len() >= SHORTEST_REMEMBERED {
            self.last_valid.replace(text.clone());
        }
        is_valid
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: both are ours, and each regex keeps its context alive.
        unsafe {
            pcre2_match_context_free_8(self.raw.as_ptr());
            pcre2_jit_stack_free_8(self.stack);
        }
    }
}

pub struct Regex {
    code: NonNull<pcre2_code_8>,
    /// Its contents are copied out after each search, so searches may nest.
    data: NonNull<pcre2_match_data_8>,
    /// Within the data.
    spans: *const Span,
    /// Only a pattern with verbs can set a mark.
    has_verbs: bool,
    /// What the last searcher left, so that the next need not allocate.
    pub spare_spans: Cell<Vec<Span>>,
    context: Rc<Context>,
    has_machine_code: bool,
    pub is_utf: bool,
    /// The whole match included.
    pub group_count: usize,
}

/// The start and end of a group. Both are `usize::MAX` if it took no part.
pub type Span = [usize; 2];

#[derive(Default)]
pub struct Captures {
    /// Up to the last group that took part.
    pub spans: Vec<Span>,
    /// The last `(*MARK)` passed.
    pub mark: Option<Str>,
}

impl Regex {
    /// The error is PCRE2's code, and the offset in the source.
    pub fn compile(source: &[u8], options: u32, extra: u32, context: Rc<Context>) -> Result<Regex, (i32, usize)> {
        let (mut error, mut offset) = (0, 0);
        // SAFETY: the source has that length, and the settings are freed after their only use.
        let (code, data) = unsafe {
            let settings = NonNull::new(pcre2_compile_context_create_8(null_mut())).expect(ALLOCATED).as_ptr();
            pcre2_set_compile_extra_options_8(settings, extra);
            let code = pcre2_compile_8(source.as_ptr(), source.len(), options, &mut error, &mut offset, settings);
            pcre2_compile_context_free_8(settings);
            let code = NonNull::new(code).ok_or((error, offset))?;
            (code, NonNull::new(pcre2_match_data_create_from_pattern_8(code.as_ptr(), null_mut())).expect(ALLOCATED))
        };
        // SAFETY: the data is alive.
        let spans = unsafe { pcre2_get_ovector_pointer_8(data.as_ptr()).cast() };
        let (has_verbs, spare_spans) = (memchr::memmem::find(source, b"(*").is_some(), Cell::default());
        let mut regex = Regex {
            code,
            data,
            spans,
            has_verbs,
            spare_spans,
            context,
            has_machine_code: false,
            is_utf: false,
            group_count: 0,
        };
        regex.is_utf = regex.number(PCRE2_INFO_ALLOPTIONS) & PCRE2_UTF as usize != 0;
        regex.group_count = regex.number(PCRE2_INFO_CAPTURECOUNT) + 1;
        Ok(regex)
    }

    /// Where this fails, or the pattern says `(*NO_JIT)`, PCRE2 interprets.
    pub fn make_machine_code(&mut self) {
        let mut size = 0usize;
        // SAFETY: the code is ours, and its size is a `size_t`.
        unsafe {
            pcre2_jit_compile_8(self.code.as_ptr(), PCRE2_JIT_COMPLETE);
            pcre2_pattern_info_8(self.code.as_ptr(), PCRE2_INFO_JITSIZE, (&raw mut size).cast());
        }
        self.has_machine_code = size > 0;
    }

    fn number(&self, question: u32) -> usize {
        let mut answer = 0u32;
        // SAFETY: each question in this file has a 32-bit answer.
        unsafe { pcre2_pattern_info_8(self.code.as_ptr(), question, (&raw mut answer).cast()) };
        answer as usize
    }

    /// Each named group's number and name.
    pub fn names(&self) -> impl Iterator<Item = (usize, &[u8])> {
        let (count, size) = (self.number(PCRE2_INFO_NAMECOUNT), self.number(PCRE2_INFO_NAMEENTRYSIZE));
        let mut table = std::ptr::null::<u8>();
        // SAFETY: the table lies within the code, and has that many entries of that size.
        let table = unsafe {
            pcre2_pattern_info_8(self.code.as_ptr(), PCRE2_INFO_NAMETABLE, (&raw mut table).cast());
            from_raw_parts(table, count * size)
        };
        table.chunks(size.max(1)).map(|entry| {
            let name = CStr::from_bytes_until_nul(&entry[2..]).unwrap_or_default();
            (u16::from_be_bytes([entry[0], entry[1]]).into(), name.to_bytes())
        })
    }

    #[inline(always)]
    pub fn searcher<'a>(&'a self, subject: &'a Str) -> Searcher<'a> {
        Searcher { regex: self, subject, is_valid: !self.is_utf || self.context.is_utf8(subject) }
    }
}

impl Drop for Regex {
    fn drop(&mut self) {
        // SAFETY: both are ours.
        unsafe {
            pcre2_match_data_free_8(self.data.as_ptr());
            pcre2_code_free_8(self.code.as_ptr());
        }
    }
}

/// A regex and a subject whose encoding has been checked once.
pub struct Searcher<'a> {
    pub regex: &'a Regex,
    pub subject: &'a Str,
    is_valid: bool,
}

impl Searcher<'_> {
    #[inline(always)]
    pub fn is_inside_character(&self, offset: usize) -> bool {
        self.regex.is_utf && self.subject.get(offset).is_some_and(|byte| byte & 0xc0 == 0x80)
    }

    /// With `only_here`, a match must start at `offset` and not be empty. The error is PCRE2's code.
    #[inline(always)]
    pub fn find(&self, offset: usize, only_here: bool, captures: &mut Captures) -> Result<bool, i32> {
        let (regex, subject) = (self.regex, self.subject);
        let is_checked = self.is_valid && offset <= subject.len() && !self.is_inside_character(offset);
        let mut options = if is_checked { PCRE2_NO_UTF_CHECK } else { 0 };
        if only_here {
            options |= PCRE2_ANCHORED | PCRE2_NOTEMPTY_ATSTART;
        }
        let search = if regex.has_machine_code && is_checked && !only_here { pcre2_jit_match_8 } else { pcre2_match_8 };
        let (code, data, context) = (regex.code.as_ptr(), regex.data.as_ptr(), regex.context.raw.as_ptr());
        // SAFETY: PCRE2 skips only checks that have been made. The data has room for all groups, of which it sets
        // `count`, and a mark is a C string within the code.
        unsafe {
            let count = search(code, subject.as_ptr(), subject.len(), offset, options, data, context);
            if count < 0 && count != PCRE2_ERROR_NOMATCH {
                return Err(count);
            }
            captures.spans.clear();
            for [start, end] in from_raw_parts(regex.spans, count.max(0) as usize) {
                // One wide load would have to wait for the two stores that PCRE2 has just made.
                captures.spans.push([std::ptr::read_volatile(start), std::ptr::read_volatile(end)]);
            }
            if regex.has_verbs {
                let mark = pcre2_get_mark_8(data);
                captures.mark = (!mark.is_null()).then(|| Str::new(CStr::from_ptr(mark.cast()).to_bytes()));
            }
            Ok(count > 0)
        }
    }
}

/// Reads a C string that `write` puts in a buffer of the size it is given.
fn read_text(write: impl FnOnce(*mut u8, usize) -> i32) -> Str {
    let mut buffer = [0; 256];
    write(buffer.as_mut_ptr(), buffer.len());
    Str::new(CStr::from_bytes_until_nul(&buffer).unwrap_or_default().to_bytes())
}

pub fn error_message(code: i32) -> Str {
    // SAFETY: it writes no more than that size.
    read_text(|buffer, size| unsafe { pcre2_get_error_message_8(code, buffer, size) })
}

pub fn version() -> Str {
    // SAFETY: the version takes at most 24 bytes.
    read_text(|buffer, _| unsafe { pcre2_config_8(PCRE2_CONFIG_VERSION, buffer.cast()) })
}
