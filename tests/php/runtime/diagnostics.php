<?php
ini_set('display_errors', '0');
echo $missing;
echo error_get_last()['message'], "\n";
error_clear_last();

set_error_handler(function ($level, $message, $file, $line) {
    echo "outer $level $message on $line at ", error_reporting(), "\n";
});
echo @$missing;
set_error_handler(fn() => false, E_USER_NOTICE);
trigger_error('declined');
echo error_get_last()['message'], "\n";
restore_error_handler();
trigger_error('taken', E_USER_WARNING);

#[Deprecated('use another', since: '2.0')]
function old() {}
old();
#[Deprecated([])]
function odd() {}
try {
    odd();
} catch (TypeError $error) {
    echo $error->getMessage(), "\n";
}
echo ini_parse_quantity('0q'), ini_parse_quantity('0b2'), ' ', $GLOBALS['_SERVER']['argc'], "\n";

var_dump(ini_set('precision', '5'), ini_set('precision', '-2'), ini_get('no.such'), ini_parse_quantity('2k'));
echo M_PI, "\n";
ini_restore('precision');
echo M_PI, "\n";

register_shutdown_function(function () { echo error_get_last()['type'], " after the fatal error\n"; });
$unfinished = new class { function __destruct() { echo "never printed\n"; } };
eval('function old() {}');
