<?php

var_dump(round(0.285, 2), round(1234567, -2), round(-0.4), round(0.49999999999999994), round(1.2345e-30, 32));
foreach (RoundingMode::cases() as $mode) {
    echo $mode->name, ': ', round(2.5, 0, $mode), ' ', round(-1.15, 1, $mode), ' ', round(1.21, 1, $mode), "\n";
}
var_dump(abs(PHP_INT_MIN), intdiv(-7, 2), fmod(-7, 2), floor(-1.5), ceil(3), pow(2, 64), log(8, 2), asinh(0.3));
var_dump(max(1, 1.0), min(1, 1.0), max('a', 0, []), min([3, 1, 2]), max([1.5, '2']), max(0, NAN));
var_dump(dechex(-1), bindec('0b101'), hexdec('ffffffffffffffffff'), base_convert('zz', 36, 2));
foreach ([fn () => intdiv(1, 0), fn () => max([]), fn () => log(2, 0)] as $call) {
    try { $call(); } catch (Error $error) { echo $error->getMessage(), "\n"; }
}
