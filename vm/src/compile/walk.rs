//! Visiting the expressions of a function, without entering the functions and classes that are nested in it.

use spoor_syntax::ast::{Arguments, Block, Body, ClassRef, Expr, ExprKind, Stmt, StmtKind};

/// Yields each expression before its operands, in source order. It does not recurse, since chains can be long.
pub(super) struct Walk<'a> {
    pending: Vec<Node<'a>>,
}

enum Node<'a> {
    Expression(&'a Expr<'a>),
    Statement(&'a Stmt<'a>),
}

impl<'a> Walk<'a> {
    pub fn new(body: Body<'a>) -> Walk<'a> {
        let mut walk = Walk { pending: Vec::new() };
        walk.enter(body);
        walk
    }

    /// Makes a body the next thing to visit.
    pub fn enter(&mut self, body: Body<'a>) {
        match body {
            Body::Absent => {}
            Body::Block(block) => self.pending.extend(block.iter().rev().map(Node::Statement)),
            Body::Expression(expression) => self.add([expression]),
        }
    }

    fn add(&mut self, expressions: impl IntoIterator<Item = &'a Expr<'a>>) {
        self.pending.extend(expressions.into_iter().map(Node::Expression));
    }

    fn add_block(&mut self, block: Block<'a>) {
        self.pending.extend(block.iter().map(Node::Statement));
    }

    fn add_operands(&mut self, expression: &'a Expr<'a>) {
        use ExprKind::*;
        let dynamic = |class: &'a ClassRef<'a>| match *class {
            ClassRef::Named(_) => None,
            ClassRef::Dynamic(class) => Some(class),
        };
        let values = |arguments: &'a Arguments<'a>| arguments.list.iter().map(|argument| argument.value);
        match expression.kind {
            Int(_) | Float(_) | String(_) | Constant(_) | MagicConstant(_) | Variable(_) | Closure(_) => {}
            Interpolated(parts) | ShellExec(parts) | Isset(parts) => self.add(parts),
            Array { items, .. } => {
                self.add(items.iter().flatten().flat_map(|item| [Some(item.value), item.key]).flatten());
            }
            VariableVariable(operand)
            | DollarBrace(operand)
            | Unary { operand, .. }
            | Cast { operand, .. }
            | Silence(operand)
            | IncDec { target: operand, .. }
            | Empty(operand)
            | Include { operand, .. }
            | Print(operand)
            | Throw(operand)
            | YieldFrom(operand) => self.add([operand]),
            Property { object: left, name: right, .. }
            | Binary { left, right, .. }
            | Logical { left, right, .. }
            | Coalesce { left, right }
            | Pipe { value: left, callee: right }
            | Assign { target: left, value: right }
            | AssignReference { target: left, source: right }
            | AssignOp { target: left, value: right, .. }
            | AssignCoalesce { target: left, value: right } => self.add([left, right]),
            Index { base, index } => self.add([base].into_iter().chain(index)),
            StaticProperty { class, name } | ClassConstant { class, name } => {
                self.add(dynamic(class).into_iter().chain([name]));
            }
            ClassName(class) => self.add(dynamic(class)),
            Call { arguments, .. } | NewAnonymous { arguments, .. } => self.add(values(arguments)),
            DynamicCall { callee, arguments } => self.add([callee].into_iter().chain(values(arguments))),
            MethodCall { object, name, arguments, .. } => self.add([object, name].into_iter().chain(values(arguments))),
            StaticCall { class, name, arguments } => {
                self.add(dynamic(class).into_iter().chain([name]).chain(values(arguments)));
            }
            New { class, arguments } => self.add(dynamic(class).into_iter().chain(values(arguments))),
            Ternary { condition, then, otherwise } => self.add([condition].into_iter().chain(then).chain([otherwise])),
            Instanceof { value, class } => self.add([value].into_iter().chain(dynamic(class))),
            Yield { key, value } => self.add(value.into_iter().chain(key)),
            Match { subject, arms } => {
                self.add([subject]);
                self.add(arms.iter().flat_map(|arm| arm.conditions.iter().chain([arm.result])));
            }
        }
    }

    fn add_parts(&mut self, statement: &'a Stmt<'a>) {
        use StmtKind::*;
        match statement.kind {
            Empty | Goto(_) | Label(_) | Function(_) | Class(_) | Const { .. } | Use(_) | HaltCompiler { .. } => {}
            Expression(expression) => self.add([expression]),
            Echo(expressions) | Global(expressions) | Unset(expressions) => self.add(expressions),
            Break(operand) | Continue(operand) | Return(operand) => self.add(operand),
            Static(variables) => self.add(variables.iter().filter_map(|variable| variable.initializer)),
            Block(block) => self.add_block(block),
            Namespace { body, .. } | Declare { body, .. } => self.add_block(body.unwrap_or_default()),
            If { arms, otherwise } => {
                for arm in arms {
                    self.add([arm.condition]);
                    self.add_block(arm.body);
                }
                self.add_block(otherwise.unwrap_or_default());
            }
            While { condition, body } | DoWhile { body, condition } => {
                self.add([condition]);
                self.add_block(body);
            }
            For(head) => {
                self.add([head.initializers, head.conditions, head.steps].into_iter().flatten());
                self.add_block(head.body);
            }
            Foreach(head) => {
                self.add([head.subject, head.value.target].into_iter().chain(head.key.map(|key| key.target)));
                self.add_block(head.body);
            }
            Switch { subject, cases } => {
                self.add([subject]);
                for case in cases {
                    self.add(case.value);
                    self.add_block(case.body);
                }
            }
            Try(attempt) => {
                self.add_block(attempt.body);
                attempt.catches.iter().for_each(|catch| self.add_block(catch.body));
                self.add_block(attempt.finally.unwrap_or_default());
            }
        }
    }
}

impl<'a> Iterator for Walk<'a> {
    type Item = &'a Expr<'a>;

    fn next(&mut self) -> Option<&'a Expr<'a>> {
        loop {
            let node = self.pending.pop()?;
            let first_child = self.pending.len();
            match node {
                Node::Expression(expression) => self.add_operands(expression),
                Node::Statement(statement) => self.add_parts(statement),
            }
            self.pending[first_child..].reverse();
            if let Node::Expression(expression) = node {
                return Some(expression);
            }
        }
    }
}
