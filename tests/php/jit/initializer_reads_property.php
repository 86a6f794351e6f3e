<?php
class Point { public int $x = 1; }
const ORIGIN = new Point();
class Shape { const LEFT = ORIGIN->x; }

for ($round = 0; $round < 5; $round++) {
    try {
        echo Shape::LEFT, "\n";
    } catch (Error $error) {
        echo $error->getMessage(), "\n";
    }
}
