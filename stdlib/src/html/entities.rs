//! The names of characters. Each list is read from its text on first use, so start-up pays nothing for it.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use super::{ENT_HTML5, ENT_HTML401, ENT_XHTML, Flags};

/// A few names stand for two characters.
pub type Characters = (char, Option<char>);

#[derive(Default)]
pub struct Entities {
    pub names: BTreeMap<Characters, &'static str>,
    characters: HashMap<&'static [u8], Characters>,
}

impl Entities {
    /// After a line of credit come entries such as `3c+20d2=first,second`.
    fn read(list: &'static str) -> Entities {
        let mut entities = Entities::default();
        for (codes, names) in
            list.lines().skip(1).flat_map(str::split_whitespace).filter_map(|entry| entry.split_once('='))
        {
            let mut codes = codes.split('+').filter_map(|code| char::from_u32(u32::from_str_radix(code, 16).ok()?));
            let characters = (codes.next().unwrap_or_default(), codes.next());
            for name in names.split(',') {
                entities.names.entry(characters).or_insert(name);
                entities.characters.insert(name.as_bytes(), characters);
            }
        }
        entities
    }

    /// XML has only the basic ones.
    pub(super) fn of(flags: Flags) -> Option<&'static Entities> {
        static HTML4: LazyLock<Entities> = LazyLock::new(|| Entities::read(include_str!("html4.txt")));
        static HTML5: LazyLock<Entities> = LazyLock::new(|| Entities::read(include_str!("html5.txt")));
        match flags.doctype() {
            ENT_HTML401 | ENT_XHTML => Some(&HTML4),
            ENT_HTML5 => Some(&HTML5),
            _ => None,
        }
    }
}

/// What a name stands for. Unless `all` are wanted, only those of `htmlspecialchars` count.
pub(super) fn characters_named(name: &[u8], flags: Flags, all: bool) -> Option<Characters> {
    let basic = match name {
        b"amp" => '&',
        b"lt" => '<',
        b"gt" => '>',
        b"quot" => '"',
        b"apos" if flags.doctype() != ENT_HTML401 => '\'',
        _ if all => return Entities::of(flags)?.characters.get(name).copied(),
        _ => return None,
    };
    Some((basic, None))
}
