<?php

interface SplObserver
{
    #[Tentative]
    public function update(SplSubject $subject): void;
}

interface SplSubject
{
    #[Tentative]
    public function attach(SplObserver $observer): void;
    #[Tentative]
    public function detach(SplObserver $observer): void;
    #[Tentative]
    public function notify(): void;
}

class SplObjectStorage implements Countable, SeekableIterator, Serializable, ArrayAccess
{
    #[Deprecated(since: '8.5', message: 'use method SplObjectStorage::offsetSet() instead')]
    #[Tentative]
    public function attach(object $object, mixed $info = null): void;
    #[Deprecated(since: '8.5', message: 'use method SplObjectStorage::offsetUnset() instead')]
    #[Tentative]
    public function detach(object $object): void;
    #[Deprecated(since: '8.5', message: 'use method SplObjectStorage::offsetExists() instead')]
    #[Tentative]
    public function contains(object $object): bool;
    #[Tentative]
    public function addAll(SplObjectStorage $storage): int;
    #[Tentative]
    public function removeAll(SplObjectStorage $storage): int;
    #[Tentative]
    public function removeAllExcept(SplObjectStorage $storage): int;
    #[Tentative]
    public function getInfo(): mixed;
    #[Tentative]
    public function setInfo(mixed $info): void;
    #[Tentative]
    public function count(int $mode = COUNT_NORMAL): int;
    #[Tentative]
    public function rewind(): void;
    #[Tentative]
    public function valid(): bool;
    #[Tentative]
    public function key(): int;
    #[Tentative]
    public function current(): object;
    #[Tentative]
    public function next(): void;
    public function seek(int $offset): void;
    #[Tentative]
    public function unserialize(string $data): void;
    #[Tentative]
    public function serialize(): string;
    #[Tentative]
    public function offsetExists($object): bool;
    #[Tentative]
    public function offsetGet($object): mixed;
    #[Tentative]
    public function offsetSet($object, mixed $info = null): void;
    #[Tentative]
    public function offsetUnset($object): void;
    #[Tentative]
    public function __serialize(): array;
    #[Tentative]
    public function __unserialize(array $data): void;
    #[Tentative]
    public function __debugInfo(): array;

    #[Tentative]
    public function getHash(object $object): string
    {
        return spl_object_hash($object);
    }

    #[Hidden] private function offsetRemove(mixed $object): void;
}
