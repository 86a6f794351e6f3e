<?php

// Has a monkey type at random, and counts its words. A few are common and most are rare, much as in a real book.

const KEYS = 'eeetttaaoinsh    ';
const KEYSTROKES = 3000000;

function type_at_random(int $length): string
{
    $text = '';
    $seed = 2718;
    for ($i = 0; $i < $length; $i++) {
        $seed = $seed * 48271 % 2147483647;
        $text .= KEYS[$seed % strlen(KEYS)];
    }
    return $text;
}

/** How often each word of at least $shortest letters occurs, commonest first. */
function count_words(string $text, int $shortest): array
{
    $counts = [];
    foreach (explode(' ', $text) as $word) {
        if (strlen($word) >= $shortest) {
            $counts[$word] = ($counts[$word] ?? 0) + 1;
        }
    }
    arsort($counts);
    return $counts;
}

$counts = count_words(type_at_random(KEYSTROKES), 3);
printf("%d words of three letters or more, %d of them different\n\n", array_sum($counts), count($counts));

$highest = max($counts);
foreach (array_slice($counts, 0, 15) as $word => $count) {
    printf("%-4s %5d %s\n", $word, $count, str_repeat('#', intdiv(50 * $count, $highest)));
}
