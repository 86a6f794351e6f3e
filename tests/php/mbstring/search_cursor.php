<?php
try { mb_ereg_search(); } catch (Error $error) { echo $error->getMessage(), "\n"; }
mb_ereg_search_init('é12 ü345 x', '([éü])(\d+)');
while ($span = mb_ereg_search_pos()) {
    echo json_encode([$span, mb_ereg_search_getregs(), mb_ereg_search_getpos()]), "\n";
}
mb_ereg_search_setpos(-1);
echo json_encode([mb_ereg_search_regs('X', 'i'), mb_ereg_search(), mb_ereg_search_getregs()]), "\n";
try { mb_ereg_search_setpos(99); } catch (ValueError $error) { echo $error->getMessage(), "\n"; }
mb_regex_encoding('ISO-8859-1');
mb_ereg_search_init("\xE9\xE9a\xE9a", 'a');
echo json_encode([mb_ereg_search_pos(), mb_ereg_search_pos(), mb_parse_str('a[]=%C3%A9', $fields), $fields]), "\n";
echo json_encode([mb_http_input(), mb_http_input('I'), iconv_get_encoding(), iconv_get_encoding('other')]), "\n";
