//! A tree as source text, the way PHP shows one in `assert()` messages and in reflection.
//!
//! PHP's text is for people, and does not always parse back to the same tree: it leaves out the parentheses of
//! `(!$a) instanceof B`, for one. Programs compare these messages, so ours has the same gaps.

mod chain;
mod declaration;
mod expression;
mod scalar;
mod statement;

use crate::ast::{Expr, Name, NameForm};
use chain::Priority;

/// The expression as PHP prints it. Floats have 14 digits, as with PHP's default `precision`.
pub fn print_expression(expression: &Expr<'_>) -> Vec<u8> {
    let mut printer = Printer { output: Vec::new(), indentation: 0 };
    printer.expression(expression);
    printer.output
}

struct Printer {
    output: Vec<u8>,
    indentation: usize,
}

impl Printer {
    fn write(&mut self, text: impl AsRef<[u8]>) {
        self.output.extend_from_slice(text.as_ref());
    }

    fn write_if(&mut self, condition: bool, text: &str) {
        if condition {
            self.write(text);
        }
    }

    fn indent(&mut self) {
        self.output.resize(self.output.len() + 4 * self.indentation, b' ');
    }

    /// Writes braces, with the lines of `content` one level deeper between them.
    fn braces(&mut self, content: impl FnOnce(&mut Self)) {
        self.write(" {\n");
        self.indentation += 1;
        content(self);
        self.indentation -= 1;
        self.indent();
        self.write("}");
    }

    fn join<T>(&mut self, items: &[T], separator: &str, mut item: impl FnMut(&mut Self, &T)) {
        for (index, each) in items.iter().enumerate() {
            self.write_if(index > 0, separator);
            item(self, each);
        }
    }

    fn expression(&mut self, expression: &Expr<'_>) {
        self.operand(expression, Priority::NONE);
    }

    fn expressions(&mut self, expressions: &[Expr<'_>]) {
        self.join(expressions, ", ", Self::expression);
    }

    /// Writes `prefix` and the expression, if there is one.
    fn optional(&mut self, prefix: &str, expression: Option<&Expr<'_>>) {
        if let Some(expression) = expression {
            self.write(prefix);
            self.expression(expression);
        }
    }

    fn variable(&mut self, name: &[u8]) {
        self.write("$");
        self.write(name);
    }

    fn name(&mut self, name: &Name<'_>) {
        self.write_if(name.form == NameForm::FullyQualified, "\\");
        self.write_if(name.form == NameForm::Relative, "namespace\\");
        self.write(name.text);
    }

    /// In the places that hold a list of classes, PHP prints names without their prefix.
    fn bare_names(&mut self, names: &[Name<'_>], separator: &str) {
        self.join(names, separator, |printer, name| printer.write(name.text));
    }
}
