<?php

interface DateTimeInterface
{
    public const string ATOM = DATE_ATOM;
    public const string COOKIE = DATE_COOKIE;
    public const string ISO8601 = DATE_ISO8601;
    public const string ISO8601_EXPANDED = DATE_ISO8601_EXPANDED;
    public const string RFC822 = DATE_RFC822;
    public const string RFC850 = DATE_RFC850;
    public const string RFC1036 = DATE_RFC1036;
    public const string RFC1123 = DATE_RFC1123;
    #[Deprecated(since: '8.5', message: 'as this format ignores the associated timezone and always uses GMT')]
    public const string RFC7231 = 'D, d M Y H:i:s \G\M\T';
    public const string RFC2822 = DATE_RFC2822;
    public const string RFC3339 = DATE_RFC3339;
    public const string RFC3339_EXTENDED = DATE_RFC3339_EXTENDED;
    public const string RSS = DATE_RSS;
    public const string W3C = DATE_W3C;

    #[Tentative] public function format(string $format): string;
    #[Tentative] public function getTimezone(): DateTimeZone|false;
    #[Tentative] public function getOffset(): int;
    #[Tentative] public function getTimestamp(): int|false;
    public function getMicrosecond(): int;
    #[Tentative] public function diff(DateTimeInterface $targetObject, bool $absolute = false): DateInterval;
    #[Tentative] public function __wakeup(): void;
    public function __serialize(): array;
    public function __unserialize(array $data): void;
}

class DateTime implements DateTimeInterface
{
    public function __construct(string $datetime = "now", ?DateTimeZone $timezone = null);
    public function __serialize(): array;
    public function __unserialize(array $data): void;
    #[Tentative, Deprecated(
        since: '8.5',
        message: 'this method is obsolete, as serialization hooks are provided by __unserialize() and __serialize()',
    )]
    public function __wakeup(): void;
    #[Tentative] public static function __set_state(array $array): DateTime;

    #[Tentative] public static function createFromImmutable(DateTimeImmutable $object): static;
    public static function createFromInterface(DateTimeInterface $object): DateTime;
    #[Tentative]
    public static function createFromFormat(
        string $format,
        string $datetime,
        ?DateTimeZone $timezone = null,
    ): DateTime|false;
    #[Tentative] public static function createFromTimestamp(int|float $timestamp): static;
    #[Tentative] public static function getLastErrors(): array|false;

    #[Tentative] public function format(string $format): string;
    #[Tentative] public function getTimezone(): DateTimeZone|false;
    #[Tentative] public function getOffset(): int;
    #[Tentative] public function getTimestamp(): int;
    public function getMicrosecond(): int;
    #[Tentative] public function diff(DateTimeInterface $targetObject, bool $absolute = false): DateInterval;

    #[Tentative] public function modify(string $modifier): DateTime;
    #[Tentative] public function add(DateInterval $interval): DateTime;
    #[Tentative] public function sub(DateInterval $interval): DateTime;
    #[Tentative] public function setTimezone(DateTimeZone $timezone): DateTime;
    #[Tentative] public function setTime(int $hour, int $minute, int $second = 0, int $microsecond = 0): DateTime;
    #[Tentative] public function setDate(int $year, int $month, int $day): DateTime;
    #[Tentative] public function setISODate(int $year, int $week, int $dayOfWeek = 1): DateTime;
    #[Tentative] public function setTimestamp(int $timestamp): DateTime;
    public function setMicrosecond(int $microsecond): static;
}

class DateTimeImmutable implements DateTimeInterface
{
    public function __construct(string $datetime = "now", ?DateTimeZone $timezone = null);
    public function __serialize(): array;
    public function __unserialize(array $data): void;
    #[Tentative, Deprecated(
        since: '8.5',
        message: 'this method is obsolete, as serialization hooks are provided by __unserialize() and __serialize()',
    )]
    public function __wakeup(): void;
    #[Tentative] public static function __set_state(array $array): DateTimeImmutable;

    #[Tentative] public static function createFromMutable(DateTime $object): static;
    public static function createFromInterface(DateTimeInterface $object): DateTimeImmutable;
    #[Tentative]
    public static function createFromFormat(
        string $format,
        string $datetime,
        ?DateTimeZone $timezone = null,
    ): DateTimeImmutable|false;
    #[Tentative] public static function createFromTimestamp(int|float $timestamp): static;
    #[Tentative] public static function getLastErrors(): array|false;

    #[Tentative] public function format(string $format): string;
    #[Tentative] public function getTimezone(): DateTimeZone|false;
    #[Tentative] public function getOffset(): int;
    #[Tentative] public function getTimestamp(): int;
    public function getMicrosecond(): int;
    #[Tentative] public function diff(DateTimeInterface $targetObject, bool $absolute = false): DateInterval;

    #[Tentative] public function modify(string $modifier): DateTimeImmutable;
    #[Tentative] public function add(DateInterval $interval): DateTimeImmutable;
    #[Tentative] public function sub(DateInterval $interval): DateTimeImmutable;
    #[Tentative] public function setTimezone(DateTimeZone $timezone): DateTimeImmutable;
    #[Tentative]
    public function setTime(int $hour, int $minute, int $second = 0, int $microsecond = 0): DateTimeImmutable;
    #[Tentative] public function setDate(int $year, int $month, int $day): DateTimeImmutable;
    #[Tentative] public function setISODate(int $year, int $week, int $dayOfWeek = 1): DateTimeImmutable;
    #[Tentative] public function setTimestamp(int $timestamp): DateTimeImmutable;
    public function setMicrosecond(int $microsecond): static;
}

class DateTimeZone
{
    public const int AFRICA = 1;
    public const int AMERICA = 2;
    public const int ANTARCTICA = 4;
    public const int ARCTIC = 8;
    public const int ASIA = 16;
    public const int ATLANTIC = 32;
    public const int AUSTRALIA = 64;
    public const int EUROPE = 128;
    public const int INDIAN = 256;
    public const int PACIFIC = 512;
    public const int UTC = 1024;
    public const int ALL = 2047;
    public const int ALL_WITH_BC = 4095;
    public const int PER_COUNTRY = 4096;

    public function __construct(string $timezone);
    #[Tentative]
    public function getLocation(): array|false;
    #[Tentative]
    public static function listAbbreviations(): array;
    public function __serialize(): array;
    public function __unserialize(array $data): void;
    #[Tentative, Deprecated(
        since: '8.5',
        message: 'this method is obsolete, as serialization hooks are provided by __unserialize() and __serialize()',
    )]
    public function __wakeup(): void;
    #[Tentative] public static function __set_state(array $array): DateTimeZone;

    #[Tentative] public function getName(): string;
    #[Tentative] public function getOffset(DateTimeInterface $datetime): int;
    #[Tentative]
    public function getTransitions(int $timestampBegin = PHP_INT_MIN, int $timestampEnd = 2147483647): array|false;
    #[Tentative]
    public static function listIdentifiers(int $timezoneGroup = DateTimeZone::ALL, ?string $countryCode = null): array;
}

class DateInterval
{
    public function __construct(string $duration);
    public function __serialize(): array;
    public function __unserialize(array $data): void;
    #[Tentative, Deprecated(
        since: '8.5',
        message: 'this method is obsolete, as serialization hooks are provided by __unserialize() and __serialize()',
    )]
    public function __wakeup(): void;
    #[Tentative] public static function __set_state(array $array): DateInterval;

    #[Tentative] public static function createFromDateString(string $datetime): DateInterval;
    #[Tentative] public function format(string $format): string;
}
