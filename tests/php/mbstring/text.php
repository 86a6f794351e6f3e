<?php
function show(mixed ...$values): void
{
    echo implode(' ', array_map(fn($value) => var_export($value, true), $values)), "\n";
}

$text = str_repeat('aé日😀', 20);
show(mb_strlen($text), mb_substr($text, 41, 3), mb_substr($text, -3, -1), mb_substr($text, 99), mb_strcut($text, 2, 6));
show(mb_strpos($text, '日', 50), mb_strrpos($text, 'é', -10), mb_stripos($text, 'É'), mb_substr_count($text, '😀a'));
show(mb_strstr('größer', 'ß'), mb_strrichr('ÄbÄc', 'ä', true), implode('|', mb_str_split('aé日😀b', 2)));
show(mb_strwidth('aé日😀'), mb_strimwidth('日本語のテキスト', 0, 9, '…'), mb_str_pad('é', 6, '日本', STR_PAD_BOTH));
show(mb_trim("\u{3000} é\n"), mb_ltrim('ééaé', 'é'), mb_ucfirst('ǆemal'), mb_ord('😀'), mb_chr(0xD800));
for ($mode = MB_CASE_UPPER; $mode <= MB_CASE_FOLD_SIMPLE; $mode++) {
    show(mb_convert_case("straße ΟΔΟΣ it's ﬁne İı ǆ", $mode));
}

$broken = "a\xE6\x97b\xFF";
show(mb_check_encoding($broken), mb_strlen($broken), mb_scrub($broken), mb_substr($broken, 1, 2), mb_strtoupper($broken));
foreach (['UTF-16', 'UTF-16LE', 'UTF-32', 'UCS-2', 'ISO-8859-1', 'ISO-8859-15', 'Windows-1252', 'SJIS', 'ASCII'] as $encoding) {
    $bytes = mb_convert_encoding('aé€日😀', $encoding);
    show(bin2hex($bytes), mb_strlen($bytes, $encoding), mb_convert_encoding($bytes, 'UTF-8', $encoding));
}
show(mb_detect_encoding('a'), mb_detect_encoding('é'), mb_detect_encoding("\xE9", 'UTF-8, ISO-8859-1', true), mb_detect_encoding("\xE9", null, true));
$map = [0x80, 0x10FFFF, 0, 0x1FFFFF];
show(mb_encode_numericentity('aé', $map), mb_decode_numericentity('&#233;&#x65E5;&#65;', $map));

set_error_handler(fn($level, $message) => print "$message\n");
show(iconv('UTF-8', 'ASCII//IGNORE', 'aéb'), iconv('UTF-8', 'ASCII', 'é'), iconv('UTF-8', 'UTF-8', "a\xC3"), iconv('x', 'y', ''));
show(bin2hex(iconv('UTF-8', 'UTF-16', 'é')), iconv('CP1250', 'UTF-8', "\x9A"), iconv_strlen('é日'), iconv_substr('aé日', 1, 1));
