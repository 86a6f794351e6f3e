<?php
// A value is borrowed from a variable on one path and a literal on the other. The variable's count must not go to the literal.
class Noisy { function __destruct() { echo '~'; } }
function object_or_null(int $keeps) { $a = new Noisy; $b = $keeps ? $a : null; $a = 1; $b = 2; echo '.'; }
function list_or_literal(int $keeps, array $list) { return $keeps ? $list : ['literal']; }
for ($i = 0; $i < 20; $i++) object_or_null($i & 1);
$length = 0;
for ($i = 0; $i < 2000; $i++) $length += strlen(list_or_literal($i & 1, ["item $i"])[0]);
echo "\n$length\n";
