//! What `unserialize` makes of an object whose class it lacks. It can be dumped and serialized again, but not used.

use std::cell::RefCell;

use spoor_vm::prelude::*;
use spoor_vm::{FunctionFlags, Native, Purpose};

classes!("incomplete.php": "__PHP_Incomplete_Class");

const NAME_KEY: &str = "__PHP_Incomplete_Class_Name";

#[derive(Clone)]
pub struct Incomplete {
    pub class_name: Str,
    pub properties: RefCell<Array>,
}

impl Incomplete {
    pub fn object(vm: &mut Vm, class_name: Str) -> Object {
        let object = Object::new(vm.builtin_class("__PHP_Incomplete_Class"), &[]);
        object.attach(Box::new(Incomplete { class_name, properties: RefCell::default() }));
        object
    }
}

impl Native for Incomplete {
    fn trace(&self, visit: &mut dyn FnMut(&Value)) {
        let properties = Value::from(self.properties.take());
        visit(&properties);
        self.properties.replace(properties.into_array().unwrap_or_default());
    }

    fn clear(&self) {
        self.properties.take();
    }

    fn duplicate(&self, _vm: &mut Vm) -> Option<Box<dyn Native>> {
        Some(Box::new(self.clone()))
    }

    fn properties(&self, _vm: &mut Vm, _object: &Object, purpose: Purpose) -> Result<Option<Array>> {
        let name = (purpose != Purpose::Serialize).then(|| (Key::from(NAME_KEY), Value::from(&self.class_name)));
        let properties = self.properties.borrow();
        Ok(Some(name.into_iter().chain(properties.entries().map(|(key, value)| (key.to_key(), value))).collect()))
    }
}

fn complaint(object: &Object, action: &str) -> String {
    let name = object.native::<Incomplete>().map_or_else(|| "unknown".into(), |native| native.class_name.clone());
    format!(
        "The script tried to {action} on an incomplete object. Please ensure that the class definition \"{name}\" of \
         the object you are trying to operate on was loaded _before_ unserialize() gets called or provide an \
         autoloader to load the class definition"
    )
}

#[builtin(name = "__PHP_Incomplete_Class::__get", returns = "mixed")]
fn get(vm: &mut Vm, this: &Object, _name: &Str) -> Result {
    let caller = vm.frames().nth(1).map(|frame| frame.function()).filter(|caller| !caller.is(FunctionFlags::SCRIPT));
    let caller = caller.map_or_else(|| "main".into(), |caller| caller.qualified_name());
    warning!(vm, "{caller}(): {}", complaint(this, "access a property"))
}

#[builtin(name = "__PHP_Incomplete_Class::__isset")]
fn isset(vm: &mut Vm, this: &Object, name: &Str) -> Result<bool> {
    get(vm, this, name).map(|()| false)
}

#[builtin(name = "__PHP_Incomplete_Class::__set")]
fn set(vm: &mut Vm, this: &Object, _name: &Str, _value: &Value) -> Result {
    throw!(vm, Error, "{}", complaint(this, "modify a property"))
}

#[builtin(name = "__PHP_Incomplete_Class::__unset")]
fn unset(vm: &mut Vm, this: &Object, _name: &Str) -> Result {
    throw!(vm, Error, "{}", complaint(this, "modify a property"))
}

#[builtin(name = "__PHP_Incomplete_Class::__call")]
fn call(vm: &mut Vm, this: &Object, _name: &Str, _arguments: &Array) -> Result<Value> {
    throw!(vm, Error, "{}", complaint(this, "call a method"))
}
