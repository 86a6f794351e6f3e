<?php

interface JsonSerializable
{
    #[Tentative]
    public function jsonSerialize(): mixed;
}

class JsonException extends Exception
{
}
