<?php

require __DIR__ . '/attempt.inc';

class Safe
{
    private int $code = 42;
    public function reader(): Closure { return function () { return $this->code; }; }
    public function open(): string { return 'open'; }
    private function force(): void {}
    public static function make(): string { return static::class; }
    public function __call($name, $arguments) { return "$name/" . count($arguments); }
}
class Vault extends Safe {}

$safe = new Safe();
$peek = function (int $plus = 0) { return $this->code + $plus; };
attempt(fn() => $peek->call($safe, plus: 1));
attempt($peek->bindTo($safe, Safe::class));
attempt($peek->bindTo($safe));
attempt(Closure::bind(static fn() => static::class, null, Vault::class));
attempt(fn() => (static fn() => 1)->bindTo($safe));
attempt(fn() => $safe->reader()->bindTo(null));
attempt(fn() => $safe->open(...)->bindTo(new stdClass()));
attempt(fn() => $peek->bindTo($safe, 'Exception'));
attempt(fn() => $peek->bindTo($safe, 'Missing'));
attempt(fn() => [Vault::make(...)(), $safe->force(...)(1, 2), Closure::fromCallable([$safe, 'other'])->__invoke()]);
attempt(fn() => [$safe->open(...) == $safe->open(...), strlen(...) == strlen(...), $peek == clone $peek]);
attempt(fn() => Closure::fromCallable('Safe::open'));
attempt(fn() => new Closure());
attempt(fn() => $peek->property = 1);

$count = function () { static $calls = 0; return ++$calls; };
$count();
$copy = clone $count;
attempt(fn() => [$count(), $count(), $copy()]);
attempt(fn() => (fn(int $n) => $n < 2 ? 1 : $n * Closure::getCurrent()($n - 1))(5));
function named() { return Closure::getCurrent(); }
attempt('named');
print_r(str_repeat(...));

foreach (['nothing', 'Safe::open', ['Safe'], [1, 'open'], [$safe, 1], $safe, 1.5] as $callee) {
    attempt(fn() => $callee());
}

class Router { public static function __callStatic($name, $arguments) { return static::class . " got $name"; } }
class Subrouter extends Router { public static function __callStatic($name, $arguments) { return parent::inner(); } }
attempt(fn() => Subrouter::outer());
