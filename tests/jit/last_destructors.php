<?php
// Destructors that are left at the end run in order of id, and the points have shuffled the free ids.
class Point
{
    public function __construct(public $x) {}
}

class Noisy
{
    public function __construct(private string $name) {}
    public function __destruct() { echo "$this->name "; }
}

function churn(int $rounds)
{
    for ($sum = $i = 0; $i < $rounds; $i++) {
        $first = new Point($i);
        $second = new Point(1);
        $third = new Point(2);
        $sum += $first->x + $second->x + $third->x;
        unset($first, $second, $third);
    }
    return $sum;
}

foreach ([3000, 3001, 3002] as $rounds) {
    echo churn($rounds), "\n";
    $kept[] = [new Noisy("a$rounds"), new Noisy("b$rounds"), new Noisy("c$rounds")];
}
