//! An instant, as seen in a time zone.

use spoor_vm::prelude::*;

use super::calendar::Civil;
use super::zone::Zone;

pub const MICROSECONDS: i64 = 1_000_000;

#[derive(Clone)]
pub struct Moment {
    pub seconds: i64,
    /// Never negative, and less than a second.
    pub microseconds: i64,
    pub zone: Zone,
}

impl Moment {
    pub fn now(zone: Zone) -> Moment {
        let now = crate::clock::since_epoch();
        Moment { seconds: now.as_secs() as i64, microseconds: now.subsec_micros().into(), zone }
    }

    /// A whole second: the given one, or this one.
    pub fn at(timestamp: Option<i64>, zone: Zone) -> Moment {
        let seconds = timestamp.unwrap_or_else(|| crate::clock::since_epoch().as_secs() as i64);
        Moment { seconds, microseconds: 0, zone }
    }

    pub fn local(vm: &mut Vm, timestamp: Option<i64>) -> Moment {
        Moment::at(timestamp, Zone::current(vm))
    }

    pub fn instant(&self) -> (i64, i64) {
        (self.seconds, self.microseconds)
    }

    pub fn offset(&self) -> i64 {
        self.zone.offset_at(self.seconds)
    }

    pub fn wall_seconds(&self) -> i64 {
        self.seconds.wrapping_add(self.offset())
    }

    pub fn civil(&self) -> Civil {
        Civil::from_seconds(self.wall_seconds())
    }

    pub fn set_civil(&mut self, civil: Civil) {
        // In an hour that clocks show twice, this keeps to the same one.
        if civil.seconds() != self.wall_seconds() {
            self.seconds = self.zone.instant_of(civil.seconds());
        }
    }

    pub fn advance(&mut self, seconds: i64, microseconds: i64) {
        let microseconds = self.microseconds.wrapping_add(microseconds);
        self.seconds = self.seconds.wrapping_add(seconds).wrapping_add(microseconds.div_euclid(MICROSECONDS));
        self.microseconds = microseconds.rem_euclid(MICROSECONDS);
    }
}
