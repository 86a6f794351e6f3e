//! Building a graph, folding and sharing nodes on the way.

use foldhash::{HashMap, HashMapExt};

use super::{Access, Aliases, Condition, FloatOp, Graph, IntOp, NodeId, Odds, Op, Type, UnaryOp};

/// Most constants are ints below this, which are found with no hashing.
const SMALL_INTS: usize = 32;

pub struct Builder {
    pub graph: Graph,
    /// What the next pinned node follows. Where nothing can get to, there is none: pinned nodes are then not made, and
    /// their values are zeros.
    pub control: Option<NodeId>,
    shared: HashMap<(u64, u64), NodeId>,
    small_ints: [Option<NodeId>; SMALL_INTS],
    /// The other ints, and the floats.
    constants: [HashMap<i64, NodeId>; 2],
}

impl Default for Builder {
    fn default() -> Builder {
        Builder::with_capacity(256)
    }
}

/// A floating operation and its inputs, in two words.
#[inline]
fn key(op: Op, inputs: &[NodeId]) -> (u64, u64) {
    let code = match op {
        Op::Int(op) => 0x100 | op as u64,
        Op::Float(op) => 0x200 | op as u64,
        Op::Unary(op) => 0x300 | op as u64,
        Op::Compare(condition) => 0x400 | condition as u64,
        _ => (op == Op::Select).into(),
    };
    let input = |index: usize| inputs.get(index).map_or(0, |input| u64::from(input.0));
    (code << 32 | input(0), input(1) << 32 | input(2))
}

impl Builder {
    pub fn with_capacity(nodes: usize) -> Builder {
        let mut graph = Graph::with_capacity(nodes);
        Builder {
            control: Some(graph.add(Op::Entry, Type::None, &[])),
            graph,
            shared: HashMap::with_capacity(nodes / 5),
            small_ints: [None; SMALL_INTS],
            constants: [HashMap::with_capacity(nodes / 12), HashMap::new()],
        }
    }

    fn add(&mut self, op: Op, value_type: Type, control: Option<NodeId>, operands: &[NodeId]) -> NodeId {
        let node = self.graph.add_after(op, value_type, control, operands);
        if value_type == Type::Int {
            self.graph.set_range(node, self.graph.infer_range(node, |operand| self.range(operand)));
        }
        node
    }

    pub fn constant(&mut self, value_type: Type, bits: i64) -> NodeId {
        let add = || self.graph.add_constant(value_type, bits);
        match self.small_ints.get_mut(bits as usize) {
            Some(small) if value_type == Type::Int => *small.get_or_insert_with(add),
            _ => *self.constants[usize::from(value_type == Type::Float)].entry(bits).or_insert_with(add),
        }
    }

    pub fn int(&mut self, int: i64) -> NodeId {
        self.constant(Type::Int, int)
    }

    pub fn float(&mut self, float: f64) -> NodeId {
        self.constant(Type::Float, float.to_bits() as i64)
    }

    pub fn frame(&mut self) -> NodeId {
        self.floating(Op::Frame, &[])
    }

    /// Any operation that floats, other than a constant.
    pub fn floating(&mut self, op: Op, inputs: &[NodeId]) -> NodeId {
        let value_type = match op {
            Op::Snapshot(_) => return self.graph.add(op, Type::None, inputs),
            Op::Select => self.graph.value_type(inputs[1]),
            _ => op.result().unwrap_or(Type::Int),
        };
        self.fold(op, value_type, inputs).or_else(|| self.existing(op, inputs)).unwrap_or_else(|| {
            let node = self.add(op, value_type, None, inputs);
            let node = self.range(node).single().map_or(node, |int| self.int(int));
            self.shared.insert(key(op, inputs), node);
            node
        })
    }

    /// The floating node, if it has been made.
    #[inline]
    pub(super) fn existing(&self, op: Op, inputs: &[NodeId]) -> Option<NodeId> {
        self.shared.get(&key(op, inputs)).copied()
    }

    pub fn binary(&mut self, op: IntOp, left: NodeId, right: NodeId) -> NodeId {
        self.floating(Op::Int(op), &[left, right])
    }

    pub fn binary_with(&mut self, op: IntOp, left: NodeId, right: i64) -> NodeId {
        let right = self.int(right);
        self.binary(op, left, right)
    }

    pub fn float_binary(&mut self, op: FloatOp, left: NodeId, right: NodeId) -> NodeId {
        self.floating(Op::Float(op), &[left, right])
    }

    pub fn unary(&mut self, op: UnaryOp, operand: NodeId) -> NodeId {
        self.floating(Op::Unary(op), &[operand])
    }

    pub fn compare(&mut self, condition: Condition, left: NodeId, right: NodeId) -> NodeId {
        self.floating(Op::Compare(condition), &[left, right])
    }

    pub fn compare_with(&mut self, condition: Condition, left: NodeId, right: i64) -> NodeId {
        let right = self.int(right);
        self.compare(condition, left, right)
    }

