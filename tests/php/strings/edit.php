<?php

function show(...$values) {
    foreach ($values as $value) echo is_array($value) ? implode('|', $value) : $value, "\n";
}

show(substr('abcdef', -3, -1), substr_replace('abcdef', 'X', 1, -1), substr_replace(['abc', 'def'], ['X'], [1, 2], 1));
show(explode(',', 'a,b,,c'), explode(',', 'a,b,c', 2), explode('--', 'a--b--c', -1), str_split('abcde', 2));
show(implode(', ', [1, 2, 3]), implode([1.5, true, null, 'a']), strtok('  a b', ' '), strtok(' '));
show(trim("\t a \0"), trim('abcxcba', 'a..c'), str_pad('a', 8, 'xyz', STR_PAD_BOTH), str_repeat('abc', 5));
show(ucwords('hello big-world'), ucfirst('élan'), strtoupper('straße'), str_increment('Az'), str_decrement('100'));
show(str_replace(['a', 'b'], ['b', 'c'], 'aabb', $count), $count, str_ireplace('L', '[]', ['Hello', 'all']));
show(strtr('hi all', 'ai', 'eo'), strtr('hi hill', ['hi' => 'ho', 'hill' => 'hi']));
show(strtr('1 12 20', array_fill(1, 19, '#')));
show(wordwrap('A very long woooooord.', 8, "\n", true), chunk_split('abcde', 2, '-'), nl2br("a\nb"));
show(addslashes("O'Neil"), addcslashes("a\tb\xff", "\0..\37\177..\377"), stripcslashes('\x41\101\q'));
show(basename('/a/b.txt/', '.txt'), dirname('/a/b/c', 2), pathinfo('/a/b.tar.gz'));

$long = str_repeat('ab-', 5000);
show(md5(str_replace('b-', 'xyz', $long, $count)), $count, md5(str_repeat($long, 3)), md5(str_pad('', 20000, $long)));
show(strcasecmp($long . 'a', strtoupper($long) . 'C'), strcmp($long . 'b', $long . 'a'), strrpos($long, '-a'));
