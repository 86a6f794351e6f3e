<?php

require __DIR__ . '/attempt.inc';

$fiber = new Fiber(function (int $start, string $label): string {
    $received = Fiber::suspend($start + 1);
    try {
        array_map(fn($item) => Fiber::suspend("$label $item"), [$received]);
    } catch (RuntimeException $exception) {
        echo 'caught ', $exception->getMessage(), "\n";
    }
    return Fiber::getCurrent()->isRunning() ? 'done' : 'lost';
});
attempt(fn() => $fiber->resume());
attempt(fn() => $fiber->getReturn());
attempt(fn() => $fiber->start(1, label: 'item'));
attempt(fn() => $fiber->start());
attempt(fn() => $fiber->resume('a'));
attempt(fn() => [$fiber->isStarted(), $fiber->isSuspended(), $fiber->isRunning(), $fiber->isTerminated()]);
attempt(fn() => $fiber->throw(new RuntimeException('thrown in')));
attempt(fn() => [$fiber->getReturn(), $fiber->isTerminated(), Fiber::getCurrent()]);
attempt(fn() => Fiber::suspend());

$failing = new Fiber(fn() => throw new LogicException('thrown out'));
attempt($failing->start(...));
attempt($failing->getReturn(...));

function numbers(): Generator { yield Fiber::suspend('in a generator'); }
$outer = new Fiber(function () {
    $inner = new Fiber(fn() => print_r(array_column(debug_backtrace(), 'function')[1] . "\n"));
    $inner->start();
    return numbers()->current();
});
attempt(fn() => [$outer->start(), $outer->resume(5), $outer->getReturn()]);

$abandoned = new Fiber(function () {
    try {
        Fiber::suspend();
    } catch (Throwable) {
        echo "not reached\n";
    } finally {
        attempt(fn() => Fiber::suspend());
    }
});
$abandoned->start();
unset($abandoned);
echo "end\n";

$cyclic = new Fiber(function () {
    $self = Fiber::getCurrent();
    try {
        Fiber::suspend();
    } finally {
        echo "collected\n";
    }
});
$cyclic->start();
$cyclic = null;
gc_collect_cycles();
echo "after the collection\n";
