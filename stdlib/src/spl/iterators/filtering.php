<?php

abstract class FilterIterator extends IteratorIterator
{
    #[Tentative]
    abstract public function accept(): bool;

    public function __construct(Iterator $iterator)
    {
        $this->wrap(self::class, $iterator);
    }

    #[Tentative]
    public function rewind(): void
    {
        $this->restart();
        $this->findAccepted();
    }

    #[Tentative]
    public function next(): void
    {
        $this->advance();
        $this->findAccepted();
    }

    #[Hidden] private function findAccepted(): void
    {
        while ($this->fetchEntry() && !$this->accept()) {
            $this->cursor->next();
            $this->dropEntry();
        }
    }

    #[Hidden] private function innerHasChildren(): bool
    {
        $this->requireConstructed();
        return (bool) $this->inner->hasChildren();
    }

    #[Hidden] private function innerChildren(): mixed
    {
        $this->requireConstructed();
        return $this->inner->getChildren();
    }
}

class CallbackFilterIterator extends FilterIterator
{
    #[Hidden] private Closure $callback;

    public function __construct(Iterator $iterator, callable $callback)
    {
        $this->wrap(self::class, $iterator);
        $this->callback = $this->closureOf($callback);
    }

    #[Tentative]
    public function accept(): bool
    {
        $this->requireConstructed();
        return $this->hasEntry && call_user_func($this->callback, $this->entryValue, $this->entryKey, $this->inner);
    }

    #[Hidden] private function closureOf(callable $callback): Closure;
}

abstract class RecursiveFilterIterator extends FilterIterator implements RecursiveIterator
{
    public function __construct(RecursiveIterator $iterator)
    {
        $this->wrap(self::class, $iterator);
    }

    #[Tentative]
    public function hasChildren(): bool
    {
        return $this->innerHasChildren();
    }

    #[Tentative]
    public function getChildren(): ?RecursiveFilterIterator
    {
        $children = $this->innerChildren();
        return new static($children);
    }
}

class RecursiveCallbackFilterIterator extends CallbackFilterIterator implements RecursiveIterator
{
    public function __construct(RecursiveIterator $iterator, callable $callback)
    {
        $this->wrap(self::class, $iterator);
        $this->callback = $this->closureOf($callback);
    }

    #[Tentative]
    public function hasChildren(): bool
    {
        return $this->innerHasChildren();
    }

    #[Tentative]
    public function getChildren(): RecursiveCallbackFilterIterator
    {
        $children = $this->innerChildren();
        return new static($children, $this->callback);
    }
}

class ParentIterator extends RecursiveFilterIterator
{
    public function __construct(RecursiveIterator $iterator)
    {
        $this->wrap(self::class, $iterator);
    }

    #[Tentative]
    public function accept(): bool
    {
        return $this->innerHasChildren();
    }
}

class RegexIterator extends FilterIterator
{
    public const int USE_KEY = 1;
    public const int INVERT_MATCH = 2;
    public const int MATCH = 0;
    public const int GET_MATCH = 1;
    public const int ALL_MATCHES = 2;
    public const int SPLIT = 3;
    public const int REPLACE = 4;

    public ?string $replacement = null;
    #[Hidden] private string $pattern = '';
    #[Hidden] private int $mode = 0;
    #[Hidden] private int $flags = 0;
    #[Hidden] private int $pregFlags = 0;

    public function __construct(
        Iterator $iterator,
        string $pattern,
        int $mode = RegexIterator::MATCH,
        int $flags = 0,
        int $pregFlags = 0,
    ) {
        $this->mode = $this->checkMode($mode, __METHOD__ . '(): Argument #3');
        set_error_handler(static function (int $level, string $message): never {
            throw new InvalidArgumentException(str_replace('preg_match', 'RegexIterator::__construct', $message));
        });
        try {
            preg_match($pattern, '');
        } finally {
            restore_error_handler();
        }
        $this->wrap(self::class, $iterator);
        $this->pattern = $pattern;
        $this->flags = $flags;
        $this->pregFlags = $pregFlags;
    }

    #[Tentative]
    public function accept(): bool
    {
        $this->requireConstructed();
        $usesKey = $this->flags & self::USE_KEY;
        if (!$this->hasEntry || !$usesKey && is_array($this->entryValue)) {
            return false;
        }
        $subject = (string) ($usesKey ? $this->entryKey : $this->entryValue);
        switch ($this->mode) {
            case self::MATCH:
                $count = preg_match($this->pattern, $subject);
                break;
            case self::GET_MATCH:
                $count = preg_match($this->pattern, $subject, $matches, $this->pregFlags);
                $this->entryValue = $matches;
                break;
            case self::ALL_MATCHES:
                $count = preg_match_all($this->pattern, $subject, $matches, $this->pregFlags);
                $this->entryValue = $matches;
                break;
            case self::SPLIT:
                $this->entryValue = preg_split($this->pattern, $subject, -1, $this->pregFlags);
                $count = count($this->entryValue ?: []) - 1;
                break;
            default:
                $replaced = preg_replace($this->pattern, (string) $this->replacement, $subject, -1, $count);
                $usesKey ? $this->entryKey = $replaced : $this->entryValue = $replaced;
        }
        return $count > 0 xor $this->flags & self::INVERT_MATCH;
    }

    #[Tentative]
    public function getMode(): int
    {
        $this->requireConstructed();
        return $this->mode;
    }

    #[Tentative]
    public function setMode(int $mode): void
    {
        $this->mode = $this->checkMode($mode, __METHOD__ . '(): Argument #1');
        $this->requireConstructed();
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
        $this->flags = $flags;
    }

    #[Tentative]
    public function getRegex(): string
    {
        $this->requireConstructed();
        return $this->pattern;
    }

    #[Tentative]
    public function getPregFlags(): int
    {
        $this->requireConstructed();
        return $this->pregFlags;
    }

    #[Tentative]
    public function setPregFlags(int $pregFlags): void
    {
        $this->requireConstructed();
        $this->pregFlags = $pregFlags;
    }

    #[Hidden] private function checkMode(int $mode, string $argument): int
    {
        return $mode >= self::MATCH && $mode <= self::REPLACE ? $mode : throw new ValueError(
            "$argument (\$mode) must be RegexIterator::MATCH, RegexIterator::GET_MATCH, RegexIterator::ALL_MATCHES, "
                . 'RegexIterator::SPLIT, or RegexIterator::REPLACE',
        );
    }
}

class RecursiveRegexIterator extends RegexIterator implements RecursiveIterator
{
    public function __construct(
        RecursiveIterator $iterator,
        string $pattern,
        int $mode = RecursiveRegexIterator::MATCH,
        int $flags = 0,
        int $pregFlags = 0,
    ) {
        $this->checkMode($mode, __METHOD__ . '(): Argument #3');
        parent::__construct($iterator, $pattern, $mode, $flags, $pregFlags);
    }

    #[Tentative]
    public function accept(): bool
    {
        return is_array($this->entryValue) ? $this->entryValue !== [] : parent::accept();
    }

    #[Tentative]
    public function hasChildren(): bool
    {
        return $this->innerHasChildren();
    }

    #[Tentative]
    public function getChildren(): RecursiveRegexIterator
    {
        $children = $this->innerChildren();
        return new static($children, $this->pattern, $this->mode, $this->flags, $this->pregFlags);
    }
}
