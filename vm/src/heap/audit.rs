//! A check, at exit, that every block was freed and every reference count balanced.
//!
//! An ordinary run ends with its heap in place. An audited one drops all that could own a value, functions and classes
//! included, after which every block must be free. A count too many keeps a block alive. A count too few is taken from
//! a block that is free already, and so from its link in a free list, which then leads nowhere.
//!
//! Only rare paths know of the audit: making something that lasts, and taking a page.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ptr::NonNull;

use super::{GRANULE, HEAP, PAGE};
use crate::output::write_stderr;
use crate::unloading::Leases;
use crate::value::{release, string};
use crate::{Object, ObjectFlags, Reference, Str, Value, Vm};

/// `EX_SOFTWARE`.
const FAILURE: i32 = 70;
const MOST_COMPLAINTS: usize = 12;

#[derive(Default)]
struct Ledger {
    /// By address, with the size of their blocks. Those of references have none.
    pages: BTreeMap<usize, Option<usize>>,
    /// Each drops something that lasts.
    disposals: Vec<Box<dyn FnOnce()>>,
}

thread_local!(static LEDGER: RefCell<Option<Ledger>> = const { RefCell::new(None) });

fn record(entry: impl FnOnce(&mut Ledger)) {
    LEDGER.with_borrow_mut(|ledger| ledger.as_mut().map(entry));
}

/// Call it before the VM is made.
pub fn begin() {
    assert_eq!(HEAP.used(), 0, "an audit must know every page");
    LEDGER.set(Some(Ledger::default()));
}

/// Calls the audit off, since values are being left behind on purpose, as after a fatal error.
pub(crate) fn waive() {
    LEDGER.set(None);
}

pub(super) fn note_page(page: NonNull<u8>, block_size: Option<usize>) {
    record(|ledger| _ = ledger.pages.insert(page.as_ptr() as usize, block_size));
}

/// Keeps a thing for as long as PHP code may run. Unlike `Box::leak`, it lets an audit drop the values in it.
pub fn lasting<Thing: 'static>(thing: Thing) -> &'static Thing {
    let thing = NonNull::from(Box::leak(Box::new(thing)));
    // SAFETY: nothing else drops it, and `conclude` ends the process before anything could use it again.
    record(|ledger| ledger.disposals.push(Box::new(move || unsafe { thing.drop_in_place() })));
    // SAFETY: it is never freed.
    unsafe { thing.as_ref() }
}

/// Ends the process, with `status` unless an audit fails.
pub fn conclude(mut vm: Box<Vm>, status: i32) -> ! {
    // Otherwise the system takes memory back, faster than we could free it.
    if LEDGER.with_borrow(Option::is_none) {
        std::process::exit(status);
    }
    let classes = empty_containers(&mut vm);
    let leases = std::mem::take(vm.state::<Leases>());
    drop(vm);
    // SAFETY: there is no VM.
    unsafe { leases.end_all() };
    let mut disposals = Vec::new();
    record(|ledger| disposals = std::mem::take(&mut ledger.disposals));
    disposals.into_iter().rev().for_each(|dispose| dispose());
    string::forget_interned();

    let complaints = LEDGER.take().map_or(Vec::new(), |ledger| ledger.complaints(&classes));
    for complaint in complaints.iter().take(MOST_COMPLAINTS) {
        write_stderr(format!("spoor: heap check: {complaint}\n").as_bytes());
    }
    std::process::exit(if complaints.is_empty() { status } else { FAILURE })
}

/// Breaks every cycle, and leaves no object that needs its class in order to die. Gives their classes' names by id.
fn empty_containers(vm: &mut Vm) -> BTreeMap<u32, String> {
    release::take_waiting(&mut Vec::new());
    let objects: Vec<Object> = Object::all().collect();
    objects.iter().for_each(|object| object.set_flag(ObjectFlags::DESTRUCTIBLE, false));
    let classes = objects.iter().map(|object| (object.id(), object.class().name.to_string())).collect();
    let references = Reference::all().into_iter().map(Value::from);
    vm.free_garbage(objects.into_iter().map(Value::from).chain(references).collect());
    release::take_waiting(&mut Vec::new());
    classes
}

