<?php
class Basket {
    public array $items = [];
    public function &items(): array { return $this->items; }
    public function add(array &$items, string $item): void { $items[] = $item; }
}
$basket = new Basket;
$basket->add($basket->items(), 'fig');
$basket->add(item: 'nut', items: $basket->items());
$basket->add($basket->items(), item: 'oat');
$copy = $basket->items();
$copy[] = 'not shared';
echo json_encode($basket->items), "\n";

foreach ($basket?->items as &$item) { $item = 'not shared'; }
unset($item);
echo json_encode($basket->items), "\n";

$tree = [];
$branch = &$tree;
foreach (['a', 'b'] as $key) { $branch = &$branch[$key]; }
$branch = 1;
$twin = $tree;
$branch = 2;
echo json_encode([$tree, $twin]), "\n";

$shared = 1;
$alias = &$shared;
function globals(): array { return $GLOBALS; }
$snapshot = globals();
$alias = 2;
var_dump($snapshot['shared']);

$unset = null;
$unset[0] ??= $unset;
echo json_encode($unset), "\n";

function walk(array $list, Closure $change): void {
    foreach ($list as &$value) {
        echo $value, ' ';
        $change($list, $value);
    }
    echo json_encode($list), "\n";
}
walk([1, 2, 3], fn(&$list) => array_shift($list));
walk(['a' => 1, 'b' => 2, 'c' => 3], fn(&$list) => array_shift($list));
walk([1, 2, 3], fn(&$list, $value) => $value === 2 && array_unshift($list, 8, 9));
walk([1, 2, 3, 4], function (&$list, $value) { if ($value === 3) array_splice($list, 0, 2, [7]); });
walk([1, 2, 3, 4], function (&$list, $value) { if ($value === 1) array_splice($list, 1, 2); });
walk([1, 2], fn(&$list, $value) => $value < 4 && $list[] = $value + 2);
walk([1, 2, 3], fn(&$list, $value) => $value === 2 && $list = [7, 8]);
walk([3, 1, 2], fn(&$list) => sort($list));
walk(['c' => 3, 'a' => 1, 'b' => 2], fn(&$list) => ksort($list));

$record = (object) array_flip(range('a', 'h'));
unset($record->a, $record->b, $record->c, $record->d);
foreach ($record as $name => $value) {
    echo $name;
    $record->added = true;
}
echo "\n";

set_error_handler(function () { $GLOBALS['text'] = null; });
$text = 'abc';
var_dump($text[1.5] = '', $text);
