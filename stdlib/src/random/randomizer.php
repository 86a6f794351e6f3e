<?php

namespace Random;

#[NoDynamicProperties, NotCloneable]
final class Randomizer
{
    public readonly Engine $engine;

    public function __construct(?Engine $engine = null)
    {
        $this->engine = $engine ?? new Engine\Secure();
    }

    public function nextInt(): int;
    public function nextFloat(): float;
    public function getFloat(float $min, float $max, IntervalBoundary $boundary = IntervalBoundary::ClosedOpen): float;
    public function getInt(int $min, int $max): int;
    public function getBytes(int $length): string;
    public function getBytesFromString(string $string, int $length): string;
    public function shuffleArray(array $array): array;
    public function shuffleBytes(string $bytes): string;
    public function pickArrayKeys(array $array, int $num): array;

    public function __serialize(): array
    {
        return [['engine' => $this->engine]];
    }

    public function __unserialize(array $data): void
    {
        $properties = \count($data) === 1 ? $data[0] ?? null : null;
        if (!\is_array($properties) || !($properties['engine'] ?? null) instanceof Engine) {
            throw new \Exception('Invalid serialization data for Random\Randomizer object');
        }
        $this->engine = $properties['engine'];
    }
}

enum IntervalBoundary
{
    case ClosedOpen;
    case ClosedClosed;
    case OpenClosed;
    case OpenOpen;
}
