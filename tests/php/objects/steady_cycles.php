<?php
// Making garbage for longer must not take more memory.
function litter(int $count, bool $asObjects): int
{
    for ($i = 0; $i < $count; $i++) {
        if ($asObjects) {
            $cycle = new stdClass;
            $cycle->self = $cycle;
        } else {
            $cycle = [];
            $cycle[] = &$cycle;
        }
        unset($cycle);
    }
    return memory_get_peak_usage();
}

foreach ([true, false] as $asObjects) {
    $early = litter(100000, $asObjects);
    var_dump(litter(1000000, $asObjects) < $early * 1.2);
}
