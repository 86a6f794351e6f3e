//! Expressions.

use super::Printer;
use super::chain::{Priority, chain, take_literal};
use crate::ast::{
    Arguments, ArrayItem, CastType, ClassRef, Expr, ExprKind, IncDec, IncludeKind, LogicalOp, MagicConstant, MatchArm,
    UnaryOp,
};
use crate::lexer::is_label;

impl Printer {
    pub(super) fn operand(&mut self, expression: &Expr<'_>, required: Priority) {
        let mut chain = chain(expression, required);
        let mut rest = chain.clone();
        let joined = take_literal(&mut rest).filter(|_| rest.len() + 1 < chain.len());
        if joined.is_some() {
            chain = rest;
        }
        chain.iter().for_each(|&(.., parenthesized)| self.write_if(parenthesized, "("));
        if let Some(text) = joined {
            self.string(&text);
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
