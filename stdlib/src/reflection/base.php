<?php

class Reflection
{
    #[Tentative]
    public static function getModifierNames(int $modifiers): array;
}

interface Reflector extends Stringable
{
}

class ReflectionException extends Exception
{
}
