//! If-conversion: a branch of even odds whose sides only pick values becomes a choice with no jump.

use super::Optimizer;
use crate::Pass;
use crate::ir::{BlockId, IntOp, NodeId, Op, Type};

/// Beyond these, doing both sides costs more than a branch that is often guessed wrong.
const MOST_CHOICES: usize = 3;
const DEPTH: u32 = 2;

pub struct Diamond {
    pub merge: BlockId,
    /// Which input of the phis comes of the condition's holding.
    true_way: usize,
    /// A checked sum or difference on the true side, and one on the other. Each is done always, of zero if need be.
    counted: [Option<NodeId>; 2],
}

impl Optimizer<'_> {
    /// Of the branch that ends the current block.
    pub(super) fn find_diamond(&self, branch: NodeId) -> Option<Diamond> {
        let (old, cfg) = (self.old, self.cfg);
        let [first, second] = cfg[self.block].successors[..] else { return None };
        let merge = *cfg[first].successors.first().filter(|_| Pass::Select.is_on())?;
        let sides = [first, second].map(|side| &cfg.pinned(side)[1..]);
        let counted = sides.iter().all(|side| side.len() <= 1).then(|| sides.map(|side| side.first().copied()))?;
        let true_way =
            [[first, second], [second, first]].iter().position(|sides| cfg[merge].predecessors[..] == *sides)?;
        let is_cheap = |values: &[NodeId]| values.iter().all(|&value| self.is_cheap(value, branch, DEPTH));
        let is_convertible = |&phi: &NodeId| match (old.value_type(phi), old.operands(phi)) {
            (Type::Int, values) => is_cheap(values),
            (_, values) => old.picks_lesser(old.operands(branch)[0], values[0], values[1]).is_some(),
        };
        let is_countable = |node: NodeId| {
            matches!(old.op(node), Op::Checked(IntOp::Add | IntOp::Subtract))
                && is_cheap(&old.operands(node)[..2])
                && is_cheap(old.operands(old.operands(node)[2]))
        };
        let phis = cfg.phis(merge);
        let is_small = phis.len() <= MOST_CHOICES
            && phis.iter().all(is_convertible)
            && counted.into_iter().flatten().all(is_countable);
        (old.op(cfg[merge].head) == Op::Merge && is_small).then_some(Diamond { merge, true_way, counted })
    }

    /// What was made before the branch is probably needed anyway.
    fn is_cheap(&self, value: NodeId, branch: NodeId, depth: u32) -> bool {
        match self.old.op(value) {
            op if value < branch || !op.floats() || self.old.inputs(value).is_empty() => true,
            Op::Int(_) | Op::Compare(_) | Op::Select if depth > 0 => {
                self.old.inputs(value).iter().all(|&input| self.is_cheap(input, branch, depth - 1))
            }
            _ => false,
        }
    }

    pub(super) fn convert_diamond(&mut self, diamond: &Diamond, condition: NodeId) {
        // Each checked operation stands for the choice between itself and the operand that it equals on the other side.
        let mut choices = Vec::new();
        for (node, is_true_side) in diamond.counted.into_iter().zip([true, false]) {
            let Some(node) = node else { continue };
            let (Op::Checked(op), &[left, right, snapshot]) = (self.old.op(node), self.old.operands(node)) else {
                continue;
            };
            let is_merged = |operand: NodeId| {
                self.cfg.phis(diamond.merge).iter().any(|&phi| self.old.operands(phi).contains(&operand))
            };
            let (kept, amount) =
                if op.commutes() && !is_merged(left) && is_merged(right) { (right, left) } else { (left, right) };
            let (amount, zero) = (self.value(amount), self.builder.int(0));
            let [then, otherwise] = if is_true_side { [amount, zero] } else { [zero, amount] };
            let operands = [self.value(kept), self.builder.select(condition, then, otherwise), self.value(snapshot)];
            self.copies[node] = Some(self.checked(op, operands[0], operands[1], |_| operands[2]));
            choices.push((if is_true_side { [node, kept] } else { [kept, node] }, node));
        }
        for phi in self.varying_phis(diamond.merge) {
            let sides = [diamond.true_way, 1 - diamond.true_way].map(|way| self.old.operands(phi)[way]);
            self.copies[phi] = Some(match choices.iter().find(|(choice, _)| *choice == sides) {
                Some(&(_, node)) => self.value(node),
                None => {
                    let [then, otherwise] = sides.map(|side| self.value(side));
                    self.builder.select(condition, then, otherwise)
                }
            });
        }
    }
}
