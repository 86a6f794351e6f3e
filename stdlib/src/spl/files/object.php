<?php

#[NotCloneable]
class SplFileObject extends SplFileInfo implements RecursiveIterator, SeekableIterator
{
    public const int DROP_NEW_LINE = 1;
    public const int READ_AHEAD = 2;
    public const int SKIP_EMPTY = 4;
    public const int READ_CSV = 8;

    #[Hidden] private mixed $stream = null;
    #[Hidden] private string $mode = '';
    #[Hidden] private int $flags = 0;
    #[Hidden] private int $longestLine = 0;
    #[Hidden] private string|array|null $line = null;
    #[Hidden] private int $lineNumber = 0;
    #[Hidden] private array $dialect = [',', '"', '\\'];

    public function __construct(string $filename, string $mode = "r", bool $useIncludePath = false, $context = null)
    {
        if ($this->stream) {
            throw new Error('Cannot call constructor twice');
        }
        if ($context !== null && !is_resource($context)) {
            $given = get_debug_type($context);
            throw new TypeError(
                __METHOD__ . "(): Argument #4 (\$context) must be of type resource or null, $given given"
            );
        }
        $this->stream = self::openStream($filename, $mode, $useIncludePath, __METHOD__);
        $this->mode = $mode;
        parent::__construct($useIncludePath ? stream_resolve_include_path($filename) ?: $filename : $filename);
    }

    #[Tentative]
    public function rewind(): void
    {
        if (!rewind($this->stream())) {
            throw new RuntimeException("Cannot rewind file $this->splPathname");
        }
        $this->line = null;
        $this->lineNumber = 0;
        if ($this->flags & self::READ_AHEAD) {
            $this->advance();
        }
    }

    #[Tentative]
    public function eof(): bool { return feof($this->stream()); }

    #[Tentative]
    public function valid(): bool
    {
        return $this->flags & self::READ_AHEAD ? isset($this->line) : !feof($this->stream());
    }

    #[Tentative]
    public function fgets(): string
    {
        $this->line = $this->readLine(true) ?? throw new RuntimeException("Cannot read from file $this->splPathname");
        $this->lineNumber++;
        return $this->line;
    }

    #[Tentative]
    public function fread(int $length): string|false
    {
        return $length > 0
            ? fread($this->stream(), $length)
            : throw new ValueError('SplFileObject::fread(): Argument #1 ($length) must be greater than 0');
    }

    #[Tentative]
    public function fgetcsv(string $separator = ",", string $enclosure = "\"", string $escape = "\\"): array|false
    {
        $dialect = $this->dialect(array_slice([$separator, $enclosure, $escape], 0, func_num_args()), __METHOD__, 1);
        return $this->readRecord($dialect) ? $this->line : false;
    }

    #[Tentative]
    public function fputcsv(
        array $fields,
        string $separator = ",",
        string $enclosure = "\"",
        string $escape = "\\",
        string $eol = "\n",
    ): int|false {
        $given = array_slice([$separator, $enclosure, $escape], 0, func_num_args() - 1);
        $dialect = $this->dialect($given, __METHOD__, 2);
        return fputcsv($this->stream(), $fields, $dialect[0], $dialect[1], $dialect[2], $eol);
    }

    #[Tentative]
    public function setCsvControl(string $separator = ",", string $enclosure = "\"", string $escape = "\\"): void
    {
        $this->dialect = $this->dialect([$separator, $enclosure, $escape], __METHOD__, 1);
    }

    #[Tentative]
    public function getCsvControl(): array { return $this->dialect; }

    #[Tentative]
    public function flock(int $operation, &$wouldBlock = null): bool
    {
        return $operation & LOCK_UN ? flock($this->stream(), $operation, $wouldBlock) : throw new ValueError(
            'SplFileObject::flock(): Argument #1 ($operation) must be one of LOCK_SH, LOCK_EX, or LOCK_UN'
        );
    }

    #[Tentative]
    public function fflush(): bool { return fflush($this->stream()); }

    #[Tentative]
    public function ftell(): int|false { return ftell($this->stream()); }

    #[Tentative]
    public function fseek(int $offset, int $whence = SEEK_SET): int
    {
        $this->line = null;
        return fseek($this->stream(), $offset, $whence);
    }

    #[Tentative]
    public function fgetc(): string|false
    {
        $this->line = null;
        $byte = fgetc($this->stream());
        $this->lineNumber += (int) ($byte === "\n");
        return $byte;
    }

    #[Tentative]
    public function fpassthru(): int { return fpassthru($this->stream()); }

    #[Tentative]
    public function fscanf(string $format, mixed &...$vars): array|int|null
    {
        $this->lineNumber += (int) isset($this->line);
        $this->line = $this->readLine(true) ?? throw new RuntimeException("Cannot read from file $this->splPathname");
        return sscanf($this->line, $format, ...$vars);
    }

    #[Tentative]
    public function fwrite(string $data, ?int $length = null): int|false
    {
        return fwrite($this->stream(), $data, $length);
    }

    #[Tentative]
    public function fstat(): array { return fstat($this->stream()); }

