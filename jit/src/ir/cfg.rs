//! The blocks of a graph, with their dominators and loops.
//!
//! Blocks are in the order in which they were finished. That puts each after its predecessors, back edges aside, so one
//! pass finds the dominators.

use std::ops::Index;

use smallvec::SmallVec;

use super::{Graph, Groups, NodeId, NodeTable, Odds, Op};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct BlockId(pub u32);

#[derive(Default)]
pub struct Block {
    /// The first and the last of its pinned nodes.
    pub head: NodeId,
    pub last: NodeId,
    /// In the order of the phis' inputs.
    pub predecessors: SmallVec<[BlockId; 4]>,
    /// After an `If`, the true one comes first; after a `Switch`, they are in the order of its ways.
    pub successors: SmallVec<[BlockId; 4]>,
    /// The entry is its own.
    pub dominator: BlockId,
    /// The innermost loop that it is in; a header is in its own.
    pub loop_header: Option<BlockId>,
    /// For a header, the loop around its loop.
    pub outer_loop: Option<BlockId>,
    pub is_innermost_header: bool,
    pub loop_depth: u32,
    pub is_cold: bool,
    /// Its place among the predecessors of the merge or loop that follows it.
    way_in: Option<u16>,
    /// Its number in a walk of the tree of dominators, and how many it dominates, which follow it there.
    rank: u32,
    dominated: u32,
}

pub struct Cfg {
    pub blocks: Vec<Block>,
    /// For pinned nodes and phis.
    pub block_of: NodeTable<BlockId>,
    /// For each block, its pinned nodes and then its phis.
    nodes: Groups<NodeId>,
}

impl Index<BlockId> for Cfg {
    type Output = Block;

    #[inline]
    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.0 as usize]
    }
}

