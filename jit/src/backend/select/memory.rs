//! Addresses, and changing memory in place.

use super::Selector;
use crate::Pass;
use crate::backend::lir::{Address, Kind, Place};
use crate::ir::{Access, IntOp, NodeId, Op, Width};

impl Selector<'_> {
    /// An index without the shift that an address can do, and that shift.
    #[inline]
    pub fn scaled(&self, node: NodeId) -> Option<(NodeId, u8)> {
        let shifted = self.graph.with_constant(node, IntOp::ShiftLeft);
        shifted.filter(|(_, shift)| (1..=3).contains(shift)).map(|(index, shift)| (index, shift as u8))
    }

    /// Takes the base and the index.
    pub fn address(&mut self, node: NodeId, offset: i32) -> Address {
        let (sum, displacement) = self.split_offset(node);
        let (base, index) = match self.graph.matches(sum, Op::Int(IntOp::Add)) {
            Some([left, right]) if self.scaled(left).is_some() => (right, Some(left)),
            Some([left, right]) if self.graph.constant(right).is_none() => (left, Some(right)),
            _ => (sum, None),
        };
        self.take(&[base]);
        let (index, shift) = index.map_or((Place::Int(0), 0), |index| {
            let (index, shift) = self.scaled(index).unwrap_or((index, 0));
            (self.place(index), shift)
        });
        self.program.places.push(index);
        Address { shift, displacement: displacement + offset }
    }

    /// Whether a value is what a store's place holds just before it.
    fn is_old_value(&self, value: NodeId, store: NodeId, access: Access) -> bool {
        self.graph.op(value) == Op::Load(access)
            && self.graph.operands(value)[0] == self.graph.operands(store)[0]
            && self.notes[value].epoch == self.notes[store].epoch
            && Pass::Fusion.is_on()
    }

    /// The operation by which a store changes its place, and the other operand, if nothing else needs the old value.
    pub(super) fn update(&self, store: NodeId, access: Access) -> Option<(IntOp, NodeId)> {
        use IntOp::*;
        let value = self.graph.operands(store)[1];
        let (Op::Int(op @ (Add | Subtract | And | Or | Xor)), Width::Word | Width::Int) =
            (self.graph.op(value), access.width)
        else {
            return None;
        };
        let is_old = |operand: NodeId| self.notes[operand].uses == 1 && self.is_old_value(operand, store, access);
        match *self.graph.operands(value) {
            [left, right] if is_old(left) => Some((op, right)),
            [left, right] if is_old(right) && op.commutes() => Some((op, left)),
            _ => None,
        }
    }

    pub(super) fn store(&mut self, store: NodeId, access: Access) -> Option<Kind> {
        let [address, value] = self.graph.matches(store, Op::Store(access))?;
        if self.is_old_value(value, store, access) {
            return None;
        }
        let update = self.update(store, access).filter(|_| self.notes[value].uses == 1);
        let address = self.address(address, access.offset);
        self.take(&[update.map_or(value, |(_, operand)| operand)]);
        Some(update.map_or(Kind::Store(access.width, address), |(op, _)| Kind::Update(op, access.width, address)))
    }
}
