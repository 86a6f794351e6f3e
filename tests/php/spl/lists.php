<?php
function attempt(callable $action) {
    try {
        echo json_encode($action()), "\n";
    } catch (Throwable $failure) {
        echo $failure::class, ": ", $failure->getMessage(), "\n";
    }
}
set_error_handler(function ($level, $message) { echo "[$message]\n"; });

function filled(SplDoublyLinkedList $list) {
    foreach (["a", "b", "c", "d"] as $value) $list[] = $value;
    return $list;
}

$queue = filled(new SplQueue);
foreach ($queue as $outer) foreach ($queue as $inner) echo "$outer$inner ";
echo "\n";
foreach ($queue as $key => $value) {
    echo "$key$value ";
    if ($value == "b") $queue->unshift("z");
    if ($value == "c") $queue[] = "e";
}
attempt(fn() => [$queue->dequeue(), $queue->pop(), $queue->top(), $queue->bottom(), count($queue)]);

$stack = filled(new SplStack);
$stack->add(1, "x");
unset($stack[0]);
attempt(fn() => [iterator_to_array($stack), $stack[1], isset($stack[4])]);
attempt(fn() => $stack[4]);
attempt(fn() => $stack->setIteratorMode(SplDoublyLinkedList::IT_MODE_FIFO));
echo serialize($stack), "\n", $stack->serialize(), "\n";

$list = new SplDoublyLinkedList;
$list->unserialize('i:1;:i:5;:s:1:"x";');
print_r($list);
foreach ($list as $key => $value) echo "$key=$value ";
attempt($list->shift(...));
attempt(fn() => $list->unserialize("i:0;:?"));
