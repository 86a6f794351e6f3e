//! What a stream reads from and writes to.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::LazyLock;

use nix::errno::Errno;
use spoor_vm::output::{flush_stdout, write_stdout};

use super::cache;
use super::directory::Listing;

pub enum Device {
    File(File),
    /// Shares the engine's buffer, and so keeps its order with `echo`.
    StandardOutput,
    Memory(Memory),
    /// `php://output`, which only the VM can write to.
    Output,
    Directory(Listing),
}

pub struct Memory {
    pub bytes: Cursor<Vec<u8>>,
    pub appends: bool,
    /// Beyond this size it moves to a temporary file.
    pub limit: usize,
}

static STDOUT: LazyLock<io::Stdout> = LazyLock::new(io::stdout);

impl Device {
    #[inline]
    pub fn memory(bytes: Vec<u8>, appends: bool, limit: usize) -> Device {
        Device::Memory(Memory { bytes: Cursor::new(bytes), appends, limit })
    }

    pub fn descriptor(&self) -> Option<BorrowedFd<'_>> {
        match self {
            Device::File(file) => Some(file.as_fd()),
            Device::StandardOutput => Some(STDOUT.as_fd()),
            _ => None,
        }
    }

    pub fn file(&self) -> Option<&File> {
        if let Device::File(file) = self { Some(file) } else { None }
    }

    pub fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Device::File(file) => {
                // The other end may be waiting for a prompt.
                flush_stdout();
                file.read(buffer)
            }
            Device::Memory(memory) => memory.bytes.read(buffer),
            Device::StandardOutput => Err(Errno::EBADF.into()),
            Device::Output | Device::Directory(_) => Ok(0),
        }
    }

    /// It is inlined into the builtins, since each return after a system call is mispredicted.
    #[inline(always)]
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Device::File(file) = self else { return self.write_elsewhere(bytes) };
        // It may be the same place as standard output, under another name.
        flush_stdout();
        cache::forget();
        Ok(rustix::io::write(file, bytes)?)
    }

    fn write_elsewhere(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Device::StandardOutput if write_stdout(bytes) => Ok(bytes.len()),
            // The engine does not keep the reason, so ask the system again.
            Device::StandardOutput => Ok(nix::unistd::write(&*STDOUT, bytes)?),
            Device::Memory(memory) => {
                if memory.appends {
                    memory.bytes.seek(SeekFrom::End(0))?;
                }
                if memory.bytes.position() as usize + bytes.len() <= memory.limit {
                    return memory.bytes.write(bytes);
                }
                self.move_to_file()?;
                self.write(bytes)
            }
            _ => Err(Errno::EBADF.into()),
        }
    }

    /// Gives a temporary stream a descriptor.
    pub fn move_to_file(&mut self) -> io::Result<()> {
        if let Device::Memory(memory @ Memory { limit: ..usize::MAX, .. }) = self {
            let mut file = tempfile::tempfile()?;
            file.write_all(memory.bytes.get_ref())?;
            file.seek(SeekFrom::Start(memory.bytes.position()))?;
            if memory.appends {
                nix::fcntl::fcntl(&file, nix::fcntl::F_SETFL(nix::fcntl::OFlag::O_APPEND))?;
            }
            *self = Device::File(file);
        }
        Ok(())
    }

    pub fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        match self {
            Device::File(file) => file.seek(target),
            Device::Memory(memory) => memory.bytes.seek(target),
            Device::Directory(listing) => listing.rewind().map(|()| 0),
            Device::StandardOutput | Device::Output => Err(Errno::ESPIPE.into()),
        }
    }

    pub fn truncate(&mut self, size: usize) -> io::Result<()> {
        cache::forget();
        if matches!(self, Device::Memory(memory) if size > memory.limit) {
            self.move_to_file()?;
        }
        match self {
            Device::File(file) => file.set_len(size as u64),
            Device::Memory(memory) => {
                memory.bytes.get_mut().resize(size, 0);
                Ok(())
            }
            _ => Err(Errno::EINVAL.into()),
        }
    }
}
