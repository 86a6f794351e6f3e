//! What the registers hold at a point. A live value that none holds is in its spill slot.

use crate::backend::lir::{Place, Register, ValueId};

#[derive(Clone)]
pub struct State {
    holders: [ValueId; Register::COUNT],
    pub occupied: u64,
    /// The registers whose values are in their spill slots too.
    pub saved: u64,
}

impl State {
    pub const EMPTY: State = State { holders: [ValueId(0); Register::COUNT], occupied: 0, saved: 0 };

    /// Of an occupied register.
    #[inline]
    pub fn holder(&self, register: Register) -> ValueId {
        self.holders[usize::from(register.0) % Register::COUNT]
    }

    pub fn held(&self) -> impl Iterator<Item = (Register, ValueId)> {
        Register::all_in(self.occupied).map(|register| (register, self.holder(register)))
    }

    #[inline]
    pub fn register_of(&self, value: ValueId) -> Option<Register> {
        Register::all_in(self.occupied).find(|&register| self.holder(register) == value)
    }

    pub fn is_in_memory(&self, value: ValueId) -> bool {
        self.register_of(value).is_none_or(|register| self.saved & register.bit() != 0)
    }

    #[inline]
    pub fn resolve(&self, place: Place) -> Place {
        place.value().map_or(place, |value| self.register_of(value).map_or(Place::Spill(value), Place::Register))
    }

    #[inline]
    pub fn assign(&mut self, register: Register, value: ValueId, is_saved: bool) {
        self.holders[usize::from(register.0) % Register::COUNT] = value;
        self.occupied |= register.bit();
        self.saved = self.saved & !register.bit() | u64::from(is_saved) << register.0;
    }

    #[inline]
    pub fn vacate(&mut self, register: Register) {
        self.occupied &= !register.bit();
    }
}
