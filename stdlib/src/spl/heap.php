<?php

abstract class SplHeap implements Iterator, Countable
{
    #[Tentative]
    public function extract(): mixed;
    #[Tentative]
    public function insert(mixed $value): true;
    #[Tentative]
    public function top(): mixed;
    #[Tentative]
    public function count(): int;
    #[Tentative]
    public function isEmpty(): bool;
    #[Tentative]
    public function rewind(): void;
    #[Tentative]
    public function current(): mixed;
    #[Tentative]
    public function key(): int;
    #[Tentative]
    public function next(): void;
    #[Tentative]
    public function valid(): bool;
    #[Tentative]
    public function recoverFromCorruption(): true;
    #[Tentative]
    abstract protected function compare(mixed $value1, mixed $value2): int;
    #[Tentative]
    public function isCorrupted(): bool;
    #[Tentative]
    public function __debugInfo(): array;
    #[Tentative]
    public function __serialize(): array;
    #[Tentative]
    public function __unserialize(array $data): void;
}

class SplMinHeap extends SplHeap
{
    #[Tentative]
    protected function compare(mixed $value1, mixed $value2): int
    {
        return $value2 <=> $value1;
    }
}

class SplMaxHeap extends SplHeap
{
    #[Tentative]
    protected function compare(mixed $value1, mixed $value2): int
    {
        return $value1 <=> $value2;
    }
}

class SplPriorityQueue implements Iterator, Countable
{
    public const int EXTR_BOTH = 3;
    public const int EXTR_PRIORITY = 2;
    public const int EXTR_DATA = 1;

    #[Tentative]
    public function insert(mixed $value, mixed $priority): true;
    #[Tentative]
    public function setExtractFlags(int $flags): int;
    #[Tentative]
    public function top(): mixed;
    #[Tentative]
    public function extract(): mixed;
    #[Tentative]
    public function count(): int;
    #[Tentative]
    public function isEmpty(): bool;
    #[Tentative]
    public function rewind(): void;
    #[Tentative]
    public function current(): mixed;
    #[Tentative]
    public function key(): int;
    #[Tentative]
    public function next(): void;
    #[Tentative]
    public function valid(): bool;
    #[Tentative]
    public function recoverFromCorruption(): true;
    #[Tentative]
    public function isCorrupted(): bool;
    #[Tentative]
    public function getExtractFlags(): int;
    #[Tentative]
    public function __debugInfo(): array;
    #[Tentative]
    public function __serialize(): array;
    #[Tentative]
    public function __unserialize(array $data): void;

    #[Tentative]
    public function compare(mixed $priority1, mixed $priority2): int
    {
        return $priority1 <=> $priority2;
    }
}
