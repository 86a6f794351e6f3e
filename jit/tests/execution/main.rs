//! Random graphs must do in native code what the reference interpreter does, optimized or not.
//!
//! `SPOOR_FUZZ_SEEDS=FIRST..END` picks other seeds than the usual few.

mod functions;
mod generator;
mod reference;

use std::cell::Cell;
use std::ops::Range;
use std::sync::Mutex;

use fastrand::Rng;
use generator::layout;
use reference::Ending;
use spoor_jit::backend::{Backend, Compiled, Location, NativeFrame, Trampoline};
use spoor_jit::ir::{Access, Alias, Builder, Graph, IntOp, Op, Width, optimize};

const FRAME_BYTES: usize = layout::ARRAY as usize + 256;
const FIRST_EXIT: usize = 1000;
const RUNS_PER_GRAPH: usize = 4;

thread_local! {
    static FRAME_AT_EXIT: Cell<Option<NativeFrame>> = const { Cell::new(None) };
}

extern "C" fn note_exit(_frame: usize, native: &NativeFrame, site: usize) -> usize {
    FRAME_AT_EXIT.set(Some(*native));
    site
}

fn run_native(backend: &Backend, compiled: &Compiled, memory: &mut [u8]) -> Ending {
    let frame = memory.as_mut_ptr() as usize;
    // SAFETY: the address is the trampoline's, and generated graphs stay within their frame.
    let handover =
        unsafe { std::mem::transmute::<usize, Trampoline>(backend.assembler.stubs.trampoline)(compiled.entry, frame) };
    assert_eq!(handover.frame, frame);
    // The callee's return address is no part of the result.
    memory[layout::CALLEE_FRAME as usize..][..8].fill(0);
    let Some(native) = FRAME_AT_EXIT.take() else { return Ending::Leave(handover.word as i64) };
    let site = &compiled.exits[handover.word - FIRST_EXIT];
    let read = |location: &Location| location.read(&native, frame) as i64;
    Ending::Exit { snapshot: site.snapshot, values: site.values.iter().map(read).collect() }
}

fn callee() -> Graph {
    let mut builder = Builder::default();
    let (frame, word) = (builder.frame(), |offset: i32| Access { offset, width: Width::Int, alias: Alias(1) });
    let counter = word(layout::COUNTER - layout::CALLEE_FRAME);
    let count = builder.load(frame, counter);
    let next = builder.binary_with(IntOp::Add, count, 1);
    builder.store(frame, counter, next);
    let return_address = builder.load(frame, word(0));
    builder.end(Op::TailCall, return_address);
    builder.graph
}

fn initial_memory(random: &mut Rng, frame: usize, callee: usize) -> Vec<u8> {
    let word = |offset: i32| match offset {
        layout::POINTER => frame as i64 + i64::from(layout::ARRAY),
        layout::CALLEE => callee as i64,
        layout::CALLEE_FRAME => 0,
        _ if (layout::SLOTS + 128..layout::RECORDS).contains(&offset) => (random.f64() * 20.0 - 5.0).to_bits() as i64,
        _ => generator::int(random),
    };
    (0..FRAME_BYTES as i32).step_by(8).map(word).flat_map(i64::to_le_bytes).collect()
}

fn seeds() -> Range<u64> {
    let Ok(seeds) = std::env::var("SPOOR_FUZZ_SEEDS") else { return 0..600 };
    let (first, end) = seeds.split_once("..").expect("seeds as FIRST..END");
    first.parse().expect("a first seed")..end.parse().expect("an end of the seeds")
}