impl Cfg {
    pub fn new(graph: &Graph) -> Cfg {
        let mut cfg = Cfg::gather(graph);
        cfg.connect(graph);
        cfg.rank_dominators();
        cfg.find_loops();
        cfg.find_cold_blocks(graph);
        cfg
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// From its head on.
    #[inline]
    pub fn pinned(&self, block: BlockId) -> &[NodeId] {
        &self.nodes[2 * block.0]
    }

    #[inline]
    pub fn phis(&self, block: BlockId) -> &[NodeId] {
        &self.nodes[2 * block.0 + 1]
    }

    fn block_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.0 as usize]
    }

    fn gather(graph: &Graph) -> Cfg {
        // Until the blocks are sorted, they are numbered as they start.
        let (mut block_of, mut nodes) = (graph.table(BlockId(0)), Vec::with_capacity(graph.size()));
        let mut ends: Vec<(NodeId, NodeId)> = Vec::new();
        for node in graph.nodes() {
            let block = match graph.op(node) {
                op if op.floats() => continue,
                op if op.starts_block() => {
                    ends.push((node, node));
                    BlockId(ends.len() as u32 - 1)
                }
                _ => block_of[graph.inputs(node)[0]],
            };
            let is_phi = graph.op(node) == Op::Phi;
            if !is_phi {
                ends[block.0 as usize].0 = node;
            }
            block_of[node] = block;
            nodes.push((2 * block.0 + u32::from(is_phi), node));
        }
        ends.sort();
        let mut sorted = vec![0; ends.len()];
        (0..).zip(&ends).for_each(|(id, &(_, head))| sorted[block_of[head].0 as usize] = id);
        for (group, node) in &mut nodes {
            block_of[*node] = BlockId(sorted[*group as usize / 2]);
            *group = 2 * block_of[*node].0 + *group % 2;
        }
        let blocks = ends.iter().map(|&(last, head)| Block { head, last, ..Block::default() }).collect();
        Cfg { blocks, block_of, nodes: Groups::sort(2 * ends.len(), &nodes) }
    }

    fn connect(&mut self, graph: &Graph) {
        for id in self.ids() {
            let head = self[id].head;
            for (way_in, &control) in (0..).zip(graph.inputs(head)) {
                let (predecessor, way) = (self.block_of[control], graph.op(head).way() as usize);
                self.block_mut(id).predecessors.push(predecessor);
                self.block_mut(predecessor).way_in = matches!(graph.op(head), Op::Merge | Op::Loop).then_some(way_in);
                let successors = &mut self.block_mut(predecessor).successors;
                while successors.len() <= way {
                    successors.push(id);
                }
                successors[way] = id;
            }
            // The last is usually the deepest, so that the tree is climbed only once.
            let forward = self[id].predecessors.iter().rev().copied().filter(|&predecessor| predecessor < id);
            let meet = |mut left: BlockId, mut right: BlockId| {
                while left != right {
                    if left > right { left = self[left].dominator } else { right = self[right].dominator }
                }
                left
            };
            self.block_mut(id).dominator = forward.reduce(meet).unwrap_or(id);
        }
    }

    fn rank_dominators(&mut self) {
        // A block's rank is first counted from its dominator's.
        for id in (1..self.blocks.len() as u32).map(BlockId).rev() {
            let (dominator, own) = (self[id].dominator, self[id].dominated + 1);
            self.block_mut(id).rank = self[dominator].dominated + 1;
            self.block_mut(dominator).dominated += own;
        }
        for id in self.ids().skip(1) {
            self.block_mut(id).rank += self[self[id].dominator].rank;
        }
    }

    #[inline]
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self[below].rank.wrapping_sub(self[above].rank) <= self[above].dominated
    }

    pub fn common_dominator(&self, left: BlockId, right: BlockId) -> BlockId {
        let (mut above, below) = (left.min(right), left.max(right));
        while !self.dominates(above, below) {
            above = self[above].dominator;
        }
        above
    }

    /// The block that a header's back edge comes from.
    pub fn latch(&self, header: BlockId) -> Option<BlockId> {
        self[header].predecessors.last().copied().filter(|&predecessor| predecessor >= header)
    }

    /// The block that one ends by going to, and by which of its ways.
    pub fn jump(&self, block: BlockId) -> Option<(BlockId, usize)> {
        self[block].way_in.map(|way| (self[block].successors[0], way.into()))
    }

    /// The header that a block goes back to.
    pub fn back_edge(&self, block: BlockId) -> Option<BlockId> {
        self[block].successors.first().copied().filter(|&successor| successor <= block)
    }

    /// The headers of the loops that a block is in, from the inside.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self[block].loop_header, |&header| self[header].outer_loop)
    }

    /// For each node, the first block where it is ready.
    pub fn earliest_blocks(&self, graph: &Graph) -> NodeTable<BlockId> {
        let mut earliest = self.block_of.clone();
        for node in graph.nodes().filter(|&node| graph.op(node).floats()) {
            earliest[node] = graph.inputs(node).iter().map(|&input| earliest[input]).max().unwrap_or_default();
        }
        earliest
    }

    fn find_loops(&mut self) {
        let mut work = Vec::new();
        for header in self.ids().rev() {
            let Some(latch) = self.latch(header) else { continue };
            (self.block_mut(header).loop_header, self.block_mut(header).is_innermost_header) = (Some(header), true);
            work.push(latch);
            while let Some(block) = work.pop() {
                let outermost = self.loops_around(block).last();
                match outermost {
                    Some(inner) if inner == header => continue,
                    Some(inner) => {
                        self.block_mut(inner).outer_loop = Some(header);
                        self.block_mut(header).is_innermost_header = false;
                    }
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
            let (block, head) = (&self[id], self[id].head);
            let is_unlikely = match (graph.op(head), graph.op(graph.inputs(head)[0])) {
                (Op::IfTrue, Op::If(Odds::Unlikely)) | (Op::IfFalse, Op::If(Odds::Likely)) => true,
                _ => graph.op(block.last) == Op::ExitCall,
            };
            // However rarely a loop is entered, it may run long.
            let follows_cold =
                graph.op(head) != Op::Loop && block.predecessors.iter().all(|&predecessor| self[predecessor].is_cold);
            self.block_mut(id).is_cold = is_unlikely || follows_cold;
        }
    }
}
