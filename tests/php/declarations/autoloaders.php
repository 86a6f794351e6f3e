<?php
class Loader {
    static function first(string $class): void { echo "first $class\n"; }
    function second(string $class): void { echo "second $class\n"; class_exists($class); }
}
function once(string $class): void { echo "once $class\n"; }

$loader = new Loader;
spl_autoload_register([$loader, 'second']);
spl_autoload_register([$loader, 'second']);
spl_autoload_register('once');
spl_autoload_register('Loader::first', prepend: true);
var_dump(spl_autoload_functions(), class_exists('\A\Missing'), class_exists('not a name'), class_exists('B', false));
var_dump(spl_autoload_unregister('once'), spl_autoload_unregister('once'));
try {
    class Orphan implements Missing {}
} catch (Error $error) {
    echo $error->getMessage(), "\n";
}
var_dump(class_exists('Orphan', false));
