//! How fast the interpreter goes from one instruction to the next, in loops that do little else.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use spoor_vm::{Callable, Value, Vm};

const ROUNDS: i64 = 10_000;

const BODIES: [(&str, &str); 5] = [
    ("empty", ""),
    ("arithmetic", "$sum = ($sum + $round * 3) & 0xffff;"),
    ("branches", "if ($round & 1) { $sum++; } elseif ($sum > 9) { $sum = 0; }"),
    ("elements", "$list[$round & 3] = $list[$sum] + 1;"),
    ("calls", "$sum = $identity($round);"),
];

fn dispatch(criterion: &mut Criterion) {
    let (mut vm, mut group) = (Vm::new(), criterion.benchmark_group("dispatch"));
    group.throughput(Throughput::Elements(ROUNDS as u64));
    for (name, body) in BODIES {
        let source = format!(
            "return function (int $rounds): int {{
                [$sum, $list, $identity] = [0, [0, 0, 0, 0], fn(int $number): int => $number];
                for ($round = 0; $round < $rounds; $round++) {{ {body} }}
                return $sum;
            }};"
        );
        let closure = vm.compile(source.as_bytes(), name.into(), true).and_then(|script| vm.run_script(script));
        let closure = Callable::closure(&closure.ok().and_then(Value::into_object).expect("the source is valid"));
        group.bench_function(name, |bencher| bencher.iter(|| assert!(vm.call(&closure, &[ROUNDS.into()]).is_ok())));
    }
    group.finish();
}

criterion_group!(benches, dispatch);
criterion_main!(benches);
