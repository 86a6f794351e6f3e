//! How fast the JIT optimizes a graph and turns it into code, in nodes a second.

#[path = "../../jit/tests/execution/generator/mod.rs"]
mod generator;

use criterion::{BatchSize, BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use spoor_jit::backend::{Backend, NativeFrame};
use spoor_jit::ir::{Graph, optimize};

/// The code is never run.
const ADDRESSES: generator::Addresses =
    generator::Addresses { of_ints: 0x1000, of_floats: 0x2000, count: 0x3000, frame: 0x4000 };

extern "C" fn never_exits(_frame: usize, _native: &NativeFrame, _site: usize) -> usize {
    unreachable!("the code is never run")
}

/// Of a few random graphs, the one that optimizing cuts down least: many soon meet a guard that must fail.
fn lively_graph(statements: usize) -> Graph {
    let graphs = (0..64).map(|seed| generator::generate(seed, statements, ADDRESSES));
    graphs.max_by_key(|graph| optimize(graph).size()).expect("there are seeds")
}

fn compile(criterion: &mut Criterion) {
    let Some(cpu) = Backend::host_cpu() else { return };
    let mut group = criterion.benchmark_group("jit");
    for statements in [10, 100, 1000] {
        let graph = lively_graph(statements);
        group.throughput(Throughput::Elements(graph.size() as u64));
        group.bench_function(BenchmarkId::new("optimize", statements), |bencher| bencher.iter(|| optimize(&graph)));

        let optimized = optimize(&graph);
        group.throughput(Throughput::Elements(optimized.size() as u64));
        group.bench_function(BenchmarkId::new("backend", statements), |bencher| {
            let backend =
                || Backend::new(cpu, never_exits, 0, spoor_jit::DEFAULT_CODE_BYTES).expect("there is memory for code");
            let compile = |backend: &mut Backend| backend.compile(&optimized, 0).expect("the graph fits");
            bencher.iter_batched_ref(backend, compile, BatchSize::PerIteration);
        });
    }
    group.finish();
}

criterion_group!(benches, compile);
criterion_main!(benches);
