//! The blocks of a graph, with their dominators and loops.
//!
//! Blocks are in the order in which they were finished. That puts each after its predecessors, back edges aside, and keeps
//! a loop together, so one pass finds the dominators.

use std::ops::Index;

use smallvec::SmallVec;

use super::{Graph, NodeId, NodeTable, Odds, Op};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct BlockId(pub u32);

#[derive(Default)]
pub struct Block {
    /// The node that starts it, then the rest of its pinned ones.
    pub pinned: Vec<NodeId>,
    pub phis: Vec<NodeId>,
    /// In the order of the phis' inputs.
    pub predecessors: SmallVec<[BlockId; 2]>,
    /// After an `If`, the true one comes first; after a `Switch`, they are in the order of its ways.
    pub successors: SmallVec<[BlockId; 2]>,
    /// After a `Switch`, its table of ways.
    pub jump_table: Vec<u32>,
    /// The entry is its own.
    pub dominator: BlockId,
    /// The innermost loop that it is in; a header is in its own.
    pub loop_header: Option<BlockId>,
    /// For a header, the loop around its loop.
    pub outer_loop: Option<BlockId>,
    pub loop_depth: u32,
    pub is_cold: bool,
}

impl Block {
    pub fn last(&self) -> NodeId {
        self.pinned[self.pinned.len() - 1]
    }
}

pub struct Cfg {
    pub blocks: Vec<Block>,
    /// For pinned nodes and phis.
    pub block_of: NodeTable<BlockId>,
}

impl Index<BlockId> for Cfg {
    type Output = Block;

    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.0 as usize]
    }
}

impl Cfg {
    pub fn new(graph: &Graph) -> Cfg {
        let mut cfg = Cfg { blocks: Vec::new(), block_of: graph.table(BlockId(0)) };
        cfg.gather(graph);
        cfg.connect(graph);
        cfg.find_loops();
        cfg.find_cold_blocks(graph);
        cfg
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    fn block_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.0 as usize]
    }

    fn gather(&mut self, graph: &Graph) {
        for node in graph.nodes().filter(|&node| !graph.op(node).floats()) {
            let block = if graph.op(node).starts_block() {
                self.blocks.push(Block::default());
                BlockId(self.blocks.len() as u32 - 1)
            } else {
                self.block_of[graph.inputs(node)[0]]
            };
            self.block_of[node] = block;
            let block = self.block_mut(block);
            if graph.op(node) == Op::Phi { &mut block.phis } else { &mut block.pinned }.push(node);
        }
        self.blocks.sort_by_key(Block::last);
        for (id, block) in self.ids().zip(&self.blocks) {
            block.pinned.iter().chain(&block.phis).for_each(|&node| self.block_of[node] = id);
        }
    }

    fn connect(&mut self, graph: &Graph) {
        for id in self.ids() {
            let head = self[id].pinned[0];
            for &control in graph.inputs(head) {
                let predecessor = self.block_of[control];
                self.block_mut(id).predecessors.push(predecessor);
                let successors = &mut self.block_mut(predecessor).successors;
                let way = graph.op(head).way() as usize;
                successors.resize(successors.len().max(way + 1), id);
                successors[way] = id;
            }
            self.block_mut(id).jump_table = graph.jump_table(self[id].last()).to_vec();
            let forward = self[id].predecessors.iter().copied().filter(|&predecessor| predecessor < id);
            self.block_mut(id).dominator =
                forward.reduce(|left, right| self.common_dominator(left, right)).unwrap_or(id);
        }
    }

    pub fn common_dominator(&self, mut left: BlockId, mut right: BlockId) -> BlockId {
        while left != right {
            if left > right { left = self[left].dominator } else { right = self[right].dominator }
        }
        left
    }

    pub fn dominates(&self, above: BlockId, mut below: BlockId) -> bool {
        while below > above {
            below = self[below].dominator;
        }
        below == above
    }

    /// The block that a header's back edge comes from.
    pub fn latch(&self, header: BlockId) -> Option<BlockId> {
        self[header].predecessors.last().copied().filter(|&predecessor| predecessor >= header)
    }

    /// The headers of the loops that a block is in, from the inside.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self[block].loop_header, |&header| self[header].outer_loop)
    }

    fn find_loops(&mut self) {
        for header in self.ids().rev() {
            let Some(latch) = self.latch(header) else { continue };
            self.block_mut(header).loop_header = Some(header);
            let mut work = vec![latch];
            while let Some(block) = work.pop() {
                let outermost = self.loops_around(block).last();
                match outermost {
                    Some(inner) if inner == header => continue,
                    Some(inner) => self.block_mut(inner).outer_loop = Some(header),
                    None => self.block_mut(block).loop_header = Some(header),
                }
                work.extend(&self[outermost.unwrap_or(block)].predecessors);
            }
        }
        for id in self.ids() {
            self.block_mut(id).loop_depth = self.loops_around(id).count() as u32;
        }
    }

    fn find_cold_blocks(&mut self, graph: &Graph) {
        for id in self.ids().skip(1) {
            let (block, head) = (&self[id], self[id].pinned[0]);
            let is_unlikely = match (graph.op(head), graph.op(graph.inputs(head)[0])) {
                (Op::IfTrue, Op::If(Odds::Unlikely)) | (Op::IfFalse, Op::If(Odds::Likely)) => true,
                _ => graph.op(block.last()) == Op::ExitCall,
            };
            // However rarely a loop is entered, it may run long.
            let follows_cold =
                graph.op(head) != Op::Loop && block.predecessors.iter().all(|&predecessor| self[predecessor].is_cold);
            self.block_mut(id).is_cold = is_unlikely || follows_cold;
        }
    }
}
