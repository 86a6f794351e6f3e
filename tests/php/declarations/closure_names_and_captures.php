<?php
class Factory {
    public string $title { get => __FUNCTION__ . ' ' . __PROPERTY__; }
    function make(): Closure {
        return fn () => function () { return __FUNCTION__ . ' ' . __CLASS__; };
    }
}
echo (new Factory)->make()()(), "\n", (new Factory)->title, "\n";

[$a, $b, $c] = [1, 2, 3];
$sum = fn ($b) => (fn () => $a + $b)() + (function () use ($c) { return $c; })() + ($missing ?? 0);
$a = 100;
echo $sum(20), "\n";
