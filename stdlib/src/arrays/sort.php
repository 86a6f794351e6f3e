<?php

// The twins of the sorts that call back. They compare the same pairs in the same order as hybrid_sort.rs, whose names
// they keep. `$items` are indices of what is compared, and `$sort` is all that `follows` needs.

function usort(&$array, $callback)
{
    $array = arrange($array, quicksort(array_values($array), $callback, __FUNCTION__), false);
    return true;
}

function uasort(&$array, $callback)
{
    $array = arrange($array, quicksort(array_values($array), $callback, __FUNCTION__), true);
    return true;
}

function uksort(&$array, $callback)
{
    $array = arrange($array, quicksort(array_keys($array), $callback, __FUNCTION__), true);
    return true;
}

function quicksort($operands, $callback, $builtin)
{
    $sort = [$callback, $operands, &$builtin];
    $items = array_keys($operands);
    $start = 0;
    $end = count($items);
    $waiting = [];
    while (true) {
        while ($end - $start > 16) {
            $pivot = partition($sort, $items, $start, $end);
            if ($pivot - $start < $end - $pivot - 1) {
                array_push($waiting, $pivot + 1, $end);
                $end = $pivot;
            } else {
                array_push($waiting, $start, $pivot);
                $start = $pivot + 1;
            }
        }
        if ($end - $start >= 3 && $end - $start <= 5) {
            sort_few($sort, $items, range($start, $end - 1));
        } else {
            insert_each($sort, $items, $start, $end);
        }
        if (!$waiting) {
            return $items;
        }
        $end = array_pop($waiting);
        $start = array_pop($waiting);
    }
}

function partition($sort, &$items, $start, $end)
{
    $middle = $start + ($end - $start >> 1);
    $quarter = $end - $start >> 2;
    sort_few($sort, $items, $end - $start >= 1024
        ? [$start, $start + $quarter, $middle, $middle + $quarter, $end - 1]
        : [$start, $middle, $end - 1]);
    swap($items, $start + 1, $middle);
    $pivot = $items[$start + 1];
    for ($low = $start + 2, $high = $end - 1; $low < $high; $low++) {
        if (!follows($sort, $pivot, $items[$low])) {
            do {
                if (--$high === $low) {
                    break 2;
                }
            } while (follows($sort, $items[$high], $pivot));
            swap($items, $low, $high);
        }
    }
    swap($items, $start + 1, $low - 1);
    return $low - 1;
}

function sort_few($sort, &$items, $places)
{
    [$first, $second, $third] = $places;
    $next = 2;
    if (follows($sort, $items[$first], $items[$second])) {
        if (!follows($sort, $items[$third], $items[$second])) {
            swap($items, $first, $third);
        } else {
            swap($items, $first, $second);
            if (follows($sort, $items[$second], $items[$third])) {
                swap($items, $second, $third);
            }
        }
        $next = 3;
    }
    for (; $next < count($places); $next++) {
        for ($at = $next; $at > 0 && follows($sort, $items[$places[$at - 1]], $items[$places[$at]]); $at--) {
            swap($items, $places[$at - 1], $places[$at]);
        }
    }
}

function insert_each($sort, &$items, $start, $end)
{
    for ($next = $start + 1; $next < $end; $next++) {
        $item = $items[$next];
        $place = $next - 1;
        if (!follows($sort, $items[$place], $item)) {
            continue;
        }
        $stride = $next - $start < 6 ? 1 : 2;
        while ($place >= $start + $stride && follows($sort, $items[$place - $stride], $item)) {
            $place -= $stride;
        }
        if ($stride === 2 && $place > $start) {
            $precedes = $place > $start + 1
                ? follows($sort, $items[$place - 1], $item)
                : !follows($sort, $item, $items[$start]);
            $place -= (int) $precedes;
        }
        for ($at = $next; $at > $place; $at--) {
            $items[$at] = $items[$at - 1];
        }
        $items[$place] = $item;
    }
}

function swap(&$items, $left, $right)
{
    $item = $items[$left];
    $items[$left] = $items[$right];
    $items[$right] = $item;
}

function follows($sort, $left, $right)
{
    $order = $sort[0]($sort[1][$left], $sort[1][$right]);
    if (is_bool($order)) {
        if ($builtin = $sort[2]) {
            $sort[2] = null;
            complain_of_bool($builtin);
        }
        $order = $order ?: 0 <=> (int) $sort[0]($sort[1][$right], $sort[1][$left]);
    }
    return ((int) $order ?: $left - $right) > 0;
}
