//! Copies a graph into a better one.
//!
//! Blocks are visited after their dominators, and each node is built anew, so it is folded against all that has been
//! learnt: constants and copies from [`sccp`], what memory holds, and which conditions and checked results dominate it.
//! What nothing needs is never copied.
//!
//! Guards are pinned, so no code motion can take one out of a loop. The graph's maker peels the first round instead: a
//! guard or a load that is invariant then meets its twin here, and goes.
//!
//! Most graphs are copied once. One that is largely tight loops is copied again, with the ranges that the first pass has
//! found for its phis, and a third time if [`loops`] has then unrolled any.

mod conditions;
mod diamonds;
mod induction;
mod memory;
mod sccp;

use foldhash::HashMap;
use memory::{LoopWrites, Memory};
use sccp::Fact;
use smallvec::SmallVec;

use super::{Access, BlockId, Builder, Cfg, Graph, IntOp, NodeId, NodeTable, Odds, Op, Range, Type, UnaryOp};
use super::{debug_verify, loops};
use crate::Pass;

pub fn optimize(graph: &Graph) -> Graph {
    optimize_observed(graph, &mut |_, _| {})
}

/// Shows the graph after each phase, with that one's name.
pub fn optimize_observed(graph: &Graph, observe: &mut dyn FnMut(&'static str, &Graph)) -> Graph {
    let mut finish = |phase: &'static str, graph: &Graph| {
        observe(phase, graph);
        debug_verify(graph);
    };
    finish("construction", graph);
    let cfg = Cfg::new(graph);
    let is_loopy = loops::are_worth_more_passes(graph, &cfg);
    let mut graph = copy(graph, &cfg, !is_loopy);
    finish("optimization", &graph);
    if is_loopy {
        graph = copy(&graph, &Cfg::new(&graph), true);
        finish("ranges", &graph);
        if let Some(unrolled) = loops::run_ahead(&graph) {
            finish("unrolling", &unrolled);
            graph = copy(&unrolled, &Cfg::new(&unrolled), true);
            finish("cleanup", &graph);
        }
    }
    graph
}

fn copy(graph: &Graph, cfg: &Cfg, expands_division: bool) -> Graph {
    let mut optimizer = Optimizer {
        old: graph,
        cfg,
        expands_division,
        facts: sccp::propagate(graph, cfg),
        loop_writes: LoopWrites::new(graph, cfg),
        builder: Builder::with_capacity(graph.size()),
        copies: graph.table(None),
        edges: cfg.ids().map(|_| None).collect(),
        spares: Vec::new(),
        open_loops: HashMap::default(),
        block: BlockId(0),
        memory: Memory::default(),
        conditions: conditions::Conditions::default(),
        results: HashMap::default(),
    };
    cfg.ids().for_each(|block| optimizer.copy_block(block));
    optimizer.builder.graph
}

type Operands = SmallVec<[NodeId; 16]>;

/// A control of the new graph, with what memory holds there.
type Edge = (NodeId, Memory);

/// Each with the block that has it.
type Results = SmallVec<[(BlockId, NodeId); 2]>;

/// The new header, and each new phi with the range of its first value.
type OpenLoop = (NodeId, Vec<(NodeId, Range)>);

struct Optimizer<'a> {
    old: &'a Graph,
    cfg: &'a Cfg,
    expands_division: bool,
    facts: Option<NodeTable<Fact>>,
    loop_writes: LoopWrites,
    builder: Builder,
    copies: NodeTable<Option<NodeId>>,
    /// Until a block is copied, how it starts, unless its ways merge; afterwards, how it ends, if that is in a merge.
    edges: Vec<Option<Edge>>,
    open_loops: HashMap<u32, OpenLoop>,
    /// The old one that is being copied.
    block: BlockId,
    memory: Memory,
    /// States that are done with.
    spares: Vec<Memory>,
    conditions: conditions::Conditions,
    /// Of pinned arithmetic.
    results: HashMap<(Op, NodeId, NodeId), Results>,
}

