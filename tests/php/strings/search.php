<?php

var_dump(strpos('banana', 'an', 2), strpos('banana', 'x'), stripos('BaNaNa', 'NAN'), strrpos('banana', 'an', -4));
var_dump(strstr('a@b@c', '@'), strstr('a@b', '@', true), strrchr('a/b/c', '/'), strpbrk('This', 'st'));
var_dump(substr_count('aaaa', 'aa'), strspn('123a', '0123456789'), strcspn('abcd', 'dc', 1));

// Many false starts change the search's method.
$haystack = str_repeat('a', 500) . 'B' . str_repeat('a', 500);
var_dump(strpos($haystack, 'aaBaa'), stripos($haystack, 'AAbAA'), str_contains($haystack, 'aCa'));

var_dump(strcmp('a', 'd'), strcmp('abcdefghij', 'abcdefghi'), strncasecmp('HELLO', 'help', 3));
var_dump(strnatcmp('img12', 'img2'), strnatcasecmp('A01', 'a1'), strnatcmp('1.010', '1.02'));
var_dump(version_compare('1.0rc1', '1.0'), version_compare('1.10', '1.9', '>'), version_compare('1.0-pl1', '1.0.1'));
var_dump(levenshtein('kitten', 'sitting'), levenshtein('kitten', 'sitting', 2, 3, 4), similar_text('World', 'Word'));
echo soundex('Tymczak'), ' ', metaphone('Thompson knight'), "\n";
