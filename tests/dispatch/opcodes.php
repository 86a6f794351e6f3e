<?php
// Runs every opcode in each of `$rounds` rounds, on its fast paths and its slow ones.

define('LIMIT', 3);

// Declared as the script runs, which keeps them all where the test can find them from its code.
if ($rounds > 0) {
    class Base
    {
        const SIZE = 2;
        public static int $count = 0;
        public static mixed $anything = null;
        public int $number = 1;
        public string $text = '';
        public array $list = [0, 1];
        public ?Base $next = null;
        public int $hooked { get => 1; }

        public function __construct(public int $id = 0) {}
        public function size(): int { return self::SIZE + static::SIZE; }
        public static function name(): string { return static::class; }
    }

    class Derived extends Base
    {
        public int $hooked { get => parent::$hooked::get() + 1; }

        public function size(): int { return parent::size() + (static fn(): int => 1)() + (fn(): int => $this->id)(); }
    }

    class Magic
    {
        public function __get(string $name): int { return 1; }
        public function __set(string $name, mixed $value): void {}
        public function __isset(string $name): bool { return true; }
        public function __call(string $name, array $arguments): int { return 2; }
        public function __invoke(): int { return 3; }
        public function __destruct() {}
    }

    function scalars(int $round, mixed $value): void
    {
        $copy = $value;
        $copy = [$round];
        $copy = 1;
        $copy = $assigned = "text $round";
        $results = [!$value, ~$value, -$value, (int) $value, (float) $value, (bool) $value, (string) $value];
        $results = [isset($value), empty($value), $value ?? 1, $missing ?? 2, $value ?: 3, LIMIT, $value ** 2];
        $copy = $results ?? 0;
        $up = $down = $value;
        $up++;
        --$down;
        $copy = ++$up + $down--;
        $copy .= 'tail';
        $copy = PHP_INT_MAX + $round;
        if ($value) {
            $copy = @$undefined;
        }
        if (!$value) {
            echo '';
        }
        switch ($value) {
            case 1: case 2: case 3: case 4: case 5:
                break;
        }
        $copy = match ($value) { 0, 1, 2, 3, 4 => 'small', default => 'other' };
        assert($round >= 0);
    }

    function elements(int $round, int|string $key): void
    {
        $list = [$round, 2, 3];
        $record = ['id' => $round, 'name' => "n$round", 'rows' => [[$round]]];
        $built = [...$list, $key => 1, $round];
        $read = $list[1];
        $read = $record['name'];
        $read = $list[$key] + $list[0] + [4, 5, 6][$key] + $record['id'] + $record['rows'][0][0] + [$round][0];
        $read = [$record['name'][0], isset($list[$key]), empty($list[$key]), $record['none'] ?? 0, @$list[9]];
        $read = ['id' => $round]['id'] + count($list) + strlen($record['name']) + ord($record['name'][0]) + abs($round);
        [$first, [, $second]] = [$round, $list];
        $list[$key] = $round;
        $list[1] = 5;
        $list[2] = $round + 1;
        $list[] = 1.5;
        $list[0] += 2;
        $list[1]++;
        $record['name'] .= 'tail';
        $record['name'] = [$round];
        $record['rows'][0][] = $round;
        $record['new']['deep'] = 1;
        $alias = &$list[0];
        $list[1] = &$first;
        unset($list[2], $alias);
        foreach ($record as $name => $field) {
            $read = $name;
        }
        foreach ([[1, 2], [3, $round]] as [$first, $second]) {
            $read = $first;
        }
        foreach ($built as &$element) {
            $element++;
        }
    }

    function members(int $round, Base $object, string $class): void
    {
        $read = [$round];
        $read = $object->number;
        $read = $object->hooked + $object->size() + (new Base($round))->id + ($object->next?->id ?? 0);
        $read = [isset($object->next), $object instanceof Derived, $object instanceof $class, $object::class];
        $read = [Base::SIZE, $class::SIZE, Base::$count, $class::$count, Base::name(), $class::name()];
        $object->number = $round;
        $object->number++;
        $object->text = 'head';
        $object->text .= 'tail';
        $object->next = new Base();
        $object->next->number = 2;
        $object->next->number += $round;
        $object->list[0] = $round;
        Base::$count++;
        Base::$anything = [$round];
        $read = [clone $object, new class {}, (new Derived())->size()];
        $plain = new stdClass();
        $plain->name = $round;
        $plain->name = $plain->name + 1;
        $plain->name++;
        $magic = new Magic();
        $magic->name = $magic->name + $magic->method() + $magic() + isset($magic->name);
        $magic = null;
        new Magic();
    }

    function variables(int $round): void
    {
        global $total;
        static $calls = new Base();
        $name = 'round';
        $total = $$name + $calls->number;
        $$name = count($GLOBALS);
    }

    function &pick(array &$list, float $weight = 1.0, int ...$others): int
    {
        return $list[0];
    }

    function guarded(int $round): float
    {
        try {
            return $round;
        } finally {
            $round++;
        }
    }

    function calls(int $round, callable $callee): void
    {
        $list = [$round];
        $lists = [$list];
        $alias = &pick($list);
        $read = $callee($list, $round) + $callee($lists[0]) + pick($list, weight: 2) + pick($list, ...[1, 2]) + pick($list, ...[], weight: 2);
        $read = later($round) + later($list[0]) + guarded($round) + max($round, 1, 2, 3);
        $closure = function (int $number = 1) use ($round, &$read): int { return $number + $round; };
        $read = [$closure(), $closure($round), strlen(...), array_map($closure, $list), sprintf('%d', $round)];
    }

    function later(int $number): int
    {
        return $number;
    }

    function exceptions(int $round): void
    {
        try {
            try {
                throw new RuntimeException();
            } finally {
                $round++;
            }
        } catch (LogicException) {
        } catch (RuntimeException) {
        }
        try {
            $round = match ($round) { -1 => 0 };
        } catch (UnhandledMatchError) {
        }
    }

    function numbers(int $round): Generator
    {
        yield $round => 1;
        yield from [2];
    }

    function forever(): Generator
    {
        for ($round = 0; true; $round++) {
            yield from numbers($round);
            yield 'round' => $round;
        }
    }
}

// The generator is resumed all through the run, so frames that it leaked would add up too.
foreach (forever() as $key => $round) {
    if ($key !== 'round') {
        continue;
    } elseif ($round === $rounds) {
        return $round;
    }
    scalars($round, $round % 7);
    scalars($round, '5');
    elements($round, 1);
    elements($round, '1');
    members($round, new Derived($round), Base::class);
    variables($round);
    calls($round, pick(...));
    calls($round, 'pick');
    exceptions($round);
    // Compiled code is never freed, so this is done just often enough to overflow the stack.
    if ($round % 10 === 0) {
        eval("if (true) { function fresh$round(): void { static \$once = new Base(); } } fresh$round();");
    }
}
