<?php

// The twins of the builtins in callbacks.rs and walk.rs. Back traces show their parameters, so those are never assigned.

function array_map($callback, $array)
{
    $mapped = [];
    foreach ($array as $key => $value) {
        $mapped[$key] = $callback($value);
    }
    return $mapped;
}

function array_filter($array, $callback)
{
    $kept = [];
    foreach ($array as $key => $value) {
        if ($callback($value)) {
            $kept[$key] = $value;
        }
    }
    return $kept;
}

function array_reduce($array, $callback, $initial = null)
{
    $carried = $initial;
    foreach ($array as $value) {
        // The variable lets go of what is carried before the call.
        $carried = $callback($carried, ($carried = null) ?? $value);
    }
    return $carried;
}

function array_find($array, $callback)
{
    foreach ($array as $key => $value) {
        if ($callback($value, $key)) {
            return $value;
        }
    }
    return null;
}

function array_any($array, $callback)
{
    foreach ($array as $key => $value) {
        if ($callback($value, $key)) {
            return true;
        }
    }
    return false;
}

function array_all($array, $callback)
{
    foreach ($array as $key => $value) {
        if (!$callback($value, $key)) {
            return false;
        }
    }
    return true;
}

function array_walk(&$array, $callback)
{
    foreach ($array as $key => &$value) {
        $callback($value, $key);
        if (!is_array($array)) {
            return walk_replacement($array, $callback);
        }
    }
    unset($value);
    return close_walk($array);
}
