<?php

// Small CPU-bound tests. Each prints its name, a checksum and its time. An argument picks tests by part of their name.

const MODULUS = 1000000007;

function simple_loops(): int
{
    $sum = 0;
    for ($i = 0; $i < 40000000; $i++) {
        $sum += $i;
    }
    $left = 40000000;
    while ($left > 0) {
        $sum ^= $left;
        $left--;
    }
    return $sum;
}

function do_nothing(int $ignored): void
{
}

function successor(int $number): int
{
    return $number + 1;
}

function empty_calls(): int
{
    $count = 0;
    for ($i = 0; $i < 12000000; $i++) {
        do_nothing($i);
        $count = successor($count);
    }
    return $count;
}

function builtin_calls(): int
{
    $words = ['spoor', 'trail', 'footprint', 'scent'];
    $sum = 0;
    for ($i = 0; $i < 3000000; $i++) {
        $word = $words[$i & 3];
        $sum += strlen($word) + ord($word[2]) + abs(1000 - $i) + intdiv($i, 7) + (int) sqrt($i);
    }
    return $sum;
}

function mandelbrot_counts(): int
{
    $steps = 0;
    for ($row = 0; $row < 360; $row++) {
        $imaginary = $row / 150 - 1.2;
        for ($column = 0; $column < 450; $column++) {
            $real = $column / 150 - 2.1;
            $x = 0.0;
            $y = 0.0;
            for ($step = 0; $step < 300 && $x * $x + $y * $y <= 4.0; $step++) {
                $nextX = $x * $x - $y * $y + $real;
                $y = 2.0 * $x * $y + $imaginary;
                $x = $nextX;
            }
            $steps += $step;
        }
    }
    return $steps;
}

function escape_time(float $real, float $imaginary, int $limit): int
{
    $x = $y = $xSquared = $ySquared = 0.0;
    $step = 0;
    do {
        $y = ($x + $x) * $y + $imaginary;
        $x = $xSquared - $ySquared + $real;
        $xSquared = $x * $x;
        $ySquared = $y * $y;
    } while (++$step < $limit && $xSquared + $ySquared < 4.0);
    return $step;
}

function mandelbrot_picture(): int
{
    $shades = ' .:-=+*#%@';
    $picture = '';
    for ($imaginary = -1.2; $imaginary < 1.2; $imaginary += 0.003) {
        for ($real = -2.1; $real < 0.9; $real += 0.003) {
            $picture .= $shades[escape_time($real, $imaginary, 59) % 10];
        }
        $picture .= "\n";
    }
    return checksum($picture);
}

function ackermann_of(int $m, int $n): int
{
    if ($m === 0) {
        return $n + 1;
    }
    return ackermann_of($m - 1, $n === 0 ? 1 : ackermann_of($m, $n - 1));
}

function ackermann(): int
{
    return ackermann_of(3, 9) + ackermann_of(3, 8);
}

function array_append(): int
{
    $sum = 0;
    for ($round = 0; $round < 100; $round++) {
        $numbers = [];
        for ($i = 0; $i < 100000; $i++) {
            $numbers[] = $i + $round;
        }
        foreach ($numbers as $number) {
            $sum += $number;
        }
    }
    return $sum;
}

function array_reverse_copy(): int
{
    $size = 50000;
    $sum = 0;
    for ($round = 0; $round < 180; $round++) {
        $forward = [];
        $backward = [];
        for ($i = 0; $i < $size; $i++) {
            $forward[$i] = $i * $round;
        }
        for ($i = 0; $i < $size; $i++) {
            $backward[$i] = $forward[$size - 1 - $i];
        }
        for ($i = 0; $i < $size; $i += 2) {
            $sum += $backward[$i];
        }
    }
    return $sum;
}

function array_accumulate(): int
{
    $size = 2000;
    $increments = [];
    $totals = [];
    for ($i = 0; $i < $size; $i++) {
        $increments[$i] = $i % 17;
        $totals[$i] = 0;
    }
    for ($round = 0; $round < 12000; $round++) {
        for ($i = $size - 1; $i >= 0; $i--) {
            $totals[$i] += $increments[$i];
        }
    }
    $sum = 0;
    foreach ($totals as $total) {
        $sum += $total;
    }
    return $sum;
}

function fibonacci_of(int $n): int
{
    return $n < 2 ? $n : fibonacci_of($n - 1) + fibonacci_of($n - 2);
}

function fibonacci(): int
{
    return fibonacci_of(34);
}

function hash_lookup(): int
{
    $found = 0;
    for ($round = 0; $round < 35; $round++) {
        $table = [];
        for ($i = 0; $i < 50000; $i++) {
            $table['key' . $i * 3] = $i;
        }
        for ($i = 0; $i < 50000; $i++) {
            if (isset($table['key' . ($i + $round)])) {
                $found++;
            }
        }
    }
    return $found;
}

