//! Evenly spaced floats from an interval, by the γ-section (Goualard, "Drawing random floating-point numbers from an
//! interval", 2022).

use spoor_vm::prelude::*;

use super::engine::Engine;

#[derive(Clone, Copy)]
pub struct Bound {
    pub value: f64,
    pub is_open: bool,
}

/// How many steps reach from `min` to `max` or beyond, exactly.
fn count_steps(min: f64, max: f64, step: f64) -> u64 {
    let (min, max) = (min / step, max / step);
    let steps = max - min;
    let error = if min.abs() <= max.abs() { -min - (steps - max) } else { max - (steps + min) };
    steps.ceil() as u64 + u64::from(steps == steps.ceil() && error > 0.0)
}

/// Steps from the bound that is further from zero, by the spacing of floats there. The interval may hold none.
pub fn draw(vm: &mut Vm, engine: &mut dyn Engine, min: Bound, max: Bound) -> Result<Option<f64>> {
    let (start, end, step) = match min.value.abs() > max.value.abs() {
        true => (min, max, min.value.next_up() - min.value),
        false => (max, min, max.value.next_down() - max.value),
    };
    let steps = count_steps(min.value, max.value, step.abs());
    let Some(most) = steps.checked_sub(u64::from(start.is_open) + u64::from(end.is_open)) else { return Ok(None) };
    let taken = engine.uniform(vm, most, 8)? + u64::from(start.is_open);
    // Working in quarters keeps the count exact as a float, and the sum from overflowing.
    let float = 4.0 * (start.value / 4.0 + (taken >> 2) as f64 * step) + (taken & 3) as f64 * step;
    Ok(Some(if taken == steps { end.value } else { float }))
}
