<?php

class SplDoublyLinkedList implements Iterator, Countable, ArrayAccess, Serializable
{
    public const int IT_MODE_LIFO = 2;
    public const int IT_MODE_FIFO = 0;
    public const int IT_MODE_DELETE = 1;
    public const int IT_MODE_KEEP = 0;

    #[Tentative]
    public function add(int $index, mixed $value): void;
    #[Tentative]
    public function pop(): mixed;
    #[Tentative]
    public function shift(): mixed;
    #[Tentative]
    public function push(mixed $value): void;
    #[Tentative]
    public function unshift(mixed $value): void;
    #[Tentative]
    public function top(): mixed;
    #[Tentative]
    public function bottom(): mixed;
    #[Tentative]
    public function __debugInfo(): array;
    #[Tentative]
    public function count(): int;
    #[Tentative]
    public function isEmpty(): bool;
    #[Tentative]
    public function setIteratorMode(int $mode): int;
    #[Tentative]
    public function getIteratorMode(): int;
    #[Tentative]
    public function offsetExists($index): bool;
    #[Tentative]
    public function offsetGet($index): mixed;
    #[Tentative]
    public function offsetSet($index, mixed $value): void;
    #[Tentative]
    public function offsetUnset($index): void;
    #[Tentative]
    public function rewind(): void;
    #[Tentative]
    public function current(): mixed;
    #[Tentative]
    public function key(): int;
    #[Tentative]
    public function prev(): void;
    #[Tentative]
    public function next(): void;
    #[Tentative]
    public function valid(): bool;
    #[Tentative]
    public function unserialize(string $data): void;
    #[Tentative]
    public function serialize(): string;
    #[Tentative]
    public function __serialize(): array;
    #[Tentative]
    public function __unserialize(array $data): void;

    #[Tentative]
    public function toArray(): array;
    #[Hidden] private function newCursor(): Iterator;
}

class SplQueue extends SplDoublyLinkedList
{
    #[Tentative]
    public function enqueue(mixed $value): void;
    #[Tentative]
    public function dequeue(): mixed;
}

class SplStack extends SplDoublyLinkedList
{
}
