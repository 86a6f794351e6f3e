<?php

namespace Random;

interface Engine
{
    public function generate(): string;
}

interface CryptoSafeEngine extends Engine {}

#[NoDynamicProperties]
class RandomError extends \Error {}

#[NoDynamicProperties]
class BrokenRandomEngineError extends RandomError {}

#[NoDynamicProperties]
class RandomException extends \Exception {}

namespace Random\Engine;

#[NoDynamicProperties]
final class Mt19937 implements \Random\Engine
{
    public function __construct(?int $seed = null, int $mode = \MT_RAND_MT19937);
    public function generate(): string;
    public function __serialize(): array;
    public function __unserialize(array $data): void;
    public function __debugInfo(): array;
}

#[NoDynamicProperties]
final class PcgOneseq128XslRr64 implements \Random\Engine
{
    public function __construct(string|int|null $seed = null);
    public function generate(): string;
    public function jump(int $advance): void;
    public function __serialize(): array;
    public function __unserialize(array $data): void;
    public function __debugInfo(): array;
}

#[NoDynamicProperties]
final class Xoshiro256StarStar implements \Random\Engine
{
    public function __construct(string|int|null $seed = null);
    public function generate(): string;
    public function jump(): void;
    public function jumpLong(): void;
    public function __serialize(): array;
    public function __unserialize(array $data): void;
    public function __debugInfo(): array;
}

#[NoDynamicProperties, NotCloneable, NotSerializable]
final class Secure implements \Random\CryptoSafeEngine
{
    public function generate(): string;
}
