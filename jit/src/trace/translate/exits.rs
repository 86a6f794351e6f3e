//! Ways out of compiled code: guards with their snapshots, and planned leaves.

use smallvec::SmallVec;

use spoor_vm::{Tag, TagSet, layout};

use super::Translator;
use super::memory::{ENGINE, FRAME, field};
use super::slots::{Content, DISPLACED, Owner};
use super::values::Tagged;
use crate::ir::{Alias, NodeId, Op, Width};
use crate::osr::{FrameKind, InlinedFrame, Reason, SavedSlot, Snapshot, Source, SunkValue};

type Values = SmallVec<[NodeId; 64]>;

/// The sunk values of a snapshot, their nodes, and the values of their fields.
#[derive(Default)]
struct Described {
    list: Vec<SunkValue>,
    nodes: Vec<NodeId>,
    values: Values,
}

impl Translator<'_> {
    pub(super) fn unlinked_frames(&self) -> Vec<InlinedFrame> {
        let describe = |pair: &[super::Activation]| InlinedFrame {
            base: pair[1].base,
            caller_base: pair[0].base,
            caller_ip: pair[0].ip_at(pair[0].index),
            kind: pair[1].kind,
            arguments: pair[1].arguments,
        };
        let is_unlinked = |&(depth, pair): &(usize, &[super::Activation])| {
            depth >= self.state.linked_frames || pair[1].is_generator()
        };
        self.frames.windows(2).enumerate().filter(is_unlinked).map(|(_, pair)| describe(pair)).collect()
    }

    /// The state as it is, to go on from at an op of the innermost frame.
    pub(super) fn take_snapshot(&mut self, reason: Reason, next: u32) -> NodeId {
        let (blamed, current) = (self.index(), self.snapshot);
        self.move_to(next);
        let (mut slots, mut values, mut sunk) = (SmallVec::<[_; 32]>::new(), Values::new(), Described::default());
        let undefined = self.bare(Tag::Undefined);
        for (slot, state) in (0..).zip(&self.state.slots).skip(DISPLACED as usize + 1) {
            let Content::Held { mut value, mut owner, is_dirty: true } = state.content else { continue };
            if self.is_dead(slot) {
                if !state.stored.overlaps(TagSet::COUNTED) {
                    continue;
                }
                (value, owner) = (undefined, Owner::Constant);
            }
            slots.push(SavedSlot { slot, source: self.describe(value, owner, &mut values, &mut sunk) });
        }
        values.extend_from_slice(&sunk.values);
        self.move_to(blamed);
        self.snapshot = current;
        let frame = self.frame();
        let (next, blamed) = (frame.ip_at(next), frame.ip_at(if reason == Reason::Interrupt { blamed } else { next }));
        self.snapshots.push(Snapshot {
            reason,
            function: frame.function,
            base: frame.base,
            next,
            blamed,
            frames: self.unlinked_frames(),
            slots: slots.to_vec(),
            sunk: sunk.list,
        });
        self.builder.floating(Op::Snapshot(self.snapshots.len() as u32 - 1), &values)
    }

    fn describe(&self, value: Tagged, owner: Owner, values: &mut Values, sunk: &mut Described) -> Source {
        let Some(allocation) = (owner == Owner::Sunk).then(|| self.state.sunk_value(value.payload)).flatten() else {
            values.push(value.payload);
            values.extend(value.tags.single().is_none().then_some(value.tag));
            return Source::Value { tag: value.tags.single(), is_borrowed: owner != Owner::Itself };
        };
        if !sunk.nodes.contains(&value.payload) {
            let mut own_values = Values::new();
            let held = allocation.fields.iter().filter_map(|field| Some((field.value()?, field.owner())));
            let fields = held.map(|(value, owner)| self.describe(value, owner, &mut own_values, sunk)).collect();
            sunk.list.push(SunkValue { blueprint: allocation.blueprint, fields });
            sunk.nodes.push(value.payload);
            sunk.values.extend_from_slice(&own_values);
        }
        Source::Sunk(sunk.nodes.iter().take_while(|&&node| node != value.payload).count() as u32)
    }

    /// The snapshot that has the interpreter do the current op.
    pub(super) fn redo(&mut self) -> NodeId {
        self.snapshot.unwrap_or_else(|| {
            let version = self.context.observations.of(self.ip()).version;
            let snapshot = self.take_snapshot(Reason::Guard { version }, self.index());
            *self.snapshot.insert(snapshot)
        })
    }

    pub(super) fn guard(&mut self, condition: NodeId) {
        if self.builder.graph.constant(condition).is_none_or(|truth| truth == 0)
            && self.detour_unless(condition).is_none()
        {
            let snapshot = self.redo();
            self.builder.guard(condition, true, snapshot);
        }
    }

    pub(super) fn guard_not(&mut self, condition: NodeId) {
        let opposite = self.builder.not(condition);
        self.guard(opposite);
    }

    pub(super) fn guard_equal(&mut self, node: NodeId, constant: i64) {
        let is_equal = self.builder.compare_with(crate::ir::Condition::Equal, node, constant);
        self.guard(is_equal);
    }

    pub(super) fn exit(&mut self, reason: Reason) {
        let snapshot = self.take_snapshot(reason, self.index());
        self.builder.end(Op::ExitCall, snapshot);
    }

    pub(super) fn is_interrupted(&mut self) -> NodeId {
        let flag = self.word(layout::interrupt_flag());
        self.builder.load(flag, field(0, Width::Byte, Alias::VOLATILE))
    }

    /// Lets the interpreter take an interrupt between the current op and the next.
    pub(super) fn poll(&mut self, next: u32) {
        self.state.needs_poll = false;
        let (is_interrupted, snapshot) = (self.is_interrupted(), self.take_snapshot(Reason::Interrupt, next));
        self.builder.guard(is_interrupted, false, snapshot);
    }

    pub(super) fn write_link(&mut self, frame: InlinedFrame, is_compiled_call: bool) {
        let InlinedFrame { base, caller_base, caller_ip, kind, arguments } = frame;
        if kind == FrameKind::Generator {
            return self.place_generator(frame);
        }
        let words = [
            (layout::LINK_CALLER, self.frame_address(caller_base)),
            (layout::LINK_CALLER_IP, self.word(caller_ip.address())),
            (layout::LINK_ARGUMENTS, self.int(arguments)),
            (layout::LINK_RETURN_TO, self.word(kind.return_to())),
        ];
        let cell = self.stack_cell(base);
        // Called code writes its own return address.
        for &(offset, word) in &words[..words.len() - usize::from(is_compiled_call)] {
            self.builder.store(cell.address, field(cell.offset + offset, Width::Int, FRAME), word);
        }
    }

    /// Makes the frames what the interpreter would have.
    pub(super) fn flush_frames(&mut self) {
        self.forget_dead_locals();
        self.state.range().for_each(|slot| self.flush(slot));
        self.unlinked_frames().into_iter().for_each(|frame| self.write_link(frame, false));
        self.state.linked_frames = self.frames.len() - 1;
    }

    /// Hands over to the interpreter at an op of the innermost frame.
    pub(super) fn leave(&mut self, index: u32) {
        self.move_to(index);
        self.flush_frames();
        let (vm, frame, ip) =
            (self.vm_pointer(), self.frame_address(self.frame().base), self.word(self.ip().address()));
        self.builder.store(vm, field(layout::VM_FRAME, Width::Int, ENGINE), frame);
        self.builder.end(Op::Leave, ip);
    }
}
