//! Where each PHP variable is, before each step of the code.
//!
//! The translator is not asked. A snapshot says which value each changed variable has, and so does a load or a store of
//! its slot; from those points the value is followed through moves and along edges until it is overwritten. So the answer
//! is exact at each exit. Between exits it may lag behind an assignment that needed no instruction.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use spoor_vm::bytecode::{CONTEXT_SLOT, FIRST_LOCAL, Opcode, Operand, Slot};
use spoor_vm::{TagSet, layout};

use super::compilation::Compilation;
use super::steps::{self, Spot, Step, Steps};
use super::trail::Scope;
use crate::backend::lir::{Kind, ValueId};
use crate::ir::Origin;

pub struct Variable {
    pub scope: Scope,
    /// Without its `$`.
    pub name: String,
    /// Its slot.
    pub home: Spot,
    /// Those that the snapshots show it with.
    pub tags: TagSet,
}

/// Each is the index of a variable, and a spot that holds its payload.
pub type Facts = BTreeSet<(usize, Spot)>;

pub struct Variables {
    pub list: Vec<Variable>,
    /// By step.
    pub before: Vec<Facts>,
    /// By step, the variable that its result is.
    pub results: Vec<Option<usize>>,
}

/// What a step says of variables, whatever came before it.
#[derive(Default)]
struct Evidence {
    /// From its snapshot: the frames that exist, and the variables that are not at home.
    scopes: Option<Vec<Scope>>,
    away: Vec<(usize, steps::Operand)>,
    /// Those that it has nowhere, as their value has not been allocated.
    sunk: Vec<usize>,
    /// The one whose slot it loads or stores.
    accessed: Option<usize>,
    /// The one that its op assigns to.
    target: Option<usize>,
}

struct Finder<'a> {
    compilation: Compilation<'a>,
    list: Vec<Variable>,
    indices: HashMap<(Scope, Slot), usize>,
    /// Which values are which variables at some time.
    names: HashSet<(ValueId, usize)>,
}

impl Variables {
    pub fn find(compilation: Compilation<'_>, steps: &Steps) -> Variables {
        let mut finder =
            Finder { compilation, list: Vec::new(), indices: HashMap::default(), names: HashSet::default() };
        let (entry, snapshot_origins) = (finder.at_entry(), compilation.snapshot_origins());
        let evidence: Vec<Evidence> = steps.list.iter().map(|step| finder.evidence(step, &snapshot_origins)).collect();
        finder.name_phi_inputs(&steps.flows);
        let result = |(step, evidence): (&Step, &Evidence)| {
            let value = step.result?.value?;
            evidence.accessed.or(evidence.target.filter(|&target| finder.names.contains(&(value, target))))
        };
        let results: Vec<_> = steps.list.iter().zip(&evidence).map(result).collect();

        let (mut before, mut starts) = (vec![Facts::new(); steps.list.len()], vec![None; steps.blocks.len()]);
        starts[0] = Some(entry);
        let mut work = BTreeSet::from([0]);
        while let Some(block) = work.pop_first() {
            let mut facts = starts[block].clone().unwrap_or_default();
            for index in steps.blocks[block].steps.clone() {
                finder.heed_snapshot(&mut facts, &evidence[index]);
                before[index] = facts.clone();
                finder.run(&mut facts, &steps.list[index], &evidence[index], results[index]);
            }
            for &successor in &steps.blocks[block].successors {
                let common = Some(starts[successor].as_ref().map_or_else(|| facts.clone(), |known| known & &facts));
                if starts[successor] != common {
                    starts[successor] = common;
                    work.insert(successor);
                }
            }
        }
        Variables { list: finder.list, before, results }
    }
}

