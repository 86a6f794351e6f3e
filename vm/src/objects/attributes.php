<?php

#[Attribute(1)]
final class Attribute
{
    public const int TARGET_CLASS = 1;
    public const int TARGET_FUNCTION = 2;
    public const int TARGET_METHOD = 4;
    public const int TARGET_PROPERTY = 8;
    public const int TARGET_CLASS_CONSTANT = 16;
    public const int TARGET_PARAMETER = 32;
    public const int TARGET_CONSTANT = 64;
    public const int TARGET_ALL = 127;
    public const int IS_REPEATABLE = 128;

    public int $flags;

    public function __construct(int $flags = Attribute::TARGET_ALL) { $this->flags = $flags; }
}

#[Attribute(Attribute::TARGET_METHOD)]
final class ReturnTypeWillChange
{
    public function __construct() {}
}

#[Attribute(Attribute::TARGET_CLASS)]
final class AllowDynamicProperties
{
    public function __construct() {}
}

#[Attribute(Attribute::TARGET_PARAMETER)]
#[NoDynamicProperties]
final class SensitiveParameter
{
    public function __construct() {}
}

#[NoDynamicProperties]
#[NotSerializable]
final class SensitiveParameterValue
{
    private readonly mixed $value;

    public function __construct(mixed $value);
    public function getValue(): mixed { return $this->value; }
    public function __debugInfo(): array { return []; }
}

#[Attribute(Attribute::TARGET_METHOD | Attribute::TARGET_PROPERTY)]
#[NoDynamicProperties]
final class Override
{
    public function __construct() {}
}

// Classes, functions, methods, class constants and constants.
#[Attribute(87)]
#[NoDynamicProperties]
final class Deprecated
{
    public readonly ?string $message;
    public readonly ?string $since;

    public function __construct(?string $message = null, ?string $since = null)
    {
        $this->message = $message;
        $this->since = $since;
    }
}

#[Attribute(Attribute::TARGET_FUNCTION | Attribute::TARGET_METHOD)]
#[NoDynamicProperties]
final class NoDiscard
{
    public readonly ?string $message;

    public function __construct(?string $message = null) { $this->message = $message; }
}

#[Attribute(Attribute::TARGET_ALL)]
final class DelayedTargetValidation {}
