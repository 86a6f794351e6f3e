<?php

// Builtins that run with no frame still coerce arguments, and change variables, as they do with one.

class Holder
{
    public int $typed = 0;
    public function __destruct() { $GLOBALS['destroyed']++; }
}

function coercing(int $i): string
{
    return strlen($i) . substr(123456, '1', $i % 3 + 0.0) . str_repeat(true, '2') . abs("-$i");
}

function changing(array $original, int $i): string
{
    $list = $original;
    $first = $list[0];
    array_push($list, $i);
    $shifted = array_shift($list);
    array_unshift($list, "new$i");
    $matches = new Holder();
    preg_match('/(\d)$/', "n$i", $matches);
    $seen = $GLOBALS['destroyed'];
    $kept = $matches[1];
    preg_match_all('/\w/', 'ab', $matches);
    str_replace('a', 'b', 'aaa', $count);
    return implode(' ', [$first, $shifted, end($list), prev($list), reset($list), next($list), key($original), $kept, $count, $seen, count($original)]);
}

$destroyed = 0;
for ($i = 0; $i < 3000; $i++) {
    $line = coercing($i) . ' ' . changing(["a$i", "b$i", "c$i"], $i);
    $all = crc32(($all ?? '') . $line);
}
echo $line, ' ', $all, "\n";

function into(&$variable): void { preg_match('/a/', 'a', $variable); }
for ($i = 0; $i < 3000; $i++) {
    into($plain);
}
try {
    $holder = new Holder();
    into($holder->typed);
} catch (TypeError $error) {
    echo $error->getMessage(), "\n";
}

foreach ([fn () => count(null), fn () => count(1, 1)] as $failing) {
    try {
        $failing();
    } catch (TypeError $error) {
        echo count($error->getTrace()), "\n";
    }
}
foreach ([0, 9, 10, 99, 100, -1000, 9999999, 10000000, PHP_INT_MAX, PHP_INT_MIN] as $int) {
    echo sprintf('%d %s %%', $int, $int), ' ', serialize($int), " $int\n";
}
