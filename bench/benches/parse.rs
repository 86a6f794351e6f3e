//! How fast source becomes tokens and a tree.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use spoor_syntax::{Bump, Lexer, Start, parse};

const SOURCES: [(&str, &[u8]); 2] =
    [("functions", include_bytes!("../bench.php")), ("classes", include_bytes!("../../scripts/calculator.php"))];

fn front_end(criterion: &mut Criterion) {
    for (name, source) in SOURCES {
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Bytes(source.len() as u64));
        group.bench_function("lex", |bencher| bencher.iter(|| Lexer::new(source, Start::Html).count()));
        group.bench_function("parse", |bencher| {
            bencher.iter(|| parse(&Bump::new(), source, Start::Html).expect("the source is valid").statements.len());
        });
        group.finish();
    }
}

criterion_group!(benches, front_end);
criterion_main!(benches);
