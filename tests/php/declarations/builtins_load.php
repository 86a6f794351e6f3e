<?php
// Builtins are compiled on first use, so this finds a fault in any signature or embedded declaration.
$classes = [...get_declared_classes(), ...get_declared_interfaces()];
$broken = [];
foreach ($classes as $name) {
    if (!class_exists($name) && !interface_exists($name)) {
        $broken[] = $name;
    }
}
foreach (get_defined_functions()['internal'] as $name) {
    if (!is_callable($name)) {
        $broken[] = $name;
    }
}
echo 'broken: ', implode(', ', $broken), "\n", $classes === [] ? 'no classes' : 'some classes', "\n";
