//! Taking bytes off a string's ends.

use spoor_vm::prelude::*;

use super::ByteSet;
use super::slice::part_of;

const WHITESPACE: &str = " \n\r\t\x0b\0";

#[inline(always)]
fn trim_ends(vm: &mut Vm, string: &Str, characters: &[u8], start: bool, end: bool) -> Result<Str> {
    let set = match characters == WHITESPACE.as_bytes() {
        true => &const { ByteSet::of(WHITESPACE.as_bytes()) },
        false => &ByteSet::with_ranges(vm, characters)?,
    };
    let mut kept = string.as_bytes();
    while start
        && let [first, rest @ ..] = kept
        && set.has(*first)
    {
        kept = rest;
    }
    while end
        && let [rest @ .., last] = kept
        && set.has(*last)
    {
        kept = rest;
    }
    Ok(part_of(string, kept))
}

#[builtin(leaf)]
fn trim(vm: &mut Vm, string: &Str, #[default(" \n\r\t\x0b\0")] characters: &[u8]) -> Result<Str> {
    trim_ends(vm, string, characters, true, true)
}

#[builtin(leaf)]
fn ltrim(vm: &mut Vm, string: &Str, #[default(" \n\r\t\x0b\0")] characters: &[u8]) -> Result<Str> {
    trim_ends(vm, string, characters, true, false)
}

#[builtin(leaf, alias = "chop")]
fn rtrim(vm: &mut Vm, string: &Str, #[default(" \n\r\t\x0b\0")] characters: &[u8]) -> Result<Str> {
    trim_ends(vm, string, characters, false, true)
}
