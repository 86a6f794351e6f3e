<?php

use Random\{Engine, IntervalBoundary, Randomizer};

mt_srand(42);
echo mt_rand(), ' ', mt_rand(1, 100), ' ', mt_rand(PHP_INT_MIN, 0), ' ', rand(), ' ', rand(1, 1000), ' ', rand(9, 1), "\n";
for ($index = 0; $index < 2000; $index++) $last = mt_rand(0, 3_000_000_000);
$list = [1, 2, 3, 4, 5, 6];
shuffle($list);
echo $last, ' ', implode($list), ' ', str_shuffle('abcdef'), ' ', array_rand([1 => 'a', 'b', 'c']), ' ';
echo implode(array_rand($list, 2)), ' ', implode(array_rand($list, 5)), "\n";

$counter = new class implements Engine {
    private int $count = 0;
    public function generate(): string { return substr(md5((string) $this->count++, true), 0, 3); }
};
$pcg = new Engine\PcgOneseq128XslRr64('0123456789abcdef');
$pcg->jump(1000);
$xoshiro = new Engine\Xoshiro256StarStar(7);
$xoshiro->jump();
$xoshiro->jumpLong();

foreach ([new Engine\Mt19937(7), $pcg, $xoshiro, $counter] as $engine) {
    $randomizer = new Randomizer(clone $engine);
    echo bin2hex($engine->generate()), ' ', $randomizer->nextInt(), ' ', $randomizer->getInt(-5, 5), ' ';
    echo bin2hex($randomizer->getBytes(5)), ' ', $randomizer->getBytesFromString('abcde', 9), ' ';
    echo $randomizer->shuffleBytes('abcd'), ' ', implode($randomizer->pickArrayKeys($list, 2)), "\n";
    var_dump($randomizer->nextFloat());
    foreach (IntervalBoundary::cases() as $boundary) {
        var_dump($randomizer->getFloat(-3, 1, $boundary), $randomizer->getFloat(0, 10, $boundary));
    }
}

$copy = new Engine\Xoshiro256StarStar();
$copy->__unserialize($xoshiro->__serialize());
var_dump($copy->generate() === $xoshiro->generate(), strlen(random_bytes(9)), random_int(4, 4));
