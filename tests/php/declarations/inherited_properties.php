<?php
interface Named { public int|string $name { get; } }
abstract class Record {
    private string $secret = 'parent';
    public int $size = 1 { set => max(0, $value); }
    abstract public string $kind { get; }
    function secret(): string { return $this->secret; }
}
class Person extends Record implements Named {
    public string $secret = 'child';
    #[Override]
    public int $size = 2 { #[Override] get => $this->size * 10; }
    public string $kind = 'person';
    public static ?int $count = null;
    function __construct(#[Override] final public protected(set) string $name) {}
}

$person = new Person('Ada');
$person->size = -5;
var_dump($person, $person->secret(), $person->size, get_object_vars($person), get_class_vars('Person'));
var_dump(property_exists('Person', 'count'), property_exists($person, 'other'), class_parents($person));
var_dump(is_a('Person', 'Named'), is_a('Person', 'Named', true), is_subclass_of($person, 'Person'), get_parent_class($person));
