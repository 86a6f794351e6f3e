<?php
// Each phase takes a path, or brings a type, that the region has not seen.
$total = 0;
for ($i = 0; $i < 40000; $i++) {
    if ($i < 10000) {
        $total += $i;
    } elseif ($i < 20000) {
        $total -= $i % 3;
    } elseif ($i < 30000) {
        $total += 0.5;
    } else {
        $total += strlen("$i");
    }
}
var_dump($total);
