<?php

#[NotCloneable]
class RecursiveIteratorIterator implements OuterIterator
{
    public const int LEAVES_ONLY = 0;
    public const int SELF_FIRST = 1;
    public const int CHILD_FIRST = 2;
    public const int CATCH_GET_CHILD = 16;

    /** For each level, outermost first: its iterator, what is stepped through, and what to do there next. */
    #[Hidden] private array $iterators = [];
    #[Hidden] private array $cursors = [];
    #[Hidden] private array $steps = [];
    #[Hidden] private int $depth = 0;
    #[Hidden] private int $maxDepth = -1;
    #[Hidden] private int $mode = 0;
    #[Hidden] private int $flags = 0;
    #[Hidden] private bool $isIterating = false;

    public function __construct(
        Traversable $iterator,
        int $mode = RecursiveIteratorIterator::LEAVES_ONLY,
        int $flags = 0,
    ) {
        $this->startWith($this->unwrap($iterator), $mode, $flags);
    }

    #[Tentative]
    public function rewind(): void
    {
        $this->requireConstructed();
        while ($this->depth > 0) {
            $this->leaveLevel();
            $this->endChildren();
        }
        $this->steps[0] = 'start';
        $this->cursors[0]->rewind();
        if (!$this->isIterating) {
            $this->beginIteration();
        }
        $this->isIterating = true;
        $this->moveOn();
    }

    #[Tentative]
    public function valid(): bool
    {
        $this->requireConstructed();
        for ($level = $this->depth; $level >= 0; $level--) {
            if ($this->cursors[$level]->valid()) {
                return true;
            }
        }
        if ($this->isIterating) {
            $this->endIteration();
        }
        $this->isIterating = false;
        return false;
    }

    #[Tentative]
    public function key(): mixed
    {
        $this->requireConstructed();
        return $this->cursors[$this->depth]->key();
    }

    #[Tentative]
    public function current(): mixed
    {
        $this->requireConstructed();
        return $this->cursors[$this->depth]->current();
    }

    #[Tentative]
    public function next(): void
    {
        $this->requireConstructed();
        $this->moveOn();
    }

    #[Tentative]
    public function getDepth(): int
    {
        $this->requireConstructed();
        return $this->depth;
    }

    #[Tentative]
    public function getSubIterator(?int $level = null): ?RecursiveIterator
    {
        $this->requireConstructed();
        return $this->iterators[$level ?? $this->depth] ?? null;
    }

    #[Tentative]
    public function getInnerIterator(): RecursiveIterator
    {
        $this->requireConstructed();
        return $this->iterators[$this->depth];
    }

    #[Tentative]
    public function beginIteration(): void
    {
    }

    #[Tentative]
    public function endIteration(): void
    {
    }

    #[Tentative]
    public function callHasChildren(): bool
    {
        $this->requireConstructed();
        return (bool) $this->iterators[$this->depth]->hasChildren();
    }

    #[Tentative]
    public function callGetChildren(): ?RecursiveIterator
    {
        $this->requireConstructed();
        $children = $this->iterators[$this->depth]->getChildren();
        return $children instanceof RecursiveIterator ? $children : null;
    }

    #[Tentative]
    public function beginChildren(): void
    {
    }

    #[Tentative]
    public function endChildren(): void
    {
    }

    #[Tentative]
    public function nextElement(): void
    {
    }

    #[Tentative]
    public function setMaxDepth(int $maxDepth = -1): void
    {
        if ($maxDepth < -1) {
            throw new ValueError(__METHOD__ . '(): Argument #1 ($maxDepth) must be greater than or equal to -1');
        }
        $this->maxDepth = min($maxDepth, 0x7fffffff);
    }

    #[Tentative]
    public function getMaxDepth(): int|false
    {
        return $this->maxDepth === -1 ? false : $this->maxDepth;
    }

    #[Hidden] private function unwrap(object $iterator): object
    {
        $inner = $iterator instanceof IteratorAggregate ? $iterator->getIterator() : $iterator;
        return $inner instanceof Traversable ? $inner : throw new LogicException(
            $iterator::class . '::getIterator() must return an object that implements Traversable',
        );
    }

    #[Hidden] private function startWith(object $iterator, int $mode, int $flags): void
    {
        if (!$iterator instanceof RecursiveIterator) {
            throw new InvalidArgumentException(
                'An instance of RecursiveIterator or IteratorAggregate creating it is required',
            );
        }
        $this->iterators = [$iterator];
        $this->cursors = [$this->cursorOf($iterator)];
        $this->steps = ['start'];
        $this->depth = 0;
        $this->maxDepth = -1;
        $this->mode = $mode;
        $this->flags = $flags;
        $this->isIterating = false;
    }

    #[Hidden] private function requireConstructed(): void
    {
        if (!$this->cursors) {
            throw new Error('The ' . static::class . " instance wasn't initialized properly");
        }
    }

    /** Goes to the next element that the mode shows. */
    #[Hidden] private function moveOn(): void
    {
        while (true) {
            $step = $this->steps[$this->depth];
            if ($step === 'show') {
                $this->steps[$this->depth] = $this->mode === self::SELF_FIRST ? 'enter' : 'next';
                $this->nextElement();
                return;
            }
            if ($step === 'enter') {
                $this->enterLevel();
                continue;
            }
            $cursor = $this->cursors[$this->depth];
            if ($step === 'next') {
                try {
                    $cursor->next();
                } catch (Throwable $failure) {
                    $this->tolerate($failure);
                }
            }
            if ($cursor->valid()) {
                if ($this->stopsAtElement()) {
                    return;
                }
            } elseif ($this->depth === 0) {
                return;
            } else {
                $cursor = null;
                try {
                    $this->endChildren();
                } catch (Throwable $failure) {
                    $this->tolerate($failure);
                }
                $this->leaveLevel();
            }
        }
    }

