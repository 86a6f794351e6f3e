<?php
function arguments($first) {
    $first = 'changed';
    echo func_num_args(), ' ', implode(',', func_get_args()), ' ', func_get_arg(1), "\n";
}
arguments(1, 2, 3);
call_user_func('arguments', 4, 5);
echo call_user_func_array(fn($a, $b) => "$a $b\n", ['b' => 1, 'a' => 2]);

function variables() {
    $taken = 'mine';
    echo extract(['taken' => 1, 'free' => 2, '3' => 3, 'no good' => 4], EXTR_PREFIX_SAME, 'new'), "\n";
    $source = ['linked' => 1];
    extract($source, EXTR_REFS);
    $linked++;
    echo json_encode(compact('taken', ['free', ['new_taken', 'source']])), "\n";
    echo include __DIR__ . '/included.inc', "\n";
    var_dump(include_once 'included.inc', $added, eval('return $taken;'), count(get_included_files()));
}
variables();

try {
    assert($argc < 0);
} catch (AssertionError $error) {
    echo $error->getMessage(), "\n";
}
