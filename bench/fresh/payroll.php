<?php
// Prices shifts by the calendar, with dates kept as strings and rules kept in static methods.

declare(strict_types=1);

final class Calendar
{
    private const HOLIDAYS = ['01-01', '05-01', '10-03', '12-25', '12-26'];
    private const WEEKDAYS = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];

    public static function next(string $date): string
    {
        [$year, $month, $day] = array_map('intval', explode('-', $date));
        if (!checkdate($month, ++$day, $year)) {
            [$day, $month, $year] = $month === 12 ? [1, 1, $year + 1] : [1, $month + 1, $year];
        }
        return sprintf('%04d-%02d-%02d', $year, $month, $day);
    }

    public static function weekday(string $date): string
    {
        static $offsets = [0, 3, 2, 5, 0, 3, 5, 1, 4, 6, 2, 4];
        $month = (int) substr($date, 5, 2);
        $year = (int) substr($date, 0, 4) - ($month < 3 ? 1 : 0);
        $days = $year + intdiv($year, 4) - intdiv($year, 100) + intdiv($year, 400) + (int) substr($date, -2);
        return self::WEEKDAYS[($days + $offsets[$month - 1]) % 7];
    }

    public static function isHoliday(string $date): bool
    {
        return in_array(substr($date, 5), self::HOLIDAYS, true);
    }
}

final class Tariff
{
    /** @var array<int, float> The rate of tax above each monthly income. */
    public static array $brackets = [5000 => 0.42, 2500 => 0.3, 1000 => 0.14];

    /** @param array{date: string, from: string, hours: int} $shift */
    public static function pay(array $shift, float $wage): float
    {
        [$date, $hour, $pay] = [$shift['date'], (int) $shift['from'], 0.0];
        for ($worked = 0; $worked < $shift['hours']; $worked++, $hour++) {
            if ($hour === 24) {
                [$date, $hour] = [Calendar::next($date), 0];
            }
            $factor = match (true) {
                Calendar::isHoliday($date) => 2.0,
                Calendar::weekday($date) === 'Sun' => 1.5,
                $hour >= 22 || $hour < 6 => 1.25,
                default => 1.0,
            };
            $pay += $wage * ($worked >= 8 ? $factor + 0.25 : $factor);
        }
        return round($pay, 2);
    }

    public static function tax(float $income): float
    {
        $tax = 0.0;
        foreach (self::$brackets as $floor => $rate) {
            if ($income > $floor) {
                $tax += ($income - $floor) * $rate;
                $income = $floor;
            }
        }
        return floor($tax * 100) / 100;
    }
}

mt_srand(8);
$slips = '';
for ($employee = 1; $employee <= 650; $employee++) {
    $wage = mt_rand(1300, 4500) / 100.0;
    $months = [];
    for ($date = '2024-01-01'; $date < '2025-01-01'; $date = Calendar::next($date)) {
        if (mt_rand(1, 7) <= 5) {
            $from = ['06:00', '14:00', '22:00'][mt_rand(0, 2)];
            $hours = mt_rand(6, 10);
            $months[substr($date, 0, 7)][] = Tariff::pay(compact('date', 'from', 'hours'), $wage);
        }
    }
    foreach ($months as $month => $pays) {
        $gross = array_sum($pays);
        $slips .= "$employee;$month;" . number_format($gross - Tariff::tax($gross), 2, ',', '.') . "\n";
    }
}
printf("%d bytes, md5 %s\n", strlen($slips), md5($slips));
