<?php
function box(int $width, int $height = 2, $depth = 3) { return $width * 100 + $height * 10 + $depth; }
function total(int ...$parts) { return array_sum($parts); }
function legacy($first) { return func_num_args() . ':' . implode(',', func_get_args()); }
function bump(&$counter, $by = 1) { $counter += $by; }
function &same(&$variable) { return $variable; }
function one() { return 1; }
function forward(callable $callee, ...$arguments) { return $callee(...$arguments); }
final class Point {
    public function __construct(public int $x = 0, public array $tags = [], public ?Point $next = null) {}
    public static function make(mixed ...$arguments): static { return new static(...$arguments); }
}

function run(): void {
    [$sum, $counter, $row] = [0, 0, [1, 2]];
    $callees = [box(...), total(...), fn(...$all) => count($all), fn($a, $b) => $a - $b, fn($a) => $a, fn() => 5];
    for ($i = 0; $i < 3000; $i++) {
        $sum += box($i, depth: $i < 2990 ? 4 : 0.5) + box(height: 1, width: $i) + box(...$row) + box(7, ...$row);
        $sum += total($i, ...$row, ...[$i < 2995 ? 3 : '4']) + forward(box(...), $i, 5) + $callees[$i % 6](...$row);
        $sum += call_user_func_array('box', $row) + strlen(legacy($i, "extra $i"));
        $point = Point::make($i, ["tag $i"]);
        $point = new Point(next: $point, tags: [...$point->tags, $i, ...$row]);
        bump(by: 2, counter: $counter);
        if ($i == 2992) $row = [1, &$counter];
        if ($i == 2996) $row = ['height' => 1, 'width' => 2];
        if ($i == 2996) break;
    }
    echo $sum, ' ', $counter, ' ', json_encode($point), ' ', legacy(1, 2, 3), "\n";
    for ($i = 0; $i < 2000; $i++) {
        try { $sum += box(...($i < 1999 ? [$i] : []), depth: 1); } catch (Error $e) { echo $e->getMessage(), "\n"; }
        try { $sum += $i < 1999 ? box(1, depth: 1) : box(1, width: 1); } catch (Error $e) { echo $e->getMessage(), "\n"; }
    }
    set_error_handler(fn($level, $message) => print("$message\n"));
    $bump = 'bump';
    $bump(by: 5, counter: same($counter));
    $bump(same($counter), ...[10]);
    $bump(by: 5, counter: one());
    try { $bump(by: one(), counter: 1); } catch (Error $e) { echo $e->getMessage(), "\n"; }
    echo $sum, ' ', $counter, "\n";
}

run();
