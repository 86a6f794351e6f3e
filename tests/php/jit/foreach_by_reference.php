<?php
function shift(array &$points, int $by): string
{
    $keys = '';
    foreach ($points as $key => &$point) {
        $point['x'] += $by;
        $keys .= $key;
    }
    return $keys;
}

$points = ['a' => ['x' => 1], 'b' . 'b' => ['x' => 2], 7 => ['x' => 3]];
$copies = [];
for ($round = 0; $round < 1500; $round++) {
    $keys = shift($points, 2);
    if ($round % 300 === 0) {
        $copies[] = $points;
    }
    $points['a']['x'] -= 1;
    $numbers = [1, 2, 3];
    foreach ($numbers as &$number) {
        $number *= $round;
        if (count($numbers) < 5) {
            $numbers[] = 4;
        }
    }
    unset($number);
}
echo $keys, json_encode([$points, $copies, $numbers]), "\n";
