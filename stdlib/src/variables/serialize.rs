//! `serialize`.

use foldhash::HashMap;
use spoor_vm::prelude::*;
use spoor_vm::{Class, ClassFlags, Function, Purpose};

use super::incomplete::Incomplete;
use super::nesting::{case_name, put};

/// Values are numbered from one as they are written, and a repeated object or reference is written as its number.
#[derive(Default)]
struct Numbering {
    count: i64,
    /// By address. Each value is kept so that its address is not used again. One that came out as null has no number.
    seen: HashMap<u64, (Option<i64>, Value)>,
}

/// What a `Serializable::serialize` that is running lends to its own calls of `serialize`.
#[derive(Default)]
struct Lent(Option<Numbering>);

#[builtin]
fn serialize(vm: &mut Vm, value: &Value) -> Result<Str> {
    serialize_parts(vm, [("", value.clone())])
}

/// Values that may refer to each other, each after a text of its own.
pub fn serialize_parts(vm: &mut Vm, parts: impl IntoIterator<Item = (&'static str, Value)>) -> Result<Str> {
    let lent = vm.state::<Lent>().0.take();
    let is_nested = lent.is_some();
    let mut writer = Writer { vm, text: Str::with_capacity(168), numbering: lent.unwrap_or_default() };
    let outcome = parts.into_iter().try_for_each(|(before, value)| {
        put!(writer.text, before);
        writer.value(&value)
    });
    if is_nested {
        writer.vm.state::<Lent>().0 = Some(writer.numbering);
    }
    outcome.map(|()| writer.text)
}

pub(super) fn implements_serializable(class: &Class) -> bool {
    class.members().interfaces.iter().any(|interface| interface.name == *"Serializable")
}

struct Writer<'a> {
    vm: &'a mut Vm,
    text: Str,
    numbering: Numbering,
}

