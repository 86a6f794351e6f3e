<?php
// Keeps making new hot code with eval for SECONDS (default 10), and prints its rate and memory for each tenth of that.

declare(strict_types=1);

const STATEMENTS = 12;
const TURNS = 20000;

/** A loop that differs from all before it, but costs about the same. */
function source(int $serial): string
{
    $body = '';
    for ($index = 0; $index < STATEMENTS; $index++) {
        $constant = mt_rand(3, 9999);
        $body .= match (mt_rand(0, 3)) {
            0 => "\$a = (\$a * $constant + \$b) & 0xffffff;\n",
            1 => "\$b ^= (\$a >> 3) + $constant;\n",
            2 => "\$cells[\$turn & 7] = \$a % $constant;\n",
            3 => "if (\$turn & 64) { \$a += \$cells[\$b & 7] + $constant; }\n",
        };
    }
    return <<<PHP
        return static function (int \$turns): int {
            [\$a, \$b, \$cells] = [$serial, 1, array_fill(0, 8, 0)];
            for (\$turn = 0; \$turn < \$turns; \$turn++) {
                $body
            }
            return \$a ^ \$b;
        };
        PHP;
}

/** Resident memory also covers bytecode and machine code, which `memory_get_usage` may leave out. */
function residentBytes(): int
{
    preg_match('/^VmRSS:\s*(\d+) kB/m', file_get_contents('/proc/self/status'), $match);
    return (int) $match[1] * 1024;
}

$seconds = $argv[1] ?? '10';
if (!is_numeric($seconds) || $seconds <= 0) {
    fwrite(STDERR, "Usage: churn.php [SECONDS]\n");
    exit(2);
}

mt_srand(1);
$serial = 0;
printf("%5s %12s %12s %12s %14s\n", 'tenth', 'functions', 'per second', 'heap MiB', 'resident MiB');
for ($tenth = 1; $tenth <= 10; $tenth++) {
    [$start, $before] = [hrtime(true), $serial];
    do {
        $function = eval(source(++$serial));
        $function(TURNS);
        $elapsed = (hrtime(true) - $start) / 1e9;
    } while ($elapsed < $seconds / 10);
    $rate = ($serial - $before) / $elapsed;
    [$heap, $resident] = [memory_get_usage() / 2 ** 20, residentBytes() / 2 ** 20];
    printf("%5d %12d %12.1f %12.1f %14.1f\n", $tenth, $serial, $rate, $heap, $resident);
}
