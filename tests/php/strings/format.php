<?php

printf("[%5d] [%-5d] [%05d] [%-05d] [%+d] [%u]\n", 42, 42, -42, 42, 42, -1);
printf("[%'*8s] [%-8s] [%.2s] [%c] [%b] [%o] [%x] [%X] [%%]\n", 'abc', 'abc', 'abc', 65, 5, 8, 255, 255);
printf("%.2f %.0f %.0f %.2f %08.2f %f %.20f\n", 1.005, 0.5, 1.5, -0.001, -3.14159, 1e22, 0.1);
printf("%e %.0e %E %g %G %g %f %f\n", 12345.678, 15, 0.00012, 1e6, 1e-10, 0.5, -INF, NAN);
printf("%2\$s %1\$s %s|%*d|%.*f\n", 'a', 4, 7, 1, 2.25);
echo vsprintf('%s-%s', ['x' => 1, 'y' => 2]), "\n";
foreach (['%s %s', '%y', '%0$s', '%.'] as $format) {
    try { sprintf($format, 1); } catch (Error $error) { echo $error->getMessage(), "\n"; }
}

echo number_format(1234567.891, 2), ' ', number_format(-0.01), ' ', number_format(1234.5, -2), "\n";
echo number_format(PHP_INT_MAX, 1, ',', ' '), ' ', number_format(1.005, 2), "\n";

var_dump(sscanf('age: 42 0x1f 1.5e3z', 'age: %d %i %f%[a-z] %s'));
var_dump(sscanf('ab 12', '%s %d', $word, $number), $word, $number);
