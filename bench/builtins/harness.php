<?php

// The inputs and the timer of builtins.php.

const SMALL = 6;
const LARGE = 1000;

define('SCRATCH', sys_get_temp_dir() . '/spoor-bench-' . getmypid());
mkdir(SCRATCH);
register_shutdown_function(function (): void {
    array_map(unlink(...), glob(SCRATCH . '/*'));
    rmdir(SCRATCH);
});

/** An input of about `$size` words or elements. */
function sized_input(string $kind, int $size): mixed
{
    $numbers = array_map(fn (int $n): int => $n * 7919 % 1009, range(1, $size));
    $words = [...array_map(fn (int $n): string => 'word' . ($n % 800 + 10), array_slice($numbers, 1)), 'word3'];
    $map = array_combine($words, $numbers);
    $text = ' The ' . str_repeat('quick Red fox, ', intdiv($size, 4)) . "$size end.\n";
    return match ($kind) {
        'list' => $numbers,
        'words' => $words,
        'map' => $map,
        'serialized' => serialize($map),
        'iterator' => new ArrayIterator($map),
        'length' => $size * 4,
        'text' => $text,
        'accented' => str_replace('o', 'ø', $text),
        'file' => scratch_file($text),
        'stream' => fopen(scratch_file($text), 'r'),
    };
}

function scratch_file(string $text): string
{
    $path = SCRATCH . '/' . strlen($text);
    file_put_contents($path, $text);
    return $path;
}

/** Two inputs of a kind that has no size. */
function plain_inputs(string $kind): array
{
    return match ($kind) {
        'mixed' => ['text', [1]],
        'true' => [true, true],
        'byte' => [65, 200],
        'letter' => ['a', 'Z'],
        'float' => [3.14159, -1234.5678],
        'digits' => ['12345', '3.25'],
        'hexadecimal' => ['ff', '7fA0c3'],
        'version' => ['8.5.1', '7.4.33-dev'],
        'object' => [new ArrayObject(), new stdClass()],
        'callback' => [static fn (string $name): int => 1, static fn (string $name): int => 2],
        'function' => ['array_merge', 'no_such_function'],
        'class' => ['ArrayObject', 'Vendor\Package\NoSuchClass'],
        'constant' => ['PHP_INT_SIZE', 'E_USER_WARNING'],
        'setting' => ['precision', 'no.such_setting'],
        'extension' => ['mbstring', 'no_such_extension'],
        'variable' => ['PATH', 'NO_SUCH_VARIABLE'],
        'name' => ['/var/www/project/src/Kernel.php', 'docs/index.md'],
        'path' => [__FILE__, __DIR__],
    };
}

/** @param list<int> $rounds One count, or one for each size. */
function measure(string $name, string $kind, array $rounds, Closure $loop): void
{
    $cases = count($rounds) === 1 ? [$name => null] : ["$name/small" => SMALL, "$name/large" => LARGE];
    foreach (array_keys($cases) as $index => $case) {
        if (str_contains($case, $_SERVER['argv'][1] ?? '')) {
            $size = $cases[$case];
            $inputs = $size === null ? plain_inputs($kind) : [sized_input($kind, $size), sized_input($kind, $size + 1)];
            $start = hrtime(true);
            $results = $loop($rounds[$index], $inputs);
            $milliseconds = (hrtime(true) - $start) / 1e6;
            printf("%-28s %12d %10.3f ms\n", $case, crc32(serialize($results)), $milliseconds);
        }
    }
}