#[test]
fn native_code_does_what_its_graph_says() {
    // A static is near the code, and the heap of a thread is far from it.
    static NEAR: Mutex<[u8; FRAME_BYTES]> = Mutex::new([0; FRAME_BYTES]);
    let (cpus, mut near, mut far, mut compared) = (Backend::host_cpus(), NEAR.lock().unwrap(), vec![0; FRAME_BYTES], 0);
    for seed in seeds() {
        println!("seed {seed}");
        let cpu = cpus[seed as usize / 4 % cpus.len()];
        let memory = if seed % 3 == 0 { &mut far[..] } else { &mut near[..] };
        let addresses = generator::Addresses { frame: memory.as_ptr() as usize, ..functions::addresses() };
        // It takes the place near the functions, if that is free.
        let _decoy = (seed % 5 == 0).then(|| Backend::new(cpu, note_exit, 0, spoor_jit::DEFAULT_CODE_BYTES));
        let mut backend = Backend::new(cpu, note_exit, 0, spoor_jit::DEFAULT_CODE_BYTES).unwrap();
        backend.assembler.debugging.verifies = true;
        let callee = backend.compile(&callee(), 0).unwrap().call_entry;
        let graph = generator::generate(seed, [2, 6, 20, 60][seed as usize % 4], addresses);
        let once = optimize(&graph);
        let twice = optimize(&once);
        let versions = [&graph, &once, &twice].map(|graph| (graph, backend.compile(graph, FIRST_EXIT).unwrap()));
        let mut random = Rng::with_seed(!seed);
        for _ in 0..RUNS_PER_GRAPH {
            let initial = initial_memory(&mut random, memory.as_ptr() as usize, callee);
            memory.copy_from_slice(&initial);
            let Some(expected) = reference::run(&graph, memory) else { continue };
            let expected_memory = memory.to_vec();
            for (passes, (version, compiled)) in versions.iter().enumerate() {
                memory.copy_from_slice(&initial);
                let ending = run_native(&backend, compiled, memory);
                let difference = memory.iter().zip(&expected_memory).position(|(got, expected)| got != expected);
                assert!(
                    ending == expected && difference.is_none(),
                    "seed {seed}, optimized {passes} times\n{graph}\n{version}\n{}\n\
                     expected {expected:?}\ngot {ending:?}\nfirst wrong byte: {difference:?}",
                    cpu.disassemble(&compiled.code, 0),
                );
            }
            compared += 1;
        }
    }
    assert!(compared > seeds().count() * RUNS_PER_GRAPH / 2, "only {compared} runs were compared");
}

/// More than a megabyte of code lies between each jump and its target, and before the constants and the table.
#[test]
fn jumps_and_constants_reach_across_large_code() {
    let Some(cpu) = Backend::host_cpu() else { return };
    let filler = "store(int 301 @0) base, 81985529216486895\n".repeat(90_000);
    let text = format!(
        "entry \n base = frame \n x = load(int 0 @1) base \n state = snapshot(7) x
        bit = and x, 8 \n guard_not bit, state \n guard x, state \n is_small = less x, 6 \n guard is_small, state
        float = int_to_float x \n scaled = float_multiply float, 0.123 \n bits = float_to_bits scaled
        choice = switch(0 0 0 1 0) x \n case(0) choice \n {filler} leave bits \n case(1) choice \n leave 1234567890123456789"
    );
    let (graph, mut memory): (Graph, _) = (text.parse().unwrap(), vec![0; FRAME_BYTES]);
    let mut backend = Backend::new(cpu, note_exit, 0, spoor_jit::DEFAULT_CODE_BYTES).unwrap();
    let compiled = backend.compile(&graph, FIRST_EXIT).unwrap();
    assert!(compiled.code.len() > 1 << 20);
    for int in 0..9i64 {
        memory[..8].copy_from_slice(&int.to_le_bytes());
        let expected = match int {
            0 | 6.. => Ending::Exit { snapshot: 7, values: vec![int] },
            3 => Ending::Leave(1234567890123456789),
            _ => Ending::Leave((int as f64 * 0.123).to_bits() as i64),
        };
        assert_eq!(run_native(&backend, &compiled, &mut memory), expected);
    }
}

#[test]
fn text_reads_back_as_the_same_graph() {
    let mut memory = vec![0; FRAME_BYTES];
    for seed in 0..60 {
        let graph = generator::generate(
            seed,
            30,
            generator::Addresses { frame: memory.as_ptr() as usize, ..functions::addresses() },
        );
        let copy: Graph = graph.to_string().parse().unwrap();
        assert_eq!(copy.to_string(), graph.to_string());
        let initial = initial_memory(&mut Rng::with_seed(seed), memory.as_ptr() as usize, 0);
        let [before, after] = [graph, copy].map(|graph| {
            memory.copy_from_slice(&initial);
            (reference::run(&graph, &mut memory), memory.clone())
        });
        assert_eq!(before, after, "seed {seed}");
    }
}

#[test]
fn no_page_is_writable_and_executable() {
    let Some(cpu) = Backend::host_cpu() else { return };
    let mut backend = Backend::new(cpu, note_exit, 0, spoor_jit::DEFAULT_CODE_BYTES).unwrap();
    let mut entries = vec![backend.assembler.stubs.trampoline];
    for seed in 0..8 {
        entries.push(backend.compile(&generator::generate(seed, 30, functions::addresses()), 0).unwrap().entry);
        for mapping in std::fs::read_to_string("/proc/self/maps").unwrap().lines() {
            let fields: Vec<&str> = mapping.split([' ', '-']).take(2).collect();
            let [start, end] = [0, 1].map(|index| usize::from_str_radix(fields[index], 16).unwrap());
            let permissions = mapping.split(' ').nth(1).unwrap();
            assert!(!permissions.contains("wx"), "{mapping}");
            assert!(permissions == "r-xp" || !entries.iter().any(|entry| (start..end).contains(entry)), "{mapping}");
        }
    }
}
