<?php

#[NotCloneable]
class IteratorIterator implements OuterIterator
{
    #[Hidden] private bool $isConstructed = false;
    #[Hidden] private ?object $inner = null;
    /** What is stepped through: the inner iterator, unless that gives each loop a position of its own. */
    #[Hidden] private ?object $cursor = null;
    #[Hidden] private bool $hasEntry = false;
    #[Hidden] private mixed $entryValue = null;
    #[Hidden] private mixed $entryKey = null;
    #[Hidden] private int $position = 0;

    public function __construct(Traversable $iterator, ?string $class = null)
    {
        if (!$iterator instanceof Iterator) {
            if ($class !== null && !($iterator instanceof $class && is_subclass_of($class, Traversable::class))) {
                throw new LogicException(
                    'Class to downcast to not found or not base class of ' . $iterator::class
                        . ' or does not implement Traversable',
                );
            }
            $aggregate = $iterator;
            $iterator = $aggregate->getIterator();
            if (!$iterator instanceof Traversable) {
                throw new LogicException(
                    $aggregate::class . '::getIterator() must return an object that implements Traversable',
                );
            }
        }
        $this->wrap(self::class, $iterator);
    }

    #[Tentative]
    public function getInnerIterator(): ?Iterator
    {
        $this->requireConstructed();
        return $this->inner instanceof Iterator ? $this->inner : $this->cursor;
    }

    #[Tentative]
    public function rewind(): void
    {
        $this->restart();
        $this->fetchEntry();
    }

    #[Tentative]
    public function valid(): bool
    {
        $this->requireConstructed();
        return $this->hasEntry;
    }

    #[Tentative]
    public function key(): mixed
    {
        $this->requireConstructed();
        return $this->entryKey;
    }

    #[Tentative]
    public function current(): mixed
    {
        $this->requireConstructed();
        return $this->entryValue;
    }

    #[Tentative]
    public function next(): void
    {
        $this->advance();
        $this->fetchEntry();
    }

    #[Hidden] private function wrap(string $class, ?Traversable $inner): void
    {
        if ($this->isConstructed) {
            throw new BadMethodCallException("$class::getIterator() must be called exactly once per instance");
        }
        $this->isConstructed = true;
        $this->inner = $inner;
        $this->cursor = $inner === null ? null : $this->cursorOf($inner);
    }

    #[Hidden] private function requireConstructed(): void
    {
        if (!$this->isConstructed) {
            throw new Error('The object is in an invalid state as the parent constructor was not called');
        }
    }

    #[Hidden] private function dropEntry(): void
    {
        $this->requireConstructed();
        $this->hasEntry = false;
        $this->entryValue = null;
        $this->entryKey = null;
    }

    #[Hidden] private function restart(): void
    {
        $this->dropEntry();
        $this->position = 0;
        $this->cursor?->rewind();
    }

    #[Hidden] private function advance(): void
    {
        $this->dropEntry();
        $this->cursor->next();
        $this->position++;
    }

    #[Hidden] private function fetchEntry(): bool
    {
        if (!$this->cursor?->valid()) {
            return false;
        }
        $this->takeEntry();
        return true;
    }

    #[Hidden] private function takeEntry(): void
    {
        $this->entryValue = $this->cursor->current();
        $this->hasEntry = true;
        $this->entryKey = $this->cursor->key();
    }

    #[Hidden] private function forward(string $name, array $arguments): mixed
    {
        return $this->innerMethod($this->inner, $name)(...$arguments);
    }

    #[Hidden] private function cursorOf(Traversable $traversable): Iterator;
    #[Hidden] private function innerMethod(?object $inner, string $name): Closure;
}

class LimitIterator extends IteratorIterator
{
    #[Hidden] private int $offset = 0;
    #[Hidden] private int $limit = -1;

    public function __construct(Iterator $iterator, int $offset = 0, int $limit = -1)
    {
        if ($offset < 0) {
            throw new ValueError(__METHOD__ . '(): Argument #2 ($offset) must be greater than or equal to 0');
        }
        if ($limit < -1) {
            throw new ValueError(__METHOD__ . '(): Argument #3 ($limit) must be greater than or equal to -1');
        }
        $this->wrap(self::class, $iterator);
        $this->offset = $offset;
        $this->limit = $limit;
    }

    #[Tentative]
    public function rewind(): void
    {
        $this->restart();
        $this->moveTo($this->offset);
    }

    #[Tentative]
    public function valid(): bool
    {
        $this->requireConstructed();
        return $this->hasEntry && $this->isWithinLimit($this->position);
    }

    #[Tentative]
    public function next(): void
    {
        $this->advance();
        if ($this->isWithinLimit($this->position)) {
            $this->fetchEntry();
        }
    }

    #[Tentative]
    public function seek(int $offset): int
    {
        $this->moveTo($offset);
        return $this->position;
    }

