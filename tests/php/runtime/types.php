<?php
set_error_handler(function ($level, $message) { echo "[$message] "; });

function attempt(Closure $action) {
    try {
        var_dump($action());
    } catch (TypeError $error) {
        echo explode(', called in', $error->getMessage())[0], "\n";
    }
}

class Text { function __toString() { return '7'; } }
function to_int(int $x) { return $x; }
function to_number(int|float $x) { return $x; }
function to_text(?string $x) { return $x; }
function to_flag(float|bool $x) { return $x; }
function to_list(iterable|false $x) { return $x; }

foreach (['to_int', 'to_number', 'to_text', 'to_flag', 'to_list'] as $function) {
    foreach ([1, 1.5, 1e30, '2', '2.5', '2x', true, false, null, new Text] as $value) {
        attempt(fn() => $function($value));
    }
}

class Box {
    public ?int $number = null;
    public ?string $text = null;
    function copy(): static { return new Box; }
    function nothing(): int {}
}
class Crate extends Box {}
attempt(fn() => new Crate()->copy());
attempt(fn() => new Box()->nothing());

$box = new Box;
$shared = &$box->number;
attempt(function () use (&$shared) { return $shared = '5'; });
attempt(function () use (&$shared) { return $shared = 'five'; });
attempt(function () use (&$shared, $box) { $box->text = &$shared; });
$shared = null;
$box->text = &$shared;
attempt(function () use (&$shared) { return $shared = 1; });
