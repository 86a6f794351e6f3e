<?php

// Times the 100 builtins that libraries use most, none left out. Each case prints its name, a checksum and its time.
// An argument picks cases by part of their name.
//
// A loop takes turns between two inputs and stores each result, so that no compiler can fold, hoist or drop the call.
// A builtin that changes something is timed together with what undoes it.

require __DIR__ . '/builtins/harness.php';

measure('strtolower', 'text', [770_000, 69_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = strtolower($in[$i & 1]);
    }
    return $out;
});
measure('spl_autoload_register', 'callback', [730_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = spl_autoload_register($in[$i & 1]);
    }
    return $out;
});
measure('sprintf', 'text', [320_000, 98_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $x = $in[$i & 1];
        $out[$i & 1] = sprintf('%s: %d of "%s"', $x, $i, $x);
    }
    return $out;
});
measure('count', 'list', [6_000_000, 4_000_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = count($in[$i & 1]);
    }
    return $out;
});
measure('is_array', 'mixed', [4_700_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = is_array($in[$i & 1]);
    }
    return $out;
});
measure('strpos', 'text', [840_000, 11_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = strpos($in[$i & 1], 'end');
    }
    return $out;
});
measure('strlen', 'text', [3_900_000, 4_000_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = strlen($in[$i & 1]);
    }
    return $out;
});
measure('is_string', 'mixed', [4_000_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = is_string($in[$i & 1]);
    }
    return $out;
});
measure('substr', 'text', [1_200_000, 230_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = substr($in[$i & 1], 3, -2);
    }
    return $out;
});
measure('explode', 'text', [170_000, 1_600], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = explode(' ', $in[$i & 1]);
    }
    return $out;
});
measure('in_array', 'words', [550_000, 5_100], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = in_array('word3', $in[$i & 1], true);
    }
    return $out;
});
measure('str_replace', 'text', [310_000, 3_600], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = str_replace('fox', 'badger', $in[$i & 1]);
    }
    return $out;
});
measure('array_merge', 'map', [180_000, 1_500], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = array_merge($in[$i & 1], $in[0]);
    }
    return $out;
});
measure('implode', 'words', [270_000, 2_100], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = implode(', ', $in[$i & 1]);
    }
    return $out;
});
measure('preg_match', 'text', [140_000, 10_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = preg_match('/(\d+) (end)/', $in[$i & 1], $groups) ? $groups : null;
    }
    return $out;
});
measure('get_class', 'object', [2_900_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = get_class($in[$i & 1]);
    }
    return $out;
});
measure('is_object', 'mixed', [7_400_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = is_object($in[$i & 1]);
    }
    return $out;
});
measure('array_key_exists', 'map', [2_000_000, 1_500_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = array_key_exists('word3', $in[$i & 1]);
    }
    return $out;
});
measure('array_pop', 'words', [1_100_000, 1_000_000], function (int $i, array $in): array {
    $x = $in[0];
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = array_pop($x);
        $x[] = 'last';
    }
    return $out;
});
measure('function_exists', 'function', [1_500_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = function_exists($in[$i & 1]);
    }
    return $out;
});
measure('is_int', 'mixed', [7_300_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = is_int($in[$i & 1]);
    }
    return $out;
});
measure('trim', 'text', [1_100_000, 270_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = trim($in[$i & 1]);
    }
    return $out;
});
measure('array_map', 'list', [76_000, 910], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = array_map(static fn (int $n): int => $n + 1, $in[$i & 1]);
    }
    return $out;
});
measure('class_exists', 'class', [670_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = class_exists($in[$i & 1], false);
    }
    return $out;
});
measure('defined', 'constant', [750_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = defined($in[$i & 1]);
    }
    return $out;
});
measure('array_keys', 'map', [420_000, 8_200], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = array_keys($in[$i & 1]);
    }
    return $out;
});
measure('gettype', 'mixed', [4_500_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = gettype($in[$i & 1]);
    }
    return $out;
});
measure('array_values', 'map', [440_000, 13_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = array_values($in[$i & 1]);
    }
    return $out;
});
measure('array_slice', 'words', [500_000, 5_500], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = array_slice($in[$i & 1], 1, -1);
    }
    return $out;
});
measure('file_get_contents', 'file', [2_400, 2_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = file_get_contents($in[$i & 1]);
    }
    return $out;
});
measure('rtrim', 'text', [500_000, 150_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = rtrim($in[$i & 1], ". \n");
    }
    return $out;
});
measure('is_resource', 'mixed', [3_600_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = is_resource($in[$i & 1]);
    }
    return $out;
});
measure('ltrim', 'text', [1_200_000, 200_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = ltrim($in[$i & 1]);
    }
    return $out;
});
measure('preg_quote', 'text', [200_000, 1_600], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = preg_quote($in[$i & 1], '/');
    }
    return $out;
});
measure('preg_replace', 'text', [47_000, 820], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = preg_replace('/\s+/', '_', $in[$i & 1]);
    }
    return $out;
});
measure('str_repeat', 'length', [490_000, 89_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = str_repeat('-=', $in[$i & 1]);
    }
    return $out;
});
measure('array_filter', 'list', [95_000, 560], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = array_filter($in[$i & 1], static fn (int $n): bool => $n % 3 > 0);
    }
    return $out;
});
measure('end', 'map', [980_000, 1_100_000], function (int $i, array $in): array {
    $x = $in[0];
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = end($x);
    }
    return $out;
});
measure('is_float', 'mixed', [7_300_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = is_float($in[$i & 1]);
    }
    return $out;
});
measure('method_exists', 'object', [500_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = method_exists($in[$i & 1], 'count');
    }
    return $out;
});
measure('preg_replace_callback', 'text', [37_000, 660], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = preg_replace_callback('/[A-Z]\w+/', static fn (array $m): string => "<$m[0]>", $in[$i & 1]);
    }
    return $out;
});
measure('array_unique', 'words', [130_000, 1_100], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = array_unique($in[$i & 1]);
    }
    return $out;
});
measure('is_numeric', 'digits', [1_400_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = is_numeric($in[$i & 1]);
    }
    return $out;
});
measure('restore_error_handler', 'callback', [470_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = set_error_handler($in[$i & 1]) ?? restore_error_handler();
    }
    return $out;
});
measure('set_error_handler', 'callback', [410_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = set_error_handler($in[$i & 1], E_WARNING);
        restore_error_handler();
    }
    return $out;
});
measure('var_export', 'map', [30_000, 240], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = var_export($in[$i & 1], true);
    }
    return $out;
});
measure('array_shift', 'words', [590_000, 12_000], function (int $i, array $in): array {
    $x = $in[0];
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = array_shift($x);
        $x[] = 'last';
    }
    return $out;
});
measure('assert', 'object', [1_700_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = assert($in[$i & 1]);
    }
    return $out;
});
measure('file_put_contents', 'text', [14, 15], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = file_put_contents(SCRATCH . '/written', $in[$i & 1]);
    }
    return $out;
});
measure('ini_get', 'setting', [2_400_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = ini_get($in[$i & 1]);
    }
    return $out;
});
measure('is_bool', 'mixed', [3_900_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = is_bool($in[$i & 1]);
    }
    return $out;
});
measure('is_dir', 'path', [11_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = is_dir($in[$i & 1]);
    }
    return $out;
});
measure('is_file', 'path', [14_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = is_file($in[$i & 1]);
    }
    return $out;
});
measure('is_scalar', 'mixed', [6_200_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = is_scalar($in[$i & 1]);
    }
    return $out;
});
measure('preg_split', 'text', [69_000, 650], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = preg_split('/[\s,]+/', $in[$i & 1]);
    }
    return $out;
});
measure('strtoupper', 'text', [730_000, 68_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = strtoupper($in[$i & 1]);
    }
    return $out;
});
measure('dirname', 'name', [880_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = dirname($in[$i & 1]);
    }
    return $out;
});
measure('extension_loaded', 'extension', [780_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = extension_loaded($in[$i & 1]);
    }
    return $out;
});
measure('ord', 'letter', [2_500_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = ord($in[$i & 1]);
    }
    return $out;
});
measure('fclose', 'callback', [140_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = fclose(fopen('php://memory', 'r+'));
    }
    return $out;
});
measure('file_exists', 'path', [14_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = file_exists($in[$i & 1]);
    }
    return $out;
});
measure('is_callable', 'function', [500_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = is_callable($in[$i & 1]);
    }
    return $out;
});
measure('array_reverse', 'words', [450_000, 9_500], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = array_reverse($in[$i & 1]);
    }
    return $out;
});
measure('array_unshift', 'words', [280_000, 7_100], function (int $i, array $in): array {
    $x = $in[0];
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = array_unshift($x, 'first');
        array_pop($x);
    }
    return $out;
});
measure('json_encode', 'map', [98_000, 770], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = json_encode($in[$i & 1]);
    }
    return $out;
});
measure('realpath', 'path', [92_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $x = $in[$i & 1];
        $out[$i & 1] = realpath($x) === $x;
    }
    return $out;
});
measure('reset', 'map', [1_500_000, 2_400_000], function (int $i, array $in): array {
    $x = $in[0];
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = reset($x);
    }
    return $out;
});
measure('round', 'float', [1_100_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = round($in[$i & 1], 2);
    }
    return $out;
});
measure('sort', 'list', [92_000, 210], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $x = $in[$i & 1];
        $out[$i & 1] = sort($x) ? $x : null;
    }
    return $out;
});
measure('strrpos', 'text', [1_200_000, 4_300], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = strrpos($in[$i & 1], 'The');
    }
    return $out;
});
measure('constant', 'constant', [820_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = constant($in[$i & 1]);
    }
    return $out;
});
measure('current', 'map', [1_900_000, 2_400_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = current($in[$i & 1]);
    }
    return $out;
});
measure('ksort', 'map', [110_000, 120], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $x = $in[$i & 1];
        $out[$i & 1] = ksort($x) ? $x : null;
    }
    return $out;
});
measure('mb_strlen', 'accented', [600_000, 6_100], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = mb_strlen($in[$i & 1]);
    }
    return $out;
});
measure('strtr', 'text', [98_000, 1_500], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = strtr($in[$i & 1], ['fox' => 'badger', 'end' => 'start', ',' => ';']);
    }
    return $out;
});
measure('version_compare', 'version', [230_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = version_compare($in[$i & 1], '8.2.0', '>=');
    }
    return $out;
});
measure('array_search', 'words', [1_000_000, 12_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = array_search('word3', $in[$i & 1]);
    }
    return $out;
});
measure('floor', 'float', [2_600_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = floor($in[$i & 1]);
    }
    return $out;
});
measure('fopen', 'path', [3_800], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = fclose(fopen($in[$i & 1], 'r'));
    }
    return $out;
});
measure('key', 'map', [2_500_000, 1_700_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = key($in[$i & 1]);
    }
    return $out;
});
measure('max', 'list', [420_000, 4_100], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = max($in[$i & 1]);
    }
    return $out;
});
measure('min', 'list', [400_000, 4_800], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = min($in[$i & 1]);
    }
    return $out;
});
measure('serialize', 'map', [87_000, 1_300], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = serialize($in[$i & 1]);
    }
    return $out;
});
measure('str_pad', 'length', [270_000, 1_700], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = str_pad('title', $in[$i & 1], '.');
    }
    return $out;
});
measure('stream_get_contents', 'stream', [5_300, 6_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = stream_get_contents($in[$i & 1], null, 0);
    }
    return $out;
});
measure('stripos', 'text', [530_000, 8_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = stripos($in[$i & 1], 'END');
    }
    return $out;
});
measure('substr_count', 'text', [820_000, 8_300], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = substr_count($in[$i & 1], 'fox');
    }
    return $out;
});
measure('trigger_error', 'digits', [280_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = @trigger_error($in[$i & 1], E_USER_DEPRECATED);
    }
    return $out;
});
measure('unserialize', 'serialized', [53_000, 480], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = unserialize($in[$i & 1]);
    }
    return $out;
});
measure('array_flip', 'words', [190_000, 1_700], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = array_flip($in[$i & 1]);
    }
    return $out;
});
measure('basename', 'name', [670_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = basename($in[$i & 1]);
    }
    return $out;
});
measure('call_user_func', 'callback', [610_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = call_user_func($in[$i & 1], 'name');
    }
    return $out;
});
measure('chr', 'byte', [2_500_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = chr($in[$i & 1]);
    }
    return $out;
});
measure('get_debug_type', 'mixed', [2_000_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = get_debug_type($in[$i & 1]);
    }
    return $out;
});
measure('getenv', 'variable', [330_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = getenv($in[$i & 1]);
    }
    return $out;
});
measure('hexdec', 'hexadecimal', [980_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = hexdec($in[$i & 1]);
    }
    return $out;
});
measure('is_readable', 'path', [15_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = is_readable($in[$i & 1]);
    }
    return $out;
});
measure('iterator_to_array', 'iterator', [42_000, 450], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = iterator_to_array($in[$i & 1]);
    }
    return $out;
});
measure('mb_substr', 'accented', [160_000, 1_800], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = mb_substr($in[$i & 1], 2, -2);
    }
    return $out;
});
measure('microtime', 'true', [250_000], function (int $i, array $in): array {
    for ($out = [0, 0]; $i > 0; $i--) {
        $out[$i & 1] = microtime($in[$i & 1]) > 0;
    }
    return $out;
});
