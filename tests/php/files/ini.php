<?php
const DIRECTORY = 'lib';
putenv('INI_WORD=word');
$text = <<<'INI'
    ; A comment
    plain = two  words ; and another
    quoted = "a;b \"c\" ${INI_WORD}" DIRECTORY '$raw'
    [numbers]
    mask = E_ALL & ~(E_NOTICE | 2)
    list[] = 007
    list[key] = 1.5
    list[] = -3
    [switches]
    first = Yes
    second = none
    third = null
    empty =
    INI;
foreach ([INI_SCANNER_NORMAL, INI_SCANNER_RAW, INI_SCANNER_TYPED] as $mode) {
    echo json_encode(parse_ini_string("\u{FEFF}" . str_replace("\n", "\r\n", $text), $mode !== INI_SCANNER_RAW, $mode)), "\n";
}
set_error_handler(fn($level, $message) => print $message);
var_dump(parse_ini_string("a = 1\nb = c = d"), parse_ini_string('a = "open'), parse_ini_string('yes = 1'));
