//! Finding a loop's counter, the tests that it decides, and what is best done about them.

use crate::Pass;
use crate::ir::{Alias, BlockId, Cfg, Condition, Graph, IntOp, NodeId, NodeTable, Op, Type};

/// Steps and offsets are below this, so that no sum of them with a counter inside its window overflows.
pub const LARGEST_OFFSET: u64 = 1 << 24;
/// In operations: how large a loop may grow by unrolling, and by being laid out whole.
const MOST_UNROLLED: usize = 64;
const MOST_LAID_OUT: usize = 240;
const MOST_ROUNDS_LAID_OUT: i64 = 7;

/// The counter must be at most, or at least, an invariant value plus a constant.
#[derive(Clone, Copy)]
pub struct Limit {
    pub value: Option<NodeId>,
    pub addend: i64,
    pub is_upper: bool,
}

pub enum Plan {
    /// Do so many rounds, which are all but the last, with no loop.
    LayOut(i64),
    /// Do so many rounds in each of a new loop's.
    Unroll(i64),
    /// Work out the values of the last round.
    Skip,
}

pub struct CountedLoop<'a> {
    pub header: BlockId,
    /// With the blocks beside it that do nothing but exit, in order.
    pub blocks: Vec<BlockId>,
    /// The nodes whose values can differ between rounds.
    pub members: &'a [NodeId],
    pub counter: NodeId,
    pub step: i64,
    /// While the counter keeps within the limits, these branches stay in the loop, these guards hold, and these checked
    /// operations do not overflow.
    pub limits: Vec<Limit>,
    pub decided: Vec<NodeId>,
    /// The load and the guard with which the header watches volatile memory, if the loop cannot write that itself. They
    /// need not be done in every round.
    pub poll: &'a [NodeId],
    pub plan: Plan,
}

struct Analysis<'a> {
    graph: &'a Graph,
    cfg: &'a Cfg,
    earliest: &'a NodeTable<BlockId>,
    header: BlockId,
    counter: NodeId,
}

/// The operation that takes a phi to its next value, and its other operand.
pub fn accumulation(graph: &Graph, phi: NodeId) -> Option<(IntOp, NodeId)> {
    let next = graph.operands(phi)[1];
    let (Op::Int(op @ (IntOp::Add | IntOp::Subtract)) | Op::Checked(op @ (IntOp::Add | IntOp::Subtract))) =
        graph.op(next)
    else {
        return None;
    };
    match *graph.operands(next) {
        [left, amount, ..] if left == phi => Some((op, amount)),
        [amount, right, ..] if right == phi && op.commutes() => Some((op, amount)),
        _ => None,
    }
}

impl<'a> CountedLoop<'a> {
    pub fn analyse(
        graph: &'a Graph,
        cfg: &'a Cfg,
        earliest: &'a NodeTable<BlockId>,
        header: BlockId,
        members: &'a [NodeId],
    ) -> Option<CountedLoop<'a>> {
        let is_small = members.len() <= 4 * MOST_LAID_OUT;
        let mut counters = cfg.phis(header).iter().filter(|_| is_small);
        counters.find_map(|&counter| Analysis { graph, cfg, earliest, header, counter }.run(members))
    }
}

impl<'a> Analysis<'a> {
    fn is_inside(&self, block: BlockId) -> bool {
        self.cfg[block].loop_header == Some(self.header)
    }

    fn is_invariant(&self, node: NodeId) -> bool {
        !self.is_inside(self.earliest[node])
    }

    /// How far a value is from the counter.
    fn offset(&self, mut node: NodeId) -> Option<i64> {
        let mut total = 0i64;
        while node != self.counter {
            let (inner, offset) = self.graph.split_offset(node).filter(|_| !self.is_invariant(node))?;
            (node, total) = (inner, total.checked_add(offset).filter(|total| total.unsigned_abs() < LARGEST_OFFSET)?);
        }
        Some(total)
    }

