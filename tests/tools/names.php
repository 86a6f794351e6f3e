<?php
namespace Shop;

class Basket
{
    public array $row = ['name' => 'tea', 'price' => 3];

    public function price(): int
    {
        return $this->row['price'];
    }
}

function label(Basket $basket, int $number): string
{
    return 'say "<hi>" \\' . $number . $basket->price();
}

function fill(): int
{
    for ($i = $length = 0; $i < 1000; $i++) {
        $length += \strlen(label(new Basket, $i));
    }
    return $length;
}

function idle(): void
{
    for ($i = 0; $i < 1000; $i++);
}

class Left { public $side = 1; }
class Middle { public $before; public $side = 2; }
class Right { public $first, $second; public $side = 3; }

function scatter(array $sparse, array $objects): void
{
    for ($i = 0; $i < 1000; $i++) {
        $sparse[$i % 2 * 5000] += $objects[$i % 3]->side + \strcmp("a$i", 'b') + \strpos("a$i", 'a');
    }
}

scatter([5000 => 0, 0 => 0], [new Left, new Middle, new Right]);
idle();
echo fill(), "\n";
