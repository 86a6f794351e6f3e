<?php

interface RecursiveIterator extends Iterator
{
    #[Tentative]
    public function hasChildren(): bool;
    #[Tentative]
    public function getChildren(): ?RecursiveIterator;
}

interface OuterIterator extends Iterator
{
    #[Tentative]
    public function getInnerIterator(): ?Iterator;
}

interface SeekableIterator extends Iterator
{
    #[Tentative]
    public function seek(int $offset): void;
}
