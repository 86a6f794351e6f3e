//! A typed sea-of-nodes SSA graph, and the passes over it. Nothing here knows of PHP.
//!
//! Arithmetic floats free, and is placed only by [`schedule`]. Whatever touches memory or may exit is pinned on the chain
//! of control, which thereby orders effects too. A node is always made after its inputs, back edges aside, so the order
//! of the table is an order in which the graph can be walked.

mod builder;
mod cfg;
mod fold;
mod memory;
mod op;
mod optimize;
mod range;
mod sccp;
mod schedule;
mod splice;
mod text;
mod verify;

use std::ops::{Index, IndexMut};

pub use builder::Builder;
pub use cfg::{Block, BlockId, Cfg};
pub use op::*;
pub use optimize::{optimize, optimize_observed};
pub use schedule::schedule;
pub use splice::Splice;
pub use verify::{Flaw, debug_verify, expect_valid, verify};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    nodes: Vec<Node>,
    edges: Vec<NodeId>,
    /// The bits of each.
    constants: Vec<i64>,
    jump_tables: Vec<Box<[u32]>>,
}

impl Graph {
    /// Adds a node just as it is; a [`Builder`] would fold it first.
    pub fn add(&mut self, op: Op, value_type: Type, inputs: &[NodeId]) -> NodeId {
        let input_count = inputs.len().try_into().expect("the makers of graphs bound their size");
        self.nodes.push(Node { op, first_input: self.edges.len() as u32, input_count, value_type });
        self.edges.extend_from_slice(inputs);
        self.origins.push(self.current_origin);
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub fn add_constant(&mut self, value_type: Type, bits: i64) -> NodeId {
        self.constants.push(bits);
        self.add(Op::Constant(self.constants.len() as u32 - 1), value_type, &[])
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
        match self.op(node) {
            op if op.floats() => self.inputs(node),
            op if op.starts_block() => &[],
            _ => &self.inputs(node)[1..],
        }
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
    pub fn with_constant(&self, node: NodeId, op: IntOp) -> Option<(NodeId, i64)> {
        let [left, right] = self.matches(node, Op::Int(op))?;
        Some((left, self.constant(right)?))
    }

    pub fn table<Item: Clone>(&self, initial: Item) -> NodeTable<Item> {
        NodeTable(vec![initial; self.nodes.len()])
    }
}

/// Something about each node of a graph.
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
