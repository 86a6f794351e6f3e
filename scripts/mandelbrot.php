<?php

// Draws the Mandelbrot set in text.

const COLUMNS = 78;
const ROWS = 31;
const STEP_LIMIT = 50000;
const SHADES = ' .,:;-~=+*x%#';

/** How many steps the point takes to leave the circle of radius two, or STEP_LIMIT if it stays. */
function escape_time(float $real, float $imaginary): int
{
    $x = 0.0;
    $y = 0.0;
    for ($step = 0; $step < STEP_LIMIT && $x * $x + $y * $y <= 4.0; $step++) {
        $nextX = $x * $x - $y * $y + $real;
        $y = 2.0 * $x * $y + $imaginary;
        $x = $nextX;
    }
    return $step;
}

function shade(int $steps): string
{
    return $steps === STEP_LIMIT ? '@' : SHADES[min(intdiv($steps, 3), strlen(SHADES) - 1)];
}

for ($row = 0; $row < ROWS; $row++) {
    $line = '';
    for ($column = 0; $column < COLUMNS; $column++) {
        $line .= shade(escape_time(-2.1 + 2.8 * $column / (COLUMNS - 1), -1.15 + 2.3 * $row / (ROWS - 1)));
    }
    echo rtrim($line), "\n";
}
