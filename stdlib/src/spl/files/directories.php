<?php

class DirectoryIterator extends SplFileInfo implements SeekableIterator
{
    #[Hidden] protected ?array $splNames = null;
    #[Hidden] protected int $splIndex = 0;
    #[Hidden] protected int $splFlags = 0;
    #[Hidden] protected string|false $splPattern = false;
    #[Hidden] protected string $splSubPath = '';
    #[Hidden] protected bool $splIsStale = false;

    public function __construct(string $directory) { $this->splOpen($directory, 0, __METHOD__); }

    #[Tentative]
    public function getFilename(): string { return basename($this->names()[$this->splIndex] ?? ''); }

    #[Tentative]
    public function getExtension(): string { return pathinfo(self::getFilename(), PATHINFO_EXTENSION); }

    #[Tentative]
    public function getBasename(string $suffix = ""): string { return basename(self::getFilename(), $suffix); }

    #[Tentative]
    public function isDot(): bool { return in_array(self::getFilename(), ['.', '..'], true); }

    #[Tentative]
    public function rewind(): void
    {
        $this->names();
        if ($this->splIsStale && $this->splPattern === false && is_dir($this->splDirectory)) {
            $this->list($this->splDirectory, __METHOD__);
        }
        $this->moveTo(0);
    }

    #[Tentative]
    public function valid(): bool { return isset($this->names()[$this->splIndex]); }

    #[Tentative]
    public function key(): mixed
    {
        $this->names();
        return $this->splIndex;
    }

    #[Tentative]
    public function current(): mixed
    {
        $this->names();
        return $this;
    }

    #[Tentative]
    public function next(): void
    {
        $this->splIsStale = true;
        $this->moveTo($this->splIndex + 1);
    }

    #[Tentative]
    public function seek(int $offset): void
    {
        $this->names();
        if ($this->splIndex > $offset) {
            $this->rewind();
        }
        while ($this->splIndex < $offset) {
            $this->valid() ? $this->next() : throw new OutOfBoundsException("Seek position $offset is out of range");
        }
    }

    public function __toString(): string { return self::getFilename(); }

    protected function splName(): string
    {
        $this->names();
        return $this->splPathname ?? ($this->splPattern === false ? "$this->splDirectory/" : '');
    }

    protected function splDetails(): array
    {
        return [
            "\0DirectoryIterator\0glob" => $this->splPattern,
            "\0RecursiveDirectoryIterator\0subPathName" => $this->splSubPath,
        ];
    }

    protected function splOpen(string $directory, int $flags, string $caller): void
    {
        if ($directory === '' || str_contains($directory, "\0")) {
            $rule = $directory === '' ? 'must not be empty' : 'must not contain any null bytes';
            throw new ValueError("$caller(): Argument #1 (\$directory) $rule");
        }
        if (isset($this->splNames)) {
            throw new Error('Directory object is already initialized');
        }
        $this->splFlags = $flags;
        if (str_starts_with($directory, 'glob://')) {
            $this->splPattern = $directory;
            $this->splNames = glob(substr($directory, strlen('glob://'))) ?: [];
        } else {
            $this->list($directory, $caller);
            $this->splDirectory = strlen($directory) > 1 && $directory[-1] === '/'
                ? substr($directory, 0, -1)
                : $directory;
        }
        $this->moveTo(0);
    }

    private function list(string $directory, string $caller): void
    {
        $names = self::readNames($directory, $caller);
        $this->splNames = $this->splFlags & FilesystemIterator::SKIP_DOTS
            ? array_values(array_diff($names, ['.', '..']))
            : $names;
        $this->splIsStale = false;
    }

    private function names(): array { return $this->splNames ?? throw new Error('Object not initialized'); }

    private function moveTo(int $index): void
    {
        $name = $this->names()[$this->splIndex = $index] ?? null;
        if ($this->splPattern === false) {
            $this->splPathname = isset($name) ? "$this->splDirectory/$name" : null;
        } else {
            $this->splPathname = $name;
            $this->splDirectory = substr($name ?? '', 0, (int) strrpos($name ?? '', '/'));
        }
    }

