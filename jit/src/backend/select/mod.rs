//! Instruction selection by maximal munch.
//!
//! Blocks and nodes are walked backwards. Each instruction swallows as much of the tree below it as it can (an address, a
//! comparison, a load that is only compared) and asks for the leaves; a node that nothing has asked for is left out. The
//! patterns here are those that any CPU gains by, and each may try its own first.

mod conditions;
mod memory;

use super::Cpu;
use super::lir::{Entry, Instruction, Kind, Phi, Place, Program, Snapshot, Span, ValueId};
use crate::Pass;
use crate::ir::{self, Aliases, Cfg, Graph, Groups, IntOp, NodeId, NodeTable, Op, Range, Type};

pub fn select(graph: &Graph, cfg: &Cfg, cpu: &dyn Cpu) -> Program {
    let schedule = ir::schedule(graph, cfg);
    let (blocks, size) = (cfg.blocks.len(), schedule.items.len());
    let program = Program {
        instructions: Groups::with_capacity(blocks, size),
        phis: Groups::with_capacity(blocks, 0),
        places: Vec::with_capacity(3 * size),
        snapshots: Vec::with_capacity(size / 8),
        entries: Vec::with_capacity(size),
        jump_tables: graph.jump_tables().to_vec(),
        is_float: Vec::with_capacity(size),
    };
    let mut selector = Selector { graph, cpu, program, notes: graph.table(Notes::default()) };
    // Phis come first, since a back edge asks for nodes that the walk would already have passed.
    cfg.ids().fold(0, |epoch, block| selector.survey(&schedule[block.0], block.0, epoch + 1));
    for block in cfg.ids().rev() {
        schedule[block.0].iter().rev().for_each(|&node| selector.instruction(node));
        selector.program.instructions.close();
    }
    selector.program.instructions.reverse();
    selector.program
}

/// Of a node.
#[derive(Clone, Copy, Default)]
struct Notes {
    /// Its value or its snapshot, once it has been asked for.
    index: Option<u32>,
    uses: u32,
    block: u32,
    /// Equal for two nodes of a block with no write between them.
    epoch: u32,
    /// Whether anything but snapshots uses it.
    is_computed: bool,
    /// Whether it is a store that a later instruction does.
    is_swallowed: bool,
}

pub struct Selector<'a> {
    pub graph: &'a Graph,
    cpu: &'a dyn Cpu,
    program: Program,
    notes: NodeTable<Notes>,
}