    /// Limits that give a condition this truth. A counter that must not meet a value is kept short of it, if it has a step.
    fn limits_for(&self, condition: NodeId, truth: bool, step: Option<i64>) -> Option<Vec<Limit>> {
        let (plain, is_negated) = self.graph.plain_condition(condition);
        let (test, left, right) = match (self.graph.op(plain), self.graph.operands(plain)) {
            (Op::Compare(test), &[left, right]) if self.graph.value_type(left) == Type::Int => {
                (test, Some(left), Some(right))
            }
            _ => (Condition::NotEqual, Some(plain), None),
        };
        let (test, swaps) = if truth != is_negated { (test, false) } else { test.opposite() };
        let (left, right) = if swaps { (right, left) } else { (left, right) };
        let (offset, value, is_on_left) = match left.and_then(|left| self.offset(left)) {
            Some(offset) => (offset, right, true),
            None => (self.offset(right?)?, left, false),
        };
        let limit =
            |is_upper: bool, gap: i64| Limit { value, addend: if is_upper { -gap } else { gap } - offset, is_upper };
        let natural = Limit { value: None, addend: -offset, is_upper: false };
        match test {
            _ if value.is_some_and(|value| !self.is_invariant(value)) => None,
            Condition::Less => Some(vec![limit(is_on_left, 1)]),
            Condition::LessOrEqual => Some(vec![limit(is_on_left, 0)]),
            Condition::Below if is_on_left => Some(vec![limit(true, 1), natural]),
            Condition::BelowOrEqual if is_on_left => Some(vec![limit(true, 0), natural]),
            Condition::NotEqual => Some(vec![limit(step? > 0, 1)]),
            _ => None,
        }
    }

    fn run(&self, members: &'a [NodeId]) -> Option<CountedLoop<'a>> {
        let (graph, cfg) = (self.graph, self.cfg);
        let step = self.offset(graph.operands(self.counter)[1]).filter(|&step| step != 0)?;
        let (mut blocks, mut limits, mut decided) = (Vec::new(), Vec::new(), Vec::new());
        for block in members.iter().filter(|&&node| graph.op(node).starts_block()).map(|&head| cfg.block_of[head]) {
            blocks.push(block);
            let (last, successors) = (cfg[block].last, &cfg[block].successors);
            for (way, &outside) in successors.iter().enumerate().filter(|&(_, &successor)| !self.is_inside(successor)) {
                let is_branch = matches!(graph.op(last), Op::If(_));
                if let Some(found) =
                    is_branch.then(|| self.limits_for(graph.operands(last)[0], way != 0, Some(step))).flatten()
                {
                    limits.extend(found);
                    decided.push(last);
                } else if cfg.pinned(outside).len() == 2 && graph.op(cfg[outside].last) == Op::ExitCall {
                    blocks.push(outside);
                } else {
                    return None;
                }
            }
        }
        blocks.sort_unstable();
        limits.iter().find(|limit| limit.is_upper == (step > 0))?;
        let (header, counter, poll) = (self.header, self.counter, self.poll(members));
        let counted = CountedLoop { header, blocks, members, counter, step, limits, decided, poll, plan: Plan::Skip };
        self.plan(counted)
    }

    fn poll(&self, members: &[NodeId]) -> &'a [NodeId] {
        let graph = self.graph;
        let Some(poll @ &[load, guard]) = self.cfg.pinned(self.header).get(1..3) else { return &[] };
        let is_poll = matches!(graph.op(load), Op::Load(access) if access.alias == Alias::VOLATILE)
            && self.is_invariant(graph.operands(load)[0])
            && matches!(graph.op(guard), Op::Guard | Op::GuardNot)
            && graph.operands(guard)[0] == load;
        let interferes = |&node: &NodeId| {
            matches!(graph.op(node), Op::Call(_))
                || graph.op(node).writes().has(Alias::VOLATILE)
                || (node != guard && graph.operands(node).contains(&load))
        };
        if is_poll && !members.iter().any(interferes) { poll } else { &[] }
    }

