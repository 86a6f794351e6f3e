<?php
// The elements of these classes are reached with no call, so a trace shows none unless the method is named.
$uses = [
    fn($container) => $container[[]],
    fn($container) => $container[[]] = 1,
    fn($container) => $container[[]][0] = 1,
    fn($container) => isset($container[[]]),
    function ($container) { unset($container[[]]); },
    fn($container) => $container->offsetGet([]),
];
foreach ([new SplFixedArray(1), new ArrayObject(), new WeakMap()] as $container) {
    foreach ($uses as $use) {
        try {
            $use($container);
        } catch (TypeError $error) {
            echo count($error->getTrace()), ' ';
        }
    }
    echo "\n";
}
