<?php
// Moves a flock of birds, which find their neighbours through a quadtree.

declare(strict_types=1);

final class Bird
{
    public function __construct(public float $x, public float $y, public float $heading)
    {
    }
}

final class Quadtree
{
    private const CAPACITY = 6;

    /** @var list<Bird> */
    private array $birds = [];
    /** @var list<self> */
    private array $quarters = [];

    public function __construct(private float $x, private float $y, private float $reach)
    {
    }

    public function insert(Bird $bird): void
    {
        if (count($this->birds) < self::CAPACITY) {
            $this->birds[] = $bird;
            return;
        }
        if (!$this->quarters) {
            $half = $this->reach / 2;
            foreach ([-$half, $half] as $down) {
                foreach ([-$half, $half] as $across) {
                    $this->quarters[] = new self($this->x + $across, $this->y + $down, $half);
                }
            }
        }
        $this->quarters[($bird->y >= $this->y ? 2 : 0) + ($bird->x >= $this->x ? 1 : 0)]->insert($bird);
    }

    /** @param callable(Bird): void $visit */
    public function near(Bird $centre, float $radius, callable $visit): void
    {
        $limit = $this->reach + $radius;
        if (abs($centre->x - $this->x) > $limit || abs($centre->y - $this->y) > $limit) {
            return;
        }
        foreach ($this->birds as $bird) {
            if ($bird !== $centre && ($bird->x - $centre->x) ** 2 + ($bird->y - $centre->y) ** 2 < $radius ** 2) {
                $visit($bird);
            }
        }
        foreach ($this->quarters as $quarter) {
            $quarter->near($centre, $radius, $visit);
        }
    }
}

/** @param list<Bird> $flock */
function step(array $flock): int
{
    $tree = new Quadtree(500, 500, 500);
    foreach ($flock as $bird) {
        $tree->insert($bird);
    }
    $meetings = 0;
    foreach ($flock as $bird) {
        [$east, $north] = [cos($bird->heading), sin($bird->heading)];
        $tree->near($bird, 30, function (Bird $other) use (&$east, &$north, &$meetings): void {
            $east += cos($other->heading);
            $north += sin($other->heading);
            $meetings++;
        });
        $bird->heading = atan2($north, $east) + deg2rad(mt_rand(-60, 60));
    }
    foreach ($flock as $bird) {
        $bird->x = fmod($bird->x + 4 * cos($bird->heading) + 1000, 1000);
        $bird->y = fmod($bird->y + 4 * sin($bird->heading) + 1000, 1000);
    }
    return $meetings;
}

mt_srand(9);
$flock = array_map(fn (): Bird => new Bird(mt_rand(0, 999), mt_rand(0, 999), deg2rad(mt_rand(0, 359))), range(1, 600));
$meetings = 0;
for ($frame = 0; $frame < 140; $frame++) {
    $meetings += step($flock);
}
printf("%d meetings, first bird at %.2f, %.2f\n", $meetings, $flock[0]->x, $flock[0]->y);
