<?php
// The pairs compared, and the outcome of a comparison that is no order, at each size where the algorithm changes.
mt_srand(7);
foreach ([2, 3, 4, 5, 6, 7, 9, 16, 17, 40, 1100] as $size) {
    $log = '';
    for ($round = 0; $round < ($size < 100 ? 20 : 1); $round++) {
        $items = array_map(fn () => mt_rand(0, $size), range(1, $size));
        $copy = $items;
        uasort($copy, function ($a, $b) use (&$log) { $log .= "$a,$b;"; return $a <=> $b; });
        $log .= json_encode($copy);
        usort($items, fn () => mt_rand(-1, 1));
        $log .= json_encode($items);
    }
    echo $size, ' ', md5($log), "\n";
}

$samples = [
    [3, -1, PHP_INT_MIN, 3, PHP_INT_MAX, 10, 9],
    [0.0, -0.0, 1.5, -INF, -2.5, 0.0, INF],
    ['b', 'a', 'longer than eight b', 'longer than eight a', '', "a\0", 'B', 'a'],
    ['10', '9', '1e1', 'img12', 'img10', 'IMG2', 9.5, true, null, 7],
];
foreach ($samples as $sample) {
    foreach (['sort', 'rsort', 'asort', 'arsort', 'ksort', 'krsort'] as $sort) {
        $log = '';
        foreach ([SORT_REGULAR, SORT_NUMERIC, SORT_STRING, SORT_STRING | SORT_FLAG_CASE, SORT_NATURAL] as $flags) {
            $items = $sort[0] === 'k' ? array_flip(array_map('strval', $sample)) : $sample;
            $sort($items, $flags);
            $log .= serialize([$items, array_unique($sample, $flags)]);
        }
        echo $sort, ' ', md5($log), "\n";
    }
}

[$volumes, $names] = [[2, 1, 2, 1], ['w', 'k' => 'x', 'y', 'z']];
array_multisort($volumes, SORT_DESC, $names, SORT_STRING, SORT_DESC);
echo json_encode([$volumes, $names]), "\n";