impl Selector<'_> {
    /// Takes the notes on a block and makes its phis, and returns its last epoch.
    fn survey(&mut self, nodes: &[NodeId], block: u32, mut epoch: u32) -> u32 {
        let graph = self.graph;
        for &node in nodes {
            let (op, operands) = (graph.op(node), graph.operands(node));
            for &operand in operands {
                self.notes[operand].uses += 1;
                self.notes[operand].is_computed |= !matches!(op, Op::Snapshot(_));
            }
            (self.notes[node].block, self.notes[node].epoch) = (block, epoch);
            epoch += u32::from(op.writes() != Aliases::NONE);
            if op == Op::Phi {
                let start = self.program.places.len();
                self.take(operands);
                let phi = Phi { result: self.value(node), inputs: Span::since(start, &self.program.places) };
                self.program.phis.items.push(phi);
            }
        }
        self.program.phis.close();
        epoch
    }

    #[inline]
    fn value(&mut self, node: NodeId) -> ValueId {
        ValueId(*self.notes[node].index.get_or_insert_with(|| {
            self.program.is_float.push(self.graph.value_type(node) == Type::Float);
            self.program.is_float.len() as u32 - 1
        }))
    }

    /// A node without any small constant that is added to it, and that constant.
    #[inline]
    fn split_offset(&self, node: NodeId) -> (NodeId, i32) {
        match self.graph.with_constant(node, IntOp::Add) {
            Some((inner, offset)) if offset.unsigned_abs() < 1 << 29 => (inner, offset as i32),
            _ => (node, 0),
        }
    }

    #[inline]
    fn place(&mut self, node: NodeId) -> Place {
        match (self.graph.constant(node), self.graph.value_type(node)) {
            (Some(bits), Type::Float) => Place::Float(bits),
            (Some(int), _) => Place::Int(int),
            _ => match self.split_offset(node) {
                (inner, offset) if self.graph.op(inner) == Op::Frame => Place::Frame(offset),
                _ => Place::Value(self.value(node)),
            },
        }
    }

    fn is_value(&self, node: NodeId) -> bool {
        !matches!(self.graph.op(self.split_offset(node).0), Op::Constant(_) | Op::Frame)
    }

    /// Adds to the arguments of the instruction that is being chosen.
    #[inline]
    pub fn take(&mut self, nodes: &[NodeId]) {
        for &node in nodes {
            let place = self.place(node);
            self.program.places.push(place);
        }
    }

    /// Whether an operation can be done by its user for less than by itself.
    pub fn is_only_for(&self, node: NodeId, user: NodeId) -> bool {
        self.notes[node].uses == 1 && self.notes[node].block == self.notes[user].block
    }

    fn snapshot(&mut self, node: NodeId) -> u32 {
        if let Some(index) = self.notes[node].index {
            return index;
        }
        let (first_entry, first_value) = (self.program.entries.len(), self.program.places.len());
        for &operand in self.graph.operands(node) {
            let entry = match self.split_offset(operand) {
                (inner, addend) if addend != 0 && !self.notes[operand].is_computed && self.is_value(inner) => {
                    Entry { place: self.place(inner), addend }
                }
                _ => Entry { place: self.place(operand), addend: 0 },
            };
            if let Place::Value(_) = entry.place {
                self.program.places.push(entry.place);
            }
            self.program.entries.push(entry);
        }
        let Op::Snapshot(number) = self.graph.op(node) else { unreachable!("an exit ends with its snapshot") };
        let Program { entries, places, snapshots, .. } = &mut self.program;
        snapshots.push(Snapshot {
            number,
            entries: Span::since(first_entry, entries),
            values: Span::since(first_value, places),
        });
        *self.notes[node].index.insert(snapshots.len() as u32 - 1)
    }

    fn instruction(&mut self, node: NodeId) {
        let (graph, op, notes) = (self.graph, self.graph.op(node), self.notes[node]);
        let is_pure = op.floats() || matches!(op, Op::Load(_) | Op::Divide | Op::Remainder);
        if (is_pure && notes.index.is_none()) || notes.is_swallowed {
            return;
        }
        let (operands, snapshot) = graph.operands(node).split_at(graph.operands(node).len() - usize::from(op.exits()));
        let (start, cpu) = (self.program.places.len(), self.cpu);
        let own = (op.floats() && Pass::Fusion.is_on()).then(|| cpu.munch(self, node)).flatten();
        let Some(kind) = own.or_else(|| self.munch(node, operands)) else { return };
        let arguments = Span::since(start, &self.program.places);
        let exit = snapshot.first().map(|&snapshot| self.snapshot(snapshot));
        let result = (notes.index.is_some() || matches!(op, Op::Checked(_))).then(|| Place::Value(self.value(node)));
        self.program.instructions.items.push(Instruction {
            kind,
            result,
            arguments,
            exit,
            origin: Some(graph.origin(node)),
        });
    }

    fn munch(&mut self, node: NodeId, operands: &[NodeId]) -> Option<Kind> {
        let kind = match self.graph.op(node) {
            Op::Load(access) => return Some(Kind::Load(access.width, self.address(operands[0], access.offset))),
            Op::Store(access) => return self.store(node, access),
            Op::If(_) => return Some(Kind::Branch(self.test(operands[0], node))),
            Op::Guard => return Some(Kind::ExitIf(self.test(operands[0], node).negated())),
            Op::GuardNot => return Some(Kind::ExitIf(self.test(operands[0], node))),
            Op::Compare(_) => return Some(Kind::Set(self.test(node, node))),
            Op::Select => {
                let test = self.test(operands[0], node);
                self.take(&operands[1..]);
                return Some(Kind::Select(test));
            }
            Op::Int(IntOp::And) if Pass::Fusion.is_on() => return Some(self.and(node, operands[0], operands[1])),
            Op::Int(op) => Kind::Int(op),
            Op::Checked(op) => Kind::Checked(op),
            Op::Divide => Kind::Divide,
            Op::Remainder => Kind::Remainder,
            Op::Float(op) => Kind::Float(op),
            Op::Unary(op) => Kind::Unary(op),
            Op::Call(_) => Kind::Call,
            Op::CallCompiled(offset) => Kind::CallCompiled(offset),
            Op::ExitCall => Kind::Exit,
            Op::Switch(table) => Kind::Switch(table),
            Op::Leave => Kind::Leave,
            Op::TailCall => Kind::TailCall,
            Op::Entry
            | Op::IfTrue
            | Op::IfFalse
            | Op::Case(_)
            | Op::Merge
            | Op::Loop
            | Op::Constant(_)
            | Op::Frame
            | Op::Phi
            | Op::Snapshot(_) => return None,
        };
        self.take(operands);
        Some(kind)
    }

    fn and(&mut self, node: NodeId, left: NodeId, right: NodeId) -> Kind {
        use IntOp::*;
        let graph = self.graph;
        let masks_word = graph.constant(right) == Some(Range::WORD.high) && self.is_only_for(left, node);
        let complement =
            |node: NodeId| graph.with_constant(node, Xor).filter(|&(_, bits)| bits == -1).map(|(inner, _)| inner);
        let (kind, operands) = match (graph.op(left), graph.operands(left), complement(left), complement(right)) {
            (Op::Int(op @ (Add | Subtract | Multiply | And | Or | Xor)), &[first, second], ..) if masks_word => {
                (Kind::Narrow(op), [first, second])
            }
            (Op::Int(ShiftLeft), &[value, count], ..) if masks_word && matches!(graph.constant(count), Some(0..32)) => {
                (Kind::Narrow(ShiftLeft), [value, count])
            }
            (.., Some(excluded)) => (Kind::AndNot, [left, excluded]),
            (.., Some(excluded), None) => (Kind::AndNot, [right, excluded]),
            _ => (Kind::Int(And), [left, right]),
        };
        self.take(&operands);
        kind
    }
}
