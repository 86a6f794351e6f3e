//! Expressions.

use super::Printer;
use crate::ast::{
    Arguments, ArrayItem, BinaryOp, CastType, ClassRef, Expr, ExprKind, IncDec, IncludeKind, LogicalOp, MagicConstant,
    MatchArm, UnaryOp,
};
use crate::lexer::is_label;

/// How tightly an operator binds, or how tightly an operand must bind to need no parentheses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Priority(u8);

impl Priority {
    pub(super) const NONE: Self = Self(0);
    const XOR: Self = Self(2);
    const PRINT: Self = Self(4);
    const YIELD: Self = Self(6);
    const ARRAY_ITEM: Self = Self(8);
    const YIELD_FROM: Self = Self(10);
    const ASSIGNMENT: Self = Self(12);
    const TERNARY: Self = Self(14);
    const COALESCE: Self = Self(16);
    const OR: Self = Self(18);
    const AND: Self = Self(20);
    const BIT_OR: Self = Self(22);
    const BIT_XOR: Self = Self(24);
    const BIT_AND: Self = Self(26);
    const EQUALITY: Self = Self(28);
    const COMPARISON: Self = Self(30);
    const PIPE: Self = Self(32);
    const CONCAT: Self = Self(34);
    const SHIFT: Self = Self(36);
    const SUM: Self = Self(38);
    const PRODUCT: Self = Self(40);
    const UNARY: Self = Self(42);
    const POWER: Self = Self(44);
    const INDEX: Self = Self(46);
    const ATOM: Self = Self(48);

    fn tighter(self) -> Self {
        Self(self.0 + 1)
    }

    fn of(expression: &Expr<'_>) -> Self {
        match expression.kind {
            ExprKind::Binary { op, .. } => Self::of_binary(op),
            ExprKind::Logical { op: LogicalOp::Or, .. } => Self::OR,
            ExprKind::Logical { op: LogicalOp::And, .. } | ExprKind::Isset([_, _, ..]) => Self::AND,
            ExprKind::Coalesce { .. } => Self::COALESCE,
            ExprKind::Pipe { .. } => Self::PIPE,
            ExprKind::Ternary { .. } => Self::TERNARY,
            ExprKind::Assign { .. }
            | ExprKind::AssignReference { .. }
            | ExprKind::AssignOp { .. }
            | ExprKind::AssignCoalesce { .. } => Self::ASSIGNMENT,
            ExprKind::Unary { .. } | ExprKind::Cast { .. } | ExprKind::Silence(_) | ExprKind::IncDec { .. } => {
                Self::UNARY
            }
            ExprKind::Print(_) => Self::PRINT,
            ExprKind::Yield { .. } => Self::YIELD,
            ExprKind::YieldFrom(_) => Self::YIELD_FROM,
            _ => Self::ATOM,
        }
    }

    fn of_binary(op: BinaryOp) -> Self {
        use BinaryOp::*;
        match op {
            LogicalXor => Self::XOR,
            BitOr => Self::BIT_OR,
            BitXor => Self::BIT_XOR,
            BitAnd => Self::BIT_AND,
            Equal | NotEqual | Identical | NotIdentical => Self::EQUALITY,
            Less | LessOrEqual | Greater | GreaterOrEqual | Spaceship => Self::COMPARISON,
            Concat => Self::CONCAT,
            ShiftLeft | ShiftRight => Self::SHIFT,
            Add | Subtract => Self::SUM,
            Multiply | Divide | Modulo => Self::PRODUCT,
            Power => Self::POWER,
        }
    }

    /// What an infix operator of this priority asks of its left and right operands.
    fn operands(self) -> (Self, Self) {
        match self {
            Self::POWER | Self::COALESCE | Self::ASSIGNMENT => (self.tighter(), self),
            Self::EQUALITY | Self::COMPARISON => (self.tighter(), self.tighter()),
            _ => (self, self.tighter()),
        }
    }
}

