//! The program's end, its memory and its files.

use spoor_vm::heap::HEAP;
use spoor_vm::prelude::*;

constants! { CONNECTION_NORMAL = 0, CONNECTION_ABORTED = 1, CONNECTION_TIMEOUT = 2 }

/// PHP takes memory from the system in pieces of this size.
const SYSTEM_CHUNK: usize = 2 << 20;

#[builtin(alias = "die", returns = "never")]
fn exit(
    vm: &mut Vm,
    #[php("string|int")]
    #[default(0)]
    status: &Value,
) -> Result {
    if let Some(message) = status.as_string() {
        vm.echo(message)?;
    }
    Err(vm.exit(status.as_int().map_or(vm.life.exit_status, |status| status as i32)))
}

#[builtin]
fn register_shutdown_function(vm: &mut Vm, callback: &Callable, args: &[Value]) {
    vm.life.shutdown_functions.push((callback.clone(), args.iter().cloned().collect()));
}

#[builtin(alias = "connection_status")]
fn connection_aborted(vm: &mut Vm) -> i64 {
    vm.output.is_aborted().into()
}

#[builtin(alias = "get_required_files")]
fn get_included_files(vm: &mut Vm) -> Array {
    vm.includes.files().map(Value::from).collect()
}

#[builtin(leaf)]
fn memory_get_usage(#[default(false)] real_usage: bool) -> i64 {
    measure(HEAP.used(), real_usage)
}

#[builtin(leaf)]
fn memory_get_peak_usage(#[default(false)] real_usage: bool) -> i64 {
    measure(HEAP.peak(), real_usage)
}

#[builtin]
fn memory_reset_peak_usage() {
    HEAP.reset_peak();
}

fn measure(bytes: usize, real_usage: bool) -> i64 {
    bytes.next_multiple_of(if real_usage { SYSTEM_CHUNK } else { 1 }) as i64
}
