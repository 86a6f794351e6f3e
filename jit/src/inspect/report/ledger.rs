//! What the JIT has done with each part of the program, kept for the report.

use std::cell::Cell;
use std::io;

use foldhash::HashMap;
use spoor_vm::Function;

use crate::inspect::{Manner, RegionName, Trail};
use crate::ir::{Aliases, Graph, Op, Origin};
use crate::osr::{Reason, Snapshot};
use crate::trace::{Facts, Observations};

/// An op, named as a region that started there would be.
pub type Site = RegionName;

#[derive(Default)]
pub struct Ledger {
    pub regions: HashMap<RegionName, Record>,
    pub exits: HashMap<Site, Exits>,
    /// The runs of each op that has no fast path. Compiled code has the counters' addresses.
    pub generic: HashMap<Site, Box<Cell<u64>>>,
}

#[derive(Default)]
pub struct Record {
    pub compilations: u32,
    pub inlined: Vec<&'static Function>,
    /// Why it was last not compiled.
    pub refusal: Option<Refusal>,
}

pub enum Refusal {
    Filtered,
    Failed(io::ErrorKind),
}

#[derive(Default)]
pub struct Exits {
    pub by_guards: u64,
    pub by_new_paths: u64,
    /// The loop that begins here has found another type in one of its variables.
    pub by_starts: u64,
    /// The compiled ops from that loop on, and what they were compiled for.
    pub loop_ops: Vec<(Site, Vec<Facts>)>,
    /// What the code whose guard failed first was compiled for.
    pub expected: Vec<Facts>,
}

/// Those of an op and, if it is a path, of the ops that run with it.
pub fn facts_at(site: Site, observations: &Observations) -> Vec<Facts> {
    let last = site.op().last_index(site.index);
    let entry = site.function.runtime.entry.get();
    (site.index..=last).map(|index| observations.of(entry.skip(index)).facts.clone()).collect()
}

impl Ledger {
    pub fn translated(
        &mut self,
        region: RegionName,
        trail: &Trail,
        snapshots: &[Snapshot],
        observations: &Observations,
    ) -> Counters {
        let site_of = |&origin: &Origin| {
            let position = trail.position(origin);
            Site::new(position.function, position.ip())
        };
        for snapshot in snapshots {
            let site = Site::new(snapshot.function, snapshot.next);
            let exits = self.exits.entry(site).or_default();
            match snapshot.reason {
                Reason::Guard { .. } if exits.by_guards == 0 => exits.expected = facts_at(site, observations),
                Reason::Start if exits.by_starts == 0 => {
                    let ops = trail.ops.iter().map(site_of);
                    let later = ops.filter(|op| op.function == site.function && op.index >= site.index);
                    exits.loop_ops = later.map(|op| (op, facts_at(op, observations))).collect();
                }
                _ => {}
            }
        }
        self.regions.entry(region).or_default().inlined = trail.functions().skip(1).collect();
        let counter = |origin: &Origin| (*origin, self.generic.entry(site_of(origin)).or_default().as_ptr() as usize);
        Counters(trail.ops.iter().filter(|&&origin| trail.manner(origin) != Manner::Fast).map(counter).collect())
    }

    pub fn installed(&mut self, region: RegionName) {
        let record = self.regions.entry(region).or_default();
        (record.compilations, record.refusal) = (record.compilations + 1, None);
    }

    pub fn refused(&mut self, region: RegionName, refusal: Refusal) {
        self.regions.entry(region).or_default().refusal = Some(refusal);
    }

    pub fn exited(&mut self, snapshot: &Snapshot) {
        let exits = self.exits.entry(Site::new(snapshot.function, snapshot.next)).or_default();
        match snapshot.reason {
            Reason::Guard { .. } => exits.by_guards += 1,
            Reason::Start => exits.by_starts += 1,
            Reason::Unseen => exits.by_new_paths += 1,
            _ => {}
        }
    }
}

/// The address of the counter for each origin that has one.
pub struct Counters(HashMap<Origin, usize>);

impl Counters {
    /// An op with no fast path, or on a detour, calls its step or leaves it to the interpreter.
    pub fn add_to(&self, graph: &Graph) -> Graph {
        graph.spliced(|splice, op, _| {
            let counter = self.0.get(&splice.graph.current_origin);
            if let (Some(&address), Op::Call(Aliases::ALL) | Op::Leave) = (counter, op) {
                let one = splice.int(1);
                splice.count(address, one);
            }
        })
    }
}
