<?php

#[NotCloneable]
#[NotSerializable]
final class ReflectionGenerator
{
    public function __construct(Generator $generator);
    public function getExecutingLine(): int;
    public function getExecutingFile(): string;
    public function getTrace(int $options = DEBUG_BACKTRACE_PROVIDE_OBJECT): array;
    public function getFunction(): ReflectionFunctionAbstract;
    public function getThis(): ?object;
    public function getExecutingGenerator(): Generator;
    public function isClosed(): bool;
}

#[NotCloneable]
#[NotSerializable]
final class ReflectionFiber
{
    public function __construct(Fiber $fiber);
    public function getFiber(): Fiber;
    public function getExecutingFile(): ?string;
    public function getExecutingLine(): ?int;
    public function getCallable(): callable;
    public function getTrace(int $options = DEBUG_BACKTRACE_PROVIDE_OBJECT): array;
}

#[NotCloneable]
#[NotSerializable]
final class ReflectionReference
{
    public static function fromArrayElement(array $array, string|int $key): ?ReflectionReference;
    public function getId(): string;
    private function __clone(): void {}
    private function __construct() {}
}
