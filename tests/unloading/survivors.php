<?php
// Each thing is made by an eval of its own, and used after others have come and gone.

function churn(): void
{
    static $serial = 0;
    for ($round = 0; $round < 3; $round++) {
        $serial++;
        (eval("return fn (\$x = [PHP_EOL]) => 'filler $serial';"))();
    }
}

function later(string $code): mixed
{
    $made = eval($code);
    churn();
    return $made;
}

#[Attribute]
class Note
{
    public function __construct(public mixed $value) {}
}

class Box
{
    private string $secret = 'secret';
}

class Churner
{
    public function __destruct()
    {
        churn();
    }
}

$counter = later('return function () { static $count = 0; return ++$count . PHP_EOL; };');
echo $counter(), $counter();
$inner = later('return fn ($a) => fn ($b) => "$a and $b\n";')('outer');
churn();
echo $inner('inner');
$bound = later('return function () { return "$this->secret\n"; };')->bindTo(new Box, Box::class);
churn();
echo $bound();
echo later('return fn ($a, $b) => "prepared $a\n";')('call', churn());
echo later('return function () { churn(); return func_get_arg(0); };')("extra argument\n");
echo implode(',', array_map(later('return function ($x) { churn(); return $x * 2; };'), [1, 2, 3])), "\n";

$generator = later('return (function () { try { yield "first"; yield from ["second"]; } finally { echo "closed\n"; } })();');
foreach ($generator as $value) {
    churn();
    echo "$value\n";
}
churn();
var_dump($generator->valid());

$fiber = new Fiber(fn () => eval('$got = Fiber::suspend("suspended"); return "resumed with $got";'));
echo $fiber->start(), "\n";
churn();
$fiber->resume('this');
echo $fiber->getReturn(), "\n";
eval('(new Fiber("churn"))->start(); echo "back from a fiber\n";');

$exception = later('try { (function ($argument) { throw new Exception("thrown"); })("literal"); } catch (Exception $e) { return $e; }');
echo $exception->getMessage(), ' in ', basename($exception->getFile()), ' by ', $exception->getTrace()[1]['function'], "\n";
try {
    later('return function () { $local = new Churner; throw new Exception("unwound"); };')();
} catch (Exception $exception) {
    echo $exception->getMessage(), "\n";
}
echo later('return function () { $local = new Churner; return "returned\n"; };')();

$function = new ReflectionFunction(later('return fn (int $number = PHP_INT_SIZE * 2): string => "invoked $number\n";'));
$parameter = (new ReflectionFunction(later('return fn ($box = new Box) => 1;')))->getParameters()[0];
$attribute = (new ReflectionFunction(later('return #[Note(new Box)] fn () => 2;')))->getAttributes()[0];
$invocation = new ReflectionMethod(later('return fn (array $named) => 3;'), '__invoke');
$ofGenerator = (new ReflectionGenerator(later('return (function ($yielding = 4) { yield; })();')))->getFunction();
churn();
echo $function->invoke(), $function->getReturnType(), "\n";
echo get_class($parameter->getDefaultValue()), ' ', $parameter->getDeclaringFunction()->getNumberOfParameters(), "\n";
echo get_class($attribute->newInstance()->value), "\n";
echo $invocation->getParameters()[0], "\n", $ofGenerator->getParameters()[0], "\n";

later('set_error_handler(function ($level) { churn(); echo "handled level $level\n"; });');
echo $undefined;
echo later('return function ($optional = 1, $required) { return "compiled around a handler\n"; };')(1, 2);
later('spl_autoload_register(function ($class) { echo "loading $class\n"; });');
class_exists('Missing');
later('register_shutdown_function(function () { churn(); echo "shut down\n"; });');
later('define("DEFINED", fn () => "defined\n");');
echo (DEFINED)();

later('function declared() { return fn () => "function\n"; }');
later('return function () { function nested() { return "nested function\n"; } };')();
later('class Declared { const LIST = [PHP_EOL]; function get() { return fn () => "class" . self::LIST[0]; } }');
later('const DECLARED = static function () { return "constant\n"; };');
$anonymous = later('return new class { function get() { return "anonymous class\n"; } };');
echo declared()(), nested(), (new Declared)->get()(), (DECLARED)(), $anonymous->get();

// The loop is compiled with the closure inlined, and goes on while that is unloaded or kept.
$step = later('return fn ($x) => $x + 3;');
for ($turn = $sum = 0; $turn < 3000; $turn++) {
    $sum = $step($sum);
    if ($turn % 1000 === 999) {
        $step = null;
        churn();
        $step = later("return fn (\$x) => \$x + $turn;");
    }
}
echo "$sum\n";
