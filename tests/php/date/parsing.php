<?php
date_default_timezone_set('America/New_York');
$base = mktime(14, 30, 15, 1, 31, 2024);
$texts = [
    'now', 'today', 'tomorrow noon', 'noon tomorrow', '11:00 yesterday', 'yesterday 11:00', '11:00 today', 'midnight',
    '+1 month', '-2 weeks 3 days', '1 year ago', 'next month', 'last day of next month', 'first day of january 2025',
    'wednesday', 'next wednesday', 'last wednesday', 'monday next week', 'sunday this week', '14:00 monday', 'monday 2pm',
    '10:00 next monday', 'second friday of march', 'last sunday of', '+3 weekdays', '-8 weekdays', 'back of 7pm',
    '@86400.5', '2021-03-14 02:30', '2021-11-07 01:30', '2020-02-30', '2020-13-01', '2020-06-15T08:09:10.5+02:00',
    '20200615T080910Z', '20200615080910', '6/15/20', '6/15', '15.06.2020', '15-Jun-2020', 'June 15th, 2020 4:05 pm', 'June 2020',
    'June 15 4:05pm', 'june', '15 June', 'Mon, 15 Jun 2020 08:09:10 GMT', 'Mon Jun 15 08:09:10 EDT 2020', '2020-W25-3', '2020.167',
    '15/Jun/2020:08:09:10 -0700', '2020-06-15 08:09 Asia/Tokyo', '12am', '24:00', '1530', '2020', '1999', '', 'nonsense', '10:00 11:00',
];
foreach ($texts as $text) {
    $time = strtotime($text, $base);
    echo "$text: ", $time === false ? 'false' : date('D Y-m-d H:i:s T', $time), "\n";
}

$formats = [
    ['!d/m/Y', '15/06/2020'], ['Y-m-d|', '2020-02-31'], ['Y-z g:i A', '2020-166 12:05 AM'], ['U.u', '86400.25'],
    [DATE_RFC3339_EXTENDED, '2020-06-15T08:09:10.123-03:30'], ['!D, jS M y e', 'Mon, 15th Jun 20 Europe/Oslo'], ['!Y+', '2020 more'],
    ['Y-m-d', '2020-06-15 more'], ['Y-m-d H', '2020-06-15'],
];
foreach ($formats as [$format, $text]) {
    $date = DateTimeImmutable::createFromFormat($format, $text);
    echo $date ? $date->format('Y-m-d H:i:s.u e') : 'false', ' ', json_encode(DateTime::getLastErrors()), "\n";
}
echo json_encode(date_parse('2020-06-15 08:09:10.5 CEST +1 week')), "\n";
