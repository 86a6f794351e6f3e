<?php

// Solves a sudoku by backtracking. The digits used in each row, column and box are kept as bits.

const PUZZLE = '8........' . '..36.....' . '.7..9.2..'
    . '.5...7...' . '....457..' . '...1...3.'
    . '..1....68' . '..85...1.' . '.9....4..'; // By Arto Inkala.

/** The indexes of a cell's row, column and box among the 27 groups. */
function groups_of(int $cell): array
{
    $row = intdiv($cell, 9);
    $column = $cell % 9;
    return [$row, 9 + $column, 18 + $row - $row % 3 + intdiv($column, 3)];
}

/** Marks a digit as used in the groups of a cell, or as free again. */
function toggle(array &$used, int $cell, int $digit): void
{
    foreach (groups_of($cell) as $group) {
        $used[$group] ^= 1 << $digit;
    }
}

/** The grid with its cells from $cell on filled in, if they can be. */
function solve(string $grid, array &$used, int $cell): ?string
{
    while ($cell < 81 && $grid[$cell] !== '.') {
        $cell++;
    }
    if ($cell === 81) {
        return $grid;
    }
    [$row, $column, $box] = groups_of($cell);
    $taken = $used[$row] | $used[$column] | $used[$box];
    for ($digit = 1; $digit <= 9; $digit++) {
        if (($taken >> $digit & 1) === 0) {
            $grid[$cell] = (string) $digit;
            toggle($used, $cell, $digit);
            $solved = solve($grid, $used, $cell + 1);
            if ($solved !== null) {
                return $solved;
            }
            toggle($used, $cell, $digit);
        }
    }
    return null;
}

function format_row(string $grid, int $row): string
{
    $text = '';
    for ($column = 0; $column < 9; $column++) {
        $text .= ($column === 3 || $column === 6 ? ' | ' : ' ') . $grid[9 * $row + $column];
    }
    return $text;
}

$used = array_fill(0, 27, 0);
for ($cell = 0; $cell < 81; $cell++) {
    if (PUZZLE[$cell] !== '.') {
        toggle($used, $cell, (int) PUZZLE[$cell]);
    }
}
$solution = solve(PUZZLE, $used, 0) ?? exit("There is no solution.\n");

for ($row = 0; $row < 9; $row++) {
    if ($row === 3 || $row === 6) {
        echo " ------+-------+------      ------+-------+------\n";
    }
    echo format_row(PUZZLE, $row), '     ', format_row($solution, $row), "\n";
}
