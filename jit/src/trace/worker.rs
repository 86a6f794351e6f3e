//! From a region's graph to its machine code, on a thread of its own while the program goes on.
//!
//! A graph is plain data, so this half of compiling needs nothing of the VM. Results come back in the order of the jobs.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::backend::{Assembled, Assembler};
use crate::inspect::Probe;
use crate::ir::{self, Graph};

/// The optimizer recurses along chains of nodes.
const STACK_BYTES: usize = 64 << 20;
/// An idle thread then ends, since Linux makes each system call on a file dearer while a process has two.
const PATIENCE: Duration = Duration::from_millis(10);

pub struct Job {
    pub graph: Graph,
    pub first_exit: usize,
    pub probe: Probe,
}

pub struct Product {
    pub graph: Graph,
    pub assembled: io::Result<Assembled>,
    pub probe: Probe,
    pub time: Duration,
}

pub struct Worker {
    assembler: Assembler,
    is_concurrent: bool,
    desk: Arc<Desk>,
}

/// What the two threads share.
#[derive(Default)]
struct Desk {
    trays: Mutex<Trays>,
    /// Rung for a new job.
    bell: Condvar,
}

#[derive(Default)]
struct Trays {
    jobs: VecDeque<Job>,
    products: VecDeque<Product>,
    /// Whether a thread is sure to look at the jobs again.
    is_attended: bool,
}

impl Job {
    pub fn run(self, assembler: Assembler) -> Product {
        let (start, mut probe) = (Instant::now(), self.probe);
        let graph = ir::optimize_observed(&self.graph, &mut |phase, graph| probe.after_phase(phase, graph));
        let assembled = probe.assemble(assembler, &graph, self.first_exit);
        Product { graph, assembled, probe, time: start.elapsed() }
    }
}

impl Worker {
    pub fn new(assembler: Assembler, is_concurrent: bool) -> Worker {
        let has_second_core = || std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1);
        Worker { assembler, is_concurrent: is_concurrent && has_second_core(), desk: Arc::default() }
    }

    pub fn submit(&mut self, job: Job) {
        let mut trays = self.desk.trays();
        trays.jobs.push_back(job);
        if std::mem::replace(&mut trays.is_attended, true) {
            return self.desk.bell.notify_one();
        }
        drop(trays);
        if !(self.is_concurrent && self.spawn().is_ok()) {
            self.desk.attend(self.assembler, Duration::ZERO);
        }
    }

    fn spawn(&self) -> io::Result<()> {
        let (desk, assembler) = (self.desk.clone(), self.assembler);
        let thread = std::thread::Builder::new().name("jit".into()).stack_size(STACK_BYTES);
        spoor_vm::system::with_signals_blocked(|| thread.spawn(move || desk.attend(assembler, PATIENCE))).map(drop)
    }

    pub fn take_product(&mut self) -> Option<Product> {
        self.desk.trays().products.pop_front()
    }
}

impl Desk {
    fn trays(&self) -> MutexGuard<'_, Trays> {
        self.trays.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs jobs until none has come for so long.
    fn attend(&self, assembler: Assembler, patience: Duration) {
        loop {
            let waited = self.bell.wait_timeout_while(self.trays(), patience, |trays| trays.jobs.is_empty());
            let (mut trays, _) = waited.unwrap_or_else(PoisonError::into_inner);
            let Some(job) = trays.jobs.pop_front() else {
                trays.is_attended = false;
                return;
            };
            drop(trays);
            let product = job.run(assembler);
            self.trays().products.push_back(product);
        }
    }
}
