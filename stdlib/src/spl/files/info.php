<?php

#[NotSerializable]
class SplFileInfo implements Stringable
{
    #[Hidden] protected ?string $splPathname = null;
    #[Hidden] protected string $splDirectory = '';
    #[Hidden] protected string $splInfoClass = SplFileInfo::class;
    #[Hidden] protected string $splFileClass = SplFileObject::class;

    public function __construct(string $filename)
    {
        if (str_contains($filename, "\0")) {
            throw new ValueError('SplFileInfo::__construct(): Argument #1 ($filename) must not contain any null bytes');
        }
        $this->splPathname = rtrim($filename, '/') === '' ? substr($filename, 0, 1) : rtrim($filename, '/');
        $this->splDirectory = substr($this->splPathname, 0, (int) strrpos($this->splPathname, '/'));
    }

    #[Tentative]
    public function getPath(): string { return $this->splDirectory; }

    #[Tentative]
    public function getFilename(): string
    {
        return $this->splDirectory === ''
            ? $this->splName()
            : substr($this->splName(), strlen($this->splDirectory) + 1);
    }

    #[Tentative]
    public function getExtension(): string { return pathinfo(self::getFilename(), PATHINFO_EXTENSION); }

    #[Tentative]
    public function getBasename(string $suffix = ""): string { return basename(self::getFilename(), $suffix); }

    #[Tentative]
    public function getPathname(): string { return $this->splPathname ?? ''; }

    #[Tentative]
    public function getPerms(): int|false { return fileperms($this->splExisting(__METHOD__)); }

    #[Tentative]
    public function getInode(): int|false { return fileinode($this->splExisting(__METHOD__)); }

    #[Tentative]
    public function getSize(): int|false { return filesize($this->splExisting(__METHOD__)); }

    #[Tentative]
    public function getOwner(): int|false { return fileowner($this->splExisting(__METHOD__)); }

    #[Tentative]
    public function getGroup(): int|false { return filegroup($this->splExisting(__METHOD__)); }

    #[Tentative]
    public function getATime(): int|false { return fileatime($this->splExisting(__METHOD__)); }

    #[Tentative]
    public function getMTime(): int|false { return filemtime($this->splExisting(__METHOD__)); }

    #[Tentative]
    public function getCTime(): int|false { return filectime($this->splExisting(__METHOD__)); }

    #[Tentative]
    public function getType(): string|false
    {
        $name = $this->splName();
        return $name === '' || is_link($name) || file_exists($name)
            ? filetype($name)
            : throw new RuntimeException("SplFileInfo::getType(): Lstat failed for $name");
    }

    #[Tentative]
    public function isWritable(): bool { return is_writable($this->splName()); }

    #[Tentative]
    public function isReadable(): bool { return is_readable($this->splName()); }

    #[Tentative]
    public function isExecutable(): bool { return is_executable($this->splName()); }

    #[Tentative]
    public function isFile(): bool { return is_file($this->splName()); }

    #[Tentative]
    public function isDir(): bool { return is_dir($this->splName()); }

    #[Tentative]
    public function isLink(): bool { return is_link($this->splName()); }

    #[Tentative]
    public function getLinkTarget(): string|false
    {
        $name = $this->splName();
        if (!is_link($name)) {
            $reason = file_exists($name) ? 'Invalid argument' : 'No such file or directory';
            throw new RuntimeException("Unable to read link $name, error: $reason");
        }
        return readlink($name);
    }

    #[Tentative]
    public function getRealPath(): string|false
    {
        return isset($this->splPathname) ? realpath($this->splPathname) : false;
    }

    #[Tentative]
    public function getFileInfo(?string $class = null): SplFileInfo
    {
        $class = self::derived($class ?? $this->splInfoClass, self::class, __METHOD__, ' or null');
        return $this->splInherit(new $class($this->splName()));
    }

    #[Tentative]
    public function getPathInfo(?string $class = null): ?SplFileInfo
    {
        $class = self::derived($class ?? $this->splInfoClass, self::class, __METHOD__, '');
        return self::getPathname() === '' ? null : $this->splInherit(new $class(dirname($this->splPathname)));
    }

    #[Tentative]
    public function openFile(string $mode = "r", bool $useIncludePath = false, $context = null): SplFileObject
    {
        return $this->splInherit(new $this->splFileClass($this->splName(), $mode, $useIncludePath, $context));
    }

    #[Tentative]
    public function setFileClass(string $class = SplFileObject::class): void
    {
        $this->splFileClass = self::derived($class, SplFileObject::class, __METHOD__, '');
    }

    #[Tentative]
    public function setInfoClass(string $class = SplFileInfo::class): void
    {
        $this->splInfoClass = self::derived($class, self::class, __METHOD__, '');
    }

    public function __toString(): string { return $this->splPathname ?? ''; }

    #[Tentative]
    public function __debugInfo(): array
    {
        $shown = get_mangled_object_vars($this);
        $shown["\0SplFileInfo\0pathName"] = $this->splPathname ?? false;
        if (isset($this->splPathname)) {
            $shown["\0SplFileInfo\0fileName"] = self::getFilename();
        }
        return $shown + $this->splDetails();
    }

    protected function splDetails(): array { return []; }

    protected function splName(): string { return $this->splPathname ?? throw new Error('Object not initialized'); }

    protected function splInherit(SplFileInfo $other): SplFileInfo
    {
        $other->splInfoClass = $this->splInfoClass;
        $other->splFileClass = $this->splFileClass;
        return $other;
    }

    private function splExisting(string $caller): string
    {
        $name = $this->splName();
        return $name === '' || file_exists($name)
            ? $name
            : throw new RuntimeException("$caller(): stat failed for $name");
    }

    private static function derived(string $class, string $base, string $caller, string $alternative): string
    {
        return is_a($class, $base, true) ? $class : throw new TypeError(
            "$caller(): Argument #1 (\$class) must be a class name derived from $base$alternative, $class given"
        );
    }
}
