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

idle();
echo fill(), "\n";
