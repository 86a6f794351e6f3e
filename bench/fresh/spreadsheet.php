<?php
// Recalculates a sheet of formulas, which a shunting yard turns into postfix form.

declare(strict_types=1);

final class Sheet
{
    private const PRECEDENCE = ['(' => 0, '+' => 1, '-' => 1, '*' => 2, '/' => 2];

    /** @var array<string, list<string>> */
    private array $formulas = [];
    /** @var array<string, float> */
    private array $values = [];

    public function set(string $cell, string $formula): void
    {
        preg_match_all('~[A-Z]\d+(?::[A-Z]\d+)?|[\d.]+|[-+*/()]~', $formula, $matches);
        $output = $operators = [];
        foreach ($matches[0] as $token) {
            if ($token === '(') {
                $operators[] = $token;
            } elseif ($token === ')') {
                while (($operator = array_pop($operators)) !== '(') {
                    $output[] = $operator;
                }
            } elseif (isset(self::PRECEDENCE[$token])) {
                while ($operators && self::PRECEDENCE[end($operators)] >= self::PRECEDENCE[$token]) {
                    $output[] = array_pop($operators);
                }
                $operators[] = $token;
            } else {
                $output[] = $token;
            }
        }
        $this->formulas[$cell] = array_merge($output, array_reverse($operators));
        $this->values = [];
    }

    public function get(string $cell): float
    {
        return $this->values[$cell] ??= $this->evaluate($this->formulas[$cell] ?? ['0']);
    }

    /** @param list<string> $postfix */
    private function evaluate(array $postfix): float
    {
        $stack = [];
        foreach ($postfix as $token) {
            if (is_numeric($token)) {
                $stack[] = (float) $token;
            } elseif (ctype_alpha($token[0])) {
                $stack[] = str_contains($token, ':') ? $this->mean(...explode(':', $token)) : $this->get($token);
            } else {
                [$right, $left] = [array_pop($stack), array_pop($stack)];
                $stack[] = match ($token) {
                    '+' => $left + $right,
                    '-' => $left - $right,
                    '*' => $left * $right,
                    '/' => $left / $right,
                };
            }
        }
        return $stack[0];
    }

    private function mean(string $from, string $to): float
    {
        $values = [];
        foreach (range($from[0], $to[0]) as $column) {
            for ($row = (int) substr($from, 1); $row <= (int) substr($to, 1); $row++) {
                $values[] = $this->get($column . $row);
            }
        }
        return array_sum($values) / count($values);
    }
}

mt_srand(2);
$sheet = new Sheet();
for ($row = 1; $row <= 200; $row++) {
    [$above, $earlier] = [$row - 1, max(1, $row - 4)];
    $sheet->set("A$row", (string) mt_rand(1, 500));
    $sheet->set("B$row", "(A$row + B$above * 3) / 4");
    $sheet->set("C$row", "A$earlier:B$row * 1.19 - A$row / (B$row + 1)");
    $sheet->set("D$row", "D$above + C$row * 0.05");
}
$total = 0.0;
for ($edit = 0; $edit < 490; $edit++) {
    $sheet->set('A' . mt_rand(1, 200), mt_rand(1, 50) . ' * (2 + ' . mt_rand(1, 8) . ')');
    $total += $sheet->get('D200');
}
printf("total %.3f\n", $total);
