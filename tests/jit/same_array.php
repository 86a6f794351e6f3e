<?php
function order(float $number): int
{
    $list = $same = [$number, 1];
    return $list <=> $same;
}

for ($total = $orders = $i = 0; $i < 3000; $i++) {
    $list = [$i, 'x'];
    $list[] = 1;
    $GLOBALS['list'][] = $list;
    $total += count($list[3]);
    $orders += order(NAN);
}
echo "$total $orders\n";
