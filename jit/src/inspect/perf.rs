//! Telling Linux's `perf` of code, in both of the ways that its documentation gives.
//!
//! `/tmp/perf-PID.map` has names, and `perf report` finds it by itself. `jit-PID.dump` has the code, its lines and its
//! unwind data too, which `perf inject --jit` makes into an ELF file for each piece.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::{env, process};

use gimli::NativeEndian;
use gimli::write::{EhFrame, EndianVec};
use memmap2::{Mmap, MmapOptions};

use super::debug_info::DebugInfo;
use super::dwarf;
use super::profiler::read_clock;
use super::region::function_name;
use super::source::printable;

const MAGIC: u32 = 0x4a69_5444;
const HEADER_BYTES: u32 = 40;
const RECORD_HEADER_BYTES: usize = 16;
const CODE_LOAD: u32 = 0;
const DEBUG_INFO: u32 = 2;
const UNWINDING_INFO: u32 = 4;
/// `perf` takes a piece's unwind data to lie right after it, so no other code may.
pub const UNWIND_ROOM: usize = 128;

pub struct Perf {
    map: File,
    dump: File,
    pieces: u64,
    /// `perf record` learns of the dump by seeing it mapped as code.
    _marker: Mmap,
}

/// The folder is shared, so whatever has this name is not written through.
fn create(path: &Path) -> io::Result<File> {
    _ = fs::remove_file(path);
    File::create_new(path).map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))
}

/// By the clock of `perf record -k mono`.
fn timestamp() -> u64 {
    read_clock(libc::CLOCK_MONOTONIC).as_nanos() as u64
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_ne_bytes()).collect()
}

fn longs(longs: &[u64]) -> Vec<u8> {
    longs.iter().flat_map(|long| long.to_ne_bytes()).collect()
}

impl Perf {
    pub fn start(elf_machine: u16) -> io::Result<Perf> {
        let map = create(Path::new(&format!("/tmp/perf-{}.map", process::id())))?;
        let mut dump = create(&env::temp_dir().join(format!("jit-{}.dump", process::id())))?;
        dump.write_all(&words(&[MAGIC, 1, HEADER_BYTES, elf_machine.into(), 0, process::id()]))?;
        dump.write_all(&longs(&[timestamp(), 0]))?;
        // SAFETY: the mapping is never read.
        let _marker = unsafe { MmapOptions::new().map_exec(&dump) }?;
        Ok(Perf { map, dump, pieces: 0, _marker })
    }

    pub fn announce(&mut self, info: &DebugInfo<'_>, address: usize) -> io::Result<()> {
        let (region, address) = (info.compilation.region, address as u64);
        let code = &info.compilation.code[..info.steps.code_bytes() as usize];
        let name = printable(&format!("{}:{}", function_name(region.function), region.line()));
        self.map.write_all(format!("{address:x} {:x} {name}\n", code.len()).as_bytes())?;
        self.record(DEBUG_INFO, &lines(info, address))?;
        self.record(UNWINDING_INFO, &unwinding(info).map_err(io::Error::other)?)?;
        self.pieces += 1;
        let (threads, place) = (words(&[process::id(); 2]), longs(&[address, address, code.len() as u64, self.pieces]));
        self.record(CODE_LOAD, &[&threads, &place, name.as_bytes(), &[0], code].concat())
    }

    fn record(&mut self, kind: u32, body: &[u8]) -> io::Result<()> {
        let size = (RECORD_HEADER_BYTES + body.len()) as u32;
        self.dump.write_all(&[&words(&[kind, size]), &longs(&[timestamp()]), body].concat())
    }
}

fn lines(info: &DebugInfo<'_>, address: u64) -> Vec<u8> {
    let starts = info.origins().map(|(span, origin)| (span.start, origin));
    // A line reaches only up to the next entry, so one more ends the last.
    let end = info.origins().last().map(|(span, origin)| (span.end, origin));
    let entry = |(offset, origin): (u32, _)| {
        let position = info.compilation.trail.position(origin);
        let file = position.function.prototype.file.split(|&byte| byte == 0).next().unwrap_or_default();
        [&longs(&[address + u64::from(offset)]), &words(&[position.op().line, 0]), file, &[0]].concat()
    };
    let entries: Vec<Vec<u8>> = starts.chain(end).map(entry).collect();
    [longs(&[address, entries.len() as u64]), entries.concat()].concat()
}

/// An `.eh_frame` and then its `.eh_frame_hdr`, for a file in which they follow the code at the next multiple of eight.
fn unwinding(info: &DebugInfo<'_>) -> gimli::write::Result<Vec<u8>> {
    let code = -(info.steps.code_bytes().next_multiple_of(8) as i32);
    let (relative, mut frames) =
        (gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4, EhFrame(EndianVec::new(NativeEndian::default())));
    dwarf::frame_table(info, code as u64, relative).write_eh_frame(&mut frames)?;
    let frames = [frames.slice(), &[0; 4]].concat();
    // The one entry follows the common one, which starts with its length.
    let (start, entry) =
        (-(frames.len() as i32), 4 + frames.first_chunk().map_or(0, |&bytes| i32::from_ne_bytes(bytes)));
    let encodings = [1, relative.0, gimli::DW_EH_PE_udata4.0, (gimli::DW_EH_PE_datarel | gimli::DW_EH_PE_sdata4).0];
    let header =
        [&encodings[..], &words(&[start - 4, 1, start + code, start + entry].map(|word| word as u32))].concat();
    let size = frames.len() + header.len();
    let sizes = longs(&[size, header.len(), size].map(|size| size as u64));
    Ok([sizes, frames, header, vec![0; size.next_multiple_of(8) - size]].concat())
}
