<?php
foreach (['php://memory', 'php://temp/maxmemory:8', $name = tempnam(sys_get_temp_dir(), 'streams')] as $uri) {
    $stream = fopen($uri, 'w+');
    echo json_encode([
        fwrite($stream, "one\r\ntwo--three\n"), fprintf($stream, "%d %s", 4, 'five'), ftell($stream), rewind($stream),
        fgets($stream), stream_get_line($stream, 0, '--'), fgetc($stream), fgets($stream, 3), ftell($stream),
        fwrite($stream, 'EE'), fread($stream, 1), fscanf($stream, '%d %s'), feof($stream), fgets($stream),
        fseek($stream, -4, SEEK_END), feof($stream), fread($stream, 4), feof($stream), fread($stream, 4), feof($stream),
        fseek($stream, -100, SEEK_CUR), ftruncate($stream, 15), fstat($stream)['size'], stream_get_contents($stream, null, 0),
    ]), "\n";
    fclose($stream);
}
try {
    fread($stream, 1);
} catch (TypeError $error) {
    echo $error->getMessage(), "\n";
}

file_put_contents($name, ["a\r\n", "\n", 1]);
file_put_contents($name, "b\n", FILE_APPEND | LOCK_EX);
echo json_encode([file($name), file($name, FILE_IGNORE_NEW_LINES | FILE_SKIP_EMPTY_LINES), md5_file($name)]), "\n";
[$first, $second] = [fopen($name, 'r'), fopen($name, 'r')];
echo json_encode([flock($first, LOCK_EX), flock($second, LOCK_SH | LOCK_NB, $blocked), $blocked]), "\n";
unlink($name);

// Standard output keeps its order, also past the point where writes are gathered.
for ($index = 0; $index < 60; $index++) {
    match ($index % 3) {
        0 => print $index,
        1 => fwrite(STDOUT, "+$index"),
        2 => file_put_contents('php://output', "-$index "),
    };
}
echo "\n", file_get_contents('data:text/plain;base64,ZGF0YQ=='), "\n";

set_error_handler(fn($level, $message) => print "$message\n");
var_dump(fopen('/no/such/file', 'r'), file_put_contents('/dev/full', 'lost'), fwrite(fopen('/dev/null', 'r'), 'x'));

// What the program itself changes is never hidden by the cache.
$name = tempnam(sys_get_temp_dir(), 'streams');
echo json_encode([filesize($name), file_put_contents($name, 'four'), filesize($name), is_file($name), unlink($name), is_file($name)]), "\n";
$stream = fopen('php://temp', 'w+');
fwrite($stream, "a\nb\n");
echo json_encode([rewind($stream), fgets($stream), feof($stream), fgets($stream), feof($stream)]), "\n";
