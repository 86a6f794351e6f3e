<?php
// When cycles are collected is up to each tier.
gc_disable();
const LIMIT = 7;
const TABLE = [3, 1, 4, 1, 5, 9, 2, 6];

function describe(mixed $value, int $depth = 3): string {
    if (is_object($value)) {
        return $value instanceof Node && $depth > 0
            ? "#$value->id" . describe(get_object_vars($value), $depth - 1)
            : get_class($value);
    } elseif (!is_array($value)) {
        return var_export($value, true);
    }
    $text = count($value) . '[';
    foreach ($depth > 0 ? array_slice($value, -6, null, true) : [] as $key => $element) {
        $text .= "$key:" . describe($element, $depth - 1) . ' ';
    }
    return "$text]";
}

function show(mixed ...$values): void {
    foreach ($values as $value) echo describe($value), ' ';
    echo "\n";
}

function report(Throwable $error): void {
    echo get_class($error), ': ', $error->getMessage(), ' at ', $error->getLine();
    foreach ($error->getTrace() as $frame) {
        echo ' < ', $frame['function'], ':', $frame['line'] ?? '', describe($frame['args'] ?? [], 1);
    }
    echo "\n";
}

function handle(int $level, string $message, string $file, int $line): bool {
    echo "$message at $line in ", count(debug_backtrace()), "\n";
    $GLOBALS['shared'] = $line;
    return true;
}

class Node {
    const STEP = 1;
    public static int $made = 0;
    public static $any = 0;
    public readonly int $id;
    public int $count = 0;
    public float $weight = 0.5;
    public string $name = 'n';
    public array $items = [1, 2];
    public ?Node $next = null;
    public function __construct(public $value = null) { $this->id = ++self::$made; }
    public function __destruct() { echo "~$this->id "; }
    public function get() { return $this->value; }
    public function set($value): static { $this->value = $value; return $this; }
    public function size(): int { return $this->count + static::STEP; }
    public function add($item): void { $this->items[] = $item; }
    public function &slot() { return $this->value; }
    public static function make($value): static { return new static($value); }
}
class Leaf extends Node {
    const STEP = 2;
    public function size(): int { return parent::size() * 2; }
}
final class Text extends Node {
    public function get() { return $this->name . $this->count; }
    public function __toString(): string { echo 'string '; return $this->name; }
}
class Magic extends Node {
    public int $count = 0 { set => $value % 100; }
    public function __get($name) { echo "get $name "; return $this->count; }
}

function same($value) { return $value; }
function either($test, $first, $second = null) { return $test ? $first : $second; }
function half(float $number): float { return $number / 2; }
function whole(int $number, int $step = LIMIT): int { return $number + $step; }
function swap(&$first, &$second): void { $kept = $first; $first = $second; $second = $kept; }
function extended(array $list, $item): array { $list[] = $item; return $list; }
function risky(int $tick, $value) { if ($tick % 11 == 10) throw new Exception("tick $tick"); return $value; }
function descend(int $depth, $value) { return $depth <= 0 ? $value : descend($depth - 1, [$value])[0]; }
function counter(): int { static $calls = 0; return ++$calls; }
function each_of(array $values) {
    try {
        foreach ($values as $key => $value) yield $key => same($value);
    } finally {
        echo 'closed ';
    }
}
function g0($t, $i0, $o0, $m0, ...$rest) { return $m0; }
function r0($t, &$i0, $o0, &$m0, &$s0, &$l0) { return $i0++; }
$shared = 0;
