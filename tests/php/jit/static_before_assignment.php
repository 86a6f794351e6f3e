<?php
// A static that is about to be assigned is not dead: its binding says where the value goes.
function remember($value = null) {
    static $kept = null;
    if (!is_null($value)) $kept = [$value];
    return $kept;
}
remember(42);
echo remember()[0], ' ', remember(24)[0], ' ', remember()[0], "\n";
