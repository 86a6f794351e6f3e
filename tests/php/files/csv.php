<?php
$stream = fopen('php://memory', 'w+');
foreach ([['plain', 'with space', 'a"b', "two\nlines", null, 1.5], ['back\\"slash', ',', '']] as $record) {
    fputcsv($stream, $record, escape: '\\');
}
fwrite($stream, "\r\n  \"led\" after,last\r\n\"never closed\n");
echo stream_get_contents($stream, null, 0);
rewind($stream);
while (($record = fgetcsv($stream, escape: '\\')) !== false) {
    echo json_encode($record), "\n";
}
foreach (['', ',', 'a;"b""c";"d\\"', '"', "a\nb;c\n"] as $line) {
    echo json_encode([str_getcsv($line, ';', '"', ''), str_getcsv($line, ';', '"', '\\')]), "\n";
}