    #[Tentative]
    public function getPosition(): int
    {
        $this->requireConstructed();
        return $this->position;
    }

    #[Hidden] private function isWithinLimit(int $position): bool
    {
        return $this->limit === -1 || $position - $this->offset < $this->limit;
    }

    #[Hidden] private function moveTo(int $position): void
    {
        $this->dropEntry();
        if ($position < $this->offset) {
            throw new OutOfBoundsException("Cannot seek to $position which is below the offset $this->offset");
        }
        if (!$this->isWithinLimit($position)) {
            throw new OutOfBoundsException(
                "Cannot seek to $position which is behind offset $this->offset plus count $this->limit",
            );
        }
        if ($position !== $this->position && $this->inner instanceof SeekableIterator) {
            $this->inner->seek($position);
            $this->position = $position;
            if ($this->cursor->valid()) {
                $this->takeEntry();
            }
            return;
        }
        if ($position < $this->position) {
            $this->restart();
        }
        while ($position > $this->position && $this->cursor->valid()) {
            $this->advance();
        }
        if ($this->cursor->valid()) {
            $this->fetchEntry();
        }
    }
}

class InfiniteIterator extends IteratorIterator
{
    public function __construct(Iterator $iterator)
    {
        $this->wrap(self::class, $iterator);
    }

    #[Tentative]
    public function next(): void
    {
        $this->advance();
        if (!$this->fetchEntry()) {
            $this->restart();
            $this->fetchEntry();
        }
    }
}

class NoRewindIterator extends IteratorIterator
{
    public function __construct(Iterator $iterator)
    {
        $this->wrap(self::class, $iterator);
    }

    #[Tentative]
    public function rewind(): void
    {
    }

    #[Tentative]
    public function valid(): bool
    {
        $this->requireConstructed();
        return (bool) $this->cursor->valid();
    }

    #[Tentative]
    public function key(): mixed
    {
        $this->requireConstructed();
        return $this->cursor->key();
    }

    #[Tentative]
    public function current(): mixed
    {
        $this->requireConstructed();
        return $this->cursor->current();
    }

    #[Tentative]
    public function next(): void
    {
        $this->requireConstructed();
        $this->cursor->next();
    }
}

class AppendIterator extends IteratorIterator
{
    #[Hidden] private ArrayIterator $iterators;

    public function __construct()
    {
        $this->wrap(self::class, null);
        $this->iterators = new ArrayIterator();
    }

    #[Tentative]
    public function append(Iterator $iterator): void
    {
        $this->requireConstructed();
        $isSpent = $this->iterators->valid() && !$this->cursor?->valid();
        $this->iterators->append($iterator);
        if ($isSpent) {
            $this->iterators->next();
        }
        if ($this->cursor?->valid()) {
            return;
        }
        if (!$this->iterators->valid()) {
            $this->iterators->rewind();
        }
        while ($this->enterIterator() && $this->inner !== $iterator) {
            $this->iterators->next();
        }
        $this->findEntry();
    }

    #[Tentative]
    public function rewind(): void
    {
        $this->requireConstructed();
        $this->iterators->rewind();
        if ($this->enterIterator()) {
            $this->findEntry();
        }
    }

    #[Tentative]
    public function valid(): bool
    {
        return parent::valid();
    }

    #[Tentative]
    public function current(): mixed
    {
        $this->dropEntry();
        $this->fetchEntry();
        return $this->entryValue;
    }

    #[Tentative]
    public function next(): void
    {
        $this->requireConstructed();
        if ($this->cursor?->valid()) {
            $this->advance();
        }
        $this->findEntry();
    }

    #[Tentative]
    public function getIteratorIndex(): ?int
    {
        $this->requireConstructed();
        return $this->iterators->key();
    }

    #[Tentative]
    public function getArrayIterator(): ArrayIterator
    {
        $this->requireConstructed();
        return $this->iterators;
    }

    #[Hidden] private function enterIterator(): bool
    {
        $this->dropEntry();
        $this->inner = $this->cursor = null;
        if (!$this->iterators->valid()) {
            return false;
        }
        $this->inner = $this->iterators->current();
        $this->cursor = $this->cursorOf($this->inner);
        $this->restart();
        return true;
    }

    #[Hidden] private function findEntry(): void
    {
        while (!$this->fetchEntry()) {
            $this->iterators->next();
            if (!$this->enterIterator()) {
                return;
            }
        }
    }
}

class EmptyIterator implements Iterator
{
    #[Tentative]
    public function current(): never
    {
        throw new BadMethodCallException('Accessing the value of an EmptyIterator');
    }

    #[Tentative]
    public function next(): void
    {
    }

    #[Tentative]
    public function key(): never
    {
        throw new BadMethodCallException('Accessing the key of an EmptyIterator');
    }

    #[Tentative]
    public function valid(): false
    {
        return false;
    }

    #[Tentative]
    public function rewind(): void
    {
    }
}
