//! The functions that compiled code calls.
//!
//! All but the steps are leaves: they run no PHP code, look at no frame but one that they are passed, and have had no
//! effect if they fail. A handle that is passed as `Lent` stays the caller's; any other, and any that is returned, brings its count along.

use std::cell::Cell;
use std::mem::ManuallyDrop;

use spoor_vm::bytecode::Opcode;
use spoor_vm::interp::{Frame, Generator, Ip, run_builtin, step};
use spoor_vm::value::Raw;
use spoor_vm::value::array::{Elements, Kind};
use spoor_vm::{Accessor, Array, Class, Function, KeyRef, Object, Reference, Result, Str, Tag, Value, Vm};

use crate::osr::word;

type Lent<Handle> = ManuallyDrop<Handle>;

pub const MAILBOX_VALUES: usize = 8;

/// Where values go that do not fit the registers: the arguments of a helper, which it borrows, and its result.
#[repr(C)]
pub struct Mailbox {
    result: Cell<Raw>,
    arguments: [Cell<Raw>; MAILBOX_VALUES],
}

// SAFETY: only the PHP thread runs compiled code.
unsafe impl Sync for Mailbox {}

pub static MAILBOX: Mailbox =
    Mailbox { result: Cell::new(Raw::NULL), arguments: [const { Cell::new(Raw::NULL) }; MAILBOX_VALUES] };

#[inline(always)]
fn with_arguments<Outcome>(count: usize, action: impl FnOnce(&[Value]) -> Outcome) -> Outcome {
    // SAFETY: compiled code has put that many live values there, and no leaf leads back to it.
    action(unsafe { std::slice::from_raw_parts(MAILBOX.arguments[..count].as_ptr().cast(), count) })
}

/// Posts the result of an operation that may give up, or else an undefined one.
#[inline(always)]
fn speculate(vm: &mut Vm, count: usize, operation: impl FnOnce(&mut Vm, &[Value]) -> Result<Value>) {
    vm.machine.speculating = true;
    MAILBOX.result.set(with_arguments(count, |arguments| operation(vm, arguments)).map_or(Raw::UNDEFINED, Raw::new));
    vm.machine.speculating = false;
}

/// The address of the next instruction, or `word::THROWN`.
pub extern "C" fn run_step(vm: &mut Vm, frame: Frame, ip: Ip) -> usize {
    vm.machine.move_to(frame, ip);
    step(vm).map_or(word::THROWN, Ip::address)
}

/// The same, for an instruction whose method has returned.
pub extern "C" fn finish_operator(vm: &mut Vm, frame: Frame, ip: Ip) -> usize {
    vm.machine.move_to(frame, ip);
    spoor_vm::interp::finish_operator(vm).map_or(word::THROWN, Ip::address)
}

pub const CALL_IS_DONE: usize = 1;

/// Steps through a call. A builtin is run to its end; any other function is left for the caller to enter, and returned.
pub extern "C" fn start_call(vm: &mut Vm, frame: Frame, ip: Ip) -> usize {
    match run_step(vm, frame, ip) {
        word::THROWN => word::THROWN,
        next if next == ip.next().address() => CALL_IS_DONE,
        next if next == Ip::NATIVE.address() => run_step(vm, vm.machine.current_frame(), Ip::NATIVE).min(CALL_IS_DONE),
        _ => std::ptr::from_ref(vm.machine.current_frame().function()) as usize,
    }
}

/// Does what an instruction does to the mailbox's first two values.
pub extern "C" fn operate(vm: &mut Vm, ip: Ip) {
    speculate(vm, 2, |vm, operands| match ip.opcode {
        Opcode::Binary(op) | Opcode::Compare(op, _) | Opcode::Act(spoor_vm::bytecode::Action::Modify(op)) => {
            vm.binary(op, &operands[0], &operands[1])
        }
        Opcode::Cast(to) => vm.cast(to, &operands[0]),
        Opcode::ReadElement(fetch) => vm.read_element(&operands[0], &operands[1], fetch),
        Opcode::HasElement(probe) => vm.has_element(&operands[0], &operands[1], probe).map(Value::from),
        _ => unreachable!("no other op is translated so"),
    });
}

