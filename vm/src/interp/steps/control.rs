//! Jumps, exceptions, `@` and `yield`.

use super::{A, B, Step};
use crate::bytecode::{Opcode, SwitchKind};
use crate::interp::Ip;
use crate::interp::generator::Generator;
use crate::{Abrupt, ClassFlags, Fetch, KeyRef, Level, Result, Value, View, Vm};

impl SwitchKind {
    /// The key to look a subject up by, if the table can settle it.
    #[inline]
    pub fn key(self, subject: &Value) -> Option<KeyRef<'_>> {
        match subject.view() {
            View::Int(int) if self != SwitchKind::LooseStrings => Some(KeyRef::Int(int)),
            View::String(string) if self != SwitchKind::LooseInts => Some(KeyRef::String(string)),
            _ => None,
        }
    }
}

impl Step<'_> {
    pub(super) fn jump_if_null(&mut self, fetch: Fetch) -> Result<Ip> {
        Ok(self.ip.jump_if(self.fetch(A, fetch)?.is_null()))
    }

    pub(super) fn keep_if(&mut self, fetch: Fetch, test: fn(&mut Vm, &Value) -> Result<bool>) -> Result<Ip> {
        let value = self.fetch(A, fetch)?;
        let kept = test(self.vm, &value)?;
        if kept {
            self.store(value)?;
        }
        Ok(self.ip.jump_if(kept))
    }

    #[inline(never)]
    pub(super) fn switch(&mut self, kind: SwitchKind) -> Ip {
        let subject = self.raw(A).into_dereferenced();
        let (Some(key), Some(table)) = (kind.key(&subject), self.ip.constant(B).and_then(Value::as_array)) else {
            return self.ip.next();
        };
        table.get(key).map_or(self.ip.target(), |distance| self.ip.skip(distance.payload() as u32))
    }

    #[inline(never)]
    pub(super) fn throw(&mut self) -> Result<Ip> {
        match self.read(A)?.into_object() {
            Some(exception) if exception.class().is(ClassFlags::THROWABLE) => {
                Err(self.vm.abort(Abrupt::Exception(exception)))
            }
            Some(_) => throw!(self.vm, Error, "Cannot throw objects that do not implement Throwable"),
            None => throw!(self.vm, Error, "Can only throw objects"),
        }
    }

    pub(super) fn rethrow(&mut self) -> Result<Ip> {
        let held = self.raw(A).into_object();
        Err(self.vm.abort(held.map_or(Abrupt::Unwind, Abrupt::Exception)))
    }

    #[inline(never)]
    pub(super) fn make_generator(&mut self) -> Result<Ip> {
        let link = self.frame.link();
        let generator = Generator::capture(self.vm, self.frame, self.ip);
        (self.vm.machine.frame, self.vm.machine.ip) = (link.caller, link.caller_ip);
        Ok(self.vm.resume_caller(self.frame, link.return_to, generator.into()))
    }

    /// Leaves what is yielded above the temporaries in use, where whoever resumed the generator looks for it.
    #[inline(never)]
    pub(super) fn suspend(&mut self) -> Result<Ip> {
        let key = if self.has(B) { self.read(B)? } else { Value::UNDEFINED };
        let mut value = self.read_or_share(A)?;
        if self.ip.opcode == Opcode::YieldFrom {
            value = Generator::delegate_for(self.vm, value.into_dereferenced())?;
        }
        self.frame.put(self.ip.number(), value);
        self.frame.put(self.ip.number() + 1, key);
        Ok(Ip::SUSPEND)
    }
}

/// The errors that `@` lets through.
pub const UNSILENCED: Level = Level::ERROR
    .union(Level::CORE_ERROR)
    .union(Level::COMPILE_ERROR)
    .union(Level::USER_ERROR)
    .union(Level::RECOVERABLE_ERROR)
    .union(Level::PARSE);

impl Vm {
    pub(super) fn begin_silence(&mut self) -> Value {
        let level = self.error_level;
        self.error_level &= UNSILENCED.bits();
        Value::silence(level)
    }

    /// A level that the silenced code has set stays.
    pub(in crate::interp) fn end_silence(&mut self, level: i64) {
        if self.error_level & !UNSILENCED.bits() == 0 && level & !UNSILENCED.bits() != 0 {
            self.error_level = level;
        }
    }
}
