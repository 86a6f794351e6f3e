<?php
declare(strict_types=1);

function trail(Throwable $error): string
{
    $name = fn(array $call) => explode(':', $call['function'])[0] . (isset($call['line']) ? '' : ' from within') . count($call['args']);
    return implode(' < ', array_map($name, $error->getTrace()));
}

function round_of(int $round, array $numbers): int
{
    $scaled = array_map(fn(int $number) => intdiv($number * 1000, $round - 2500), $numbers);
    $even = array_filter($scaled, fn($number) => $number % 2 === 0);
    $found = array_find($even, fn($number, $key) => is_string($key)) ?? 0;
    $flags = (int) array_any($even, fn($number) => $number > 5) + 2 * (int) array_all($even, fn($number) => $number < 0);
    return array_reduce($even, fn($sum, $number) => $sum + $number, $found) + $flags + count($even);
}

$total = 0;
for ($round = 0; $round < 3000; $round++) {
    try {
        $total += round_of($round, $round % 5 ? [3, '4', $round] : ['key' => 8, 7 => 9]);
    } catch (DivisionByZeroError $error) {
        echo trail($error), "\n";
    }
}
echo $total, "\n";

$shared = 1;
for ($round = 0; $round < 2000; $round++) {
    $kept = array_filter($round === 1999 ? [0, &$shared] : [0, $shared], fn($value) => $value > 0);
}
$shared = 2;
echo json_encode($kept), "\n";

$appended = array_reduce(range(1, 200000), function (array $list, int $number) {
    $list[] = $number;
    return $list;
}, []);
echo count($appended), "\n";
