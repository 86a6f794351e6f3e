<?php
function show(mixed $value): void { echo json_encode($value), "\n"; }

$holey = [1, 2, 3, 4, 5];
unset($holey[1], $holey[4]);
foreach ([[], [1, 2, 3, 4], [1.5, 2.5], [true, false, true], ['a', 'b', 3], $holey, [1 => 'x', 'y'], ['k' => 1, 7 => 2, 'm' => 3]] as $array) {
    $log = [array_values($array), array_reverse($array), array_reverse($array, true), array_merge($array, [9], $array)];
    $log[] = [array_chunk($array, 2), array_chunk($array, 2, true), array_pad($array, -5, 0), array_pad($array, 5, 0)];
    $log[] = [array_map(null, $array, [1]), array_map('strval', $array), array_filter($array), array_keys($array, 3)];
    foreach ([-9, -1, 0, 1, 9] as $offset) {
        foreach ([null, -1, 0, 1, PHP_INT_MAX] as $length) {
            $copy = $array;
            $log[] = [array_slice($array, $offset, $length), array_slice($array, $offset, $length, true)];
            $log[] = array_splice($copy, $offset, $length, $offset < 0 ? [7, 8] : []);
            $copy[] = 'next';
            $log[] = $copy;
        }
    }
    array_unshift($array, 0, 'first');
    $log[] = [array_shift($array), array_pop($array), $array, end($array), prev($array), key($array), next($array), next($array), reset($array)];
    echo md5(serialize($log)), "\n";
}

show([range(5, 1, 2), range('a', 'e', 2), range(0, 1, 0.25), range(0.1, 0.5, 0.1), range('1', '3'), array_fill(-2, 3, 0)]);
show([array_sum([PHP_INT_MAX, 1]), array_product(['2', 1.5]), count([1, [2, 3]], COUNT_RECURSIVE), array_count_values([1, '1', 'a'])]);
show(array_merge_recursive(['a' => 1, 'b' => ['c' => null], 5], ['a' => [2], 'b' => ['c' => 3], 6]));
show(array_replace_recursive(['a' => [1, 2], 'b' => 1], ['a' => [1 => 3], 'b' => [4]]));
show(array_column([['id' => 3, 'n' => 'x'], (object) ['id' => 5, 'n' => 'y'], ['n' => 'z']], 'n', 'id'));
show([array_diff([1, '2', 3.0], [3]), array_intersect(['a', 1], ['1']), array_udiff([1, 5, 3, 5], [3], fn ($a, $b) => $a <=> $b)]);
show(array_intersect_uassoc(['A' => 1, 'b' => 2], ['a' => 1, 'B' => 3], 'strcasecmp'));
show([array_find([1, 4, 9], fn ($n) => $n > 1), array_all([], fn () => false), array_first([3 => 'a', 'b']), array_last([])]);
show(array_reduce([1, 2], function ($list, $n) { $list[] = 2 * $n; return $list; }, []));

$nested = [1, [2, 3]];
array_walk_recursive($nested, function (&$value, $key, $factor) { $value *= $factor; }, 10);
$before = $nested;
$nested[0] = 0;
show($before);

$replaced = [1, 2, 3];
array_walk($replaced, function (&$value) use (&$replaced) {
    echo $value, "\n";
    if ($value === 2) $replaced = [4, 5];
    if ($value === 4) $replaced[] = 6;
});
