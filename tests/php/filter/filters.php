<?php
function check(int $filter, array $settings, string ...$texts): void {
    foreach ($settings as $setting) {
        echo json_encode(array_map(fn ($text) => filter_var($text, $filter, $setting), $texts), JSON_UNESCAPED_SLASHES), "\n";
    }
}

check(FILTER_VALIDATE_INT, [0, 3, ['options' => ['min_range' => 1, 'default' => 'd']]], ' 12 ', '-0', '+5', '+-5', '012', '0x1F', '0o17', '', '1.0', '9223372036854775808', '-9223372036854775808');
check(FILTER_VALIDATE_BOOL, [0, FILTER_NULL_ON_FAILURE], 'Yes', ' off', '', '2');
check(FILTER_VALIDATE_FLOAT, [0, FILTER_FLAG_ALLOW_THOUSAND, ['options' => ['decimal' => ',']]], '1.5', '-.5', '1e3', '1,234.5', '12,34', '1e', '1e999', '1e-999', '.', '');
check(FILTER_VALIDATE_IP, [0, FILTER_FLAG_IPV6, FILTER_FLAG_NO_PRIV_RANGE, FILTER_FLAG_NO_RES_RANGE, FILTER_FLAG_GLOBAL_RANGE], '1.2.3.4', '1.2.3.04', '10.0.0.1', '127.0.0.1', '192.0.2.1', '::1', 'fd00::', '::ffff:1.2.3.4', '2001:db8::1', '1::2::3');
check(FILTER_VALIDATE_EMAIL, [0, FILTER_FLAG_EMAIL_UNICODE], 'a.b+c@example.org', 'a@example', 'a..b@example.org', '"a@b"@example.org', '"a b"@example.org', 'é@example.org', 'a@[192.0.2.1]', 'a@-x.org', 'a@example.1', 'a@example.org.');
check(FILTER_VALIDATE_URL, [0, FILTER_FLAG_PATH_REQUIRED], 'https://example.org', 'http://u:p@[::1]:80/a?b', 'http://a_b.org/', 'ftp://a_b/', 'mailto:a@example.org', 'example.org', 'http://example.org/a b', 'file:///a');
check(FILTER_VALIDATE_DOMAIN, [0, FILTER_FLAG_HOSTNAME], 'example.org.', 'a_b', 'a..b', '-a', '', '.');
check(FILTER_VALIDATE_MAC, [0], '01-23-45-67-89-ab', '0123.4567.89ab', '01:23-45:67:89:ab');
check(FILTER_VALIDATE_REGEXP, [['options' => ['regexp' => '/^a/']]], 'ab', 'ba');
foreach (array_slice(filter_list(), 9, 11) as $name) {
    check(filter_id($name), [0, FILTER_FLAG_STRIP_HIGH | FILTER_FLAG_ENCODE_LOW | FILTER_FLAG_ALLOW_FRACTION], "<b>é'&amp;\t-1.5e</b>(a@b)/ < c");
}
echo json_encode([
    filter_var([1, ['x']], FILTER_VALIDATE_INT, FILTER_REQUIRE_ARRAY), filter_var([1]), filter_var(1, options: FILTER_FORCE_ARRAY),
    filter_var(['a'], FILTER_CALLBACK, ['options' => 'strtoupper']), filter_var(new stdClass()),
    filter_var_array(['a' => '1', 'b' => 'x'], ['a' => FILTER_VALIDATE_INT, 'b' => ['filter' => FILTER_VALIDATE_FLOAT], 'c' => FILTER_DEFAULT]),
]), "\n";
try {
    filter_var('a', FILTER_VALIDATE_INT, FILTER_THROW_ON_FAILURE);
} catch (Filter\FilterException $error) {
    echo $error->getMessage(), "\n";
}
echo json_encode([
    filter_has_var(INPUT_GET, 'a'), filter_input(INPUT_GET, 'a'), filter_input(INPUT_POST, 'a', options: FILTER_NULL_ON_FAILURE),
    filter_input(INPUT_COOKIE, 'a', options: ['options' => ['default' => 3]]), filter_input_array(INPUT_GET),
    filter_input(INPUT_ENV, 'PATH') === getenv('PATH'), array_keys(filter_input_array(INPUT_SERVER)),
]), "\n";
try {
    filter_input(INPUT_GET, 'a', options: FILTER_THROW_ON_FAILURE);
} catch (Filter\FilterException $error) {
    echo $error->getMessage(), "\n";
}
