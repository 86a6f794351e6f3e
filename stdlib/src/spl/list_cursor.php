<?php

namespace Spoor;

/** The position of one `foreach` in a list. */
#[NotCloneable]
#[NotSerializable]
final class ListCursor implements \Iterator
{
    #[Hidden] private \SplDoublyLinkedList $list;

    public function rewind(): void;
    public function valid(): bool;
    public function current(): mixed;
    public function key(): int;
    public function next(): void;
}
