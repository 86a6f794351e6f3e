<?php

require __DIR__ . '/attempt.inc';

class Temperature
{
    public float $celsius = 0 { set => round($value, 1); }
    public float $kelvin {
        get => $this->celsius + 273;
        set { $this->celsius = $value - 273; }
    }
    public string $label { get => "$this->celsius C"; }
    public string $log { set { echo "log $value\n"; } }
    public array $history = [] { get => $this->history; }
    public array $shared = [] { &get => $this->shared; }
    public int $late { set => $value * 2; }
    private int $secret { get => 7; }
}

$t = new Temperature();
attempt(fn() => [$t->celsius = 1.26, $t->celsius, $t->kelvin += 10, $t->label]);
attempt(fn() => $t->label = 'x');
attempt(fn() => $t->log);
attempt(fn() => $t->log = 'written');
attempt(fn() => $t->kelvin = 'warm');
attempt(fn() => $t->history[] = 1);
attempt(fn() => [$t->shared[] = 1, $t->shared]);
attempt(fn() => $t->late);
attempt(fn() => [isset($t->late), isset($t->label), empty($t->history), $t->late ?? 'none']);
attempt(fn() => isset($t->log));
attempt(function () use ($t) { unset($t->celsius); });
attempt(function () use ($t) { $alias = &$t->celsius; });
attempt(function () use ($t) { $value = 1.0; $t->celsius = &$value; });
attempt(function () use ($t) { foreach ($t as &$value); });
attempt(fn() => array_keys((array) $t));
foreach ($t as $name => $value) {
    echo $name, ' ';
}

class Plain { public int $size = 1; public string $name = 'a' { get => "<$this->name>"; } }
class Doubled extends Plain
{
    public int $size = 1 {
        get => parent::$size::get() * 2;
        set { parent::$size::set($value + 1); }
    }
    public string $name = 'b' { get => parent::$name::get() . '!'; }
}
$doubled = new Doubled();
$doubled->size = 4;
attempt(fn() => [$doubled->size, $doubled->name]);

class Chain
{
    public ?Chain $next = null;
    public int $sum = 1 { get => $this->sum + ($this->next?->sum ?? 0); }
}
$chain = new Chain();
$chain->next = new Chain();
$chain->next->next = new Chain();
attempt(fn() => $chain->sum);

// Only `$this` bypasses the hook, however often the site has run.
class Link
{
    public ?Link $next = null;
    public int $value = 1 { get => $this->next ? $this->next->value + $this->value : $this->value * 10; }
}
$link = new Link();
$link->next = new Link();
attempt(fn() => [$link->value, $link->value]);
