<?php
// Properties that come and go, static methods called on objects, and strings cast to ints.

class Open extends stdClass
{
    public int $late;
    private $own = 1;

    public static function kind(): string { return static::class; }
}

class Wider extends Open {}

class Asked extends stdClass
{
    public function __isset($name) { return $name === 'size'; }
    public function __get($name) { return 100; }
}

class Noisy
{
    public static function kind(): string { return 'noisy'; }
    public function __destruct() { $GLOBALS['gone']++; }
}

function measure(object $thing): int
{
    return (isset($thing->size) ? 1 : 0) + (empty($thing->size) ? 10 : 0) + ($thing->size ?? 1000);
}

function lateness(Open $open): int
{
    return (int) isset($open->late) + 2 * property_exists($open, 'own') + 4 * property_exists($open, 'extra');
}

$shared = 5;
$things = [(object) [], (object) ['size' => 3], (object) ['size' => null], (object) ['size' => 0]];
$total = 0;
for ($i = 0; $i < 3000; $i++) {
    if ($i === 1000) $things[1]->size = &$shared;
    if ($i === 1500) $things[0]->size = 7;
    if ($i === 2000) unset($things[3]->size);
    if ($i === 2500) $things[2] = new Asked();
    $total += measure($things[$i % 4]);
}
echo $total, "\n";

[$open, $total, $gone, $names] = [new Open(), 0, 0, []];
spl_autoload_register(function ($name) use (&$names) { $names[$name] = ($names[$name] ?? 0) + 1; });
for ($i = 0; $i < 3000; $i++) {
    if ($i === 1000) $open->late = $open->extra = 1;
    if ($i === 2000) $open = new Wider();
    $total += lateness($open) + strlen($open->kind()) + strlen(new Noisy()->kind()) + $gone;
    $total += property_exists($i < 2900 ? 'Open' : 'Absent', 'late');
    $total += (int) ['12', ' 7 up', '1e3', 'x', '-08'][$i % 5];
}
echo $total, ' ', $gone, ' ', json_encode($names), "\n";
