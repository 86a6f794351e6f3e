<?php
function attempt(callable $action) {
    try {
        echo json_encode($action()), "\n";
    } catch (Throwable $failure) {
        echo $failure::class, ": ", $failure->getMessage(), "\n";
    }
}
set_error_handler(function ($level, $message) { echo "[$message]\n"; });

// Equal priorities come out in PHP's order, however the priorities compare.
$priorities = ["int" => fn($n) => $n, "mixed" => fn($n) => $n % 2 ? $n + 0.0 : "$n", "list" => fn($n) => [$n, 0]];
foreach ($priorities as $kind => $priority) {
    $queue = new SplPriorityQueue;
    for ($i = 0; $i < 60; $i++) {
        $queue->insert($i, $priority($i * 7 % 5));
        if ($i % 4 == 3) echo $queue->extract(), " ";
    }
    echo $kind, ": ", implode(" ", iterator_to_array($queue)), "\n";
}

$heap = new SplMinHeap;
foreach ([3, 1.5, "2", 9, -4] as $value) $heap->insert($value);
attempt(fn() => [iterator_to_array(clone $heap), iterator_to_array(unserialize(serialize($heap))), $heap->top()]);

class Picky extends SplHeap {
    protected function compare($left, $right): int {
        if ($left === "throw" || $right === "throw") throw new Exception("no order");
        if ($left === "meddle" || $right === "meddle") $this->extract();
        return strlen($left) - strlen($right);
    }
}
$heap = new Picky;
array_map($heap->insert(...), ["aa", "b", "ccc"]);
attempt($heap->top(...));
attempt(fn() => $heap->insert("throw"));
attempt($heap->top(...));
$heap->recoverFromCorruption();
attempt(fn() => [count($heap), $heap->top()]);
$heap = new Picky;
$heap->insert("a");
attempt(fn() => $heap->insert("meddle"));
attempt((new SplMaxHeap)->extract(...));

$queue = new SplPriorityQueue;
$queue->insert("job", 2);
$queue->setExtractFlags(SplPriorityQueue::EXTR_BOTH);
print_r($queue);
attempt($queue->extract(...));
