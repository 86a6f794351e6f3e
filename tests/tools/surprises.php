<?php
class Circle { public $size = 1; }
class Square { public $name = 'square'; public $size = 2; }

function add_up(array $prices)
{
    $total = 0;
    foreach ($prices as $price) {
        $total = $total + $price;
    }
    return $total;
}

function measure(array $shapes): int
{
    $sum = 0;
    foreach ($shapes as $shape) {
        $sum += $shape->size;
    }
    return $sum;
}

function look_up(array $rows): int
{
    $sum = 0;
    foreach ($rows as $row) {
        $sum += (int) $row['age'];
    }
    return $sum;
}

function by_name(string $name): int
{
    for ($i = $sum = 0; $i < 5000; $i++) {
        $sum += $$name;
    }
    return $sum;
}

function grow(): float
{
    for ($i = 0, $total = PHP_INT_MAX - 3000; $i < 6000; $i++) {
        $total += 1;
    }
    return $total;
}

$twice = fn($first, $second) => [...array_fill(0, 3000, $first), ...array_fill(0, 3000, $second)];
add_up($twice(1, 0.5));
measure($twice(new Circle, new Square));
look_up($twice(['age' => 1], ['age' => '2']));
by_name('i');
grow();
