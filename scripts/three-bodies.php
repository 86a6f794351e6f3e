<?php

// Follows three equal masses around the figure-eight orbit that Cris Moore found in 1993, and draws their path.

const PERIOD = 6.32591398;
const STEPS_PER_ORBIT = 10000;
const ORBITS = 20;

function accelerate(array &$bodies, float $time): void
{
    for ($i = 0; $i < count($bodies); $i++) {
        for ($j = 0; $j < $i; $j++) {
            $dx = $bodies[$j]['x'] - $bodies[$i]['x'];
            $dy = $bodies[$j]['y'] - $bodies[$i]['y'];
            $squared = $dx * $dx + $dy * $dy;
            $pull = $time / ($squared * sqrt($squared));
            $bodies[$i]['vx'] += $dx * $pull;
            $bodies[$i]['vy'] += $dy * $pull;
            $bodies[$j]['vx'] -= $dx * $pull;
            $bodies[$j]['vy'] -= $dy * $pull;
        }
    }
}

function move(array &$bodies, float $time): void
{
    foreach ($bodies as &$body) {
        $body['x'] += $body['vx'] * $time;
        $body['y'] += $body['vy'] * $time;
    }
}

function energy(array $bodies): float
{
    $energy = 0.0;
    foreach ($bodies as $i => $body) {
        $energy += ($body['vx'] ** 2 + $body['vy'] ** 2) / 2;
        for ($j = 0; $j < $i; $j++) {
            $energy -= 1 / sqrt(($body['x'] - $bodies[$j]['x']) ** 2 + ($body['y'] - $bodies[$j]['y']) ** 2);
        }
    }
    return $energy;
}

function plot(array &$canvas, array $body, string $mark): void
{
    $canvas[(int) (7.5 - 17 * $body['y'])][(int) (36.5 + 32 * $body['x'])] = $mark;
}

$bodies = [
    ['x' => 0.97000436, 'y' => -0.24308753, 'vx' => 0.466203685, 'vy' => 0.43236573],
    ['x' => -0.97000436, 'y' => 0.24308753, 'vx' => 0.466203685, 'vy' => 0.43236573],
    ['x' => 0.0, 'y' => 0.0, 'vx' => -0.93240737, 'vy' => -0.86473146],
];
$canvas = array_fill(0, 15, str_repeat(' ', 73));
$energyBefore = energy($bodies);

// Half a move on each side of the pull keeps the energy from drifting.
$tick = PERIOD / STEPS_PER_ORBIT;
for ($step = 0; $step < ORBITS * STEPS_PER_ORBIT; $step++) {
    move($bodies, $tick / 2);
    accelerate($bodies, $tick);
    move($bodies, $tick / 2);
    plot($canvas, $bodies[0], '.');
}

foreach ($bodies as $body) {
    plot($canvas, $body, 'O');
}
foreach ($canvas as $line) {
    echo rtrim($line), "\n";
}
printf("Energy: %.9f at first, %.9f after %d orbits\n", $energyBefore, energy($bodies), ORBITS);
