//! The Mersenne Twister, MT19937 (Matsumoto and Nishimura, 1998).

use spoor_vm::prelude::*;

use super::engine::{Engine, Restorable, restore_word, save_word};
use super::{MT_RAND_MT19937, MT_RAND_PHP, arbitrary_seed};

const WORDS: usize = 624;
const MIDDLE: usize = 397;

#[derive(Clone)]
pub struct Mersenne {
    state: [u32; WORDS],
    used: usize,
    is_seeded: bool,
    /// Old PHP twisted by the wrong bit, and scaled ranges with a bias.
    is_legacy: bool,
}

impl Mersenne {
    /// It seeds itself on first use.
    pub const UNSEEDED: Mersenne = Mersenne { state: [0; WORDS], used: WORDS, is_seeded: false, is_legacy: false };

    pub fn for_mode(vm: &mut Vm, seed: Option<i64>, mode: i64) -> Result<Mersenne> {
        let mut engine = Mersenne { is_legacy: mode == MT_RAND_PHP, ..Mersenne::UNSEEDED };
        if engine.is_legacy {
            deprecated!(vm, "The MT_RAND_PHP variant of Mt19937 is deprecated")?;
        }
        engine.seed(seed.map_or_else(|| arbitrary_seed() as u32, |seed| seed as u32));
        engine.twist();
        Ok(engine)
    }

    fn seed(&mut self, mut seed: u32) {
        for (count, word) in (1..).zip(&mut self.state) {
            *word = seed;
            seed = (seed ^ seed >> 30).wrapping_mul(1_812_433_253).wrapping_add(count);
        }
        self.is_seeded = true;
    }

    #[cold]
    fn twist(&mut self) {
        if !self.is_seeded {
            self.seed(arbitrary_seed() as u32);
        }
        let (state, is_legacy) = (&mut self.state, self.is_legacy);
        let mix = |word: u32, next: u32, distant: u32| {
            let odd = if is_legacy { word } else { next } & 1;
            distant ^ ((word & 1 << 31 | next & u32::MAX >> 1) >> 1) ^ (odd.wrapping_neg() & 0x9908_b0df)
        };
        for index in 0..WORDS - MIDDLE {
            state[index] = mix(state[index], state[index + 1], state[index + MIDDLE]);
        }
        for index in WORDS - MIDDLE..WORDS - 1 {
            state[index] = mix(state[index], state[index + 1], state[index + MIDDLE - WORDS]);
        }
        state[WORDS - 1] = mix(state[WORDS - 1], state[0], state[MIDDLE - 1]);
        self.used = 0;
    }

    #[inline(always)]
    pub fn next_word(&mut self) -> u32 {
        if self.used >= WORDS {
            self.twist();
        }
        let mut word = self.state[self.used];
        self.used += 1;
        word ^= word >> 11;
        word ^= word << 7 & 0x9d2c_5680;
        word ^= word << 15 & 0xefc6_0000;
        word ^ word >> 18
    }
}

impl Default for Mersenne {
    fn default() -> Mersenne {
        Mersenne::UNSEEDED
    }
}

impl Engine for Mersenne {
    #[inline(always)]
    fn generate(&mut self, _: &mut Vm) -> Result<(u64, usize)> {
        Ok((self.next_word().into(), 4))
    }

    #[inline(always)]
    fn int(&mut self, vm: &mut Vm, min: i64, max: i64) -> Result<i64> {
        let offset = match self.is_legacy {
            true => ((max as f64 - min as f64 + 1.0) * (f64::from(self.next_word() >> 1) / 2_f64.powi(31))) as u64,
            false => self.up_to(vm, max.abs_diff(min))?,
        };
        Ok(min.wrapping_add_unsigned(offset))
    }
}

impl Restorable for Mersenne {
    fn save(&self) -> Array {
        let words = self.state.iter().map(|word| save_word(word.to_le_bytes()));
        words.chain([self.used.into(), i64::from(self.is_legacy).into()]).collect()
    }

    fn restore(saved: &[Value]) -> Option<Mersenne> {
        let [words @ .., used, mode] = saved else { return None };
        let words: Option<Vec<_>> = words.iter().map(|word| restore_word(word).map(u32::from_le_bytes)).collect();
        Some(Mersenne {
            state: words?.try_into().ok()?,
            used: usize::try_from(used.as_int()?).ok().filter(|&used| used <= WORDS)?,
            is_seeded: true,
            is_legacy: mode.as_int().filter(|mode| matches!(*mode, MT_RAND_MT19937 | MT_RAND_PHP))? == MT_RAND_PHP,
        })
    }
}
