<?php
$letters = 'd D j l N S w z W F m M n t L o X x Y y a A B g G h H i s u v e I O P p T Z c r U \Y';
foreach (['2021-01-03 00:04:05.678901 UTC', '2020-07-22 13:00 Europe/Oslo', '0044-03-15 12:00 -03:30', '@999999999999'] as $text) {
    echo (new DateTime($text))->format($letters), "\n";
}
echo gmdate('T e', 0), ' ', gmmktime(25, 0, 0, 14, 0, 99), ' ', json_encode([checkdate(2, 29, 2100), getdate(86400)]), "\n";

$oslo = new DateTimeZone('europe/oslo');
$eve = new DateTimeImmutable('2021-03-27 12:00', $oslo);
foreach (['P1D', 'PT24H', 'P1Y2M3W4DT5H6M7S'] as $duration) {
    $interval = new DateInterval($duration);
    echo $eve->add($interval)->format('c '), $eve->sub($interval)->format('c '), $interval->format('%R %Y %m %D %h %a'), "\n";
}
$pairs = [
    ['2000-01-31', '2000-03-01'], ['2000-03-01', '2000-01-31'], ['2021-03-27 12:00', '2021-03-28 12:00'],
    ['2021-03-28 01:00', '2021-03-28 04:00'], ['2020-02-29 23:59:59.5', '2024-02-28 00:00:00.25'], ['2021-01-01 00:00 UTC', '2021-01-01 00:30'],
];
foreach ($pairs as [$from, $to]) {
    echo date_create($from, $oslo)->diff(date_create($to, $oslo))->format('%R %y-%m-%d %h:%i:%s.%F %a'), "\n";
}
foreach (new DatePeriod($eve, DateInterval::createFromDateString('last day of next month'), 2, DatePeriod::EXCLUDE_START_DATE) as $index => $date) {
    echo $index, $date->format(' Y-m-d'), "\n";
}

class Deadline extends DateTime
{
    public function __construct(private string $label, string $time) { parent::__construct($time); }
}
$deadline = (new Deadline('tax', '2021-04-30 EDT'))->setTime(23, 59)->modify('+1 minute');
echo $saved = strtr(serialize($deadline), "\0", '~'), "\n", json_encode([$eve, $oslo, $deadline > $eve]), "\n";
print_r(unserialize(strtr($saved, '~', "\0")));
echo json_encode($oslo->getTransitions(1_600_000_000, 1_620_000_000)), "\n";
foreach ([fn() => new DateTime('soon'), fn() => new DateTimeZone('Mars/Base'), fn() => new DateInterval('P1H')] as $attempt) {
    try {
        $attempt();
    } catch (DateException $error) {
        echo $error::class, ': ', $error->getMessage(), "\n";
    }
}
echo @gmstrftime('%c|%j %U %W %V|%D %r %Z %%', 1_600_000_000), "\n";
