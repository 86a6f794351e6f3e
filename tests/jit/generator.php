<?php
function label(int $number): int|string {
    return $number == 2500 ? "number $number" : $number * 3;
}
function labels(int $count): Generator {
    for ($i = 0; $i < $count; $i++) yield $i => label($i);
    return $i;
}
$sum = 0;
foreach ($labels = labels(3000) as $key => $label) {
    if (is_string($label)) echo "$key: $label\n"; else $sum += $label;
}
echo $sum, ' ', $labels->getReturn(), "\n";
