//! `DateInterval`. Its amounts are ordinary properties, which a program may change.

use std::cmp::Ordering;

use spoor_vm::prelude::*;

use super::difference::difference;
use super::format::append_number;
use super::moment::Moment;
use super::parse::Parsed;
use super::relative::Relative;
use super::state::{State, persistence, with_fields};

#[derive(Clone, Default)]
pub struct Interval {
    pub relative: Relative,
    pub is_inverted: bool,
    /// Known for the difference of two dates.
    total_days: Option<i64>,
    /// The words that it was made from.
    source: Option<Str>,
}

impl Interval {
    pub fn between(from: &Moment, to: &Moment) -> Interval {
        let is_inverted = from.instant() > to.instant();
        let (relative, days) = if is_inverted { difference(to, from, true) } else { difference(from, to, false) };
        Interval { relative, is_inverted, total_days: Some(days), source: None }
    }

    /// Takes the amounts from properties or from serialized data.
    fn with_amounts(mut self, vm: &mut Vm, data: &Array) -> Result<Interval> {
        let field = |name| data.get_named(name).unwrap_or(Value::NULL);
        let [whole @ .., microseconds] = self.relative.amounts();
        for (amount, name) in whole.into_iter().zip(Self::FIELDS) {
            *amount = vm.to_int(&field(name))?;
        }
        *microseconds = (vm.to_float(&field("f"))? * 1e6).round() as i64;
        self.is_inverted = vm.to_int(&field("invert"))? != 0;
        self.relative.is_elapsed = self.source.is_none();
        Ok(self)
    }

    pub fn read(vm: &mut Vm, object: &Object) -> Result<Interval> {
        Interval::of(vm, object)?.with_amounts(vm, &object.stored_properties())
    }

    fn write(mut self, object: &Object) {
        let [whole @ .., microseconds] = self.relative.amounts().map(|amount| *amount);
        let total_days = self.total_days.map_or(Value::FALSE, Value::from);
        let others = [(microseconds as f64 / 1e6).into(), i64::from(self.is_inverted).into(), total_days];
        for (name, value) in Self::FIELDS.iter().zip(whole.map(Value::from).into_iter().chain(others)) {
            object.set_dynamic_property(&Str::intern(name), value);
        }
        self.store(object);
    }

    pub fn into_new_object(self, vm: &mut Vm) -> Result<Object> {
        let class = vm.builtin_class("DateInterval");
        vm.instantiate(class).inspect(|object| self.write(object))
    }

    /// Gives the complaint if the words make no sense.
    fn from_words(words: &Str) -> std::result::Result<Interval, Str> {
        let parsed = Parsed::from_text(words);
        if let Some(complaint) = parsed.complaint(words) {
            return Err(Str::concatenate(&[b"Unknown or bad format ", &complaint]));
        }
        if parsed.has_date || parsed.has_time || parsed.has_zone {
            return Err(Str::message(format_args!("String '{words}' contains non-relative elements")));
        }
        Ok(Interval {
            relative: parsed.relative.unwrap_or_default(),
            source: Some(words.clone()),
            ..Interval::default()
        })
    }

    /// Reads ISO 8601's `P1Y2M3DT4H5M6S`, `P0001-02-03T04:05:06`, or two times with a slash between them.
    fn from_duration(text: &str) -> Option<Interval> {
        let Some(duration) = text.strip_prefix('P') else {
            let read = |text: &str| {
                Some(Parsed::from_text(text.as_bytes())).filter(|time| time.errors.is_empty() && text.ends_with('Z'))
            };
            let (from, to) = text.split_once('/')?;
            let [from, to] = [read(from)?, read(to)?].map(|time| time.complete(Moment::now(super::zone::Zone::utc())));
            return Some(Interval::between(&from, &to));
        };
        let mut relative = Relative::default();
        if duration.len() == 19 && duration.contains(':') {
            for (amount, digits) in relative.amounts().into_iter().zip(duration.split(['-', 'T', ':'])) {
                *amount = digits.parse::<u16>().ok()?.into();
            }
            return Some(Interval { relative, ..Interval::default() });
        }
        let (date, time) = duration.split_once('T').unwrap_or((duration, ""));
        let date_units = [('Y', 0, 1), ('M', 1, 1), ('W', 2, 7), ('D', 2, 1)];
        for (mut rest, units) in [(date, &date_units[..]), (time, &[('H', 3, 1), ('M', 4, 1), ('S', 5, 1)])] {
            for &(letter, index, size) in units {
                let Some((digits, after)) = rest.split_once(letter) else { continue };
                let count =
                    digits.parse::<i64>().ok().filter(|_| digits.len() <= 12 && !digits.starts_with(['+', '-']))?;
                *relative.amounts()[index] += count * size;
                rest = after;
            }
            rest.is_empty().then_some(())?;
        }
        (!text.ends_with(['P', 'T'])).then(|| Interval { relative, ..Interval::default() })
    }
}

