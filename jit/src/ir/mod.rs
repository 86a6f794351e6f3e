//! A typed sea-of-nodes SSA graph, and the passes over it. Nothing here knows of PHP.
//!
//! Arithmetic floats free, and is placed only by [`schedule`]. Whatever touches memory or may exit is pinned on the chain
//! of control, which thereby orders effects too. A node is always made after its inputs, back edges aside, so the order
//! of the table is an order in which the graph can be walked.

mod builder;
mod cfg;
mod division;
mod fold;
mod groups;
mod loops;
mod op;
mod optimize;
mod range;
mod schedule;
mod splice;
mod text;
mod verify;

use std::ops::{Index, IndexMut};

pub use builder::Builder;
pub use cfg::{Block, BlockId, Cfg};
pub use groups::Groups;
pub use op::*;
pub use optimize::{optimize, optimize_observed};
pub use range::Range;
pub use schedule::schedule;
pub use splice::Splice;
pub use verify::{Flaw, debug_verify, expect_valid, verify};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);

#[derive(Clone, Copy)]
struct Node {
    op: Op,
    first_input: u32,
    input_count: u16,
    value_type: Type,
}

const _: () = assert!(size_of::<Node>() == 16);

/// What a node was made for, in its maker's terms. It is carried through to the machine code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin(pub u32);

#[derive(Clone, Default)]
pub struct Graph {
    /// The one that new nodes get. A pass that copies a node first sets it to that node's.
    pub current_origin: Origin,
    origins: Vec<Origin>,
    ranges: Vec<Range>,
    nodes: Vec<Node>,
    edges: Vec<NodeId>,
    /// The bits of each.
    constants: Vec<i64>,
    jump_tables: Vec<Box<[u32]>>,
}

impl Graph {
    pub fn with_capacity(nodes: usize) -> Graph {
        Graph {
            origins: Vec::with_capacity(nodes),
            ranges: Vec::with_capacity(nodes),
            nodes: Vec::with_capacity(nodes),
            edges: Vec::with_capacity(4 * nodes),
            ..Graph::default()
        }
    }

    /// Adds a node just as it is; a [`Builder`] would fold it first.
    #[inline]
    pub fn add(&mut self, op: Op, value_type: Type, inputs: &[NodeId]) -> NodeId {
        self.add_after(op, value_type, None, inputs)
    }

