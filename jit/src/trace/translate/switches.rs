//! `switch` and `match` on constants: by a jump table where the cases are dense, and by a search where they are not.

use spoor_vm::bytecode::SwitchKind;
use spoor_vm::interp::Field::A;
use spoor_vm::{Array, Fetch, KeyRef, Tag};

use super::flow::Edge;
use super::memory::helper;
use super::{Done, Translator};
use crate::ir::{Aliases, Condition, IntOp, NodeId, Odds};

/// A switch on strings first tries so many of its cases by address.
const MOST_CASES_BY_ADDRESS: usize = 8;
/// Fewer cases are compared one by one.
const FEWEST_FOR_TABLE: usize = 5;
/// A table may have this many entries for each case, beyond the first few.
const ENTRIES_PER_CASE: u64 = 8;
const FREE_ENTRIES: u64 = 256;

/// A value of the selector, and the op that it leads to.
type Case = (i64, u32);

impl Translator<'_> {
    pub(super) fn switch(&mut self, kind: SwitchKind) -> Done {
        let (index, op) = (self.index(), self.op());
        let (subject, table) =
            (self.input_at(index, A, Fetch::Quiet)?.value, self.frame().code.constant(op.b)?.as_array()?);
        match subject.tags.single() {
            Some(Tag::Int) if kind != SwitchKind::LooseStrings => {
                let int = |(key, target)| if let KeyRef::Int(int) = key { Some((int, target)) } else { None };
                self.dispatch(subject.payload, cases(table, index).filter_map(int).collect());
            }
            Some(Tag::String) if kind != SwitchKind::LooseInts => self.switch_on_string(subject.payload, table),
            // The comparisons that follow do as well as the table.
            _ => return self.proceed(),
        }
        Some(())
    }

    fn switch_on_string(&mut self, subject: NodeId, table: &'static Array) {
        let (index, default) = (self.index(), self.op().number);
        let string = |(key, target)| if let KeyRef::String(string) = key { Some((string, target)) } else { None };
        let strings: Vec<_> = cases(table, index).filter_map(string).collect();
        let by_byte = |translator: &mut Self| {
            let (byte, bytes) =
                (translator.first_byte(subject), strings.iter().filter(|(string, _)| string.len() == 1));
            translator.dispatch(byte, bytes.map(|&(string, target)| (string[0].into(), target)).collect());
        };
        let longer: Vec<_> = strings.iter().filter(|(string, _)| string.len() != 1).collect();
        let by_lookup = |translator: &mut Self| {
            if longer.is_empty() {
                return translator.go_to(default);
            }
            let seen: Vec<_> = longer.iter().filter(|(_, target)| translator.has_run(*target)).collect();
            for &&&(string, target) in seen.iter().filter(|_| seen.len() <= MOST_CASES_BY_ADDRESS) {
                let is_same = translator.builder.compare_with(Condition::Equal, subject, string.address() as i64);
                translator.fork(is_same, Odds::Even, |translator| translator.go_to(target), |_| {});
            }
            let distance = helper!(translator, find_case(translator.word(table.address()), subject), Aliases::NONE);
            translator
                .dispatch(distance, longer.iter().map(|&&(_, target)| ((target - index).into(), target)).collect());
        };
        if longer.len() == strings.len() {
            return by_lookup(self);
        }
        let is_one_byte = self.is_one_byte(subject);
        self.fork(is_one_byte, if longer.is_empty() { Odds::Likely } else { Odds::Even }, by_byte, by_lookup);
    }

    fn dispatch(&mut self, selector: NodeId, mut cases: Vec<Case>) {
        cases.sort_unstable();
        cases.dedup();
        self.search(selector, &cases, self.op().number);
    }

    fn search(&mut self, selector: NodeId, cases: &[Case], default: u32) {
        match *cases {
            [] => self.go_to(default),
            [(value, target), ref rest @ ..] if cases.len() < FEWEST_FOR_TABLE => {
                let is_equal = self.builder.compare_with(Condition::Equal, selector, value);
                let otherwise = |translator: &mut Self| translator.search(selector, rest, default);
                self.fork(is_equal, Odds::Even, |translator| translator.go_to(target), otherwise);
            }
            [(low, _), .., (high, _)] if high.abs_diff(low) < FREE_ENTRIES + ENTRIES_PER_CASE * cases.len() as u64 => {
                self.jump_by_table(selector, cases, default)
            }
            _ => {
                let (low, high) = cases.split_at(cases.len() / 2);
                let is_low = self.builder.compare_with(Condition::Less, selector, high[0].0);
                self.fork(
                    is_low,
                    Odds::Even,
                    |translator| translator.search(selector, low, default),
                    |translator| translator.search(selector, high, default),
                );
            }
        }
    }

    fn jump_by_table(&mut self, selector: NodeId, cases: &[Case], default: u32) {
        let (low, mut targets) = (cases[0].0, vec![default]);
        targets.extend(cases.iter().map(|&(_, target)| target));
        targets.sort_unstable();
        targets.dedup();
        let way_to = |target: u32| targets.partition_point(|&listed| listed < target) as u32;
        let mut table = vec![way_to(default); cases[cases.len() - 1].0.abs_diff(low) as usize + 1];
        cases.iter().for_each(|&(value, target)| table[value.abs_diff(low) as usize] = way_to(target));
        let index = self.builder.binary_with(IntOp::Subtract, selector, low);
        let (ways, state) = (self.builder.switch(index, &table, way_to(default)), std::mem::take(&mut self.state));
        for (control, &target) in ways.into_iter().zip(&targets).filter_map(|(way, target)| Some((way?, target))) {
            self.resume(Edge { control, state: state.clone() });
            self.go_to(target);
        }
    }
}

/// Each key of the table of the op at `index`, and the op that it leads to.
fn cases(table: &Array, index: u32) -> impl Iterator<Item = (KeyRef<'_>, u32)> {
    table.iter().map(move |(key, distance)| (key, index + distance.payload() as u32))
}
