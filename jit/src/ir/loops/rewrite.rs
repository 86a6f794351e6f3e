//! Copying a graph, with the code that runs ahead put before each counted loop.

use super::counted::{CountedLoop, LARGEST_OFFSET, Plan, accumulation};
use crate::ir::{BlockId, Cfg, Condition, Graph, IntOp, NodeId, NodeTable, Odds, Op, Type};

/// A limit is taken for at most this far from zero, and a counter runs ahead only a margin less far, so nothing overflows.
/// Unrolling has the smaller one, whose constants fit in instructions.
const UNROLLED_WINDOW: i64 = i32::MAX as i64;
const SKIPPED_WINDOW: i64 = 1 << 61;
const MARGIN: i64 = 2 * LARGEST_OFFSET as i64;

pub fn rewrite(old: &Graph, cfg: &Cfg, loops: &[CountedLoop<'_>]) -> Graph {
    let mut rewriter = Rewriter {
        old,
        cfg,
        new: Graph::default(),
        values: old.table(None),
        controls: old.table(NodeId(0)),
        control: NodeId(0),
    };
    for block in cfg.ids() {
        match loops.binary_search_by_key(&block, |counted| counted.header) {
            Ok(index) => rewriter.run_ahead(&loops[index]),
            Err(_) => rewriter.start_block(block),
        }
        cfg.pinned(block)[1..].iter().for_each(|&node| rewriter.copy(node));
        if let Some(header) = cfg.back_edge(block) {
            let phis: Vec<NodeId> = cfg.phis(header).iter().map(|&phi| rewriter.value(phi)).collect();
            let next = rewriter.incoming(header, 1);
            rewriter.close_loop(rewriter.controls[cfg[header].head], &phis, &next);
        }
    }
    rewriter.new
}

struct Rewriter<'a> {
    old: &'a Graph,
    cfg: &'a Cfg,
    new: Graph,
    /// The latest copy of each node, as a value and as a control.
    values: NodeTable<Option<NodeId>>,
    controls: NodeTable<NodeId>,
    control: NodeId,
}