function hash_accumulate(): int
{
    $prices = [];
    $totals = [];
    for ($i = 0; $i < 1000; $i++) {
        $prices["item_$i"] = $i;
        $totals["item_$i"] = 0;
    }
    for ($round = 0; $round < 14000; $round++) {
        foreach ($prices as $item => $price) {
            $totals[$item] += $price;
        }
    }
    return $totals['item_1'] + $totals['item_999'];
}

function sift_down(array &$heap, int $root, int $size): void
{
    $value = $heap[$root];
    while (($child = 2 * $root + 1) < $size) {
        if ($child + 1 < $size && $heap[$child] < $heap[$child + 1]) {
            $child++;
        }
        if ($value >= $heap[$child]) {
            break;
        }
        $heap[$root] = $heap[$child];
        $root = $child;
    }
    $heap[$root] = $value;
}

function heapsort(): int
{
    $size = 300000;
    $numbers = [];
    $seed = 1;
    for ($i = 0; $i < $size; $i++) {
        $seed = $seed * 48271 % 2147483647;
        $numbers[] = $seed / 2147483647;
    }
    for ($root = $size >> 1; $root >= 0; $root--) {
        sift_down($numbers, $root, $size);
    }
    for ($end = $size - 1; $end > 0; $end--) {
        $largest = $numbers[0];
        $numbers[0] = $numbers[$end];
        $numbers[$end] = $largest;
        sift_down($numbers, 0, $end);
    }
    $sum = 0;
    foreach ($numbers as $number) {
        $sum = ($sum * 31 + (int) ($number * 1000000)) % MODULUS;
    }
    return $sum;
}

function multiply(array $left, array $right, int $size): array
{
    $product = [];
    for ($row = 0; $row < $size; $row++) {
        for ($column = 0; $column < $size; $column++) {
            $sum = 0;
            for ($k = 0; $k < $size; $k++) {
                $sum += $left[$row][$k] * $right[$k][$column];
            }
            $product[$row][$column] = $sum % 1009;
        }
    }
    return $product;
}

function matrix_product(): int
{
    $size = 60;
    $matrix = [];
    for ($row = 0; $row < $size; $row++) {
        for ($column = 0; $column < $size; $column++) {
            $matrix[$row][$column] = ($row * $row + 7 * $column + $row * $column) % 101;
        }
    }
    $power = $matrix;
    for ($round = 0; $round < 60; $round++) {
        $power = multiply($power, $matrix, $size);
    }
    $diagonal = 0;
    for ($i = 0; $i < $size; $i++) {
        $diagonal += $power[$i][$i];
    }
    return $diagonal;
}

function nested_loops(): int
{
    $size = 19;
    $sum = 0;
    for ($a = 0; $a < $size; $a++) {
        for ($b = 0; $b < $size; $b++) {
            for ($c = 0; $c < $size; $c++) {
                for ($d = 0; $d < $size; $d++) {
                    for ($e = 0; $e < $size; $e++) {
                        for ($f = 0; $f < $size; $f++) {
                            $sum += $f;
                        }
                    }
                }
            }
        }
    }
    return $sum;
}

function sieve(): int
{
    $limit = 100000;
    $primes = 0;
    for ($round = 0; $round < 60; $round++) {
        $isPrime = array_fill(0, $limit + 1, true);
        for ($candidate = 2; $candidate <= $limit; $candidate++) {
            if ($isPrime[$candidate]) {
                $primes++;
                for ($multiple = 2 * $candidate; $multiple <= $limit; $multiple += $candidate) {
                    $isPrime[$multiple] = false;
                }
            }
        }
    }
    return $primes;
}

function string_append(): int
{
    $length = 0;
    for ($round = 0; $round < 180; $round++) {
        $text = '';
        for ($i = 0; $i < 100000; $i++) {
            $text .= "one more line\n";
        }
        $length += strlen($text);
    }
    return $length;
}

function checksum(string $text): int
{
    $sum = 0;
    for ($i = 0, $length = strlen($text); $i < $length; $i++) {
        $sum = ($sum * 31 + ord($text[$i])) % MODULUS;
    }
    return $sum;
}

$tests = [
    'simple_loops', 'empty_calls', 'builtin_calls', 'mandelbrot_counts', 'mandelbrot_picture', 'ackermann',
    'array_append', 'array_reverse_copy', 'array_accumulate', 'fibonacci', 'hash_lookup', 'hash_accumulate',
    'heapsort', 'matrix_product', 'nested_loops', 'sieve', 'string_append',
];

foreach ($tests as $test) {
    if (str_contains($test, $argv[1] ?? '')) {
        $start = hrtime(true);
        $checksum = $test();
        printf("%-20s %16d %10.3f ms\n", $test, $checksum, (hrtime(true) - $start) / 1e6);
    }
}
