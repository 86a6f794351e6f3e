<?php
// Code of one shape and ever new meaning passes through the same hot sites, so a cache that outlives it gives a wrong sum.

for ($number = 0; $number < 7; $number++) {
    eval("class Shape$number { public \$a = $number, \$b = 10 * $number; function a() { return $number; } function b() { return 100; } }");
    $shapes[] = new ("Shape$number");
}

function apply(Closure $function): int
{
    for ($turn = $sum = 0; $turn < 500; $turn++) {
        $sum += $function($turn);
    }
    return $sum;
}

function drain(Generator $generator): int
{
    $sum = 0;
    foreach ($generator as $value) {
        $sum += $value;
    }
    return $sum;
}

function map(Closure $function): int
{
    return array_sum(array_map($function, range(1, 500)));
}

for ($serial = 1; $serial <= 12; $serial++) {
    $member = $serial % 2 ? 'a' : 'b';
    echo apply(eval("return fn (\$x) => \$x * $serial + strlen('text $serial' . \$x);")), ' ';
    echo drain(eval("return (function () { for (\$i = 0; \$i < 500; \$i++) yield \$i + $serial; })();")), ' ';
    echo map(eval("return fn (\$x) => \$x - $serial;")), ' ';
    echo eval(<<<PHP
        for (\$turn = 0, \$sum = $serial; \$turn < 700; \$turn++) {
            \$sum += \$shapes[\$turn % 7]->$member + \$shapes[\$turn % 7]->$member();
        }
        return \$sum;
        PHP), "\n";
}
