<?php
// Each loop ends with a case in which a builtin method must give up, with no effect.
enum Suit: string { case Hearts = 'H'; case Spades = 'S'; }
class Noisy { public function __construct(public int $rank) {} public function __destruct() { if ($this->rank % 1000 == 999) echo "gone $this->rank\n"; } }
class Word { public function __construct(private string $text) {} public function __toString() { return $this->text; } }
class Short extends SplQueue { public function count(): int { return parent::count() - 1; } }

function heaps(): void {
    [$least, $queue, $sum] = [new SplMinHeap(), new SplPriorityQueue(), 0];
    for ($i = 0; $i < 3000; $i++) {
        $least->insert($i == 2990 ? new Word('w5') : 'w' . $i * 7 % 1000);
        $queue->insert($i, [$i * 13 % 10, $i % 3 ? 0.5 : 1]);
        if ($i % 2) $sum = ($sum * 31 + $queue->extract()) % 1000003;
    }
    for ($i = 0; $i <= 3000; $i++) {
        try { $sum = ($sum * 31 + crc32((string) $least->extract())) % 1000003; } catch (RuntimeException $e) { echo $e->getMessage(), ' in ', $e->getTrace()[0]['function'], "\n"; }
    }
    echo $sum, ' ', count($queue), "\n";
}

function lists(): void {
    [$plain, $short, $storage, $sum] = [new SplQueue(), new Short(), new SplObjectStorage(), 0];
    $stack = new SplStack();
    for ($i = 0; $i < 3000; $i++) {
        $list = $i < 2995 ? $plain : $short;
        $list->push($i);
        $sum += count($list) + $list->offsetGet($i < 2998 ? 0 : '1') + (int) $list->isEmpty();
        $storage[$plain] = new Noisy($i);
        $stack[] = "item $i";
        try {
            $sum += (int) isset($storage[$list]) + strlen($stack[$i < 2997 ? 0 : '1']) + $storage[$list]->rank;
        } catch (UnexpectedValueException $e) { echo $e->getMessage(), "\n"; }
        if ($i % 1000 == 0) echo "turn $i\n";
    }
    echo $sum, "\n";
}

function values(): void {
    $text = '';
    for ($i = 0; $i < 3000; $i++) {
        $failure = new LogicException('first ' . $i, $i < 2999 ? $i : '7');
        $message = $failure->getMessage();
        $failure->__construct('second');
        try { $text = $message . $failure->getCode() . Suit::cases()[$i % 2]->name . Suit::tryFrom('X') . Suit::from($i < 2999 ? 'S' : 3)->name; } catch (ValueError $e) { echo $e->getMessage(), "\n"; }
    }
    echo $text, "\n";
    foreach ([1.5, 2, NAN, -1.0] as $right) {
        for ($i = 0; $i < 1000; $i++) $order = [$i / 666.0 <=> $right, $right <=> $i % 3, ($i % 7 + 0.25) ** ($i % 2 ? 0.5 : -2), 2 ** ($i / 999.0)];
        echo implode(' ', $order), "\n";
    }
}

heaps();
lists();
values();
