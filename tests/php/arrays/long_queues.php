<?php
// Shifting leaves a gap at the start of a list's block, which growing, boxing, copying and freeing must allow for.
foreach ([fn($i) => $i, fn($i) => $i / 2.0, fn($i) => $i % 3 == 0, fn($i) => "item $i"] as $make) {
    foreach ([3, 10, 200] as $length) {
        [$queue, $seen] = [array_map($make, range(1, $length)), ''];
        for ($i = 0; $i < 1000; $i++) {
            $seen .= array_shift($queue);
            $queue[] = $make($i);
            if ($i % 100 == 0) $copy = $queue;
            if ($i == 650) $queue[] = null;
            if ($i == 850) array_unshift($queue, 'front');
        }
        array_shift($copy);
        $copy['key'] = 1;
        echo md5($seen . serialize([$queue, $copy])), "\n";
    }
}
