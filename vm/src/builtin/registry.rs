//! Finding builtins by name. The linker gathers them, and their names are hashed at compile time, so an index costs
//! a few microseconds on its first use and start-up nothing.

use std::sync::LazyLock;

use linkme::distributed_slice;

use super::{Builtin, Constant};

#[doc(hidden)]
#[distributed_slice]
pub static FUNCTIONS: [Builtin];

#[doc(hidden)]
#[distributed_slice]
pub static CONSTANTS: [&'static [Constant]];

#[doc(hidden)]
#[distributed_slice]
pub static CLASS_SOURCES: [&'static [Source]];

#[doc(hidden)]
#[distributed_slice]
pub static FUNCTION_SOURCES: [&'static [Source]];

/// The extensions that a module may be named for. The first two take whatever else is in the VM and in the library.
const EXTENSIONS: [&str; 20] = [
    "Core",
    "standard",
    "date",
    "pcre",
    "hash",
    "json",
    "random",
    "Reflection",
    "SPL",
    "ctype",
    "mbstring",
    "iconv",
    "tokenizer",
    "filter",
    "bcmath",
    "gmp",
    "posix",
    "pcntl",
    "zlib",
    "spoor",
];

/// Where a registration belongs: in its index, and among the extensions.
pub struct Origin {
    hash: u32,
    extension: u8,
}

impl Origin {
    pub const fn new(name: &str, module_path: &str) -> Origin {
        Origin { hash: hash(name.as_bytes()), extension: extension_of(module_path.as_bytes()) }
    }

    pub fn extension(&self) -> &'static str {
        EXTENSIONS[usize::from(self.extension)]
    }
}

/// A word at a time, and blind to case.
const fn hash(name: &[u8]) -> u32 {
    const fn mix(hash: u64, word: u64) -> u64 {
        (hash.rotate_left(29) ^ (word | 0x2020_2020_2020_2020)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }
    let (mut hash, mut rest) = (name.len() as u64, name);
    while let Some((word, later)) = rest.split_first_chunk() {
        (hash, rest) = (mix(hash, u64::from_le_bytes(*word)), later);
    }
    let mut last = 0;
    while let [byte, later @ ..] = rest {
        (last, rest) = (last << 8 | *byte as u64, later);
    }
    (mix(hash, last) >> 32) as u32
}

const fn extension_of(module_path: &[u8]) -> u8 {
    let Some((b"spoor_stdlib::", path)) = module_path.split_at_checked("spoor_stdlib::".len()) else { return 0 };
    let mut index = 0;
    while index < EXTENSIONS.len() {
        if let Some((module, [] | [b':', ..])) = path.split_at_checked(EXTENSIONS[index].len())
            && module.eq_ignore_ascii_case(EXTENSIONS[index].as_bytes())
        {
            return index as u8;
        }
        index += 1;
    }
    1
}

/// A class or function that is declared in embedded PHP.
pub struct Source {
    pub name: &'static str,
    /// A whole file, which may declare others too.
    pub text: &'static str,
    pub origin: Origin,
}

/// `classes!("file.php": "Name", ..)` registers the classes of a PHP file that lies beside the Rust one.
#[macro_export]
macro_rules! classes {
    ($($input:tt)+) => { $crate::sources!(CLASS_SOURCES, $($input)+); };
}

/// The same for functions.
#[macro_export]
macro_rules! functions {
    ($($input:tt)+) => { $crate::sources!(FUNCTION_SOURCES, $($input)+); };
}

#[doc(hidden)]
#[macro_export]
macro_rules! sources {
    ($list:ident, $file:literal: $($name:literal),+ $(,)?) => {
        #[allow(unsafe_code)] // For the linker section.
        const _: () = {
            use $crate::builtin::{Source, support};
            static TEXT: &str = include_str!($file);
            #[support::linkme::distributed_slice(support::$list)]
            #[linkme(crate = support::linkme)]
            static GROUP: &[Source] =
                &[$(Source { name: $name, text: TEXT, origin: support::Origin::new($name, module_path!()) }),+];
        };
    };
}

/// An open-addressed table over hashes that are already known.
struct Index<Item: 'static>(Vec<Option<&'static Item>>);

impl<Item> Index<Item> {
    fn new(items: impl Iterator<Item = &'static Item> + Clone, origin: fn(&Item) -> &Origin) -> Index<Item> {
        let mut index = Index(vec![None; (items.clone().count() * 3 / 2 + 1).next_power_of_two()]);
        for item in items {
            let free = index.probe(origin(item).hash, |_| false);
            index.0[free] = Some(item);
        }
        index
    }

    /// The place of the item that is wanted, or else a free one.
    fn probe(&self, hash: u32, is_wanted: impl Fn(&Item) -> bool) -> usize {
        let mask = self.0.len() - 1;
        let mut place = (hash ^ hash >> 16) as usize & mask;
        while self.0[place].is_some_and(|item| !is_wanted(item)) {
            place = (place + 1) & mask;
        }
        place
    }

    fn find(&self, name: &[u8], is_wanted: impl Fn(&Item) -> bool) -> Option<&'static Item> {
        self.0[self.probe(hash(name), is_wanted)]
    }
}

impl Index<Source> {
    fn find_source(&self, name: &[u8]) -> Option<&'static Source> {
        self.find(name, |source| source.name.as_bytes().eq_ignore_ascii_case(name))
    }
}

