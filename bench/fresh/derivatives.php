<?php
// Differentiates and simplifies formulas that are held as nested arrays.

declare(strict_types=1);

function derive(array|int|string $term): array|int
{
    if (!is_array($term)) {
        return $term === 'x' ? 1 : 0;
    }
    [$operator, $left, $right] = $term + [2 => null];
    return match ($operator) {
        '+' => ['+', derive($left), derive($right)],
        '*' => ['+', ['*', derive($left), $right], ['*', $left, derive($right)]],
        '^' => ['*', ['*', $right, ['^', $left, $right - 1]], derive($left)],
        'sin' => ['*', ['cos', $left], derive($left)],
        'cos' => ['*', ['*', -1, ['sin', $left]], derive($left)],
    };
}

function simplify(array|int|string $term): array|int|string
{
    if (!is_array($term)) {
        return $term;
    }
    if (count($term) === 2) {
        return [$term[0], simplify($term[1])];
    }
    [$operator, $left, $right] = [$term[0], simplify($term[1]), simplify($term[2])];
    return match (true) {
        $operator === '^' => $right === 1 ? $left : ['^', $left, $right],
        is_int($left) && is_int($right) => $operator === '+' ? $left + $right : $left * $right,
        is_int($right) => simplify([$operator, $right, $left]),
        $left === 0 => $operator === '+' ? $right : 0,
        $left === 1 && $operator === '*' => $right,
        $left === $right => $operator === '+' ? ['*', 2, $left] : ['^', $left, 2],
        default => [$operator, $left, $right],
    };
}

/** @param array<string, float> $variables */
function evaluate(array|int|string $term, array $variables): float
{
    if (!is_array($term)) {
        return is_string($term) ? $variables[$term] : $term;
    }
    $left = evaluate($term[1], $variables);
    return match ($term[0]) {
        '+' => $left + evaluate($term[2], $variables),
        '*' => $left * evaluate($term[2], $variables),
        '^' => $left ** $term[2],
        default => $term[0]($left),
    };
}

function show(array|int|string $term): string
{
    if (!is_array($term)) {
        return (string) $term;
    }
    $left = show($term[1]);
    return isset($term[2]) ? "($left $term[0] " . show($term[2]) . ')' : "$term[0]($left)";
}

function formula(int $depth): array|int|string
{
    return match ($depth === 0 ? 0 : mt_rand(1, 6)) {
        0 => ['x', 'x', 'y', mt_rand(1, 3)][mt_rand(0, 3)],
        1, 2 => ['+', formula($depth - 1), formula($depth - 1)],
        3, 4 => ['*', formula($depth - 1), formula($depth - 1)],
        5 => ['^', formula($depth - 1), mt_rand(2, 3)],
        6 => [mt_rand(0, 1) ? 'sin' : 'cos', formula($depth - 1)],
    };
}

mt_srand(7);
$characters = $rising = 0;
for ($round = 0; $round < 10000; $round++) {
    $second = simplify(derive(simplify(derive(formula(4)))));
    $characters += strlen(show($second));
    $rising += (int) (evaluate($second, ['x' => 0.3, 'y' => -0.7]) > 0.001);
}
echo "$characters characters, $rising convex\n";
