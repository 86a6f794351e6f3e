<?php
// Builds Huffman codes for generated text, packs it into bytes and unpacks it again.

declare(strict_types=1);

final readonly class Tree
{
    public function __construct(
        public int $weight,
        public ?int $byte = null,
        public ?Tree $zero = null,
        public ?Tree $one = null,
    ) {
    }

    public static function of(string $text): self
    {
        $forest = [];
        foreach (count_chars($text, 1) as $byte => $weight) {
            $forest[] = new self($weight, $byte);
        }
        while (count($forest) > 1) {
            usort($forest, fn (self $left, self $right): int => $right->weight <=> $left->weight);
            [$zero, $one] = [array_pop($forest), array_pop($forest)];
            $forest[] = new self($zero->weight + $one->weight, null, $zero, $one);
        }
        return $forest[0];
    }

    /** @return array<int, string> */
    public function codes(string $prefix = ''): array
    {
        if ($this->byte !== null) {
            return [$this->byte => $prefix];
        }
        return $this->zero->codes($prefix . '0') + $this->one->codes($prefix . '1');
    }
}

function compress(string $text, Tree $tree): string
{
    $codes = $tree->codes();
    $bits = $packed = '';
    foreach (unpack('C*', $text) as $byte) {
        $bits .= $codes[$byte];
    }
    foreach (str_split($bits, 8) as $octet) {
        $packed .= chr(bindec(str_pad($octet, 8, '0')));
    }
    return $packed;
}

function expand(string $packed, Tree $tree): string
{
    [$text, $node] = ['', $tree];
    for ($bit = 0; strlen($text) < $tree->weight; $bit++) {
        $node = ord($packed[$bit >> 3]) & 128 >> $bit % 8 ? $node->one : $node->zero;
        if ($node->byte !== null) {
            $text .= chr($node->byte);
            $node = $tree;
        }
    }
    return $text;
}

mt_srand(1);
$words = explode(' ', 'The quick river bends, and every lazy boat of 1907 jumps with it. Why fix a keel?');
$bytes = $intact = 0;
for ($round = 0; $round < 130; $round++) {
    $text = '';
    while (strlen($text) < 20000) {
        $text .= $words[mt_rand(0, count($words) - 1)] . ' ';
    }
    $tree = Tree::of($text);
    $packed = compress($text, $tree);
    $bytes += strlen($packed);
    $intact += (int) (expand($packed, $tree) === $text);
}
printf("%d bytes, %d intact, md5 %s\n", $bytes, $intact, md5($packed));
