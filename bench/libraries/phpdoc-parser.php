<?php
// Parses generated doc comments with PHPStan's parser, and prints their trees. The argument is the scale.

declare(strict_types=1);

use PHPStan\PhpDocParser\Lexer\Lexer;
use PHPStan\PhpDocParser\Parser\{ConstExprParser, PhpDocParser, TokenIterator, TypeParser};

set_include_path('/usr/share/php');
error_reporting(E_ALL & ~E_DEPRECATED);
require 'PHPStan/PhpDocParser/autoload.php';

function oneOf(string ...$choices): string
{
    return $choices[mt_rand(0, count($choices) - 1)];
}

function type(int $depth): string
{
    $inner = fn (): string => type($depth - 1);
    return match ($depth === 0 ? mt_rand(0, 2) : mt_rand(0, 9)) {
        0, 1 => oneOf('int', 'string', 'bool', 'float', 'mixed', 'T', 'self', 'non-empty-string', "'draft'", '42'),
        2 => oneOf('\App\Entity\Invoice', 'Customer', 'DateTimeInterface', 'Status::*', 'int<0, max>', 'Line[]'),
        3 => "array<string, {$inner()}>",
        4 => oneOf('list', 'iterable', 'Collection') . "<{$inner()}>",
        5 => "array{id: int, owner?: {$inner()}, 'created at': {$inner()}}",
        6 => "(callable({$inner()}, int...): void)",
        7 => "({$inner()}|{$inner()}|null)",
        8 => "(Countable&Traversable<{$inner()}>)",
        9 => "(T is int ? {$inner()} : {$inner()})",
    };
}

function sentence(): string
{
    $word = fn (): string => oneOf('the', 'invoice', 'is', 'sent', 'when', 'a', 'total', '(in cents)', 'changes,');
    return ucfirst(implode(' ', array_map($word, range(0, mt_rand(2, 10))))) . '.';
}

function comment(): string
{
    $lines = [sentence(), ''];
    for ($index = mt_rand(1, 7); $index > 0; $index--) {
        $lines[] = match (mt_rand(0, 9)) {
            0, 1, 2, 3 => '@param ' . type(2) . " \$argument$index " . sentence(),
            4, 5 => '@return ' . type(3),
            6 => '@template T of ' . type(1),
            7 => '@method static ' . type(1) . ' find(' . type(1) . ' $key, array $options = [1, 2])',
            8 => oneOf('@throws \RuntimeException ', '@deprecated ', '@see Ledger::post() ') . sentence(),
            9 => oneOf('@var ', '@property-read ', '@param array<') . type(2) . ' $field',
        };
    }
    return "/**\n * " . implode("\n * ", $lines) . "\n */";
}

mt_srand(1);
$lexer = new Lexer();
$parser = new PhpDocParser(new TypeParser(new ConstExprParser()), new ConstExprParser());
$digest = hash_init('md5');
$tags = $parameters = 0;
for ($left = 6300 * max(1, (int) ($argv[1] ?? 1)); $left > 0; $left--) {
    $tree = $parser->parse(new TokenIterator($lexer->tokenize(comment())));
    $tags += count($tree->getTags());
    $parameters += count($tree->getParamTagValues());
    hash_update($digest, (string) $tree);
}
printf("%d tags, %d parameters, md5 %s\n", $tags, $parameters, hash_final($digest));
