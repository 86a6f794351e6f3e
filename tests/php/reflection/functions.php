<?php
function attempt(callable $action) {
    try {
        echo json_encode($action()), "\n";
    } catch (Throwable $failure) {
        echo $failure::class, ": ", $failure->getMessage(), "\n";
    }
}
set_error_handler(function ($level, $message) { echo "[$message]\n"; });

const STEP = 5;
function sample(int|string|null $a, (Countable&Traversable)|array &$b, ?iterable $c = [1], $d = STEP, float ...$rest): void {
    static $calls = 0;
}

$function = new ReflectionFunction("sample");
foreach ($function->getParameters() as $parameter) {
    $type = $parameter->getType();
    echo $parameter, " ", get_debug_type($type), "\n";
    if ($type instanceof ReflectionUnionType) echo implode(", ", $type->getTypes()), "\n";
    if ($type instanceof ReflectionNamedType) attempt(fn() => [$type->getName(), $type->isBuiltin(), $type->allowsNull()]);
    attempt(fn() => [$parameter->getDefaultValue(), $parameter->getDefaultValueConstantName()]);
}
attempt(fn() => [$function->getNumberOfRequiredParameters(), $function->isVariadic(), $function->getStaticVariables()]);
echo new ReflectionFunction("str_repeat");

$base = 10;
$closure = new ReflectionFunction(fn($x, $y = 1) => $base + $x * $y);
attempt(fn() => [$closure->isAnonymous(), $closure->getClosureUsedVariables(), $closure->invokeArgs(["y" => 3, "x" => 2])]);
attempt(fn() => (new ReflectionMethod($closure->getClosure(), "__invoke"))->getParameters());

#[Attribute(Attribute::TARGET_FUNCTION)]
class Route { public function __construct(public string $path, public int $step = 0) {} }
#[Route("/", step: STEP), Unknown]
function home(#[Route("/no")] $request) { yield 1; }
$home = new ReflectionFunction("home");
foreach ([...$home->getAttributes(), ...$home->getParameters()[0]->getAttributes()] as $attribute) {
    attempt(fn() => [$attribute->getName(), $attribute->getArguments(), $attribute->newInstance()]);
}

$generator = new ReflectionGenerator($running = home(null));
attempt(fn() => [$generator->getFunction(), $generator->isClosed(), iterator_count($running), $generator->isClosed()]);
$values = [&$base, &$base, 3];
$id = fn($key) => ReflectionReference::fromArrayElement($values, $key)?->getId();
attempt(fn() => [$id(0) === $id(1), $id(2), (new ReflectionConstant("STEP"))->getValue()]);