impl Rewriter<'_> {
    fn value(&mut self, node: NodeId) -> NodeId {
        self.values[node].unwrap_or_else(|| {
            let copy = match self.old.constant(node) {
                Some(bits) => self.new.add_constant(self.old.value_type(node), bits),
                None => self.add_copy(node, None),
            };
            *self.values[node].insert(copy)
        })
    }

    /// A copy with these controls, if it has any, and the copies of its operands.
    fn add_copy(&mut self, node: NodeId, control: Option<NodeId>) -> NodeId {
        let old = self.old;
        let inputs: Vec<NodeId> =
            control.into_iter().chain(old.operands(node).iter().map(|&operand| self.value(operand))).collect();
        let op = match old.op(node) {
            Op::Switch(_) => self.new.add_jump_table(old.jump_table(node).into()),
            op => op,
        };
        self.add_like(node, op, &inputs)
    }

    fn add_like(&mut self, node: NodeId, op: Op, inputs: &[NodeId]) -> NodeId {
        self.new.current_origin = self.old.origin(node);
        let copy = self.new.add(op, self.old.value_type(node), inputs);
        if !op.floats() {
            self.new.set_range(copy, self.old.range(node));
        }
        copy
    }

    fn copy(&mut self, node: NodeId) {
        self.control = self.add_copy(node, Some(self.control));
        (self.values[node], self.controls[node]) = (Some(self.control), self.control);
    }

    /// The values of a block's phis by one of its ways.
    fn incoming(&mut self, block: BlockId, way: usize) -> Vec<NodeId> {
        self.cfg.phis(block).iter().map(|&phi| self.value(self.old.operands(phi)[way])).collect()
    }

    fn start_block(&mut self, block: BlockId) {
        let (head, ways) =
            (self.cfg[block].head, self.cfg[block].predecessors.iter().filter(|&&from| from < block).count());
        let controls: Vec<NodeId> =
            self.old.inputs(head)[..ways].iter().map(|&control| self.controls[control]).collect();
        let values: Vec<Vec<NodeId>> = (0..ways).map(|way| self.incoming(block, way)).collect();
        let phis = self.start_like(block, self.old.op(head), &controls, &values);
        self.become_block(block, &phis);
    }

    /// Goes on from a new node that starts a block, and returns its phis, which are like those of an old block.
    fn start_like(&mut self, block: BlockId, op: Op, controls: &[NodeId], ways: &[Vec<NodeId>]) -> Vec<NodeId> {
        self.control = self.add_like(self.cfg[block].head, op, controls);
        let phis = self.cfg.phis(block);
        let add_phi = |(index, &phi): (usize, &NodeId)| {
            let inputs: Vec<NodeId> =
                [self.control].into_iter().chain(ways.iter().map(|values| values[index])).collect();
            self.add_like(phi, Op::Phi, &inputs)
        };
        phis.iter().enumerate().map(add_phi).collect()
    }

    /// Takes the current control for the start of an old block, with these values for its phis.
    fn become_block(&mut self, block: BlockId, phis: &[NodeId]) {
        self.controls[self.cfg[block].head] = self.control;
        self.cfg.phis(block).iter().zip(phis).for_each(|(&phi, &value)| self.values[phi] = Some(value));
    }

    fn close_loop(&mut self, header: NodeId, phis: &[NodeId], next: &[NodeId]) {
        self.new.append_input(header, self.control);
        phis.iter().zip(next).for_each(|(&phi, &value)| self.new.append_input(phi, value));
    }

    fn begin_round(&mut self, counted: &CountedLoop<'_>, phis: &[NodeId]) {
        counted.members.iter().for_each(|&node| self.values[node] = None);
        self.become_block(counted.header, phis);
    }

    fn run_ahead(&mut self, counted: &CountedLoop<'_>) {
        let header = counted.header;
        self.control = self.controls[self.old.inputs(self.cfg[header].head)[0]];
        let first = self.incoming(header, 0);
        let reached = match counted.plan {
            Plan::LayOut(rounds) => (0..rounds).fold(first, |phis, round| self.round(counted, &phis, round == 0)),
            Plan::Unroll(copies) => self.unroll(counted, first, copies),
            Plan::Skip => self.skip(counted, &first),
        };
        let phis = self.start_like(header, Op::Loop, &[self.control], &[reached]);
        self.begin_round(counted, &phis);
    }

    /// Copies the body without the tests that are decided, and returns the next values of the phis.
    fn round(&mut self, counted: &CountedLoop<'_>, phis: &[NodeId], polls: bool) -> Vec<NodeId> {
        let (old, cfg) = (self.old, self.cfg);
        self.begin_round(counted, phis);
        for &block in &counted.blocks {
            match *old.inputs(cfg[block].head) {
                _ if block == counted.header => {}
                [branch] if matches!(old.op(branch), Op::If(_)) && counted.decided.contains(&branch) => {
                    self.control = self.controls[branch];
                    self.become_block(block, &[]);
                }
                _ => self.start_block(block),
            }
            for &node in &cfg.pinned(block)[1..] {
                if !counted.decided.contains(&node) && (polls || !counted.poll.contains(&node)) {
                    self.copy(node);
                    continue;
                }
                self.controls[node] = self.control;
                if let (Op::Checked(op), &[left, right, _]) = (old.op(node), old.operands(node)) {
                    let (left, right) = (self.value(left), self.value(right));
                    self.values[node] = Some(self.binary(op, left, right));
                }
            }
        }
        self.control = self.controls[old.inputs(cfg[counted.header].head)[1]];
        self.incoming(counted.header, 1)
    }

    fn counter_in(&self, counted: &CountedLoop<'_>, phis: &[NodeId]) -> NodeId {
        phis[self.cfg.phis(counted.header).partition_point(|&phi| phi < counted.counter)]
    }

    /// The tightest limit on the side that the counter is heading for, or on the other.
    fn tightest(&mut self, counted: &CountedLoop<'_>, is_ahead: bool) -> NodeId {
        let is_upper = (counted.step > 0) == is_ahead;
        let window = if let Plan::Skip = counted.plan { SKIPPED_WINDOW } else { UNROLLED_WINDOW };
        let outwards = if is_upper { 1 } else { -1 };
        let mut tightest = self.int(outwards * (window - MARGIN));
        for limit in counted.limits.iter().filter(|limit| limit.is_upper == is_upper) {
            let [inner, outer, addend] = [-outwards * window, outwards * window, limit.addend].map(|int| self.int(int));
            let value = if let Some(value) = limit.value { self.value(value) } else { self.int(0) };
            let value = self.extreme(value, inner, !is_upper);
            let value = if limit.addend * outwards > 0 { self.extreme(value, outer, is_upper) } else { value };
            let bound = self.binary(IntOp::Add, value, addend);
            tightest = self.extreme(bound, tightest, is_upper);
        }
        tightest
    }

    /// Whether the counter comes to one value no later than to another.
    fn is_in_order(&mut self, counted: &CountedLoop<'_>, first: NodeId, second: NodeId) -> NodeId {
        let operands = if counted.step > 0 { [first, second] } else { [second, first] };
        self.new.add(Op::Compare(Condition::LessOrEqual), Type::Int, &operands)
    }

    /// Goes on where a condition holds, and returns the other control.
    fn require(&mut self, condition: NodeId) -> NodeId {
        let branch = self.new.add(Op::If(Odds::Even), Type::None, &[self.control, condition]);
        self.control = self.new.add(Op::IfTrue, Type::None, &[branch]);
        self.new.add(Op::IfFalse, Type::None, &[branch])
    }

    fn unroll(&mut self, counted: &CountedLoop<'_>, first: Vec<NodeId>, copies: i64) -> Vec<NodeId> {
        let (start, end) = (self.tightest(counted, false), self.tightest(counted, true));
        let (counter, reach) = (self.counter_in(counted, &first), self.int((copies - 1) * counted.step));
        let last = self.binary(IntOp::Subtract, end, reach);
        let tests = [self.is_in_order(counted, counter, last), self.is_in_order(counted, start, counter)];
        let [too_late, too_early] = tests.map(|test| self.require(test));

        let phis = self.start_like(counted.header, Op::Loop, &[self.control], std::slice::from_ref(&first));
        let header = self.control;
        let next = (0..copies).fold(phis.clone(), |phis, copy| self.round(counted, &phis, copy == 0));
        let goes_on = self.is_in_order(counted, self.counter_in(counted, &next), last);
        let done = self.require(goes_on);
        self.close_loop(header, &phis, &next);
        self.start_like(counted.header, Op::Merge, &[done, too_late, too_early], &[next, first.clone(), first])
    }

    /// Skips no round if any sum would overflow on the way, so that the loop gets there itself.
    fn skip(&mut self, counted: &CountedLoop<'_>, first: &[NodeId]) -> Vec<NodeId> {
        self.begin_round(counted, first);
        counted.poll.iter().for_each(|&node| self.copy(node));
        let (start, end) = (self.tightest(counted, false), self.tightest(counted, true));
        let (counter, stride, one) = (self.counter_in(counted, first), self.int(counted.step.abs()), self.int(1));
        let [near, far] = if counted.step > 0 { [counter, end] } else { [end, counter] };
        let distance = self.binary(IntOp::Subtract, far, near);
        self.control = self.new.add(Op::Divide, Type::Int, &[self.control, distance, stride]);
        let rounds = self.binary(IntOp::Add, self.control, one);

        let mut tests = vec![self.is_in_order(counted, start, counter), self.is_in_order(counted, counter, end)];
        let mut steps = Vec::new();
        for (&phi, &value) in self.cfg.phis(counted.header).iter().zip(first) {
            let (op, amount) = match accumulation(self.old, phi).filter(|_| phi != counted.counter) {
                Some((op, amount)) => (op, self.value(amount)),
                None => (IntOp::Add, self.int(counted.step)),
            };
            if phi != counted.counter && matches!(self.old.op(self.old.operands(phi)[1]), Op::Checked(_)) {
                tests.extend(self.fits(op, value, amount, rounds));
            }
            steps.push((op, value, amount));
        }
        let zero = self.int(0);
        let rounds =
            tests.into_iter().fold(rounds, |rounds, test| self.new.add(Op::Select, Type::Int, &[test, rounds, zero]));
        let advance = |(op, value, amount)| {
            let total = self.binary(IntOp::Multiply, amount, rounds);
            self.binary(op, value, total)
        };
        steps.into_iter().map(advance).collect()
    }

    /// The conditions under which an amount can be added to a value, or taken from it, so many times.
    fn fits(&mut self, op: IntOp, value: NodeId, amount: NodeId, times: NodeId) -> [NodeId; 2] {
        let (total, high) =
            (self.binary(IntOp::Multiply, amount, times), self.binary(IntOp::MultiplyHigh, amount, times));
        let (zero, top_bit) = (self.int(0), self.int(63));
        let (sign, result) = (self.binary(IntOp::ShiftRight, total, top_bit), self.binary(op, value, total));
        // Unless it has wrapped, the result lies on the side of the value that the total's sign says.
        let sides = if op == IntOp::Add { [result, value] } else { [value, result] };
        let [has_fallen, is_negative] =
            [sides, [total, zero]].map(|operands| self.new.add(Op::Compare(Condition::Less), Type::Int, &operands));
        [[high, sign], [has_fallen, is_negative]]
            .map(|operands| self.new.add(Op::Compare(Condition::Equal), Type::Int, &operands))
    }

    fn int(&mut self, int: i64) -> NodeId {
        self.new.add_constant(Type::Int, int)
    }

    fn binary(&mut self, op: IntOp, left: NodeId, right: NodeId) -> NodeId {
        self.new.add(Op::Int(op), Type::Int, &[left, right])
    }

    fn extreme(&mut self, left: NodeId, right: NodeId, is_lesser: bool) -> NodeId {
        let is_less = self.new.add(Op::Compare(Condition::Less), Type::Int, &[left, right]);
        self.new.add(Op::Select, Type::Int, &if is_lesser { [is_less, left, right] } else { [is_less, right, left] })
    }
}
