<?php
enum Suit: string { case Hearts = 'h'; }
class Base { private $hidden = 1; protected ?int $unset; }
class Derived extends Base { public $self; protected $list = [1.0, "it's\0"]; }

$object = new Derived();
$shared = -0.0;
$value = [$object, Suit::Hearts, (object) [5 => null, 'a' => []], &$shared, 'key' => [true, PHP_INT_MIN, 1e100]];
var_export($value);
$object->self = $object;
var_dump($value);
print_r($value);
echo json_encode([intval('0x1f', 0), intval('-0b11', 0), intval('zz', 36), intval('7777777777777777777777777', 8)]), "\n";
echo implode(' ', array_map('get_debug_type', [null, 1.5, $object, new class extends Base {}, STDIN])), "\n";
