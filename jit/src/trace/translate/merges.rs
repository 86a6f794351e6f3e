//! Making one state of several.

use spoor_vm::bytecode::Slot;
use spoor_vm::{Tag, TagSet};

use super::Translator;
use super::flow::Edge;
use super::slots::{Content, Owner, SlotState};

/// How a slot is kept where edges meet, whatever its value on each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    pub form: Form,
    pub tags: TagSet,
    pub stored: TagSet,
    pub owner: Owner,
    pub is_dirty: bool,
}

/// Each can stand in for those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// The same nodes on every edge.
    Fixed,
    Phi,
    Memory,
    /// A temporary that some edge lacks is a scalar, and is no longer wanted.
    Empty,
}

impl Shape {
    pub fn of(state: SlotState) -> Shape {
        let form = match state.content {
            Content::Empty => Form::Empty,
            Content::Memory => Form::Memory,
            Content::Held { .. } => Form::Fixed,
        };
        Shape { form, tags: state.tags(), stored: state.stored, owner: state.owner(), is_dirty: state.is_dirty() }
    }

    pub fn join(self, other: Shape) -> Shape {
        let (form, tags) = (self.form.max(other.form), self.tags | other.tags);
        match form {
            Form::Empty => Shape::of(SlotState::EMPTY),
            Form::Memory => Shape::of(SlotState { content: Content::Memory, stored: tags }),
            _ => Shape {
                form,
                tags,
                stored: self.stored | other.stored,
                owner: self.owner.join(other.owner),
                is_dirty: self.is_dirty || other.is_dirty,
            },
        }
    }

    /// As a phi, which a slot in memory can be loaded into.
    pub fn varying(self) -> Shape {
        Shape { form: if self.form == Form::Empty { Form::Empty } else { Form::Phi }, ..self }
    }
}

pub fn same_nodes(left: SlotState, right: SlotState) -> bool {
    left.value() == right.value()
}

impl Translator<'_> {
    /// Brings a slot into a shape that is at least as general as its own.
    pub(super) fn conform(&mut self, slot: Slot, shape: Shape) {
        match shape.form {
            Form::Empty => *self.slot_mut(slot) = SlotState::EMPTY,
            Form::Memory => {
                self.evict(slot);
                self.assume_in_memory(slot, shape.tags);
            }
            Form::Fixed | Form::Phi => {
                let value = self.peek_slot(slot);
                if shape.owner == Owner::Itself {
                    self.own(slot);
                }
                let content = Content::Held {
                    value: self.retag(value, shape.tags),
                    owner: shape.owner,
                    is_dirty: shape.is_dirty,
                };
                *self.slot_mut(slot) = SlotState { content, stored: shape.stored };
            }
        }
    }

    /// Goes on from where these edges meet, at the current op.
    pub(super) fn merge(&mut self, mut edges: Vec<Edge>) {
        if edges.len() <= 1 {
            self.builder.control = None;
            return edges.pop().into_iter().for_each(|edge| self.resume(edge));
        }
        edges = self.map_edges(edges, Self::forget_dead_locals);
        self.agree_on_sunk(&mut edges);
        let slots = edges.iter().map(|edge| edge.state.slots.len() as Slot).max().unwrap_or(0);
        let fields = edges[0].state.sunk.iter().flat_map(|sunk| sunk.field_slots());
        let differs = |&slot: &Slot| edges.iter().any(|edge| edge.state.slot(slot) != edges[0].state.slot(slot));
        let shapes: Vec<(Slot, Shape)> =
            (0..slots).chain(fields).filter(differs).map(|slot| (slot, common_shape(&edges, slot))).collect();
        edges = self
            .map_edges(edges, |translator| shapes.iter().for_each(|&(slot, shape)| translator.conform(slot, shape)));

        self.builder.merge(&edges.iter().map(|edge| edge.control).collect::<Vec<_>>());
        self.state = edges[0].state.clone();
        self.state.linked_frames = edges.iter().map(|edge| edge.state.linked_frames).min().unwrap_or(0);
        self.state.needs_poll = edges.iter().any(|edge| edge.state.needs_poll);
        for (slot, Shape { owner, is_dirty, .. }) in shapes {
            if let Some(values) = edges.iter().map(|edge| edge.state.slot(slot).value()).collect::<Option<Vec<_>>>() {
                self.slot_mut(slot).content = Content::Held { value: self.value_phi(&values), owner, is_dirty };
            }
        }
    }

    fn map_edges(&mut self, edges: Vec<Edge>, mut change: impl FnMut(&mut Self)) -> Vec<Edge> {
        let extend = |edge: Edge| {
            self.resume(edge);
            change(self);
            self.take_edge()
        };
        edges.into_iter().filter_map(extend).collect()
    }
}

fn common_shape(edges: &[Edge], slot: Slot) -> Shape {
    let states = || edges.iter().map(|edge| edge.state.slot(slot));
    // Loading a value whose tag is known on one edge is cheaper than storing it on the others.
    let is_worth_holding = |state: SlotState| state.is_dirty() && state.tags() != Tag::Undefined.into();
    let is_easily_loaded = |state: SlotState| state.content != Content::Memory || state.stored.single().is_some();
    let loads = states().any(is_worth_holding) && states().all(is_easily_loaded);
    let shape = |state: SlotState| if loads { Shape::of(state).varying() } else { Shape::of(state) };
    states().map(shape).reduce(Shape::join).unwrap_or(Shape::of(SlotState::EMPTY))
}
