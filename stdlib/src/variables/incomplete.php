<?php

#[AllowDynamicProperties]
final class __PHP_Incomplete_Class
{
    public function __get(string $name): mixed;

    public function __isset(string $name): bool;

    public function __set(string $name, mixed $value): void;

    public function __unset(string $name): void;

    public function __call(string $name, array $arguments): mixed;
}
