//! Adding nodes to the chain of control of a finished graph, and changing nothing else.

use super::{Access, Alias, Graph, IntOp, NodeId, Op, Type, Width};

/// A place on the chain of control.
pub struct Splice<'a> {
    pub graph: &'a mut Graph,
    control: NodeId,
}

impl Splice<'_> {
    pub fn int(&mut self, int: i64) -> NodeId {
        self.graph.add_constant(Type::Int, int)
    }

    pub fn add(&mut self, op: Op, value_type: Type, operands: &[NodeId]) -> NodeId {
        if op.floats() {
            return self.graph.add(op, value_type, operands);
        }
        self.control = self.graph.add(op, value_type, &[&[self.control], operands].concat());
        self.control
    }

    /// Adds to the word at an address, and gives the sum.
    pub fn count(&mut self, address: usize, change: NodeId) -> NodeId {
        let access = Access { offset: 0, width: Width::Int, alias: Alias::VOLATILE };
        let address = self.int(address as i64);
        let before = self.add(Op::Load(access), Type::Int, &[address]);
        let after = self.add(Op::Int(IntOp::Add), Type::Int, &[before, change]);
        self.add(Op::Store(access), Type::None, &[address, after]);
        after
    }
}

impl Graph {
    /// A copy, with whatever `visit` adds before each pinned node that is not the first of its block.
    pub fn spliced(&self, mut visit: impl FnMut(&mut Splice<'_>, Op, &[NodeId])) -> Graph {
        let mut copy =
            Graph { nodes: Vec::new(), edges: Vec::new(), origins: Vec::new(), ranges: Vec::new(), ..self.clone() };
        let (mut copies, mut back_edges) = (self.table(NodeId(0)), Vec::new());
        for node in self.nodes() {
            let (op, old_inputs) = (self.op(node), self.inputs(node));
            let mut inputs: Vec<NodeId> =
                old_inputs.iter().filter(|&&input| input < node).map(|&input| copies[input]).collect();
            back_edges.extend(old_inputs.iter().filter(|&&input| input >= node).map(|&input| (node, input)));
            copy.current_origin = self.origin(node);
            if op.is_pinned() && !op.starts_block() {
                let mut splice = Splice { graph: &mut copy, control: inputs[0] };
                visit(&mut splice, op, &inputs[1..]);
                inputs[0] = splice.control;
            }
            copies[node] = copy.add(op, self.value_type(node), &inputs);
        }
        back_edges.into_iter().for_each(|(node, input)| copy.append_input(copies[node], copies[input]));
        copy
    }
}
