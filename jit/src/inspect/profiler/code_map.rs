//! From where the processor was to the PHP frames that compiled code stands for there.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use spoor_vm::Function;
use spoor_vm::bytecode::Opcode;

use super::timer::Tick;
use crate::backend::Plan;
use crate::backend::lir::Kind;
use crate::inspect::steps::{Role, Steps, Stretch};
use crate::inspect::{Position, RegionName, Trail};
use crate::ir::{Aliases, Graph, Op, Origin};
use crate::trace::Observations;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    Plain,
    /// After its first instruction, it has the frame register moved by so much.
    Calling(i32),
    /// In a helper that needs no frame.
    Leaf,
    /// In an op's step, which has all frames written and may run anything.
    Stepping,
}

/// What a piece's code does where. It is worked out along with the code, off the program's thread.
#[derive(Default)]
pub struct Chart {
    bytes: usize,
    /// Each with its offset.
    stretches: Vec<(u32, Origin, Activity)>,
}

impl Chart {
    pub fn new(graph: &Graph, plan: &Plan, first_exit: usize) -> Chart {
        let steps = Steps::new(plan, first_exit);
        let stepping = graph.nodes().filter(|&node| graph.op(node) == Op::Call(Aliases::ALL));
        let stepping: HashSet<Origin> = stepping.map(|node| graph.origin(node)).collect();
        let describe = |stretch: &Stretch| {
            let step = &steps.list[stretch.step];
            let activity = match step.kind.filter(|_| matches!(stretch.role, Role::Body(_))) {
                Some(Kind::CallCompiled(offset)) => Activity::Calling(offset),
                Some(Kind::Call) if stepping.contains(&step.origin) => Activity::Stepping,
                Some(Kind::Call) => Activity::Leaf,
                _ => Activity::Plain,
            };
            (stretch.span.start, step.origin, activity)
        };
        let mut stretches: Vec<_> = steps.stretches.iter().map(describe).collect();
        stretches.dedup_by(|next, last| next.1 == last.1 && [next.2, last.2] == [Activity::Plain; 2]);
        stretches.shrink_to_fit();
        Chart { bytes: steps.code_bytes() as usize, stretches }
    }
}

pub struct Piece {
    pub region: RegionName,
    pub trail: Trail,
    chart: Chart,
    /// Those that run with no frame, by the op that calls them.
    builtins: HashMap<Origin, &'static Function>,
}

impl Piece {
    pub fn new(region: RegionName, trail: Trail, chart: Chart, observations: &Observations) -> Piece {
        let builtin = |&(_, origin, _): &(u32, Origin, Activity)| {
            Some((origin, builtin_called_at(trail.position(origin), observations)?))
        };
        let builtins =
            chart.stretches.iter().filter(|stretch| stretch.2 == Activity::Leaf).filter_map(builtin).collect();
        Piece { region, trail: trail.with_only_positions(), chart, builtins }
    }
}

pub struct Place<'a> {
    pub piece: &'a Piece,
    pub origin: Origin,
    pub activity: Activity,
}

impl Place<'_> {
    /// From the innermost to the region's own.
    pub fn functions(&self) -> impl Iterator<Item = &'static Function> {
        let builtin = self.piece.builtins.get(&self.origin).copied().filter(|_| self.activity == Activity::Leaf);
        builtin.into_iter().chain(self.piece.trail.frames(self.origin).map(|frame| frame.function))
    }
}

#[derive(Default)]
pub struct CodeMap {
    by_address: BTreeMap<usize, Piece>,
    /// By the number of the first exit.
    addresses: HashMap<usize, usize>,
}

impl CodeMap {
    pub fn add(&mut self, piece: Piece, address: usize, first_exit: usize) {
        self.by_address.insert(address, piece);
        self.addresses.insert(first_exit, address);
    }

    pub fn remove(&mut self, first_exit: usize) {
        self.addresses.remove(&first_exit).inspect(|address| _ = self.by_address.remove(address));
    }

    fn at(&self, address: usize) -> Option<Place<'_>> {
        let (start, piece) = self.by_address.range(..=address).next_back()?;
        let offset = Some(address - start).filter(|&offset| offset < piece.chart.bytes)? as u32;
        let (start, origin, activity) =
            piece.chart.stretches[piece.chart.stretches.partition_point(|&(start, ..)| start <= offset) - 1];
        let has_begun = offset > start;
        Some(Place { piece, origin, activity: if has_begun { activity } else { Activity::Plain } })
    }

    /// In a helper, the place is found by the return address. The first word that could be one is: older ones lay where
    /// the helper has its frame now.
    pub fn locate(&self, tick: &Tick) -> Option<Place<'_>> {
        let is_call = |place: &Place<'_>| matches!(place.activity, Activity::Leaf | Activity::Stepping);
        let returning_to = |&word: &usize| self.at(word.checked_sub(1)?).filter(is_call);
        let own = |place| if is_call(&place) { Place { activity: Activity::Plain, ..place } } else { place };
        self.at(tick.address).map(own).or_else(|| tick.stack.iter().find_map(returning_to))
    }
}

fn builtin_called_at(position: Position, observations: &Observations) -> Option<&'static Function> {
    let op = position.op();
    let callee = match (op.opcode, observations.of(position.ip()).facts.callees.as_slice()) {
        (Opcode::CallLeaf, _) => position.function.code()?.constants[op.number as usize].as_function(),
        (Opcode::Call(_), &[callee]) => Some(callee),
        _ => None,
    };
    callee.filter(|callee| callee.code().is_none())
}