/// The operand that an expression's text starts with, and how tightly it must bind.
fn leading_operand<'a>(expression: &Expr<'a>) -> Option<(&'a Expr<'a>, Priority)> {
    match expression.kind {
        ExprKind::Binary { left, .. }
        | ExprKind::Logical { left, .. }
        | ExprKind::Coalesce { left, .. }
        | ExprKind::Pipe { value: left, .. }
        | ExprKind::Ternary { condition: left, .. }
        | ExprKind::Assign { target: left, .. }
        | ExprKind::AssignReference { target: left, .. }
        | ExprKind::AssignOp { target: left, .. }
        | ExprKind::AssignCoalesce { target: left, .. } => Some((left, Priority::of(expression).operands().0)),
        ExprKind::Index { base, .. }
        | ExprKind::IncDec { op: IncDec::PostIncrement | IncDec::PostDecrement, target: base } => {
            Some((base, Priority::INDEX))
        }
        ExprKind::Property { object, .. }
        | ExprKind::MethodCall { object, .. }
        | ExprKind::Instanceof { value: object, .. }
        | ExprKind::DollarBrace(object) => Some((object, Priority::NONE)),
        ExprKind::DynamicCall { callee: callee @ Expr { kind: ExprKind::Closure(_), .. }, .. } => {
            Some((callee, Priority::ATOM.tighter()))
        }
        ExprKind::DynamicCall { callee: named, .. }
        | ExprKind::StaticProperty { class: &ClassRef::Dynamic(named), .. }
        | ExprKind::ClassConstant { class: &ClassRef::Dynamic(named), .. }
        | ExprKind::ClassName(&ClassRef::Dynamic(named))
        | ExprKind::StaticCall { class: &ClassRef::Dynamic(named), .. } => {
            (!matches!(named.kind, ExprKind::String(_))).then_some((named, Priority::NONE))
        }
        _ => None,
    }
}

impl Printer {
    /// Walks down leading operands with a loop, since a chain of them can be of any length.
    pub(super) fn operand(&mut self, expression: &Expr<'_>, required: Priority) {
        let mut chain = Vec::new();
        let mut next = Some((expression, required));
        while let Some((link, required)) = next {
            let is_arrow_function = matches!(link.kind, ExprKind::Closure(closure) if closure.function.is_short());
            let parenthesized = required > Priority::of(link) || (is_arrow_function && link.parenthesized);
            self.write_if(parenthesized, "(");
            chain.push((link, required, parenthesized));
            next = leading_operand(link);
        }
        for (link, required, parenthesized) in chain.into_iter().rev() {
            self.after_leading_operand(link, required);
            self.write_if(parenthesized, ")");
        }
    }

