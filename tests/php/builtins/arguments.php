<?php

set_error_handler(function ($level, $message) { echo "[$message] "; });

function attempt(Closure $call) {
    try { var_dump($call()); } catch (Error $error) { echo $error::class, ': ', $error->getMessage(), "\n"; }
}

attempt(fn () => strlen(12.5));
attempt(fn () => strlen(new class { function __toString() { return 'four'; } }));
attempt(fn () => strlen(null));
attempt(fn () => strlen([]));
attempt(fn () => str_repeat('ab', '2'));
attempt(fn () => str_repeat('ab', 2.5));
attempt(fn () => str_repeat('ab', 'two'));
attempt(fn () => substr('abc', 1, []));
attempt(fn () => abs('-1.5'));
attempt(fn () => abs('x'));
attempt(fn () => str_replace(null, 1, 'a'));
attempt(fn () => round(1.5, mode: new stdClass));
attempt(fn () => hash_final(new stdClass));
attempt(function () { $text = 'a'; return shuffle($text); });

attempt(fn () => strlen());
attempt(fn () => pi(1));
attempt(fn () => substr('a'));
attempt(fn () => chop('a', 'b', 'c'));
attempt(fn () => str_pad('a', 3, pad_type: STR_PAD_LEFT));
attempt(fn () => str_pad(length: 3));
attempt(fn () => eval('declare(strict_types=1); return strlen(1);'));
attempt(fn () => eval('declare(strict_types=1); return sqrt(4);'));

attempt(function () {
    $counter = new class { public array $count = []; };
    return str_replace('a', 'b', 'a', $counter->count);
});
