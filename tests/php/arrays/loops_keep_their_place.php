<?php
// However much an array grows or shrinks under a loop, the loop meets every element once.
function churn(array &$queue, int $key, int &$rounds): void
{
    unset($queue[$key]);
    for ($added = ++$rounds === 900 ? 3000 : 0; $added > 0; $added--) {
        $queue[] = $added;
    }
}

foreach ([range(1, 1000), ['first' => 0] + range(1, 1000)] as $start) {
    [$queue, $rounds] = [$start, 0];
    foreach ($queue as $key => &$unused) {
        churn($queue, (int) $key, $rounds);
    }
    echo "$rounds ", count($queue), "\n";

    [$queue, $rounds] = [$start, 0];
    array_walk($queue, function ($value, $key) use (&$queue, &$rounds) { churn($queue, (int) $key, $rounds); });
    echo "$rounds ", count($queue), "\n";
}

[$queue, $rounds] = [range(1, 100), 0];
foreach ($queue as $key => &$unused) {
    unset($queue[$key]);
    foreach ($queue as &$inner);
    if (++$rounds <= 1400) {
        $queue[] = $rounds;
    }
}
echo "$rounds ", count($queue), "\n";

[$record, $rounds] = [(object) range(1, 100), 0];
foreach ($record as $name => $value) {
    unset($record->$name);
    for ($added = ++$rounds === 90 ? 600 : 0; $added > 0; $added--) {
        $record->{"added $added"} = $added;
    }
}
echo "$rounds ", count((array) $record), "\n";

foreach ([fn(&$list) => array_shift($list), fn(&$list) => array_unshift($list, 0)] as $move) {
    $list = range(1, 5);
    array_walk($list, function ($value) use (&$list, $move) {
        echo $value;
        $value === 2 && $move($list);
    });
    echo "\n";
}
