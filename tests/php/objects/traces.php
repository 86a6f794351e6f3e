<?php

require __DIR__ . '/attempt.inc';

function text(string $trace): string { return str_replace(__FILE__, 'FILE', $trace) . "\n"; }

enum Mode { case Fast; }
class Service
{
    public function login(string $user, #[SensitiveParameter] string $password, mixed ...$rest) { self::fail(); }
    public static function fail() { throw new RuntimeException('refused', 3, new LogicException()); }
}

try {
    (new Service())->login("a rather long\tuser name", 'secret', 1.0, null, [], Mode::Fast, flag: true);
} catch (Exception $exception) {
    echo text($exception);
    echo implode(' ', array_keys($exception->getTrace()[0])), "\n";
    var_dump($exception->getTrace()[1]['args'][1]->getValue(), $exception->getCode());
}

function where() { return array_map(fn($frame) => implode(' ', array_keys($frame)), debug_backtrace()); }
print_r(eval('return where();'));

ini_set('zend.exception_ignore_args', '1');
echo text((fn($argument) => new Error())(1)->getTraceAsString());

$error = new ErrorException('odd', severity: E_NOTICE, filename: 'other.php');
var_dump($error->getSeverity(), $error->getFile(), $error->getLine());

try {
    try {
        throw new Exception('first');
    } finally {
        throw new Error('second');
    }
} catch (Error $error) {
    echo $error->getMessage(), ' after ', $error->getPrevious()->getMessage(), "\n";
}
