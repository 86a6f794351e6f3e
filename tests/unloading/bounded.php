<?php
// Each case would take 35 MiB or more if its code or its literals were kept.

function resident(): int
{
    preg_match('/^VmRSS:\s*(\d+) kB/m', file_get_contents('/proc/self/status'), $match);
    return $match[1] << 10;
}

function measure(string $name, int $rounds, Closure $round): void
{
    for ($serial = 0, $sum = 0; $serial < $rounds; $serial++) {
        $before = $serial === $rounds / 10 ? resident() : $before ?? 0;
        $sum += $round($serial);
    }
    $growth = resident() - $before >> 20;
    echo "$name: $sum, ", $growth < 16 ? 'bounded' : "grew by $growth MiB", "\n";
}

$text = str_repeat('x', 50000);
$statements = str_repeat('$a = $a + $a - $a + $a - $a + $a - $a + $a - $a + 1;', 100);
$file = tempnam(sys_get_temp_dir(), 'spoor');

measure('literals', 1000, fn ($serial) => strlen(eval("return '$text$serial' . PHP_EOL;")));
measure('scripts', 500, fn ($serial) => eval("\$a = $serial; $statements return \$a;"));
measure('closures', 500, function ($serial) use ($statements) {
    $closure = eval("return function (\$a) { for (\$i = 0; \$i < \$a; \$i++); $statements return \$a + $serial; };");
    return array_map($closure, [$serial % 50 ? 1 : 1000])[0] + (new ReflectionFunction($closure))->invoke(1);
});
measure('twice each', 1600, fn ($serial) => strlen(eval("return 'twice $text" . ($serial >> 1) . "';")));
measure('exceptions', 1000, function ($serial) use ($text) {
    try {
        eval("throw new Exception('thrown $text$serial');");
    } catch (Exception $exception) {
        return strlen($exception->getMessage());
    }
});
measure('a changing file', 1000, function ($serial) use ($text, $file) {
    file_put_contents($file, "<?php return fn () => 'file $text$serial';");
    return strlen((require $file)());
});
unlink($file);
