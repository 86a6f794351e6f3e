//! Objects, closures and small arrays are allocated only where they escape.
//!
//! Until then one is *sunk*: its payload is a stand-in that no code uses, and its fields are slots with no memory, so they
//! are borrowed, merged and saved in snapshots like any others. It has no count, and lives for as long as a slot holds it.
//! Reading a slot makes the allocation, unless the reader has asked for sunk values by [`Translator::lazily`].
//!
//! Sunk values never form a cycle. Sinking an object changes the ids of later ones, and ids order the destructors that
//! run at the end, so once a program has declared a destructor only its arrays are sunk.

use smallvec::SmallVec;
use spoor_vm::bytecode::Slot;
use spoor_vm::{Class, KeyRef, TagSet};

use super::Translator;
use super::flow::Edge;
use super::slots::{Content, DISPLACED, Owner, SlotState, State};
use super::values::Tagged;
use crate::Pass;
use crate::ir::NodeId;
use crate::osr::Blueprint;

/// The slots of fields are numbered from here.
pub const FIRST_FIELD: Slot = 1 << 30;

/// A larger value would weigh on every snapshot.
const MOST_SUNK_FIELDS: usize = 12;
/// No address is this high.
const FIRST_STAND_IN: i64 = 0x5a5a << 48;

#[derive(Clone)]
pub struct Sunk {
    pub node: NodeId,
    pub blueprint: Blueprint,
    pub first_field: Slot,
    pub fields: Vec<SlotState>,
}

impl Sunk {
    pub fn field_slots(&self) -> std::ops::Range<Slot> {
        self.first_field..self.first_field + self.fields.len() as Slot
    }

    pub fn is_like(&self, other: &Sunk) -> bool {
        self.blueprint == other.blueprint && self.fields.len() == other.fields.len()
    }

    /// The field of an array that has this key.
    pub fn element(&self, key: KeyRef<'_>) -> Option<Slot> {
        let position = match (self.blueprint, key) {
            (Blueprint::List, KeyRef::Int(int)) => usize::try_from(int).ok()?,
            (Blueprint::Record(template), _) => template.position(key)?,
            _ => return None,
        };
        self.field_slots().nth(position)
    }
}

impl State {
    pub fn sunk_value(&self, node: NodeId) -> Option<&Sunk> {
        self.sunk.iter().find(|sunk| sunk.node == node)
    }

    pub fn sunk_in(&self, slot: Slot) -> Option<&Sunk> {
        let Content::Held { value, owner: Owner::Sunk, .. } = self.slot(slot).content else { return None };
        self.sunk_value(value.payload)
    }

    pub fn field(&self, slot: Slot) -> Option<&SlotState> {
        self.sunk.iter().find_map(|sunk| sunk.fields.get(slot.checked_sub(sunk.first_field)? as usize))
    }

    pub fn field_mut(&mut self, slot: Slot) -> &mut SlotState {
        let found =
            self.sunk.iter_mut().find_map(|sunk| sunk.fields.get_mut(slot.checked_sub(sunk.first_field)? as usize));
        found.expect("a field is used only while its value is sunk")
    }

    /// The slots that hold any sunk value.
    pub fn sunk_holders(&self) -> impl Iterator<Item = (Slot, NodeId)> {
        let held = |(slot, state): (Slot, &SlotState)| match state.content {
            Content::Held { value, owner: Owner::Sunk, .. } => Some((slot, value.payload)),
            _ => None,
        };
        self.all().take(if self.sunk.is_empty() { 0 } else { usize::MAX }).filter_map(held)
    }

    fn holders(&self, node: NodeId) -> SmallVec<[Slot; 4]> {
        self.sunk_holders().filter(|&(_, held)| held == node).map(|(slot, _)| slot).collect()
    }

    /// Whether a sunk value is another, or is somewhere in it.
    pub fn is_part_of(&self, node: NodeId, whole: NodeId) -> bool {
        let fields = self.sunk_value(whole).into_iter().flat_map(|sunk| &sunk.fields);
        let mut parts = fields.filter(|field| field.owner() == Owner::Sunk).filter_map(|field| field.value());
        node == whole || parts.any(|part| self.is_part_of(node, part.payload))
    }

    /// Gives a sunk value the stand-in and the slots of another, which this state does not have.
    fn rename(&mut self, old: NodeId, like: &Sunk) {
        let Some(sunk) = self.sunk.iter_mut().find(|sunk| sunk.node == old) else { return };
        let old_fields = sunk.field_slots();
        (sunk.node, sunk.first_field) = (like.node, like.first_field);
        for state in self.slots.iter_mut().chain(self.sunk.iter_mut().flat_map(|sunk| &mut sunk.fields)) {
            match &mut state.content {
                Content::Held { value, owner: Owner::Sunk, .. } if value.payload == old => value.payload = like.node,
                Content::Held { owner: Owner::Slot(lender), .. } if old_fields.contains(lender) => {
                    *lender = *lender - old_fields.start + like.first_field
                }
                _ => {}
            }
        }
    }

    /// Where this state and another each have a sunk value of the same form in a slot, takes the other's name for it.
    pub fn rename_like(&mut self, other: &State) {
        let pair = |state: &State, (slot, node): (Slot, NodeId)| {
            let like = other.sunk_in(slot).filter(|like| state.sunk_value(like.node).is_none())?;
            (other.sunk_value(node).is_none() && like.is_like(state.sunk_value(node)?)).then_some((node, like))
        };
        while let Some((node, like)) = { self.sunk_holders().find_map(|holder| pair(self, holder)) } {
            self.rename(node, like);
        }
    }

