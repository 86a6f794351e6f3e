//! What memory is known to hold at a point, so that loads can be answered without being done.

use crate::ir::{Access, Alias, Aliases, BlockId, Cfg, Graph, Groups, NodeId, Op};

/// More would cost more to carry through the graph than it saves.
const MOST_FACTS: usize = 96;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Fact {
    address: NodeId,
    value: NodeId,
    offset: i32,
    bytes: u8,
    alias: Alias,
}

impl Fact {
    fn new(address: NodeId, Access { offset, width, alias }: Access, value: NodeId) -> Fact {
        Fact { address, value, offset, bytes: width.bytes() as u8, alias }
    }

    /// Were they at the same address.
    #[inline]
    fn overlaps(&self, access: Access) -> bool {
        (self.offset < access.offset + access.width.bytes()) & (access.offset < self.offset + i32::from(self.bytes))
    }
}

/// From the oldest on.
#[derive(Default)]
pub struct Memory(Vec<Fact>);

impl Memory {
    /// A copy, in the space of a state that is done with if there is one.
    pub fn copy(&self, spare: Option<Memory>) -> Memory {
        let mut copy = spare.unwrap_or_else(|| Memory(Vec::with_capacity(MOST_FACTS)));
        copy.0.clone_from(&self.0);
        copy
    }

    /// The value of a place, perhaps of the other type than is asked for.
    pub fn recall(&self, address: NodeId, access: Access) -> Option<NodeId> {
        let is_same = |fact: &&Fact| {
            (fact.offset == access.offset) & (fact.address == address)
                && **fact == Fact::new(address, access, fact.value)
        };
        self.0.iter().rfind(is_same).map(|fact| fact.value)
    }

    pub fn learn(&mut self, address: NodeId, access: Access, value: NodeId) {
        if access.alias == Alias::VOLATILE {
            return;
        } else if self.0.len() == MOST_FACTS {
            self.0.drain(..MOST_FACTS / 8);
        }
        self.0.push(Fact::new(address, access, value));
    }

    pub fn store(&mut self, address: NodeId, access: Access, value: NodeId) {
        let is_loose = !access.alias.is_field();
        self.0.retain(|fact| {
            !((fact.alias == access.alias) & (fact.overlaps(access) | (is_loose & (fact.address != address))))
        });
        self.learn(address, access, value);
    }

    pub fn clobber(&mut self, aliases: Aliases) {
        if aliases != Aliases::NONE {
            self.0.retain(|fact| !aliases.has(fact.alias));
        }
    }

    /// Facts that both have are nearly always in the same order, so each search starts where the last one ended.
    pub fn keep_common(&mut self, other: &Memory) {
        let mut next = 0;
        self.0.retain(|fact| match other.0[next..].iter().position(|theirs| theirs == fact) {
            Some(skipped) => {
                next += skipped + 1;
                true
            }
            None => other.0[..next].contains(fact),
        });
    }

    pub fn enter_loop(&mut self, writes: &LoopWrites, header: BlockId) {
        self.clobber(writes.whole[header.0 as usize]);
        let fields = &writes.fields[header.0];
        self.0.retain(|fact| !fields.iter().any(|field| field.alias == fact.alias && fact.overlaps(*field)));
    }
}

/// What each loop may write, by the number of its header.
pub struct LoopWrites {
    whole: Vec<Aliases>,
    fields: Groups<Access>,
}

impl LoopWrites {
    pub fn new(graph: &Graph, cfg: &Cfg) -> LoopWrites {
        let (mut whole, mut fields) = (vec![Aliases::NONE; cfg.blocks.len()], Vec::new());
        for (block, header) in cfg.ids().flat_map(|block| cfg.loops_around(block).map(move |header| (block, header))) {
            let whole = &mut whole[header.0 as usize];
            for &node in cfg.pinned(block) {
                match graph.op(node) {
                    _ if *whole == Aliases::ALL => break,
                    Op::Store(field) if field.alias.is_field() => fields.push((header.0, field)),
                    op => *whole = whole.and(op.writes()),
                }
            }
        }
        LoopWrites { whole, fields: Groups::sort(cfg.blocks.len(), &fields) }
    }
}
