<?php
// Checking Press needs Ink and Paper. Ink extends Press, so it is not ready until Paper has been loaded too.
spl_autoload_register(function (string $class) {
    if ($class === 'Machine') {
        class Machine { function ink(): object { return $this; } function paper(): object { return $this; } }
    } elseif ($class === 'Press') {
        class Press extends Machine { function ink(): Ink { return new Ink; } function paper(): Paper { return new Paper; } }
    } elseif ($class === 'Ink') {
        class Ink extends Press {}
    } else {
        class Paper {}
    }
    echo "$class is ready\n";
});
echo (new Press)->ink()::class, "\n";
