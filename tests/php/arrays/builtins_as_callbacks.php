<?php
// A builtin that is called back coerces, warns and throws as it does with a frame of its own.

declare(strict_types=1);

set_error_handler(function ($level, $message) { echo $message, "\n"; });
$shared = ' b ';
$tries = [
    fn() => array_map('strlen', ['abc', 1234, 1.5, null]),
    fn() => array_map('trim', [' a', &$shared]),
    fn() => array_map('strlen', [[]]),
    fn() => array_map('str_repeat', ['a']),
    fn() => array_reduce(['a'], 'strlen'),
    fn() => array_reduce([3, 9, 4], 'max', 0),
    fn() => array_filter(['1', 'x', 2.5], 'is_numeric'),
];
foreach ($tries as $try) {
    try {
        echo json_encode($try()), "\n";
    } catch (Error $error) {
        echo $error->getMessage(), ' in ', $error->getTrace()[0]['function'], "\n";
    }
}
