<?php
$all = DateTimeZone::listAbbreviations();
echo json_encode([$all['cet'][0], $all['edt'][0], $all['m'], $all['z'], isset($all['lmt'])]), "\n";
var_dump(in_array('Europe/Paris', array_column($all['cest'], 'timezone_id')));
foreach ([['', 3600, 0], ['', 19800, 0], ['cst', 28800, 0], ['CST', 1, 0], ['nope', -1, -1], ['wita', -1, -1]] as $query) {
    var_dump(timezone_name_from_abbr(...$query));
}
foreach (['Europe/Paris', 'America/New_York', 'UTC', '+01:00'] as $name) {
    echo json_encode(new DateTimeZone($name)->getLocation()), "\n";
}
var_dump(preg_match('/^\d+\.\w+$/', timezone_version_get()));
date_default_timezone_set('Asia/Kolkata');
echo json_encode(array_slice(gettimeofday(), 2)), "\n";
var_dump(@ini_set('date.timezone', 'Nowhere'), error_get_last()['message'], date_default_timezone_get());
var_dump(ini_set('date.timezone', 'Asia/Tokyo'), date_default_timezone_get());
