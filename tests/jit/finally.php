<?php
function checked(int $number): int {
    if ($number == 2500) throw new RangeException("no $number");
    return $number;
}
function guarded(int $number, array &$log): int {
    try {
        return checked($number) * 2;
    } finally {
        $log['left']++;
    }
}
$log = ['left' => 0];
$sum = 0;
for ($i = 0; $i < 3000; $i++) {
    try {
        $sum += guarded($i, $log);
    } catch (RangeException $error) {
        echo $error->getMessage(), " after {$log['left']}\n";
        foreach ($error->getTrace() as $frame) echo "{$frame['function']}({$frame['args'][0]}) on line {$frame['line']}\n";
    }
}
echo "$sum {$log['left']}\n";
