<?php

#[NotCloneable]
#[NotSerializable]
abstract class ReflectionFunctionAbstract implements Reflector
{
    public string $name;

    private function __clone(): void {}
    #[Tentative]
    public function inNamespace(): bool;
    #[Tentative]
    public function isClosure(): bool;
    #[Tentative]
    public function isDeprecated(): bool;
    #[Tentative]
    public function isInternal(): bool;
    #[Tentative]
    public function isUserDefined(): bool;
    #[Tentative]
    public function isGenerator(): bool;
    #[Tentative]
    public function isVariadic(): bool;
    #[Tentative]
    public function isStatic(): bool;
    #[Tentative]
    public function getClosureThis(): ?object;
    #[Tentative]
    public function getClosureScopeClass(): ?ReflectionClass;
    #[Tentative]
    public function getClosureCalledClass(): ?ReflectionClass;
    public function getClosureUsedVariables(): array;
    #[Tentative]
    public function getDocComment(): string|false;
    #[Tentative]
    public function getEndLine(): int|false;
    #[Tentative]
    public function getExtension(): ?ReflectionExtension;
    #[Tentative]
    public function getExtensionName(): string|false;
    #[Tentative]
    public function getFileName(): string|false;
    #[Tentative]
    public function getName(): string;
    #[Tentative]
    public function getNamespaceName(): string;
    #[Tentative]
    public function getNumberOfParameters(): int;
    #[Tentative]
    public function getNumberOfRequiredParameters(): int;
    #[Tentative]
    public function getParameters(): array;
    #[Tentative]
    public function getShortName(): string;
    #[Tentative]
    public function getStartLine(): int|false;
    #[Tentative]
    public function getStaticVariables(): array;
    #[Tentative]
    public function returnsReference(): bool;
    #[Tentative]
    public function hasReturnType(): bool;
    #[Tentative]
    public function getReturnType(): ?ReflectionType;
    public function hasTentativeReturnType(): bool;
    public function getTentativeReturnType(): ?ReflectionType;
    public function getAttributes(?string $name = null, int $flags = 0): array;
}

#[NotCloneable]
#[NotSerializable]
class ReflectionFunction extends ReflectionFunctionAbstract
{
    public const int IS_DEPRECATED = 2048;

    public function __construct(Closure|string $function);
    public function __toString(): string;
    public function isAnonymous(): bool;
    #[Deprecated(since: '8.0', message: 'as ReflectionFunction can no longer be constructed for disabled functions')]
    #[Tentative]
    public function isDisabled(): bool;
    #[Tentative]
    public function invoke(mixed ...$args): mixed;
    #[Tentative]
    public function invokeArgs(array $args): mixed;
    #[Tentative]
    public function getClosure(): Closure;
}

#[NotCloneable]
#[NotSerializable]
class ReflectionMethod extends ReflectionFunctionAbstract
{
    public const int IS_STATIC = 16;
    public const int IS_PUBLIC = 1;
    public const int IS_PROTECTED = 2;
    public const int IS_PRIVATE = 4;
    public const int IS_ABSTRACT = 64;
    public const int IS_FINAL = 32;

    public string $class;

    public function __construct(object|string $objectOrMethod, ?string $method = null);
    public static function createFromMethodName(string $method): static;
    public function __toString(): string;
    #[Tentative]
    public function isPublic(): bool;
    #[Tentative]
    public function isPrivate(): bool;
    #[Tentative]
    public function isProtected(): bool;
    #[Tentative]
    public function isAbstract(): bool;
    #[Tentative]
    public function isFinal(): bool;
    #[Tentative]
    public function isConstructor(): bool;
    #[Tentative]
    public function isDestructor(): bool;
    #[Tentative]
    public function getClosure(?object $object = null): Closure;
    #[Tentative]
    public function getModifiers(): int;
    #[Tentative]
    public function invoke(?object $object, mixed ...$args): mixed;
    #[Tentative]
    public function invokeArgs(?object $object, array $args): mixed;
    #[Tentative]
    public function getDeclaringClass(): ReflectionClass;
    #[Tentative]
    public function getPrototype(): ReflectionMethod;
    public function hasPrototype(): bool;
    #[Deprecated(since: '8.5', message: 'as it has no effect since PHP 8.1')]
    #[Tentative]
    public function setAccessible(bool $accessible): void;
}
