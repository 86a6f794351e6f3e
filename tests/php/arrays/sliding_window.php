<?php
// A list that loses its oldest elements to `unset` must not keep their room.
foreach ([1, 3, 7] as $stride) {
    $window = [];
    $before = memory_get_usage();
    for ($i = 0; $i < 200000; $i++) {
        if ($stride === 1) {
            $window[] = $i;
        } else {
            $window[$i * $stride] = $i;
        }
        unset($window[($i - 50) * $stride]);
    }
    $window[] = 'last';
    echo count($window), ' ', array_key_first($window), ' ', array_key_last($window), ' ';
    var_dump(memory_get_usage() - $before < 200000);
}
