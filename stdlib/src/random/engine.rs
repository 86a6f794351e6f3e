//! From an engine's bytes to unbiased numbers.

use spoor_vm::prelude::*;

/// How often a draw may be rejected before the engine counts as broken.
const ATTEMPTS: u32 = 50;

/// Counts rejected draws.
#[derive(Default)]
pub struct Rejections(u32);

impl Rejections {
    #[cold]
    pub fn add(&mut self, vm: &mut Vm) -> Result {
        self.0 += 1;
        if self.0 <= ATTEMPTS {
            return Ok(());
        }
        let message = format!("Failed to generate an acceptable random number in {ATTEMPTS} attempts");
        Err(vm.throw("Random\\BrokenRandomEngineError", message.into()))
    }
}

pub trait Engine {
    /// Some bytes, as a little-endian number, and how many they are.
    fn generate(&mut self, vm: &mut Vm) -> Result<(u64, usize)>;

    /// A number of four or eight bytes. Any bytes left over are lost.
    #[inline(always)]
    fn word(&mut self, vm: &mut Vm, size: usize) -> Result<u64> {
        let (mut word, mut filled) = (0, 0);
        while filled < size {
            let (bytes, count) = self.generate(vm)?;
            word |= bytes << (8 * filled);
            filled += count;
        }
        Ok(word & u64::MAX >> (64 - 8 * size))
    }

    /// From zero to `most`, out of words of a size.
    #[inline(always)]
    fn uniform(&mut self, vm: &mut Vm, most: u64, size: usize) -> Result<u64> {
        let greatest = u64::MAX >> (64 - 8 * size);
        let mut word = self.word(vm, size)?;
        if most & most.wrapping_add(1) == 0 {
            return Ok(word & most);
        }
        let (count, mut rejections) = (most + 1, Rejections::default());
        // The first test spares nearly every draw a second division.
        while word >= greatest - count && word >= greatest - greatest % count {
            rejections.add(vm)?;
            word = self.word(vm, size)?;
        }
        Ok(if size == 4 { (word as u32 % count as u32).into() } else { word % count })
    }

    #[inline(always)]
    fn up_to(&mut self, vm: &mut Vm, most: u64) -> Result<u64> {
        if most > u32::MAX.into() { self.uniform(vm, most, 8) } else { self.uniform(vm, most, 4) }
    }

    #[inline]
    fn index(&mut self, vm: &mut Vm, length: usize) -> Result<usize> {
        Ok(self.up_to(vm, length as u64 - 1)? as usize)
    }

    #[inline]
    fn int(&mut self, vm: &mut Vm, min: i64, max: i64) -> Result<i64> {
        Ok(min.wrapping_add_unsigned(self.up_to(vm, max.abs_diff(min))?))
    }
}

/// From zero up to one, by a word's top bits.
pub fn fraction(word: u64) -> f64 {
    (word >> (64 - f64::MANTISSA_DIGITS)) as f64 / (1_u64 << f64::MANTISSA_DIGITS) as f64
}

pub fn fill_securely(vm: &mut Vm, bytes: &mut [u8]) -> Result {
    getrandom::fill(bytes)
        .map_err(|_| vm.throw("Random\\RandomException", "Could not gather sufficient random data".into()))
}

/// The operating system's generator.
pub struct Secure;

impl Engine for Secure {
    fn generate(&mut self, vm: &mut Vm) -> Result<(u64, usize)> {
        let mut bytes = [0; 8];
        fill_securely(vm, &mut bytes)?;
        Ok((u64::from_le_bytes(bytes), 8))
    }
}

/// An engine whose state can be saved as a list of values.
pub trait Restorable: Engine + Clone + Default + 'static {
    fn save(&self) -> Array;
    fn restore(saved: &[Value]) -> Option<Self>;
}

/// A word of a saved state is the hexadecimal digits of its little-endian bytes.
pub fn save_word<const SIZE: usize>(bytes: [u8; SIZE]) -> Value {
    crate::encoding::hex::encode(&bytes).into()
}

pub fn restore_word<const SIZE: usize>(saved: &Value) -> Option<[u8; SIZE]> {
    crate::encoding::hex::decode(saved.as_string()?)?[..].try_into().ok()
}
