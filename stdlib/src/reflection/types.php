<?php

#[NotCloneable]
#[NotSerializable]
abstract class ReflectionType implements Stringable
{
    private function __clone(): void {}
    #[Tentative]
    public function allowsNull(): bool;
    public function __toString(): string;
}

#[NotCloneable]
#[NotSerializable]
class ReflectionNamedType extends ReflectionType
{
    #[Tentative]
    public function getName(): string;
    #[Tentative]
    public function isBuiltin(): bool;
}

#[NotCloneable]
#[NotSerializable]
class ReflectionUnionType extends ReflectionType
{
    public function getTypes(): array;
}

#[NotCloneable]
#[NotSerializable]
class ReflectionIntersectionType extends ReflectionType
{
    public function getTypes(): array;
}
