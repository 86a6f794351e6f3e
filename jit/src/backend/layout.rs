//! The order of blocks in the code: each loop together, and all that is cold last.

use super::allocate::Allocation;
use crate::ir::{BlockId, Cfg, Groups};

pub struct Layout {
    pub order: Vec<BlockId>,
    /// For each block, the first with any code that going there leads to.
    pub destinations: Vec<BlockId>,
    /// For each block, whether an innermost loop's code starts with it.
    pub starts_loop: Vec<bool>,
}

impl Layout {
    pub fn new(cfg: &Cfg, allocation: &Allocation) -> Layout {
        let count = cfg.blocks.len();
        let mut layout = Layout {
            order: Vec::with_capacity(count),
            destinations: cfg.ids().collect(),
            starts_loop: vec![false; count],
        };
        for block in cfg.ids().rev().filter(|&block| block.0 > 0 && cfg.latch(block).is_none()) {
            if allocation.instructions(block).next().is_none() {
                layout.destinations[block.0 as usize] = layout.destinations[cfg[block].successors[0].0 as usize];
            }
        }
        // A header stands for its loop among the members of the next. The entry is no header, and stands for the whole.
        let parent = |block: BlockId| {
            let around =
                if cfg[block].loop_header == Some(block) { cfg[block].outer_loop } else { cfg[block].loop_header };
            (around.map_or(0, |header| header.0), block)
        };
        let (cold, hot): (Vec<_>, Vec<_>) =
            cfg.ids().skip(1).filter(|&block| layout.has_code(block)).partition(|&block| cfg[block].is_cold);
        let members = Groups::sort(count, &hot.into_iter().map(parent).collect::<Vec<_>>());
        layout.place(cfg, &members, BlockId(0));
        layout.order.extend(cold);
        layout
    }

    fn has_code(&self, block: BlockId) -> bool {
        self.destinations[block.0 as usize] == block
    }

    fn place(&mut self, cfg: &Cfg, members: &Groups<BlockId>, block: BlockId) {
        let start = self.order.len();
        self.order.push(block);
        members[block.0].iter().for_each(|&member| self.place(cfg, members, member));
        let Some(latch) = cfg.latch(block) else { return };
        // A latch that follows a test goes before the header, so that a round takes only that test's jump.
        if let ([.., before, last], &[predecessor]) = (&self.order[start..], &cfg[latch].predecessors[..])
            && (*before, *last) == (predecessor, latch)
            && cfg[predecessor].successors.iter().any(|&successor| cfg[successor].loop_header != Some(block))
        {
            self.order[start..].rotate_right(1);
        }
        self.starts_loop[self.order[start].0 as usize] = cfg[block].is_innermost_header;
    }
}
