//! What each recorded instruction has met. It is shared by all regions that the instruction is part of.

use smallvec::SmallVec;
use spoor_vm::bytecode::Opcode;
use spoor_vm::interp::{Hook, Ip};
use spoor_vm::unloading::Survey;
use spoor_vm::value::array::Kind;
use spoor_vm::{Class, Function, TagSet};

/// Runs of an instruction that are recorded when its function is first watched.
const SAMPLES: u32 = 16;
/// More than the facts of one instruction can go through.
const MOST_VERSIONS: u32 = 256;
const LONGEST_TRACE: u32 = 100;
/// More classes or callees than this are not told apart.
pub const MOST_ALTERNATIVES: usize = 4;

#[derive(Clone, Default)]
pub struct Observation {
    pub facts: Facts,
    /// Goes up when the facts change.
    pub version: u32,
    /// The version at which an operand or the result last had a new tag.
    pub retyped_at: u32,
    pub runs: u32,
    pub jumps: u32,
    pub trust: Trust,
    /// It is the first of a loop that may start with other types in its variables than its rounds have seen.
    pub starts_otherwise: bool,
    samples_left: u32,
}

/// It falls each time that an instruction keeps exiting for a reason that the facts do not show.
#[derive(Clone, Copy, Default)]
pub enum Trust {
    #[default]
    Full,
    /// Its guards lead to its step.
    Shaken,
    /// It gets no fast path.
    Lost,
}

/// For a step of a path, the container counts as operand `b`. For an action, the place counts as `dest`.
#[derive(Clone, Default)]
pub struct Facts {
    /// By `Field`, and through any reference. For `dest`, the value that was overwritten.
    pub operands: [TagSet; 4],
    pub references: [Recent; 4],
    pub result: TagSet,
    pub events: Events,
    pub kinds: SmallVec<[Kind; 5]>,
    /// Of the lists.
    pub base: Sample<u16>,
    /// Where a literal key was found, or the length of what was spread.
    pub position: Sample<u32>,
    /// Whether operand `b`, where it was a string, had one byte.
    pub is_one_byte: Sample<bool>,
    pub classes: SmallVec<[&'static Class; 2]>,
    pub callees: SmallVec<[&'static Function; 2]>,
    /// Those that the twin of a builtin was run for.
    pub callbacks: SmallVec<[&'static Function; 1]>,
    /// The `yield`s that a loop over generators has gone on from.
    pub resumptions: SmallVec<[(&'static Function, Ip); 1]>,
}

impl Facts {
    /// Every list of functions must be here and in `forget_doomed`.
    fn functions(&self) -> impl Iterator<Item = &'static Function> {
        self.callees
            .iter()
            .chain(&self.callbacks)
            .copied()
            .chain(self.resumptions.iter().map(|&(function, _)| function))
    }

    fn forget_doomed(&mut self, survey: &Survey) {
        self.callees.retain(|callee| !survey.dooms(callee));
        self.callbacks.retain(|callback| !survey.dooms(callback));
        self.resumptions.retain(|(generator, _)| !survey.dooms(generator));
    }

    pub fn without(&self, events: Events) -> Facts {
        Facts { events: self.events - events, ..self.clone() }
    }

    /// Changes whenever they do, since the lists only grow.
    pub fn summary(&self) -> impl PartialEq + use<> {
        let listed =
            self.kinds.len() + self.classes.len() + self.callees.len() + self.callbacks.len() + self.resumptions.len();
        (self.operands, self.references, self.result, self.events, self.base, self.position, self.is_one_byte, listed)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq)]
    pub struct Events: u8 {
        /// The element or the property was not there.
        const MISSING = 1;
        /// The array or string had to be copied before a write.
        const SHARED = 1 << 1;
        /// The list could not hold the value unboxed.
        const CONVERTED = 1 << 2;
        /// The element or the property was a reference.
        const REFERENCE = 1 << 3;
        /// Something that only the full step can do.
        const UNUSUAL = 1 << 4;
/// The key was a string that is not the very one that the array has.
const OTHER_STRING = 1 << 5;
/// The generator was yielding from another.
const DELEGATED = 1 << 6;
    }
}

/// Something that has been the same each time, or has not.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Sample<Item> {
    #[default]
    None,
    Always(Item),
    Various,
}

impl<Item: Copy + PartialEq> Sample<Item> {
    pub fn note(&mut self, item: Item) {
        *self =
            if [Sample::None, Sample::Always(item)].contains(self) { Sample::Always(item) } else { Sample::Various };
    }

    pub fn always(self) -> Option<Item> {
        if let Sample::Always(item) = self { Some(item) } else { None }
    }
}

/// A truth that tends to change once and then stay, as a variable's being a reference does.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Recent {
    last: bool,
    changes: u8,
}

impl Recent {
    const MOST_CHANGES: u8 = 3;

    pub fn note(&mut self, truth: bool) {
        if truth != self.last && self.changes <= Recent::MOST_CHANGES {
            *self = Recent { last: truth, changes: self.changes + 1 };
        }
    }

