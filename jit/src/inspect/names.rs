//! Names for the numbers that change from run to run: addresses, and the hashes of strings.
//!
//! The translator does not say what its constants stand for. They are looked up among the things that it could have
//! meant, and an address that is none of them is numbered as it is first met.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::ops::Range;
use std::sync::LazyLock;

use object::{Object, ObjectSymbol, ReadCache};
use spoor_vm::{Function, Value, View, Vm, layout};

use super::compilation::Compilation;
use super::region::function_name;

/// A smaller number is taken for itself.
const LEAST_NAMED: u64 = 1 << 16;
const LONGEST_QUOTE: usize = 24;

/// By start, each with its size.
#[derive(Default)]
struct Spans(BTreeMap<u64, (u64, String)>);

impl Spans {
    fn add(&mut self, start: usize, size: usize, name: String) {
        self.0.entry(start as u64).or_insert((size as u64, name));
    }

    fn find(&self, number: u64) -> Option<(&str, u64)> {
        let (start, (size, name)) = self.0.range(..=number).next_back()?;
        (number - start < *size).then_some((name, number - start))
    }
}

/// Its own symbol shows where the executable was loaded.
static SYMBOLS: LazyLock<Spans> = LazyLock::new(|| read_symbols().unwrap_or_default());

fn read_symbols() -> Option<Spans> {
    let cache = ReadCache::new(File::open(std::env::current_exe().ok()?).ok()?);
    let file = object::File::parse(&cache).ok()?;
    let is_landmark = |name: &str| name.contains("inspect5names7SYMBOLS") && !name.contains("closure");
    let landmark = file.symbols().find(|symbol| symbol.name().is_ok_and(is_landmark))?;
    let bias = (&raw const SYMBOLS as usize).wrapping_sub(landmark.address() as usize);
    let mut spans = Spans::default();
    for symbol in file.symbols().filter(|symbol| symbol.size() > 0) {
        let start = bias.wrapping_add(symbol.address() as usize);
        spans.add(start, symbol.size() as usize, symbol.name().unwrap_or_default().into());
    }
    Some(spans)
}

pub struct Names {
    known: Spans,
    mappings: Vec<Range<u64>>,
    strangers: RefCell<Vec<u64>>,
}

impl Names {
    pub fn new(vm: &Vm, compilation: Compilation<'_>) -> Names {
        let parse_mapping = |line: &str| {
            let (start, end) = line.split(' ').next()?.split_once('-')?;
            Some(u64::from_str_radix(start, 16).ok()?..u64::from_str_radix(end, 16).ok()?)
        };
        let maps = fs::read("/proc/self/maps").unwrap_or_default();
        let mappings = String::from_utf8_lossy(&maps).lines().filter_map(parse_mapping).collect();
        let mut names = Names { known: Spans::default(), mappings, strangers: RefCell::default() };

        let stubs = compilation.assembler.stubs;
        for (address, name) in
            [(stubs.exit, "&exit"), (stubs.leave, "&leave"), (layout::interrupt_flag(), "&interrupt")]
        {
            names.known.add(address, 1, name.into());
        }
        names.known.add(spoor_vm::value::string::hash_seed() as usize, 1, "seed".into());
        names.known.add(&raw const *vm as usize, size_of::<Vm>(), "&vm".into());
        compilation.trail.functions().for_each(|function| names.add_code(function));
        vm.symbols.functions.values().for_each(|function| names.add_function(function));
        for &class in vm.symbols.classes.values() {
            let name = format!("&{}::class", class.display_name().escape_ascii()).replace(r"\\", r"\");
            names.known.add(&raw const *class as usize, size_of_val(class), name);
            class.members().methods.values().for_each(|method| names.add_function(method));
        }
        names
    }

    fn add_function(&mut self, function: &Function) {
        self.known.add(&raw const *function as usize, size_of::<Function>(), format!("&{}()", function_name(function)));
        let spoor_vm::Body::Native(builtin) = function.prototype.body else { return };
        let entries = [builtin.leaf.map(|leaf| leaf as usize), builtin.unboxed.map(|unboxed| (unboxed.address)())];
        entries.into_iter().flatten().for_each(|entry| self.known.add(entry, 1, format!("&{}", builtin.name)));
    }

    fn add_code(&mut self, function: &Function) {
        self.add_function(function);
        let (Some(code), entry, name) = (function.code(), function.runtime.entry.get(), function_name(function)) else {
            return;
        };
        for index in 0..code.ops.len() as u32 {
            let ip = entry.skip(index);
            self.known.add(ip.address(), ip.next().address() - ip.address(), format!("&{name}@{index}"));
        }
        code.constants.iter().for_each(|constant| self.add_constant(constant));
    }

    fn add_constant(&mut self, constant: &Value) {
        match constant.view() {
            View::String(string) => {
                let (head, rest) = string.split_at(string.len().min(LONGEST_QUOTE));
                let quoted = format!("\"{}{}\"", head.escape_ascii(), if rest.is_empty() { "" } else { "..." });
                self.known.add(string.hash_code() as usize, 1, format!("hash({quoted})"));
                self.known.add(string.address(), 1, format!("&{quoted}"));
            }
            View::Array(array) => self.known.add(array.address(), 1, format!("&array({})", array.len())),
            _ => {}
        }
    }

    pub fn of(&self, number: u64) -> Option<String> {
        let with_offset = |name: String, offset: u64| if offset == 0 { name } else { format!("{name}+{offset}") };
        if number < LEAST_NAMED {
            return None;
        } else if let Some((name, offset)) = self.known.find(number) {
            return Some(with_offset(name.into(), offset));
        }
        self.mappings.iter().find(|mapping| mapping.contains(&number))?;
        if let Some((symbol, offset)) = SYMBOLS.find(number) {
            let path = format!("{:#}", rustc_demangle::demangle(symbol));
            return Some(with_offset(format!("&{}", path.rsplit("::").next().unwrap_or_default()), offset));
        }
        let strangers = &mut *self.strangers.borrow_mut();
        let index = strangers.iter().position(|&known| known == number).unwrap_or_else(|| {
            strangers.push(number);
            strangers.len() - 1
        });
        Some(format!("&data{index}"))
    }

    pub fn apply(&self, text: &str) -> String {
        replace_numbers(text, |number| self.of(number))
    }
}

/// Replaces those words of a text that are numbers, in decimal or after `0x`, and that have a name.
pub fn replace_numbers(text: &str, name: impl Fn(u64) -> Option<String>) -> String {
    let is_separator = |character: char| !character.is_ascii_alphanumeric() && character != '.';
    let replace = |piece: &str| {
        let word = piece.trim_end_matches(is_separator);
        let number = word.strip_prefix("0x").map_or_else(|| word.parse(), |digits| u64::from_str_radix(digits, 16));
        number.ok().and_then(&name).map_or_else(|| piece.into(), |name| name + &piece[word.len()..])
    };
    text.split_inclusive(is_separator).map(replace).collect()
}
