<?php
class Point { public int $x = 1; }
const ORIGIN = new Point();
class Shape { const LEFT = ORIGIN->x; }
function left($x = ORIGIN->x) { return $x; }

for ($round = 0; $round < 8; $round++) {
    try {
        echo $round % 2 ? Shape::LEFT : left(), "\n";
    } catch (Error $error) {
        echo $error->getMessage(), "\n";
    }
}
