<?php
// Matches buy and sell orders by price and time, and tells observers of each trade.

declare(strict_types=1);

namespace Exchange;

interface Observer
{
    public function traded(Order $maker, Order $taker, int $quantity): void;
}

final class Order
{
    public function __construct(public string $trader, public bool $buys, public int $price, public int $quantity)
    {
    }
}

final class Positions implements Observer
{
    /** @var array<string, int> */
    public array $shares = [];

    public function traded(Order $maker, Order $taker, int $quantity): void
    {
        foreach ([$maker, $taker] as $order) {
            $this->shares[$order->trader] ??= 0;
            $this->shares[$order->trader] += $order->buys ? $quantity : -$quantity;
        }
    }
}

final class Ticker implements Observer
{
    public private(set) int $volume = 0;
    public private(set) float $average = 1000.0;

    public function traded(Order $maker, Order $taker, int $quantity): void
    {
        $this->volume += $quantity;
        $this->average += ($maker->price - $this->average) * 0.01;
    }
}

final class Book
{
    /** @var array{bids: array<int, list<Order>>, asks: array<int, list<Order>>} */
    private array $levels = ['bids' => [], 'asks' => []];

    /** @param list<Observer> $observers */
    public function __construct(private readonly array $observers)
    {
    }

    public function submit(Order $order): void
    {
        [$own, $other] = $order->buys ? ['bids', 'asks'] : ['asks', 'bids'];
        while ($order->quantity > 0 && !empty($this->levels[$other])) {
            $prices = array_keys($this->levels[$other]);
            $best = $order->buys ? min($prices) : max($prices);
            if ($order->buys ? $best > $order->price : $best < $order->price) {
                break;
            }
            $maker = $this->levels[$other][$best][0];
            $this->trade($maker, $order);
            if ($maker->quantity === 0) {
                array_shift($this->levels[$other][$best]);
                if ($this->levels[$other][$best] === []) {
                    unset($this->levels[$other][$best]);
                }
            }
        }
        if ($order->quantity > 0) {
            $this->levels[$own][$order->price][] = $order;
        }
    }

    private function trade(Order $maker, Order $taker): void
    {
        $quantity = min($maker->quantity, $taker->quantity);
        $maker->quantity -= $quantity;
        $taker->quantity -= $quantity;
        foreach ($this->observers as $observer) {
            $observer->traded($maker, $taker, $quantity);
        }
    }
}

mt_srand(6);
[$positions, $ticker] = [new Positions(), new Ticker()];
for ($day = 0; $day < 120; $day++) {
    $book = new Book([$positions, $ticker]);
    for ($count = 0; $count < 4000; $count++) {
        $price = (int) round($ticker->average) + mt_rand(-10, 10);
        $book->submit(new Order('trader' . mt_rand(1, 40), mt_rand(0, 1) === 1, $price, mt_rand(1, 20) * 10));
    }
}
printf("volume %d, average %.3f, largest position %d\n", $ticker->volume, $ticker->average, max($positions->shares));