    fn after_leading_operand(&mut self, expression: &Expr<'_>, required: Priority) {
        let priority = Priority::of(expression);
        match expression.kind {
            ExprKind::Int(value) => self.write(value.to_string()),
            ExprKind::Float(value) => self.float(value),
            ExprKind::String(text) => self.string(text),
            ExprKind::Interpolated(parts) => self.interpolated(parts, b'"'),
            ExprKind::ShellExec(parts) => self.interpolated(parts, b'`'),
            ExprKind::Array { items, .. } => self.array(items),
            ExprKind::Constant(name) => self.name(&name),
            ExprKind::MagicConstant(constant) => self.write(magic_constant(constant)),
            ExprKind::Variable(name) => self.dollar(&Expr { kind: ExprKind::String(name), ..*expression }),
            ExprKind::VariableVariable(name) => self.dollar(name),
            ExprKind::DollarBrace(_) => {}
            ExprKind::Index { index, .. } => {
                self.write("[");
                self.optional("", index);
                self.write("]");
            }
            ExprKind::Property { name, nullsafe, .. } => self.member(nullsafe, name),
            ExprKind::MethodCall { name, arguments, nullsafe, .. } => {
                self.member(nullsafe, name);
                self.arguments(arguments);
            }
            ExprKind::StaticProperty { class, name } => {
                self.scope(class);
                self.dollar(name);
            }
            ExprKind::ClassConstant { class, name } => {
                self.scope(class);
                self.unquoted(name);
            }
            ExprKind::ClassName(class) => {
                self.scope(class);
                self.write("class");
            }
            ExprKind::StaticCall { class, name, arguments } => {
                self.scope(class);
                self.member_name(name);
                self.arguments(arguments);
            }
            ExprKind::Call { name, arguments } => {
                self.name(name);
                self.arguments(arguments);
            }
            ExprKind::DynamicCall { callee, arguments } => {
                self.string_as_name(callee);
                self.arguments(arguments);
            }
            ExprKind::New { class, arguments } => {
                self.write("new ");
                self.class_reference(class);
                self.arguments(arguments);
            }
            ExprKind::NewAnonymous { class, arguments } => self.anonymous_class(class, arguments),
            ExprKind::Closure(closure) => self.closure(closure),
            ExprKind::Instanceof { class, .. } => {
                self.write(" instanceof ");
                self.class_reference(class);
            }

            ExprKind::Binary { op, right, .. } => self.infix(op.symbol(), priority, right),
            ExprKind::Logical { op: LogicalOp::And, right, .. } => self.infix("&&", priority, right),
            ExprKind::Logical { op: LogicalOp::Or, right, .. } => self.infix("||", priority, right),
            ExprKind::Coalesce { right, .. } => self.infix("??", priority, right),
            ExprKind::Pipe { callee, .. } => self.infix("|>", priority, callee),
            ExprKind::Ternary { then: None, otherwise, .. } => self.infix("?:", priority, otherwise),
            ExprKind::Ternary { then: Some(then), otherwise, .. } => {
                self.infix("?", priority, then);
                self.infix(":", priority, otherwise);
            }
            ExprKind::Assign { value, .. } => self.infix("=", priority, value),
            ExprKind::AssignReference { source, .. } => self.infix("=&", priority, source),
            ExprKind::AssignOp { op, value, .. } => self.infix(&format!("{}=", op.symbol()), priority, value),
            ExprKind::AssignCoalesce { value, .. } => self.infix("??=", priority, value),

            ExprKind::IncDec { op: IncDec::PostIncrement, .. } => self.write("++"),
            ExprKind::IncDec { op: IncDec::PostDecrement, .. } => self.write("--"),
            ExprKind::IncDec { op: IncDec::PreIncrement, target } => self.prefix("++", priority.tighter(), target),
            ExprKind::IncDec { op: IncDec::PreDecrement, target } => self.prefix("--", priority.tighter(), target),
            ExprKind::Unary { op, operand } => self.prefix(unary(op), priority.tighter(), operand),
            ExprKind::Cast { to: CastType::Void, operand } => self.prefix("(void)", Priority::NONE, operand),
            ExprKind::Cast { to, operand } => self.prefix(cast(to), priority.tighter(), operand),
            ExprKind::Silence(operand) => self.prefix("@", priority.tighter(), operand),
            ExprKind::Print(operand) => self.prefix("print ", priority.tighter(), operand),
            ExprKind::YieldFrom(operand) => self.prefix("yield from ", priority.tighter(), operand),
            ExprKind::Throw(operand) => self.prefix("throw ", required, operand),
            ExprKind::Yield { key, value } => {
                self.write("yield ");
                self.key(key, priority);
                if let Some(value) = value {
                    self.operand(value, priority);
                }
            }

            ExprKind::Isset(operands) => {
                self.join(operands, " && ", |printer, operand| printer.construct("isset", operand))
            }
            ExprKind::Empty(operand) => self.construct("empty", operand),
            ExprKind::Include { kind, operand } => self.construct(include(kind), operand),
            ExprKind::Match { subject, arms } => {
                self.construct("match ", subject);
                self.braces(|printer| arms.iter().for_each(|arm| printer.match_arm(arm)));
            }
        }
    }

    fn infix(&mut self, symbol: &str, priority: Priority, right: &Expr<'_>) {
        self.write(format!(" {symbol} "));
        self.operand(right, priority.operands().1);
    }

    fn prefix(&mut self, symbol: &str, required: Priority, operand: &Expr<'_>) {
        self.write(symbol);
        self.operand(operand, required);
    }

    /// `keyword(operand)`
    pub(super) fn construct(&mut self, keyword: &str, operand: &Expr<'_>) {
        self.write(keyword);
        self.prefix("(", Priority::NONE, operand);
        self.write(")");
    }

    fn key(&mut self, key: Option<&Expr<'_>>, required: Priority) {
        if let Some(key) = key {
            self.operand(key, required);
            self.write(" => ");
        }
    }

