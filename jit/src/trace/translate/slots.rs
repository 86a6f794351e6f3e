//! What the frames' slots hold, and who owns the counts.
//!
//! To the interpreter every slot is in memory and owns a count. Here a slot may be held in nodes while its memory is stale,
//! and may borrow its value from whatever is sure to outlive it. A borrower takes its count at the last moment: before its
//! lender could die, or before a test for sharing that it must not slip past.

use smallvec::SmallVec;
use spoor_vm::bytecode::Slot;
use spoor_vm::{Tag, TagSet};

use super::Translator;
use super::memory::Cell;
use super::sinking::{FIRST_FIELD, Sunk};
use super::values::{CONTAINERS, Tagged};

/// The region's own link holds no values, so its slots can stand for those that an op has in hand.
pub const RESULT: Slot = 0;
pub const DISPLACED: Slot = 1;

#[derive(Clone, Default)]
pub struct State {
    pub slots: Vec<SlotState>,
    pub sunk: Vec<Sunk>,
    /// How many of the inlined frames, from the outermost, have their links written.
    pub linked_frames: usize,
    /// Something may have been freed since the interrupt was last polled.
    pub needs_poll: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SlotState {
    pub content: Content,
    /// The tags that its memory may have, stale or not.
    pub stored: TagSet,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Empty,
    Memory,
    /// A borrowed value is always dirty.
    Held {
        value: Tagged,
        owner: Owner,
        is_dirty: bool,
    },
}

/// Who has the count that keeps a slot's value alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Itself,
    /// The code; or the value needs none.
    Constant,
    /// Another slot with the same value.
    Slot(Slot),
    /// An element, a property or a reference.
    Heap,
    /// Nobody: it has not been allocated.
    Sunk,
}

impl Owner {
    /// The owner to assume where either may be it.
    pub fn join(self, other: Owner) -> Owner {
        match (self, other) {
            // Not so for a slot, which would make an heir of a borrower that may hold something else.
            (Owner::Constant, Owner::Heap) | (Owner::Heap, Owner::Constant) => Owner::Heap,
            _ if self == other => self,
            _ => Owner::Itself,
        }
    }
}

impl SlotState {
    pub const EMPTY: SlotState = SlotState { content: Content::Empty, stored: TagSet::ALL };

    pub fn tags(self) -> TagSet {
        if let Content::Held { value, .. } = self.content { value.tags } else { self.stored }
    }

    pub fn owner(self) -> Owner {
        match self.content {
            _ if !self.tags().overlaps(TagSet::COUNTED) => Owner::Constant,
            Content::Held { owner, .. } => owner,
            _ => Owner::Itself,
        }
    }

    pub fn value(self) -> Option<Tagged> {
        if let Content::Held { value, .. } = self.content { Some(value) } else { None }
    }

    pub fn is_dirty(self) -> bool {
        matches!(self.content, Content::Held { is_dirty: true, .. })
    }
}

impl State {
    pub fn slot(&self, slot: Slot) -> SlotState {
        self.slots.get(slot as usize).or_else(|| self.field(slot)).copied().unwrap_or(SlotState::EMPTY)
    }

    pub fn range(&self) -> std::ops::Range<Slot> {
        0..self.slots.len() as Slot
    }

    /// The slots of the frames, and the fields of what is sunk.
    pub fn all(&self) -> impl Iterator<Item = (Slot, &SlotState)> {
        (0..).zip(&self.slots).chain(self.sunk.iter().flat_map(|sunk| (sunk.first_field..).zip(&sunk.fields)))
    }
}

