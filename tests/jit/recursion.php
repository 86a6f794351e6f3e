<?php
function fibonacci(int $n): int {
    return $n < 2 ? $n : fibonacci($n - 1) + fibonacci($n - 2);
}
function ackermann(int $m, int $n): int {
    if ($m == 0) return $n + 1;
    return $n == 0 ? ackermann($m - 1, 1) : ackermann($m - 1, ackermann($m, $n - 1));
}
echo fibonacci(25), ' ', ackermann(2, 200), "\n";
