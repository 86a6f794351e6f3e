<?php
class Plain {}
readonly class Sealed {}

set_error_handler(fn($level, $message) => throw new ErrorException($message));
foreach ([new Plain, new Sealed] as $object) {
    try {
        $object->added = 1;
    } catch (Throwable $error) {
        echo $error->getMessage(), ' ', json_encode($object), "\n";
    }
}
