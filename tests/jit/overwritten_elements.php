<?php
class Noisy
{
    public function __destruct()
    {
        $GLOBALS['destroyed']++;
    }
}

// The store has added elements and replaced strings, when it first meets an object.
function overwrite(array &$table, int $rounds): int
{
    for ($i = $sum = 0; $i < $rounds; $i++) {
        $table[$i * 3] = $i;
        $sum += $GLOBALS['destroyed'];
    }
    return $sum;
}

$destroyed = 0;
$table = ['first' => 0];
for ($i = 0; $i < 20000; $i += 2) {
    $table[$i * 3] = $i % 4000 === 3998 ? new Noisy : "text $i";
}
echo overwrite($table, 20000), "\n";
