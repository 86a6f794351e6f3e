<?php
// What a dying object shares with a later owner dies in that owner's turn.
class Link {
    public function __construct(public string $name, public $held = null) {}
    public function __destruct() { echo $this->name; }
    public function hold(): void { $self = $this; $other = new Link('a'); }
}
class Holder {
    public function __construct(public $first, public $second, public $third) {}
}
function locals(bool $fails): void {
    $first = new Link('a');
    $second = new Link('b');
    $first->held = $third = new Link('c');
    if ($fails) throw new Exception();
}
function three(): array {
    $shared = new Link('c');
    return [new Link('a', $shared), new Link('b'), $shared];
}
function suspended(): Generator {
    [$first, $second, $third] = three();
    yield;
}
function inner(): Generator {
    $local = new class {
        public function __destruct() { echo 'gone ', implode(array_intersect(['next', 'throw'], array_column(debug_backtrace(), 'function'))); }
    };
    yield;
}
function outer(): Generator {
    yield from inner();
    echo ',';
    yield;
}

for ($round = 0; $round < 8; $round++) {
    locals(false);
    try { locals(true); } catch (Exception) { echo ' '; }
    three();
    new Holder(...three());
    suspended()->current();
    echo ' ';
    new Link('b')->hold();
    echo ' ';
    foreach (outer() as $nothing) echo '.';
    inner()->next();
    try { inner()->throw(new Exception()); } catch (Exception) { echo '!'; }
    echo "\n";
}
