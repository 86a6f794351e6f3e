<?php
$code = "<b>&</b><?php /** doc */ namespace A\\B;\n\tfunction f(int \$a = 1.5) { // why\n"
    . "  return \"x \$a[0] {\$b} <\" . 'y' . __CLASS__ . \\C\\d(<<<T\n  z \$a\n  T  , `ls`); }  # end\n?>\ntail";
highlight_string($code);
ini_set('highlight.keyword', 'red');
$file = tmpfile();
fwrite($file, $code);
$path = stream_get_meta_data($file)['uri'];
var_dump(highlight_file($path, true), php_strip_whitespace($path), highlight_string('', true));
var_dump(@highlight_file('/no/such/file'), @php_strip_whitespace('/no/such/file'));
