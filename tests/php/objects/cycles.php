<?php

require __DIR__ . '/attempt.inc';

class Node
{
    public static ?Node $rescued = null;
    public mixed $link = null;

    public function __construct(public string $name) {}

    public function __destruct()
    {
        echo "destroy $this->name\n";
        if ($this->name === 'survivor') {
            self::$rescued = $this;
        }
    }
}

function ring(string ...$names): WeakReference
{
    $nodes = array_map(fn($name) => new Node($name), $names);
    foreach ($nodes as $index => $node) {
        $node->link = [$nodes[($index + 1) % count($nodes)]];
    }
    return WeakReference::create($nodes[0]);
}

$weak = ring('alone');
var_dump($weak->get()?->name);
gc_collect_cycles();
var_dump($weak->get());

$weak = ring('survivor');
gc_collect_cycles();
var_dump($weak->get()->link[0]->name);
Node::$rescued = null;
gc_collect_cycles();
var_dump($weak->get());

$array = [new Node('in an array')];
$array[] = &$array;
unset($array);
gc_collect_cycles();

$node = new Node('in a closure');
$node->link = function () use ($node) {};
unset($node);
gc_collect_cycles();

$first = $last = new stdClass();
for ($length = 1; $length < 5000; $length++) {
    $last = $last->next = new stdClass();
}
$last->next = $first;
unset($first, $last);
var_dump(gc_collect_cycles());

// Collection needs no asking.
$before = memory_get_usage();
for ($round = 0; $round < 100_000; $round++) {
    $loop = new stdClass();
    $loop->self = $loop;
    $loop->load = str_repeat('x', 500 + $round % 2);
}
var_dump(memory_get_usage() - $before < 40 << 20);
