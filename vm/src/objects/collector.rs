//! The cycle collector: when it runs, and how it disposes of what [`garbage`](super::garbage) finds.

use std::time::{Duration, Instant};

use super::garbage::{Survey, survey};
use crate::heap::HEAP;
use crate::prelude::*;
use crate::{ObjectFlags, Tag};

/// So many new objects or references, at least, come between two runs.
const LEAST_GROWTH: usize = 10_000;

/// The memory that an object is taken to hold, in judging how many more will fit.
const GENEROUS_OBJECT_SIZE: usize = 1024;

struct Collector {
    is_running: bool,
    /// The populations at which the next run is due.
    object_threshold: usize,
    reference_threshold: usize,
    runs: usize,
    collected: usize,
    created: Instant,
    total_time: Duration,
    destructor_time: Duration,
    free_time: Duration,
}

impl Default for Collector {
    fn default() -> Collector {
        Collector {
            is_running: false,
            object_threshold: LEAST_GROWTH,
            reference_threshold: LEAST_GROWTH,
            runs: 0,
            collected: 0,
            created: Instant::now(),
            total_time: Duration::ZERO,
            destructor_time: Duration::ZERO,
            free_time: Duration::ZERO,
        }
    }
}

impl Collector {
    /// Growth in proportion to a run's work pays for the next, and more is allowed after a run that found little.
    fn schedule(&mut self, survey: &Survey, garbage: usize) {
        let live = survey.live_objects + survey.live_references;
        // Garbage is paid for by its making. To count it too would let the heap outgrow the processor's cache.
        let live_work = (survey.work as f64 * live as f64 / (live + garbage).max(1) as f64) as usize;
        let room = HEAP.limit().saturating_sub(HEAP.used()) / GENEROUS_OBJECT_SIZE;
        let growth = if garbage * 8 > live { live_work / 3 } else { survey.work };
        let growth = growth.min(room.max(survey.work / 32)).max(LEAST_GROWTH);
        // A population is a high-water mark, which says how many are alive only when it rises. It must rise by next to
        // nothing for that, or it would creep up with each run.
        Reference::fill_reserve();
        self.object_threshold = (survey.live_objects + growth).max(Object::population() as usize + 1);
        self.reference_threshold = (survey.live_references + growth).max(Reference::population() + 1);
        Object::notice_population(self.object_threshold);
    }
}

fn destructible(garbage: &[Value]) -> impl Iterator<Item = &Object> {
    garbage.iter().filter_map(Value::as_object).filter(|object| object.has_flag(ObjectFlags::DESTRUCTIBLE))
}

impl Vm {
    /// Called at a safe point after the population grew; collects cycles if it is time.
    pub(crate) fn consider_collecting(&mut self) -> Result {
        let collector = self.state::<Collector>();
        let is_due = Object::population() as usize >= collector.object_threshold
            || Reference::population() >= collector.reference_threshold;
        if is_due && self.settings.flag("zend.enable_gc") {
            self.collect_cycles()?;
        }
        Ok(())
    }

    /// Returns how many objects and arrays it freed.
    pub fn collect_cycles(&mut self) -> Result<usize> {
        if std::mem::replace(&mut self.state::<Collector>().is_running, true) {
            return Ok(0);
        }
        let start = Instant::now();
        let mut found = survey();
        let mut outcome = Ok(());
        // Destructors may revive anything, so what they leave is judged afresh. As in PHP, they get two rounds.
        for _ in 0..2 {
            if destructible(&found.garbage).next().is_none() {
                break;
            }
            let start = Instant::now();
            for object in destructible(&found.garbage) {
                if matches!(self.abrupt, None | Some(crate::Abrupt::Exception(_))) {
                    outcome = outcome.and(self.destruct(object));
                }
            }
            self.state::<Collector>().destructor_time += start.elapsed();
            // What a destructor has cut loose dies here, in the ordinary way.
            found.garbage.clear();
            found = survey();
        }
        let (freeing, garbage) = (Instant::now(), found.garbage.len());
        let is_safe = destructible(&found.garbage).next().is_none();
        let freed = if is_safe { self.free_garbage(std::mem::take(&mut found.garbage)) } else { 0 };
        let collector = self.state::<Collector>();
        collector.schedule(&found, garbage);
        collector.is_running = false;
        collector.runs += 1;
        collector.collected += freed;
        collector.free_time += freeing.elapsed();
        collector.total_time += start.elapsed();
        outcome.map(|()| freed)
    }

    /// Empties every object and reference, which breaks every cycle.
    pub(crate) fn free_garbage(&mut self, garbage: Vec<Value>) -> usize {
        let mut freed = garbage.iter().filter(|value| value.tag() != Tag::Reference).count();
        for value in &garbage {
            if let Some(reference) = value.as_reference() {
                reference.replace(Value::NULL);
            }
            let Some(object) = value.as_object() else { continue };
            self.clear_weak_references(object);
            for slot in (0..object.slot_count()).filter(|&slot| object.slot_tag(slot).is_counted()) {
                match object.class().members().slots.get(slot) {
                    Some(property) => object.rebind_slot(property, slot, Value::NULL),
                    None => drop(object.replace_slot(slot, Value::NULL)),
                }
            }
            // A table of properties is part of its object, and is not counted.
            if object
                .extra()
                .and_then(|extra| extra.dynamic.take())
                .is_some_and(|table| table.count() == 2 && table.kind().is_boxed())
            {
                freed = freed.saturating_sub(1);
            }
            object.any_native().inspect(|native| native.clear());
        }
        freed
    }
}

#[builtin]
fn gc_collect_cycles(vm: &mut Vm) -> Result<i64> {
    Ok(vm.collect_cycles()? as i64)
}

#[builtin]
fn gc_enabled(vm: &mut Vm) -> bool {
    vm.settings.flag("zend.enable_gc")
}

#[builtin]
fn gc_enable(vm: &mut Vm) -> Result {
    vm.change_setting("zend.enable_gc", "1".into()).map(drop)
}

#[builtin]
fn gc_disable(vm: &mut Vm) -> Result {
    vm.change_setting("zend.enable_gc", "0".into()).map(drop)
}

/// The heap keeps no caches that it could give back.
#[builtin]
fn gc_mem_caches() -> i64 {
    0
}

/// There is no buffer of roots, so it is never full and always empty.
#[builtin]
fn gc_status(vm: &mut Vm) -> Array {
    let collector = vm.state::<Collector>();
    Array::from_iter([
        ("running", Value::from(collector.is_running)),
        ("protected", false.into()),
        ("full", false.into()),
        ("runs", collector.runs.into()),
        ("collected", collector.collected.into()),
        ("threshold", (collector.object_threshold + 1).into()),
        ("buffer_size", 0.into()),
        ("roots", 0.into()),
        ("application_time", collector.created.elapsed().as_secs_f64().into()),
        ("collector_time", collector.total_time.as_secs_f64().into()),
        ("destructor_time", collector.destructor_time.as_secs_f64().into()),
        ("free_time", collector.free_time.as_secs_f64().into()),
    ])
}
