<?php
function nested() {
    foreach ([1, 2, 3] as $round) {
        try {
            try { if ($round === 1) continue; return "returned $round"; } finally { echo "inner$round "; }
        } finally {
            echo "outer$round ";
        }
    }
}
echo nested(), "\n";

function overridden() { try { throw new Exception; } finally { return 'finally wins'; } }
function early() { $value = 'before'; try { return $value; } finally { $value = 'after'; } }
echo overridden(), ', ', early(), "\n";

try {
    try { throw new Exception('first'); } finally { throw new Exception('second'); }
} catch (Exception $exception) {
    echo $exception->getMessage(), ' after ', $exception->getPrevious()->getMessage(), "\n";
}

class Fragile {
    public $only = 1;
    public function __destruct() { throw new Exception; }
}
function leaves() {
    foreach (new Fragile as $value) {
        try { return; } catch (Exception) { echo "caught inside the loop\n"; }
    }
}
try { leaves(); } catch (Exception) { echo "caught outside the loop\n"; }

$tries = 0;
again:
try {
    foreach ([1, 2] as $outer) {
        switch (++$tries) {
            case 1: goto again;
            case 3: goto done;
        }
    }
} finally {
    echo "left at $tries\n";
}
echo "skipped\n";
done:
echo "done at $outer\n";
