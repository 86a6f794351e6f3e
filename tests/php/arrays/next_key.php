<?php
foreach (['array_pop', 'array_shift'] as $shorten) {
    foreach ([[5], ['key' => 5]] as $array) {
        $shorten($array);
        $copy = $array;
        $copy[-5] = 'below zero';
        $copy[] = 'next';
        echo $shorten, ' ', json_encode($copy), "\n";
    }
}

$full = [PHP_INT_MAX => 1, 6 => 2];
array_pop($full);
try {
    $full[] = 3;
} catch (Error $error) {
    echo $error->getMessage(), "\n";
}
