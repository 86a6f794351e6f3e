<?php
function rewrite(array $list): array
{
    foreach ($list as $key => &$value) {
        $value = "$key:$value";
        if ($key === 1500) {
            $copy = $list;
            unset($list[1501], $list[1503]);
        } elseif ($key === 2500) {
            $list['late'] = 0;
        }
    }
    return [count($list), md5(json_encode($list)), $copy[1500], $copy[1502], $list['late']];
}
echo json_encode(rewrite(range(0, 3000))), "\n";

$list = range(1, 3000);
array_walk($list, function (&$value, $key) use (&$kept) {
    $value *= 2;
    if ($key === 2800) {
        $kept[] = &$value;
        echo implode(' ', array_column(debug_backtrace(), 'line')), "\n";
    }
});
$kept[0] = 0;
echo array_sum($list), "\n";

foreach ([(object) ['first' => 1, 'second' => 2], ['a' => 1], 7] as $replacement) {
    $list = range(1, 3000);
    try {
        array_walk($list, function ($value, $key) use (&$list, $replacement) {
            if ($key === 2800) {
                $list = $replacement;
            } elseif (is_string($key)) {
                echo "$key\n";
            }
        });
    } catch (TypeError $error) {
        echo $error->getMessage(), "\n";
    }
}