    /// A slot that holds a sunk value here, and something else in another state.
    pub fn sunk_unlike(&self, other: &State) -> Option<Slot> {
        let differs = |&(slot, node): &(Slot, NodeId)| other.sunk_in(slot).is_none_or(|sunk| sunk.node != node);
        self.sunk_holders().find(differs).map(|(slot, _)| slot)
    }
}

impl Translator<'_> {
    pub(super) fn lazily<Outcome>(&mut self, read: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let was_lazy = std::mem::replace(&mut self.keeps_sunk, true);
        let outcome = read(self);
        self.keeps_sunk = was_lazy;
        outcome
    }

    /// Puts a new value in a slot that holds nothing. `fill` is given each field's number and its slot, and fills that.
    pub(super) fn create(
        &mut self,
        slot: Slot,
        blueprint: Blueprint,
        fields: usize,
        mut fill: impl FnMut(&mut Self, usize, Slot),
    ) {
        let (node, first_field) =
            (self.int(FIRST_STAND_IN + i64::from(self.fields_made)), FIRST_FIELD + self.fields_made);
        self.fields_made += fields as Slot + 1;
        self.state.sunk.push(Sunk { node, blueprint, first_field, fields: vec![SlotState::EMPTY; fields] });
        (0..fields).zip(first_field..).for_each(|(number, field)| fill(self, number, field));
        let value = self.tagged(blueprint.tag(), node);
        self.hold(slot, value, Owner::Sunk);
        let needs_id = matches!(blueprint, Blueprint::Object(_)) && self.vm.life.has_destructors;
        if needs_id || fields > MOST_SUNK_FIELDS || !Pass::Sinking.is_on() {
            self.materialize(slot);
        }
    }

    /// The class of an object that is sunk.
    pub(super) fn sunk_class(&self, object: NodeId) -> Option<&'static Class> {
        if let Blueprint::Object(class) = self.state.sunk_value(object)?.blueprint { Some(class) } else { None }
    }

    /// The slot of a field, if the object is sunk.
    pub(super) fn sunk_field(&self, object: NodeId, number: usize) -> Option<Slot> {
        self.state.sunk_value(object)?.field_slots().nth(number)
    }

    /// Ends the current op with the value of a field, which has one of these tags.
    pub(super) fn finish_with_field(&mut self, field: Slot, wanted: TagSet) -> super::Done {
        let wanted = super::values::expected(self.state.slot(field).tags() & TagSet::MIXED, wanted);
        let value = (!wanted.is_empty()).then(|| self.lazily(|translator| translator.read_slot(field, wanted)))?;
        self.finish(value, self.lender(field))
    }

    /// Allocates a slot's value, if it is sunk. One of its holders gets the count, and the others borrow from that.
    pub(super) fn materialize(&mut self, slot: Slot) {
        let Some(sunk) = self.state.sunk_in(slot) else { return };
        let (node, blueprint, fields) = (sunk.node, sunk.blueprint, sunk.field_slots());
        let values: SmallVec<[Tagged; 8]> = fields.map(|field| self.give_to_heap(field)).collect();
        let (payload, holders) = (self.allocate(blueprint, &values), self.state.holders(node));
        self.state.sunk.retain(|sunk| sunk.node != node);
        // No snapshot has the slots that an op has in hand.
        let keeper = holders.iter().copied().find(|&holder| holder > DISPLACED).unwrap_or(slot);
        let value = self.tagged(blueprint.tag(), payload);
        self.hold(keeper, value, Owner::Itself);
        for holder in holders.into_iter().filter(|&holder| holder != keeper) {
            self.hold(holder, value, Owner::Slot(keeper));
        }
    }

    /// A slot has let go of a sunk value.
    pub(super) fn free_if_unheld(&mut self, node: NodeId) {
        let Some(sunk) = self.state.sunk_value(node).filter(|_| self.state.holders(node).is_empty()) else { return };
        let (fields, was_freeing) = (sunk.field_slots(), std::mem::replace(&mut self.is_freeing_in_turn, true));
        fields.for_each(|field| self.drop_slot(field));
        self.is_freeing_in_turn = was_freeing;
        self.state.sunk.retain(|sunk| sunk.node != node);
    }

    /// Allocates what is not sunk alike on all the edges.
    pub(super) fn agree_on_sunk(&mut self, edges: &mut Vec<Edge>) {
        let Some((first, others)) = edges.split_first_mut() else { return };
        others.iter_mut().for_each(|edge| edge.state.rename_like(&first.state));
        let disagreement = |edges: &[Edge]| {
            let against_first = |(number, edge): (usize, &Edge)| {
                let own = edge.state.sunk_unlike(&edges[0].state).map(|slot| (number, slot));
                own.or_else(|| Some((0, edges[0].state.sunk_unlike(&edge.state)?)))
            };
            edges.iter().enumerate().skip(1).find_map(against_first)
        };
        while let Some((number, slot)) = disagreement(edges) {
            self.resume(edges.remove(number));
            self.materialize(slot);
            self.take_edge().into_iter().for_each(|edge| edges.insert(number, edge));
        }
    }

    /// Whether any node but a constant has come to use a stand-in, which is a fault of ours.
    pub(super) fn uses_stand_in(&self) -> bool {
        let (graph, stand_ins) = (&self.builder.graph, FIRST_STAND_IN..FIRST_STAND_IN + i64::from(self.fields_made));
        let is_stand_in = |&input: &NodeId| graph.constant(input).is_some_and(|bits| stand_ins.contains(&bits));
        graph.nodes().any(|node| graph.inputs(node).iter().any(is_stand_in))
    }
}
