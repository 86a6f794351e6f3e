//! Global code motion, after Click, "Global code motion, global value numbering".
//!
//! A floating node goes to the block with the fewest loops around it between the first where its inputs are ready and
//! the last that dominates its uses, and to the latest of those. Unlike in the paper, a node that only cold code uses stays
//! there, and both walks are sweeps of the table. Within a block, it comes just before its first use.

use super::{BlockId, Cfg, Graph, NodeId, NodeTable, Op};

/// The nodes that matter, in order, for each block: its phis, then all else.
pub fn schedule(graph: &Graph, cfg: &Cfg) -> Vec<Vec<NodeId>> {
    let is_live = find_live_nodes(graph);
    let placement = place(graph, cfg, &is_live);
    let mut floating = vec![Vec::new(); cfg.blocks.len()];
    for node in graph.nodes().filter(|&node| graph.op(node).floats()) {
        placement[node].into_iter().for_each(|block| floating[block.0 as usize].push(node));
    }
    let mut order = Order { graph, placement, is_done: graph.table(false), nodes: Vec::new() };
    let order_block = |(id, floating): (BlockId, Vec<NodeId>)| {
        let block = &cfg[id];
        order.nodes.extend(block.phis.iter().filter(|&&phi| is_live[phi]));
        let (body, end) =
            block.pinned[1..].split_at(block.pinned.len() - 1 - usize::from(graph.op(block.last()).ends_block()));
        body.iter().chain(&floating).chain(end).filter(|&&node| is_live[node]).for_each(|&node| order.emit(node, id));
        std::mem::take(&mut order.nodes)
    };
    cfg.ids().zip(floating).map(order_block).collect()
}

fn find_live_nodes(graph: &Graph) -> NodeTable<bool> {
    let mut is_live = graph.table(false);
    let is_needed = |op: Op| op.is_pinned() && !matches!(op, Op::Load(_) | Op::Divide | Op::Remainder);
    let mut work: Vec<NodeId> = graph.nodes().filter(|&node| is_needed(graph.op(node))).collect();
    while let Some(node) = work.pop() {
        if !std::mem::replace(&mut is_live[node], true) {
            work.extend(graph.operands(node));
        }
    }
    is_live
}

fn place(graph: &Graph, cfg: &Cfg, is_live: &NodeTable<bool>) -> NodeTable<Option<BlockId>> {
    let (mut early, mut late) = (graph.table(BlockId(0)), graph.table(None));
    let note_use = |late: &mut NodeTable<Option<BlockId>>, operand: NodeId, block: BlockId| {
        if graph.op(operand).floats() && !graph.inputs(operand).is_empty() {
            late[operand] = Some(late[operand].map_or(block, |other| cfg.common_dominator(other, block)));
        }
    };
    for node in graph.nodes().filter(|&node| is_live[node]) {
        let operands = graph.operands(node);
        if graph.op(node).floats() {
            early[node] = operands.iter().map(|&operand| early[operand]).max().unwrap_or_default();
            continue;
        }
        let block = cfg.block_of[node];
        early[node] = block;
        for (way, &operand) in operands.iter().enumerate() {
            note_use(&mut late, operand, if graph.op(node) == Op::Phi { cfg[block].predecessors[way] } else { block });
        }
    }
    for node in graph.nodes().rev() {
        let Some(mut best) = late[node] else { continue };
        // A comparison is done again by each user, and a snapshot is no code at all.
        let stays = cfg[best].is_cold
            || !crate::Pass::Motion.is_on()
            || matches!(graph.op(node), Op::Compare(_) | Op::Snapshot(_));
        let mut candidate = best;
        while !stays && cfg[best].loop_depth > 0 && candidate > early[node] {
            candidate = cfg[candidate].dominator;
            if cfg[candidate].loop_depth < cfg[best].loop_depth {
                best = candidate;
            }
        }
        late[node] = Some(best);
        graph.operands(node).iter().for_each(|&operand| note_use(&mut late, operand, best));
    }
    late
}

struct Order<'a> {
    graph: &'a Graph,
    placement: NodeTable<Option<BlockId>>,
    is_done: NodeTable<bool>,
    nodes: Vec<NodeId>,
}

impl Order<'_> {
    fn emit(&mut self, node: NodeId, block: BlockId) {
        if std::mem::replace(&mut self.is_done[node], true) {
            return;
        }
        for &operand in self.graph.operands(node) {
            if self.placement[operand] == Some(block) {
                self.emit(operand, block);
            }
        }
        self.nodes.push(node);
    }
}
