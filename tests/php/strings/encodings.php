<?php

var_dump(base64_encode('ab'), base64_decode('Y W!I'), base64_decode('YW!I', true), base64_decode("YWI=\n", true));
var_dump(urlencode('a b~é'), rawurlencode('a b~é'), urldecode('a+%41%4'), hex2bin(bin2hex('abc')));
var_dump(quoted_printable_encode("é=\n"), quoted_printable_decode("a=\r\n=41"), convert_uudecode(convert_uuencode('test')));

echo bin2hex(pack('nvc*', 0x1234, 0x5678, 65, -1)), ' ', bin2hex(pack('A4Z3H3E', 'a', 'abcd', 'fab', 1.5)), "\n";
print_r(unpack('nbig/c2byte/A*rest', "\x12\x34\xff\x01text  "));

print_r(parse_url('https://user:secret@example.com:8080/path?query#fragment'));
var_dump(parse_url('example.com:80', PHP_URL_PORT), parse_url('http:///path'));
echo $query = http_build_query(['a' => [1, 'b c' => false], 5 => 'x', 'skipped' => null], 'n'), "\n";
parse_str("$query&d.e[]=1&d.e[]=2", $variables);
print_r($variables);

echo htmlspecialchars("<a href='x'>&amp;\xff</a>"), "\n";
echo htmlspecialchars('&amp; &bogus; &#39;', double_encode: false), "\n";
echo htmlentities('é€!'), ' ', htmlentities('é€!', ENT_HTML5), ' ', htmlentities("\xe9", encoding: 'ISO-8859-1'), "\n";
echo html_entity_decode('&eacute;&#x20ac;&apos;&#0;'), ' ', htmlspecialchars_decode('&lt;&eacute;&quot;', ENT_NOQUOTES), "\n";
echo strip_tags('<p class=">">a <b>b</b><!-- c --> < d</p>', ['b']), "\n";
