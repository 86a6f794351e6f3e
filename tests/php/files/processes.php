<?php
echo json_encode([exec('printf "a  \nb\n"; exit 3', $lines, $status), $lines, $status, shell_exec('true')]), "\n";
passthru('echo ' . escapeshellarg("it's \$HOME"));
echo escapeshellcmd('a "b;c" \'d*'), "\n";

$descriptors = [['pipe', 'r'], ['pipe', 'w'], ['redirect', 1], ['pipe', 'w']];
$process = proc_open(['/bin/sh', '-c', 'cat; echo $WORD >&2; echo third >&3; exit 7'], $descriptors, $pipes, '/', ['WORD' => 'set']);
fwrite($pipes[0], "sent\n");
fclose($pipes[0]);
[$readable, $none] = [['output' => $pipes[1]], null];
var_dump(stream_select($readable, $none, $none, 60), key($readable));
echo stream_get_contents($pipes[1]), fgets($pipes[3]), proc_close($process), "\n";

// What is still on its way to a command arrives before the program ends.
$pipe = popen('sort', 'w');
fwrite($pipe, "z\ny\n");
exit;
