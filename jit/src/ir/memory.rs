//! What memory is known to hold at a point, so that loads can be answered without being done.

use super::{Access, Alias, Aliases, Block, Cfg, Graph, NodeId, Op};

/// More would cost more to carry through the graph than it saves.
const MOST_FACTS: usize = 96;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Fact {
    address: NodeId,
    access: Access,
    value: NodeId,
}

#[derive(Clone, Default)]
pub struct Memory(Vec<Fact>);

impl Memory {
    /// The value of a place, perhaps of the other type than is asked for.
    pub fn recall(&self, address: NodeId, access: Access) -> Option<NodeId> {
        let is_same = |known: Access| {
            (known.offset, known.alias, known.width.bytes()) == (access.offset, access.alias, access.width.bytes())
        };
        self.0.iter().rfind(|fact| fact.address == address && is_same(fact.access)).map(|fact| fact.value)
    }

    pub fn learn(&mut self, address: NodeId, access: Access, value: NodeId) {
        if access.alias == Alias::VOLATILE {
            return;
        } else if self.0.len() == MOST_FACTS {
            self.0.remove(0);
        }
        self.0.push(Fact { address, access, value });
    }

    pub fn store(&mut self, address: NodeId, access: Access, value: NodeId) {
        let offsets_tell = |fact: &Fact| access.alias.is_field() || fact.address == address;
        self.0
            .retain(|fact| fact.access.alias != access.alias || (offsets_tell(fact) && !fact.access.overlaps(access)));
        self.learn(address, access, value);
    }

    pub fn clobber(&mut self, aliases: Aliases) {
        self.0.retain(|fact| !aliases.has(fact.access.alias));
    }

    pub fn keep_common(&mut self, other: &Memory) {
        self.0.retain(|fact| other.0.contains(fact));
    }

    pub fn enter_loop(&mut self, writes: &Writes) {
        self.clobber(writes.whole);
        self.0.retain(|fact| {
            !writes.fields.iter().any(|field| field.alias == fact.access.alias && field.overlaps(fact.access))
        });
    }
}

/// What a loop may write.
#[derive(Clone, Default)]
pub struct Writes {
    whole: Aliases,
    fields: Vec<Access>,
}

impl Writes {
    /// By the number of each loop's header.
    pub fn of_loops(graph: &Graph, cfg: &Cfg) -> Vec<Writes> {
        let mut loops = vec![Writes::default(); cfg.blocks.len()];
        for block in cfg.ids() {
            cfg.loops_around(block).for_each(|header| loops[header.0 as usize].add(graph, &cfg[block]));
        }
        loops
    }

    fn add(&mut self, graph: &Graph, block: &Block) {
        for &node in &block.pinned {
            match graph.op(node) {
                Op::Store(field) if field.alias.is_field() && self.fields.contains(&field) => {}
                Op::Store(field) if field.alias.is_field() => self.fields.push(field),
                op => self.whole = self.whole.and(op.writes()),
            }
        }
    }
}
