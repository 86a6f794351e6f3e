<?php

set_error_handler(function (int $level, string $message): void {
    echo "diagnostic $level: $message\n";
});

function attempt(callable $action): void
{
    try {
        var_dump($action());
    } catch (Throwable $error) {
        echo $error::class, ': ', explode(', called in', $error->getMessage())[0], "\n";
    }
}
