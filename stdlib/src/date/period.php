<?php

class DatePeriod implements IteratorAggregate
{
    public const int EXCLUDE_START_DATE = 1;
    public const int INCLUDE_END_DATE = 2;

    public readonly ?DateTimeInterface $start;
    public readonly ?DateTimeInterface $current;
    public readonly ?DateTimeInterface $end;
    public readonly ?DateInterval $interval;
    public readonly int $recurrences;
    public readonly bool $include_start_date;
    public readonly bool $include_end_date;

    public function __construct($start, $interval = null, $end = null, $options = null)
    {
        if (is_string($start) && $end === null && !is_object($interval)) {
            $this->readSpecification($start, (int) $interval, __METHOD__);
        } elseif ($start instanceof DateTimeInterface && $interval instanceof DateInterval
            && ($end instanceof DateTimeInterface || is_numeric($end))) {
            $this->initialize($start, $interval, is_object($end) ? $end : (int) $end, (int) $options, __METHOD__);
        } else {
            throw new TypeError('DatePeriod::__construct() accepts (DateTimeInterface, DateInterval, int [, int]), '
                . 'or (DateTimeInterface, DateInterval, DateTime [, int]), or (string [, int]) as arguments');
        }
    }

    public static function createFromISO8601String(string $specification, int $options = 0): static
    {
        $period = static::blank();
        $period->readSpecification($specification, $options, __METHOD__);
        return $period;
    }

    #[Tentative]
    public function getStartDate(): DateTimeInterface { return clone $this->initialized()->start; }

    #[Tentative]
    public function getEndDate(): ?DateTimeInterface { return isset($this->end) ? clone $this->end : null; }

    #[Tentative]
    public function getDateInterval(): DateInterval { return clone $this->initialized()->interval; }

    #[Tentative]
    public function getRecurrences(): ?int
    {
        return $this->recurrences - (int) $this->include_start_date - (int) $this->include_end_date ?: null;
    }

    public function getIterator(): Iterator { return new DatePeriodIterator($this->dates(...)); }

    private function dates(): Generator
    {
        $date = DateTimeImmutable::createFromInterface($this->initialized()->start);
        $class = $this->start instanceof DateTime ? DateTime::class : DateTimeImmutable::class;
        $first = $this->include_start_date ? 0 : 1;
        for ($index = 0;; $index++, $date = $date->add($this->interval)) {
            $isOver = match (true) {
                $this->end === null => $index >= $this->recurrences + $first,
                $this->include_end_date => $date > $this->end,
                default => $date >= $this->end,
            };
            if ($isOver) {
                return;
            }
            if ($index >= $first) {
                yield $class::createFromInterface($date);
            }
        }
    }

    #[Tentative]
    public static function __set_state(array $array): DatePeriod
    {
        $period = self::blank();
        try {
            $names = ['start', 'current', 'end', 'interval', 'recurrences', 'include_start_date', 'include_end_date'];
            foreach ($names as $name) {
                $period->$name = array_key_exists($name, $array) ? $array[$name] : throw new TypeError();
            }
        } catch (TypeError) {
            throw new Error('Invalid serialization data for DatePeriod object');
        }
        return $period;
    }

    /** An object whose constructor has not run. */
    private static function blank(): static;

    private function initialized(): static
    {
        return isset($this->start, $this->interval) ? $this : throw new DateObjectError(
            'Object of type ' . static::class . (static::class === self::class ? '' : ' (inheriting DatePeriod)')
            . ' has not been correctly initialized by calling parent::__construct() in its constructor'
        );
    }

    private function readSpecification(string $specification, int $options, string $caller): void
    {
        $dates = [];
        $interval = $recurrences = null;
        foreach (explode('/', $specification) as $part) {
            try {
                match ($part[0] ?? '') {
                    'R' => $recurrences = (int) substr($part, 1),
                    'P' => $interval = new DateInterval($part),
                    default => $dates[] = str_ends_with($part, 'Z')
                        ? new DateTimeImmutable(substr($part, 0, -1), new DateTimeZone('UTC'))
                        : throw new DateException(),
                };
            } catch (DateException) {
                throw new DateMalformedPeriodStringException("Unknown or bad format ($specification)");
            }
        }
        $missing = match (true) {
            !$dates => 'a start date',
            !$interval => 'an interval',
            !isset($dates[1]) && !$recurrences => 'an end date or a recurrence count',
            default => null,
        };
        if ($missing) {
            throw new DateMalformedPeriodStringException(
                "$caller(): ISO interval must contain $missing, \"$specification\" given"
            );
        }
        $start = $caller === 'DatePeriod::__construct' ? DateTime::createFromInterface($dates[0]) : $dates[0];
        $this->initialize($start, $interval, $dates[1] ?? $recurrences, $options, $caller);
    }

    private function initialize(
        DateTimeInterface $start,
        DateInterval $interval,
        DateTimeInterface|int $end,
        int $options,
        string $caller,
    ): void {
        if (is_int($end) && ($end < 1 || $end >= 2147483640)) {
            throw new DateMalformedPeriodStringException(
                "$caller(): Recurrence count must be greater or equal to 1 and lower than 2147483640"
            );
        }
        $this->start = $start::createFromInterface($start);
        $this->current = null;
        $this->end = is_int($end) ? null : $start::createFromInterface($end);
        $this->interval = clone $interval;
        $this->include_start_date = !($options & self::EXCLUDE_START_DATE);
        $this->include_end_date = (bool) ($options & self::INCLUDE_END_DATE);
        $this->recurrences = (is_int($end)
            ? $end
            : 0) + (int) $this->include_start_date + (int) $this->include_end_date;
    }
}

/** Unlike a generator, it can start again. */
#[NotSerializable]
final class DatePeriodIterator implements Iterator
{
    #[Hidden] private Closure $start;
    #[Hidden] private Generator $dates;

    public function __construct(Closure $start)
    {
        $this->start = $start;
        $this->dates = $start();
    }

    public function rewind(): void { $this->dates = ($this->start)(); }

    public function valid(): bool { return $this->dates->valid(); }

    public function current(): mixed { return $this->dates->current(); }

    public function key(): mixed { return $this->dates->key(); }

    public function next(): void { $this->dates->next(); }
}
