<?php
function steady(int $number): int { return $number * 3 % 1009; }

// Its frames keep their code while it is suspended.
$fiber = new Fiber(function (): void {
    for ($i = $sum = 0; ; $i++) {
        $sum += steady($i);
        if ($i % 500 === 499) {
            Fiber::suspend($sum);
        }
    }
});
$total = $fiber->start();
for ($serial = 0; $serial < 400; $serial++) {
    $body = str_repeat("\$list[\$i & 3] = \$x = (\$x * 31 + \$list[\$x & 3] + steady($serial)) % 100003;", 20);
    // Its constant keeps the script from being unloaded, which would free its code sooner.
    $total += eval("const PIN_$serial = 1; \$list = [1, 2, 3, 4]; for (\$i = \$x = 0; \$i < 30; \$i++) { $body } return \$x;") + $fiber->resume();
}
echo $total, "\n";
