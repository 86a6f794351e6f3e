<?php
function attempt(callable $action) {
    try {
        echo json_encode($action()), "\n";
    } catch (Throwable $failure) {
        echo $failure::class, ": ", $failure->getMessage(), "\n";
    }
}
set_error_handler(function ($level, $message) { echo "[$message]\n"; });

[$first, $second, $third] = [(object) ["n" => 1], (object) ["n" => 2], (object) ["n" => 3]];
$storage = new SplObjectStorage;
$storage[$first] = "one";
$storage[$second] = null;
$storage[$third] = [3];
foreach ($storage as $index => $object) attempt(fn() => [$index, $object, $storage->getInfo()]);
$copy = clone $storage;
unset($copy[$second]);
attempt(fn() => [count($copy), $copy == $storage, $storage->removeAllExcept($copy), $copy == $storage]);
attempt(fn() => $storage[$second]);
attempt(fn() => $storage->contains($first));
print_r(unserialize(serialize($storage)));

class ByNumber extends SplObjectStorage {
    public function getHash($object): string { return "n$object->n"; }
}
$numbers = new ByNumber;
$numbers->addAll($storage);
attempt(fn() => $numbers[(object) ["n" => 3]]);

$first->owner = $storage;
$weak = WeakReference::create($first);
unset($first, $storage, $copy, $numbers);
gc_collect_cycles();
var_dump($weak->get());

// Unlike `offsetUnset`, `unset` does not rewind.
$storage = new SplObjectStorage;
foreach (range(0, 4) as $n) $storage[(object) ["n" => $n]] = null;
foreach ($storage as $object) {
    echo $object->n;
    if ($object->n == 2) unset($storage[$object]);
}
echo "\n";
