<?php
// check.php KIND FILE...: checks what must hold of any input, and prints a line on each, to compare with PHP's.

class Plain {
    public $first;
    protected int $second = 0;
    private ?Plain $third = null;
    public readonly string $fourth;
}
class Woken {
    public $value;
    public function __wakeup(): void { $this->value = [$this->value]; }
    public function __destruct() { $this->value = null; }
}
class Restored {
    public array $data = [];
    public function __unserialize(array $data): void { $this->data = $data; }
}
enum Suit: string {
    case Hearts = 'h';
}

function expect(bool $holds, string $property): void {
    if (!$holds) {
        echo "this does not hold: $property\n";
        exit(1);
    }
}

function tokens(string $source): string {
    $tokens = @PhpToken::tokenize($source);
    expect(implode('', $tokens) === $source, 'the tokens make up the source');
    $summary = md5(implode(' ', array_map(fn(PhpToken $token): string => $token->getTokenName() . $token->line, $tokens)));
    try {
        @token_get_all($source, TOKEN_PARSE);
        return "$summary parses";
    } catch (CompileError $error) {
        expect($error->getLine() <= 1 + preg_match_all('/\r\n?|\n/', $source), 'an error is on a line of the source');
        return "$summary fails on line {$error->getLine()}";
    }
}

function json(string $text): string {
    $isValid = json_validate($text, 8);
    $value = json_decode($text, true, 8);
    $verdict = json_last_error_msg();
    expect($isValid === (json_last_error() === JSON_ERROR_NONE), 'validating agrees with decoding');
    $encoded = json_encode($value, JSON_PRESERVE_ZERO_FRACTION);
    expect($encoded === false || json_decode($encoded, true) === $value, 'a value survives encoding');
    $lenient = json_decode($text, flags: JSON_BIGINT_AS_STRING | JSON_INVALID_UTF8_SUBSTITUTE);
    return "$verdict " . serialize([$value, $lenient, json_last_error()]);
}

function serialized(string $text): string {
    try {
        $value = @unserialize($text);
        $again = serialize($value);
    } catch (Throwable $error) {
        return $error::class . ": {$error->getMessage()}";
    }
    expect($value === false || preg_match('/[OCRr]:/', $again) || serialize(unserialize($again)) === $again, 'data survives');
    // An exception has our path and trace in it.
    return str_contains($again, __FILE__) ? 'an exception' : $again;
}

foreach (array_slice($argv, 2) as $file) {
    echo addcslashes($argv[1](file_get_contents($file)), "\0..\37"), "\n";
}