impl Ledger {
    fn complaints(&self, classes: &BTreeMap<u32, String>) -> Vec<String> {
        let blocks = match self.live_blocks() {
            Ok(blocks) => blocks,
            Err(size) => return vec![format!("a block of {size} bytes was used after it was freed")],
        };
        // One of each count is the handle's in hand.
        let unbalanced = |what: &str, count: u32| format!("the count of {what} is off by {}", count as i32 - 1);
        let mut complaints = Vec::new();
        for object in Object::all() {
            let what = format!("{} #{}", classes.get(&object.id()).map_or("object", String::as_str), object.id());
            complaints.push(unbalanced(&what, object.count()));
        }
        complaints.extend(Reference::all().iter().map(|reference| unbalanced("a reference", reference.count())));
        // The table of these holds a count too.
        for tiny in (0..=u8::MAX).map(Str::byte).chain([Str::default()]).filter(|tiny| tiny.count() != 2) {
            complaints.push(unbalanced(&format!("\"{}\"", tiny.escape_ascii()), tiny.count().wrapping_sub(1)));
        }
        let large_bytes = HEAP.used().wrapping_sub(self.pages.len() * PAGE) as isize;
        if large_bytes != 0 {
            complaints.push(format!("{large_bytes} bytes of large blocks or generators were not freed"));
        }
        for block in blocks {
            complaints.push(format!("a block of {} bytes was not freed: {}", block.len(), block.escape_ascii()));
        }
        complaints
    }

    /// The small blocks that are in no free list; or the size of those whose list is broken.
    fn live_blocks(&self) -> Result<Vec<&[u8]>, usize> {
        let sized = self.pages.iter().filter_map(|(&page, size)| Some((page, (*size)?)));
        let mut is_free: BTreeMap<_, _> = sized.map(|(page, size)| (page, (size, vec![false; PAGE / size]))).collect();
        for (size, list) in (0..).step_by(GRANULE).zip(&HEAP.free_lists) {
            let mut block = list.get() as usize;
            while block != 0 {
                let (page, (page_size, flags)) = is_free.range_mut(..=block).next_back().ok_or(size)?;
                let is_aligned = *page_size == size && (block - page).is_multiple_of(size);
                *flags.get_mut((block - page) / size).filter(|flag| is_aligned && !**flag).ok_or(size)? = true;
                // SAFETY: it is a block of that page, and a free one starts with the address of the next.
                block = unsafe { (block as *const usize).read() };
            }
        }
        let live = is_free.into_iter().flat_map(|(page, (size, flags))| {
            let blocks = (page..).step_by(size).zip(flags).filter(|&(_, is_free)| !is_free);
            // SAFETY: pages are never freed, and nothing writes to them any more.
            blocks.map(move |(block, _)| unsafe { std::slice::from_raw_parts(block as *const u8, size) })
        });
        Ok(live.collect())
    }
}

#[cfg(test)]
mod tests {
    use std::{env, process::Command};

    use super::*;

    /// An audit needs a process to itself, so this test runs itself again for each fault.
    #[test]
    fn finds_a_count_too_many_or_too_few() {
        if let Ok(fault) = env::var("SPOOR_PLANTED_FAULT") {
            begin();
            let (vm, string) = (Vm::new(), Str::from("some text"));
            lasting(string.clone());
            match &*fault {
                "leak" => std::mem::forget(string.clone()),
                "tiny" => std::mem::forget(Str::byte(b'a')),
                "large" => std::mem::forget(Str::with_capacity(1000)),
                "reference" => std::mem::forget(Reference::new(Value::NULL)),
                // SAFETY: not in general, but pages are never freed.
                "early" => drop(unsafe { std::ptr::read(&string) }),
                _ => {}
            }
            drop(string);
            conclude(vm, 3);
        }
        let complaints = [
            ("none", 3, ""),
            ("leak", FAILURE, "some text"),
            ("tiny", FAILURE, "the count of \"a\" is off by 1"),
            ("large", FAILURE, "1024 bytes of large blocks"),
            ("reference", FAILURE, "the count of a reference is off by 1"),
            ("early", FAILURE, "used after it was freed"),
        ];
        for (fault, status, complaint) in complaints {
            let mut again = Command::new(env::current_exe().unwrap());
            let output = again.arg("finds_a_count_too_many").env("SPOOR_PLANTED_FAULT", fault).output().unwrap();
            let errors = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.code() == Some(status) && errors.contains(complaint), "{fault}: {errors}");
        }
    }
}
