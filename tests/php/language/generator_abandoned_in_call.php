<?php
// A generator that dies in the midst of an expression must not free the slot that waits for the sent value.

function pending(Closure $callee)
{
    $callee(new stdClass, yield);
}

// Leaves rubbish in the blocks that its frame may get.
for ($length = 8; $length < 480; $length += 8) {
    $rubbish[] = str_repeat("\xaa", $length);
}
unset($rubbish);

$generator = pending(fn () => null);
$generator->current();
gc_collect_cycles();
unset($generator);
echo "freed\n";
