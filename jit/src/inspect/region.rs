//! What tools call a region.

use std::fmt;
use std::hash::{Hash, Hasher};

use spoor_vm::Function;
use spoor_vm::bytecode::Op;
use spoor_vm::interp::Ip;

/// Enough that two regions of a program seldom share a number.
const NUMBERS: u32 = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub struct RegionName {
    pub function: &'static Function,
    /// The op of its anchor.
    pub index: u32,
}

impl RegionName {
    pub fn new(function: &'static Function, anchor: Ip) -> RegionName {
        RegionName { function, index: function.index_of(anchor) }
    }

    pub fn op(self) -> &'static Op {
        &self.function.code().expect("it has run").ops[self.index as usize]
    }

    pub fn line(self) -> u32 {
        self.op().line
    }

    /// A hash that is the same in every run, whatever else is compiled and wherever the program's folder is.
    pub fn number(self) -> u32 {
        let file = self.function.prototype.file.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        let mut hasher = crc32fast::Hasher::new();
        let [line, index] = [self.function.prototype.start_line, self.index].map(u32::to_le_bytes);
        [file, function_name(self.function).as_bytes(), &line, &index].into_iter().for_each(|part| hasher.update(part));
        hasher.finalize() % NUMBERS
    }
}

impl Eq for RegionName {}

impl Hash for RegionName {
    fn hash<State: Hasher>(&self, state: &mut State) {
        (std::ptr::from_ref(self.function), self.index).hash(state);
    }
}

impl fmt::Display for RegionName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = function_name(self.function);
        write!(formatter, "{name}, line {}, op {}, region {}", self.line(), self.index, self.number())
    }
}

/// As patterns have it.
pub fn function_name(function: &Function) -> String {
    match function.scope {
        _ if function.name.is_empty() => "{main}".into(),
        _ if !function.is(spoor_vm::FunctionFlags::CLOSURE) => function.qualified_name().to_string(),
        Some(class) => format!("{}::{{closure}}", String::from_utf8_lossy(class.display_name())),
        None => "{closure}".into(),
    }
}
