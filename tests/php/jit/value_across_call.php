<?php
// A quotient of constants is the same on every turn, but no register outlives a call.
function big(...$rest) { $s = 0; foreach ($rest as $a) foreach ($rest as $b) foreach ($rest as $c) $s += $a * $b - $c * $a; return $s; }
$sum = 0;
for ($i = 0; $i < 2000; $i++) {
    $sum += intdiv(7, -7);
    big(1, 2);
}
echo $sum, "\n";
