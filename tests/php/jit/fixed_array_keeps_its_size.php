<?php
// A site that has met lists of ints and of floats must still refuse an index past the end.
function put($list, $index, $value) { $list[$index] = $value; }
for ($i = 0; $i < 60; $i++) put(SplFixedArray::fromArray($i % 2 ? [1, 2] : [1.5, 2.5]), 1, $i % 2 ? 1 : 1.5);
$list = SplFixedArray::fromArray([1, 2]);
try { put($list, 2, 3); } catch (Exception) { echo 'refused '; }
echo count($list), "\n";
