<?php
function attempt(callable $action) {
    try {
        echo json_encode($action()), "\n";
    } catch (Throwable $failure) {
        echo $failure::class, ": ", $failure->getMessage(), "\n";
    }
}
set_error_handler(function ($level, $message) { echo "[$message]\n"; });

$bag = new ArrayObject(["b" => 2, "a" => null]);
$bag["list"][] = 1;
$bag["list"][] = 2;
$bag["b"]++;
$bag[] = "end";
attempt(fn() => [$bag, isset($bag["a"]), $bag->offsetExists("a"), $bag["missing"], count($bag)]);
foreach ($bag as &$value) $value = json_encode($value);
unset($value);
$bag->ksort();
print_r($bag);
attempt(fn() => $bag->uasort(function () use ($bag) { $bag[0] = 1; }));
echo serialize($bag), "\n";

$record = new ArrayObject([], ArrayObject::ARRAY_AS_PROPS);
$record->name = "x";
$record->tags[] = "t";
unset($record->gone);
attempt(fn() => [(array) $record, $record->name, isset($record->tags), isset($record->gone)]);

// The position survives the array's being rearranged.
$iterator = new ArrayIterator(range(0, 9));
foreach ($iterator as $key => $value) {
    echo "$key ";
    if ($key === 5) {
        for ($i = 0; $i < 5; $i++) unset($iterator[$i]);
        for ($i = 0; $i < 20; $i++) $iterator["k$i"] = $i;
    }
}
$iterator->seek(2);
attempt($iterator->key(...));
attempt(fn() => $iterator->seek(99));

class Point { public $x = 1; protected $hidden = 2; }
$view = new ArrayObject($point = new Point);
$view["x"] = 5;
attempt(fn() => [$point, iterator_to_array($view), count($view)]);

$bound = new ArrayObject;
$shared = 1;
$bound["s"] = &$shared;
$shared++;
attempt(fn() => $bound["s"]);

[$left, $right] = [new ArrayObject, new ArrayObject];
[$left[0], $right[0]] = [$left, $right];
attempt(fn() => $left == $right);
