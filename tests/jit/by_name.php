<?php
class Bag implements Countable, ArrayAccess
{
    public int $x = 0;
    public ?string $y = null;
    public array $stack = [];

    public function count(): int { return $this->x & 3; }
    public function __toString(): string { return $this->x === 2900 ? debug_backtrace()[0]['line'] : 'bag'; }
    public function __call($name, $arguments) { return $arguments[0] === 2900 ? strlen($name) : count($arguments); }
    public function offsetSet($key, $value): void { $this->stack[$key & 3] = $value; }
    public function offsetGet($key): mixed { return $this->stack[$key]; }
    public function offsetExists($key): bool { return true; }
    public function offsetUnset($key): void {}
    public function twice($number) { return 2 * $number; }
}

function half($number) { return $number >> 1; }

function run(Bag $bag, array $names, string $text, int $rounds): array
{
    $sums = array_fill(0, 9, 0);
    for ($i = 0; $i < $rounds; $i++) {
        $bag->{$names[$i & 1]} = $i;
        $record = new stdClass;
        $record->first = $bag->{$names[0]};
        $record->second = isset($bag->{$names[1]}) + 1;
        foreach ($record as $key => $value) {
            $sums[0] += strlen($key) * $value;
        }
        $bag[$i] = $i;
        $sums[1] += count($bag) + strlen((string) $bag) + $bag->missing($i, 1);
        $sums[2] += $names[2]($i) + [$bag, $names[3]]($i) + $bag->{$names[3]}(1) + array_map('half', [$i])[0];
        $byte = $text[$i % 9];
        $sums[3] += ($byte >= 'a' && $byte <= 'z') + 2 * ctype_digit($byte) + 4 * ctype_punct($byte . $text[$i & 1]);
        $sums[4] += in_array($byte, ['1', 'b', ' '], true) + 2 * in_array($i & 7, [1, 5]);
        $sums[5] += [$i & 3, $byte] <=> [$i % 3, $text[1]];
        $sums[6] += @$sums[$i < 2900 ? 8 : 99];
        $sums[7] += strlen(str_pad($byte, $i & 7, pad_type: STR_PAD_LEFT));
    }
    return [...$sums, $bag->y, error_reporting()];
}

echo json_encode(run(new Bag, ['x', 'y', 'half', 'twice'], '.b1 Z9z!a', 3000)), "\n";
