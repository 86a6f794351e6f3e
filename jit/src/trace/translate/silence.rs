//! `@`, as `Vm::begin_silence` and `Vm::end_silence` do it.

use spoor_vm::interp::UNSILENCED;
use spoor_vm::{Tag, layout};

use super::memory::{ENGINE, field};
use super::{Done, Translator};
use crate::ir::{Access, IntOp, Width};

const LEVEL: Access = field(layout::VM_ERROR_LEVEL, Width::Int, ENGINE);

impl Translator<'_> {
    pub(super) fn begin_silence(&mut self) -> Done {
        let vm = self.vm_pointer();
        let level = self.builder.load(vm, LEVEL);
        let lowered = self.builder.binary_with(IntOp::And, level, UNSILENCED.bits());
        self.builder.store(vm, LEVEL, lowered);
        self.finish_scalar(Tag::Silence, level)
    }

    pub(super) fn end_silence(&mut self) -> Done {
        let (vm, saved) = (self.vm_pointer(), self.read_slot(self.slot_of(self.op().a)?, Tag::Silence.into()).payload);
        let current = self.builder.load(vm, LEVEL);
        let [was_loud, is_loud] =
            [saved, current].map(|level| self.builder.binary_with(IntOp::And, level, !UNSILENCED.bits()));
        let restored = self.builder.select(was_loud, saved, current);
        let level = self.builder.select(is_loud, current, restored);
        self.builder.store(vm, LEVEL, level);
        self.finish_without_result()
    }
}
