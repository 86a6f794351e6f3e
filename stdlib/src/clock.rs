//! Reading the clocks, and waiting.

use std::time::{Duration, SystemTime};

use nix::sys::resource::{self, UsageWho};
use nix::time::{ClockId, clock_gettime};
use spoor_vm::prelude::*;

use crate::date::zone::Zone;

pub fn since_epoch() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// To the microsecond.
fn in_seconds(time: Duration) -> f64 {
    time.as_secs() as f64 + f64::from(time.subsec_micros()) / 1e6
}

#[builtin(leaf)]
fn time() -> i64 {
    since_epoch().as_secs() as i64
}

#[builtin(leaf, returns = "string|float")]
fn microtime(#[default(false)] as_float: bool) -> Value {
    let now = since_epoch();
    if as_float { in_seconds(now).into() } else { format!("0.{:06}00 {}", now.subsec_micros(), now.as_secs()).into() }
}

#[builtin(leaf, returns = "array|float")]
fn gettimeofday(vm: &mut Vm, #[default(false)] as_float: bool) -> Value {
    let now = since_epoch();
    if as_float {
        return in_seconds(now).into();
    }
    let period = Zone::current(vm).period_at(now.as_secs() as i64);
    let fields = [
        ("sec", now.as_secs() as i64),
        ("usec", now.subsec_micros().into()),
        ("minuteswest", -period.offset / 60),
        ("dsttime", period.is_summer.into()),
    ];
    fields.into_iter().map(|(name, int)| (name, int.into())).collect::<Array>().into()
}

#[builtin(leaf, returns = "array|int|float|false")]
fn hrtime(#[default(false)] as_number: bool) -> OrFalse<Value> {
    let now = clock_gettime(ClockId::CLOCK_MONOTONIC).ok()?;
    Some(match as_number {
        true => (now.tv_sec() * 1_000_000_000 + now.tv_nsec()).into(),
        false => [now.tv_sec(), now.tv_nsec()].into_iter().map(Value::from).collect::<Array>().into(),
    })
}

#[builtin(leaf)]
fn getrusage(#[default(0)] mode: i64) -> OrFalse<Array> {
    let usage = resource::getrusage(if mode == 1 { UsageWho::RUSAGE_CHILDREN } else { UsageWho::RUSAGE_SELF }).ok()?;
    let fields = [
        ("ru_oublock", usage.block_writes()),
        ("ru_inblock", usage.block_reads()),
        ("ru_msgsnd", usage.ipc_sends()),
        ("ru_msgrcv", usage.ipc_receives()),
        ("ru_maxrss", usage.max_rss()),
        ("ru_ixrss", usage.shared_integral()),
        ("ru_idrss", usage.unshared_data_integral()),
        ("ru_minflt", usage.minor_page_faults()),
        ("ru_majflt", usage.major_page_faults()),
        ("ru_nsignals", usage.signals()),
        ("ru_nvcsw", usage.voluntary_context_switches()),
        ("ru_nivcsw", usage.involuntary_context_switches()),
        ("ru_nswap", usage.full_swaps()),
        ("ru_utime.tv_usec", usage.user_time().tv_usec()),
        ("ru_utime.tv_sec", usage.user_time().tv_sec()),
        ("ru_stime.tv_usec", usage.system_time().tv_usec()),
        ("ru_stime.tv_sec", usage.system_time().tv_sec()),
    ];
    Some(fields.into_iter().map(|(name, int)| (name, int.into())).collect())
}

fn amount(vm: &mut Vm, number: usize, amount: i64) -> Result<u64> {
    if amount < 0 {
        argument_error!(vm, ValueError, number, "must be greater than or equal to 0")
    } else {
        Ok(amount as u64)
    }
}

/// What has been printed shows before the wait.
fn wait(duration: Duration) {
    spoor_vm::output::flush_stdout();
    spoor_vm::system::sleep(duration);
}

#[builtin]
fn sleep(vm: &mut Vm, seconds: i64) -> Result<i64> {
    amount(vm, 1, seconds).map(|seconds| wait(Duration::from_secs(seconds))).and(Ok(0))
}

#[builtin]
fn usleep(vm: &mut Vm, microseconds: i64) -> Result {
    amount(vm, 1, microseconds).map(|microseconds| wait(Duration::from_micros(microseconds)))
}

#[builtin(returns = "array|bool")]
fn time_nanosleep(vm: &mut Vm, seconds: i64, nanoseconds: i64) -> Result<bool> {
    let (seconds, nanoseconds) = (amount(vm, 1, seconds)?, amount(vm, 2, nanoseconds)?);
    if nanoseconds > 999_999_999 {
        return throw!(vm, ValueError, "Nanoseconds was not in the range 0 to 999 999 999 or seconds was negative");
    }
    wait(Duration::new(seconds, nanoseconds as u32));
    Ok(true)
}

#[builtin]
fn time_sleep_until(vm: &mut Vm, timestamp: f64) -> Result<bool> {
    let remaining = Duration::try_from_secs_f64(timestamp).ok().and_then(|target| target.checked_sub(since_epoch()));
    match remaining {
        Some(remaining) => wait(remaining),
        None => builtin_warning!(vm, "Argument #1 ($timestamp) must be greater than or equal to the current time")?,
    }
    Ok(remaining.is_some())
}

/// The last time that `uniqid` used, in microseconds.
#[derive(Default)]
struct LastId(u128);

#[builtin]
fn uniqid(vm: &mut Vm, #[default("")] prefix: &[u8], #[default(false)] more_entropy: bool) -> Str {
    let last = vm.state::<LastId>();
    let mut now = since_epoch();
    while now.as_micros() == last.0 {
        now = since_epoch();
    }
    last.0 = now.as_micros();
    let mut id = format!("{:08x}{:05x}", now.as_secs(), now.subsec_micros());
    if more_entropy {
        id += &format!("{:.8}", (crate::random::unseeded_fraction() * 1e9).floor() / 1e8);
    }
    Str::concatenate(&[prefix, id.as_bytes()])
}