/// Does what an instruction of a function does to a property. The mailbox has the object, the name, and any new value.
pub extern "C" fn use_property(vm: &mut Vm, ip: Ip, function: &'static Function) {
    speculate(vm, if ip.opcode == Opcode::Path { 3 } else { 2 }, |vm, operands| {
        let accessor = Accessor { hooked_property: None, ..function.accessor() };
        let (object, name) = operands[0].as_object().zip(operands[1].as_string()).expect("their tags are guarded");
        match ip.opcode {
            Opcode::ReadProperty(fetch) => vm.read_property(object, name, accessor, fetch),
            Opcode::HasProperty(probe) => vm.has_property(object, name, accessor, probe).map(Value::from),
            _ => vm.write_property(object, name, operands[2].clone(), accessor),
        }
    });
}

pub extern "C" fn find_method(
    vm: &mut Vm,
    object: Lent<Object>,
    name: Lent<Str>,
    scope: Option<&'static Class>,
) -> Option<&'static Function> {
    super::answers::plain_method(vm, &object, &name, scope)
}

/// Runs the builtin whose frame is ready. The result is as for `run_step`.
pub extern "C" fn call_native(vm: &mut Vm, frame: Frame, ip: Ip) -> usize {
    vm.machine.move_to(frame, ip);
    run_builtin(vm, frame).map_or(word::THROWN, Ip::address)
}

/// Moves a frame into a new generator.
pub extern "C" fn make_generator(vm: &mut Vm, frame: Frame, ip: Ip) -> Object {
    Generator::capture(vm, frame, ip)
}

pub extern "C" fn innermost_generator(generator: &Generator) -> *const Generator {
    generator.resumption().map_or(generator, |(leaf, ..)| leaf.as_ptr())
}

pub extern "C" fn place_generator(generator: &Generator, frame: Frame, caller: Frame, caller_ip: Ip) {
    generator.place(frame, caller, caller_ip, generator.header_and_locals());
}

pub extern "C" fn twin_takes(twin: &spoor_vm::builtin::Twin, array: Lent<Array>) -> usize {
    twin.takes_array(&array).into()
}

pub extern "C" fn echo(vm: &mut Vm, text: Lent<Str>) -> usize {
    vm.echo_quietly(&text).into()
}

pub extern "C" fn echo_int(vm: &mut Vm, int: i64) -> usize {
    vm.echo_quietly(&Str::from_int(int)).into()
}

pub extern "C" fn concatenate(head: Lent<Str>, tail: Lent<Str>) -> Str {
    Str::concatenate(&[&head, &tail])
}

pub extern "C" fn append(mut head: Str, tail: Lent<Str>) -> Str {
    if head.address() == tail.address() {
        return Str::concatenate(&[&head, &tail]);
    }
    head.append(&tail);
    head
}

pub extern "C" fn append_int(mut head: Str, tail: i64) -> Str {
    head.append_int(tail);
    head
}

/// A copy with room for an int.
pub extern "C" fn concatenate_int(head: Lent<Str>, tail: i64) -> Str {
    let mut joined = Str::with_capacity(head.len() + 8);
    joined.append(&head);
    append_int(joined, tail)
}

pub extern "C" fn int_to_string(int: i64) -> Str {
    Str::from_int(int)
}

pub extern "C" fn set_byte(mut string: Str, offset: usize, byte: u8) -> Str {
    string.bytes_mut()[offset] = byte;
    string
}

pub extern "C" fn strings_are_identical(left: Lent<Str>, right: Lent<Str>) -> usize {
    (*left == *right).into()
}

pub extern "C" fn strings_are_equal(left: Lent<Str>, right: Lent<Str>) -> usize {
    spoor_vm::operations::strings_equal(&left, &right).into()
}

pub extern "C" fn compare_strings(left: Lent<Str>, right: Lent<Str>) -> i64 {
    spoor_vm::operations::compare_strings(&left, &right) as i64
}

/// These give a position that is past the end, or a hole, for a key that is missing.
pub extern "C" fn find_int(array: Lent<Array>, key: i64) -> usize {
    array.locate(KeyRef::Int(key))
}

pub extern "C" fn find_string(array: Lent<Array>, key: Lent<Str>) -> usize {
    array.locate(KeyRef::from(&*key))
}

/// # Safety
/// As for `with_key`.
pub unsafe extern "C" fn has_key(array: Lent<Array>, key: u64, key_tag: Tag) -> usize {
    // SAFETY: as promised.
    unsafe { with_key(key, key_tag, |key| array.contains(key).into()) }
}

