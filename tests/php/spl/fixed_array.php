<?php
function attempt(callable $action) {
    try {
        echo json_encode($action()), "\n";
    } catch (Throwable $failure) {
        echo $failure::class, ": ", $failure->getMessage(), "\n";
    }
}
set_error_handler(function ($level, $message) { echo "[$message]\n"; });

$cells = new SplFixedArray(3);
$cells[0] = 1.5;
$cells["1"] = "b";
foreach ([0, "1", true, 2.5, 3, -1, "x", []] as $index) {
    attempt(fn() => $cells[$index]);
}
attempt(fn() => [isset($cells[1]), isset($cells[2]), isset($cells[9]), $cells[9] ?? "none", count($cells)]);
attempt(fn() => $cells[] = 1);
attempt(function () use ($cells) { foreach ($cells as &$cell); });
$copy = clone $cells;
$copy->setSize(1);
$cells->setSize(4);
print_r($copy);
attempt(fn() => [$cells, iterator_to_array($cells), unserialize(serialize($cells))]);
attempt(fn() => [SplFixedArray::fromArray([3 => "d", 1 => "b"]), SplFixedArray::fromArray([3 => "d"], false)]);
attempt(fn() => SplFixedArray::fromArray(["a" => 1]));
attempt(fn() => new SplFixedArray(-1));

class Row extends SplFixedArray {
    public $items = "mine";
}
$row = new Row(1);
$row[0] = 7;
print_r($row);
