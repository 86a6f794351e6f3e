<?php
set_error_handler(function ($level, $message) { echo $message, "\n"; });
function show(mixed ...$values): void { echo json_encode($values), "\n"; }

foreach ([0, PREG_OFFSET_CAPTURE, PREG_UNMATCHED_AS_NULL, PREG_OFFSET_CAPTURE | PREG_UNMATCHED_AS_NULL] as $flags) {
    show(preg_match('/(?<a>a)(x)?(b)(y)?/', 'cab', $groups, $flags), $groups);
    show(preg_match_all('/(?<n>\d)(x)?/', '1x2', $groups, $flags), $groups);
    show(preg_match_all('/a(*MARK:first)|(b)/', 'ab', $groups, $flags | PREG_SET_ORDER), $groups);
}
show(preg_replace('/(a)(b)?/', '[$1|${2}0|\\0|\\\\|\\$1|$9|$]', 'ab a', -1, $count), $count);
show(preg_replace('/x*/u', '-', 'éxb'), preg_replace(['/a/', '/b/'], ['b'], ['k' => 'abc'], 1), preg_filter('/a/', 'b', ['a', 'c']));
show(preg_replace_callback('/\d/', fn ($match) => preg_replace('/\d/', '<$0>', $match[0]), 'a1b2'));
show(preg_replace_callback_array(['/a/' => fn () => 'b', '/b/' => fn () => 1], 'ab'));
foreach ([0, 1, 2, 7] as $flags) {
    show(preg_split('//u', 'aé', -1, $flags), preg_split('/(,)|(;)/', ',a;;b,c', 4, $flags), preg_split('/\b/', '', 0, $flags));
}
show(preg_grep('/^\d$/', ['a', 1, '2'], PREG_GREP_INVERT), preg_quote("a.b/c#\0", '/'));
show(preg_match('/a/u', "\xffa"), preg_last_error(), preg_match('/a/u', 'éa', offset: 1), preg_last_error());
show(preg_match('/a/', 'a', offset: 2), preg_last_error(), preg_match('/\Ga/', 'ba', offset: -1));
show(preg_match('/(?:\D+|<\d+>)*[!?]/', 'foobar foobar foobar'), preg_last_error_msg());
foreach (['', 'a', '/a', '{a{}', '/a/z', '/(/'] as $pattern) {
    show(preg_match($pattern, 'a'));
}