    fn array(&mut self, items: &[Option<ArrayItem<'_>>]) {
        self.write("[");
        self.join(items, ", ", |printer, item| match item {
            Some(ArrayItem { value, spread: true, .. }) => printer.prefix("...", Priority::NONE, value),
            Some(item) => {
                printer.key(item.key, Priority::ARRAY_ITEM);
                printer.prefix(if item.by_reference { "&" } else { "" }, Priority::ARRAY_ITEM, item.value);
            }
            None => {}
        });
        self.write("]");
    }

    pub(super) fn arguments(&mut self, arguments: &Arguments<'_>) {
        self.write("(");
        self.write_if(arguments.first_class_callable, "...");
        self.join(arguments.list, ", ", |printer, argument| {
            if let Some(name) = argument.name {
                printer.write(name);
                printer.write(": ");
            }
            printer.write_if(argument.spread, "...");
            printer.expression(argument.value);
        });
        self.write(")");
    }

    fn match_arm(&mut self, arm: &MatchArm<'_>) {
        self.indent();
        self.write_if(arm.conditions.is_empty(), "default");
        self.expressions(arm.conditions);
        self.prefix(" => ", Priority::NONE, arm.result);
        self.write(",\n");
    }

    fn dollar(&mut self, name: &Expr<'_>) {
        self.write("$");
        self.member_name(name);
    }

    fn member(&mut self, nullsafe: bool, name: &Expr<'_>) {
        self.write(if nullsafe { "?->" } else { "->" });
        self.member_name(name);
    }

    fn member_name(&mut self, name: &Expr<'_>) {
        let needs_braces = match name.kind {
            ExprKind::String(text) => !is_label(text),
            ExprKind::Variable(_) | ExprKind::VariableVariable(_) => false,
            _ => true,
        };
        self.write_if(needs_braces, "{");
        self.unquoted(name);
        self.write_if(needs_braces, "}");
    }

    fn unquoted(&mut self, name: &Expr<'_>) {
        match name.kind {
            ExprKind::String(text) => self.write(text),
            _ => self.expression(name),
        }
    }

    /// A string where a class or function goes is a fully qualified name. Anything else there is a leading operand.
    fn string_as_name(&mut self, named: &Expr<'_>) {
        if let ExprKind::String(text) = named.kind {
            self.write("\\");
            self.write(text);
        }
    }

    fn scope(&mut self, class: &ClassRef<'_>) {
        match class {
            ClassRef::Named(name) => self.name(name),
            ClassRef::Dynamic(named) => self.string_as_name(named),
        }
        self.write("::");
    }

    fn class_reference(&mut self, class: &ClassRef<'_>) {
        match class {
            ClassRef::Named(name) => self.name(name),
            ClassRef::Dynamic(named @ Expr { kind: ExprKind::String(_), .. }) => self.string_as_name(named),
            ClassRef::Dynamic(expression) => self.expression(expression),
        }
    }
}

fn unary(op: UnaryOp) -> &'static str {
    match op {
        UnaryOp::Plus => "+",
        UnaryOp::Minus => "-",
        UnaryOp::Not => "!",
        UnaryOp::BitNot => "~",
    }
}

fn cast(to: CastType) -> &'static str {
    match to {
        CastType::Int => "(int)",
        CastType::Float => "(float)",
        CastType::String => "(string)",
        CastType::Bool => "(bool)",
        CastType::Array => "(array)",
        CastType::Object => "(object)",
        CastType::Unset => "(unset)",
        CastType::Void => "(void)",
    }
}

fn include(kind: IncludeKind) -> &'static str {
    match kind {
        IncludeKind::Include => "include",
        IncludeKind::IncludeOnce => "include_once",
        IncludeKind::Require => "require",
        IncludeKind::RequireOnce => "require_once",
        IncludeKind::Eval => "eval",
    }
}

fn magic_constant(constant: MagicConstant) -> &'static str {
    match constant {
        MagicConstant::Line => "__LINE__",
        MagicConstant::File => "__FILE__",
        MagicConstant::Dir => "__DIR__",
        MagicConstant::Class => "__CLASS__",
        MagicConstant::Trait => "__TRAIT__",
        MagicConstant::Method => "__METHOD__",
        MagicConstant::Function => "__FUNCTION__",
        MagicConstant::Property => "__PROPERTY__",
        MagicConstant::Namespace => "__NAMESPACE__",
    }
}
