//! Global code motion, after Click, "Global code motion, global value numbering".
//!
//! A floating node goes to the block with the fewest loops around it between the first where its inputs are ready and
//! the last that dominates its uses, and to the latest of those. Unlike in the paper, a node that only cold code uses stays
//! there, and both walks are sweeps of the table. Within a block, it comes just before its first use.

use super::{Access, Alias, BlockId, Cfg, Graph, Groups, NodeId, NodeTable, Op};
use crate::Pass;

/// Of a node that is in no block, or has been put in order.
const NOWHERE: BlockId = BlockId(u32::MAX);
/// How many later stores one is compared with.
const MOST_PENDING_STORES: usize = 32;

/// The nodes that matter, in order, for each block: its phis, then all else.
pub fn schedule(graph: &Graph, cfg: &Cfg) -> Groups<NodeId> {
    let is_live = find_live_nodes(graph, cfg);
    let (placement, floating) = place(graph, cfg, &is_live);
    let mut order = Order { graph, placement, nodes: Groups::with_capacity(cfg.blocks.len(), graph.size()) };
    for block in cfg.ids() {
        order.nodes.items.extend(cfg.phis(block).iter().filter(|&&phi| is_live[phi]));
        let pinned = &cfg.pinned(block)[1..];
        let (body, end) = pinned.split_at(pinned.len() - usize::from(graph.op(cfg[block].last).ends_block()));
        body.iter().filter(|&&node| is_live[node]).for_each(|&node| order.emit(node, block));
        floating[block.0].iter().rev().for_each(|&node| order.emit_floating(node, block));
        end.iter().for_each(|&node| order.emit(node, block));
        order.nodes.close();
    }
    order.nodes
}

fn find_live_nodes(graph: &Graph, cfg: &Cfg) -> NodeTable<bool> {
    let (mut is_live, mut pending) = (graph.table(false), Vec::new());
    for block in cfg.ids() {
        pending.clear();
        for &node in cfg.pinned(block).iter().rev() {
            is_live[node] = is_needed(graph, node, &mut pending);
        }
    }
    // Only a back edge leads to a node that the sweep has passed.
    let mut passed = Vec::new();
    for node in graph.nodes().rev() {
        if is_live[node] {
            for &operand in graph.operands(node) {
                if operand > node { passed.push(operand) } else { is_live[operand] = true }
            }
        }
        while let Some(later) = passed.pop() {
            if !std::mem::replace(&mut is_live[later], true) && later > node {
                passed.extend(graph.operands(later));
            }
        }
    }
    is_live
}

/// Whether a pinned node has an effect. `pending` has the places that are written after it before anything can read them.
#[inline]
fn is_needed(graph: &Graph, node: NodeId, pending: &mut Vec<(NodeId, Access)>) -> bool {
    match graph.op(node) {
        Op::Store(access) if access.alias != Alias::VOLATILE && Pass::Stores.is_on() => {
            let address = graph.inputs(node)[1];
            let is_overwritten = pending.iter().any(|&(other, later)| other == address && later.covers(access));
            if !is_overwritten && pending.len() < MOST_PENDING_STORES {
                pending.push((address, access));
            }
            !is_overwritten
        }
        Op::Load(access) => {
            let may_read =
                |later: Access| later.alias == access.alias && (!later.alias.is_field() || later.overlaps(access));
            pending.retain(|&(_, later)| !may_read(later));
            false
        }
        Op::Divide | Op::Remainder => false,
        _ => {
            pending.clear();
            true
        }
    }
}

/// The block of each floating node that is used, and those of each block from the last to the first.
fn place(graph: &Graph, cfg: &Cfg, is_live: &NodeTable<bool>) -> (NodeTable<BlockId>, Groups<NodeId>) {
    let (early, mut late, mut placed) = (cfg.earliest_blocks(graph), graph.table(NOWHERE), Vec::new());
    let note_use = |late: &mut NodeTable<BlockId>, operand: NodeId, block: BlockId| match late[operand] {
        _ if !graph.op(operand).floats() || graph.inputs(operand).is_empty() => {}
        NOWHERE => late[operand] = block,
        other => late[operand] = cfg.common_dominator(other, block),
    };
    for block in cfg.ids() {
        for &phi in cfg.phis(block).iter().filter(|&&phi| is_live[phi]) {
            let ways = graph.operands(phi).iter().zip(&cfg[block].predecessors);
            ways.for_each(|(&operand, &predecessor)| note_use(&mut late, operand, predecessor));
        }
    }
    for node in graph.nodes().rev().filter(|&node| is_live[node]) {
        let block = match graph.op(node) {
            Op::Phi => continue,
            op if !op.floats() => early[node],
            _ if late[node] == NOWHERE => continue,
            op => {
                // A comparison is done again by each user, and a snapshot is no code at all.
                if !cfg[late[node]].is_cold && !matches!(op, Op::Compare(_) | Op::Snapshot(_)) && Pass::Motion.is_on() {
                    late[node] = hoist(cfg, early[node], late[node]);
                }
                placed.push((late[node].0, node));
                late[node]
            }
        };
        graph.operands(node).iter().for_each(|&operand| note_use(&mut late, operand, block));
    }
    (late, Groups::sort(cfg.blocks.len(), &placed))
}

/// Goes up to just before each loop that does not make the inputs.
fn hoist(cfg: &Cfg, early: BlockId, mut late: BlockId) -> BlockId {
    while let Some(header) = cfg[late].loop_header.filter(|&header| header > early) {
        late = cfg[header].dominator;
    }
    late
}

struct Order<'a> {
    graph: &'a Graph,
    placement: NodeTable<BlockId>,
    nodes: Groups<NodeId>,
}

impl Order<'_> {
    #[inline]
    fn emit_floating(&mut self, node: NodeId, block: BlockId) {
        if self.placement[node] == block {
            self.placement[node] = NOWHERE;
            self.emit(node, block);
        }
    }

    fn emit(&mut self, node: NodeId, block: BlockId) {
        self.graph.operands(node).iter().for_each(|&operand| self.emit_floating(operand, block));
        self.nodes.items.push(node);
    }
}
