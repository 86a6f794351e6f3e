//! Taking exits that nothing calls for, so that every snapshot is put to use.
//!
//! Each node that may exit gets a twin with the same snapshot, which counts down and exits at zero. That is done after
//! optimization, so what is stressed is the graph that would have run.
//!
//! Two kinds of snapshot are true only when their guard fails, and get no twin: one that goes on along the other way of a
//! branch, and one that redoes an op whose helper may by then have done it. A checked sum may have left its branch, and add
//! zero in place of being skipped, so its twin counts only when neither operand is zero.

use std::cell::{Cell, RefCell};

use crate::ir::{Aliases, Condition, Graph, IntOp, Op, Type};
use crate::osr::{Reason, Snapshot};

/// The guards between two exits number up to two to this power, and each power is as likely as another.
const LONGEST_WAIT: u32 = 12;
/// In exits, on average.
const FIRST_WAIT_TO_DISCARD: u64 = 8;

pub struct Stress {
    /// Compiled code has its address.
    countdown: Box<Cell<i64>>,
    exits: Cell<u64>,
    random: RefCell<fastrand::Rng>,
}

impl Stress {
    pub fn new(seed: u64) -> Stress {
        let stress = Stress {
            countdown: Box::default(),
            exits: Cell::new(0),
            random: RefCell::new(fastrand::Rng::with_seed(seed)),
        };
        stress.wind();
        stress
    }

    fn wind(&self) {
        let random = &mut *self.random.borrow_mut();
        let power = random.u32(1..=LONGEST_WAIT);
        self.countdown.set(random.i64(1..=1 << power));
    }

    pub fn twins(&self, snapshots: &[Snapshot]) -> Twins {
        Twins {
            countdown_address: self.countdown.as_ptr() as usize,
            reasons: snapshots.iter().map(|snapshot| snapshot.reason).collect(),
        }
    }

    /// Whether the exit that has just been taken was one of these.
    pub fn has_exited(&self) -> bool {
        let has_exited = self.countdown.get() == 0;
        if has_exited {
            self.wind();
        }
        has_exited
    }

    /// After one of these exits: whether to drop all code too. The waits lengthen, or a long run would only compile.
    pub fn is_time_to_discard(&self) -> bool {
        self.exits.set(self.exits.get() + 1);
        self.random.borrow_mut().u64(..FIRST_WAIT_TO_DISCARD + self.exits.get() / 2) == 0
    }
}

/// What a graph needs to be stressed.
pub struct Twins {
    countdown_address: usize,
    /// By snapshot.
    reasons: Vec<Reason>,
}

impl Twins {
    pub fn add_to(&self, graph: &Graph) -> Graph {
        let mut last_writer = None;
        graph.spliced(|splice, op, operands| {
            let origin = Some(splice.graph.current_origin);
            if op.writes() != Aliases::NONE {
                last_writer = origin;
            }
            let Some(&snapshot) = operands.last().filter(|_| !op.ends_block()) else { return };
            let (Op::Snapshot(number), true) = (splice.graph.op(snapshot), op.exits()) else { return };
            match self.reasons[number as usize] {
                Reason::Interrupt | Reason::Start => {}
                Reason::Guard { .. } if last_writer != origin => {}
                _ => return,
            }
            let (mut change, zero) = (splice.int(-1), splice.int(0));
            if let (Op::Checked(IntOp::Add | IntOp::Subtract), &[left, right, _]) = (op, operands) {
                for term in [left, right] {
                    let counts = splice.add(Op::Compare(Condition::NotEqual), Type::Int, &[term, zero]);
                    change = splice.add(Op::Int(IntOp::Multiply), Type::Int, &[counts, change]);
                }
            }
            let after = splice.count(self.countdown_address, change);
            let goes_on = splice.add(Op::Compare(Condition::NotEqual), Type::Int, &[after, zero]);
            splice.add(Op::Guard, Type::None, &[goes_on, snapshot]);
        })
    }
}