impl Writer<'_> {
    #[inline(always)]
    fn number(&mut self, before: &str, number: i64, after: &str) {
        put!(self.text, before);
        self.text.append_int(number);
        put!(self.text, after);
    }

    #[inline(always)]
    fn quoted(&mut self, kind: &str, text: &[u8], after: &str) {
        put!(self.text, kind);
        self.text.append_unsigned(text.len() as u64);
        self.text.append_three(b":\"", text, after.as_bytes());
    }

    fn value(&mut self, element: &Value) -> Result {
        self.numbering.count += 1;
        let (value, is_reference) = (element.dereferenced(), element.as_reference().is_some());
        if is_reference || value.as_object().is_some() {
            let identity = if value.as_object().is_some() { &value } else { element };
            if let Some(&(number, _)) = self.numbering.seen.get(&identity.payload()) {
                self.numbering.count -= i64::from(is_reference && number.is_some());
                match number {
                    Some(number) => self.number(if is_reference { "R:" } else { "r:" }, number, ";"),
                    None => put!(self.text, "N;"),
                }
                return Ok(());
            }
            self.numbering.seen.insert(identity.payload(), (Some(self.numbering.count), identity.clone()));
        }
        match value.view() {
            View::Null | View::Reference(_) => put!(self.text, "N;"),
            View::Bool(bool) => put!(self.text, if bool { "b:1;" } else { "b:0;" }),
            View::Int(int) => self.number("i:", int, ";"),
            View::Float(float) => {
                put!(self.text, "d:", Str::from_float(float, self.vm.settings.serialize_precision), ";")
            }
            View::String(string) => self.quoted("s:", string, "\";"),
            View::Resource(_) => put!(self.text, "i:0;"),
            View::Array(array) => {
                put!(self.text, "a:");
                self.members(array, false)?;
            }
            View::Object(object) => self.object(object)?,
        }
        Ok(())
    }

    fn members(&mut self, members: &Array, are_properties: bool) -> Result {
        self.vm.check_native_stack()?;
        self.text.reserve(12 * members.len());
        self.number("", members.len() as i64, ":{");
        for (key, value) in members.entries() {
            match key {
                KeyRef::Int(int) if are_properties => self.quoted("s:", &Str::from_int(int), "\";"),
                KeyRef::Int(int) => self.number("i:", int, ";"),
                KeyRef::String(name) => self.quoted("s:", name, "\";"),
            }
            match value.view() {
                View::Int(int) => self.number("i:", int, ";"),
                View::String(string) => self.quoted("s:", string, "\";"),
                _ => {
                    self.value(&value)?;
                    continue;
                }
            }
            self.numbering.count += 1;
        }
        self.text.push(b'}');
        self.vm.reserve(0)
    }

    fn object(&mut self, object: &Object) -> Result {
        let class = object.class();
        if let Some(case) = case_name(object) {
            self.quoted("E:", &Str::concatenate(&[&class.name, b":", &case]), "\";");
            return Ok(());
        } else if class.is(ClassFlags::NOT_SERIALIZABLE | ClassFlags::ANONYMOUS) {
            return throw!(self.vm, Exception, "Serialization of '{class}' is not allowed");
        }
        let custom = class.method(b"__serialize");
        let members = if let Some(method) = custom {
            let data = self.vm.call_method(method, object, &[])?.into_array();
            data.map_or_else(|| throw!(self.vm, TypeError, "{class}::__serialize() must return an array"), Ok)?
        } else if let Some(method) = implements_serializable(class).then(|| class.method(b"serialize")).flatten() {
            return self.opaque(object, method);
        } else if let Some(method) = class.method(b"__sleep") {
            let Some(properties) = chosen_properties(self.vm, object, method)? else {
                return self.value_is_null(object);
            };
            properties
        } else {
            self.vm.properties_for(object, Purpose::Serialize)?
        };
        self.quoted("O:", object.native::<Incomplete>().map_or(&class.name, |native| &native.class_name), "\":");
        self.members(&members, custom.is_none())
    }

    fn opaque(&mut self, object: &Object, method: &'static Function) -> Result {
        self.vm.state::<Lent>().0 = Some(std::mem::take(&mut self.numbering));
        let data = self.vm.call_method(method, object, &[]);
        self.numbering = self.vm.state::<Lent>().0.take().unwrap_or_default();
        match data?.view() {
            View::Null => self.value_is_null(object),
            View::String(data) => {
                self.quoted("C:", &object.class().name, "\":");
                self.number("", data.len() as i64, ":{");
                put!(self.text, data, "}");
                Ok(())
            }
            _ => throw!(self.vm, Exception, "{}::serialize() must return a string or NULL", object.class()),
        }
    }

    fn value_is_null(&mut self, object: &Object) -> Result {
        self.numbering.seen.insert(object.address() as u64, (None, object.into()));
        put!(self.text, "N;");
        Ok(())
    }
}

/// The properties that `__sleep` names.
fn chosen_properties(vm: &mut Vm, object: &Object, sleep: &'static Function) -> Result<Option<Array>> {
    let class = object.class();
    let complain = |vm: &mut Vm| {
        let wanted = "an array only containing the names of instance-variables to serialize";
        builtin_warning!(vm, "{class}::__sleep() should return {wanted}")
    };
    let Some(names) = vm.call_method(sleep, object, &[])?.into_array() else { return complain(vm).map(|()| None) };
    let (properties, mut chosen) = (vm.properties_for(object, Purpose::Serialize)?, Array::new());
    for name in names.values() {
        if name.as_string().is_none() {
            complain(vm)?;
        }
        let name = vm.to_string(&name)?;
        let spellings =
            [name.clone(), Str::concatenate(&[b"\0", &class.name, b"\0", &name]), Str::concatenate(&[b"\0*\0", &name])];
        let is_typed = |key: &Str| {
            class.members().slots.iter().any(|slot| slot.declared_type.is_some() && slot.mangled_name() == *key)
        };
        match spellings.iter().find_map(|key| Some((key, properties.position(key)?))) {
            Some((key, _)) if chosen.contains(key) => {
                builtin_warning!(vm, "\"{name}\" is returned from __sleep() multiple times")?
            }
            Some((key, position)) => chosen.insert_new(key.into(), properties.element_at(position)),
            None if spellings.iter().any(is_typed) => {}
            None => builtin_warning!(vm, "\"{name}\" returned as member variable from __sleep() but does not exist")?,
        }
    }
    Ok(Some(chosen))
}
