//! A stream: a device, a buffer of what has been read ahead, and a position.

use std::cell::RefCell;
use std::io::{self, ErrorKind, SeekFrom};
use std::process::Child;
use std::rc::Rc;

use nix::errno::Errno;
use spoor_vm::prelude::*;
use spoor_vm::system::{describe, is_cancelled};
use tempfile::TempPath;

use super::device::Device;
use super::process::exit_code;

const CHUNK: usize = 8192;

/// What `stream_get_meta_data` tells.
#[derive(Clone, Default)]
pub struct Description {
    pub wrapper: Option<&'static str>,
    pub kind: &'static str,
    pub mode: Str,
    pub uri: Option<Str>,
    pub media_type: Option<(Str, bool)>,
}

pub struct Stream {
    pub description: Description,
    pub is_seekable: bool,
    pub state: RefCell<State>,
}

pub struct State {
    pub device: Device,
    buffer: Vec<u8>,
    /// How much of the buffer the program has had.
    consumed: usize,
    pub position: u64,
    reached_end: bool,
    pub reads_ahead: bool,
    pub context: Option<Resource>,
    /// The command at the other end, which closing waits for.
    pub child: Option<Child>,
    /// The file that closing removes.
    pub temporary: Option<TempPath>,
}

impl State {
    pub fn unread(&self) -> &[u8] {
        &self.buffer[self.consumed..]
    }

    pub fn is_at_end(&self) -> bool {
        self.reached_end && self.unread().is_empty()
    }

    fn take(&mut self, length: usize) -> Str {
        let bytes = Str::new(&self.unread()[..length]);
        self.skip(length);
        bytes
    }

    fn skip(&mut self, length: usize) {
        self.consumed += length;
        self.position += length as u64;
    }

    fn discard_buffer(&mut self) {
        self.buffer.clear();
        self.consumed = 0;
    }

    /// Moves the device back to where the program believes it is.
    pub fn give_back_unread(&mut self) {
        if !self.unread().is_empty() && self.device.seek(SeekFrom::Start(self.position)).is_ok() {
            self.discard_buffer();
        }
    }

    fn fill(&mut self, size: usize) -> io::Result<usize> {
        if is_cancelled() {
            return Ok(0);
        }
        self.buffer.drain(..std::mem::take(&mut self.consumed));
        let held = self.buffer.len();
        self.buffer.resize(held + size, 0);
        let outcome = self.device.read(&mut self.buffer[held..]);
        self.buffer.truncate(held + outcome.as_ref().map_or(0, |&count| count));
        match &outcome {
            Ok(count) => self.reached_end = *count == 0,
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(0),
            Err(error) if error.kind() == ErrorKind::Interrupted => return self.fill(size),
            Err(error) => self.reached_end = error.raw_os_error() != Some(Errno::EBADF as i32),
        }
        outcome
    }

    /// Gives the status of the command at the other end, if there is one.
    pub fn close(&mut self) -> i64 {
        self.device = Device::Output;
        self.temporary = None;
        self.child.take().map_or(0, |mut child| exit_code(child.wait()))
    }
}

impl Drop for State {
    fn drop(&mut self) {
        self.close();
    }
}

impl Stream {
    #[inline]
    pub fn new(mut device: Device, description: Description) -> Rc<Stream> {
        let position = if let Device::Directory(_) | Device::Memory(_) = device {
            Some(0)
        } else {
            device.seek(SeekFrom::Current(0)).ok()
        };
        let state = State {
            device,
            buffer: Vec::new(),
            consumed: 0,
            position: position.unwrap_or(0),
            reached_end: false,
            reads_ahead: true,
            context: None,
            child: None,
            temporary: None,
        };
        Rc::new(Stream { description, is_seekable: position.is_some(), state: state.into() })
    }

    /// The stream that the argument with this number holds.
    pub fn argument(vm: &mut Vm, number: usize, resource: &Resource) -> Result<Rc<Stream>> {
        resource
            .contents()
            .map_or_else(|| argument_error!(vm, TypeError, number, "must be an open stream resource"), Ok)
    }

    pub fn is_writable(&self) -> bool {
        self.description.mode.iter().any(|letter| b"waxc+".contains(letter))
    }

