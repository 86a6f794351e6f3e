<?php
function failing() { yield 1; throw new Exception; }

$uses = [
    fn() => iterator_to_array(failing()),
    fn() => iterator_count(failing()),
    fn() => [...failing()],
    fn() => max(...failing()),
    fn() => failing()->next(),
];
foreach ($uses as $use) {
    try {
        $use();
    } catch (Exception $error) {
        $calls = array_slice($error->getTrace(), 0, -1);
        echo implode(' < ', array_map(fn($call) => $call['function'] . ':' . ($call['line'] ?? '-'), $calls)), "\n";
    }
}