    #[Hidden] private function stopsAtElement(): bool
    {
        $this->steps[$this->depth] = 'next';
        try {
            $hasChildren = $this->callHasChildren();
        } catch (Throwable $failure) {
            $this->tolerate($failure);
            $hasChildren = false;
        }
        if ($hasChildren && ($this->maxDepth === -1 || $this->maxDepth > $this->depth)) {
            if ($this->mode >= self::LEAVES_ONLY && $this->mode <= self::CHILD_FIRST) {
                $this->steps[$this->depth] = $this->mode === self::SELF_FIRST ? 'show' : 'enter';
                return false;
            }
        } elseif ($hasChildren && $this->mode === self::LEAVES_ONLY) {
            return false;
        }
        try {
            $this->nextElement();
        } catch (Throwable $failure) {
            $this->tolerate($failure);
        }
        return true;
    }

    #[Hidden] private function enterLevel(): void
    {
        try {
            $children = $this->callGetChildren();
        } catch (Throwable $failure) {
            $this->tolerate($failure);
            $this->steps[$this->depth] = 'next';
            return;
        }
        if (!$children instanceof RecursiveIterator) {
            throw new UnexpectedValueException(
                'Objects returned by RecursiveIterator::getChildren() must implement RecursiveIterator',
            );
        }
        $cursor = $this->cursorOf($children);
        $this->steps[$this->depth++] = $this->mode === self::CHILD_FIRST ? 'show' : 'next';
        $this->iterators[] = $children;
        $this->cursors[] = $cursor;
        $this->steps[] = 'start';
        $cursor->rewind();
        try {
            $this->beginChildren();
        } catch (Throwable $failure) {
            $this->tolerate($failure);
        }
    }

    #[Hidden] private function leaveLevel(): void
    {
        if ($this->depth > 0) {
            $this->depth--;
            array_pop($this->steps);
            array_pop($this->cursors);
            array_pop($this->iterators);
        }
    }

    #[Hidden] private function tolerate(Throwable $failure): void
    {
        if (!($this->flags & self::CATCH_GET_CHILD)) {
            throw $failure;
        }
    }

    #[Hidden] private function forward(string $name, array $arguments): mixed
    {
        $this->requireConstructed();
        return $this->innerMethod($this->iterators[$this->depth], $name)(...$arguments);
    }

    #[Hidden] private function cursorOf(Traversable $traversable): Iterator;
    #[Hidden] private function innerMethod(?object $inner, string $name): Closure;
}

class RecursiveTreeIterator extends RecursiveIteratorIterator
{
    public const int BYPASS_CURRENT = 4;
    public const int BYPASS_KEY = 8;
    public const int PREFIX_LEFT = 0;
    public const int PREFIX_MID_HAS_NEXT = 1;
    public const int PREFIX_MID_LAST = 2;
    public const int PREFIX_END_HAS_NEXT = 3;
    public const int PREFIX_END_LAST = 4;
    public const int PREFIX_RIGHT = 5;

    #[Hidden] private array $prefixes = ['', '| ', '  ', '|-', '\-', ''];
    #[Hidden] private string $postfix = '';

    public function __construct(
        RecursiveIterator|IteratorAggregate $iterator,
        int $flags = RecursiveTreeIterator::BYPASS_KEY,
        int $cachingIteratorFlags = CachingIterator::CATCH_GET_CHILD,
        int $mode = RecursiveTreeIterator::SELF_FIRST,
    ) {
        $this->startWith(new RecursiveCachingIterator($this->unwrap($iterator), $cachingIteratorFlags), $mode, $flags);
    }

    #[Tentative]
    public function key(): mixed
    {
        $key = parent::key();
        return $this->flags & self::BYPASS_KEY ? $key : self::getPrefix() . $key . $this->postfix;
    }

    #[Tentative]
    public function current(): mixed
    {
        if ($this->flags & self::BYPASS_CURRENT) {
            return parent::current();
        }
        $entry = self::getEntry();
        return self::getPrefix() . $entry . $this->postfix;
    }

    #[Tentative]
    public function getPrefix(): string
    {
        $this->requireConstructed();
        $prefix = $this->prefixes[self::PREFIX_LEFT];
        foreach ($this->iterators as $level => $iterator) {
            $prefix .= $this->prefixes[$level < $this->depth
                ? ($iterator->hasNext() ? self::PREFIX_MID_HAS_NEXT : self::PREFIX_MID_LAST)
                : ($iterator->hasNext() ? self::PREFIX_END_HAS_NEXT : self::PREFIX_END_LAST)];
        }
        return $prefix . $this->prefixes[self::PREFIX_RIGHT];
    }

    #[Tentative]
    public function setPostfix(string $postfix): void
    {
        $this->postfix = $postfix;
    }

    #[Tentative]
    public function setPrefixPart(int $part, string $value): void
    {
        if (!isset($this->prefixes[$part])) {
            throw new ValueError(
                __METHOD__ . '(): Argument #1 ($part) must be a RecursiveTreeIterator::PREFIX_* constant',
            );
        }
        $this->prefixes[$part] = $value;
    }

    #[Tentative]
    public function getEntry(): string
    {
        $entry = parent::current();
        return is_array($entry) ? 'Array' : (string) $entry;
    }

    #[Tentative]
    public function getPostfix(): string
    {
        $this->requireConstructed();
        return $this->postfix;
    }
}
