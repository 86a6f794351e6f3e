//! The statements in a closure's body.

use super::Printer;
use crate::ast::{Block, Case, Expr, For, Foreach, ForeachTarget, IfArm, Stmt, StmtKind, Try};

impl Printer {
    pub(super) fn block(&mut self, block: Block<'_>) {
        self.braces(|printer| printer.statements(block));
    }

    fn statements(&mut self, block: Block<'_>) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    pub(super) fn line(&mut self, ending: &str, content: impl FnOnce(&mut Self)) {
        self.indent();
        content(self);
        self.write(ending);
    }

    fn simple(&mut self, keyword: &str, operand: Option<&Expr<'_>>) {
        self.line(";\n", |printer| {
            printer.write(keyword);
            printer.optional(" ", operand);
        });
    }

    fn statement(&mut self, statement: &Stmt<'_>) {
        match statement.kind {
            StmtKind::Block(block) => self.statements(block),
            StmtKind::Expression(expression) => self.line(";\n", |printer| printer.expression(expression)),
            StmtKind::Echo(operands) => operands.iter().for_each(|operand| self.simple("echo", Some(operand))),
            StmtKind::Global(operands) => operands.iter().for_each(|operand| self.simple("global", Some(operand))),
            StmtKind::Break(depth) => self.simple("break", depth),
            StmtKind::Continue(depth) => self.simple("continue", depth),
            StmtKind::Return(value) => self.simple("return", value),
            StmtKind::Goto(label) => self.line(";\n", |printer| printer.write([b"goto ", label].concat())),
            StmtKind::Label(label) => self.line(":\n", |printer| printer.write(label)),
            StmtKind::Unset(targets) => {
                targets.iter().for_each(|target| self.line(";\n", |printer| printer.construct("unset", target)));
            }
            StmtKind::Static(variables) => variables.iter().for_each(|variable| {
                self.line(";\n", |printer| {
                    printer.write("static ");
                    printer.variable(variable.name);
                    printer.optional(" = ", variable.initializer);
                });
            }),
            StmtKind::If { arms, otherwise } => self.line("\n", |printer| printer.if_statement(arms, otherwise)),
            StmtKind::While { condition, body } => self.line("\n", |printer| {
                printer.construct("while ", condition);
                printer.block(body);
            }),
            StmtKind::DoWhile { body, condition } => self.line(";\n", |printer| {
                printer.write("do");
                printer.block(body);
                printer.construct(" while ", condition);
            }),
            StmtKind::For(header) => self.line("\n", |printer| printer.for_statement(header)),
            StmtKind::Foreach(header) => self.line("\n", |printer| printer.foreach_statement(header)),
            StmtKind::Switch { subject, cases } => self.line("\n", |printer| {
                printer.construct("switch ", subject);
                printer.braces(|printer| cases.iter().for_each(|case| printer.case(case)));
            }),
            StmtKind::Try(parts) => self.line("\n", |printer| printer.try_statement(parts)),
            StmtKind::Declare { directives, body } => self.line("\n", |printer| {
                printer.write("declare(");
                printer.constants(directives);
                printer.write(")");
                match body {
                    Some(body) => printer.block(body),
                    None => printer.write(";"),
                }
            }),
            StmtKind::Function(function) => self.line("\n\n", |printer| printer.function(function)),
            StmtKind::Class(class) => self.line("\n\n", |printer| printer.class(class)),
            StmtKind::Empty => {}
            // The grammar has these only at the top of a file, and so never within an expression.
            StmtKind::Const { .. } | StmtKind::Namespace { .. } | StmtKind::Use(_) | StmtKind::HaltCompiler { .. } => {}
        }
    }

    fn if_statement(&mut self, arms: &[IfArm<'_>], otherwise: Option<Block<'_>>) {
        for (index, arm) in arms.iter().enumerate() {
            let keyword = match index {
                0 => "if ",
                _ if arm.nested => " else if ",
                _ => " elseif ",
            };
            self.construct(keyword, arm.condition);
            self.block(arm.body);
        }
        if let Some(body) = otherwise {
            self.write(" else");
            self.block(body);
        }
    }

    fn for_statement(&mut self, header: &For<'_>) {
        self.write("for (");
        self.expressions(header.initializers);
        for expressions in [header.conditions, header.steps] {
            self.write(if expressions.is_empty() { ";" } else { "; " });
            self.expressions(expressions);
        }
        self.write(")");
        self.block(header.body);
    }

    fn foreach_statement(&mut self, header: &Foreach<'_>) {
        self.write("foreach (");
        self.expression(header.subject);
        self.write(" as ");
        if let Some(key) = header.key {
            self.foreach_target(key);
            self.write(" => ");
        }
        self.foreach_target(header.value);
        self.write(")");
        self.block(header.body);
    }

    fn foreach_target(&mut self, target: ForeachTarget<'_>) {
        self.write_if(target.by_reference, "&");
        self.expression(target.target);
    }

    fn case(&mut self, case: &Case<'_>) {
        self.line(":\n", |printer| {
            printer.write_if(case.value.is_none(), "default");
            printer.optional("case ", case.value);
        });
        self.indentation += 1;
        self.statements(case.body);
        self.indentation -= 1;
    }

    fn try_statement(&mut self, parts: &Try<'_>) {
        self.write("try");
        self.block(parts.body);
        for catch in parts.catches {
            self.write(" catch (");
            self.bare_names(catch.classes, "|");
            if let Some(name) = catch.variable {
                self.write(" ");
                self.variable(name);
            }
            self.write(")");
            self.block(catch.body);
        }
        if let Some(body) = parts.finally {
            self.write(" finally");
            self.block(body);
        }
    }
}
