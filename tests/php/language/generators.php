<?php
function leaf(int $depth) {
    foreach (debug_backtrace() as $call) { echo $call['function'], '@', $call['line'] ?? '-', ' '; }
    echo "\n";
    return yield $depth;
}
function branch(int $depth) {
    return yield from ($depth < 2 ? branch($depth + 1) : leaf($depth));
}
foreach (branch(0) as $depth) { var_dump($depth); }
$tree = branch(1);
$tree->send('sent');
var_dump($tree->getReturn());

function one() { yield 1; return 'done'; }
function follow(Generator $source) { echo yield from $source, "\n"; yield 2; }
$follower = follow($source = one());
var_dump($follower->current());
$source->next();
var_dump($source->current(), $follower->current());
$follower->next();
var_dump($follower->current());

function keys() { yield 5 => 'a'; yield 'b'; yield 'key' => 'c'; yield from ['d']; yield 'e'; }
foreach (keys() as $key => $value) { echo "$key=$value "; }

function halfway() { printf("%s and %s\n", yield, yield); }
$call = halfway();
$call->send('this');
$call->send('that');

function &cells(array &$row) { foreach ($row as &$cell) { yield $cell; } }
$row = [1, 2];
foreach (cells($row) as &$cell) { $cell *= 2; }
echo json_encode($row), "\n";

function stubborn() { try { yield; } finally { yield; } }
function burdened() { try { throw new Exception('held'); } finally { try { yield; } finally { echo "closing\n"; } } }
foreach (['stubborn', 'burdened'] as $function) {
    try {
        $function()->current();
    } catch (Throwable $thrown) {
        echo $thrown->getMessage(), ' in ', $thrown->getTrace()[0]['function'], "\n";
    }
}
