<?php
class Money implements JsonSerializable {
    public function jsonSerialize(): mixed { return ['amount' => 1.0]; }
}
class Partly { public $shown = []; private $hidden = 1; }

$value = ['text' => "é😀\u{2028}</'&\"\n\x01\x7f", 'list' => [1, 1e25, '12', new Money(), new Partly()], 3 => new stdClass()];
$flagSets = [0, JSON_PRETTY_PRINT | JSON_UNESCAPED_UNICODE | JSON_UNESCAPED_SLASHES, 15 | JSON_FORCE_OBJECT, JSON_NUMERIC_CHECK | JSON_PRESERVE_ZERO_FRACTION];
foreach ($flagSets as $flags) {
    echo json_encode($value, $flags), "\n";
}
$loop = new stdClass();
$loop->self = $loop;
foreach (["a\xffb", NAN, $loop, STDIN, [[[1]]], [[]], ["\xff" => 1]] as $bad) {
    echo json_encode([$bad], JSON_PARTIAL_OUTPUT_ON_ERROR, 2), ' ', json_last_error_msg(), "\n";
}

$texts = [
    '', ' 1 ', '-0', '-0.0', '1E2', '01', '1.', '-', '12345678901234567890', 'true', 'TRUE', 'nul', '[1,]', '[1}', '{"a":1,}', '[]', '[1]', '[[]]',
    '[[1]]', '[[[]]]', '[[[1]]]', '{"1":1,"":2,"1":3}', '{"\u0000a":1}', '"\ud83d\ude00\n\/"', '"\ud83d"', '"\ude00"', '"\x"', "\"\xff\"", "\"\t\"", '"open', "1\0",
];
foreach ($texts as $text) {
    echo serialize(json_decode($text, false, 3)), ' ', json_last_error_msg(), ' ', (int) json_validate($text), "\n";
}
unset($value, $loop, $bad);
var_export(json_decode('[{"a":{"b":1},"c":2},{"a":3,"c":4},{"a":5,"d":6}]', true));
try {
    json_decode('{', flags: JSON_THROW_ON_ERROR);
} catch (JsonException $error) {
    echo "\n", $error->getCode(), ' ', $error->getMessage(), "\n";
}
