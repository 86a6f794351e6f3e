//! Sparse conditional constant propagation, after Wegman and Zadeck, extended to copies.
//!
//! Folding is pessimistic at a loop: it cannot see that a phi only ever carries one value, or that the branch which would
//! change it is never taken. This pass assumes the best of every phi and every edge, and retreats until that holds. It
//! sweeps the table in order where the paper keeps worklists, and goes back to a loop's header while its phis change, so
//! no use lists are needed.

use crate::Pass;
use crate::ir::fold::evaluate;
use crate::ir::{BlockId, Cfg, Graph, NodeId, NodeTable, Op, Range};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    /// No execution has been found to get there.
    Unreached,
    Constant(i64),
    /// Always equal to this node, which may be itself. For control: reached.
    Same(NodeId),
}

/// Gives nothing for a graph with no loops, where folding finds as much.
pub fn propagate(graph: &Graph, cfg: &Cfg) -> Option<NodeTable<Fact>> {
    // Each loop, after the last node that its phis depend on.
    let end = |header: BlockId| {
        let nodes = cfg.phis(header).iter().flat_map(|phi| graph.operands(*phi).iter().chain([phi]));
        Some((*nodes.fold(&cfg[cfg.latch(header)?].last, Ord::max), header))
    };
    let mut loops: Vec<(NodeId, BlockId)> = cfg.ids().filter(|&id| cfg.latch(id).is_some()).filter_map(end).collect();
    if loops.is_empty() || !Pass::Constants.is_on() {
        return None;
    }
    loops.sort_unstable();
    let (mut facts, mut start, mut next) = (graph.table(Fact::Unreached), 0, 0);
    loop {
        let end = loops.get(next).map_or(graph.size() as u32, |(last, _)| last.0 + 1);
        (start..end).map(NodeId).for_each(|node| facts[node] = fact(graph, &facts, node));
        let Some(&(_, header)) = loops.get(next) else { return Some(facts) };
        if cfg.phis(header).iter().all(|&phi| fact(graph, &facts, phi) == facts[phi]) {
            (start, next) = (end, next + 1);
        } else {
            (start, next) = (cfg[header].head.0, loops.partition_point(|&(last, _)| last < cfg[header].head));
        }
    }
}

#[inline]
fn fact(graph: &Graph, facts: &NodeTable<Fact>, node: NodeId) -> Fact {
    let (inputs, own) = (graph.inputs(node), Fact::Same(node));
    let is_reached = |control: NodeId| facts[control] != Fact::Unreached;
    let constant = |value: NodeId| if let Fact::Constant(bits) = facts[value] { Some(bits) } else { None };
    let reached_if = |condition: bool| if condition { own } else { Fact::Unreached };
    let decider = || constant(graph.inputs(inputs[0])[1]);
    match graph.op(node) {
        Op::Entry | Op::Snapshot(_) | Op::Frame => own,
        Op::Constant(_) => graph.constant(node).map_or(own, Fact::Constant),
        Op::Merge | Op::Loop => reached_if(inputs.iter().any(|&control| is_reached(control))),
        Op::Phi if facts[node] == own => own,
        Op::Phi => {
            let ways = graph.inputs(inputs[0]).iter().zip(&inputs[1..]).filter(|&(&control, _)| is_reached(control));
            let values = ways.map(|(_, &value)| facts[value]);
            values.reduce(|left, right| if left == right { left } else { own }).unwrap_or(Fact::Unreached)
        }
        op if op.floats() => {
            constant(inputs[0]).and_then(|_| evaluate(graph, op, inputs, constant)).map_or(own, Fact::Constant)
        }
        _ if !is_reached(inputs[0]) => Fact::Unreached,
        op @ (Op::IfTrue | Op::IfFalse) => reached_if(decider().is_none_or(|bits| (bits != 0) == (op == Op::IfTrue))),
        Op::Case(way) => reached_if(decider().is_none_or(|index| graph.way_taken(inputs[0], index) == way)),
        Op::Checked(op) => {
            let operand = |index: usize| constant(inputs[index]).map(Range::exactly);
            let result = operand(1).zip(operand(2)).and_then(|(left, right)| Range::without_overflow(op, left, right));
            result.map_or(own, |result| Fact::Constant(result.low))
        }
        _ => own,
    }
}
