//! `var_dump` and `debug_zval_dump`.

use spoor_vm::prelude::*;
use spoor_vm::value::array::Kind;

use super::nesting::{Open, case_name, indent, put, unmangle};

#[builtin]
fn var_dump(vm: &mut Vm, value: &Value, values: &[Value]) -> Result {
    Dump::default().all(vm, value, values)
}

#[builtin]
fn debug_zval_dump(vm: &mut Vm, value: &Value, values: &[Value]) -> Result {
    Dump { shows_counts: true, ..Dump::default() }.all(vm, value, values)
}

const FLUSH_SIZE: usize = 8192;

#[derive(Default)]
struct Dump {
    text: Str,
    open: Open,
    shows_counts: bool,
}

impl Dump {
    fn all(mut self, vm: &mut Vm, first: &Value, others: &[Value]) -> Result {
        std::iter::once(first).chain(others).try_for_each(|value| self.value(vm, value, 0))?;
        self.flush(vm)
    }

    fn flush(&mut self, vm: &mut Vm) -> Result {
        vm.echo(&std::mem::take(&mut self.text))
    }

    fn value(&mut self, vm: &mut Vm, value: &Value, depth: usize) -> Result {
        if self.text.len() > FLUSH_SIZE {
            self.flush(vm)?;
        }
        indent(&mut self.text, depth);
        // Below the top, the walk holds a count of its own.
        let owners = value.count().unwrap_or(0).saturating_sub((depth > 0).into());
        match value.as_reference() {
            Some(reference) if self.shows_counts => {
                put!(self.text, format!("reference refcount({owners}) {{\n"));
                self.value(vm, &reference.get(), depth + 2)?;
                self.close(depth);
                Ok(())
            }
            Some(reference) => self.describe(vm, &reference.get(), "&", owners, depth),
            None => self.describe(vm, value, "", owners, depth),
        }
    }

    fn describe(&mut self, vm: &mut Vm, value: &Value, prefix: &str, owners: u32, depth: usize) -> Result {
        let count = match value.as_string() {
            _ if !self.shows_counts => String::new(),
            Some(string) if string.is_interned() => " interned".into(),
            _ => format!(" refcount({owners})"),
        };
        let brace = if self.shows_counts { "{\n" } else { " {\n" };
        match value.view() {
            View::Null | View::Reference(_) => put!(self.text, prefix, "NULL\n"),
            View::Bool(bool) => put!(self.text, prefix, if bool { "bool(true)\n" } else { "bool(false)\n" }),
            View::Int(int) => put!(self.text, prefix, "int(", Str::from_int(int), ")\n"),
            View::Float(float) => {
                put!(self.text, prefix, "float(", Str::from_float(float, vm.settings.serialize_precision), ")\n");
            }
            View::String(string) => {
                put!(self.text, prefix, "string(", string.len().to_string(), ") \"", string, "\"", count, "\n");
            }
            View::Resource(resource) => {
                put!(self.text, prefix, format!("resource({}) of type ({}){count}\n", resource.id(), resource.kind()));
            }
            View::Array(array) if self.open.enter(vm, array.address())? => {
                let layout = if self.shows_counts && array.kind() != Kind::Hash { " packed" } else { "" };
                put!(self.text, prefix, "array(", array.len().to_string(), ")", layout, count, brace);
                for (key, element) in array.entries() {
                    self.key(key, false, depth);
                    self.value(vm, &element, depth + 2)?;
                }
                self.close(depth);
                self.open.leave(array.address());
            }
            View::Object(object) if !self.shows_counts && case_name(object).is_some() => {
                put!(
                    self.text,
                    prefix,
                    "enum(",
                    object.class().name,
                    "::",
                    case_name(object).unwrap_or_default(),
                    ")\n"
                );
            }
            View::Object(object) if self.open.enter(vm, object.address())? => {
                // `__debugInfo` may print.
                self.flush(vm)?;
                let properties = vm.debug_properties(object)?;
                let summary = format!(")#{} ({})", object.id(), properties.len());
                put!(self.text, prefix, "object(", object.class().display_name(), summary, count, brace);
                self.properties(vm, object, properties, depth)?;
                self.close(depth);
                self.open.leave(object.address());
            }
            View::Array(_) | View::Object(_) => put!(self.text, "*RECURSION*\n"),
        }
        Ok(())
    }

    fn properties(&mut self, vm: &mut Vm, object: &Object, mut properties: Array, depth: usize) -> Result {
        if object.class().method(b"__debuginfo").is_none() {
            for (slot, property) in object.class().members().slots.iter().enumerate() {
                let name = property.mangled_name();
                if let Some(value) = properties.remove(&name) {
                    self.key(KeyRef::String(&name), true, depth);
                    self.value(vm, &value, depth + 2)?;
                } else if let Some(declared_type) = &property.declared_type
                    && !property.hidden
                    && object.slot(slot).is_undefined()
                {
                    self.key(KeyRef::String(&name), true, depth);
                    indent(&mut self.text, depth + 2);
                    put!(self.text, Str::message(format_args!("uninitialized({declared_type})\n")));
                }
            }
        }
        let dynamic = object.dynamic_properties().unwrap_or_default();
        for (key, value) in properties.entries() {
            match key {
                KeyRef::Int(int) if dynamic.contains(KeyRef::String(&Str::from_int(int))) => {
                    self.key(KeyRef::String(&Str::from_int(int)), true, depth);
                }
                _ => self.key(key, true, depth),
            }
            self.value(vm, &value, depth + 2)?;
        }
        Ok(())
    }

    fn key(&mut self, key: KeyRef<'_>, is_property: bool, depth: usize) {
        indent(&mut self.text, depth + 2);
        match key {
            KeyRef::Int(int) => put!(self.text, "[", Str::from_int(int)),
            KeyRef::String(name) => match unmangle(name) {
                (Some(b"*"), name) if is_property => put!(self.text, "[\"", name, "\":protected"),
                (Some(class), name) if is_property => put!(self.text, "[\"", name, "\":\"", class, "\":private"),
                _ => put!(self.text, "[\"", name, "\""),
            },
        }
        put!(self.text, "]=>\n");
    }

    fn close(&mut self, depth: usize) {
        indent(&mut self.text, depth);
        put!(self.text, "}\n");
    }
}
