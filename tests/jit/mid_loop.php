<?php
// One loop, in top-level code that runs once: compiled code can only be entered in the middle of it.
$sum = 0;
$text = '';
$squares = [];
for ($i = 0; $i < 5000; $i++) {
    $sum += $i % 7;
    $squares[] = $i * $i;
    $text .= chr(97 + $i % 26);
}
echo $i, ' ', $sum, ' ', $squares[4999], ' ', crc32($text), "\n";
