<?php

// Parses formulas into trees of objects, and integrates them by evaluating each tree many times.

interface Formula
{
    public function at(float $x): float;
}

final class Number implements Formula
{
    public function __construct(private float $value)
    {
    }

    public function at(float $x): float
    {
        return $this->value;
    }
}

final class Unknown implements Formula
{
    public function at(float $x): float
    {
        return $x;
    }
}

final class Operation implements Formula
{
    public function __construct(private Formula $left, private string $operator, private Formula $right)
    {
    }

    public function at(float $x): float
    {
        $left = $this->left->at($x);
        $right = $this->right->at($x);
        return match ($this->operator) {
            '+' => $left + $right,
            '-' => $left - $right,
            '*' => $left * $right,
            '/' => $left / $right,
            '^' => $left ** $right,
        };
    }
}

final class Parser
{
    private const PRECEDENCE = ['+' => 1, '-' => 1, '*' => 2, '/' => 2, '^' => 3];

    private int $position = 0;

    private function __construct(private string $text)
    {
    }

    public static function parse(string $text): Formula
    {
        $parser = new self(str_replace(' ', '', $text) . ';');
        return $parser->formulaUntil(';');
    }

    private function formulaUntil(string $closer): Formula
    {
        $formula = $this->operations(1);
        if ($this->text[$this->position++] !== $closer) {
            throw new InvalidArgumentException("expected '$closer'");
        }
        return $formula;
    }

    /** Operands joined by operators of at least this precedence. */
    private function operations(int $lowest): Formula
    {
        $left = $this->operand();
        while (($precedence = self::PRECEDENCE[$this->text[$this->position]] ?? 0) >= $lowest) {
            $operator = $this->text[$this->position++];
            $right = $this->operations($operator === '^' ? $precedence : $precedence + 1);
            $left = new Operation($left, $operator, $right);
        }
        return $left;
    }

    private function operand(): Formula
    {
        $length = strspn($this->text, '0123456789.', $this->position);
        $token = substr($this->text, $this->position, max($length, 1));
        $this->position += strlen($token);
        return match (true) {
            $length > 0 => new Number((float) $token),
            $token === 'x' => new Unknown(),
            $token === '(' => $this->formulaUntil(')'),
            default => throw new InvalidArgumentException("unexpected '$token'"),
        };
    }
}

/** The area under the formula between 0 and 1. */
function integrate(Formula $formula, int $slices = 300000): float
{
    $sum = 0.0;
    for ($i = 0; $i < $slices; $i++) {
        $sum += $formula->at(($i + 0.5) / $slices);
    }
    return $sum / $slices;
}

foreach (['x ^ 2', '1 / (1 + x)', '4 / (1 + x * x)', '4 * (1 - x ^ 2) ^ 0.5', 'x ^ x', '2 * (x + 1'] as $text) {
    try {
        printf("%-24s %.7f\n", $text, integrate(Parser::parse($text)));
    } catch (InvalidArgumentException $error) {
        printf("%-24s %s\n", $text, $error->getMessage());
    }
}
