<?php
// `[]` and `foreach` go through whichever methods a program overrides.
class Doubling extends SplFixedArray {
    public function offsetGet($index): mixed { return 2 * parent::offsetGet($index); }
}
class Shouting extends ArrayObject {
    public function offsetSet($key, $value): void { parent::offsetSet($key, strtoupper($value)); }
    public function offsetExists($key): bool { return $key !== "hidden"; }
}
class Labelled extends ArrayIterator {
    public function key(): string { return "#" . parent::key(); }
}
class Negated extends SplQueue {
    public function current(): mixed { return -parent::current(); }
}

$cells = new Doubling(1);
$cells[0] = 4;
$words = new Shouting;
$words["a"] = "x";
$words["hidden"] = "y";
$words->append("z");
$queue = new Negated;
$queue[] = 1;
echo json_encode([$cells[0], $words, isset($words["hidden"]), $words["hidden"] ?? "none"]), "\n";
foreach ([new Labelled([7, 8]), $queue] as $items) {
    foreach ($items as $key => $value) echo "$key=$value\n";
}
