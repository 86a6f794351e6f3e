//! From a region's graph to its machine code, on a thread of its own while the program goes on.
//!
//! A graph is plain data, so this half of compiling needs nothing of the VM. Results come back in the order of the jobs.

use std::collections::VecDeque;
use std::io;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use crate::backend::{Assembled, Assembler};
use crate::inspect::Probe;
use crate::ir::{self, Graph};

/// The optimizer recurses along chains of nodes.
const STACK_BYTES: usize = 64 << 20;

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

pub enum Worker {
    Concurrent(Sender<Job>, Receiver<Product>),
    InLine(Assembler, VecDeque<Product>),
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
        let concurrent = (is_concurrent && has_second_core()).then(|| Worker::spawn(assembler).ok()).flatten();
        concurrent.unwrap_or(Worker::InLine(assembler, VecDeque::new()))
    }

    fn spawn(assembler: Assembler) -> io::Result<Worker> {
        let ((jobs, queue), (outbox, products)) = (channel::<Job>(), channel());
        let work = move || queue.iter().try_for_each(|job| outbox.send(job.run(assembler)).ok());
        let thread = std::thread::Builder::new().name("jit".into()).stack_size(STACK_BYTES);
        spoor_vm::system::with_signals_blocked(|| thread.spawn(work))?;
        Ok(Worker::Concurrent(jobs, products))
    }

    pub fn submit(&mut self, job: Job) {
        match self {
            Worker::Concurrent(jobs, _) => jobs.send(job).expect("the thread runs while it has a sender"),
            Worker::InLine(assembler, products) => products.push_back(job.run(*assembler)),
        }
    }

    pub fn take_product(&mut self) -> Option<Product> {
        match self {
            Worker::Concurrent(_, products) => products.try_recv().ok(),
            Worker::InLine(_, products) => products.pop_front(),
        }
    }
}
