<?php

#[NotSerializable]
final class HashContext
{
    private function __construct() {}

    public function __debugInfo(): array;
}
