<?php
function square(int $side): int
{
    return $side * $side;
}

function sum_of_squares(int $count): int
{
    $total = 0;
    for ($i = 0; $i < $count; $i++) {
        $total += square($i);
    }
    return $total;
}

echo sum_of_squares((int) ($argv[1] ?? 1000)), "\n";
