<?php
enum Size: int { case Large = 3; }
const TWICE = static function (int $number): int { return 2 * $number; };
const LENGTH = strlen(...);
const SETTINGS = ['size' => Size::Large->value, ...[1, 2], 'cast' => (int) '12 apples', 'or' => [][0] ?? 'none'];

class Limits {
    const float RATIO = 2;
    const int MOST = self::LATER * 2;
    const LATER = PHP_INT_SIZE > 4 ? 21 : UNDEFINED;
    const Closure REVEAL = self::secret(...);
    public Closure $peek = static function (): string { return self::secret(); };
    function __construct(public object $options = new stdClass) {}
    private static function secret(): string { return 'secret'; }
}

var_dump((TWICE)(4), (LENGTH)('abc'), SETTINGS, Limits::RATIO, Limits::MOST, (Limits::REVEAL)(), ((new Limits)->peek)());
var_dump((new Limits)->options === (new Limits)->options, constant('Limits::MOST'));

#[Deprecated('use NEWER', since: '2.0')]
const OLDER = 1;
set_error_handler(function (int $level, string $message) { echo "$level $message\n"; });
echo OLDER, "\n";
