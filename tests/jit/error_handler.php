<?php
set_error_handler(function (int $level, string $message, string $file, int $line): void {
    echo "$message on line $line, with a sum of {$GLOBALS['sum']}\n";
    foreach (array_slice(debug_backtrace(), 1) as $frame) {
        echo "{$frame['function']}({$frame['args'][0]}) on line {$frame['line']}\n";
    }
    $GLOBALS['sum'] = 0;
});
function element(int $index, array $list): int {
    return (int) $list[$index];
}
function doubled(int $index, array $list): int {
    return element($index, $list) * 2;
}
$list = range(0, 2499);
$sum = 0;
for ($i = 0; $i < 3000; $i++) {
    $term = doubled($i % 2500 + intdiv($i, 2999) * 9000, $list);
    $sum += $term;
}
echo $sum, "\n";
