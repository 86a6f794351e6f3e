//! From where the processor was to the PHP frames that compiled code stands for there.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;
use spoor_vm::Function;
use spoor_vm::bytecode::Opcode;

use super::timer::{HELPER_CALL, Tick};
use crate::backend::lir::Kind;
use crate::inspect::steps::{Role, Steps};
use crate::inspect::{Compilation, Position, RegionName, Trail};
use crate::ir::{Access, Alias, Aliases, Graph, Op, Origin, Side, Type, Width};
use crate::trace::Observations;

/// The word for a call to a helper has the number of the piece's first exit, then the origin, then these.
const IS_CALL: usize = 1;
const IS_STEP: usize = 2;
const ORIGIN_SHIFT: u32 = 2;
const PIECE_SHIFT: u32 = 32;

/// Has each call to a helper say, while it lasts, which call it is.
pub fn mark_helper_calls(graph: &Graph, first_exit: usize) -> Graph {
    let cell = |index: i32| Op::Store(Access { offset: 8 * index, width: Width::Int, alias: Alias::VOLATILE });
    graph.spliced(|splice, side, op, _| {
        let Op::Call(writes) = op else { return };
        let cells = splice.int(HELPER_CALL.as_ptr() as i64);
        let mut word = 0;
        if side == Side::Before {
            let (origin, frame) = (splice.graph.current_origin.0 as usize, splice.add(Op::Frame, Type::Int, &[]));
            splice.add(cell(1), Type::None, &[cells, frame]);
            word = first_exit << PIECE_SHIFT | origin << ORIGIN_SHIFT | IS_CALL;
            word |= if writes == Aliases::ALL { IS_STEP } else { 0 };
        }
        let word = splice.int(word as i64);
        splice.add(cell(0), Type::None, &[cells, word]);
    })
}

pub struct Piece {
    pub region: RegionName,
    pub trail: Trail,
    addresses: std::ops::Range<usize>,
    /// Each with its offset, and with how far it has the frame register moved after its first instruction.
    stretches: Vec<(u32, Origin, i32)>,
    /// By the op that calls it.
    builtins: HashMap<Origin, &'static Function>,
}

pub struct Place<'a> {
    pub piece: &'a Piece,
    pub origin: Origin,
    /// The address of the region's own frame. There is none in a step, which has all frames written.
    pub root: Option<usize>,
    /// One that runs with no frame.
    pub builtin: Option<&'static Function>,
}

#[derive(Default)]
pub struct CodeMap {
    by_address: BTreeMap<usize, Rc<Piece>>,
    by_first_exit: HashMap<usize, Rc<Piece>>,
}

impl CodeMap {
    pub fn add(&mut self, compilation: Compilation<'_>, address: usize, observations: &Observations) {
        let Compilation { region, trail, plan, first_exit, .. } = compilation;
        let steps = Steps::new(plan, first_exit);
        let stretches = steps.stretches.iter().map(|stretch| match (stretch.role, &steps.list[stretch.step]) {
            (Role::Body(_), step) if let Some(Kind::CallCompiled(offset)) = step.kind => {
                (stretch.span.start, step.origin, offset)
            }
            (_, step) => (stretch.span.start, step.origin, 0),
        });
        let builtin = |&origin: &Origin| Some((origin, builtin_called_at(trail.position(origin), observations)?));
        let piece = Rc::new(Piece {
            region,
            trail: trail.clone(),
            addresses: address..address + steps.code_bytes() as usize,
            stretches: stretches.collect(),
            builtins: trail.ops.iter().filter_map(builtin).collect(),
        });
        self.by_address.insert(address, piece.clone());
        self.by_first_exit.insert(first_exit, piece);
    }

    pub fn remove(&mut self, first_exit: usize) {
        self.by_first_exit.remove(&first_exit).inspect(|piece| _ = self.by_address.remove(&piece.addresses.start));
    }

    pub fn locate(&self, tick: &Tick) -> Option<Place<'_>> {
        let nearest = self.by_address.range(..=tick.address).next_back().map(|(_, piece)| piece);
        if let Some(piece) = nearest.filter(|piece| piece.addresses.contains(&tick.address)) {
            let offset = (tick.address - piece.addresses.start) as u32;
            let (start, origin, moved) =
                piece.stretches[piece.stretches.partition_point(|&(start, ..)| start <= offset) - 1];
            let root = tick.frame_register.wrapping_sub(if offset == start { 0 } else { moved as usize });
            return Some(Place { piece, origin, root: Some(root), builtin: None });
        }
        let piece = self.by_first_exit.get(&(tick.helper_call >> PIECE_SHIFT)).filter(|_| tick.helper_call != 0)?;
        // Its number may have gone to another piece since the tick.
        let origin = Some(Origin(tick.helper_call as u32 >> ORIGIN_SHIFT)).filter(|&origin| piece.trail.has(origin))?;
        let root = (tick.helper_call & IS_STEP == 0).then_some(tick.helper_frame);
        Some(Place { piece, origin, root, builtin: root.and(piece.builtins.get(&origin).copied()) })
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
