//! The code that has been installed, and what its exits need.
//!
//! A piece of code can only be running, or be returned into, while a frame of its function is on some stack. All other
//! pieces can be freed at any time, which is how room is made.

use std::io;
use std::ops::Range;

use foldhash::HashSet;
use spoor_vm::interp::Ip;
use spoor_vm::{Function, Vm, layout};

use crate::backend::{Backend, Cpu, ExitSite};
use crate::inspect::Trail;
use crate::ir::{Builder, Op};
use crate::osr::{self, Snapshot, word};

/// The number of an exit site is that of its piece, followed by so many bits. It fits 31 in all.
const EXIT_BITS: u32 = 16;
const MOST_PIECES: usize = 1 << (31 - EXIT_BITS);
pub const MOST_EXITS: usize = 1 << EXIT_BITS;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PieceId(usize);

impl PieceId {
    pub fn first_exit(self) -> usize {
        self.0 << EXIT_BITS
    }

    /// The piece that an exit site is in, and its index there.
    pub fn of_exit(site: usize) -> (PieceId, usize) {
        (PieceId(site >> EXIT_BITS), site % MOST_EXITS)
    }
}

/// One compilation of a region.
pub struct Piece {
    pub function: &'static Function,
    pub anchor: Ip,
    pub snapshots: Vec<Snapshot>,
    /// The functions that it names and that the VM may unload.
    pub leased: Vec<&'static Function>,
    /// For tools, until it is installed.
    pub trail: Option<Trail>,
    /// Both are empty while it is being compiled.
    pub addresses: Range<usize>,
    pub exits: Vec<Exit>,
}

impl Piece {
    /// Most are those of guards that the optimizer has removed.
    pub fn drop_unused_snapshots(&mut self) {
        let mut used: Vec<u32> = self.exits.iter().map(|exit| exit.site.snapshot).collect();
        used.sort_unstable();
        used.dedup();
        for Exit { site, .. } in &mut self.exits {
            site.snapshot = used.partition_point(|&number| number < site.snapshot) as u32;
        }
        let mut numbers = 0..;
        self.snapshots.retain(|_| numbers.next().is_some_and(|number| used.binary_search(&number).is_ok()));
        self.snapshots.shrink_to_fit();
        self.snapshots.iter_mut().for_each(|snapshot| snapshot.frames.shrink_to_fit());
    }
}

pub struct Exit {
    pub site: ExitSite,
    pub taken: u32,
}

pub struct CodeCache {
    pub backend: Backend,
    /// The code that stands for any function that has none.
    pub interpreter_stub: usize,
    pieces: Vec<Option<Piece>>,
    free_ids: Vec<PieceId>,
}

impl CodeCache {
    pub fn new(cpu: &'static dyn Cpu, bytes: usize) -> io::Result<CodeCache> {
        let mut backend = Backend::new(cpu, osr::handle_exit, layout::LINK_RETURN_TO, bytes)?;
        let mut stub = Builder::default();
        let called = stub.int(word::CALLED as i64);
        stub.end(Op::Leave, called);
        let interpreter_stub = backend.compile(&stub.graph, 0)?.call_entry;
        Ok(CodeCache { backend, interpreter_stub, pieces: Vec::new(), free_ids: Vec::new() })
    }

    pub fn has_free_id(&self) -> bool {
        !self.free_ids.is_empty() || self.pieces.len() < MOST_PIECES
    }

    pub fn add(&mut self, piece: Piece) -> PieceId {
        let id = self.free_ids.pop().unwrap_or_else(|| {
            self.pieces.push(None);
            PieceId(self.pieces.len() - 1)
        });
        self.pieces[id.0] = Some(piece);
        id
    }

    pub fn remove(&mut self, id: PieceId) -> Piece {
        self.free_ids.push(id);
        self.pieces[id.0].take().expect("an id is in use until it is removed")
    }

    /// Frees the installed pieces that no frame is using, and returns them. The caller must unhook them.
    pub fn free_idle_pieces(&mut self, vm: &Vm) -> Vec<(PieceId, Piece)> {
        self.free_pieces(idleness(vm))
    }

    /// Those that a frame may be using, or that are being compiled.
    pub fn busy_pieces(&self, vm: &Vm) -> impl Iterator<Item = &Piece> {
        let is_idle = idleness(vm);
        self.pieces.iter().flatten().filter(move |piece| !is_idle(piece))
    }

    /// The caller must choose only pieces that are idle.
    pub fn free_pieces(&mut self, is_chosen: impl Fn(&Piece) -> bool) -> Vec<(PieceId, Piece)> {
        let ids = (0..self.pieces.len()).filter(|&id| self.pieces[id].as_ref().is_some_and(&is_chosen)).map(PieceId);
        let freed: Vec<_> = ids.collect::<Vec<_>>().into_iter().map(|id| (id, self.remove(id))).collect();
        self.backend.memory.free(freed.iter().map(|(_, piece)| piece.addresses.clone()));
        freed
    }
}

fn idleness(vm: &Vm) -> impl Fn(&Piece) -> bool + use<> {
    let mut running = HashSet::default();
    vm.visit_running_functions(|function| _ = running.insert(std::ptr::from_ref(function)));
    move |piece| !piece.addresses.is_empty() && !running.contains(&(piece.function as *const _))
}

impl std::ops::Index<PieceId> for CodeCache {
    type Output = Piece;

    fn index(&self, id: PieceId) -> &Piece {
        self.pieces[id.0].as_ref().expect("an id is in use until it is removed")
    }
}

impl std::ops::IndexMut<PieceId> for CodeCache {
    fn index_mut(&mut self, id: PieceId) -> &mut Piece {
        self.pieces[id.0].as_mut().expect("an id is in use until it is removed")
    }
}
