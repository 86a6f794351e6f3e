//! Sparse conditional constant propagation, after Wegman and Zadeck, extended to copies.
//!
//! Folding is pessimistic at a loop: it cannot see that a phi only ever carries one value, or that the branch which would
//! change it is never taken. This pass assumes the best of every phi and every edge, and retreats until that holds. It
//! sweeps the table in order where the paper keeps worklists: nearly every input comes before its user, so a few sweeps
//! do, and no use lists are needed.

use super::fold::evaluate;
use super::{Graph, NodeId, NodeTable, Op};
use crate::Pass;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    /// No execution has been found to get there.
    Unreached,
    Constant(i64),
    /// Always equal to this node, which may be itself. For control: reached.
    Same(NodeId),
}

pub fn propagate(graph: &Graph) -> NodeTable<Fact> {
    let mut facts = graph.table(Fact::Unreached);
    let loop_nodes =
        graph.nodes().filter(|&node| graph.op(node) == Op::Phi && graph.op(graph.inputs(node)[0]) == Op::Loop);
    let loop_phis: Vec<NodeId> = loop_nodes.collect();
    loop {
        for node in graph.nodes() {
            facts[node] = fact(graph, &facts, node);
        }
        if loop_phis.iter().all(|&phi| fact(graph, &facts, phi) == facts[phi]) {
            return facts;
        }
    }
}

fn fact(graph: &Graph, facts: &NodeTable<Fact>, node: NodeId) -> Fact {
    let (inputs, own) = (graph.inputs(node), Fact::Same(node));
    let is_reached = |control: NodeId| facts[control] != Fact::Unreached;
    let constant = |value: NodeId| if let Fact::Constant(bits) = facts[value] { Some(bits) } else { None };
    let reached_if = |condition: bool| if condition { own } else { Fact::Unreached };
    let may_be = |condition: NodeId, truth: bool| constant(condition).is_none_or(|bits| (bits != 0) == truth);
    match graph.op(node) {
        Op::Entry | Op::Snapshot(_) => own,
        Op::Merge | Op::Loop => reached_if(inputs.iter().any(|&control| is_reached(control))),
        Op::Phi if facts[node] == own || !Pass::Constants.is_on() => own,
        Op::Phi => {
            let ways = graph.inputs(inputs[0]).iter().zip(&inputs[1..]).filter(|&(&control, _)| is_reached(control));
            let values = ways.map(|(_, &value)| facts[value]);
            values.reduce(|left, right| if left == right { left } else { own }).unwrap_or(Fact::Unreached)
        }
        op if op.floats() => {
            graph.constant(node).or_else(|| evaluate(graph, op, inputs, constant)).map_or(own, Fact::Constant)
        }
        _ if !is_reached(inputs[0]) => Fact::Unreached,
        op @ (Op::IfTrue | Op::IfFalse) => reached_if(may_be(graph.inputs(inputs[0])[1], op == Op::IfTrue)),
        Op::Case(way) => reached_if(
            constant(graph.inputs(inputs[0])[1]).is_none_or(|index| graph.way_taken(inputs[0], index) == way),
        ),
        _ => own,
    }
}
