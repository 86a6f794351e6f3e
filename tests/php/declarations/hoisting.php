<?php
echo early(), "\n";
foreach (['Plain', 'Child', 'BeforeParent', 'WithInterface', 'WithTrait', 'Undecided', 'Conditional'] as $class) {
    echo $class, ': ', class_exists($class) ? 'hoisted' : 'waits', "\n";
}
var_dump(function_exists('late'));

function early(): string { return 'early'; }
class Plain { function make(): Plain { return $this; } }
class Child extends Plain {}
class BeforeParent extends LaterParent {}
class LaterParent {}
class WithInterface implements Countable { function count(): int { return 0; } }
trait Empty_ {}
class WithTrait { use Empty_; }
class Undecided extends Plain { function make(): Last { return new Last; } }
class Last extends Plain {}
if (true) {
    class Conditional {}
    function late() {}
}
var_dump(function_exists('late'), class_exists('Undecided'), __COMPILER_HALT_OFFSET__);
__halt_compiler(); not PHP
