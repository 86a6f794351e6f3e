<?php

require __DIR__ . '/attempt.inc';

class Bag
{
    public int $lazy;
    private string $hidden = 'hidden';

    public function __get($name) { echo "get $name\n"; return $name === 'lazy' ? '7' : $this->$name; }
    public function __set($name, $value) { echo "set $name\n"; $this->$name = $value; }
    public function __isset($name) { echo "isset $name\n"; return isset($this->$name); }
    public function __unset($name) { echo "unset $name\n"; unset($this->$name); }
}

$bag = new Bag();
attempt(fn() => $bag->lazy);
unset($bag->lazy);
attempt(fn() => $bag->lazy);
attempt(fn() => $bag->hidden .= '!');
attempt(fn() => $bag->missing);
attempt(fn() => [$bag->missing ?? 'default', empty($bag->hidden)]);
attempt(fn() => $bag->hidden[0] = 'H');
attempt(fn() => [$bag->fresh = 1, $bag->fresh]);
unset($bag->hidden, $bag->fresh, $bag->fresh);
attempt(fn() => $bag->{"\0name"} ?? 'none');

class Base
{
    private $name = 'base';
    protected static $count = 0;
    public function name() { return $this->name; }
}
class Derived extends Base { public $name = 'derived'; private $own; public static $total; }
$derived = new Derived();
attempt(fn() => [$derived->name(), $derived->name]);
attempt(fn() => $derived->own);
attempt(fn() => $derived->total);
attempt(fn() => Derived::$count);
attempt(fn() => Derived::$nothing);
attempt(fn() => $derived->extra[] = 1);

// A table of properties is copied on write when a cast shares it.
$fields = ['count' => 1, 'text' => 'a'];
$record = (object) $fields;
$alias = &$record->shared;
$record->count++;
$record->text .= 'b';
$record->shared = 'through';
$record->fresh = $record->count;
attempt(fn() => [implode(' ', $fields), implode(' ', (array) $record), $alias]);
attempt(fn() => $derived->added += 1);
