//! Copies a graph into a better one.
//!
//! Blocks are visited after their dominators, and each node is built anew, so it is folded against all that has been
//! learnt: constants and copies from [`sccp`], what memory holds, and which conditions and checked results dominate it.
//! What nothing needs is never copied.
//!
//! Guards are pinned, so no code motion can take one out of a loop. The graph's maker peels the first round instead: a
//! guard or a load that is invariant then meets its twin here, and goes.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::memory::{Memory, Writes};
use super::sccp::{self, Fact};
use super::{Access, BlockId, Builder, Cfg, Graph, NodeId, NodeTable, Op, Type, UnaryOp, debug_verify};

pub fn optimize(graph: &Graph) -> Graph {
    optimize_observed(graph, &mut |_, _| {})
}

/// Shows the graph after each phase, with that one's name.
pub fn optimize_observed(graph: &Graph, observe: &mut dyn FnMut(&'static str, &Graph)) -> Graph {
    observe("construction", graph);
    debug_verify(graph);
    let cfg = Cfg::new(graph);
    let mut pass = Pass {
        old: graph,
        cfg: &cfg,
        facts: sccp::propagate(graph),
        loop_writes: Writes::of_loops(graph, &cfg),
        builder: Builder::default(),
        copies: graph.table(None),
        starts: vec![None; cfg.blocks.len()],
        ends: vec![None; cfg.blocks.len()],
        block: BlockId(0),
        memory: Memory::default(),
        known: HashMap::default(),
    };
    cfg.ids().for_each(|block| pass.copy_block(block));
    debug_verify(&pass.builder.graph);
    observe("optimization", &pass.builder.graph);
    pass.builder.graph
}

type Operands = SmallVec<[NodeId; 8]>;

/// Something that holds in the blocks that one dominates.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    /// The answer is the constant one or zero.
    Truth(NodeId),
    Result(Op, NodeId, NodeId),
}

struct Pass<'a> {
    old: &'a Graph,
    cfg: &'a Cfg,
    facts: NodeTable<Fact>,
    loop_writes: Vec<Writes>,
    builder: Builder,
    copies: NodeTable<Option<NodeId>>,
    /// The control that each block after an `If` starts with, and the copy of each loop.
    starts: Vec<Option<NodeId>>,
    /// How each block ended, if it did not exit.
    ends: Vec<Option<(Option<NodeId>, Memory)>>,
    block: BlockId,
    memory: Memory,
    known: HashMap<Question, SmallVec<[(BlockId, NodeId); 1]>>,
}

