<?php
function attempt(callable $action) {
    try {
        echo json_encode($action()), "\n";
    } catch (Throwable $failure) {
        echo $failure::class, ": ", $failure->getMessage(), "\n";
    }
}
set_error_handler(function ($level, $message) { echo "[$message]\n"; });

$letters = fn() => new ArrayIterator(["a", "b", "c", "d"]);
$tree = fn() => new RecursiveArrayIterator(["x" => 1, "y" => ["z" => 2, "w" => [3]], "v" => []]);
function show(Traversable $items) {
    foreach ($items as $key => $value) echo json_encode($key), "=", json_encode($value), " ";
    echo "\n";
}

show(new LimitIterator(new InfiniteIterator($letters()), 3, 6));
show(new CallbackFilterIterator($letters(), fn($value, $key) => $key % 2));
show(new RegexIterator($letters(), '/[bc]/', RegexIterator::GET_MATCH));
show(new IteratorIterator(new ArrayObject([1, 2])));
$chain = new AppendIterator;
array_map($chain->append(...), [$letters(), new EmptyIterator, (fn() => yield "g" => 1)()]);
show($chain);
$zipped = new MultipleIterator(MultipleIterator::MIT_NEED_ANY);
array_map($zipped->attachIterator(...), [$letters(), new ArrayIterator([1])]);
show($zipped);
$ahead = new CachingIterator($letters(), CachingIterator::FULL_CACHE);
foreach ($ahead as $letter) echo $letter, $ahead->hasNext() ? ", " : "\n";
attempt($ahead->getCache(...));
foreach ([0, 1, 2] as $mode) show(new RecursiveIteratorIterator($tree(), $mode));
show(new RecursiveIteratorIterator(new ParentIterator($tree()), RecursiveIteratorIterator::SELF_FIRST));
foreach (new RecursiveTreeIterator($tree()) as $line) echo $line, "\n";

// A subclass's members never meet the builtin's own.
class Odd extends FilterIterator {
    public $cursor = "mine";
    public function accept(): bool { return $this->key() % 2 == 1; }
    public function advance() { return "mine too"; }
}
show($odd = new Odd($letters()));
attempt(fn() => [$odd, $odd->advance(), $odd->count()]);
attempt(fn() => $odd->fetchEntry());
attempt((new class extends LimitIterator { public function __construct() {} })->valid(...));