    /// How much of a file lies ahead.
    fn expected_length(&self) -> usize {
        let state = self.state.borrow();
        let size = state.device.file().and_then(|file| file.metadata().ok()).map_or(0, |status| status.len());
        size.saturating_sub(state.position) as usize
    }

    /// Reads once from the device. Gives how much came, or nothing after a notice.
    fn fill(&self, vm: &mut Vm, size: usize) -> Result<Option<usize>> {
        vm.reserve(size)?;
        let outcome = self.state.borrow_mut().fill(size);
        if let Err(error) = &outcome {
            report(vm, "Read", size, error)?;
        }
        Ok(outcome.ok())
    }

    fn unread_length(&self) -> usize {
        self.state.borrow().unread().len()
    }

    fn take_up_to(&self, limit: usize) -> Str {
        let length = limit.min(self.unread_length());
        self.state.borrow_mut().take(length)
    }

    /// As `fread`: a pipe gives what has arrived, and a file all that is asked for.
    pub fn read(&self, vm: &mut Vm, limit: usize) -> Result<Option<Str>> {
        if self.unread_length() >= limit {
            return Ok(Some(self.state.borrow_mut().take(limit)));
        }
        if self.is_seekable || self.description.wrapper == Some("plainfile") {
            return self.read_fully(vm, limit);
        }
        let size = if self.state.borrow().reads_ahead { CHUNK } else { limit.min(CHUNK) };
        let failed = self.unread_length() == 0 && self.fill(vm, size)?.is_none();
        Ok((!failed).then(|| self.take_up_to(limit)))
    }

    /// Reads up to the limit or the end. Gives nothing if it fails at once.
    pub fn read_fully(&self, vm: &mut Vm, limit: usize) -> Result<Option<Str>> {
        let mut bytes = self.take_up_to(limit);
        while bytes.len() < limit {
            match self.fill(vm, bytes.len().clamp(CHUNK, 8 * CHUNK))? {
                None if bytes.is_empty() => return Ok(None),
                None | Some(0) => break,
                Some(CHUNK) if bytes.is_empty() && limit > CHUNK => {
                    let expected = self.expected_length().min(limit);
                    vm.reserve(expected)?;
                    bytes.reserve(expected);
                }
                Some(_) => {}
            }
            let state = &mut *self.state.borrow_mut();
            let length = state.unread().len().min(limit - bytes.len());
            bytes.append(&state.unread()[..length]);
            state.skip(length);
        }
        Ok(Some(bytes))
    }

    /// Buffers until the delimiter lies within the first `limit` bytes, and says where.
    fn find(&self, vm: &mut Vm, delimiter: &[u8], limit: usize) -> Result<Option<usize>> {
        let mut searched = 0;
        loop {
            let state = self.state.borrow();
            let window = &state.unread()[..limit.min(state.unread().len())];
            let found = match delimiter {
                [] => None,
                [byte] => memchr::memchr(*byte, &window[searched..]),
                _ => memchr::memmem::find(&window[searched..], delimiter),
            };
            if found.is_some() || window.len() == limit {
                return Ok(found.map(|offset| searched + offset));
            }
            searched = window.len().saturating_sub(delimiter.len());
            drop(state);
            if self.fill(vm, CHUNK)?.unwrap_or(0) == 0 {
                return Ok(None);
            }
        }
    }

    /// A line with its end, or its first `limit` bytes.
    pub fn read_line(&self, vm: &mut Vm, limit: usize) -> Result<Option<Str>> {
        let mut state = self.state.borrow_mut();
        let unread = state.unread();
        if let Some(newline) = memchr::memchr(b'\n', &unread[..limit.min(unread.len().saturating_sub(1))]) {
            return Ok(Some(state.take(newline + 1)));
        }
        drop(state);
        let length = self.find(vm, b"\n", limit)?.map_or(limit, |newline| newline + 1);
        let line = self.take_up_to(length);
        // A temporary stream knows of its end with its last line, and others only after another read.
        if self.description.kind == "TEMP" && self.unread_length() == 0 {
            self.fill(vm, CHUNK)?;
        }
        Ok((!line.is_empty()).then_some(line))
    }