impl Pass<'_> {
    fn value(&mut self, node: NodeId) -> NodeId {
        if let Some(copy) = self.copies[node] {
            return copy;
        }
        let copy = match self.facts[node] {
            Fact::Constant(bits) => self.builder.constant(self.old.value_type(node), bits),
            Fact::Same(other) if other != node => self.value(other),
            _ => {
                let operands = self.operands(node);
                let user = std::mem::replace(&mut self.builder.graph.current_origin, self.old.origin(node));
                let copy = self.builder.floating(self.old.op(node), &operands);
                self.builder.graph.current_origin = user;
                copy
            }
        };
        self.copies[node] = Some(copy);
        copy
    }

    fn operands(&mut self, node: NodeId) -> Operands {
        self.old.operands(node).iter().map(|&operand| self.value(operand)).collect()
    }

    fn recall(&self, question: Question) -> Option<NodeId> {
        let answers = self.known.get(&question)?.iter().rev().take(4);
        answers.copied().find(|&(block, _)| self.cfg.dominates(block, self.block)).map(|(_, answer)| answer)
    }

    fn learn(&mut self, question: Question, answer: NodeId) {
        if crate::Pass::Dominators.is_on() {
            self.known.entry(question).or_default().push((self.block, answer));
        }
    }

    /// A condition, or its truth if that is known here.
    fn condition(&mut self, old: NodeId) -> NodeId {
        let condition = self.value(old);
        match self.builder.plain_condition(condition) {
            (plain, false) => self.recall(Question::Truth(plain)),
            (plain, true) => self.recall(Question::Truth(plain)).map(|truth| self.builder.not(truth)),
        }
        .unwrap_or(condition)
    }

    fn assume(&mut self, old: NodeId, truth: bool) {
        let condition = self.value(old);
        let (plain, is_negated) = self.builder.plain_condition(condition);
        let truth = self.builder.int((truth != is_negated).into());
        self.learn(Question::Truth(plain), truth);
    }

    fn copy_block(&mut self, id: BlockId) {
        self.block = id;
        let block = &self.cfg[id];
        self.builder.graph.current_origin = self.old.origin(block.pinned[0]);
        self.start_block(block.pinned[0]);
        for &node in &block.pinned[1..] {
            if self.builder.control.is_none() {
                return;
            }
            self.builder.graph.current_origin = self.old.origin(node);
            self.copy_pinned(node);
        }
        if let ([header], Some(control)) = (block.successors.as_slice(), self.builder.control)
            && *header <= id
        {
            self.close_loop(*header, control);
        }
        self.ends[id.0 as usize] = Some((self.builder.control, std::mem::take(&mut self.memory)));
    }

    fn varying_phis(&self, block: BlockId) -> Operands {
        self.cfg[block].phis.iter().copied().filter(|&phi| self.facts[phi] == Fact::Same(phi)).collect()
    }

    fn start_block(&mut self, head: NodeId) {
        let (id, cfg) = (self.block, self.cfg);
        let end_of = |block: BlockId| self.ends[block.0 as usize].as_ref();
        match self.old.op(head) {
            Op::Entry => {}
            op @ (Op::IfTrue | Op::IfFalse | Op::Case(_)) => {
                self.builder.control = self.starts[id.0 as usize];
                if let Some((_, memory)) = end_of(cfg[id].predecessors[0]).filter(|_| self.builder.control.is_some()) {
                    self.memory = memory.clone();
                    if !matches!(op, Op::Case(_)) {
                        self.assume(self.old.inputs(self.old.inputs(head)[0])[1], op == Op::IfTrue);
                    }
                }
            }
            _ => self.join(),
        }
    }

    fn join(&mut self) {
        let (id, cfg) = (self.block, self.cfg);
        let (mut ways, mut controls) = (SmallVec::<[usize; 4]>::new(), Operands::new());
        for (way, predecessor) in cfg[id].predecessors.iter().enumerate() {
            let Some((Some(control), memory)) = self.ends[predecessor.0 as usize].take() else { continue };
            if ways.is_empty() {
                self.memory = memory
            } else {
                self.memory.keep_common(&memory)
            }
            ways.push(way);
            controls.push(control);
        }
        let phis = if ways.is_empty() { Operands::new() } else { self.varying_phis(id) };
        let incoming: Vec<Operands> =
            phis.iter().map(|&phi| ways.iter().map(|&way| self.value(self.old.operands(phi)[way])).collect()).collect();
        self.builder.merge(&controls);
        let header = cfg.latch(id).and_then(|_| self.builder.open_loop());
        self.starts[id.0 as usize] = header;
        self.memory.enter_loop(&self.loop_writes[id.0 as usize]);
        for (phi, values) in phis.into_iter().zip(incoming) {
            self.copies[phi] = Some(match header {
                Some(header) => self.builder.loop_phi(header, values[0]),
                None => self.builder.phi(&values),
            });
        }
    }

    fn close_loop(&mut self, block: BlockId, control: NodeId) {
        let Some(header) = self.starts[block.0 as usize] else { return };
        self.builder.graph.append_input(header, control);
        for phi in self.varying_phis(block) {
            let (copy, value) = (self.value(phi), self.value(self.old.operands(phi)[1]));
            self.builder.graph.append_input(copy, value);
        }
    }

    fn copy_pinned(&mut self, node: NodeId) {
        let (op, old_operands) = (self.old.op(node), self.old.operands(node));
        match op {
            Op::If(odds) => {
                let condition = self.condition(old_operands[0]);
                for (successor, control) in
                    self.cfg[self.block].successors.iter().zip(self.builder.branch(condition, odds))
                {
                    self.starts[successor.0 as usize] = control;
                }
            }
            Op::Switch(_) => {
                let (index, ways) = (self.value(old_operands[0]), self.old.jump_table(node));
                let controls = self.builder.switch(index, &ways[..ways.len() - 1], ways[ways.len() - 1]);
                for (successor, control) in self.cfg[self.block].successors.iter().zip(controls) {
                    self.starts[successor.0 as usize] = control;
                }
            }
            Op::Guard | Op::GuardNot => {
                let condition = self.condition(old_operands[0]);
                if self.builder.truth(condition) != Some(op == Op::Guard) {
                    let snapshot = self.value(old_operands[1]);
                    self.builder.guard(condition, op == Op::Guard, snapshot);
                    self.assume(old_operands[0], op == Op::Guard);
                }
            }
            _ => {
                let operands = self.operands(node);
                self.copies[node] = Some(self.copy_operation(op, self.old.value_type(node), &operands));
            }
        }
    }

    fn copy_operation(&mut self, op: Op, value_type: Type, operands: &[NodeId]) -> NodeId {
        match op {
            Op::Load(_) | Op::Store(_) if !crate::Pass::Loads.is_on() => {}
            Op::Load(access) => return self.load(operands[0], access),
            Op::Checked(_) | Op::Divide | Op::Remainder => return self.arithmetic(op, operands),
            Op::Store(access) if self.memory.recall(operands[0], access) == Some(operands[1]) => return operands[1],
            Op::Store(access) => self.memory.store(operands[0], access, operands[1]),
            _ => self.memory.clobber(op.writes()),
        }
        self.builder.pinned(op, value_type, operands)
    }

    fn load(&mut self, address: NodeId, access: Access) -> NodeId {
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

    fn arithmetic(&mut self, op: Op, operands: &[NodeId]) -> NodeId {
        let (left, right) = (operands[0], operands[1]);
        let question = Question::Result(op, left, right);
        // No call parts constants from their twins, as it does all other values, and no result may be carried across one.
        let is_shareable = [left, right].iter().any(|&operand| self.builder.graph.constant(operand).is_none());
        self.recall(question).filter(|_| is_shareable).unwrap_or_else(|| {
            let result = match op {
                Op::Checked(op) => self.builder.checked(op, left, right, operands[2]),
                _ => self.builder.divide(op, left, right),
            };
            self.learn(question, result);
            result
        })
    }
}
