<?php
set_error_handler(function ($level, $message) { echo "[$message]\n"; });

ob_start(fn($text, $reason) => "<$reason:$text>", 4);
echo 'ab', 'cd', 'e';
ob_start();
echo 'inner';
$inner = ob_get_clean();
ob_flush();
echo 'x';
ob_clean();
ob_end_flush();
echo "\n$inner\n";

ob_start(fn() => false);
echo "kept as it is\n";
ob_flush();
echo ob_get_status()['flags'], "\n";
ob_end_clean();

ob_start(fn() => throw new Exception("thrown\n"));
echo "still printed\n";
try {
    ob_end_flush();
} catch (Exception $exception) {
    echo $exception->getMessage();
}

ob_end_clean();
function shout($text) { return strtoupper($text); }
ob_start('shout', 0, 0);
ob_end_clean();
echo "flushed at the end\n";
