<?php
class Noisy {
    public $friend;
    function __construct(public string $name) {}
    function __destruct() { echo "$this->name ends\n"; }
}

$shared = $alias = new Noisy('shared');
$first = new Noisy('first');
$second = new Noisy('second');
$second->friend = new Noisy('friend');
$list = [new Noisy('listed')];

set_exception_handler(function ($exception) { echo 'handled ', $exception->getMessage(), "\n"; });
register_shutdown_function(function ($word) {
    echo "$word\n";
    register_shutdown_function(fn() => print "registered late\n");
    throw new Exception('in shutdown');
}, 'shutting down');

function fail() {
    $local = new Noisy('local');
    throw new Exception('at top level');
}
fail();
