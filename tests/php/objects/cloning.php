<?php

require __DIR__ . '/attempt.inc';

final readonly class Point
{
    public function __construct(public int $x, public int $y) {}
    public function with(array $changes): static { return clone($this, $changes); }
}

$point = new Point(1, 2);
attempt(fn() => (array) $point->with(['y' => '5']));
attempt(fn() => $point->with(['y' => 'five']));
attempt(fn() => $point->with(['z' => 1]));
attempt(fn() => clone($point, ['x' => 0]));
attempt(fn() => clone 1);
attempt(fn() => clone new Exception());
attempt(function () { $shared = 1; return clone(new stdClass(), ['a' => &$shared]); });
attempt(fn() => (array) clone(new stdClass(), ['first', 'b' => 2]));

class Document
{
    public static int $passes = 1;
    public string $title = '' { set => strtoupper($value); }

    public function __construct(public readonly int $version) {}

    public function __clone()
    {
        for ($pass = 0; $pass < self::$passes; $pass++) {
            $this->version = $this->version + 1;
        }
    }

    public function pinned(): static { return clone($this, ['version' => 10, 'title' => 'pinned']); }
}

$document = new Document(1);
attempt(fn() => (clone $document)->version);
attempt(fn() => (array) $document->pinned());
Document::$passes = 2;
attempt(fn() => clone $document);

class Holder { public int $shared = 1; public int $alone = 1; }
$holder = new Holder();
$alias = &$holder->shared;
$dropped = &$holder->alone;
unset($dropped);
$copy = clone $holder;
$alias = $holder->alone = 2;
attempt(fn() => [$copy->shared, $copy->alone]);
unset($holder);
attempt(function () use (&$alias) { $alias = 'text'; });
