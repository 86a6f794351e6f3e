<?php
final class Point
{
    public function __construct(public readonly float $x, public readonly float $y) {}
    public function plus(Point $other): Point { return new Point($this->x + $other->x, $this->y + $other->y); }
}

class Box
{
    public $self = null;
    public function __construct(public $content) {}
}

function divide(int $a, int $b): array { return [intdiv($a, $b), $a % $b]; }
function total(...$numbers) { return count($numbers) === 2 ? $numbers[0] + $numbers[1] : $numbers; }
function first($number) { return $number === 2500 ? debug_backtrace()[0]['args'] : $number; }

function walk(int $steps)
{
    $position = new Point(0, 0);
    for ($i = 0; $i < $steps; $i++) {
        $position = $i % 3 ? $position->plus(new Point(1, 0.5)) : $position->plus(new Point(-1, $i));
    }
    return $position;
}

function escapes(int $rounds)
{
    $kept = [];
    $list = [1, 2];
    for ($i = 0; $i < $rounds; $i++) {
        $inner = new Box($list);
        $outer = new Box(['inner' => $inner, 'again' => $inner, 'round' => $i]);
        $list[0] = $i;
        if ($i === 2500) {
            $inner->self = $outer;
            $kept[] = $outer;
        }
        [$quotient, $remainder] = divide($i, 7);
        $list[1] = $quotient - $remainder + total($i, 1);
    }
    $record = $kept[0]->content;
    return [$record['inner'] === $record['again'], $record['inner']->self === $kept[0], $record['inner']->content, $list];
}

// No object is sunk by code that is compiled after this has run.
function noisy(string $name): object
{
    return eval('return new class($name) {
        public function __construct(private string $name) {}
        public function __destruct() { echo "{$this->name} ends\\n"; }
    };');
}

function lifetimes(int $rounds)
{
    for ($i = 0; $i < $rounds; $i++) {
        $content = $i % 1000 === 999 ? noisy("content $i") : "text $i";
        $box = new Box($content);
        $read = fn() => $box->content;
        $content = $box = null;
        if (is_object($read())) {
            echo "still held\n";
        }
        $read = null;
        $arguments = first($i, "extra $i");
        if (is_array($arguments)) {
            echo json_encode($arguments), "\n";
        }
    }
}

echo json_encode(walk(3000)), "\n", json_encode(escapes(3000)), "\n";
lifetimes(3000);
