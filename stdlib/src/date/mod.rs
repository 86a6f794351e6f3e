//! [Dates and times](https://www.php.net/manual/en/book.datetime.php). The rules of time zones come from the system's
//! database, through jiff.

mod calendar;
mod database;
mod date_time;
mod difference;
mod format;
mod functions;
mod interval;
mod moment;
mod parse;
mod procedural;
mod relative;
mod state;
mod strftime;
mod time_zone;
pub mod zone;

use spoor_vm::prelude::*;

classes!("date_time.php": "DateTimeInterface", "DateTime", "DateTimeImmutable", "DateTimeZone", "DateInterval");
classes!("period.php": "DatePeriod", "DatePeriodIterator");
classes!(
    "exceptions.php": "DateError", "DateObjectError", "DateRangeError", "DateException", "DateInvalidTimeZoneException",
    "DateInvalidOperationException", "DateMalformedStringException", "DateMalformedIntervalStringException",
    "DateMalformedPeriodStringException"
);
