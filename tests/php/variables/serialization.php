<?php
set_error_handler(function ($level, $message) { echo $message, "\n"; });
enum Suit { case Hearts; }
class Node {
    public $next;
    protected int $count = 1;
    private $secret = 'x';
    public function __wakeup() { echo "awake\n"; }
}
class Packed {
    public function __construct(public $data) {}
    public function __serialize() { return [$this->data, 'k' => 2.5]; }
    public function __unserialize($data) { $this->data = $data; }
}

$node = new Node();
$node->next = $node;
$number = 1;
$text = serialize([&$number, $node, &$number, new Packed($node), Suit::Hearts, Suit::Hearts, [0.1, -INF, null, false]]);
echo strtr($text, "\0", '~'), "\n";
$copy = unserialize($text);
$copy[0] = 2;
var_dump($copy[2], $copy[1]->next === $copy[3]->data[0], $copy[5]);

$unknown = unserialize('O:4:"Node":1:{s:4:"next";i:1;}', ['allowed_classes' => false]);
print_r($unknown);
echo serialize($unknown), "\n";

$bad = ['i:1', 's:9:"a";', 'a:1:{i:0;', 'a:999999999:{}', 'R:1;', 'a:1:{i:0;r:1;}', 'a:1:{d:1;i:1;}', 'O:4:"Node"', 'E:6:"Suit:X";', 'i:1;x', 'O:4:"Node":1:{s:5:"count";s:1:"1";}'];
foreach ($bad as $text) {
    try {
        var_dump(unserialize($text));
    } catch (TypeError $error) {
        echo $error->getMessage(), "\n";
    }
}
var_dump(unserialize('a:1:{i:0;a:1:{i:0;N;}}', ['max_depth' => 1]));
