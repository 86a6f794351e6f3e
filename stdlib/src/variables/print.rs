//! `print_r`.

use spoor_vm::prelude::*;
use spoor_vm::{ClassKind, case_slot};

use super::nesting::{Open, indent, put, unmangle};

#[builtin(returns = "string|true")]
fn print_r(vm: &mut Vm, value: &Value, #[default(false)] r#return: bool) -> Result<Value> {
    let mut printer = Printer::default();
    printer.value(vm, value, 0)?;
    if r#return { Ok(printer.text.into()) } else { vm.echo(&printer.text).map(|()| Value::TRUE) }
}

#[derive(Default)]
struct Printer {
    text: Str,
    open: Open,
}

impl Printer {
    fn value(&mut self, vm: &mut Vm, value: &Value, depth: usize) -> Result {
        match value.view() {
            View::Array(_) => put!(self.text, "Array\n"),
            View::Object(object) if object.class().kind == ClassKind::Enum => {
                put!(self.text, object.class().name, " Enum");
                if object.slot_count() > case_slot::VALUE {
                    put!(self.text, ":", object.slot(case_slot::VALUE).type_name());
                }
                put!(self.text, "\n");
            }
            View::Object(object) => put!(self.text, object.class().display_name(), " Object\n"),
            View::Float(float) => {
                self.text.append_float(float, vm.settings.precision);
                return Ok(());
            }
            _ => return vm.to_string(value).map(|string| self.text.append(&string)),
        }
        let address = value.payload() as usize;
        if !self.open.enter(vm, address)? {
            put!(self.text, " *RECURSION*");
            return Ok(());
        }
        match value.as_object() {
            Some(object) => vm.debug_properties(object).and_then(|shown| self.members(vm, &shown, true, depth))?,
            None => value.as_array().map_or(Ok(()), |array| self.members(vm, array, false, depth))?,
        }
        self.open.leave(address);
        Ok(())
    }

    fn members(&mut self, vm: &mut Vm, members: &Array, are_properties: bool, depth: usize) -> Result {
        vm.reserve(depth)?;
        indent(&mut self.text, depth);
        put!(self.text, "(\n");
        for (key, value) in members.iter() {
            indent(&mut self.text, depth + 4);
            match key {
                KeyRef::Int(int) => put!(self.text, "[", Str::from_int(int)),
                KeyRef::String(name) => match unmangle(name) {
                    (Some(b"*"), name) if are_properties => put!(self.text, "[", name, ":protected"),
                    (Some(class), name) if are_properties => put!(self.text, "[", name, ":", class, ":private"),
                    _ => put!(self.text, "[", name),
                },
            }
            put!(self.text, "] => ");
            self.value(vm, &value, depth + 8)?;
            put!(self.text, "\n");
        }
        indent(&mut self.text, depth);
        put!(self.text, ")\n");
        Ok(())
    }
}
