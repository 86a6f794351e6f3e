<?php
function attempt(callable $action) {
    try {
        echo json_encode($action()), "\n";
    } catch (Throwable $failure) {
        echo $failure::class, ": ", $failure->getMessage(), "\n";
    }
}
set_error_handler(function ($level, $message) { echo "[$message]\n"; });

interface Named { const PREFIX = "n"; public function name(): string; }
trait Greets { public function greet() { return "hi"; } }
abstract class Base implements Named {
    private $secret = 1;
    protected static ?int $count = 3;
    private static function make(int ...$numbers) { return static::class . array_sum($numbers); }
}
/** A user. */
final class User extends Base {
    use Greets { greet as protected hello; }
    final protected const int LIMIT = 2 * 4;
    public string $shout { get => strtoupper($this->name); }
    public function __construct(public readonly string $name = self::PREFIX) {}
    public function name(): string { return $this->name; }
}
enum Suit: string { case Hearts = "H"; const Wild = self::Hearts; }
$names = fn(array $reflectors) => array_map(fn($reflector) => $reflector->getName(), $reflectors);

$class = new ReflectionClass(User::class);
attempt(fn() => [$class->getDocComment(), $class->getModifiers(), $class->getInterfaceNames(), $class->getTraitAliases()]);
attempt(fn() => [$names($class->getMethods()), $names($class->getProperties()), $class->getConstants()]);
attempt(fn() => [$class->getStaticProperties(), $class->getDefaultProperties(), $class->getParentClass()]);
attempt(fn() => [$class->newInstance(name: "ann"), $class->newInstanceArgs(), $class->getMethod("NAME")->getPrototype()]);
attempt(fn() => $class->getProperty("secret"));
attempt(fn() => new ReflectionClass("Nowhere"));
attempt(fn() => (new ReflectionMethod(Base::class, "make"))->invoke(null, 1, 2));

$user = $class->newInstanceWithoutConstructor();
$name = $class->getProperty("name");
attempt(fn() => [$name->isInitialized($user), $name->setValue($user, "bo"), $name->isPromoted(), $user->shout]);
attempt(fn() => $name->setValue($user, "again"));
attempt(fn() => (new ReflectionProperty(Base::class, "secret"))->getValue($user));
attempt(fn() => Reflection::getModifierNames($class->getProperty("shout")->getModifiers()));
echo $name, $class->getProperty("count"), $class->getReflectionConstant("LIMIT");

$suit = new ReflectionEnum(Suit::class);
attempt(fn() => [$names($suit->getCases()), $suit->getCase("Hearts")->getBackingValue(), "{$suit->getBackingType()}"]);
attempt(fn() => $suit->getCase("Wild"));
attempt(fn() => [$names((new ReflectionClass(LimitIterator::class))->getProperties()), method_exists("LimitIterator", "moveTo")]);
