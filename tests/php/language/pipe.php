<?php
class Text {
    public static function twice(string $text): string { return $text . $text; }
    public function __invoke(string $text): string { return "<$text>"; }
}
function noted(string $note, mixed $value): mixed { echo $note, ' '; return $value; }
function changes(&$value) {}

echo ' ab ' |> trim(...) |> Text::twice(...) |> 'strtoupper' |> new Text |> (fn($text) => "$text\n");
var_dump(noted('value', 'abc') |> noted('callee', strlen(...)));
var_dump(1 + 2 |> strval(...) === '3');
foreach ([changes(...), 'absent', 5] as $callee) {
    try { $callee |> $callee; } catch (Error $error) { echo $error->getMessage(), "\n"; }
}
