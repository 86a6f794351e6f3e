<?php

class MultipleIterator implements Iterator
{
    public const int MIT_NEED_ANY = 0;
    public const int MIT_NEED_ALL = 1;
    public const int MIT_KEYS_NUMERIC = 0;
    public const int MIT_KEYS_ASSOC = 2;

    /** `['obj' => $iterator, 'inf' => $info]`, by the iterator's id. */
    #[Hidden] private array $attached = [];
    #[Hidden] private int $flags = 0;

    public function __construct(int $flags = MultipleIterator::MIT_NEED_ALL | MultipleIterator::MIT_KEYS_NUMERIC)
    {
        $this->flags = $flags;
    }

    #[Tentative]
    public function getFlags(): int
    {
        return $this->flags;
    }

    #[Tentative]
    public function setFlags(int $flags): void
    {
        $this->flags = $flags;
    }

    #[Tentative]
    public function attachIterator(Iterator $iterator, string|int|null $info = null): void
    {
        if ($info !== null && in_array($info, array_column($this->attached, 'inf'), true)) {
            throw new InvalidArgumentException('Key duplication error');
        }
        $this->attached[spl_object_id($iterator)] = ['obj' => $iterator, 'inf' => $info];
    }

    #[Tentative]
    public function detachIterator(Iterator $iterator): void
    {
        unset($this->attached[spl_object_id($iterator)]);
    }

    #[Tentative]
    public function containsIterator(Iterator $iterator): bool
    {
        return isset($this->attached[spl_object_id($iterator)]);
    }

    #[Tentative]
    public function countIterators(): int
    {
        return count($this->attached);
    }

    #[Tentative]
    public function rewind(): void
    {
        foreach ($this->attached as ['obj' => $iterator]) {
            $iterator->rewind();
        }
    }

    #[Tentative]
    public function valid(): bool
    {
        $needsAll = ($this->flags & self::MIT_NEED_ALL) !== 0;
        foreach ($this->attached as ['obj' => $iterator]) {
            if (($iterator->valid() === true) !== $needsAll) {
                return !$needsAll;
            }
        }
        return $needsAll && $this->attached;
    }

    #[Tentative]
    public function key(): array
    {
        return $this->gather('key');
    }

    #[Tentative]
    public function current(): array
    {
        return $this->gather('current');
    }

    #[Tentative]
    public function next(): void
    {
        foreach ($this->attached as ['obj' => $iterator]) {
            $iterator->next();
        }
    }

    #[Tentative]
    public function __debugInfo(): array
    {
        return get_mangled_object_vars($this) + ["\0SplObjectStorage\0storage" => array_values($this->attached)];
    }

    #[Hidden] private function gather(string $method): array
    {
        if (!$this->attached) {
            throw new RuntimeException("Called $method() on an invalid iterator");
        }
        $results = [];
        foreach ($this->attached as ['obj' => $iterator, 'inf' => $info]) {
            $result = null;
            if ($iterator->valid() === true) {
                $result = $iterator->$method();
            } elseif ($this->flags & self::MIT_NEED_ALL) {
                throw new RuntimeException("Called $method() with non valid sub iterator");
            }
            if ($this->flags & self::MIT_KEYS_ASSOC) {
                $results[$info ?? throw new InvalidArgumentException('Sub-Iterator is associated with NULL')] = $result;
            } else {
                $results[] = $result;
            }
        }
        return $results;
    }
}
