//! `var_export`.

use spoor_vm::Purpose;
use spoor_vm::prelude::*;

use super::nesting::{Open, case_name, indent, put, unmangle};

#[builtin]
fn var_export(vm: &mut Vm, value: &Value, #[default(false)] r#return: bool) -> Result<Option<Str>> {
    let mut exporter = Exporter::default();
    exporter.value(vm, value, 0)?;
    if r#return { Ok(Some(exporter.text)) } else { vm.echo(&exporter.text).map(|()| None) }
}

#[derive(Default)]
struct Exporter {
    text: Str,
    open: Open,
}

impl Exporter {
    fn value(&mut self, vm: &mut Vm, value: &Value, depth: usize) -> Result {
        match value.view() {
            View::Null | View::Resource(_) | View::Reference(_) => put!(self.text, "NULL"),
            View::Bool(bool) => put!(self.text, if bool { "true" } else { "false" }),
            // Its digits alone would read back as a float.
            View::Int(i64::MIN) => put!(self.text, "-9223372036854775807-1"),
            View::Int(int) => self.text.append_int(int),
            View::Float(float) => {
                let digits = Str::from_float(float, vm.settings.serialize_precision);
                put!(self.text, digits, if float.is_finite() && !digits.contains(&b'.') { ".0" } else { "" });
            }
            View::String(string) => self.string(string, true),
            View::Array(array) if self.open.enter(vm, array.address())? => {
                self.start_line(depth);
                self.array(vm, array, depth)?;
                self.open.leave(array.address());
            }
            View::Object(object) if self.open.enter(vm, object.address())? => {
                self.start_line(depth);
                self.object(vm, object, depth)?;
                self.open.leave(object.address());
            }
            View::Array(_) | View::Object(_) => {
                put!(self.text, "NULL");
                warning!(vm, "var_export does not handle circular references")?;
            }
        }
        Ok(())
    }

    fn start_line(&mut self, depth: usize) {
        if depth > 0 {
            self.text.push(b'\n');
            indent(&mut self.text, depth);
        }
    }

    fn string(&mut self, string: &[u8], spells_out_nulls: bool) {
        self.text.push(b'\'');
        let mut start = 0;
        for special in memchr::memchr3_iter(b'\'', b'\\', 0, string) {
            self.text.append(&string[start..special]);
            match string[special] {
                0 if spells_out_nulls => put!(self.text, "' . \"\\0\" . '"),
                0 => self.text.push(0),
                byte => put!(self.text, [b'\\', byte]),
            }
            start = special + 1;
        }
        put!(self.text, string[start..], "'");
    }

    fn array(&mut self, vm: &mut Vm, array: &Array, depth: usize) -> Result {
        vm.reserve(depth)?;
        put!(self.text, "array (\n");
        for (key, value) in array.iter() {
            indent(&mut self.text, depth + 2);
            match key {
                KeyRef::Int(int) => self.text.append_int(int),
                KeyRef::String(string) => self.string(string, true),
            }
            self.member(vm, &value, depth)?;
        }
        indent(&mut self.text, depth);
        put!(self.text, ")");
        Ok(())
    }

    fn object(&mut self, vm: &mut Vm, object: &Object, depth: usize) -> Result {
        let class = &object.class().name;
        let is_plain = class == "stdClass";
        match case_name(object) {
            Some(case) => {
                put!(self.text, "\\", class, "::", case);
                return Ok(());
            }
            None if is_plain => put!(self.text, "(object) array(\n"),
            None => put!(self.text, "\\", class, "::__set_state(array(\n"),
        }
        for (key, value) in vm.properties_for(object, Purpose::Export)?.iter() {
            indent(&mut self.text, depth + 3);
            match key {
                KeyRef::Int(int) if object.dynamic_properties().is_some() => self.string(&Str::from_int(int), false),
                KeyRef::Int(int) => self.text.append_int(int),
                KeyRef::String(name) => self.string(unmangle(name).1, false),
            }
            self.member(vm, &value, depth)?;
        }
        indent(&mut self.text, depth);
        put!(self.text, if is_plain { ")" } else { "))" });
        Ok(())
    }

    fn member(&mut self, vm: &mut Vm, value: &Value, depth: usize) -> Result {
        put!(self.text, " => ");
        self.value(vm, value, depth + 2)?;
        put!(self.text, ",\n");
        Ok(())
    }
}
