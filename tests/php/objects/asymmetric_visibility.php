<?php

require __DIR__ . '/attempt.inc';

class Account
{
    public private(set) int $balance = 0;
    public protected(set) array $tags = [];
    public private(set) stdClass $notes;
    public readonly int $id;
    public private(set) static int $opened = 0;

    public function __construct() { $this->notes = new stdClass(); self::$opened++; }
    public function deposit(int $amount): int { return $this->balance += $amount; }
}

class Savings extends Account
{
    public function tag(): array { $this->tags[] = 'savings'; return $this->tags; }
    public function cheat(): void { $this->balance = 100; }
    public function identify(): int { return $this->id = 5; }
}

$account = new Savings();
attempt(fn() => $account->deposit(3));
attempt($account->tag(...));
attempt($account->cheat(...));
attempt(fn() => $account->balance++);
attempt(fn() => $account->tags[] = 'mine');
attempt(fn() => $account->notes->text = 'allowed');
attempt(function () use ($account) { unset($account->tags); });
attempt(function () use ($account) { $alias = &$account->balance; });
attempt(fn() => $account->id = 1);
attempt($account->identify(...));
attempt($account->identify(...));
attempt(fn() => Account::$opened);
attempt(fn() => Account::$opened = 9);
attempt(fn() => Account::$opened++);
attempt(function () { $alias = &Account::$opened; });
for ($round = 0; $round < 2; $round++) {
    attempt(fn() => Account::$opened += 1);
}