    /// What comes before a delimiter, which is dropped.
    pub fn read_record(&self, vm: &mut Vm, delimiter: &[u8], limit: usize) -> Result<Option<Str>> {
        if let Some(length) = self.find(vm, delimiter, limit)? {
            let state = &mut *self.state.borrow_mut();
            let record = state.take(length);
            state.skip(delimiter.len());
            return Ok(Some(record));
        }
        let is_complete = self.unread_length() >= limit || self.state.borrow().reached_end;
        Ok(is_complete.then(|| self.take_up_to(limit)).filter(|record| !record.is_empty()))
    }

    /// Gives how much was written, or nothing if it fails at once. A failure raises a notice.
    #[inline(always)]
    pub fn write(&self, vm: &mut Vm, bytes: &[u8]) -> Result<Option<usize>> {
        let mut state = self.state.borrow_mut();
        match &state.device {
            _ if bytes.is_empty() => return Ok(Some(0)),
            Device::Output => {
                drop(state);
                return vm.echo(bytes).map(|()| Some(bytes.len()));
            }
            Device::Memory(_) | Device::Directory(_) if !self.is_writable() => return Ok(None),
            Device::Memory(memory) => {
                let end = (state.position as usize).saturating_add(bytes.len()).min(memory.limit);
                let growth = end.saturating_sub(memory.bytes.get_ref().len());
                drop(state);
                vm.reserve(growth)?;
                state = self.state.borrow_mut();
            }
            _ => {}
        }
        state.give_back_unread();
        let mut written = 0;
        while written < bytes.len() {
            match state.device.write(&bytes[written..]) {
                Ok(count) => {
                    written += count;
                    state.position += count as u64;
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) => {
                    drop(state);
                    report(vm, "Write", bytes.len() - written, &error)?;
                    return Ok((written > 0).then_some(written));
                }
            }
        }
        Ok(Some(written))
    }

    /// Passes on up to `limit` bytes, piece by piece. Gives how many, or nothing if the receiver refuses some.
    pub fn pour(
        &self,
        vm: &mut Vm,
        limit: usize,
        mut receive: impl FnMut(&mut Vm, &[u8]) -> Result<bool>,
    ) -> Result<Option<usize>> {
        let mut total = 0;
        while total < limit {
            let Some(piece) = self.read(vm, (limit - total).min(16 * CHUNK))? else { return Ok(None) };
            if piece.is_empty() {
                break;
            }
            if !receive(vm, &piece)? {
                return Ok(None);
            }
            total += piece.len();
        }
        Ok(Some(total))
    }

    pub fn copy_to(&self, vm: &mut Vm, target: &Stream, limit: usize) -> Result<Option<usize>> {
        self.pour(vm, limit, |vm, piece| Ok(target.write(vm, piece)? == Some(piece.len())))
    }

    pub fn seek(&self, vm: &mut Vm, target: SeekFrom) -> Result<bool> {
        let position = self.state.borrow().position;
        let target = match target {
            SeekFrom::Current(offset) => match position.checked_add_signed(offset) {
                Some(absolute) => SeekFrom::Start(absolute),
                None => return Ok(false),
            },
            other => other,
        };
        if !self.is_seekable {
            if let SeekFrom::Start(absolute) = target
                && absolute > position
            {
                let distance = (absolute - position) as usize;
                return Ok(self.pour(vm, distance, |_, _| Ok(true))? == Some(distance));
            }
            return builtin_warning!(vm, "Stream does not support seeking").map(|()| false);
        }
        let state = &mut *self.state.borrow_mut();
        // As in PHP, only a move backwards sees what others have written since.
        if let SeekFrom::Start(absolute) = target
            && absolute > position
            && absolute - position < state.unread().len() as u64
        {
            state.skip((absolute - position) as usize);
            return Ok(true);
        }
        let Ok(position) = state.device.seek(target) else { return Ok(false) };
        state.discard_buffer();
        (state.position, state.reached_end) = (position, false);
        Ok(true)
    }
}

fn report(vm: &mut Vm, action: &str, size: usize, error: &io::Error) -> Result {
    let number = error.raw_os_error().unwrap_or(0);
    builtin_notice!(vm, "{action} of {size} bytes failed with errno={number} {}", describe(error))
}