impl Finder<'_> {
    /// The variable in a slot of the region's frame, given the frames that are there.
    fn variable(&mut self, origin: Origin, slot: Slot) -> Option<usize> {
        let (scope, name) = self.compilation.trail.local(origin, slot)?;
        Some(*self.indices.entry((scope, slot)).or_insert_with(|| {
            let home = Spot::Frame(slot as i32 * layout::VALUE_BYTES);
            self.list.push(Variable { scope, name, home, tags: TagSet::EMPTY });
            self.list.len() - 1
        }))
    }

    fn at_entry(&mut self) -> Facts {
        let region = self.compilation.region;
        let parameters = FIRST_LOCAL + region.function.prototype.parameters.len() as Slot;
        let end = region.function.code().filter(|_| region.index > 0).map_or(parameters, |code| code.first_temp());
        let first =
            if region.function.scope.is_some() && !region.function.is_static() { CONTEXT_SLOT } else { FIRST_LOCAL };
        let at_home = |slot| self.variable(Origin::default(), slot).map(|index| (index, self.list[index].home));
        (first..end).filter_map(at_home).collect()
    }

    fn evidence(&mut self, step: &Step, snapshot_origins: &[Origin]) -> Evidence {
        let (compilation, mut evidence) = (self.compilation, Evidence::default());
        if let Some(exit) = &step.exit {
            let origin = snapshot_origins[exit.snapshot as usize];
            evidence.scopes = Some(compilation.trail.scopes(origin).collect());
            evidence.sunk =
                compilation.sunk_slots(exit.snapshot).filter_map(|slot| self.variable(origin, slot)).collect();
            for saved in compilation.saved_slots(exit.snapshot) {
                let Some(variable) = self.variable(origin, saved.slot) else { continue };
                self.list[variable].tags |= saved.tag.map_or(TagSet::MIXED, TagSet::from);
                if saved.tag.is_none_or(|tag| !TagSet::NULLISH.has(tag)) {
                    evidence.away.push((variable, exit.values[saved.payload]));
                }
            }
        }
        let slot = step.frame_access().filter(|offset| offset % layout::VALUE_BYTES == 0);
        evidence.accessed = slot.and_then(|offset| self.variable(step.origin, (offset / layout::VALUE_BYTES) as Slot));
        let stored = evidence.accessed.zip(step.arguments.get(2).copied());
        let named = evidence.away.iter().copied().chain(stored);
        self.names.extend(
            named.filter_map(|(variable, operand)| Some((operand.value.filter(|_| operand.addend == 0)?, variable))),
        );

        let position = compilation.trail.position(step.origin);
        let op = position.op();
        if let Operand::Local(slot) = if let Opcode::Act(_) = op.opcode { op.a } else { op.dest } {
            evidence.target = self.variable(step.origin, position.base + slot);
        }
        evidence
    }

    fn name_phi_inputs(&mut self, flows: &[(ValueId, ValueId)]) {
        let mut inputs: HashMap<ValueId, Vec<ValueId>> = HashMap::default();
        flows.iter().for_each(|&(input, phi)| inputs.entry(phi).or_default().push(input));
        let mut work: Vec<_> = self.names.iter().copied().collect();
        while let Some((phi, variable)) = work.pop() {
            let named = inputs.get(&phi).into_iter().flatten().map(|&input| (input, variable));
            work.extend(named.filter(|&name| self.names.insert(name)));
        }
    }

    fn heed_snapshot(&self, facts: &mut Facts, evidence: &Evidence) {
        let Some(scopes) = &evidence.scopes else { return };
        facts
            .retain(|&(variable, _)| scopes.contains(&self.list[variable].scope) && !evidence.sunk.contains(&variable));
        for &(variable, operand) in &evidence.away {
            settle(facts, variable, operand.spot);
            // One that only the exit works out is nowhere.
            facts.retain(|&fact| {
                fact != (variable, self.list[variable].home) && (fact.0 != variable || operand.addend == 0)
            });
        }
    }

    fn run(&self, facts: &mut Facts, step: &Step, evidence: &Evidence, result: Option<usize>) {
        let held_in = |spot: Spot| facts.iter().filter(move |fact| fact.1 == spot).map(|fact| fact.0);
        let moved: Vec<usize> =
            if step.kind == Some(Kind::Move) { held_in(step.arguments[0].spot).collect() } else { Vec::new() };
        let preserved = self.compilation.assembler.cpu.registers().preserved;
        facts.retain(|&(_, spot)| match (step.kind, spot) {
            (Some(Kind::CallCompiled(_)), Spot::Register(_) | Spot::Spill(_)) => false,
            (Some(Kind::Call), Spot::Register(number)) if preserved >> number & 1 == 0 => false,
            (Some(Kind::Store(..)), Spot::Frame(offset)) => step.frame_access() != Some(offset),
            _ => step.result.is_none_or(|result| result.spot != spot),
        });
        if let Some(operand) = step.result {
            facts.extend(moved.into_iter().map(|variable| (variable, operand.spot)));
            match result {
                Some(variable) if evidence.accessed.is_some() => {
                    settle(facts, variable, self.list[variable].home);
                    facts.insert((variable, operand.spot));
                }
                Some(variable) => settle(facts, variable, operand.spot),
                None => {}
            }
        } else if let (Some(variable), Some(stored)) = (evidence.accessed, step.arguments.get(2)) {
            settle(facts, variable, stored.spot);
            facts.insert((variable, self.list[variable].home));
        }
        if let Some(variable) = evidence.target
            && step.kind == Some(Kind::Call)
            && self.compilation.trail.manner(step.origin) == super::Manner::Step
        {
            facts.retain(|fact| fact.0 != variable);
            facts.insert((variable, self.list[variable].home));
        }
    }
}

/// A spot holds a variable. If that is news, the variable has changed, and is nowhere else.
fn settle(facts: &mut Facts, variable: usize, spot: Spot) {
    if !facts.contains(&(variable, spot)) {
        facts.retain(|fact| fact.0 != variable);
        facts.insert((variable, spot));
    }
}