impl State for Interval {
    const FIELDS: &[&str] = &["y", "m", "d", "h", "i", "s", "f", "invert", "days", "from_string", "date_string"];

    fn describe(&self, object: &Object) -> Array {
        let mut fields = with_fields(object, [("from_string", self.source.is_some().into())]);
        if let Some(source) = &self.source {
            Self::FIELDS[..9].iter().for_each(|name| _ = fields.remove(&Str::intern(name)));
            fields.insert_named("date_string", source);
        }
        fields
    }

    fn restore(vm: &mut Vm, object: &Object, data: &Array) -> Result<bool> {
        let interval = match data.get_named("date_string").and_then(Value::into_string) {
            Some(words) => Interval::from_words(&words).ok(),
            None => {
                let total_days = data.get_named("days").and_then(|days| days.as_int());
                Some(Interval { total_days, ..Interval::default() }.with_amounts(vm, data)?)
            }
        };
        Ok(interval.map(|interval| interval.write(object)).is_some())
    }

    fn compare(&self, vm: &mut Vm, _: &Interval) -> Result<Ordering> {
        warning!(vm, "Cannot compare DateInterval objects").map(|()| Ordering::Greater)
    }
}

persistence!(
    saving: Interval,
    "DateInterval",
    "DateInterval::__serialize",
    "DateInterval::__unserialize",
    "DateInterval::__wakeup",
    "DateInterval::__set_state"
);

#[builtin(name = "DateInterval::__construct")]
fn construct(vm: &mut Vm, this: &Object, duration: &Str) -> Result {
    let Some(interval) = str::from_utf8(duration).ok().and_then(Interval::from_duration) else {
        return throw!(vm, DateMalformedIntervalStringException, "Unknown or bad format ({duration})");
    };
    interval.write(this);
    Ok(())
}

#[builtin(name = "DateInterval::createFromDateString")]
fn create_from_words(vm: &mut Vm, datetime: &Str) -> Result<Object> {
    let interval = Interval::from_words(datetime);
    interval.map_err(|complaint| vm.throw("DateMalformedIntervalStringException", complaint))?.into_new_object(vm)
}

#[builtin(returns = "DateInterval|false")]
fn date_interval_create_from_date_string(vm: &mut Vm, datetime: &Str) -> Result<OrFalse<Object>> {
    match Interval::from_words(datetime) {
        Ok(interval) => interval.into_new_object(vm).map(Some),
        Err(complaint) => builtin_warning!(vm, "{complaint}").map(|()| None),
    }
}

#[builtin(name = "DateInterval::format")]
fn format(vm: &mut Vm, this: &Object, format: &[u8]) -> Result<Str> {
    let (mut interval, mut text, mut letters) = (Interval::read(vm, this)?, Str::default(), format.iter());
    while let Some(&byte) = letters.next() {
        if byte != b'%' {
            text.push(byte);
            continue;
        }
        let Some(&letter) = letters.next() else { break };
        match (letter, b"ymdhisf".iter().position(|unit| unit.eq_ignore_ascii_case(&letter))) {
            (_, Some(index)) => {
                let amount = *interval.relative.amounts()[index];
                let width = if letter == b'F' { 6 } else { 1 + usize::from(letter.is_ascii_uppercase()) };
                append_number(&mut text, amount, width - usize::from(amount < 0));
            }
            (b'a', _) => {
                text.append(interval.total_days.map_or("(unknown)".into(), |days| days.to_string()).as_bytes())
            }
            (b'R' | b'r', _) if interval.is_inverted => text.push(b'-'),
            (b'R', _) => text.push(b'+'),
            (b'r', _) => {}
            (b'%', _) => text.push(b'%'),
            _ => text.append(&[b'%', letter]),
        }
    }
    Ok(text)
}

#[builtin]
fn date_interval_format(vm: &mut Vm, #[php("DateInterval")] object: &Object, format: &[u8]) -> Result<Str> {
    self::format(vm, object, format)
}

#[builtin(name = "DatePeriod::blank")]
fn blank_period(vm: &mut Vm) -> Result<Object> {
    let class = super::date_time::called_class(vm);
    vm.instantiate(class)
}
