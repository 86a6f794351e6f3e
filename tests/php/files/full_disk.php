<?php
set_error_handler(function ($level, $message) { echo $level, ' ', strstr($message, '): '), "\n"; });
$full = fopen('/dev/full', 'w');
var_dump(fwrite($full, 'x'), fputcsv($full, [1]), fprintf($full, 'a'), fclose($full));
var_dump(file_put_contents('/dev/full', 'abc'), file_put_contents('/dev/full', ['abc']));
var_dump(copy('data:,abc', '/dev/full'), stream_copy_to_stream(fopen('data:,abc', 'r'), fopen('/dev/full', 'w')));
var_dump(new SplFileObject('/dev/full', 'w')->fwrite('a'), error_log('x', 3, '/dev/full'));
