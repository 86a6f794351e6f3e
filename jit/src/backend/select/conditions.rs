//! The tests that branches, guards and choices make.

use super::Selector;
use crate::Pass;
use crate::backend::lir::{Place, Test, TestForm};
use crate::ir::{Condition, IntOp, NodeId, Op, Type, Width};

impl Selector<'_> {
    /// The test of whether a condition holds, for the node that uses it. It takes its arguments.
    pub(super) fn test(&mut self, condition: NodeId, user: NodeId) -> Test {
        let graph = self.graph;
        let (test, left, right) = match (graph.op(condition), graph.operands(condition)) {
            (Op::Compare(test), &[left, right]) => (test, left, Some(right)),
            _ => (Condition::NotEqual, condition, None),
        };
        let is_sole_test = right.is_none() || self.notes[condition].uses == 1 || condition == user;
        let is_fusible = |node: NodeId| {
            matches!(graph.op(node), Op::Load(_))
                && (is_sole_test && self.notes[node].uses == 1)
                && self.notes[node].epoch == self.notes[user].epoch
                && Pass::Fusion.is_on()
        };
        let is_float = graph.value_type(left) == Type::Float;
        let is_swapped = !is_float
            && right.is_some_and(|right| graph.constant(left).is_some() || (is_fusible(right) && !is_fusible(left)));
        let (left, right) = if is_swapped { (right.unwrap_or(left), Some(left)) } else { (left, right) };
        let (fuses, constant) = (is_fusible(left), right.map_or(Some(0), |right| graph.constant(right)));
        let tests_zero = constant == Some(0) && matches!(test, Condition::Equal | Condition::NotEqual);
        let with_form = |form: TestForm| Test { form, condition: test, is_swapped, is_negated: false };
        let mut test = match graph.op(left) {
            Op::Int(IntOp::And) if tests_zero => {
                self.take(graph.operands(left));
                return with_form(TestForm::Bits);
            }
            // A narrow load is compared in its own width, so both sides must mean the same there, signed or not.
            Op::Load(access)
                if fuses
                    && (access.width == Width::Int || constant.is_some_and(|int| fits(int, access.width)))
                    && !is_float =>
            {
                with_form(TestForm::Memory(access.width, self.address(graph.operands(left)[0], access.offset)))
            }
            _ => {
                if let Some(form) = (tests_zero && is_sole_test).then(|| self.tested_update(left, user)).flatten() {
                    return with_form(form);
                }
                self.take(&[left]);
                with_form(if is_float { TestForm::Floats } else { TestForm::Ints })
            }
        };
        let right = right.map_or(Place::Int(0), |right| self.place(right));
        self.program.places.push(right);
        test.condition = match (test.form, test.condition) {
            (TestForm::Memory(width, _), Condition::Less) if width != Width::Int => Condition::Below,
            (TestForm::Memory(width, _), Condition::LessOrEqual) if width != Width::Int => Condition::BelowOrEqual,
            (_, condition) => condition,
        };
        test
    }

    /// A branch on a sum that has just been stored where it came from, as when a count is dropped.
    fn tested_update(&mut self, sum: NodeId, branch: NodeId) -> Option<TestForm> {
        let graph = self.graph;
        let store = graph.inputs(branch)[0];
        let (Op::If(_), Op::Store(access), &[address, stored]) =
            (graph.op(branch), graph.op(store), graph.operands(store))
        else {
            return None;
        };
        let (IntOp::Add, addend) = self.update(store, access).filter(|_| stored == sum && self.notes[sum].uses == 2)?
        else {
            return None;
        };
        self.notes[store].is_swallowed = true;
        let address = self.address(address, access.offset);
        self.take(&[addend]);
        Some(TestForm::Update(access.width, address))
    }
}

fn fits(constant: i64, width: Width) -> bool {
    width != Width::Float && (0..1 << (8 * width.bytes())).contains(&constant)
}
