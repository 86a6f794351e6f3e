<?php
trait Counts {
    const START = 10;
    public static int $count = self::START;
    public string $label { get => __TRAIT__ . ' in ' . __CLASS__; }
    static function next(): int { static $calls = 0; self::$count++; return ++$calls; }
    abstract function name(): string;
    function greet(): string { return 'counts'; }
}
trait Greets {
    function greet(): string { return 'greets ' . $this->name(); }
    function __toString(): string { return __METHOD__; }
}
class Base { function name(): string { return static::class; } function greet(): string { return 'base'; } }
class One extends Base { use Counts, Greets { Greets::greet insteadof Counts; Counts::greet as protected hidden; next as step; } }
class Two extends Base { use Counts; }

echo One::next(), One::next(), One::step(), Two::next(), ' ', One::$count, ' ', Two::$count, "\n";
echo (new One)->greet(), ', ', (new Two)->greet(), ', ', (new Two)->label, ', ', new One, "\n";
echo implode(' ', get_class_methods('One')), "\n";
var_dump(new One instanceof Stringable, class_uses('One'), method_exists('One', 'hidden'));
