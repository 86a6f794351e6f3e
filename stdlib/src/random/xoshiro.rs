//! xoshiro256** (Blackman and Vigna, 2018).

use spoor_vm::prelude::*;

use super::engine::{Engine, Restorable, restore_word, save_word};

/// The polynomials that advance it by 2^128 and by 2^192 steps.
pub const JUMP: [u64; 4] = [0x180e_c6d3_3cfd_0aba, 0xd5a6_1266_f0c9_392c, 0xa958_2618_e03f_c9aa, 0x39ab_dc45_29b1_661c];
pub const LONG_JUMP: [u64; 4] =
    [0x76e1_5d3e_fefd_cbbf, 0xc500_4e44_1c52_2fb3, 0x7771_0069_854e_e241, 0x3910_9bb0_2acb_e635];

#[derive(Clone, Default)]
pub struct Xoshiro([u64; 4]);

impl Xoshiro {
    /// A state of zeros would never change.
    pub fn new(state: [u64; 4]) -> Option<Xoshiro> {
        (state != [0; 4]).then_some(Xoshiro(state))
    }

    /// Spreads a seed over a state, by SplitMix64.
    pub fn spread(mut seed: u64) -> [u64; 4] {
        std::array::from_fn(|_| {
            seed = seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
            let mixed = (seed ^ seed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
            mixed ^ mixed >> 31
        })
    }

    fn step(&mut self) {
        let [first, second, third, fourth] = self.0;
        let (third, fourth) = (third ^ first, fourth ^ second);
        self.0 = [first ^ fourth, second ^ third, third ^ second << 17, fourth.rotate_left(45)];
    }

    pub fn jump(&mut self, polynomial: [u64; 4]) {
        let mut sum = [0; 4];
        for bit in 0..256 {
            if polynomial[bit / 64] >> (bit % 64) & 1 == 1 {
                sum.iter_mut().zip(self.0).for_each(|(sum, word)| *sum ^= word);
            }
            self.step();
        }
        self.0 = sum;
    }
}

impl Engine for Xoshiro {
    fn generate(&mut self, _: &mut Vm) -> Result<(u64, usize)> {
        let word = self.0[1].wrapping_mul(5).rotate_left(7).wrapping_mul(9);
        self.step();
        Ok((word, 8))
    }
}

impl Restorable for Xoshiro {
    fn save(&self) -> Array {
        self.0.iter().map(|word| save_word(word.to_le_bytes())).collect()
    }

    fn restore(saved: &[Value]) -> Option<Xoshiro> {
        let words: Option<Vec<_>> = saved.iter().map(|word| restore_word(word).map(u64::from_le_bytes)).collect();
        Xoshiro::new(words?.try_into().ok()?)
    }
}
