<?php

#[NotCloneable]
#[NotSerializable]
class ReflectionClassConstant implements Reflector
{
    public const int IS_PUBLIC = 1;
    public const int IS_PROTECTED = 2;
    public const int IS_PRIVATE = 4;
    public const int IS_FINAL = 32;

    public string $name;
    public string $class;

    private function __clone(): void {}
    public function __construct(object|string $class, string $constant);
    public function __toString(): string;
    #[Tentative]
    public function getName(): string;
    #[Tentative]
    public function getValue(): mixed;
    #[Tentative]
    public function isPublic(): bool;
    #[Tentative]
    public function isPrivate(): bool;
    #[Tentative]
    public function isProtected(): bool;
    public function isFinal(): bool;
    #[Tentative]
    public function getModifiers(): int;
    #[Tentative]
    public function getDeclaringClass(): ReflectionClass;
    #[Tentative]
    public function getDocComment(): string|false;
    public function getAttributes(?string $name = null, int $flags = 0): array;
    public function isEnumCase(): bool;
    public function isDeprecated(): bool;
    public function hasType(): bool;
    public function getType(): ?ReflectionType;
}

#[NotCloneable]
#[NotSerializable]
class ReflectionEnumUnitCase extends ReflectionClassConstant
{
    public function __construct(object|string $class, string $constant);
    public function getEnum(): ReflectionEnum;
    public function getValue(): UnitEnum;
}

#[NotCloneable]
#[NotSerializable]
class ReflectionEnumBackedCase extends ReflectionEnumUnitCase
{
    public function __construct(object|string $class, string $constant);
    public function getBackingValue(): string|int;
}

#[NotCloneable]
#[NotSerializable]
class ReflectionConstant implements Reflector
{
    public string $name;

    public function __construct(string $name);
    public function getName(): string;
    public function getNamespaceName(): string;
    public function getShortName(): string;
    public function getValue(): mixed;
    public function isDeprecated(): bool;
    public function getFileName(): string|false;
    public function getExtension(): ?ReflectionExtension;
    public function getExtensionName(): string|false;
    public function __toString(): string;
    public function getAttributes(?string $name = null, int $flags = 0): array;
}
