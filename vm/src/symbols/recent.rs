//! Lookups of names that a program gives at run time, often again and again, and often in vain.
//!
//! The tables only grow, so their lengths are their versions.

use crate::memo::Memo;
use crate::{Class, Function, Str, Value, Vm};

#[derive(Default)]
pub(super) struct Recent {
    classes: Memo<Option<&'static Class>>,
    functions: Memo<Option<&'static Function>>,
    /// With the class for a version.
    methods: Memo<Option<&'static Function>>,
    function_names: Memo<bool>,
    constant_names: Memo<bool>,
    /// Those that can be read without any effect, and hold no object that should be destroyed.
    constants: Memo<Value>,
}

impl Vm {
    /// As `find_class`.
    #[inline]
    pub fn recall_class(&mut self, name: &Str) -> Option<&'static Class> {
        self.symbols.recent.classes.recall(name, self.symbols.classes.len()).unwrap_or_else(|| {
            let class = self.find_class(name);
            self.symbols.recent.classes.learn(name, self.symbols.classes.len(), class)
        })
    }

    /// Whether `recall_class` has lately found no such class, and none has been declared since.
    #[inline(always)]
    pub(crate) fn recalls_missing_class(&self, name: &Str) -> bool {
        matches!(self.symbols.recent.classes.recall(name, self.symbols.classes.len()), Some(None))
    }

    /// As `find_function`.
    #[inline]
    pub fn recall_function(&mut self, name: &Str) -> Option<&'static Function> {
        self.symbols.recent.functions.recall(name, self.symbols.functions.len()).unwrap_or_else(|| {
            let function = self.find_function(name);
            self.symbols.recent.functions.learn(name, self.symbols.functions.len(), function)
        })
    }

    /// As `Class::method`, in any case.
    #[inline]
    pub fn recall_method(&mut self, class: &'static Class, name: &Str) -> Option<&'static Function> {
        let (methods, version) = (&mut self.symbols.recent.methods, std::ptr::from_ref(class) as usize);
        methods
            .recall(name, version)
            .unwrap_or_else(|| methods.learn(name, version, class.method(&super::lowercase(name))))
    }

    /// As `has_function`.
    #[inline]
    pub fn recalls_function(&mut self, name: &Str) -> bool {
        self.symbols.recent.function_names.recall(name, self.symbols.functions.len()).unwrap_or_else(|| {
            let exists = self.has_function(name);
            self.symbols.recent.function_names.learn(name, self.symbols.functions.len(), exists)
        })
    }

    /// As `has_constant`.
    #[inline]
    pub fn recalls_constant(&mut self, name: &Str) -> bool {
        self.symbols.recent.constant_names.recall(name, self.symbols.constants.len()).unwrap_or_else(|| {
            let exists = self.has_constant(name);
            self.symbols.recent.constant_names.learn(name, self.symbols.constants.len(), exists)
        })
    }

    /// As `constant`.
    #[inline]
    pub fn recall_constant(&mut self, name: &Str) -> crate::Result<Option<Value>> {
        if let Some(value) = self.symbols.recent.constants.recall(name, 0) {
            return Ok(Some(value));
        }
        Ok(self.constant(name)?.map(|(value, is_lasting)| {
            match is_lasting && value.as_object().is_none() && value.as_array().is_none() {
                true => self.symbols.recent.constants.learn(name, 0, value),
                false => value,
            }
        }))
    }
}
