use std::cmp::Ordering;

use super::*;
use crate::Str;
use crate::heap::take_turn;

#[test]
fn numeric_strings() {
    let int = |int| Some(Number::Int(int));
    let float = |float| Some(Number::Float(float));
    for (text, number) in [
        (" 12 ", int(12)),
        ("+007", int(7)),
        ("-9223372036854775808", int(i64::MIN)),
        ("9223372036854775808", float(9_223_372_036_854_775_808.0)),
        ("1.", float(1.0)),
        ("-.5e1", float(-5.0)),
        ("1e", None),
        (".", None),
        ("-", None),
        ("0x1", None),
        ("", None),
    ] {
        assert_eq!(parse_numeric(text.as_bytes()), number, "{text}");
    }
    assert_eq!(string_to_int(b"1e30"), i64::MAX);
    assert!(string_to_float(b"-0").is_sign_negative());
}

#[test]
fn floats_as_text() {
    let _turn = take_turn();
    for (float, precision, text) in [
        (0.1 + 0.2, 14, "0.3"),
        (0.1 + 0.2, SHORTEST, "0.30000000000000004"),
        (0.1, 17, "0.10000000000000001"),
        (-0.0, 14, "-0"),
        (1500.0, 14, "1500"),
        (1e14, 14, "1.0E+14"),
        (1e14, SHORTEST, "100000000000000"),
        (1.5e25, SHORTEST, "1.5E+25"),
        (0.000_125, 14, "0.000125"),
        (0.000_012_5, 14, "1.25E-5"),
        (2.5, 1, "2"),
        (5e-324, 14, "4.9406564584125E-324"),
        (f64::NEG_INFINITY, 14, "-INF"),
    ] {
        assert_eq!(Str::from_float(float, precision).to_string(), text);
    }
}

#[test]
fn floats_wrap_into_ints() {
    assert_eq!(float_to_int(1e30), 5_076_964_154_930_102_272);
    assert_eq!(float_to_int(f64::INFINITY), 0);
}

#[test]
fn strings_compare_as_numbers_unless_that_loses_digits() {
    assert_eq!(compare_strings(b"1e1", b"10"), Ordering::Equal);
    assert_eq!(compare_strings(b"9", b"10"), Ordering::Less);
    assert_eq!(compare_strings(b"9a", b"10"), Ordering::Greater);
    assert_eq!(compare_strings(b"92233720368547758080", b"92233720368547758081"), Ordering::Less);
}
