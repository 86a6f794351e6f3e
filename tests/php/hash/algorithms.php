<?php

$text = str_repeat('The quick brown fox. ', 20);
echo md5($text), ' ', sha1($text), ' ', crc32($text), "\n";

$names = 'md2 md4 sha224 sha256 sha384 sha512/224 sha512/256 sha512 sha3-256 ripemd160 adler32 crc32 crc32b crc32c '
    . 'fnv132 fnv1a32 fnv164 fnv1a64 joaat xxh32 xxh64 xxh3 xxh128';
foreach (explode(' ', $names) as $name) {
    $context = hash_init($name);
    hash_update($context, substr($text, 0, 100));
    $copy = hash_copy($context);
    hash_update($copy, substr($text, 100));
    echo $name, ' ', hash($name, $text), hash_final($copy) === hash($name, $text) ? '' : ' differs in pieces', "\n";
}

echo hash('xxh64', $text, options: ['seed' => 7]), ' ', hash('xxh3', $text, options: ['secret' => substr($text, 0, 140)]), "\n";
echo hash_hmac('sha256', 'data', 'key'), ' ', hash_hmac('sha3-224', 'data', $text), "\n";
echo hash_pbkdf2('sha1', 'password', 'salt', 10, 45), ' ', bin2hex(hash_hkdf('md5', 'key', 20, 'info', 'salt')), "\n";
var_dump(hash_equals('abc', 'abc'), hash_equals('abc', 'abd'), hash_equals('abc', 'ab'));
