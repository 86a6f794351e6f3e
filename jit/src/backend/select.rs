//! Instruction selection by maximal munch.
//!
//! Blocks and nodes are walked backwards. Each instruction swallows as much of the tree below it as it can (an address, a
//! comparison, a load that is only compared) and asks for the leaves; a node that nothing has asked for is left out.

use smallvec::{SmallVec, smallvec};

use super::lir::{Address, Block, Instruction, Kind, Phi, Place, Program, Test, TestForm, ValueId};
use crate::ir::{Aliases, Condition, Graph, IntOp, NodeId, NodeTable, Op, Type, Width};

type Arguments = SmallVec<[Place; 3]>;

pub fn select(graph: &Graph, schedule: &[Vec<NodeId>]) -> Program {
    let mut selector = Selector {
        graph,
        values: graph.table(None),
        uses: graph.table(0),
        epochs: graph.table(0),
        is_float: Vec::new(),
    };
    let mut epoch = 0;
    for nodes in schedule {
        epoch += 1;
        for &node in nodes {
            graph.operands(node).iter().for_each(|&operand| selector.uses[operand] += 1);
            selector.epochs[node] = epoch;
            epoch += u32::from(graph.op(node).writes() != Aliases::NONE);
        }
    }
    // Phis come first, since a back edge asks for nodes that the walk would already have passed.
    let phis_of = |nodes: &Vec<NodeId>| {
        let phis = nodes.iter().filter(|&&node| graph.op(node) == Op::Phi);
        Block { phis: phis.map(|&phi| selector.phi(phi)).collect(), instructions: Vec::new() }
    };
    let mut blocks: Vec<Block> = schedule.iter().map(phis_of).collect();
    for (block, nodes) in blocks.iter_mut().zip(schedule).rev() {
        block.instructions = nodes.iter().rev().filter_map(|&node| selector.instruction(node)).collect();
        block.instructions.reverse();
    }
    Program { blocks, is_float: selector.is_float }
}

struct Selector<'a> {
    graph: &'a Graph,
    /// Set for the nodes that have been asked for.
    values: NodeTable<Option<ValueId>>,
    uses: NodeTable<u32>,
    /// Equal for two nodes of a block with no write between them.
    epochs: NodeTable<u32>,
    is_float: Vec<bool>,
}

