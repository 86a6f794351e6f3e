<?php
namespace Shop;

function attempt(\Closure $action): void {
    try { $action(); } catch (\Error $error) { echo $error::class, ': ', preg_replace('/,? (called )?in \S+ on line \d+/', '', $error->getMessage()), "\n"; }
}
set_error_handler(function (int $level, string $message) { echo "raised: $message\n"; });

function order(int $count, string $item = 'tea', float $price = 1.5, ...$notes) {
    echo "$count $item $price ", json_encode($notes), ' ', func_num_args(), "\n";
}
order(price: 2, count: 1);
order(1, 'jam', 3, 'ripe', gift: true);
order(...[2], ...['price' => 4]);
attempt(fn() => order(1, count: 2));
attempt(fn() => order(item: 'rye'));
attempt(fn() => strlen(text: 'a'));

function pair(int $first, int $second) {}
attempt(fn() => pair('x'));
attempt(fn() => pair(1));

function fill($unused = null, &$target = null) { $target = 'filled'; }
function five() { return 5; }
fill(target: $shelf['top']);
fill(null, $shelf[]);
fill(target: five());
fill(...new \ArrayIterator(['target' => 1]));
attempt(fn() => fill(target: 5));
attempt(fn() => fill($shelf[]));
attempt(fn() => fill($shelf[]['deeper']));
echo json_encode($shelf), "\n";

function relay() { fill(null, yield); }
relay()->send(1);
attempt(fn() => $left > $right);
attempt(function () { unset($nothing->name); $nothing->name = $absent; });
try { \count($shelf['top']); } catch (\TypeError $error) { echo \count($error->getTrace()), " frames\n"; }

class Stock { public $level = 1; }
function peek($level = new Stock()->level) {}
attempt(peek(...));
