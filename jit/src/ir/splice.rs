//! Adding nodes to the chain of control of a finished graph, and changing nothing else.

use super::{Graph, NodeId, Op, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
}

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
}

impl Graph {
    /// A copy, with whatever `visit` adds on either side of each pinned node within its block.
    pub fn spliced(&self, mut visit: impl FnMut(&mut Splice<'_>, Side, Op, &[NodeId])) -> Graph {
        let mut copy = Graph { nodes: Vec::new(), edges: Vec::new(), origins: Vec::new(), ..self.clone() };
        // For each node its copy, and the last of what has been added after that.
        let (mut copies, mut ends) = (self.table(NodeId(0)), self.table(NodeId(0)));
        let mut back_edges = Vec::new();
        for node in self.nodes() {
            let (op, old_inputs) = (self.op(node), self.inputs(node));
            let controls = if op == Op::Phi { 0 } else { old_inputs.len() - self.operands(node).len() };
            let mut inputs = Vec::new();
            for (position, &input) in old_inputs.iter().enumerate() {
                match position < controls {
                    is_control if input >= node => back_edges.push((node, input, is_control)),
                    true => inputs.push(ends[input]),
                    false => inputs.push(copies[input]),
                }
            }
            copy.current_origin = self.origin(node);
            let mut splice = |graph: &mut Graph, control: NodeId, side: Side, operands: &[NodeId]| {
                let mut splice = Splice { graph, control };
                visit(&mut splice, side, op, operands);
                splice.control
            };
            if op.is_pinned() && !op.starts_block() {
                inputs[0] = splice(&mut copy, inputs[0], Side::Before, &inputs[1..]);
            }
            copies[node] = copy.add(op, self.value_type(node), &inputs);
            ends[node] = copies[node];
            if op.is_pinned() && !op.ends_block() {
                ends[node] = splice(&mut copy, copies[node], Side::After, &inputs[controls.min(inputs.len())..]);
            }
        }
        for (node, input, is_control) in back_edges {
            copy.append_input(copies[node], if is_control { ends[input] } else { copies[input] });
        }
        copy
    }
}
