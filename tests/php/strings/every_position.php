<?php

// Short searches and copies go a word at a time, so each length and position is a case of its own.

$results = [];
foreach (['ab', 'aab', 'a@b`', 'abcdefghi', "a\0\x80\x01b", str_repeat('ab', 10)] as $needle) {
    for ($before = 0; $before < 45; $before++) {
        for ($after = 0; $after < 12; $after++) {
            foreach ([$needle, strtoupper($needle), substr($needle, 1), strtr($needle, '@`', '`@')] as $middle) {
                $text = substr(str_repeat('a`c', 15), 0, $before) . $middle . str_repeat('b', $after);
                $results[] = [
                    strpos($text, $needle), stripos($text, $needle), substr_count($text . $text, $needle),
                    str_replace($needle, '<>', $text), str_starts_with($text, $needle), str_ends_with($text, $needle),
                    str_pad('x', $before, $middle, STR_PAD_BOTH), strtr($text, ['a' => '1', $needle => '2']),
                ];
            }
        }
    }
    echo md5(serialize($results)), "\n";
}
