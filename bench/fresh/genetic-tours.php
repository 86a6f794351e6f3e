<?php
// Breeds short round trips through sixty towns, with tournaments, crossover and mutation.

declare(strict_types=1);

final class Tour
{
    private ?float $length = null;

    /** @param list<int> $order */
    public function __construct(public readonly array $order)
    {
    }

    /** @param list<array{x: int, y: int}> $towns */
    public function length(array $towns): float
    {
        if ($this->length === null) {
            $this->length = 0.0;
            foreach ($this->order as $position => $town) {
                $from = $towns[$town];
                $to = $towns[$this->order[($position + 1) % count($this->order)]];
                $this->length += sqrt(pow($from['x'] - $to['x'], 2) + pow($from['y'] - $to['y'], 2));
            }
        }
        return $this->length;
    }

    public function breed(self $other): self
    {
        $last = count($this->order) - 1;
        $kept = array_slice($this->order, mt_rand(0, $last), mt_rand(1, 20));
        $order = $kept;
        foreach ($other->order as $town) {
            if (!in_array($town, $kept, true)) {
                $order[] = $town;
            }
        }
        if (mt_rand() / mt_getrandmax() < 0.4) {
            for ($low = mt_rand(0, $last), $high = mt_rand($low, $last); $low < $high; $low++, $high--) {
                [$order[$low], $order[$high]] = [$order[$high], $order[$low]];
            }
        }
        return new self($order);
    }
}

/**
 * @param list<Tour> $population
 * @param list<array{x: int, y: int}> $towns
 */
function tournament(array $population, array $towns): Tour
{
    $winner = null;
    for ($round = 0; $round < 4; $round++) {
        $tour = $population[mt_rand(0, count($population) - 1)];
        if ($tour->length($towns) < ($winner?->length($towns) ?? INF)) {
            $winner = $tour;
        }
    }
    return $winner;
}

mt_srand(4);
$towns = array_map(fn (): array => ['x' => mt_rand(0, 999), 'y' => mt_rand(0, 999)], range(1, 60));
$population = [];
while (count($population) < 100) {
    $order = array_keys($towns);
    shuffle($order);
    $population[] = new Tour($order);
}
for ($generation = 0; $generation < 560; $generation++) {
    $children = [];
    while (count($children) < count($population)) {
        $children[] = tournament($population, $towns)->breed(tournament($population, $towns));
    }
    $population = $children;
}
printf("shortest %.3f\n", min(array_map(fn (Tour $tour): float => $tour->length($towns), $population)));
