//! What the functions that write out nested values have in common.

use foldhash::HashSet;
use spoor_vm::prelude::*;
use spoor_vm::{ClassKind, case_slot};

/// The addresses of the arrays and objects that are being walked. Meeting one again is a recursion.
#[derive(Default)]
pub struct Open {
    /// Few enough to search faster than they could be hashed.
    outer: smallvec::SmallVec<[usize; 16]>,
    inner: HashSet<usize>,
}

impl Open {
    /// False if it is open already.
    #[inline]
    pub fn enter(&mut self, vm: &mut Vm, address: usize) -> Result<bool> {
        vm.check_native_stack()?;
        if self.outer.contains(&address) {
            return Ok(false);
        } else if self.outer.len() == self.outer.inline_size() {
            return Ok(self.inner.insert(address));
        }
        self.outer.push(address);
        Ok(true)
    }

    /// The address is the last one entered.
    #[inline]
    pub fn leave(&mut self, address: usize) {
        if !self.inner.remove(&address) {
            self.outer.pop();
        }
    }
}

/// The parts of a mangled property name: the class of a private one, or `*` for a protected one; and the name.
pub fn unmangle(mangled: &[u8]) -> (Option<&[u8]>, &[u8]) {
    let Some(rest) = mangled.strip_prefix(b"\0") else { return (None, mangled) };
    let mut parts = rest.splitn(3, |&byte| byte == 0);
    match (parts.next(), parts.next(), parts.next()) {
        // An anonymous class has a null byte in its name.
        (Some(class), Some(_), Some(name)) | (Some(class), Some(name), None) if !class.is_empty() => {
            (Some(class), name)
        }
        _ => (None, mangled),
    }
}

/// The name of an enum's case. Any other object has none.
pub fn case_name(object: &Object) -> Option<Str> {
    (object.class().kind == ClassKind::Enum).then(|| object.slot(case_slot::NAME).into_string()).flatten()
}

/// Appends anything that is like bytes to a string.
macro_rules! put {
    ($text:expr, $($part:expr),+) => {{ $($text.append(AsRef::<[u8]>::as_ref(&$part));)+ }};
}
pub(crate) use put;

pub fn indent(text: &mut Str, width: usize) {
    text.resize(text.len() + width, b' ');
}