    pub fn not(&mut self, condition: NodeId) -> NodeId {
        self.compare_with(Condition::Equal, condition, 0)
    }

    pub fn select(&mut self, condition: NodeId, then: NodeId, otherwise: NodeId) -> NodeId {
        self.floating(Op::Select, &[condition, then, otherwise])
    }

    /// Any pinned operation within a block, or one that ends it with no successor, with no folding.
    pub fn pinned(&mut self, op: Op, value_type: Type, operands: &[NodeId]) -> NodeId {
        let Some(control) = self.control else { return self.constant(value_type, 0) };
        let node = self.add(op, value_type, Some(control), operands);
        self.control = Some(node).filter(|_| !op.ends_block());
        node
    }

    pub fn end(&mut self, op: Op, operand: NodeId) {
        self.pinned(op, Type::None, &[operand]);
    }

    pub fn load(&mut self, address: NodeId, access: Access) -> NodeId {
        self.pinned(Op::Load(access), access.width.value_type(), &[address])
    }

    pub fn store(&mut self, address: NodeId, access: Access, value: NodeId) {
        self.pinned(Op::Store(access), Type::None, &[address, value]);
    }

    pub fn call(&mut self, function: usize, arguments: &[NodeId], result: Type, writes: Aliases) -> NodeId {
        let mut operands = smallvec::SmallVec::<[NodeId; 8]>::from_slice(arguments);
        operands.insert(0, self.int(function as i64));
        self.pinned(Op::Call(writes), result, &operands)
    }

    /// Exits unless the condition's truth is `expected`.
    pub fn guard(&mut self, condition: NodeId, expected: bool, snapshot: NodeId) {
        let (condition, is_negated) = self.graph.plain_condition(condition);
        match (self.range(condition).truth(), expected != is_negated) {
            (Some(truth), expected) if truth == expected => {}
            (Some(_), _) => self.end(Op::ExitCall, snapshot),
            (None, expected) => {
                _ = self.pinned(if expected { Op::Guard } else { Op::GuardNot }, Type::None, &[condition, snapshot])
            }
        }
    }

    /// Ends the block, and returns the controls for when the condition holds and for when it does not.
    pub fn branch(&mut self, condition: NodeId, odds: Odds) -> [Option<NodeId>; 2] {
        let control = self.control.take();
        match (control, self.range(condition).truth()) {
            (Some(control), None) => {
                let branch = self.graph.add(Op::If(odds), Type::None, &[control, condition]);
                [Op::IfTrue, Op::IfFalse].map(|op| Some(self.graph.add(op, Type::None, &[branch])))
            }
            (_, Some(false)) => [None, control],
            _ => [control, None],
        }
    }

    /// Ends the block, and goes the way that the table has at an index, or the default one for any other int. Returns the
    /// control for each way up to the highest that is named.
    pub fn switch(&mut self, index: NodeId, table: &[u32], default: u32) -> Vec<Option<NodeId>> {
        let mut controls = vec![None; table.iter().fold(default, |highest, &way| highest.max(way)) as usize + 1];
        let Some(control) = self.control.take() else { return controls };
        let known = self.graph.constant(index).map(|index| table.get(index as usize).copied().unwrap_or(default));
        if let Some(way) = known.or(table.iter().all(|&way| way == default).then_some(default)) {
            controls[way as usize] = Some(control);
            return controls;
        }
        let mut ways: Vec<u32> = table.iter().copied().chain([default]).collect();
        ways.sort_unstable();
        ways.dedup();
        let dense = table.iter().chain([&default]).map(|way| ways.partition_point(|other| other < way) as u32);
        let op = self.graph.add_jump_table(dense.collect());
        let switch = self.graph.add(op, Type::None, &[control, index]);
        for (number, way) in (0..).zip(ways) {
            controls[way as usize] = Some(self.graph.add(Op::Case(number), Type::None, &[switch]));
        }
        controls
    }

    /// Goes on where these controls meet.
    pub fn merge(&mut self, controls: &[NodeId]) {
        self.control = if controls.len() > 1 {
            Some(self.graph.add(Op::Merge, Type::None, controls))
        } else {
            controls.first().copied()
        };
    }

    /// Right after `merge`: the value that is one of these, by the way that control came.
    pub fn phi(&mut self, values: &[NodeId]) -> NodeId {
        match (self.control, values) {
            (Some(merge), [first, others @ ..]) if others.iter().any(|other| other != first) => {
                self.add(Op::Phi, self.graph.value_type(*first), Some(merge), values)
            }
            _ => values.first().copied().unwrap_or_else(|| self.int(0)),
        }
    }

    /// Starts a loop, whose back edge comes later by `Graph::append_input`, as do those of its phis.
    pub fn open_loop(&mut self) -> Option<NodeId> {
        self.control.map(|_| self.pinned(Op::Loop, Type::None, &[]))
    }

    pub fn loop_phi(&mut self, header: NodeId, initial: NodeId) -> NodeId {
        self.graph.add(Op::Phi, self.graph.value_type(initial), &[header, initial])
    }
}
