//! What the translator needs to know of a function's code as a whole.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;
use spoor_vm::bytecode::{FIRST_LOCAL, Opcode, Slot, SlotSet};
use spoor_vm::interp::Ip;
use spoor_vm::{Code, Function, FunctionFlags};

/// A callee with more recorded ops than this is called, not inlined.
pub const MOST_INLINED_OPS: usize = 100;

/// Entering compiled code and leaving it costs as much as interpreting about this many ops.
const SHORT_RUN: u32 = 12;

/// In ops, those that have never run included.
pub const LONGEST_INLINED_CODE: usize = 4 * MOST_INLINED_OPS;

pub struct Outline {
    /// The last op of the loop that each header starts.
    loop_ends: HashMap<u32, u32>,
    /// Empty if any local may be read at any time.
    read_locals: Vec<SlotSet>,
    /// The locals but for those that back traces show.
    plain_locals: std::ops::Range<Slot>,
    /// Whether code elsewhere can reach the locals by name.
    pub is_open: bool,
}

#[derive(Default)]
pub struct Outlines(RefCell<HashMap<*const Code, Rc<Outline>>>);

impl Outlines {
    pub fn forget(&mut self, function: &Function) {
        function.code().into_iter().for_each(|code| _ = self.0.get_mut().remove(&std::ptr::from_ref(code)));
    }

    pub fn of(&self, function: &Function, code: &Code) -> Rc<Outline> {
        self.0.borrow_mut().entry(code).or_insert_with(|| Rc::new(Outline::new(function, code))).clone()
    }
}

/// Whether a generator that goes on from an anchor yields again so soon that entering compiled code would not pay.
pub fn is_short_run(function: &Function, anchor: Ip) -> bool {
    let Some(code) = function.code().filter(|_| anchor.opcode == Opcode::Anchor) else { return false };
    let (mut ways, mut ops_left) = (vec![function.index_of(anchor)], SHORT_RUN);
    while let Some(index) = ways.pop().filter(|_| function.is(FunctionFlags::GENERATOR)) {
        let Some(left) = ops_left.checked_sub(1) else { return false };
        ops_left = left;
        match code.ops[index as usize].opcode {
            Opcode::Yield | Opcode::YieldFrom | Opcode::Return { .. } => {}
            Opcode::Call(_) | Opcode::Iterate(_) => return false,
            _ => ways.extend(code.successors(index).map(|(next, _)| next)),
        }
    }
    ops_left < SHORT_RUN
}

impl Outline {
    fn new(function: &Function, code: &Code) -> Outline {
        let back_edges = (0..).zip(&code.ops).filter(|&(index, op)| op.opcode.jumps() && op.number <= index);
        let mut loop_ends: HashMap<u32, u32> = back_edges.map(|(index, op)| (op.number, index)).collect();
        // With `goto`, a loop may start inside another and end after it. The outer one then takes in both.
        let mut headers: Vec<u32> = loop_ends.keys().copied().collect();
        headers.sort_unstable();
        for (position, header) in headers.iter().enumerate().rev() {
            let mut end = loop_ends[header];
            for inner in &headers[position + 1..] {
                if *inner > end {
                    break;
                }
                end = end.max(loop_ends[inner]);
            }
            loop_ends.insert(*header, end);
        }
        let is_open = function.is(FunctionFlags::SCRIPT) || code.extra_variables.is_some();
        let read_locals = if is_open || !code.tries.is_empty() || !crate::Pass::DeadLocals.is_on() {
            Vec::new()
        } else {
            code.find_read_locals()
        };
        Outline {
            loop_ends,
            read_locals,
            plain_locals: FIRST_LOCAL + function.prototype.parameters.len() as Slot..code.first_temp(),
            is_open,
        }
    }

    pub fn loop_end(&self, header: u32) -> Option<u32> {
        self.loop_ends.get(&header).copied()
    }

    /// The header and the end of each loop that starts before an op and contains it, innermost first.
    pub fn loops_around(&self, index: u32) -> Vec<(u32, u32)> {
        let loops = self.loop_ends.iter().map(|(&header, &end)| (header, end));
        let mut around: Vec<_> = loops.filter(|&(header, end)| header < index && index <= end).collect();
        around.sort_unstable_by(|left, right| right.cmp(left));
        around
    }

    pub fn has_loop_within(&self, ops: std::ops::RangeInclusive<u32>) -> bool {
        self.loop_ends.keys().any(|header| ops.contains(header))
    }

    /// Whether nothing will read a local from this op on, before it is assigned.
    pub fn is_dead(&self, index: u32, local: Slot) -> bool {
        self.plain_locals.contains(&local)
            && self.read_locals.get(index as usize).is_some_and(|read| !read.contains(local))
    }
}
