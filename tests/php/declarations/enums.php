<?php
interface HasLabel { function label(): string; }
enum Suit: string implements HasLabel {
    const string PREFIX = 's';
    const Suit WILD = self::Spades;
    case Hearts = 'h';
    case Spades = self::PREFIX . 'p';
    case Numbered = '1';
    function label(): string { return "$this->name ($this->value)"; }
}
enum Level: int { case Low = 1; case High = 1 << 3; }

var_dump(Suit::cases(), Suit::from('sp') === Suit::WILD, Suit::tryFrom('x'), Suit::from(1), Level::from('8'));
echo Suit::Hearts->label(), ' ', implode(' ', class_implements('Suit')), "\n";
foreach ([fn () => Suit::from('x'), fn () => Level::from(2), fn () => Level::from('x')] as $attempt) {
    try {
        $attempt();
    } catch (Error $error) {
        echo get_class($error), ': ', $error->getMessage(), "\n";
    }
}
