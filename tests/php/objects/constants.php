<?php

require __DIR__ . '/attempt.inc';

class Limits
{
    const float SCALE = SEVEN;
    const string WRONG = SEVEN;
    const LOOP = self::BACK;
    const BACK = self::LOOP;
    private const SECRET = 1;
    #[Deprecated('use SCALE', since: '2.0')]
    const OLD = 1;
}
define('SEVEN', 7);
foreach (['SCALE', 'WRONG', 'LOOP', 'SECRET', 'OLD', 'OLD', 'NONE'] as $name) {
    attempt(fn() => Limits::{$name});
}

enum Suit: string
{
    case Hearts = 'H';
    #[Deprecated]
    case Cups = 'C';
    const DEFAULT = self::Hearts;
}
attempt(fn() => [Suit::DEFAULT, Suit::Cups->value, Suit::from('C'), Suit::tryFrom('X'), count(Suit::cases())]);
attempt(fn() => [Suit::Hearts == Suit::from('C'), Suit::Hearts < Suit::from('C')]);
attempt(fn() => new Suit());
attempt(fn() => clone Suit::Hearts);
attempt(function () { $case = Suit::Hearts; $case->value = 'S'; });
foreach ([Suit::Hearts, true, 1.0, "line\nand a long tail", []] as $subject) {
    attempt(fn() => match ($subject) { 0 => 0 });
}
