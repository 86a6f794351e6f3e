<?php
// What is yielded is a reference in some generators and not in others, so the `yield` is compiled once for each.

function produce($round)
{
    $value = 1;
    for ($step = 0; $step < 3; $step++) {
        if ($round % 9 == 8) {
            $alias = &$value;
            $alias++;
        }
        yield $value;
    }
    return $value;
}

$total = 0;
for ($round = 0; $round < 5000; $round++) {
    foreach (produce($round) as $key => $value) {
        $total += $key * 10 + $value;
    }
}
echo $total, "\n";
