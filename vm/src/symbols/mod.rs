//! The functions, classes and constants that exist, by name. A builtin joins them when it is first asked for.

mod autoload;
mod classes;
mod constants;
mod embedded;
mod recent;

use std::collections::HashMap;

use smallvec::SmallVec;
use spoor_syntax::ast;

pub use autoload::Autoloaders;
pub use constants::UserConstant;
pub(crate) use constants::{HALT_OFFSET, constant_key, special_constant};

use crate::heap::lasting;
use crate::{Class, ClassDeclaration, Declaration, Function, FunctionFlags, Level, Prototype, Result, Str, Table, Vm};

#[derive(Default)]
pub struct Symbols {
    awaited: foldhash::HashMap<Box<[u8]>, &'static std::cell::Cell<bool>>,
    /// By name in lower case.
    pub functions: Table<&'static Function>,
    /// By name or alias in lower case.
    pub classes: Table<&'static Class>,
    /// By name, with the namespace in lower case.
    pub constants: Table<UserConstant>,
    pub autoloaders: Autoloaders,
    /// The classes that are being declared. Their names are taken, and checks of variance can already see them.
    pub(crate) linking: Vec<&'static ClassDeclaration>,
    /// Where the data after `__halt_compiler();` starts, by file.
    pub(crate) halt_offsets: Table<usize>,
    anonymous_classes: u32,
    recent: recent::Recent,
    embedded_files: HashMap<*const u8, ast::Block<'static>, foldhash::fast::RandomState>,
}

impl Symbols {
    /// For a change that leaves a table as long as it was.
    pub(crate) fn forget_recent(&mut self) {
        self.recent = recent::Recent::default();
    }

    pub(crate) fn next_anonymous_serial(&mut self) -> u32 {
        self.anonymous_classes += 1;
        self.anonymous_classes - 1
    }
}

pub type NameBuffer = SmallVec<[u8; 96]>;

#[inline]
pub fn lowercase(name: &[u8]) -> NameBuffer {
    let mut buffer = NameBuffer::from_slice(name);
    buffer.make_ascii_lowercase();
    buffer
}

/// The last part of a name.
pub fn unqualified(name: &[u8]) -> &[u8] {
    name.rsplit(|&byte| byte == b'\\').next().unwrap_or(name)
}

/// Without a leading backslash.
pub fn unrooted(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"\\").unwrap_or(name)
}

impl Vm {
    pub fn declare(&mut self, declaration: &Declaration) -> Result {
        match declaration {
            Declaration::Function(function) => self.declare_function(function, Level::ERROR),
            Declaration::Class(class) => self.declare_class(class).map(drop),
            Declaration::Constant { name, value, attributes } => {
                let value = self.evaluate(value, self.accessor().scope)?;
                self.add_constant(name.clone(), value, attributes.clone()).map(drop)
            }
        }
    }

    /// In any case, with or without a leading backslash. Builtins are loaded on demand.
    pub fn find_function(&mut self, name: &[u8]) -> Option<&'static Function> {
        let key = lowercase(unrooted(name));
        if let Some(function) = self.symbols.functions.get(&*key) {
            return Some(function);
        }
        let prototype = match native_function(&key) {
            Some(builtin) => lasting(self.native_prototype(builtin, builtin.name.as_bytes())),
            None => {
                let source = crate::builtin::find_function_source(&key)?;
                self.embedded_function(source.name.as_bytes(), source.text)?
            }
        };
        let function = Function::new(prototype, None);
        self.symbols.functions.insert(Str::new(&key), function);
        Some(function)
    }

    /// Like `find_function`, but loads nothing.
    pub fn has_function(&self, name: &[u8]) -> bool {
        let key = lowercase(unrooted(name));
        self.symbols.functions.contains_key(&*key)
            || native_function(&key).is_some()
            || crate::builtin::find_function_source(&key).is_some()
    }

    pub(crate) fn declare_function(&mut self, function: &'static Prototype, level: Level) -> Result {
        let name = &function.name;
        let Some(earlier) = self.find_function(name).filter(|earlier| !self.is_replaceable(earlier)) else {
            if self.symbols.functions.insert(name.lowercase(), Function::new(function, None)).is_some() {
                self.unbind_calls();
            }
            return Ok(());
        };
        let earlier = earlier.prototype;
        let place = previously(earlier.is(FunctionFlags::INTERNAL), &earlier.file, earlier.start_line);
        let message = Str::message(format_args!("Cannot redeclare function {name}(){place}"));
        Err(self.at_location(&function.file, function.start_line, |vm| vm.fatal(level, message)))
    }
}

fn native_function(name: &[u8]) -> Option<&'static crate::Builtin> {
    crate::builtin::find(name).filter(|builtin| builtin.is_public_function())
}

fn previously(is_internal: bool, file: &Str, line: u32) -> String {
    if is_internal { String::new() } else { format!(" (previously declared in {file}:{line})") }
}
