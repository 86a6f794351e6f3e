<?php
// Twenty branches in one loop, each as likely to go one way as the other: a million paths.
// The argument sets where in the cycle of bit patterns the loop starts.

declare(strict_types=1);

const PATTERNS = 1 << 22;

function branches(int $start): string
{
    $sum = $mixed = $count = 0;
    for ($step = 0; $step < PATTERNS; $step++) {
        $index = ($start + $step) % PATTERNS;
        $bits = $index * 0x2c1b3c6d & 0xffffffff;
        $bits = ($bits ^ $bits >> 15) * 0x297a2d39 & 0xffffffff;
        $bits ^= $bits >> 15;
        if ($bits & 1 << 0) {
            $sum += $index & 63;
        } else {
            $mixed ^= $bits >> 1;
        }
        if ($bits & 1 << 1) {
            $mixed ^= $bits >> 4;
        } else {
            $count += 8;
        }
        if ($bits & 1 << 2) {
            $count += 7;
        } else {
            $sum -= $bits % 13;
        }
        if ($bits & 1 << 3) {
            $sum -= $bits % 13;
        } else {
            $mixed ^= $index << 7;
        }
        if ($bits & 1 << 4) {
            $mixed ^= $index << 4;
        } else {
            $sum += $index & 1023;
        }
        if ($bits & 1 << 5) {
            $sum += $index & 1023;
        } else {
            $count += 4;
        }
        if ($bits & 1 << 6) {
            $mixed ^= $bits >> 10;
        } else {
            $sum -= $bits % 13;
        }
        if ($bits & 1 << 7) {
            $count += 6;
        } else {
            $mixed ^= $index << 4;
        }
        if ($bits & 1 << 8) {
            $sum -= $bits % 13;
        } else {
            $sum += $index & 1023;
        }
        if ($bits & 1 << 9) {
            $mixed ^= $index << 6;
        } else {
            $mixed ^= $bits >> 5;
        }
        if ($bits & 1 << 10) {
            $sum += $index & 255;
        } else {
            $sum -= $bits % 7;
        }
        if ($bits & 1 << 11) {
            $mixed ^= $bits >> 2;
        } else {
            $mixed ^= $index << 3;
        }
        if ($bits & 1 << 12) {
            $count += 8;
        } else {
            $sum += $index & 63;
        }
        if ($bits & 1 << 13) {
            $sum -= $bits % 13;
        } else {
            $mixed ^= $bits >> 9;
        }
        if ($bits & 1 << 14) {
            $mixed ^= $index << 3;
        } else {
            $count += 2;
        }
        if ($bits & 1 << 15) {
            $sum += $index & 255;
        } else {
            $mixed ^= $index << 3;
        }
        if ($bits & 1 << 16) {
            $mixed ^= $bits >> 6;
        } else {
            $sum += $index & 63;
        }
        if ($bits & 1 << 17) {
            $count += 2;
        } else {
            $mixed ^= $bits >> 3;
        }
        if ($bits & 1 << 18) {
            $sum -= $bits % 11;
        } else {
            $count += 4;
        }
        if ($bits & 1 << 19) {
            $mixed ^= $index << 1;
        } else {
            $sum -= $bits % 13;
        }
    }
    return "$sum $mixed $count";
}

echo branches(abs((int) ($argv[1] ?? 0)) % PATTERNS * 100003), "\n";
