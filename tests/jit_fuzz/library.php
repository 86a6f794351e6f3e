<?php
// A program gets those of these declarations that it names.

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

// A builtin does the work where it can, so that time goes into compiling the program and not this.
function show(mixed ...$values): void {
    echo json_encode($values, JSON_PRESERVE_ZERO_FRACTION, 8) ?: implode(' ', array_map(describe(...), $values)), "\n";
}

function report(Throwable $error): void {
    show($error::class, $error->getMessage(), $error->getLine(), ...$error->getTrace());
}

function backtrace(): void {
    show(...debug_backtrace());
}

function meddle(int $level, string $message, string $file, int $line): bool {
    echo "$message at $line after ", $GLOBALS['total'] ?? '', "\n";
    $GLOBALS['total'] = $line;
    $GLOBALS['table'][1] = $line;
    return true;
}

function refuse(int $level, string $message, string $file, int $line): never {
    throw new ErrorException($message, 0, $level, $file, $line);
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

function keep($value) { static $kept; $old = $kept; $kept = $value; return $old; }
function rotate(int $word, int $bits): int { return ($word << $bits | $word >> 32 - $bits) & 0xffffffff; }
function queue_of(...$values) { $queue = new SplQueue; foreach ($values as $value) $queue[] = $value; return $queue; }
function twice($number) { return $number * 2; }

class Noisy {
    public function __construct(public $x = 0, public $y = 0) {}
    public function __destruct() { show('gone', $this->x, $GLOBALS['total'] ?? null); }
}
class Meddler {
    public function __destruct() { $GLOBALS['total'] = 7; $GLOBALS['table'][0] = 8; Registry::$count++; }
}
class Spy {
    public function __destruct() { echo implode('<', array_column(debug_backtrace(), 'function')), ' '; }
}
class Registry {
    public static int $count = 0;
    public static $any = 0;
    public static array $list = [0, 0, 0, 0];
}
class Point {
    public function __construct(public $x = 0, public $y = 0) {}
    public function plus($other) { return new static($this->x + $other->x, $this->y + $other->y); }
    public function move($step) { $this->x += $step; return $this; }
    public function with($x) { $copy = clone $this; $copy->x = $x; return $copy; }
    public function reader() { return fn($step) => $this->x + $step; }
}
class Typed extends Point {
    public int $z = 1;
    public float $w;
    public function move($step) { $this->z += $step; $this->w = $step; return $this; }
}
class Mortal extends Point {
    public function __destruct() { echo '~', is_scalar($this->x) ? $this->x : '', ' '; }
}
class Copied extends Point {
    public function __clone() { $this->y++; }
}
class Doubled extends SplFixedArray {
    public function offsetGet($index): mixed { return parent::offsetGet($index) * 2; }
}
enum Suit: int {
    case Clubs = 0;
    case Hearts = 1;
    case Spades = 2;
}
