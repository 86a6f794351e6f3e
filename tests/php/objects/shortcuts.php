<?php

// Fast paths that assume something of `$this`, of a getter or of a site, and the cases that break each assumption.

class Base
{
    protected ?Base $next = null;
    private $secret = 'base';
    public $open = 1;
    public int $late;
    public function next(): ?Base { return $this->next; }
    public function open(): int { return $this->open; }
    public function secret() { return $this->secret; }
    public function late() { return $this->late; }
    public function kind(): string { return 'base'; }
    public function link($next, $open = 2) { $this->next = $next; $this->open = $open; }
    public function isLike($other) { return $other instanceof static ? 'like' : 'unlike'; }
}
class Shadowing extends Base { public $secret = 'heir'; public $open = '7'; public function kind(): string { return 5; } }
class Hooked extends Base { public $open { get => 40; set { echo "set $value "; } } }
class Lazy extends Base { public function __construct() { unset($this->late); } public function __get($name) { return 9; } }

function attempt(Closure $action): void
{
    try {
        echo json_encode($action()), ' ';
    } catch (Error $error) {
        echo $error::class, ' ';
    }
}

foreach ([1, 2] as $round) {
    foreach ([new Base, new Shadowing, new Hooked, new Lazy] as $object) {
        attempt(fn () => [$object->open(), $object->secret(), $object->kind(), $object->next()]);
        attempt(fn () => $object->late());
        attempt(fn () => $object->link(new Lazy));
        attempt(fn () => $object->link(new stdClass));
        echo $object->isLike(new Lazy), ' ', $object->isLike(1), ' ', count((array) $object), "\n";
    }
}

function isLater($value) { return $value instanceof Later ? 'yes' : 'no'; }
echo isLater(new Base), isLater(new Base), isLater(null), ' ';
class_alias(Base::class, 'Later');
echo isLater(new Base), "\n";

foreach (['', '0', '00', 'a', 0, 1, null, [], [0], 1.5] as $value) {
    switch (true) {
        case '0' === $value || null === $value: echo 'A'; break;
        case $value: echo 'B'; break;
        default: echo 'C';
    }
    echo match (true) { [] === $value => 'D', $value => 'E', !$value => 'F', default => 'G' }, json_encode($value ?: '-'), ' ';
}

$lists = ['gone' => 1];
foreach (['a', 'b', 'a', '1', 1] as $key) {
    $copy = $lists;
    $lists[$key][] = count($copy);
    unset($lists['gone']);
    echo isset($key[-1]) ? $key[-1] : '?';
}
echo json_encode([$lists, $copy]), "\n";

foreach (['12345678', '1234567:', '/2345678', '123456789012345678', '9999999999999999999', '12345678e1', '00000000 '] as $text) {
    echo var_export(is_numeric($text) ? $text + 0 : (int) $text, true), ' ';
}

for ($round = 0; $round < 4; $round++) {
    ini_set('precision', $round < 3 ? 14 : 3);
    eval('$count = function () { static $calls = 0; return ++$calls; }; echo "\n", $count(), $count(), " " . 1 / 3;');
    echo ' ', eval('static $runs = 0; return ++$runs;'), ' ', $round > 0 && $last === ($made = eval('return new class {};'))::class ? 'same' : 'new';
    $last = ($made ?? new stdClass)::class;
}
echo "\n";

$floats = [0.0, -0.0, 0.0001, 0.00009, 1.5, -2.0501, 0.1 + 0.2, 999999999.9999, 1e9, 100.0, 1.00005];
foreach ([14, 17, -1, 5] as $precision) {
    ini_set('precision', $precision);
    echo implode(' ', $floats), "\n";
}

class Magic
{
    public $plain = '0';
    public function __set($name, $value) { echo "set $name "; $this->plain = $value; }
    public function __call($name, $arguments) { return $name . count($arguments); }
    public static function __callStatic($name, $arguments) { return "static $name"; }
}
foreach (['plain', 'other', 'plain'] as $index => $name) {
    $magic = new Magic;
    $magic->$name = $index;
    $row = ['plain' => $magic->plain];
    $shared = &$magic->plain;
    $shared .= '0';
    echo json_encode([empty($magic->plain), empty($row[$name]), $magic->$name(), $magic->$name(1, 2, 3), Magic::$name()]), "\n";
}

$groups = [];
foreach ([['a', 'x'], ['a', '1'], ['b', 5], [2, -3], [2, 'y'], ['c', true]] as [$outer, $inner]) {
    $before = $groups;
    $groups[$outer . ''][$inner] = count($before);
    $groups["$outer$inner"][] = $inner;
}
$groups[2][] = 'next';
echo json_encode([$groups, count($before)]), "\n";
