<?php
// The twins' helpers have these names too.
function swap() { echo "the program's swap\n"; }
function follows() { echo "the program's follows\n"; }

function numbers(int $count, int $kinds): array
{
    for ($numbers = []; count($numbers) < $count;) {
        $numbers[] = mt_rand(1, $kinds);
    }
    return $numbers;
}

mt_srand(7);
$asked = '';
$orders = [
    'ints' => function ($a, $b) use (&$asked) { $asked .= "$a,$b "; return $a <=> $b; },
    'fractions' => function ($a, $b) use (&$asked) { $asked .= "$a,$b "; return ($a - $b) / 4; },
    'bools' => function ($a, $b) use (&$asked) { $asked .= "$a,$b "; return $a > $b; },
    'no order' => function ($a, $b) use (&$asked) { $asked .= "$a,$b "; return mt_rand(-1, 1); },
];
$complaints = [];
set_error_handler(function ($level, $message, $file, $line) use (&$complaints) {
    $key = substr($message, 0, 25) . " at $line";
    $complaints[$key] = ($complaints[$key] ?? 0) + 1;
});
foreach ($orders as $name => $order) {
    $digest = '';
    foreach ([1500, ...range(0, 40), 1023, 1024] as $count) {
        $values = $kept = numbers($count, $count % 2 ? 9 : 9999);
        unset($kept[2], $kept[7]);
        $keys = array_flip($kept);
        usort($values, $order);
        uasort($kept, $order);
        uksort($keys, $order);
        $digest = md5($digest . $asked . json_encode([$values, $kept, $keys]));
        $asked = '';
    }
    echo "$name $digest\n";
}
print_r($complaints);

$values = numbers(2000, 9999);
$calls = 0;
try {
    usort($values, function ($a, $b) use (&$calls) { return ++$calls < 15000 ? $a - $b : throw new Exception; });
} catch (Exception $stop) {
    echo json_encode(array_map(fn($call) => [$call['function'] === 'usort', $call['line'] ?? 0], $stop->getTrace())), "\n";
}
var_dump(function_exists('arrange'));
