//! Formatting in the manner of C, in its default locale.

use spoor_vm::prelude::*;

use super::moment::Moment;
use super::zone::Zone;

/// The same layout in the letters of `date`, or nothing if it has none for it.
fn letters_for(conversion: u8) -> Option<&'static str> {
    const TABLE: &str = "aD|Al|bM|hM|BF|dd|HH|Ih|mm|Mi|pA|Pa|sU|Ss|uN|ww|VW|Go|yy|YY|zO|ZT|Dm/d/y|xm/d/y|FY-m-d|RH:i|\
                         TH:i:s|XH:i:s|rh:i:s A|n\n|t\t|%%";
    TABLE.split('|').find(|entry| entry.as_bytes()[0] == conversion).map(|entry| &entry[1..])
}

fn format_as_c(moment: &Moment, layout: &[u8]) -> Str {
    let (civil, mut text, mut bytes) = (moment.civil(), Str::default(), layout.iter());
    let week = |weekday: i64| format!("{:02}", (civil.day_of_year() + 7 - weekday) / 7).into();
    while let Some(&byte) = bytes.next() {
        let Some(&conversion) = (byte == b'%').then(|| bytes.next()).flatten() else {
            text.push(byte);
            continue;
        };
        text.append(&match conversion {
            b'c' => format_as_c(moment, b"%a %b %e %T %Y"),
            b'C' => format!("{:02}", civil.year / 100).into(),
            b'e' => format!("{:2}", civil.day).into(),
            b'g' => format!("{:02}", civil.iso_week().0 % 100).into(),
            b'j' => format!("{:03}", civil.day_of_year() + 1).into(),
            b'k' => format!("{:2}", civil.hour).into(),
            b'l' => format!("{:2}", (civil.hour + 11) % 12 + 1).into(),
            b'U' => week(civil.weekday()),
            b'W' => week(civil.iso_weekday() - 1),
            _ => match letters_for(conversion) {
                Some(letters) => super::format::format(moment, letters.as_bytes()),
                None => Str::new(&[byte, conversion]),
            },
        });
    }
    text
}

#[builtin(deprecated(since = "8.1", message = "use IntlDateFormatter::format() instead"))]
fn strftime(vm: &mut Vm, format: &[u8], timestamp: Option<i64>) -> OrFalse<Str> {
    (!format.is_empty()).then(|| format_as_c(&Moment::local(vm, timestamp), format))
}

#[builtin(deprecated(since = "8.1", message = "use IntlDateFormatter::format() instead"))]
fn gmstrftime(format: &[u8], timestamp: Option<i64>) -> OrFalse<Str> {
    (!format.is_empty()).then(|| format_as_c(&Moment::at(timestamp, Zone::greenwich()), format))
}
