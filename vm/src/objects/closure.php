<?php

#[NoDynamicProperties]
#[NotSerializable]
final class Closure
{
    private function __construct() {}
    public static function bind(Closure $closure, ?object $newThis, object|string|null $newScope = "static"): ?Closure;
    public function bindTo(?object $newThis, object|string|null $newScope = "static"): ?Closure;
    public function call(object $newThis, mixed ...$args): mixed;
    public static function fromCallable(callable $callback): Closure;
    public static function getCurrent(): Closure;
    public function __invoke(mixed ...$args);
}
