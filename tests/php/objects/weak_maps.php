<?php

require __DIR__ . '/attempt.inc';

$map = new WeakMap();
[$first, $second] = [new stdClass(), new stdClass()];
$map[$first] = [];
$map[$first][] = 'appended';
$map[$second] = 1;
$map[$second]++;
attempt(fn() => [count($map), $map[$first], $map[$second], isset($map[new stdClass()])]);
attempt(fn() => $map['key']);
attempt(fn() => $map[] = 1);
attempt(fn() => $map->property = 1);

$copy = clone $map;
unset($first);
foreach ($copy as $key => $value) {
    var_dump($key === $second, $value);
}

// An entry does not keep its own key alive.
$map[$second] = [$second];
unset($key, $second);
gc_collect_cycles();
var_dump(count($map), count($copy));

$target = new stdClass();
$weak = WeakReference::create($target);
var_dump($weak === WeakReference::create($target), $weak->get() === $target);
unset($target);
$successor = new stdClass();
var_dump($weak->get());
attempt(fn() => new WeakReference());

$map[$successor] = 1;
foreach ($map as &$entry) {
    $entry++;
}
var_dump($map[$successor]);
