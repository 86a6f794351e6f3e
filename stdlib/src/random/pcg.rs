//! A permuted congruential generator, PCG XSL RR 128/64 (O'Neill, 2014).

use spoor_vm::prelude::*;

use super::engine::{Engine, Restorable, restore_word, save_word};

const MULTIPLIER: u128 = 0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645;
const INCREMENT: u128 = 0x5851_f42d_4c95_7f2d_1405_7b7e_f767_814f;

#[derive(Clone, Default)]
pub struct Pcg(u128);

impl Pcg {
    pub fn new([high, low]: [u64; 2]) -> Pcg {
        let mut engine = Pcg((u128::from(high) << 64 | u128::from(low)).wrapping_add(INCREMENT));
        engine.advance(1);
        engine
    }

    /// Squares the step for each bit of the distance.
    #[inline]
    pub fn advance(&mut self, mut distance: u64) {
        let (mut multiplier, mut increment) = (MULTIPLIER, INCREMENT);
        while distance > 0 {
            if distance & 1 == 1 {
                self.0 = self.0.wrapping_mul(multiplier).wrapping_add(increment);
            }
            increment = increment.wrapping_mul(multiplier.wrapping_add(1));
            multiplier = multiplier.wrapping_mul(multiplier);
            distance >>= 1;
        }
    }

    fn halves(&self) -> [u64; 2] {
        [(self.0 >> 64) as u64, self.0 as u64]
    }
}

impl Engine for Pcg {
    fn generate(&mut self, _: &mut Vm) -> Result<(u64, usize)> {
        self.advance(1);
        let [high, low] = self.halves();
        Ok(((high ^ low).rotate_right((high >> 58) as u32), 8))
    }
}

impl Restorable for Pcg {
    fn save(&self) -> Array {
        self.halves().into_iter().map(|half| save_word(half.to_le_bytes())).collect()
    }

    fn restore(saved: &[Value]) -> Option<Pcg> {
        let [high, low] = saved else { return None };
        let half = |saved| restore_word(saved).map(|bytes| u128::from(u64::from_le_bytes(bytes)));
        Some(Pcg(half(high)? << 64 | half(low)?))
    }
}
