<?php
enum Status { case Open; case Closed; }
#[AllowDynamicProperties]
class Order {
    public $note = '';
    public int $late;
    public function __construct(public readonly int $id, public readonly Status $status, public readonly float $price = 1.0, public array $lines = []) { $this->late = 0; }
    public function close($status, $price): static { return clone($this, ['status' => $status, 'price' => $price]); }
    public function add(string $line): static { $copy = clone $this; $copy->lines[] = $line; return $copy; }
}

function run(Closure $disturb): void {
    $first = new Order(1, Status::Open, lines: ['first']);
    for ($i = 0; $i < 2000; $i++) {
        [$status, $price] = $i < 1999 ? [Status::Closed, $i / 2.0] : $disturb($first);
        try {
            $last = $first->add("line $i")->close($status, $price);
            $last->note = "note $i";
            $fresh = new Order($i, Status::Open)->close(Status::Closed, 0.5);
        } catch (TypeError $e) { echo $e->getMessage(), "\n"; }
    }
    foreach ([$first, $last, $fresh] as $order) echo json_encode(['status' => $order->status->name] + (array) $order), "\n";
}

run(fn() => [Status::Open, 3]);
run(fn($order) => [$order, 1.5]);
run(function ($order) { $order->extra = 1; return [Status::Open, 1.5]; });
run(function ($order) { unset($order->late); return [Status::Open, 1.5]; });
run(function ($order) { $GLOBALS['shared'] = &$order->note; return [Status::Open, 1.5]; });
