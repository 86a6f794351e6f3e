<?php
function numbers(int $count)
{
    for ($i = 0; $i < $count; $i++) {
        yield $i * 2 => $i === 2500 ? 'late' : $i;
    }
    return 'done';
}

function evens(iterable $items)
{
    $seen = [];
    foreach ($items as $key => $item) {
        $seen[$key % 3] = $item;
        if ($key % 4 === 0) {
            yield [$item, count($seen)];
        }
    }
}

function failing(int $at)
{
    try {
        for ($i = 0; ; $i++) {
            yield intdiv(1000, $at - $i);
        }
    } finally {
        echo "cleaned up\n";
    }
}

function guarded(int $at)
{
    try {
        yield from failing($at);
    } catch (DivisionByZeroError $error) {
        echo implode(' < ', array_column($error->getTrace(), 'function')), "\n";
        yield -1;
    }
}

function pair(int $first)
{
    yield $first;
    yield 'second' => $first + 1;
}

function selfish()
{
    global $selfish;
    for ($i = 0; ; $i++) {
        if ($i === 2000) {
            foreach ($selfish as $ignored);
        }
        yield $i;
    }
}

$source = numbers(3000);
$text = '';
foreach (evens($source) as $position => [$item, $kinds]) {
    $text = md5("$text $position $item $kinds");
}
echo $text, ' ', $source->getReturn(), "\n";

$sum = 0;
foreach (guarded(3000) as $quotient) {
    $sum += $quotient;
}
echo $sum, "\n";

for ($i = 0, $keys = []; $i < 2000; $i++) {
    foreach (pair($i) as $key => $value) {
        $keys[$key] = ($keys[$key] ?? 0) + $value;
    }
}
echo json_encode($keys), "\n";

$shared = numbers(2000);
foreach ($shared as $value) {
    $sum += $value + $shared->key();
    if ($value % 7 === 0) {
        $shared->next();
    }
}
echo $sum, "\n";

try {
    foreach ($selfish = selfish() as $value);
} catch (Throwable $error) {
    echo $value, ' ', $error->getMessage(), "\n";
}