    #[inline]
    fn add_after(&mut self, op: Op, value_type: Type, control: Option<NodeId>, operands: &[NodeId]) -> NodeId {
        let input_count = operands.len() + usize::from(control.is_some());
        let input_count = input_count.try_into().expect("the makers of graphs bound their size");
        self.nodes.push(Node { op, first_input: self.edges.len() as u32, input_count, value_type });
        // There are too few for `memcpy` to pay.
        control.iter().chain(operands).for_each(|&input| self.edges.push(input));
        self.ranges.push(Range::ANY);
        self.origins.push(self.current_origin);
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub fn add_constant(&mut self, value_type: Type, bits: i64) -> NodeId {
        self.constants.push(bits);
        let node = self.add(Op::Constant(self.constants.len() as u32 - 1), value_type, &[]);
        self.set_range(node, Range::exactly(bits));
        node
    }

    /// The operation that goes by this table of ways.
    pub fn add_jump_table(&mut self, ways: Box<[u32]>) -> Op {
        self.jump_tables.push(ways);
        Op::Switch(self.jump_tables.len() as u32 - 1)
    }

    /// Empty for any node but a switch.
    pub fn jump_table(&self, node: NodeId) -> &[u32] {
        if let Op::Switch(index) = self.op(node) { &self.jump_tables[index as usize] } else { &[] }
    }

    /// The way that a switch goes for an index.
    pub fn way_taken(&self, switch: NodeId, index: i64) -> u32 {
        let table = self.jump_table(switch);
        table[(index as usize).min(table.len() - 1)]
    }

    /// Each at its number.
    pub fn jump_tables(&self) -> &[Box<[u32]>] {
        &self.jump_tables
    }

    /// Gives a loop or one of its phis the back edge.
    pub fn append_input(&mut self, node: NodeId, input: NodeId) {
        let Node { first_input, input_count, .. } = &mut self.nodes[node.0 as usize];
        let old = *first_input as usize..*first_input as usize + usize::from(*input_count);
        (*first_input, *input_count) = (self.edges.len() as u32, *input_count + 1);
        self.edges.extend_from_within(old);
        self.edges.push(input);
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    #[inline]
    pub fn op(&self, node: NodeId) -> Op {
        self.nodes[node.0 as usize].op
    }

    #[inline]
    pub fn range(&self, node: NodeId) -> Range {
        self.ranges[node.0 as usize]
    }

    #[inline]
    fn set_range(&mut self, node: NodeId, range: Range) {
        self.ranges[node.0 as usize] = range;
    }

    #[inline]
    pub fn origin(&self, node: NodeId) -> Origin {
        self.origins[node.0 as usize]
    }

    #[inline]
    pub fn value_type(&self, node: NodeId) -> Type {
        self.nodes[node.0 as usize].value_type
    }

    #[inline]
    pub fn inputs(&self, node: NodeId) -> &[NodeId] {
        let Node { first_input, input_count, .. } = self.nodes[node.0 as usize];
        &self.edges[first_input as usize..][..input_count.into()]
    }

    /// The inputs that are values or snapshots.
    #[inline]
    pub fn operands(&self, node: NodeId) -> &[NodeId] {
        let (op, inputs) = (self.op(node), self.inputs(node));
        &inputs[if op.starts_block() { inputs.len() } else { usize::from(!op.floats()) }..]
    }

    /// The bits of a constant.
    #[inline]
    pub fn constant(&self, node: NodeId) -> Option<i64> {
        if let Op::Constant(index) = self.op(node) { Some(self.constants[index as usize]) } else { None }
    }

    /// The operands of a node, if it is this operation.
    #[inline]
    pub fn matches<const ARITY: usize>(&self, node: NodeId, op: Op) -> Option<[NodeId; ARITY]> {
        if self.op(node) == op { self.operands(node).try_into().ok() } else { None }
    }

    /// The left operand and the constant right one, if it is this operation with one.
    #[inline]
    pub fn with_constant(&self, node: NodeId, op: IntOp) -> Option<(NodeId, i64)> {
        let [left, right] = self.matches(node, Op::Int(op))?;
        Some((left, self.constant(right)?))
    }

    /// A value without a constant that is added to it, checked or not, and that constant.
    #[inline]
    pub fn split_offset(&self, node: NodeId) -> Option<(NodeId, i64)> {
        match (self.op(node), self.operands(node)) {
            (Op::Int(IntOp::Add) | Op::Checked(IntOp::Add), &[left, right, ..]) => Some((left, self.constant(right)?)),
            (Op::Checked(IntOp::Subtract), &[left, right, _]) => Some((left, self.constant(right)?.checked_neg()?)),
            _ => None,
        }
    }

    /// A condition without the comparisons with zero around it, and whether they negated it.
    #[inline]
    pub fn plain_condition(&self, mut condition: NodeId) -> (NodeId, bool) {
        let mut is_negated = false;
        while let Op::Compare(test @ (Condition::Equal | Condition::NotEqual)) = self.op(condition)
            && let &[inner, zero] = self.inputs(condition)
            && (self.constant(zero) == Some(0) && self.value_type(inner) == Type::Int)
        {
            (condition, is_negated) = (inner, is_negated != (test == Condition::Equal));
        }
        (condition, is_negated)
    }

    pub fn table<Item: Clone>(&self, initial: Item) -> NodeTable<Item> {
        NodeTable(vec![initial; self.nodes.len()])
    }
}

/// Something about each node of a graph.
#[derive(Clone)]
pub struct NodeTable<Item>(Vec<Item>);

impl<Item> Index<NodeId> for NodeTable<Item> {
    type Output = Item;

    #[inline]
    fn index(&self, node: NodeId) -> &Item {
        &self.0[node.0 as usize]
    }
}

impl<Item> IndexMut<NodeId> for NodeTable<Item> {
    #[inline]
    fn index_mut(&mut self, node: NodeId) -> &mut Item {
        &mut self.0[node.0 as usize]
    }
}
