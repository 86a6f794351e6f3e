<?php

// An answer that was remembered gives way when the name is declared, or the setting is changed.

class Known {}

function ask(): string
{
    for ($i = 0; $i < 300; $i++) {
        $answers = [
            class_exists('Later'), new Known() instanceof Nickname, function_exists('later'), is_callable('later'),
            defined('LATER'), ini_get('precision'),
        ];
    }
    return json_encode($answers) . "\n";
}

echo ask();
eval('class Later {} function later() {} const LATER = 1;');
class_alias('Known', 'Nickname');
ini_set('precision', '10');
echo ask();
ini_restore('precision');
echo ask();
