//! What the engine needs to know of a class without a look-up: its flags and its magic methods.

use super::link::Linker;
use super::{ArrayAccessMethods, IteratorMethods, Magic};
use crate::{ClassFlags, FunctionFlags};

const INHERITED: ClassFlags = ClassFlags::ALLOWS_DYNAMIC_PROPERTIES
    .union(ClassFlags::FORBIDS_DYNAMIC_PROPERTIES)
    .union(ClassFlags::NOT_CLONEABLE)
    .union(ClassFlags::NOT_SERIALIZABLE)
    .union(ClassFlags::HAS_HOOKS);

const ITERATOR_METHODS: [&str; 5] = ["rewind", "valid", "current", "key", "next"];

impl Linker<'_> {
    pub fn settle_magic(&mut self) {
        self.members.magic = self.magic();
        let class = self.class;
        let mut flags =
            class.flags.get() | class.parent.map(|parent| parent.flags.get() & INHERITED).unwrap_or_default();
        flags.set(ClassFlags::HAS_DESTRUCTOR, self.members.magic.destructor.is_some());
        flags.set(ClassFlags::THROWABLE, self.implements("Throwable"));
        flags.set(ClassFlags::TRAVERSABLE, self.implements("Traversable"));
        flags.set(ClassFlags::CLOSURE, class.name == *"Closure");
        flags.set(ClassFlags::GENERATOR, class.name == *"Generator");
        if self.members.properties.values().any(|property| property.get_hook.or(property.set_hook).is_some()) {
            flags |= ClassFlags::HAS_HOOKS;
        }
        class.flags.set(flags);
        self.vm.life.has_destructors |= flags.contains(ClassFlags::HAS_DESTRUCTOR) || class.name == *"Fiber";
    }

    fn magic(&self) -> Magic {
        let mut magic = Magic::default();
        for (name, &method) in &self.members.methods {
            let slot = match name.strip_prefix(b"__").unwrap_or_default() {
                b"construct" => &mut magic.constructor,
                b"destruct" => &mut magic.destructor,
                b"clone" => &mut magic.clone,
                b"get" => &mut magic.get,
                b"set" => &mut magic.set,
                b"isset" => &mut magic.isset,
                b"unset" => &mut magic.unset,
                b"call" => &mut magic.call,
                b"callstatic" => &mut magic.call_static,
                b"invoke" => &mut magic.invoke,
                b"tostring" => &mut magic.to_string,
                _ => continue,
            };
            *slot = Some(method);
        }
        let method = |name: &str| self.members.methods.get(name.as_bytes()).copied();
        // The hooks that `symbols::embedded` lists. Each gives way when a program overrides what it stands in for.
        let is_builtin = |name: &&str| method(name).is_some_and(|method| method.is(FunctionFlags::INTERNAL));
        let hook = |name: &str, replaced: &[&str]| method(name).filter(|_| replaced.iter().all(is_builtin));
        let array_access = || {
            Some(ArrayAccessMethods {
                get: method("offsetget")?,
                place: hook("\0offsetreference", &["offsetget"]).or(method("offsetget"))?,
                set: method("offsetset")?,
                exists: hook("\0offsetisset", &["offsetexists"]).or(method("offsetexists"))?,
                unset: hook("\0offsetremove", &["offsetunset"]).or(method("offsetunset"))?,
            })
        };
        let iterator = || {
            Some(IteratorMethods {
                rewind: method("rewind")?,
                valid: method("valid")?,
                current: method("current")?,
                current_reference: hook("\0currentreference", &["current"]),
                key: method("key")?,
                next: method("next")?,
                are_builtin: ITERATOR_METHODS.iter().all(is_builtin),
            })
        };
        let own_iterator = || hook("\0newcursor", &ITERATOR_METHODS);
        Magic {
            call: magic.call.or_else(|| method("\0forward")),
            has_elements_as_properties: method("\0haselementsasproperties"),
            count: self.implements("Countable").then(|| method("count")).flatten(),
            get_iterator: if self.implements("IteratorAggregate") { method("getiterator") } else { own_iterator() },
            array_access: self.implements("ArrayAccess").then(array_access).flatten(),
            iterator: self.implements("Iterator").then(iterator).flatten(),
            ..magic
        }
    }
}
