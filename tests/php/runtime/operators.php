<?php
// Every operator on every pair of awkward values, with the diagnostics that it gives.
set_error_handler(function ($level, $message) { echo "[$level $message] "; });

function show(Closure $operation) {
    try {
        $result = $operation();
        echo is_string($result) ? bin2hex($result) : (json_encode($result) ?: "$result");
    } catch (Error $error) {
        echo $error::class, ': ', $error->getMessage();
    }
    echo "\n";
}

$pairs = [
    [PHP_INT_MAX, 1], [PHP_INT_MIN, -1], [7, 0], [0, -1], [3, 64], [1.5, 2], [1e30, 7], [' 12 ', '1e1'],
    ['12abc', '1.5'], ['abc', 0], ['abc', 'ab'], [null, true], [[1], [3, 4]], [new stdClass, 1],
];
foreach ($pairs as $index => [$left, $right]) {
    foreach (['+', '-', '*', '/', '%', '**', '.', '<<', '>>', '&', '|', '^', '==', '<', '>=', '<=>'] as $operator) {
        echo "$index $operator ";
        show(fn() => eval("return \$left $operator \$right;") ?? [$left, $right]);
    }
}
foreach (['', 'Az', 'zz', 'a9', '-z', '1.5', null, true, PHP_INT_MAX, PHP_INT_MIN, []] as $value) {
    show(fn() => ++$value);
    show(fn() => --$value);
}
foreach ([1, -1, 9, '1', '1x', 'x', 1.5, null, true, []] as $key) {
    foreach (['abc', [5, 6], 3] as $container) {
        show(fn() => $container[$key]);
        show(fn() => isset($container[$key]));
    }
}
$first = [1];
$first[] = &$first;
$second = [1];
$second[] = &$second;
show(fn() => $first == $second);
