//! Which slots matter before each op. Nothing here is computed until an exception or the JIT needs it.

use smallvec::SmallVec;

use super::{Action, Code, Opcode, Operand, Slot};

#[derive(Clone, Debug, Default)]
pub struct SlotSet(SmallVec<[u64; 2]>);

impl SlotSet {
    pub fn contains(&self, slot: Slot) -> bool {
        self.0.get(slot as usize / 64).is_some_and(|word| word >> (slot % 64) & 1 != 0)
    }

    pub fn insert(&mut self, slot: Slot) {
        let word = slot as usize / 64;
        self.0.resize(self.0.len().max(word + 1), 0);
        self.0[word] |= 1 << (slot % 64);
    }

    pub fn remove(&mut self, slot: Slot) {
        if let Some(word) = self.0.get_mut(slot as usize / 64) {
            *word &= !(1 << (slot % 64));
        }
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Slot> {
        let (mut words, mut rest, mut end) = (self.0.iter(), 0u64, 0);
        std::iter::from_fn(move || {
            while rest == 0 {
                (rest, end) = (*words.next()?, end + 64);
            }
            let slot = end - 64 + rest.trailing_zeros();
            rest &= rest - 1;
            Some(slot)
        })
    }

    /// Says whether that changed the set, as does `add_all`.
    fn keep_only(&mut self, other: &SlotSet) -> bool {
        self.combine(other, |own, other| own & other)
    }

    fn add_all(&mut self, other: &SlotSet) -> bool {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.combine(other, |own, other| own | other)
    }

    fn combine(&mut self, other: &SlotSet, combine: impl Fn(u64, u64) -> u64) -> bool {
        let mut changed = false;
        for (index, word) in self.0.iter_mut().enumerate() {
            let combined = combine(*word, other.0.get(index).copied().unwrap_or(0));
            changed |= std::mem::replace(word, combined) != combined;
        }
        changed
    }
}

impl Code {
    /// The temporaries that hold a value just before an op. One that only some ways there leave behind is a scalar,
    /// and is forgotten.
    pub fn live_temps(&self, index: u32) -> &SlotSet {
        &self.live_temps.get_or_init(|| self.find_live_temps())[index as usize]
    }

    fn find_live_temps(&self) -> Vec<SlotSet> {
        let mut before: Vec<Option<SlotSet>> = vec![None; self.ops.len()];
        let mut work = vec![(0, SlotSet::default())];
        let mut tries: Vec<_> = self.tries.iter().collect();
        tries.sort_by_key(|region| region.body.start);
        while let Some((index, arriving)) = work.pop() {
            let known = &mut before[index as usize];
            if known.as_mut().is_some_and(|known| !known.keep_only(&arriving)) {
                continue;
            }
            let mut live = known.get_or_insert(arriving).clone();
            let later = &tries[tries.partition_point(|region| region.body.start < index)..];
            for region in later.iter().take_while(|region| region.body.start == index) {
                for (handler, temps) in [(&region.catches, 1), (&region.finally, 2)] {
                    let mut live = live.clone();
                    (0..temps).for_each(|offset| live.insert(region.first_temp + offset));
                    work.extend((!handler.is_empty()).then_some((handler.start, live)));
                }
            }
            let op = &self.ops[index as usize];
            op.consumed().for_each(|slot| live.remove(slot));
            for (next, jumped) in self.successors(index) {
                let mut live = live.clone();
                op.produced().filter(|_| op.opcode.has_result(jumped)).for_each(|slot| live.insert(slot));
                work.push((next, live));
            }
        }
        before.into_iter().map(Option::unwrap_or_default).collect()
    }

    /// For each op, the locals that may be read from there on before they are assigned. It ignores exceptions and
    /// access by name, so it holds only for a function with neither `tries` nor `extra_variables`.
    pub fn find_read_locals(&self) -> Vec<SlotSet> {
        let mut before = vec![SlotSet::default(); self.ops.len()];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (index, op) in self.ops.iter().enumerate().rev() {
                let mut read = SlotSet::default();
                for (next, jumped) in self.successors(index as u32) {
                    let mut after = before[next as usize].clone();
                    if let (Operand::Local(slot), true) = (op.dest, op.opcode.has_result(jumped)) {
                        after.remove(slot);
                    }
                    read.add_all(&after);
                }
                let mut inputs = op.inputs();
                if let (Opcode::Act(Action::Assign), Operand::Local(slot)) = (op.opcode, op.a) {
                    read.remove(slot);
                    inputs[0] = Operand::None;
                }
                inputs.into_iter().filter_map(Operand::slot).for_each(|slot| read.insert(slot));
                if op.opcode == Opcode::MakeClosure {
                    self.closures[op.number as usize].captured.iter().for_each(|&slot| read.insert(slot));
                }
                changed |= before[index].add_all(&read);
            }
        }
        before
    }
}
