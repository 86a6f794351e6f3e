<?php
// Blurs a picture of packed RGB pixels, and dithers it to a small palette.

declare(strict_types=1);

const WIDTH = 160;
const HEIGHT = 120;
const PALETTE = [[0, 0, 0], [255, 255, 255], [200, 30, 30], [30, 160, 60], [40, 60, 200], [240, 210, 50]];

/** @return array{int, int, int} */
function channels(int $pixel): array
{
    return [$pixel >> 16, $pixel >> 8 & 255, $pixel & 255];
}

function paint(int $frame): SplFixedArray
{
    $picture = new SplFixedArray(WIDTH * HEIGHT);
    for ($y = 0; $y < HEIGHT; $y++) {
        for ($x = 0; $x < WIDTH; $x++) {
            $ripple = (int) (127 + 127 * sin(hypot($x - 80, $y - 60) / 6 + $frame));
            $picture[$y * WIDTH + $x] = $ripple << 16 | ($x ^ $y) << 8 | $y * 2;
        }
    }
    return $picture;
}

/** @return list<list<array{float, float, float}>> */
function blur(SplFixedArray $picture): array
{
    $rows = [];
    for ($y = 0; $y < HEIGHT; $y++) {
        for ($x = 0; $x < WIDTH; $x++) {
            $red = $green = $blue = 0.0;
            foreach ([[1, 2, 1], [2, 4, 2], [1, 2, 1]] as $down => $weights) {
                foreach ($weights as $across => $weight) {
                    $at = min(HEIGHT - 1, max(0, $y + $down - 1)) * WIDTH + min(WIDTH - 1, max(0, $x + $across - 1));
                    [$r, $g, $b] = channels($picture[$at]);
                    $red += $r * $weight;
                    $green += $g * $weight;
                    $blue += $b * $weight;
                }
            }
            $rows[$y][$x] = [$red / 16, $green / 16, $blue / 16];
        }
    }
    return $rows;
}

function nearest(float $red, float $green, float $blue): int
{
    [$best, $least] = [0, INF];
    foreach (PALETTE as $index => [$r, $g, $b]) {
        $distance = ($red - $r) ** 2 + ($green - $g) ** 2 + ($blue - $b) ** 2;
        if ($distance < $least) {
            [$best, $least] = [$index, $distance];
        }
    }
    return $best;
}

/** @param list<list<array{float, float, float}>> $rows */
function dither(array $rows): string
{
    $indexes = '';
    for ($y = 0; $y < HEIGHT; $y++) {
        for ($x = 0; $x < WIDTH; $x++) {
            $indexes .= $index = nearest(...$rows[$y][$x]);
            foreach ([[1, 0, 7], [-1, 1, 3], [0, 1, 5], [1, 1, 1]] as [$across, $down, $share]) {
                if (isset($rows[$y + $down][$x + $across])) {
                    foreach (PALETTE[$index] as $channel => $level) {
                        $rows[$y + $down][$x + $across][$channel] += ($rows[$y][$x][$channel] - $level) * $share / 16;
                    }
                }
            }
        }
    }
    return $indexes;
}

$digest = '';
for ($frame = 0; $frame < 10; $frame++) {
    $digest = md5($digest . dither(blur(paint($frame))));
}
echo $digest, "\n";