    private static function readNames(string $directory, string $caller): array;
}

class FilesystemIterator extends DirectoryIterator
{
    public const int CURRENT_MODE_MASK = 240;
    public const int CURRENT_AS_PATHNAME = 32;
    public const int CURRENT_AS_FILEINFO = 0;
    public const int CURRENT_AS_SELF = 16;
    public const int KEY_MODE_MASK = 3840;
    public const int KEY_AS_PATHNAME = 0;
    public const int FOLLOW_SYMLINKS = 16384;
    public const int KEY_AS_FILENAME = 256;
    public const int NEW_CURRENT_AND_KEY = 256;
    public const int OTHER_MODE_MASK = 28672;
    public const int SKIP_DOTS = 4096;
    public const int UNIX_PATHS = 8192;

    public function __construct(
        string $directory,
        int $flags = FilesystemIterator::KEY_AS_PATHNAME | FilesystemIterator::CURRENT_AS_FILEINFO
            | FilesystemIterator::SKIP_DOTS,
    ) {
        $this->splOpen($directory, $flags, __METHOD__);
    }

    #[Tentative]
    public function rewind(): void { parent::rewind(); }

    #[Tentative]
    public function key(): string
    {
        return $this->splFlags & self::KEY_AS_FILENAME ? parent::getFilename() : $this->splName();
    }

    #[Tentative]
    public function current(): string|SplFileInfo|FilesystemIterator
    {
        return match (true) {
            (bool) ($this->splFlags & self::CURRENT_AS_PATHNAME) => $this->splName(),
            (bool) ($this->splFlags & self::CURRENT_MODE_MASK) => $this,
            default => parent::valid() ? parent::getFileInfo() : throw new RuntimeException('Could not open file'),
        };
    }

    #[Tentative]
    public function getFlags(): int
    {
        return $this->splFlags & (self::KEY_MODE_MASK | self::CURRENT_MODE_MASK | self::OTHER_MODE_MASK);
    }

    #[Tentative]
    public function setFlags(int $flags): void
    {
        if ($flags & ~$this->splFlags & self::SKIP_DOTS && isset($this->splNames)) {
            // The current entry stays, and a rewind reads the directory again.
            $later = array_diff(array_splice($this->splNames, $this->splIndex + 1), ['.', '..']);
            array_push($this->splNames, ...$later);
        }
        $this->splFlags = $flags;
        $this->splIsStale = true;
    }
}

class RecursiveDirectoryIterator extends FilesystemIterator implements RecursiveIterator
{
    public function __construct(
        string $directory,
        int $flags = FilesystemIterator::KEY_AS_PATHNAME | FilesystemIterator::CURRENT_AS_FILEINFO,
    ) {
        $this->splOpen($directory, $flags, __METHOD__);
    }

    #[Tentative]
    public function hasChildren(bool $allowLinks = false): bool
    {
        return parent::valid() && !parent::isDot() && is_dir($this->splPathname)
            && ($allowLinks || $this->splFlags & self::FOLLOW_SYMLINKS || !is_link($this->splPathname));
    }

    #[Tentative]
    public function getChildren(): RecursiveDirectoryIterator
    {
        $children = $this->splInherit(new static($this->splName(), $this->splFlags));
        $children->splSubPath = self::getSubPathname();
        return $children;
    }

    #[Tentative]
    public function getSubPath(): string { return $this->splSubPath; }

    #[Tentative]
    public function getSubPathname(): string
    {
        return ($this->splSubPath === '' ? '' : "$this->splSubPath/") . parent::getFilename();
    }
}

#[NotCloneable]
class GlobIterator extends FilesystemIterator implements Countable
{
    public function __construct(
        string $pattern,
        int $flags = FilesystemIterator::KEY_AS_PATHNAME | FilesystemIterator::CURRENT_AS_FILEINFO,
    ) {
        $this->splOpen(str_starts_with($pattern, 'glob://') ? $pattern : "glob://$pattern", $flags, __METHOD__);
    }

    #[Tentative]
    public function count(): int
    {
        return count($this->splNames ?? throw new Error('GlobIterator is not initialized'));
    }
}
