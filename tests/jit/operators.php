<?php
function fail_at(int $round, string $where): void
{
    global $doomed;
    if ($doomed === [$round, $where]) {
        throw new LogicException($where);
    }
}

final class Counter implements Iterator
{
    private int $at = 0;
    public function __construct(private int $end) {}
    public function rewind(): void { $this->at = 0; }
    public function next(): void { $this->at += $this->at === 1500 ? (int) '2' : 1; }
    public function valid(): bool { return $this->at === 1800 ? !is_null($this) : $this->at < $this->end; }
    public function key(): mixed { return $this->at === 2100 ? "key" : $this->at; }
    public function current(): mixed
    {
        fail_at($this->at, 'current');
        return $this->at === 2400 ? 0.5 : $this->at;
    }
}

final class Shelf implements ArrayAccess
{
    private array $items = [];
    public int $size { get => count($this->items) === 2600 ? -1 : count($this->items); }
    public string $label = '' { set => strlen($value) > 3 ? strtoupper($value) : $value; }
    public function offsetExists(mixed $key): bool { return $key === 2200 ? false : isset($this->items[$key]); }
    public function offsetGet(mixed $key): mixed { return $key === 2300 ? '7' : $this->items[$key]; }
    public function offsetUnset(mixed $key): void {}
    public function offsetSet(mixed $key, mixed $value): void
    {
        if ($key === null) {
            $this->items[] = $value;
        } else {
            $this->items[$key] = $value;
        }
    }
    public function __invoke(int $key): int { return $key % 3; }
}

function &slot(array &$table, int $key)
{
    return $table[$key];
}

function work(int $rounds): string
{
    [$shelf, $sum, $keys, $table, $bag] = [new Shelf(), 0, '', [0, 0], (object) ['count' => 0]];
    foreach (new Counter($rounds) as $key => $value) {
        $keys = md5("$keys $key");
        $round = (int) $value;
        if ($round === 2700) {
            $shelf[] = 1;
        }
        $shelf[$round] = $round + 1;
        $shelf->label = $round === 2800 ? 'late' : 'on';
        $sum += $value + $shelf[$round] + $shelf->size + (int) isset($shelf[$round]) + $shelf($round) + ord($shelf->label[0]);
        $entry = &slot($table, $round & 1);
        $entry++;
        $bag->count++;
        $copy = $round === 2000 ? (array) $bag : $copy ?? null;
    }
    return "$sum $keys " . json_encode([$table, $bag, $copy]);
}

echo work(3000), "\n";
$doomed = [2900, 'current'];
try {
    work(3000);
} catch (LogicException $error) {
    echo implode(' < ', array_column($error->getTrace(), 'function')), "\n";
}