    #[Tentative]
    public function ftruncate(int $size): bool { return $size >= 0 && ftruncate($this->stream(), $size); }

    #[Tentative]
    public function current(): string|array|false
    {
        return isset($this->line) || $this->advance() ? $this->line : false;
    }

    #[Tentative]
    public function key(): int { return $this->lineNumber; }

    #[Tentative]
    public function next(): void
    {
        $this->line = null;
        if ($this->flags & self::READ_AHEAD) {
            $this->advance();
        }
        $this->lineNumber++;
    }

    #[Tentative]
    public function setFlags(int $flags): void { $this->flags = $flags; }

    #[Tentative]
    public function getFlags(): int { return $this->flags & 15; }

    #[Tentative]
    public function setMaxLineLen(int $maxLength): void
    {
        $this->longestLine = $maxLength >= 0 ? $maxLength : throw new ValueError(
            'SplFileObject::setMaxLineLen(): Argument #1 ($maxLength) must be greater than or equal to 0'
        );
    }

    #[Tentative]
    public function getMaxLineLen(): int { return $this->longestLine; }

    #[Tentative]
    public function hasChildren(): false { return false; }

    #[Tentative]
    public function getChildren(): null { return null; }

    #[Tentative]
    public function seek(int $line): void
    {
        if ($line < 0) {
            throw new ValueError('SplFileObject::seek(): Argument #1 ($line) must be greater than or equal to 0');
        }
        self::rewind();
        for ($passed = 0; $passed < $line; $passed++) {
            if (!$this->advance()) {
                return;
            }
        }
        if ($line > 0 && !($this->flags & self::READ_AHEAD)) {
            $this->lineNumber++;
            $this->line = null;
        }
    }

    #[Tentative]
    public function getCurrentLine(): string { return self::fgets(); }

    public function __toString(): string
    {
        return is_string($this->line)
            ? $this->line
            : $this->line = $this->readLine(true)
                ?? throw new RuntimeException("Cannot read from file $this->splPathname");
    }

    protected function splDetails(): array
    {
        return [
            "\0SplFileObject\0openMode" => $this->mode,
            "\0SplFileObject\0delimiter" => $this->dialect[0],
            "\0SplFileObject\0enclosure" => $this->dialect[1],
        ];
    }

    private function stream(): mixed
    {
        return $this->stream
            ?? throw new Error('The parent constructor was not called: the object is in an invalid state');
    }

    /** Checks the given parts of a dialect, of which the first is the argument with this number, and adds the rest. */
    private function dialect(array $given, string $caller, int $first): array
    {
        foreach ($given as $index => $text) {
            if (strlen($text) > 1 || $text === '' && $index < 2) {
                $name = ['separator', 'enclosure', 'escape'][$index];
                $allowed = $index < 2 ? 'a single character' : 'empty or a single character';
                throw new ValueError("$caller(): Argument #" . $first + $index . " (\$$name) must be $allowed");
            }
        }
        return $given + $this->dialect;
    }

    private function readLine(bool $mayDropEnding): ?string
    {
        if (feof($this->stream())) {
            return null;
        }
        $line = (string) fgets($this->stream, $this->longestLine ? $this->longestLine + 1 : null);
        if ($mayDropEnding && $this->flags & self::DROP_NEW_LINE && str_ends_with($line, "\n")) {
            return substr($line, 0, str_ends_with($line, "\r\n") ? -2 : -1);
        }
        return $line;
    }

    private function readRecord(array $dialect): bool
    {
        $trims = $this->flags & self::READ_CSV && $this->flags & self::DROP_NEW_LINE;
        $this->line = is_string($this->line) ? $this->line : null;
        do {
            $hadLine = isset($this->line);
            if (($this->line = $this->readLine(false)) === null) {
                return false;
            }
            $this->lineNumber += (int) $hadLine;
        } while ($this->flags & self::SKIP_EMPTY && ($this->line === '' || $trims && trim($this->line, "\r\n") === ''));
        $this->line = self::parseRecord($this->stream, $this->line, ...$dialect);
        return true;
    }

    /** Reads the next line or record that the flags do not skip. */
    private function advance(): bool
    {
        $hadLine = isset($this->line);
        if ($this->flags & self::READ_CSV) {
            $this->line = null;
            $found = $this->readRecord($this->dialect);
        } else {
            do {
                $this->line = $this->readLine(true);
            } while ($this->line === '' && $this->flags & self::SKIP_EMPTY);
            $found = isset($this->line);
        }
        $this->lineNumber += (int) ($found && $hadLine);
        return $found;
    }

    private static function openStream(string $filename, string $mode, bool $useIncludePath, string $caller);

    private static function parseRecord(
        $stream,
        string $line,
        string $separator,
        string $enclosure,
        string $escape,
    ): array;
}

class SplTempFileObject extends SplFileObject
{
    public function __construct(int $maxMemory = 2 * 1024 * 1024)
    {
        $name = match (true) {
            $maxMemory < 0 => 'php://memory',
            func_num_args() > 0 => "php://temp/maxmemory:$maxMemory",
            default => 'php://temp',
        };
        parent::__construct($name, 'wb');
        $this->splDirectory = '';
    }
}
