<?php

class Host {}

$count = function () {
    static $calls = 0;
    return ++$calls;
};
echo $count->call(new Host), $count->call(new Host), $count(), $count->call(new Host), "\n";

function accumulator()
{
    $total = 0;
    return function ($amount) use (&$total) {
        return $total += $amount;
    };
}
$add = accumulator();
echo $add->call(new Host, 2), ' ', $add->call(new Host, 3), ' ', $add(4), "\n";

$generate = function () {
    static $calls = 0;
    yield ++$calls;
};
echo $generate->call(new Host)->current(), $generate->call(new Host)->current(), $generate()->current(), "\n";
