//! Working out expressions while compiling.

use spoor_syntax::ast::{self, BinaryOp, ClassRef, ExprKind, LogicalOp, MagicConstant, NameForm, UnaryOp};

use super::{Unit, reject};
use crate::symbols::{HALT_OFFSET, special_constant};
use crate::{Array, ClassKind, Fetch, Initializer, KeyRef, KeyUse, Result, Str, Value, Vm};

/// How far down a chain of left operands we look. Every link of a chain is tried, which must not be quadratic.
const MAX_CHAIN: u32 = 48;

impl Unit<'_> {
    /// The value of a literal, a magic constant, a builtin constant, `Name::class`, an earlier `self::NAME`, or of
    /// operators and arrays on such that raise nothing. Strings are interned.
    pub fn fold(&mut self, expression: &ast::Expr<'_>) -> Option<Value> {
        self.fold_link(expression, 0)
    }

    fn fold_link(&mut self, expression: &ast::Expr<'_>, depth: u32) -> Option<Value> {
        if depth > MAX_CHAIN {
            return None;
        }
        match expression.kind {
            ExprKind::Int(int) => Some(int.into()),
            ExprKind::Float(float) => Some(float.into()),
            ExprKind::String(text) => Some(Str::intern(text).into()),
            ExprKind::Array { items, style } if style != ast::ArrayStyle::List => self.fold_array(items),
            ExprKind::Constant(name) => self.fold_constant(&name),
            ExprKind::MagicConstant(constant) => self.magic_constant(constant, expression.line),
            ExprKind::ClassName(ClassRef::Named(name)) => self.known_class(name).map(Value::from),
            ExprKind::ClassName(&ClassRef::Dynamic(&ast::Expr { kind: ExprKind::String(name), .. })) => {
                Some(Str::intern(crate::symbols::unrooted(name)).into())
            }
            ExprKind::ClassConstant { class: ClassRef::Named(class), name } => self.fold_own_constant(class, name),
            ExprKind::Unary { op, operand } => {
                let operand = self.fold(operand)?;
                self.attempt(|vm| match op {
                    UnaryOp::Plus => vm.binary(BinaryOp::Multiply, &operand, &1.into()),
                    UnaryOp::Minus => vm.binary(BinaryOp::Multiply, &operand, &(-1).into()),
                    UnaryOp::Not => Ok((!vm.to_condition(&operand)?).into()),
                    UnaryOp::BitNot => vm.bit_not(&operand),
                })
            }
            ExprKind::Binary { op, left, right } => {
                let (left, right) = (self.fold_link(left, depth + 1)?, self.fold(right)?);
                // How a float is spelled depends on a setting.
                if op == BinaryOp::Concat && (left.as_float().is_some() || right.as_float().is_some()) {
                    return None;
                }
                self.attempt(|vm| vm.binary(op, &left, &right))
            }
            ExprKind::Logical { op, left, right } => {
                let left = self.fold_condition(left, depth + 1)?;
                if left == (op == LogicalOp::Or) {
                    return self.can_skip(right, depth).then(|| left.into());
                }
                self.fold_condition(right, 0).map(Value::from)
            }
            ExprKind::Coalesce { left, right } => match self.fold_link(left, depth + 1)? {
                left if left.is_null() => self.fold_link(right, depth + 1),
                left => self.can_skip(right, depth).then_some(left),
            },
            // A ternary as a condition may be an error, which the body compiler reports.
            ExprKind::Ternary { condition, then, otherwise }
                if condition.parenthesized || !matches!(condition.kind, ExprKind::Ternary { .. }) =>
            {
                let then = then.unwrap_or(condition);
                let (taken, skipped) =
                    if self.fold_condition(condition, depth + 1)? { (then, otherwise) } else { (otherwise, then) };
                if self.can_skip(skipped, depth) { self.fold_link(taken, depth + 1) } else { None }
            }
            ExprKind::Index { base, index: Some(index) } => {
                let (base, index) = (self.fold_link(base, depth + 1)?, self.fold(index)?);
                self.attempt(|vm| vm.read_element(&base, &index, Fetch::Read))
            }
            _ => None,
        }
    }

    /// An operand that is never evaluated may still hold a compile error, except in a constant expression.
    fn can_skip(&mut self, operand: &ast::Expr<'_>, depth: u32) -> bool {
        self.in_constant_expression || self.fold_link(operand, depth + 1).is_some()
    }

    fn fold_condition(&mut self, expression: &ast::Expr<'_>, depth: u32) -> Option<bool> {
        let value = self.fold_link(expression, depth)?;
        self.vm.without_effects(|vm| vm.to_condition(&value))
    }

    fn attempt(&mut self, operation: impl FnOnce(&mut Vm) -> Result<Value>) -> Option<Value> {
        let value = self.vm.without_effects(operation)?;
        Some(value.as_string().map(Str::intern).map_or(value, Value::from))
    }

    fn fold_array(&mut self, items: &[Option<ast::ArrayItem<'_>>]) -> Option<Value> {
        let mut array = Array::new();
        for item in items {
            let item = item.as_ref().filter(|item| !item.by_reference)?;
            let value = self.fold(item.value)?;
            if item.spread {
                for (key, value) in value.as_array()?.iter() {
                    match key {
                        KeyRef::Int(_) => array.push(value).then_some(())?,
                        KeyRef::String(_) => drop(array.insert(key, value)),
                    }
                }
            } else if let Some(key) = item.key {
                let key = self.fold(key)?;
                array.insert(&self.vm.without_effects(|vm| vm.to_key(&key, KeyUse::Access))?, value);
            } else {
                array.push(value).then_some(())?;
            }
        }
        Some(array.into())
    }

    /// Reports why a literal of nothing but constants did not fold, where PHP makes that a compile error.
    pub(super) fn check_array_literal(&mut self, items: &[Option<ast::ArrayItem<'_>>], line: u32) -> Result {
        let items = items.iter().flatten();
        let is_array = |key: &ast::Expr<'_>| matches!(key.kind, ExprKind::Array { .. });
        if !items.clone().any(|item| item.spread || item.key.is_some_and(is_array))
            || items
                .clone()
                .flat_map(|item| [item.key, Some(item.value)])
                .flatten()
                .any(|part| self.fold(part).is_none())
        {
            return Ok(());
        }
        for item in items {
            if item.key.is_some_and(is_array) {
                return reject!(self, line, "Illegal offset type");
            }
            if let Some(value) = self.fold(item.value).filter(|value| item.spread && value.as_array().is_none()) {
                return reject!(
                    self,
                    line,
                    "Only arrays and Traversables can be unpacked, {} given",
                    value.value_name()
                );
            }
        }
        Ok(())
    }

    fn fold_constant(&mut self, name: &ast::Name<'_>) -> Option<Value> {
        if name.form != NameForm::Relative
            && let Some(value) = special_constant(name.text)
        {
            return Some(value);
        }
        let resolved = self.constant_name(name);
        if resolved.fallback.as_ref().unwrap_or(&resolved.name) == HALT_OFFSET {
            return self.vm.symbols.halt_offsets.get(&self.file).map(|&offset| offset.into());
        }
        if let Some(value) = special_constant(&resolved.name) {
            return Some(value);
        }
        if self.keep_constants {
            return None;
        }
        self.early_constants.get(&resolved.name).cloned().or_else(|| self.vm.foldable_constant(&resolved.name))
    }

    fn fold_own_constant(&self, class: &ast::Name<'_>, name: &ast::Expr<'_>) -> Option<Value> {
        let own = self.class.as_ref().filter(|own| !self.keep_constants && own.kind != ClassKind::Trait)?;
        let ExprKind::String(name) = name.kind else { return None };
        let constant =
            own.constants.get(name).filter(|constant| !constant.is_case && constant.attributes.is_empty())?;
        let Some(Initializer::Value(value)) = &constant.initializer else { return None };
        // A closure can be bound to a scope that may not see the constant.
        let is_own = self.is_scope_known() && self.known_class(class)?.eq_ignore_ascii_case(&own.name);
        is_own.then(|| value.clone())
    }

    fn magic_constant(&self, constant: MagicConstant, line: u32) -> Option<Value> {
        let class = self.class.as_ref();
        let text = match constant {
            MagicConstant::Line => return Some(line.into()),
            MagicConstant::File => Some(self.file.clone()),
            MagicConstant::Dir => Some(directory_of(&self.file)),
            MagicConstant::Class if !self.is_scope_known() => return None,
            MagicConstant::Class => class.map(|class| class.name.clone()),
            MagicConstant::Trait => {
                class.filter(|class| class.kind == ClassKind::Trait).map(|class| class.name.clone())
            }
            MagicConstant::Method => self.qualified_function_name(),
            MagicConstant::Function => self.function.as_ref().map(|function| function.name.clone()),
            MagicConstant::Property => self.property.clone(),
            MagicConstant::Namespace => Some(self.names.namespace.clone()),
        };
        Some(Str::intern(text.unwrap_or_default()).into())
    }

    /// `name` or `Class::name` of the enclosing function.
    pub(super) fn qualified_function_name(&self) -> Option<Str> {
        let function = self.function.as_ref()?;
        Some(match self.class.as_ref().filter(|_| !function.is_closure) {
            Some(class) => Str::concatenate(&[&class.name, b"::", &function.name]),
            None => function.name.clone(),
        })
    }
}

fn directory_of(file: &[u8]) -> Str {
    match file.iter().rposition(|&byte| byte == b'/') {
        Some(end) => Str::new(&file[..end.max(1)]),
        None => Str::new(std::env::current_dir().unwrap_or_default().as_os_str().as_encoded_bytes()),
    }
}

impl Vm {
    /// The result of an operation, unless it would raise, throw or call back.
    pub(super) fn without_effects<T>(&mut self, operation: impl FnOnce(&mut Vm) -> Result<T>) -> Option<T> {
        let was_speculating = std::mem::replace(&mut self.machine.speculating, true);
        let outcome = operation(self);
        self.machine.speculating = was_speculating;
        outcome.ok()
    }
}
