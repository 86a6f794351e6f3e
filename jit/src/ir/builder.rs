//! Building a graph, folding and sharing nodes on the way.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::range::Range;
use super::{Access, Aliases, Condition, FloatOp, Graph, IntOp, NodeId, Odds, Op, Type, UnaryOp};

pub struct Builder {
    pub graph: Graph,
    /// What the next pinned node follows. Where nothing can get to, there is none: pinned nodes are then not made, and
    /// their values are zeros.
    pub control: Option<NodeId>,
    shared: HashMap<(Op, [Option<NodeId>; 3]), NodeId>,
    constants: HashMap<(Type, i64), NodeId>,
    /// By node; see [`Builder::range`].
    pub(super) ranges: Vec<Range>,
}

impl Default for Builder {
    fn default() -> Builder {
        let mut builder = Builder {
            graph: Graph::default(),
            control: None,
            shared: HashMap::default(),
            constants: HashMap::default(),
            ranges: Vec::new(),
        };
        builder.control = Some(builder.add(Op::Entry, Type::None, &[]));
        builder
    }
}

impl Builder {
    fn add(&mut self, op: Op, value_type: Type, inputs: &[NodeId]) -> NodeId {
        let node = self.graph.add(op, value_type, inputs);
        self.ranges.push(self.infer_range(node));
        node
    }

    pub fn constant(&mut self, value_type: Type, bits: i64) -> NodeId {
        *self.constants.entry((value_type, bits)).or_insert_with(|| {
            self.ranges.push(Range::exactly(bits));
            self.graph.add_constant(value_type, bits)
        })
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
            Op::Snapshot(_) => return self.add(op, Type::None, inputs),
            Op::Float(_) => Type::Float,
            Op::Unary(op) => op.result(),
            _ => Type::Int,
        };
        if let Some(folded) = self.fold(op, value_type, inputs) {
            return folded;
        }
        let key = (op, [0, 1, 2].map(|index| inputs.get(index).copied()));
        self.shared.get(&key).copied().unwrap_or_else(|| {
            let node = self.add(op, value_type, inputs);
            self.shared.insert(key, node);
            node
        })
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
        let inputs: SmallVec<[NodeId; 8]> = [control].into_iter().chain(operands.iter().copied()).collect();
        let node = self.add(op, value_type, &inputs);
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
        let operands: SmallVec<[NodeId; 8]> =
            [self.int(function as i64)].into_iter().chain(arguments.iter().copied()).collect();
        self.pinned(Op::Call(writes), result, &operands)
    }

    /// Exits unless the condition's truth is `expected`.
    pub fn guard(&mut self, condition: NodeId, expected: bool, snapshot: NodeId) {
        let (condition, is_negated) = self.plain_condition(condition);
        match (self.truth(condition), expected != is_negated) {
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
        match (control, self.truth(condition)) {
            (Some(control), None) => {
                let branch = self.add(Op::If(odds), Type::None, &[control, condition]);
                [Op::IfTrue, Op::IfFalse].map(|op| Some(self.add(op, Type::None, &[branch])))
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
        let switch = self.add(op, Type::None, &[control, index]);
        for (number, way) in (0..).zip(ways) {
            controls[way as usize] = Some(self.add(Op::Case(number), Type::None, &[switch]));
        }
        controls
    }

    /// Goes on where these controls meet.
    pub fn merge(&mut self, controls: &[NodeId]) {
        self.control = if controls.len() > 1 {
            Some(self.add(Op::Merge, Type::None, controls))
        } else {
            controls.first().copied()
        };
    }

    /// Right after `merge`: the value that is one of these, by the way that control came.
    pub fn phi(&mut self, values: &[NodeId]) -> NodeId {
        match (self.control, values) {
            (Some(merge), [first, others @ ..]) if others.iter().any(|other| other != first) => {
                let inputs: SmallVec<[NodeId; 8]> = [merge].into_iter().chain(values.iter().copied()).collect();
                self.add(Op::Phi, self.graph.value_type(*first), &inputs)
            }
            _ => values.first().copied().unwrap_or_else(|| self.int(0)),
        }
    }

    /// Starts a loop, whose back edge comes later by `Graph::append_input`, as do those of its phis.
    pub fn open_loop(&mut self) -> Option<NodeId> {
        self.control.map(|_| self.pinned(Op::Loop, Type::None, &[]))
    }

    pub fn loop_phi(&mut self, header: NodeId, initial: NodeId) -> NodeId {
        self.add(Op::Phi, self.graph.value_type(initial), &[header, initial])
    }
}
