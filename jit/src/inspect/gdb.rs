//! Telling a debugger of code, by the JIT interface in GDB's manual: an ELF file in memory for each piece, on a list that
//! the debugger reads whenever a certain function is called.

use std::hint::black_box;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicPtr, AtomicU32};

use object::build::elf::{Builder, SectionData, SectionId};
use object::{Endianness, elf};

use super::debug_info::DebugInfo;
use super::dwarf;
use super::region::function_name;

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

#[repr(C)]
struct Entry {
    next: AtomicPtr<Entry>,
    previous: AtomicPtr<Entry>,
    file: *const u8,
    size: u64,
}

#[repr(C)]
struct Descriptor {
    version: u32,
    action: AtomicU32,
    relevant: AtomicPtr<Entry>,
    first: AtomicPtr<Entry>,
}

// SAFETY: nothing else in the program has these two names.
#[unsafe(export_name = "__jit_debug_descriptor")]
static DESCRIPTOR: Descriptor = Descriptor {
    version: 1,
    action: AtomicU32::new(0),
    relevant: AtomicPtr::new(null_mut()),
    first: AtomicPtr::new(null_mut()),
};

#[unsafe(export_name = "__jit_debug_register_code")]
#[inline(never)]
extern "C" fn stop_for_debugger() {
    black_box(&DESCRIPTOR);
}

/// The debugger knows of the code until this is dropped.
pub struct Registration {
    entry: Box<Entry>,
    _file: Vec<u8>,
}

impl Registration {
    pub fn new(info: &DebugInfo<'_>, address: usize) -> Option<Registration> {
        let (file, next) = (elf_file(info, address as u64)?, DESCRIPTOR.first.load(Relaxed));
        let entry =
            Entry { next: next.into(), previous: AtomicPtr::default(), file: file.as_ptr(), size: file.len() as u64 };
        let registration = Registration { entry: Box::new(entry), _file: file };
        // SAFETY: an entry is on the list only while its registration lives.
        if let Some(next) = unsafe { next.as_ref() } {
            next.previous.store(registration.pointer(), Relaxed);
        }
        DESCRIPTOR.first.store(registration.pointer(), Relaxed);
        registration.announce(REGISTER);
        Some(registration)
    }

    fn pointer(&self) -> *mut Entry {
        (&raw const *self.entry).cast_mut()
    }

    fn announce(&self, action: u32) {
        DESCRIPTOR.relevant.store(self.pointer(), Relaxed);
        DESCRIPTOR.action.store(action, Relaxed);
        stop_for_debugger();
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let (previous, next) = (self.entry.previous.load(Relaxed), self.entry.next.load(Relaxed));
        // SAFETY: as in `new`.
        let (before, after) = unsafe { (previous.as_ref(), next.as_ref()) };
        before.map_or(&DESCRIPTOR.first, |before| &before.next).store(next, Relaxed);
        after.into_iter().for_each(|after| after.previous.store(previous, Relaxed));
        self.announce(UNREGISTER);
    }
}

fn add_section<'a>(file: &mut Builder<'a>, name: &'a str, kind: elf::SectionType, data: SectionData<'a>) -> SectionId {
    let section = file.sections.add();
    (section.name, section.sh_type, section.sh_addralign, section.data) = (name.into(), kind, 8, data);
    section.id()
}

/// Its text section has no bytes, only the address of the code.
fn elf_file(info: &DebugInfo<'_>, address: u64) -> Option<Vec<u8>> {
    let (sections, size) = (dwarf::sections(info, address).ok()?, info.steps.code_bytes().into());
    let mut file = Builder::new(Endianness::default(), true);
    file.header.e_type = elf::ET_EXEC;
    file.header.e_machine = elf::Machine(info.compilation.assembler.cpu.anatomy().elf_machine);
    add_section(&mut file, ".shstrtab", elf::SHT_STRTAB, SectionData::SectionString);
    add_section(&mut file, ".symtab", elf::SHT_SYMTAB, SectionData::Symbol);
    add_section(&mut file, ".strtab", elf::SHT_STRTAB, SectionData::String);
    let text = add_section(&mut file, ".text", elf::SHT_NOBITS, SectionData::UninitializedData(size));
    let section = file.sections.get_mut(text);
    (section.sh_flags, section.sh_addr, section.sh_size) = (elf::SHF_ALLOC | elf::SHF_EXECINSTR, address, size);
    let symbol = file.symbols.add();
    symbol.name = function_name(info.compilation.region.function).into_bytes().into();
    (symbol.section, symbol.st_value, symbol.st_size) = (Some(text), address, size);
    symbol.set_st_info(elf::STB_GLOBAL, elf::STT_FUNC);
    let Ok(()) = sections.for_each(|id, bytes| {
        if !bytes.slice().is_empty() {
            add_section(&mut file, id.name(), elf::SHT_PROGBITS, SectionData::Data(bytes.slice().into()));
        }
        Ok::<_, std::convert::Infallible>(())
    });
    let mut bytes = Vec::new();
    file.write(&mut bytes).ok().map(|()| bytes)
}
