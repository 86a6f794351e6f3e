<?php
class Resource {
    public static int $freed = 0;
    public function __construct(public int $id) {}
    public function __destruct() {
        self::$freed++;
        if ($this->id % 1000 == 999) echo "freeing $this->id\n";
    }
}
function release(int $id): int {
    $held = new Resource($id);
    $before = Resource::$freed;
    $held = null;
    return Resource::$freed - $before;
}
$atOnce = 0;
for ($i = 0; $i < 3000; $i++) $atOnce += release($i);
echo "$atOnce were freed at once\n";
