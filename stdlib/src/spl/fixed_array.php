<?php

#[FixedList]
class SplFixedArray implements IteratorAggregate, ArrayAccess, Countable, JsonSerializable
{
    #[Hidden] private array $items = [];

    public function __construct(int $size = 0);
    #[Deprecated(
        since: '8.4',
        message: 'this method is obsolete, as serialization hooks are provided by __unserialize() and __serialize()',
    )]
    #[Tentative]
    public function __wakeup(): void;
    public function __serialize(): array;
    public function __unserialize(array $data): void;
    #[Tentative]
    public static function fromArray(array $array, bool $preserveKeys = true): SplFixedArray;
    #[Tentative]
    public function setSize(int $size): true;
    public function getIterator(): Iterator;

    #[Tentative]
    public function count(): int
    {
        return count($this->items);
    }

    #[Tentative]
    public function toArray(): array
    {
        return $this->items;
    }

    #[Tentative]
    public function getSize(): int
    {
        return count($this->items);
    }

    #[Tentative]
    public function offsetExists($index): bool
    {
        return isset($this->items[is_int($index) ? $index : $this->toIndex($index)]);
    }

    #[Tentative]
    public function offsetGet($index): mixed
    {
        if (is_int($index) && $index >= 0 && $index < count($this->items)) {
            return $this->items[$index];
        }
        $index = $this->checkIndex($index);
        return $this->items[$index];
    }

    #[Tentative]
    public function offsetSet($index, mixed $value): void
    {
        if (is_int($index) && $index >= 0 && $index < count($this->items)) {
            $this->items[$index] = $value;
            return;
        }
        $index = $this->checkIndex($index ?? throw new Error('[] operator not supported for SplFixedArray'));
        $this->items[$index] = $value;
    }

    #[Tentative]
    public function offsetUnset($index): void
    {
        $index = $this->checkIndex($index);
        $this->items[$index] = null;
    }

    public function jsonSerialize(): array
    {
        return $this->items;
    }

    #[Hidden] private function toIndex(mixed $index): int;
    #[Hidden] private function checkIndex(mixed $index): int;
}
