<?php

#[NoDynamicProperties]
#[NotCloneable]
#[NotSerializable]
final class WeakReference
{
    public function __construct();
    public static function create(object $object): WeakReference;
    public function get(): ?object;
}

#[NoDynamicProperties]
#[NotSerializable]
final class WeakMap implements ArrayAccess, IteratorAggregate, Countable
{
    public function &offsetGet($object): mixed;
    public function offsetSet($object, mixed $value): void;
    public function offsetExists($object): bool;
    public function offsetUnset($object): void;
    public function count(): int;
    public function getIterator(): Iterator;
}
