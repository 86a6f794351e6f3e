<?php
// Spends a fifth of a second of processor time in each way that the profiler must see.

function seconds(): float
{
    $usage = getrusage();
    return $usage['ru_utime.tv_sec'] + $usage['ru_stime.tv_sec'] + ($usage['ru_utime.tv_usec'] + $usage['ru_stime.tv_usec']) / 1e6;
}

function repeat(string $work): void
{
    for ($end = seconds() + 0.2; seconds() < $end;) {
        $work();
    }
}

function root(float $x): float
{
    return sqrt(sqrt(sqrt($x + 1.5) + 2.5) + 3.5) / 1.1;
}

function roots(): float
{
    for ($i = 0, $x = 1.0; $i < 5000; $i++) {
        $x = root($x);
    }
    return $x;
}

function hashes(): void
{
    $text = str_repeat('x', 2000);
    for ($i = 0; $i < 50; $i++) {
        md5($text);
    }
}

function sorts(): void
{
    $list = range(3000, 1);
    shuffle($list);
    sort($list);
}

function descend(int $depth): void
{
    $depth > 0 ? descend($depth - 1) : repeat('roots');
}

function in_fiber(): void
{
    while (true) {
        roots();
        Fiber::suspend();
    }
}

function resume(): void
{
    static $fiber = new Fiber('in_fiber');
    $fiber->isStarted() ? $fiber->resume() : $fiber->start();
}

function produce(): Generator
{
    for ($i = 0, $x = 1.0; $i < 2000; $i++) {
        yield $x = sqrt(sqrt(sqrt($x + 1.5) + 2.5) + 3.5) / 1.1;
    }
}

function consume(): void
{
    foreach (produce() as $x);
}

function hashes_by_name(string $hash = 'sha1'): void
{
    for ($i = 0, $text = str_repeat('x', 2000); $i < 50; $i++) {
        $hash($text);
    }
}

foreach (array_slice($argv, 1) as $work) {
    $work === 'deep' ? descend(100_000) : repeat($work);
}
echo "done\n";