    /// What to expect, unless it keeps changing.
    pub fn expected(self) -> Option<bool> {
        (self.changes <= Recent::MOST_CHANGES).then_some(self.last)
    }
}

pub fn note_alternative<List: smallvec::Array<Item: PartialEq>>(list: &mut SmallVec<List>, item: List::Item) {
    if list.len() <= MOST_ALTERNATIVES && !list.contains(&item) {
        list.push(item);
    }
}

/// An instruction's note is its index here. The first is that of all that have not run.
pub struct Observations {
    list: Vec<Observation>,
    free_notes: Vec<u32>,
    /// Each time that facts are forgotten it leaps ahead, so that code compiled before cannot be taken for up to date.
    first_version: u32,
    watched: foldhash::HashSet<*const Function>,
    /// How many more instructions of the trace from the last exit are to be recorded.
    trace_left: u32,
}

impl Default for Observations {
    fn default() -> Observations {
        Observations {
            list: vec![Observation::default()],
            free_notes: Vec::new(),
            first_version: 0,
            watched: Default::default(),
            trace_left: 0,
        }
    }
}

impl Observations {
    pub fn of(&self, ip: Ip) -> &Observation {
        &self.list[ip.note.get() as usize]
    }

    pub fn of_mut(&mut self, ip: Ip) -> &mut Observation {
        if ip.note.get() == 0 {
            let note = self.free_notes.pop().unwrap_or_else(|| {
                self.list.push(Observation::default());
                self.list.len() as u32 - 1
            });
            ip.note.set(note);
            self.list[note as usize] =
                Observation { samples_left: SAMPLES, version: self.first_version, ..Observation::default() };
        }
        &mut self.list[ip.note.get() as usize]
    }

    /// Has the instructions of a function recorded, each for its next few runs.
    pub fn watch(&mut self, function: &'static Function) {
        let is_linked = function.runtime.entry.get().opcode == Opcode::Enter;
        if is_linked && self.watched.insert(function) {
            recordable_instructions(function).for_each(|ip| ip.set_hook(Hook::Record));
        }
    }

    pub fn forget(&mut self, function: &'static Function) {
        self.watched.remove(&std::ptr::from_ref(function));
        self.first_version = self.first_version.wrapping_add(MOST_VERSIONS);
        for ip in recordable_instructions(function) {
            ip.set_hook(Hook::None);
            self.free_notes.extend(Some(ip.note.take()).filter(|&note| note != 0));
        }
    }

    pub fn forget_doomed(&mut self, survey: &Survey) {
        for function in survey.doomed_functions() {
            self.watched.remove(&std::ptr::from_ref(function));
            self.free_notes.extend(function.instructions().map(|ip| ip.note.take()).filter(|&note| note != 0));
        }
        self.list.iter_mut().for_each(|observation| observation.facts.forget_doomed(survey));
    }

    /// Of some functions and all that they have been seen to call, those that the VM may unload.
    pub fn leased_functions(&self, mut functions: Vec<&'static Function>) -> Vec<&'static Function> {
        functions.sort_unstable_by_key(|&function| std::ptr::from_ref(function));
        functions.dedup();
        let sites = functions.iter().flat_map(|function| function.instructions());
        let named = sites.flat_map(|ip| self.of(ip).facts.functions()).chain(functions.iter().copied());
        named.filter(|function| function.may_be_unloaded()).collect()
    }

    /// Records the trace that starts at an exit: what has surprised one instruction usually reaches the next ones too.
    pub fn start_trace(&mut self, ip: Ip) {
        self.trace_left = LONGEST_TRACE;
        self.extend_trace(ip);
    }

    pub fn extend_trace(&mut self, next: Ip) {
        let Some(left) = self.trace_left.checked_sub(1) else { return };
        self.trace_left = left;
        match next.opcode {
            Opcode::Native | Opcode::Link => {}
            Opcode::Anchor | Opcode::Enter => self.extend_trace(next.next()),
            _ => next.set_hook(Hook::Record),
        }
    }

    pub fn count_run(&mut self, ip: Ip) {
        let observation = self.of_mut(ip);
        observation.runs = observation.runs.saturating_add(1);
        observation.samples_left = observation.samples_left.saturating_sub(1);
        if observation.samples_left == 0 {
            ip.set_hook(Hook::None);
        }
    }

    /// A guard that was compiled from this version of the facts keeps failing.
    pub fn blame(&mut self, ip: Ip, version: u32) {
        let observation = self.of_mut(ip);
        if observation.version == version {
            observation.trust = if let Trust::Full = observation.trust { Trust::Shaken } else { Trust::Lost };
            // Other regions that have the instruction are now out of date, and must not blame it again.
            observation.version = version.wrapping_add(1);
        }
    }
}

/// Anchors have hooks of their own.
fn recordable_instructions(function: &Function) -> impl Iterator<Item = Ip> {
    function.instructions().filter(|ip| !matches!(ip.opcode, Opcode::Anchor | Opcode::Enter))
}