/// A function, or a method as `class::method`, in any case.
pub fn find(name: &[u8]) -> Option<&'static Builtin> {
    static INDEX: LazyLock<Index<Builtin>> = LazyLock::new(|| Index::new(FUNCTIONS.iter(), |item| &item.origin));
    INDEX.find(name, |builtin| builtin.name.as_bytes().eq_ignore_ascii_case(name))
}

/// By its exact name.
pub fn find_constant(name: &[u8]) -> Option<&'static Constant> {
    static INDEX: LazyLock<Index<Constant>> = LazyLock::new(|| Index::new(all_constants(), |item| &item.origin));
    INDEX.find(name, |constant| constant.name.as_bytes() == name)
}

/// In any case.
pub fn find_class_source(name: &[u8]) -> Option<&'static Source> {
    static INDEX: LazyLock<Index<Source>> = LazyLock::new(|| Index::new(all_class_sources(), |item| &item.origin));
    INDEX.find_source(name)
}

/// In any case.
pub fn find_function_source(name: &[u8]) -> Option<&'static Source> {
    static INDEX: LazyLock<Index<Source>> = LazyLock::new(|| Index::new(all_function_sources(), |item| &item.origin));
    INDEX.find_source(name)
}

/// The public ones that are written in Rust.
pub fn all_functions() -> impl Iterator<Item = &'static Builtin> + Clone {
    FUNCTIONS.iter().filter(|builtin| builtin.is_public_function())
}

pub fn all_constants() -> impl Iterator<Item = &'static Constant> + Clone {
    CONSTANTS.iter().copied().flatten()
}

pub fn all_class_sources() -> impl Iterator<Item = &'static Source> + Clone {
    CLASS_SOURCES.iter().copied().flatten()
}

pub fn all_function_sources() -> impl Iterator<Item = &'static Source> + Clone {
    FUNCTION_SOURCES.iter().copied().flatten()
}

/// The extensions that have a function or a class.
pub fn all_extensions() -> impl Iterator<Item = &'static str> {
    static PRESENT: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let origins = FUNCTIONS.iter().map(|item| &item.origin).chain(all_class_sources().map(|item| &item.origin));
        let present = origins.fold(0_u64, |present, origin| present | 1 << origin.extension);
        (0..EXTENSIONS.len()).filter(|index| present >> index & 1 != 0).map(|index| EXTENSIONS[index]).collect()
    });
    PRESENT.iter().copied()
}
