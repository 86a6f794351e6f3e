<?php
function add($left, $right) {
    return $left + $right;
}
$total = PHP_INT_MAX - 2999;
for ($i = 0; $i < 3000; $i++) {
    $previous = $total;
    $total = add($total, 1);
}
var_dump($i, $previous, $total);