/// The distance to the case of a `switch`, or zero.
pub extern "C" fn find_case(table: Lent<Array>, subject: Lent<Str>) -> u64 {
    table.get(KeyRef::String(&subject)).map_or(0, |distance| distance.payload())
}

pub extern "C" fn string_to_int(string: Lent<Str>) -> i64 {
    spoor_vm::operations::string_to_int(&string)
}

/// The address of a dynamic property's value, or zero.
pub extern "C" fn find_dynamic(object: Lent<Object>, name: Lent<Str>, writes: bool) -> *const Value {
    let find = || {
        let mut properties = object.extra()?.dynamic.borrow_mut();
        let properties = properties.as_mut()?;
        if writes {
            properties.reserve(0);
        }
        cell_of(properties, &name)
    };
    find().unwrap_or_default()
}

/// The same for a global variable that has no slot.
pub extern "C" fn find_global(vm: &mut Vm, name: Lent<Str>) -> *const Value {
    vm.unslotted_globals().and_then(|globals| cell_of(globals, &name)).unwrap_or_default()
}

#[inline(always)]
fn cell_of(table: &Array, name: &Str) -> Option<*const Value> {
    let Elements::Values(values) = table.elements() else { return None };
    Some(&raw const values[table.position(KeyRef::String(name))?])
}

pub extern "C" fn next_position(array: Lent<Array>, from: usize) -> usize {
    array.next_position(from).unwrap_or(array.end())
}

/// # Safety
/// The payload and the tag are those of a live value.
pub unsafe extern "C" fn count_loop(payload: u64, tag: Tag, starts: bool) {
    // SAFETY: as promised.
    spoor_vm::interp::count_loop(&*unsafe { Raw { payload, tag }.borrow() }, starts);
}

/// Posts the next element of a loop by reference and its key, and returns the position after it, or zero.
pub extern "C" fn share_next(variable: Lent<Reference>, position: usize) -> usize {
    post_round(variable.modify(|value| value.as_array_mut()?.share_next(position)))
}

/// The same for a loop by value in a function, over an object whose class has no hooks.
pub extern "C" fn next_property(
    vm: &mut Vm,
    object: Lent<Object>,
    position: usize,
    function: &'static Function,
) -> usize {
    post_round(vm.next_property(&object, position, function.accessor(), false).ok().flatten())
}

/// Posts a builtin iterator's key; or for an `Iterate`, whether it has a value, which is then the first argument.
pub extern "C" fn use_iterator(vm: &mut Vm, ip: Ip, iterator: Lent<Object>, position: usize) {
    speculate(vm, 0, |vm, _| {
        let Some(quick) = iterator.any_native().and_then(|native| native.quick_iterator()) else {
            return Ok(Value::UNDEFINED);
        };
        if ip.opcode == Opcode::IterateKey {
            return quick.key(vm, &iterator);
        }
        Ok(quick
            .step(vm, &iterator, position == 0)?
            .map(|value| MAILBOX.arguments[0].set(Raw::new(value)))
            .is_some()
            .into())
    });
}

#[inline(always)]
fn post_round(next: Option<(usize, Value, impl Into<Value>)>) -> usize {
    next.map_or(0, |(position, key, element)| {
        MAILBOX.result.set(Raw::new(element));
        MAILBOX.arguments[0].set(Raw::new(key));
        position
    })
}

pub extern "C" fn separate(mut array: Array) -> Array {
    array.reserve(0);
    array
}

/// The array is not shared, here and below, so it stays where it is. This and the `insert_at` helpers take the value
/// only if they succeed.
///
/// # Safety
/// The payload and the tag are those of a value.
pub unsafe extern "C" fn push(mut array: Lent<Array>, payload: u64, tag: Tag) -> usize {
    // SAFETY: as promised.
    (array.next_key().is_some() && array.push(unsafe { Value::from_parts(tag, payload) })).into()
}

