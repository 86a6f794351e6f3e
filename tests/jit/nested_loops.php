<?php
function triples(int $limit): int {
    $count = 0;
    for ($a = 0; $a < $limit; $a++) {
        for ($b = 0; $b < 30; $b++) {
            for ($c = 0; $c < 4; $c++) $count += ($a ^ $b ^ $c) & 1;
        }
    }
    return $count;
}
echo triples(10000), "\n";
