<?php
// Whatever a round allocates it frees, so the later rounds end with no more memory in use than the first.
class Box { public function __construct(public mixed $content) {} }
function pick(int $turn, mixed $value): mixed { return $turn % 3 ? $value : null; }
function bump(array &$list, string $text): int { $list[] = $text; return count($list); }
function pairs(int $turn): Generator { yield "k$turn" => [$turn]; yield "l$turn" => "v$turn"; }

$rounds = [
    'strings' => function (int $i) { $a = "a$i"; $b = $i & 1 ? $a : 'literal'; $a .= $b; $a[0] = 'x'; $a = $a . $i . 1.5; return $b; },
    'arrays' => function (int $i) { $a = [$i, "s$i"]; $b = $a; $b[] = $a; $b[2][1] = [$i]; $b[0] = "t$i"; unset($b[1]); return array_pop($b); },
    'records' => function (int $i) { $a = ['x' => "s$i", 'y' => [$i]]; $a["k$i"] = $a['x']; $a['x'] = $a['y']; return $a['z'] ?? $a['x']; },
    'objects' => function (int $i) { $a = new Box("s$i"); $a->content = new Box($a->content); $a = $a->content; return pick($i, $a); },
    'references' => function (int $i) { $a = []; bump($a, "s$i"); $b = &$a[0]; $b = [$i]; foreach ($a as &$c) $c = "t$i"; return $b; },
    'closures' => function (int $i) { $a = "s$i"; $f = fn($b) => $a . $b; return $f($a) ?: $f; },
    'iteration' => function (int $i) { foreach (["k$i" => "s$i", 'l' => [$i]] as $key => $value) if ($i & 1) return $key; return $value; },
    'generators' => function (int $i) { foreach (pairs($i) as $key => $value) if ($i & 1) break; return $value; },
    'exceptions' => function (int $i) { try { return strlen("s$i") . intdiv(1, $i % 5); } catch (Error $error) { return "e$i"; } },
];
foreach ($rounds as $name => $round) {
    for ($i = 0; $i < 3000; $i++) $round($i);
    $before = memory_get_usage();
    for ($i = 0; $i < 20000; $i++) $round($i);
    echo $name, memory_get_usage() - $before < 100000 ? " keep nothing\n" : " leak\n";
}