impl Selector<'_> {
    fn value(&mut self, node: NodeId) -> ValueId {
        *self.values[node].get_or_insert_with(|| {
            self.is_float.push(self.graph.value_type(node) == Type::Float);
            ValueId(self.is_float.len() as u32 - 1)
        })
    }

    /// A node without any small constant that is added to it, and that constant.
    fn split_offset(&self, node: NodeId) -> (NodeId, i32) {
        match self.graph.with_constant(node, IntOp::Add) {
            Some((inner, offset)) if offset.unsigned_abs() < 1 << 30 => (inner, offset as i32),
            _ => (node, 0),
        }
    }

    fn place(&mut self, node: NodeId) -> Place {
        let (inner, offset) = self.split_offset(node);
        match (self.graph.constant(node), self.graph.value_type(node)) {
            (Some(bits), Type::Float) => Place::Float(bits),
            (Some(int), _) => Place::Int(int),
            _ if self.graph.op(inner) == Op::Frame => Place::Frame(offset),
            _ => Place::Value(self.value(node)),
        }
    }

    fn places<Places: FromIterator<Place>>(&mut self, nodes: &[NodeId]) -> Places {
        nodes.iter().map(|&node| self.place(node)).collect()
    }

    fn phi(&mut self, phi: NodeId) -> Phi {
        Phi { result: self.value(phi), inputs: self.places(self.graph.operands(phi)) }
    }

    /// An index without the shift that an address can do, and that shift.
    fn scaled(&self, node: NodeId) -> Option<(NodeId, u8)> {
        self.graph
            .with_constant(node, IntOp::ShiftLeft)
            .filter(|(_, shift)| (1..=3).contains(shift))
            .map(|(index, shift)| (index, shift as u8))
    }

    fn address(&mut self, node: NodeId, offset: i32) -> (Address, Arguments) {
        let (sum, displacement) = self.split_offset(node);
        let (base, index) = match self.graph.matches(sum, Op::Int(IntOp::Add)) {
            Some([left, right]) if self.scaled(left).is_some() => (right, Some(left)),
            Some([left, right]) if self.graph.constant(right).is_none() => (left, Some(right)),
            _ => (sum, None),
        };
        let (index, shift) = index.map_or((Place::Int(0), 0), |index| {
            let (index, shift) = self.scaled(index).unwrap_or((index, 0));
            (self.place(index), shift)
        });
        (Address { shift, displacement: displacement + offset }, smallvec![self.place(base), index])
    }

    /// The test of whether a condition holds, for the node that uses it.
    fn test(&mut self, condition: NodeId, user: NodeId) -> (Test, Arguments) {
        let graph = self.graph;
        let (test, left, right) = match (graph.op(condition), graph.operands(condition)) {
            (Op::Compare(test), &[left, right]) => (test, left, Some(right)),
            _ => (Condition::NotEqual, condition, None),
        };
        let is_sole = |node: NodeId| self.uses[node] == 1 && (self.uses[condition] == 1 || condition == user);
        let is_fusible = |node: NodeId| {
            matches!(graph.op(node), Op::Load(_))
                && is_sole(node)
                && self.epochs[node] == self.epochs[user]
                && crate::Pass::Fusion.is_on()
        };
        let is_float = graph.value_type(left) == Type::Float;
        let is_swapped = !is_float
            && right.is_some_and(|right| graph.constant(left).is_some() || (is_fusible(right) && !is_fusible(left)));
        let (left, right) = if is_swapped { (right.unwrap_or(left), Some(left)) } else { (left, right) };
        let (fuses, constant) = (is_fusible(left), right.map_or(Some(0), |right| graph.constant(right)));
        let right = right.map_or(Place::Int(0), |right| self.place(right));
        let (form, mut arguments) = match (graph.op(left), constant) {
            _ if is_float => (TestForm::Floats, smallvec![self.place(left)]),
            (Op::Int(IntOp::And), Some(0)) if matches!(test, Condition::Equal | Condition::NotEqual) => {
                return (
                    Test { form: TestForm::Bits, condition: test, is_swapped, is_negated: false },
                    self.places(graph.operands(left)),
                );
            }
            // A narrow load is compared in its own width, so both sides must mean the same there, signed or not.
            (Op::Load(access), constant)
                if fuses
                    && (access.width == Width::Int
                        || constant.is_some_and(|constant| fits(constant, access.width))) =>
            {
                let (address, arguments) = self.address(graph.operands(left)[0], access.offset);
                (TestForm::Memory(access.width, address), arguments)
            }
            _ => (TestForm::Ints, smallvec![self.place(left)]),
        };
        arguments.push(right);
        let condition = match (form, test) {
            (TestForm::Memory(width, _), Condition::Less) if width != Width::Int => Condition::Below,
            (TestForm::Memory(width, _), Condition::LessOrEqual) if width != Width::Int => Condition::BelowOrEqual,
            _ => test,
        };
        (Test { form, condition, is_swapped, is_negated: false }, arguments)
    }

    fn instruction(&mut self, node: NodeId) -> Option<Instruction> {
        let (graph, op) = (self.graph, self.graph.op(node));
        let result = self.values[node].map(Place::Value);
        if op == Op::Phi
            || (result.is_none() && (op.floats() || matches!(op, Op::Load(_) | Op::Divide | Op::Remainder)))
        {
            return None;
        }
        let (operands, snapshot) = graph.operands(node).split_at(graph.operands(node).len() - usize::from(op.exits()));
        let (kind, arguments) = self.munch(node, operands)?;
        let exit = snapshot.first().and_then(|&snapshot| match graph.op(snapshot) {
            Op::Snapshot(number) => Some((number, self.places(graph.operands(snapshot)))),
            _ => None,
        });
        let result = result.or_else(|| matches!(op, Op::Checked(_)).then(|| Place::Value(self.value(node))));
        Some(Instruction { kind, result, arguments, exit, origin: Some(graph.origin(node)) })
    }

    fn munch(&mut self, node: NodeId, operands: &[NodeId]) -> Option<(Kind, Arguments)> {
        let kind = match self.graph.op(node) {
            Op::Load(access) | Op::Store(access) => {
                let (address, mut arguments) = self.address(operands[0], access.offset);
                arguments.extend(operands.get(1).map(|&value| self.place(value)));
                let kind = if operands.len() == 1 { Kind::Load } else { Kind::Store };
                return Some((kind(access.width, address), arguments));
            }
            Op::Int(IntOp::Add)
                if operands.iter().any(|&operand| self.uses[operand] == 1 && self.scaled(operand).is_some()) =>
            {
                let (address, arguments) = self.address(node, 0);
                return Some((Kind::LoadAddress(address), arguments));
            }
            op @ (Op::If(_) | Op::Guard | Op::GuardNot | Op::Select | Op::Compare(_)) => {
                let (test, mut arguments) = self.test(if let Op::Compare(_) = op { node } else { operands[0] }, node);
                let kind = match op {
                    Op::If(_) => Kind::Branch(test),
                    Op::Guard => Kind::ExitIf(test.negated()),
                    Op::GuardNot => Kind::ExitIf(test),
                    Op::Compare(_) => Kind::Set(test),
                    _ => {
                        arguments.extend(self.places::<Arguments>(&operands[1..]));
                        Kind::Select(test)
                    }
                };
                return Some((kind, arguments));
            }
            Op::Int(op) => Kind::Int(op),
            Op::Checked(op) => Kind::Checked(op),
            Op::Divide => Kind::Divide,
            Op::Remainder => Kind::Remainder,
            Op::Float(op) => Kind::Float(op),
            Op::Unary(op) => Kind::Unary(op),
            Op::Call(_) => Kind::Call,
            Op::CallCompiled(offset) => Kind::CallCompiled(offset),
            Op::ExitCall => Kind::Exit,
            Op::Switch(_) => Kind::Switch,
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
        Some((kind, self.places(operands)))
    }
}

fn fits(constant: i64, width: Width) -> bool {
    (0..1 << (8 * width.bytes())).contains(&constant)
}
