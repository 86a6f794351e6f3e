//! What a site has learnt about a class: one word, such as a method or a property's slot.
//!
//! The first class that a site meets is kept in its instruction. All others share one direct-mapped table, so a site
//! with many classes stays quick and needs no room of its own.

use super::{Ip, Machine};
use crate::{Class, Function, Property, Tag, TagSet, Value};

const ENTRIES: usize = 4096;

/// The site, the class and the word.
pub(super) struct SiteCache(Box<[[usize; 3]; ENTRIES]>);

impl SiteCache {
    pub(super) fn new() -> SiteCache {
        SiteCache(vec![[0; 3]; ENTRIES].try_into().expect("the lengths agree"))
    }
}

/// A reference that lasts as long as the process, in the form of a word.
pub trait Word: Copy {
    fn pack(self) -> usize;

    /// # Safety
    /// The word came from `pack` on this type.
    unsafe fn unpack(word: usize) -> Self;
}

macro_rules! pointer_words {
    ($($target:ty),*) => {$(
        impl Word for &'static $target {
            #[inline(always)]
            fn pack(self) -> usize {
                std::ptr::from_ref(self) as usize
            }

            #[inline(always)]
            unsafe fn unpack(word: usize) -> Self {
                // SAFETY: as promised.
                unsafe { &*(word as *const $target) }
            }
        }
    )*};
}

pointer_words!(Function, Class, Property, Value);

impl Word for bool {
    fn pack(self) -> usize {
        self.into()
    }

    unsafe fn unpack(word: usize) -> bool {
        word != 0
    }
}

/// A declared property that a site may use directly.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct PlainSlot {
    pub slot: u32,
    /// What may be stored with no further check.
    accepted: u16,
    /// Whether it may be used while it has a value, and stored to while it never had one.
    pub usable: bool,
    pub initializable: bool,
}

impl PlainSlot {
    /// What may be done with a dynamic property that exists.
    pub const DYNAMIC: PlainSlot =
        PlainSlot { slot: u32::MAX, accepted: TagSet::MIXED.bits(), usable: true, initializable: false };
    pub fn new(property: &Property, usable: bool, initializable: bool) -> Option<PlainSlot> {
        let accepted = property.declared_type.as_ref().map_or(TagSet::MIXED, |declared| declared.tags).bits();
        Some(PlainSlot { slot: property.slot()? as u32, accepted, usable, initializable })
    }

    pub fn to_halves(self) -> [i32; 2] {
        [
            self.slot as i32,
            i32::from(self.accepted) | i32::from(self.usable) << 16 | i32::from(self.initializable) << 17,
        ]
    }

    #[inline(always)]
    pub fn from_halves([slot, rest]: [i32; 2]) -> PlainSlot {
        PlainSlot {
            slot: slot as u32,
            accepted: rest as u16,
            usable: rest & 1 << 16 != 0,
            initializable: rest & 1 << 17 != 0,
        }
    }

    #[inline(always)]
    pub fn accepts(self, tag: Tag) -> bool {
        self.accepted().has(tag)
    }

    #[inline(always)]
    pub fn accepted(self) -> TagSet {
        TagSet::from_bits(self.accepted)
    }
}

impl Word for PlainSlot {
    fn pack(self) -> usize {
        // SAFETY: it has no padding.
        unsafe { std::mem::transmute(self) }
    }

    #[inline(always)]
    unsafe fn unpack(word: usize) -> PlainSlot {
        // SAFETY: as promised.
        unsafe { std::mem::transmute(word) }
    }
}

#[inline(always)]
fn entry_index(site: Ip, class: usize) -> usize {
    ((site.address() ^ class << 3) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) as usize
        >> (usize::BITS - ENTRIES.ilog2())
}

/// An opcode always learns and recalls the same type of word.
impl Machine {
    #[inline(always)]
    pub fn recall<Learnt: Word>(&self, site: Ip, class: &'static Class) -> Option<Learnt> {
        let class = class.pack();
        let word = if site.cache[0].get() == class {
            site.cache[1].get()
        } else {
            crate::hint::cold_path();
            let [known_site, known_class, word] = self.site_cache.0[entry_index(site, class)];
            (known_site == site.address() && known_class == class).then_some(word)?
        };
        // SAFETY: see above.
        Some(unsafe { Learnt::unpack(word) })
    }

    /// Notes that a site has nothing to learn about a class, so that it need not try again.
    pub(super) fn give_up(&mut self, site: Ip, class: &'static Class) {
        self.site_cache.0[entry_index(site, class.pack())] = [!site.address(), class.pack(), 0];
    }

    #[inline]
    pub(super) fn has_given_up(&self, site: Ip, class: &'static Class) -> bool {
        self.site_cache.0[entry_index(site, class.pack())][..2] == [!site.address(), class.pack()]
    }

    /// Empties the shared table, since other sites may come to have the same addresses.
    pub(crate) fn forget_sites(&mut self) {
        self.site_cache.0.fill([0; 3]);
    }

    pub fn learn(&mut self, site: Ip, class: &'static Class, learnt: impl Word) {
        let class = class.pack();
        if [0, class].contains(&site.cache[0].get()) {
            site.cache[0].set(class);
            site.cache[1].set(learnt.pack());
        } else {
            self.site_cache.0[entry_index(site, class)] = [site.address(), class, learnt.pack()];
        }
    }
}

impl Ip {
    /// The first class that the site learnt about.
    #[inline(always)]
    pub fn first_class(self) -> Option<&'static Class> {
        // SAFETY: sites that ask keep a class there.
        (self.cache[0].get() != 0).then(|| unsafe { Word::unpack(self.cache[0].get()) })
    }
}