    /// How many rounds are followed by another, if that is known.
    fn known_rounds(&self, counted: &CountedLoop<'_>) -> Option<i64> {
        let first = i128::from(self.graph.constant(self.graph.operands(self.counter)[0])?);
        let rounds = |limit: &Limit| {
            let value = limit.value.map_or(Some(0), |value| self.graph.constant(value))?;
            let room = (i128::from(value) + i128::from(limit.addend) - first) * if limit.is_upper { 1 } else { -1 };
            Some(match room {
                ..0 => 0,
                _ if limit.is_upper != (counted.step > 0) => i64::MAX,
                _ => (room / i128::from(counted.step.abs()) + 1).try_into().unwrap_or(i64::MAX),
            })
        };
        let fewest = counted.limits.iter().try_fold(i64::MAX, |fewest, limit| Some(rounds(limit)?.min(fewest)));
        fewest.filter(|_| first.unsigned_abs() < 1 << 61)
    }

    fn plan(&self, mut counted: CountedLoop<'a>) -> Option<CountedLoop<'a>> {
        let graph = self.graph;
        let size = |counted: &CountedLoop<'_>| {
            let is_free = |node: NodeId| {
                matches!(graph.op(node), Op::Phi | Op::Snapshot(_) | Op::Compare(_) | Op::Int(IntOp::ShiftLeft))
                    || graph.op(node).starts_block()
                    || counted.decided.contains(&node)
                    || counted.poll.contains(&node)
            };
            counted.members.iter().filter(|&&node| !is_free(node)).count()
        };
        // A call is seldom worth copying, and no value may be kept across one of compiled code.
        let is_call = |&node: &NodeId| matches!(graph.op(node), Op::Call(_) | Op::CallCompiled(_));
        let calls = counted.members.iter().filter(|node| is_call(node)).map(|&node| graph.op(node));
        let has_calls = calls.clone().next().is_some();
        if calls.clone().any(|op| matches!(op, Op::CallCompiled(_))) {
            return None;
        }
        if let Some(rounds) = self.known_rounds(&counted).filter(|&rounds| rounds <= MOST_ROUNDS_LAID_OUT) {
            let fits = rounds > 0 && size(&counted) * rounds as usize <= MOST_LAID_OUT && Pass::Unroll.is_on();
            return fits.then_some(CountedLoop { plan: Plan::LayOut(rounds), ..counted });
        }
        for &node in counted.members {
            let limits = match graph.op(node) {
                op @ (Op::Guard | Op::GuardNot) => self.limits_for(graph.operands(node)[0], op == Op::Guard, None),
                Op::Checked(_) => self.offset(node).map(|_| Vec::new()),
                _ => None,
            };
            counted.decided.extend(limits.is_some().then_some(node));
            counted.limits.extend(limits.into_iter().flatten());
        }
        if self.only_counts(&counted) && Pass::Counting.is_on() {
            return Some(counted);
        }
        let copies = [4, 2].into_iter().find(|copies| copies * size(&counted) <= MOST_UNROLLED)?;
        (!has_calls && Pass::Unroll.is_on()).then_some(CountedLoop { plan: Plan::Unroll(copies as i64), ..counted })
    }

    fn only_counts(&self, counted: &CountedLoop<'_>) -> bool {
        let (graph, phis) = (self.graph, self.cfg.phis(self.header));
        let is_linear = |&phi: &NodeId| {
            phi == self.counter || accumulation(graph, phi).is_some_and(|(_, amount)| self.is_invariant(amount))
        };
        let is_idle = |node: &NodeId| match graph.op(*node) {
            op if !op.is_pinned() || op.starts_block() || matches!(op, Op::Load(_)) => true,
            Op::Checked(_) if phis.iter().any(|&phi| graph.operands(phi)[1] == *node) => true,
            _ => counted.decided.contains(node) || counted.poll.contains(node),
        };
        phis.iter().all(is_linear) && counted.members.iter().all(is_idle)
    }
}
