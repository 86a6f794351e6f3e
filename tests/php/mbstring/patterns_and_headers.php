<?php
echo json_encode([
    mb_eregi('(?<first>É)(x)?', 'café', $groups), $groups, mb_ereg_match('a', 'ba'), mb_split('\s*、', 'あ 、い、う', 2),
    mb_ereg_replace('(\w)é', '[\1\0\3]', 'café thé'), mb_ereg_replace_callback('^.', fn($match) => mb_strtoupper($match[0]), "é\nö"),
], JSON_UNESCAPED_UNICODE), "\n";

foreach (['B', 'Q'] as $method) {
    echo $header = mb_encode_mimeheader('Subject: a ' . str_repeat('größer ', 9), 'UTF-8', $method, "\n"), "\n", mb_decode_mimeheader($header), "|\n";
}
[$word, $nested] = ["\xE9", ['key' => ["\xFC"], 1]];
echo mb_convert_variables('UTF-8', 'ASCII,ISO-8859-1', $word, $nested), json_encode([$word, $nested]), "\n";
echo @mb_convert_encoding('<é日>', 'HTML-ENTITIES'), mb_convert_encoding('&eacute;&#26085;', 'UTF-8', 'HTML-ENTITIES'), "\n";