/// # Safety
/// The payload and the tag are those of an int or of a live string.
#[inline(always)]
unsafe fn with_key<Outcome>(payload: u64, tag: Tag, action: impl FnOnce(KeyRef<'_>) -> Outcome) -> Outcome {
    // SAFETY: as promised.
    let key = unsafe { Raw { payload, tag }.borrow() };
    action(key.as_string().map_or(KeyRef::Int(payload as i64), KeyRef::from))
}

/// These two fail if the element is a reference, or has a count and `may_free` is not set.
///
/// # Safety
/// As for `push`.
pub unsafe extern "C" fn insert_at_int(array: Lent<Array>, key: i64, payload: u64, tag: Tag, may_free: bool) -> usize {
    // SAFETY: as promised.
    insert(array, key.into(), ManuallyDrop::new(unsafe { Value::from_parts(tag, payload) }), may_free).into()
}

/// # Safety
/// As for `push`.
pub unsafe extern "C" fn insert_at_string(
    array: Lent<Array>,
    key: Lent<Str>,
    payload: u64,
    tag: Tag,
    may_free: bool,
) -> usize {
    // SAFETY: as promised.
    insert(array, (&*key).into(), ManuallyDrop::new(unsafe { Value::from_parts(tag, payload) }), may_free).into()
}

#[inline(always)]
fn insert(mut array: Lent<Array>, key: KeyRef<'_>, value: ManuallyDrop<Value>, may_free: bool) -> bool {
    let position = array.locate(key);
    match array.peek(position).tag() {
        Tag::Undefined => array.insert_new_inline(key, ManuallyDrop::into_inner(value)),
        old if old == Tag::Reference || (old.is_counted() && !may_free) => return false,
        _ => drop(array.replace_at(position, ManuallyDrop::into_inner(value))),
    }
    true
}

/// The position of an element, which is made an empty array if it is missing.
///
/// # Safety
/// As for `with_key`.
pub unsafe extern "C" fn find_or_create(mut array: Lent<Array>, key: u64, key_tag: Tag) -> usize {
    // SAFETY: as promised.
    unsafe {
        with_key(key, key_tag, |key| {
            array.position(key).unwrap_or_else(|| {
                array.insert_new(key, Array::new().into());
                array.end() - 1
            })
        })
    }
}

/// The address of an element, which is boxed, and made null if it is missing.
///
/// # Safety
/// As for `with_key`.
pub unsafe extern "C" fn find_or_add(mut array: Lent<Array>, key: u64, key_tag: Tag) -> *mut Value {
    // SAFETY: as promised.
    unsafe { with_key(key, key_tag, |key| &raw mut *array.entry(key)) }
}

/// # Safety
/// As for `with_key`.
pub unsafe extern "C" fn remove(mut array: Lent<Array>, key: u64, key_tag: Tag) {
    // SAFETY: as promised.
    unsafe { with_key(key, key_tag, |key| drop(array.remove(key))) }
}

/// Posts the last element, and returns the array, which may have been copied.
pub extern "C" fn pop(mut array: Array) -> Array {
    MAILBOX.result.set(Raw::new(array.pop()));
    array
}

/// The list, which may have moved; or zero, if the arrays are not such as `Array::spread` takes.
pub extern "C" fn spread(mut list: Lent<Array>, row: Lent<Array>) -> usize {
    if list.spread(&row) { list.address() } else { 0 }
}

/// Lends the elements of a row as the mailbox's arguments, if they are that many.
pub extern "C" fn post_row(row: Lent<Array>, count: usize) -> usize {
    (0..count).for_each(|position| MAILBOX.arguments[position].set(Raw::of(&row.peek(position))));
    (row.len() == count && row.is_row()).into()
}

/// An empty list with room for its elements, which the caller stores and counts.
pub extern "C" fn new_list(kind: Kind, capacity: usize) -> Array {
    Array::list_of(kind, capacity)
}

/// A record with null values, which the caller overwrites.
pub extern "C" fn new_record(template: Lent<Array>) -> Array {
    template.with_values(std::iter::repeat(Value::NULL))
}

/// # Safety
/// The caller sets the slots.
pub unsafe extern "C" fn new_object(class: &'static Class, slots: usize) -> Object {
    // SAFETY: as promised.
    unsafe { Object::uninitialized(class, slots) }
}

/// # Safety
/// As for `push`.
pub unsafe extern "C" fn new_reference(payload: u64, tag: Tag) -> Reference {
    // SAFETY: as promised.
    Reference::new(unsafe { Value::from_parts(tag, payload) }.or_null())
}

/// The lowest int stands for any result that is not a higher one.
pub extern "C" fn int_power(base: i64, exponent: i64) -> i64 {
    u32::try_from(exponent).ok().and_then(|exponent| base.checked_pow(exponent)).unwrap_or(i64::MIN)
}

pub extern "C" fn power(base: f64, exponent: f64) -> f64 {
    base.powf(exponent)
}

pub extern "C" fn log(number: f64) -> f64 {
    number.ln()
}
