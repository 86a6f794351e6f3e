//! Running a counted loop ahead: unrolling it, dropping its range checks, or skipping it.
//!
//! All three put code before the loop, which does the rounds that are sure to be followed by another. The loop itself stays
//! as it is and does the rest, at least one. So what comes after it needs no change, and the new code needs no way out but
//! its guards. We rejected unrolling in place, which keeps a test in each copy and needs a phi for all that leaves the loop.

mod counted;
mod rewrite;

use counted::CountedLoop;

use super::{BlockId, Cfg, Graph, Groups, NodeId, Op};

/// A loop is tight if it is innermost and its hot path calls nothing. Only a graph in which those are at least one part in
/// so many is given more passes, which cost in proportion to the whole.
const LEAST_SHARE: usize = 48;

/// The header of the tight loop that each block is in.
fn tight_loops(graph: &Graph, cfg: &Cfg) -> Vec<Option<BlockId>> {
    let mut is_tight: Vec<bool> = cfg.blocks.iter().map(|block| block.is_innermost_header).collect();
    for (id, block) in cfg.ids().zip(&cfg.blocks).filter(|(_, block)| !block.is_cold) {
        let calls = |&node: &NodeId| matches!(graph.op(node), Op::Call(_) | Op::CallCompiled(_));
        if let Some(header) = block.loop_header {
            is_tight[header.0 as usize] = is_tight[header.0 as usize] && !cfg.pinned(id).iter().any(calls);
        }
    }
    cfg.blocks.iter().map(|block| block.loop_header.filter(|header| is_tight[header.0 as usize])).collect()
}

pub fn are_worth_more_passes(graph: &Graph, cfg: &Cfg) -> bool {
    let (loops, size) = (tight_loops(graph, cfg), |block: BlockId| cfg.pinned(block).len());
    let within: usize = cfg.ids().filter(|block| loops[block.0 as usize].is_some()).map(size).sum();
    within * LEAST_SHARE >= cfg.ids().map(size).sum()
}

/// Gives nothing if no loop would gain. The result is not folded.
pub fn run_ahead(graph: &Graph) -> Option<Graph> {
    let cfg = Cfg::new(graph);
    let (loops, earliest) = (tight_loops(graph, &cfg), cfg.earliest_blocks(graph));
    let member = |node: NodeId| Some((loops[earliest[node].0 as usize]?.0, node));
    let members = Groups::sort(cfg.blocks.len(), &graph.nodes().filter_map(member).collect::<Vec<_>>());
    let analyse = |header: BlockId| CountedLoop::analyse(graph, &cfg, &earliest, header, &members[header.0]);
    let headers = cfg.ids().filter(|&block| loops[block.0 as usize] == Some(block));
    let counted: Vec<CountedLoop<'_>> = headers.filter_map(analyse).collect();
    (!counted.is_empty()).then(|| rewrite::rewrite(graph, &cfg, &counted))
}
