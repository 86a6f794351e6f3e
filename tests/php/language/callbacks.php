<?php
function attempt(Closure $action): void {
    try { $action(); } catch (Error $error) { echo $error::class, ': ', preg_replace('/ in \S+ on line/', ' on line', $error->getMessage()), "\n"; }
}
set_error_handler(function (int $level, string $message) { echo "raised: $message\n"; });

function callers(): string { return implode(' < ', array_column(debug_backtrace(), 'function')); }
echo call_user_func('callers'), ' ', call_user_func_array('callers', []), "\n";

function bump(&$counter, $step = 1) { $counter += $step; }
$counter = 0;
call_user_func('bump', $counter);
call_user_func_array('bump', [$counter]);
call_user_func_array('bump', [&$counter]);
call_user_func_array('bump', ['step' => 10, 'counter' => &$counter]);
var_dump($counter);

class Greeter {
    private function hello(string $name) { return "hello $name"; }
    public function __call($name, $arguments) { return "$name " . json_encode($arguments); }
    public function run() {
        echo call_user_func('Greeter::hello', 'a'), ', ', call_user_func([$this, 'hello'], 'b'), "\n";
        echo call_user_func_array([$this, 'other'], [1, 'key' => 2]), "\n";
    }
}
new Greeter()->run();

attempt(fn() => call_user_func('absent'));
attempt(fn() => call_user_func_array([1, 2], []));
attempt(fn() => call_user_func_array('bump', null));
attempt(fn() => call_user_func('bump'));
