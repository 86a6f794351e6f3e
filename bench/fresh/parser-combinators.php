<?php
// Reads nested settings with parsers that are built from closures.

declare(strict_types=1);

/** Each parser maps the text and an offset to a value and the next offset, or to null. */
function literal(string $word): Closure
{
    return fn (string $text, int $at): ?array
        => substr($text, $at, strlen($word)) === $word ? [$word, $at + strlen($word)] : null;
}

function span(string $characters): Closure
{
    return function (string $text, int $at) use ($characters): ?array {
        $length = strspn($text, $characters, $at);
        return $length > 0 ? [substr($text, $at, $length), $at + $length] : null;
    };
}

function either(Closure ...$parsers): Closure
{
    return function (string $text, int $at) use ($parsers): ?array {
        foreach ($parsers as $parser) {
            if ($result = $parser($text, $at)) {
                return $result;
            }
        }
        return null;
    };
}

function sequence(Closure $build, Closure ...$parsers): Closure
{
    return function (string $text, int $at) use ($build, $parsers): ?array {
        $values = [];
        foreach ($parsers as $parser) {
            $result = $parser($text, $at + strspn($text, " \n", $at));
            if ($result === null) {
                return null;
            }
            [$values[], $at] = $result;
        }
        return [$build($values), $at];
    };
}

function many(Closure $parser): Closure
{
    return function (string $text, int $at) use ($parser): array {
        $values = [];
        while ($result = $parser($text, $at)) {
            [$values[], $at] = $result;
        }
        return [$values, $at];
    };
}

function grammar(): Closure
{
    $value = null;
    $nested = function (string $text, int $at) use (&$value): ?array {
        return $value($text, $at);
    };
    $name = span('abcdefghijklmnopqrstuvwxyz_');
    $entry = sequence(fn (array $parts): array => [$parts[0], $parts[2]], $name, literal('='), $nested, literal(';'));
    return $value = either(
        sequence(fn (array $parts): int => (int) $parts[0], span('0123456789')),
        sequence(fn (array $parts): bool => $parts[0] === 'on', either(literal('on'), literal('off'))),
        sequence(fn (array $parts): string => $parts[1], literal('"'), $name, literal('"')),
        sequence(fn (array $parts): array => $parts[1], literal('['), many($nested), literal(']')),
        sequence(fn (array $parts): array => array_column($parts[1], 1, 0), literal('{'), many($entry), literal('}')),
    );
}

function settings(int $depth): string
{
    $entry = fn (string $key): string => "$key = " . settings($depth - 1) . ";\n";
    return match ($depth > 0 ? mt_rand(3, 5) : mt_rand(0, 2)) {
        0 => (string) mt_rand(0, 65535),
        1 => mt_rand(0, 1) ? 'on' : 'off',
        2 => '"read_only"',
        3 => '[' . settings($depth - 1) . ' ' . settings(0) . ' ' . settings($depth - 1) . ']',
        4, 5 => '{ ' . implode('', array_map($entry, ['port', 'cache', 'retry_limit'])) . '}',
    };
}

mt_srand(5);
$parse = grammar();
$files = array_map(fn (): string => settings(5), range(1, 20));
$leaves = 0;
for ($round = 0; $round < 1500; $round++) {
    [$tree] = $parse($files[$round % count($files)], 0);
    $leaves += count($tree, COUNT_RECURSIVE);
}
printf("%d values, md5 %s\n", $leaves, md5(serialize($tree)));
