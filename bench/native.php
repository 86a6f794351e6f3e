<?php

// Tests with twins in Rust, in src/bin/spoor-twins.rs. Each prints its name, a checksum and its time.

const WORD = 0xFFFFFFFF;

function recurrence(int $rounds): int
{
    $state = 1;
    $mixed = 2;
    for ($i = 0; $i < $rounds; $i++) {
        $state = ($state * 1664525 + $mixed) & WORD;
        $state ^= $state >> 15;
        $mixed = (($mixed << 7 | $mixed >> 25) & WORD) ^ ($i & WORD);
    }
    return $state;
}

function counting(int $rounds): int
{
    $count = 0;
    for ($i = 0; $i < $rounds; $i++) {
        $count += 3;
    }
    return $count;
}

function buffer_copy(int $rounds): int
{
    $size = 10240;
    $buffer = str_repeat('a', $size);
    $sum = 0;
    for ($i = 0; $i < $rounds; $i++) {
        $copy = $buffer;
        $copy[$i % $size] = 'b';
        $sum += ord($copy[$i * 7 % $size]);
    }
    return $sum;
}

function file_blocks(int $blocks): int
{
    $path = sys_get_temp_dir() . '/spoor-blocks-' . getmypid();
    $block = str_repeat('x', 512);
    $file = fopen($path, 'xb');
    for ($i = 0; $i < $blocks; $i++) {
        fwrite($file, $block);
    }
    fclose($file);
    $file = fopen($path, 'rb');
    $sum = 0;
    for ($i = 0; $i < $blocks; $i++) {
        $sum += ord(fread($file, 512)[$i & 511]);
    }
    fclose($file);
    unlink($path);
    return $sum;
}

$tests = ['recurrence' => 100000000, 'counting' => 1000000000, 'buffer_copy' => 2000000, 'file_blocks' => 200000];

foreach ($tests as $test => $size) {
    $start = hrtime(true);
    $checksum = $test($size);
    printf("%-20s %16d %12.6f ms\n", $test, $checksum, (hrtime(true) - $start) / 1e6);
}