impl Optimizer<'_> {
    #[inline]
    fn value(&mut self, node: NodeId) -> NodeId {
        self.copies[node].unwrap_or_else(|| self.copy_floating(node))
    }

    fn copy_floating(&mut self, node: NodeId) -> NodeId {
        let fact = self.old.constant(node).map(Fact::Constant).or_else(|| Some(self.facts.as_ref()?[node]));
        let copy = match fact {
            Some(Fact::Constant(bits)) => self.builder.constant(self.old.value_type(node), bits),
            Some(Fact::Same(other)) if other != node => self.value(other),
            _ => {
                let mut operands = Operands::new();
                self.old.inputs(node).iter().for_each(|&operand| operands.push(self.value(operand)));
                let user = std::mem::replace(&mut self.builder.graph.current_origin, self.old.origin(node));
                let copy = self.builder.floating(self.old.op(node), &operands);
                self.builder.graph.current_origin = user;
                copy
            }
        };
        self.copies[node] = Some(copy);
        copy
    }

    fn copy_block(&mut self, id: BlockId) {
        self.block = id;
        let (cfg, head) = (self.cfg, self.cfg[id].head);
        self.builder.graph.current_origin = self.old.origin(head);
        self.start_block(head);
        for &node in &cfg.pinned(id)[1..] {
            if self.builder.control.is_none() {
                return;
            }
            self.builder.graph.current_origin = self.old.origin(node);
            self.copy_pinned(node);
        }
        match (self.builder.control, cfg.back_edge(id)) {
            (Some(control), Some(header)) => self.close_loop(header, control),
            (control, _) => {
                self.edges[id.0 as usize] = control.map(|control| (control, std::mem::take(&mut self.memory)))
            }
        }
    }

    fn varying_phis(&self, block: BlockId) -> Operands {
        let varies = |&phi: &NodeId| self.facts.as_ref().is_none_or(|facts| facts[phi] == Fact::Same(phi));
        self.cfg.phis(block).iter().copied().filter(varies).collect()
    }

    fn start_block(&mut self, head: NodeId) {
        let op = self.old.op(head);
        match self.edges[self.block.0 as usize].take() {
            Some((control, memory)) => {
                (self.builder.control, self.memory) = (Some(control), memory);
                if let Op::IfTrue | Op::IfFalse = op {
                    let condition = self.value(self.old.inputs(self.old.inputs(head)[0])[1]);
                    self.assume(condition, op == Op::IfTrue);
                }
            }
            None if matches!(op, Op::Merge | Op::Loop) => self.join(),
            None if op == Op::Entry => {}
            None => self.builder.control = None,
        }
    }

    fn join(&mut self) {
        let (id, cfg) = (self.block, self.cfg);
        let (mut ways, mut controls) = (SmallVec::<[usize; 8]>::new(), Operands::new());
        for (way, &predecessor) in cfg[id].predecessors.iter().enumerate().filter(|&(_, &block)| block < id) {
            let Some((control, memory)) = self.edges[predecessor.0 as usize].take() else { continue };
            if ways.is_empty() {
                self.memory = memory;
            } else {
                self.memory.keep_common(&memory);
                self.spares.push(memory);
            }
            ways.push(way);
            controls.push(control);
        }
        self.builder.merge(&controls);
        let header = cfg.latch(id).and_then(|_| self.builder.open_loop());
        let (mut values, mut loop_phis) = (Operands::new(), Vec::new());
        for phi in if ways.is_empty() { Operands::new() } else { self.varying_phis(id) } {
            values.clear();
            ways.iter().for_each(|&way| values.push(self.value(self.old.operands(phi)[way])));
            let range = self.incoming_range(&ways, &values);
            let copy = match header {
                Some(header) => self.builder.loop_phi(header, values[0]),
                None => self.builder.phi(&values),
            };
            self.copies[phi] = Some(copy);
            if header.is_some() {
                self.builder.bound(copy, self.old.range(phi));
                self.bound_by_trend(phi, copy, range);
                loop_phis.push((copy, range));
            } else if copy != values[0] {
                self.builder.bound(copy, range.narrowed(self.old.range(phi)));
            }
        }
        if let Some(header) = header {
            self.open_loops.insert(id.0, (header, loop_phis));
            self.memory.enter_loop(&self.loop_writes, id);
            self.assume_loop_test(id);
        }
    }

    /// Of values that come into the current block by these ways.
    fn incoming_range(&mut self, ways: &[usize], values: &[NodeId]) -> Range {
        let id = self.block;
        let ranges = ways.iter().zip(values).map(|(&way, &value)| {
            self.block = self.cfg[id].predecessors[way];
            self.range(value)
        });
        let range = ranges.reduce(Range::union).unwrap_or(Range::ANY);
        self.block = id;
        range
    }

    fn close_loop(&mut self, block: BlockId, control: NodeId) {
        let Some((header, phis)) = self.open_loops.remove(&block.0) else { return };
        self.builder.graph.append_input(header, control);
        for (phi, &(copy, _)) in self.varying_phis(block).into_iter().zip(&phis) {
            let value = self.value(self.old.operands(phi)[1]);
            self.builder.graph.append_input(copy, value);
        }
        self.bound_by_inputs(&phis);
    }

    /// Hands each successor its control.
    fn fork(&mut self, controls: &[Option<NodeId>]) {
        let mut ways = self.cfg[self.block]
            .successors
            .iter()
            .zip(controls)
            .filter_map(|(block, control)| Some((block, (*control)?)));
        let first = ways.next();
        ways.for_each(|(block, control)| {
            self.edges[block.0 as usize] = Some((control, self.memory.copy(self.spares.pop())))
        });
        if let Some((block, control)) = first {
            self.edges[block.0 as usize] = Some((control, std::mem::take(&mut self.memory)));
        }
    }

    fn copy_branch(&mut self, node: NodeId, odds: Odds) {
        let mut condition = self.value(self.old.operands(node)[0]);
        if let Some(truth) = self.truth(condition) {
            condition = self.builder.int(truth.into());
        } else if let Some(diamond) = (odds == Odds::Even).then(|| self.find_diamond(node)).flatten() {
            self.convert_diamond(&diamond, condition);
            let edge = self.builder.control.take().map(|control| (control, std::mem::take(&mut self.memory)));
            return self.edges[diamond.merge.0 as usize] = edge;
        }
        let controls = self.builder.branch(condition, odds);
        self.fork(&controls);
    }

    fn copy_guard(&mut self, old_condition: NodeId, expected: bool, old_snapshot: NodeId) {
        let condition = self.value(old_condition);
        let truth = self.truth(condition);
        if truth != Some(expected) {
            let snapshot = self.value(old_snapshot);
            if truth.is_some() {
                return self.builder.end(Op::ExitCall, snapshot);
            }
            self.builder.guard(condition, expected, snapshot);
            self.assume(condition, expected);
        }
    }

    fn copy_pinned(&mut self, node: NodeId) {
        let (op, before) = (self.old.op(node), self.builder.control);
        let copy = match (op, self.old.operands(node)) {
            (Op::If(odds), _) => return self.copy_branch(node, odds),
            (Op::Switch(_), &[index]) => {
                let (index, ways) = (self.value(index), self.old.jump_table(node));
                let controls = self.builder.switch(index, &ways[..ways.len() - 1], ways[ways.len() - 1]);
                return self.fork(&controls);
            }
            (Op::Guard | Op::GuardNot, &[condition, snapshot]) => {
                return self.copy_guard(condition, op == Op::Guard, snapshot);
            }
            (Op::Checked(op), &[left, right, snapshot]) => {
                let (left, right) = (self.value(left), self.value(right));
                self.checked(op, left, right, |optimizer| optimizer.value(snapshot))
            }
            (Op::Divide | Op::Remainder, &[left, right]) => {
                let (left, right) = (self.value(left), self.value(right));
                self.divide(op, left, right)
            }
            (Op::Load(access), &[address]) if Pass::Loads.is_on() => self.load(address, access),
            (Op::Store(access), &[address, value]) if Pass::Loads.is_on() => return self.store(address, access, value),
            (_, old_operands) => {
                let mut operands = Operands::new();
                old_operands.iter().for_each(|&operand| operands.push(self.value(operand)));
                self.memory.clobber(op.writes());
                self.builder.pinned(op, self.old.value_type(node), &operands)
            }
        };
        self.copies[node] = Some(copy);
        // A node that was there before is also used where nothing was known of this one.
        if self.builder.control == Some(copy) && before != Some(copy) {
            self.builder.bound(copy, self.old.range(node));
        } else if self.builder.graph.value_type(copy) == Type::Int {
            self.narrow(copy, self.old.range(node));
        }
    }

    fn load(&mut self, old_address: NodeId, access: Access) -> NodeId {
        let address = self.value(old_address);
        let Some(known) = self.memory.recall(address, access) else {
            let value = self.builder.load(address, access);
            self.memory.learn(address, access, value);
            return value;
        };
        match (self.builder.graph.value_type(known), access.width.value_type()) {
            (Type::Float, Type::Int) => self.builder.unary(UnaryOp::FloatToBits, known),
            (Type::Int, Type::Float) => self.builder.unary(UnaryOp::BitsToFloat, known),
            _ => known,
        }
    }

    fn store(&mut self, old_address: NodeId, access: Access, old_value: NodeId) {
        let (address, value) = (self.value(old_address), self.value(old_value));
        if self.memory.recall(address, access) != Some(value) {
            self.memory.store(address, access, value);
            self.builder.store(address, access, value);
        }
    }

    /// The result of the same pinned arithmetic above, or else a new one, of which its operands' ranges tell.
    fn share(
        &mut self,
        op: Op,
        left: NodeId,
        right: NodeId,
        make: impl FnOnce(&mut Self, Range, Range) -> NodeId,
    ) -> NodeId {
        // No call parts constants from their twins, as it does all other values, and no result may be carried across one.
        let is_shareable = Pass::Dominators.is_on()
            && [left, right].iter().any(|&operand| self.builder.graph.constant(operand).is_none());
        let mut earlier = self.results.get(&(op, left, right)).into_iter().flatten().rev().take(4);
        if let Some(&(_, result)) = earlier.find(|&&(block, _)| self.cfg.dominates(block, self.block)) {
            return result;
        }
        let (ranges, size) = ([left, right].map(|operand| self.range(operand)), self.builder.graph.size());
        let (result, range) = (make(self, ranges[0], ranges[1]), Range::of_binary(op, ranges[0], ranges[1]));
        if result.0 as usize >= size {
            self.builder.bound(result, range);
        }
        self.narrow(result, range);
        if is_shareable {
            self.results.entry((op, left, right)).or_default().push((self.block, result));
        }
        result
    }

    fn checked(
        &mut self,
        op: IntOp,
        left: NodeId,
        right: NodeId,
        snapshot: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        self.share(Op::Checked(op), left, right, |optimizer, left_range, right_range| {
            if Range::without_overflow(op, left_range, right_range).is_some() {
                return optimizer.builder.binary(op, left, right);
            }
            let snapshot = snapshot(optimizer);
            optimizer.builder.checked(op, left, right, snapshot)
        })
    }

    fn divide(&mut self, op: Op, left: NodeId, right: NodeId) -> NodeId {
        self.share(op, left, right, |optimizer, dividend, divisor| match divisor.single() {
            _ if op == Op::Remainder && dividend.is_natural() && dividend.high < divisor.low => left,
            Some(divisor @ 1..) if optimizer.expands_division && Pass::Division.is_on() => {
                let result = optimizer.builder.divide_by_constant(op, left, dividend, divisor);
                // Its parts hide its range, which holds everywhere if the dividend's does.
                if dividend == optimizer.builder.range(left) {
                    let range = Range::of_binary(op, dividend, Range::exactly(divisor));
                    optimizer.builder.graph.set_range(result, optimizer.builder.range(result).narrowed(range));
                }
                result
            }
            _ => optimizer.builder.divide(op, left, right),
        })
    }
}
