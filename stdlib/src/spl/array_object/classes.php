<?php

class ArrayObject implements IteratorAggregate, ArrayAccess, Serializable, Countable
{
    public const int STD_PROP_LIST = 1;
    public const int ARRAY_AS_PROPS = 2;

    public function __construct(object|array $array = [], int $flags = 0, string $iteratorClass = ArrayIterator::class);
    #[Tentative]
    public function offsetExists(mixed $key): bool;
    #[Tentative]
    public function offsetGet(mixed $key): mixed;
    #[Tentative]
    public function offsetSet(mixed $key, mixed $value): void;
    #[Tentative]
    public function offsetUnset(mixed $key): void;
    #[Tentative]
    public function append(mixed $value): void;
    #[Tentative]
    public function getArrayCopy(): array;
    #[Tentative]
    public function count(): int;
    #[Tentative]
    public function getFlags(): int;
    #[Tentative]
    public function setFlags(int $flags): void;
    #[Tentative]
    public function asort(int $flags = SORT_REGULAR): true;
    #[Tentative]
    public function ksort(int $flags = SORT_REGULAR): true;
    #[Tentative]
    public function uasort(callable $callback): true;
    #[Tentative]
    public function uksort(callable $callback): true;
    #[Tentative]
    public function natsort(): true;
    #[Tentative]
    public function natcasesort(): true;
    #[Tentative]
    public function unserialize(string $data): void;
    #[Tentative]
    public function serialize(): string;
    #[Tentative]
    public function __serialize(): array;
    #[Tentative]
    public function __unserialize(array $data): void;
    #[Tentative]
    public function getIterator(): Iterator;
    #[Tentative]
    public function exchangeArray(object|array $array): array;
    #[Tentative]
    public function setIteratorClass(string $iteratorClass): void;
    #[Tentative]
    public function getIteratorClass(): string;
    #[Tentative]
    public function __debugInfo(): array;

    #[Hidden] private function offsetIsset(mixed $key): bool;
    #[Hidden] private function &offsetReference(mixed $key): mixed;
    #[Hidden] private function hasElementsAsProperties(): bool;
}

class ArrayIterator implements SeekableIterator, ArrayAccess, Serializable, Countable
{
    public const int STD_PROP_LIST = 1;
    public const int ARRAY_AS_PROPS = 2;

    public function __construct(object|array $array = [], int $flags = 0);
    #[Tentative]
    public function offsetExists(mixed $key): bool;
    #[Tentative]
    public function offsetGet(mixed $key): mixed;
    #[Tentative]
    public function offsetSet(mixed $key, mixed $value): void;
    #[Tentative]
    public function offsetUnset(mixed $key): void;
    #[Tentative]
    public function append(mixed $value): void;
    #[Tentative]
    public function getArrayCopy(): array;
    #[Tentative]
    public function count(): int;
    #[Tentative]
    public function getFlags(): int;
    #[Tentative]
    public function setFlags(int $flags): void;
    #[Tentative]
    public function asort(int $flags = SORT_REGULAR): true;
    #[Tentative]
    public function ksort(int $flags = SORT_REGULAR): true;
    #[Tentative]
    public function uasort(callable $callback): true;
    #[Tentative]
    public function uksort(callable $callback): true;
    #[Tentative]
    public function natsort(): true;
    #[Tentative]
    public function natcasesort(): true;
    #[Tentative]
    public function unserialize(string $data): void;
    #[Tentative]
    public function serialize(): string;
    #[Tentative]
    public function __serialize(): array;
    #[Tentative]
    public function __unserialize(array $data): void;
    #[Tentative]
    public function rewind(): void;
    #[Tentative]
    public function current(): mixed;
    #[Tentative]
    public function key(): string|int|null;
    #[Tentative]
    public function next(): void;
    #[Tentative]
    public function valid(): bool;
    #[Tentative]
    public function seek(int $offset): void;
    #[Tentative]
    public function __debugInfo(): array;

    #[Hidden] private function offsetIsset(mixed $key): bool;
    #[Hidden] private function &offsetReference(mixed $key): mixed;
    #[Hidden] private function &currentReference(): mixed;
    #[Hidden] private function hasElementsAsProperties(): bool;
}

class RecursiveArrayIterator extends ArrayIterator implements RecursiveIterator
{
    public const int CHILD_ARRAYS_ONLY = 4;

    #[Tentative]
    public function hasChildren(): bool;
    #[Tentative]
    public function getChildren(): ?RecursiveArrayIterator;
}
