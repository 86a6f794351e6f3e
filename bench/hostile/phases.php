<?php
// The same hot functions see ints, then floats, then numeric strings, each for about a second of PHP's time.
// The argument sets which phase comes first.

declare(strict_types=1);

final class Tally
{
    public int|float $total = 0;
    public int|float|string $largest = 0;

    public function add(int|float|string $value): void
    {
        $this->total += $value;
        if ($value > $this->largest) {
            $this->largest = $value;
        }
    }
}

function blend(int|float|string $left, int|float|string $right): int|float
{
    return $left * 3 - $right;
}

/** @param list<int|float|string> $values */
function scan(array $values, Tally $tally): void
{
    $previous = $values[0];
    foreach ($values as $value) {
        $tally->add($value < $previous ? blend($previous, $value) : $value);
        $previous = $value;
    }
}

mt_srand(3);
$numbers = array_map(fn (): int => mt_rand(1, 9999), range(1, 1000));
$phases = [
    ['ints', $numbers, 55000],
    ['floats', array_map(fn (int $number): float => $number / 8.0, $numbers), 60000],
    ['strings', array_map(strval(...), $numbers), 14000],
];

$first = abs((int) ($argv[1] ?? 0)) % count($phases);
$results = [];
foreach ([...array_slice($phases, $first), ...array_slice($phases, 0, $first)] as [$name, $values, $rounds]) {
    $tally = new Tally();
    for ($round = 0; $round < $rounds; $round++) {
        scan($values, $tally);
    }
    $results[] = "$name: total $tally->total, largest $tally->largest\n";
}
sort($results);
echo implode('', $results);
