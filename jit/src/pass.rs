//! The optimizations that `--jit-no` can switch off. To add one, add a variant, and test it with [`Pass::is_on`].
//!
//! The switches are the process's and are set once, so that no pass has to be handed them.

use std::sync::atomic::{AtomicU64, Ordering};

use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};

use crate::settings::parse_names;

/// Late ones first: bisection blames the first whose absence hides a fault, and an early one hides the faults of all
/// that it feeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Pass {
    /// Machine instructions that do several operations, such as comparing or changing memory in place.
    Fusion,
    /// Dropping stores that are overwritten.
    Stores,
    /// Taking arithmetic out of loops.
    Motion,
    /// Unrolling loops, and dropping their range checks.
    Unroll,
    /// Skipping loops that only count.
    Counting,
    /// Dividing by a constant with no division.
    Division,
    /// Choosing between values with no branch.
    Select,
    /// Forwarding loads, and dropping stores that change nothing.
    Loads,
    /// Using the conditions and checked results that dominate a node.
    Dominators,
    /// Propagating constants and copies through phis.
    Constants,
    Ranges,
    /// Algebraic identities, other than those that give a constant.
    Fold,
    /// Forgetting locals that nothing will read.
    DeadLocals,
    Peel,
    /// Making objects, closures and small arrays only where they escape.
    Sinking,
    /// Expanding builtins in place.
    Intrinsics,
    /// Passing a builtin its arguments in registers.
    Unboxing,
    /// Calling builtins with no frame, and expanding them.
    Builtins,
    /// Inlining generators in the loops that resume them.
    Generators,
    /// Running PHP in place of the builtins that call back.
    Twins,
    Inline,
    /// Generating code on a second thread.
    Background,
}

static OFF: AtomicU64 = AtomicU64::new(0);

impl Pass {
    pub fn all() -> impl Iterator<Item = Pass> {
        Pass::iter()
    }

    pub fn parse_list(text: &str) -> Result<Vec<Pass>, String> {
        parse_names(text)
    }

    #[inline]
    pub fn is_on(self) -> bool {
        OFF.load(Ordering::Relaxed) & self.bit() == 0
    }

    pub(crate) fn switch_off(passes: &[Pass]) {
        OFF.store(passes.iter().fold(0, |set, pass| set | pass.bit()), Ordering::Relaxed);
    }

    fn bit(self) -> u64 {
        1 << self as u32
    }
}
