<?php

/** Keeps its inner iterator one element ahead. */
class CachingIterator extends IteratorIterator implements ArrayAccess, Countable
{
    public const int CALL_TOSTRING = 1;
    public const int CATCH_GET_CHILD = 16;
    public const int TOSTRING_USE_KEY = 2;
    public const int TOSTRING_USE_CURRENT = 4;
    public const int TOSTRING_USE_INNER = 8;
    public const int FULL_CACHE = 256;

    #[Hidden] private int $flags = 0;
    #[Hidden] private array $cache = [];
    #[Hidden] private string $text = '';
    #[Hidden] private bool $isValid = false;

    public function __construct(Iterator $iterator, int $flags = CachingIterator::CALL_TOSTRING)
    {
        $this->flags = $this->checkFlags($flags, __METHOD__ . '(): Argument #2');
        $this->wrap(self::class, $iterator);
    }

    #[Tentative]
    public function rewind(): void
    {
        $this->restart();
        $this->cache = [];
        self::next();
    }

    #[Tentative]
    public function valid(): bool
    {
        $this->requireConstructed();
        return $this->isValid;
    }

    #[Tentative]
    public function next(): void
    {
        $this->dropEntry();
        $this->text = '';
        $this->isValid = false;
        $this->isValid = $this->fetchEntry();
        if ($this->isValid && $this->flags & self::FULL_CACHE) {
            $this->cache[$this->entryKey] = $this->entryValue;
        }
        if ($this instanceof RecursiveCachingIterator) {
            $this->fetchChildren();
        }
        if (!$this->isValid) {
            return;
        }
        if ($this->flags & (self::TOSTRING_USE_INNER | self::CALL_TOSTRING)) {
            $this->text = (string) ($this->flags & self::TOSTRING_USE_INNER ? $this->inner : $this->entryValue);
        }
        $this->cursor->next();
    }

    #[Tentative]
    public function hasNext(): bool
    {
        $this->requireConstructed();
        return (bool) $this->cursor->valid();
    }

    public function __toString(): string
    {
        $this->requireConstructed();
        return match (true) {
            ($this->flags & self::TOSTRING_USE_KEY) !== 0 => (string) $this->entryKey,
            ($this->flags & self::TOSTRING_USE_CURRENT) !== 0 => (string) $this->entryValue,
            ($this->flags & (self::CALL_TOSTRING | self::TOSTRING_USE_INNER)) !== 0 => $this->text,
            default => throw new BadMethodCallException(
                static::class . ' does not fetch string value (see CachingIterator::__construct)',
            ),
        };
    }

    #[Tentative]
    public function getFlags(): int
    {
        $this->requireConstructed();
        return $this->flags;
    }

    #[Tentative]
    public function setFlags(int $flags): void
    {
        $this->requireConstructed();
        $flags = $this->checkFlags($flags, __METHOD__ . '(): Argument #1');
        if ($this->flags & ~$flags & self::CALL_TOSTRING) {
            throw new InvalidArgumentException('Unsetting flag CALL_TO_STRING is not possible');
        }
        if ($this->flags & ~$flags & self::TOSTRING_USE_INNER) {
            throw new InvalidArgumentException('Unsetting flag TOSTRING_USE_INNER is not possible');
        }
        if ($flags & ~$this->flags & self::FULL_CACHE) {
            $this->cache = [];
        }
        $this->flags = $flags;
    }

    #[Tentative]
    public function offsetGet($key): mixed
    {
        $key = $this->cacheKey($key, __METHOD__);
        return $this->cache[$key];
    }

    #[Tentative]
    public function offsetSet($key, mixed $value): void
    {
        $key = $this->cacheKey($key, __METHOD__);
        $this->cache[$key] = $value;
    }

    #[Tentative]
    public function offsetUnset($key): void
    {
        $key = $this->cacheKey($key, __METHOD__);
        unset($this->cache[$key]);
    }

    #[Tentative]
    public function offsetExists($key): bool
    {
        $key = $this->cacheKey($key, __METHOD__);
        return isset($this->cache[$key]);
    }

    #[Tentative]
    public function getCache(): array
    {
        $this->requireCache();
        return $this->cache;
    }

    #[Tentative]
    public function count(): int
    {
        $this->requireCache();
        return count($this->cache);
    }

    #[Hidden] private function checkFlags(int $flags, string $argument): int
    {
        $conversions = $flags
            & (self::CALL_TOSTRING | self::TOSTRING_USE_KEY | self::TOSTRING_USE_CURRENT | self::TOSTRING_USE_INNER);
        return ($conversions & ($conversions - 1)) === 0 ? $flags & 0xffff : throw new ValueError(
            "$argument (\$flags) must contain only one of CachingIterator::CALL_TOSTRING, "
                . 'CachingIterator::TOSTRING_USE_KEY, CachingIterator::TOSTRING_USE_CURRENT, '
                . 'or CachingIterator::TOSTRING_USE_INNER',
        );
    }

    #[Hidden] private function requireCache(): void
    {
        $this->requireConstructed();
        if (!($this->flags & self::FULL_CACHE)) {
            throw new BadMethodCallException(
                static::class . ' does not use a full cache (see CachingIterator::__construct)',
            );
        }
    }

    #[Hidden] private function cacheKey(mixed $key, string $method): string
    {
        if (!is_scalar($key) && $key !== null && !$key instanceof Stringable) {
            $type = get_debug_type($key);
            throw new TypeError("$method(): Argument #1 (\$key) must be of type string, $type given");
        }
        $this->requireCache();
        return (string) $key;
    }
}

class RecursiveCachingIterator extends CachingIterator implements RecursiveIterator
{
    #[Hidden] private ?RecursiveCachingIterator $children = null;

    public function __construct(Iterator $iterator, int $flags = RecursiveCachingIterator::CALL_TOSTRING)
    {
        if (!$iterator instanceof RecursiveIterator) {
            $given = $iterator::class;
            throw new TypeError(
                __METHOD__ . "(): Argument #1 (\$iterator) must be of type RecursiveIterator, $given given",
            );
        }
        $this->flags = $this->checkFlags($flags, __METHOD__ . '(): Argument #2');
        $this->wrap(self::class, $iterator);
    }

    #[Tentative]
    public function hasChildren(): bool
    {
        $this->requireConstructed();
        return $this->children !== null;
    }

    #[Tentative]
    public function getChildren(): ?RecursiveCachingIterator
    {
        $this->requireConstructed();
        return $this->children;
    }

    #[Hidden] private function fetchChildren(): void
    {
        $this->children = null;
        try {
            if (!$this->isValid || !$this->inner->hasChildren()) {
                return;
            }
            $children = $this->inner->getChildren();
        } catch (Throwable $failure) {
            if ($this->flags & self::CATCH_GET_CHILD) {
                return;
            }
            throw $failure;
        }
        $this->children = new self($children, $this->flags);
    }
}