impl Translator<'_> {
    pub(super) fn slot_mut(&mut self, slot: Slot) -> &mut SlotState {
        self.snapshot = None;
        if slot >= FIRST_FIELD {
            return self.state.field_mut(slot);
        }
        let slots = &mut self.state.slots;
        slots.resize(slots.len().max(slot as usize + 1), SlotState::EMPTY);
        &mut slots[slot as usize]
    }

    /// Fills a slot that holds nothing.
    pub(super) fn hold(&mut self, slot: Slot, value: Tagged, owner: Owner) {
        // An op may have read a value that a field lent, and then had that field's allocation made.
        let has_moved = matches!(owner, Owner::Slot(lender @ FIRST_FIELD..) if self.state.field(lender).is_none());
        self.slot_mut(slot).content =
            Content::Held { value, owner: if has_moved { Owner::Heap } else { owner }, is_dirty: true };
    }

    /// Something else has left a value in a slot's memory.
    pub(super) fn assume_in_memory(&mut self, slot: Slot, tags: TagSet) {
        *self.slot_mut(slot) = SlotState { content: Content::Memory, stored: tags };
    }

    /// A slot's value, guarded to have one of the wanted tags.
    pub(super) fn read_slot(&mut self, slot: Slot, wanted: TagSet) -> Tagged {
        if !self.keeps_sunk {
            self.materialize(slot);
        }
        let SlotState { content, stored } = self.state.slot(slot);
        let (value, owner, is_dirty) = match content {
            Content::Held { value, .. } if value.tags.is_within(wanted) => return value,
            Content::Held { value, owner, is_dirty } => (self.narrow(value, wanted), owner, is_dirty),
            Content::Memory | Content::Empty => {
                let cell = self.frame_cell(slot);
                (self.load_value(cell, stored, wanted), Owner::Itself, false)
            }
        };
        // It is the same value, so the snapshot still serves.
        let snapshot = self.snapshot;
        *self.slot_mut(slot) = SlotState {
            content: Content::Held { value, owner, is_dirty },
            stored: if is_dirty { stored } else { value.tags },
        };
        self.snapshot = snapshot;
        value
    }

    pub(super) fn slot_value(&mut self, slot: Slot) -> Tagged {
        self.read_slot(slot, TagSet::ALL)
    }

    /// The same, for a caller that can deal with a sunk value.
    pub(super) fn peek_slot(&mut self, slot: Slot) -> Tagged {
        self.lazily(|translator| translator.slot_value(slot))
    }

    /// Something has shown that a slot's value has one of these tags.
    pub(super) fn assume_tags(&mut self, slot: Slot, tags: TagSet) {
        match self.state.slot(slot) {
            state if !state.tags().overlaps(tags) => {}
            SlotState { content: Content::Held { value, owner, is_dirty }, .. } => {
                self.slot_mut(slot).content =
                    Content::Held { value: self.retag(value, value.tags & tags), owner, is_dirty };
            }
            SlotState { content: Content::Memory, stored } => self.assume_in_memory(slot, stored & tags),
            SlotState { content: Content::Empty, .. } => {}
        }
    }

    /// The owner that a copy of a slot's value has.
    pub(super) fn lender(&self, slot: Slot) -> Owner {
        match self.state.slot(slot).owner() {
            Owner::Itself => Owner::Slot(slot),
            owner => owner,
        }
    }

    pub(super) fn set_owner(&mut self, slot: Slot, new: Owner) {
        if let Content::Held { owner, .. } = &mut self.slot_mut(slot).content {
            *owner = new;
        }
    }

    /// Has a slot take its count, if it has only borrowed.
    pub(super) fn own(&mut self, slot: Slot) {
        self.materialize(slot);
        if let Content::Held { value, owner, .. } = self.state.slot(slot).content
            && (owner != Owner::Itself && value.tags.overlaps(TagSet::COUNTED))
        {
            self.retain(value);
            self.set_owner(slot, Owner::Itself);
        }
    }

    fn borrowers(&self, lender: Owner) -> SmallVec<[Slot; 8]> {
        let borrows = |state: &SlotState| state.value().is_some() && state.owner() == lender;
        self.state.all().filter(|(_, state)| borrows(state)).map(|(slot, _)| slot).collect()
    }

    /// Has those that borrow values with these tags from a lender take their counts.
    pub(super) fn call_in_loans(&mut self, lender: Owner, tags: impl Into<TagSet>) {
        let tags = tags.into();
        for slot in self.borrowers(lender) {
            if self.state.slot(slot).tags().overlaps(tags) {
                self.own(slot);
            }
        }
    }

    pub(super) fn change_lender(&mut self, old: Slot, new: Owner) {
        self.borrowers(Owner::Slot(old)).into_iter().for_each(|slot| self.set_owner(slot, new));
    }

    /// Moves a value, with its loans, to a slot that holds nothing.
    pub(super) fn move_slot(&mut self, from: Slot, to: Slot) {
        let (value, owner) = (self.peek_slot(from), self.state.slot(from).owner());
        self.slot_mut(from).content = Content::Empty;
        self.hold(to, value, owner);
        if owner == Owner::Itself {
            self.change_lender(from, Owner::Slot(to));
        }
    }

    /// Empties a slot whose value, with a count, is about to be put in the heap.
    pub(super) fn give_to_heap(&mut self, slot: Slot) -> Tagged {
        self.materialize(slot);
        let value = self.slot_value(slot);
        self.own(slot);
        self.slot_mut(slot).content = Content::Empty;
        self.change_lender(slot, Owner::Heap);
        value
    }

    /// Empties a slot. Its count goes to one that borrows from it, or else is released.
    pub(super) fn drop_slot(&mut self, slot: Slot) {
        let state = self.state.slot(slot);
        let value = (state.content != Content::Empty && state.owner() == Owner::Itself).then(|| self.slot_value(slot));
        self.slot_mut(slot).content = Content::Empty;
        if let (Owner::Sunk, Some(sunk)) = (state.owner(), state.value()) {
            return self.free_if_unheld(sunk.payload);
        }
        let Some(value) = value else { return };
        if let Some(&heir) = self.borrowers(Owner::Slot(slot)).first() {
            self.set_owner(heir, Owner::Itself);
            return self.change_lender(slot, Owner::Slot(heir));
        } else if value.tags.overlaps(CONTAINERS) {
            self.call_in_loans(Owner::Heap, TagSet::COUNTED);
        }
        self.release(value);
    }

    /// The same for a temporary, whose memory anything may overwrite from now on.
    pub(super) fn drop_temp(&mut self, slot: Slot) {
        self.drop_slot(slot);
        *self.slot_mut(slot) = SlotState::EMPTY;
    }

    /// Moves a slot's value into a cell, and releases the one that was there.
    pub(super) fn overwrite(&mut self, cell: Cell, old: Tagged, source: Slot) {
        self.materialize(source);
        if old.tags.overlaps(TagSet::COUNTED) {
            self.call_in_loans(Owner::Heap, if old.tags.overlaps(CONTAINERS) { TagSet::COUNTED } else { old.tags });
            self.call_in_loans(Owner::Slot(source), TagSet::COUNTED);
        }
        let value = self.give_to_heap(source);
        self.store_value(cell, value, old.tags);
        self.release(old);
    }

    /// Brings a slot's memory up to date.
    pub(super) fn flush(&mut self, slot: Slot) {
        self.own(slot);
        if let SlotState { content: Content::Held { value, is_dirty: true, .. }, stored } = self.state.slot(slot) {
            let cell = self.frame_cell(slot);
            self.store_value(cell, value, stored);
            *self.slot_mut(slot) = SlotState {
                content: Content::Held { value, owner: Owner::Itself, is_dirty: false },
                stored: value.tags,
            };
        }
    }

    /// The same, and lets go of its nodes.
    pub(super) fn evict(&mut self, slot: Slot) {
        self.flush(slot);
        if let Content::Held { value, .. } = self.state.slot(slot).content {
            self.assume_in_memory(slot, value.tags);
        }
    }

    /// Whether nothing will see a slot's value again, not even by its being freed.
    pub(super) fn is_dead(&self, slot: Slot) -> bool {
        let frame = self.frames.iter().rfind(|frame| frame.base <= slot);
        let is_unread = frame.is_some_and(|frame| frame.outline.is_dead(frame.index, slot - frame.base));
        is_unread && self.is_inert(self.state.slot(slot))
    }

    /// Whether nothing can tell when a slot lets go of its value, and that takes no work.
    fn is_inert(&self, state: SlotState) -> bool {
        match (state.owner(), state.value().and_then(|value| self.state.sunk_value(value.payload))) {
            (Owner::Constant, _) => !state.tags().has(Tag::Reference),
            (Owner::Sunk, Some(sunk)) => sunk.fields.iter().all(|&field| self.is_inert(field)),
            (owner, _) => owner != Owner::Itself && state.tags() == Tag::String.into(),
        }
    }

    /// Stops holding the values of dead locals. Their memory need only not look counted.
    pub(super) fn forget_dead_locals(&mut self) {
        for slot in self.state.range() {
            let SlotState { content: Content::Held { .. }, stored } = self.state.slot(slot) else { continue };
            if !self.is_dead(slot) {
                continue;
            }
            self.drop_slot(slot);
            if stored.overlaps(TagSet::COUNTED) {
                let undefined = self.bare(Tag::Undefined);
                self.hold(slot, undefined, Owner::Constant);
            } else {
                self.assume_in_memory(slot, stored);
            }
        }
    }
}
