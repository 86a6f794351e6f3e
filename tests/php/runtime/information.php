<?php
ini_set('precision', '10');
putenv('SHOWN=yes');
ob_start();
var_dump(phpinfo(INFO_GENERAL | INFO_CONFIGURATION | INFO_ENVIRONMENT));
$lines = explode("\n", ob_get_clean());
foreach (['phpinfo()', 'PHP Version => ' . PHP_VERSION, 'precision => 10 => 14', 'SHOWN => yes', 'bool(true)'] as $line) {
    var_dump(in_array($line, $lines));
}
