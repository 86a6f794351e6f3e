<?php
// The sum leaves its branch, and adds zero where it would have been skipped.
function carries(array $digits): int
{
    $total = 0;
    foreach ($digits as $digit) {
        if ($digit > 4) {
            $total += $digit;
        }
    }
    return $total;
}

mt_srand(3);
$digits = array_map(fn() => mt_rand(0, 9), range(1, 30000));
echo carries($digits), "\n";

// Here the choice between one and zero is the condition itself.
for ($turn = $ninths = 0; $turn < 30000; $turn++) {
    if ($turn % 9 < 4) {
        $ninths++;
    }
}
echo $ninths, "\n";
