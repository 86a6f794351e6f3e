//! Expressions.

use super::{BinaryOp, CastType, Class, Function, IncDec, LogicalOp, Name, Text, UnaryOp};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub line: u32,
    /// Parentheses leave no node, but matter to nested ternaries, arrow functions after `|>` and `(A::$b)()`.
    pub parenthesized: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExprKind<'a> {
    Int(i64),
    Float(f64),
    String(Text<'a>),
    /// A quoted string or heredoc with variables in it. The literal parts are `String`s, and never empty.
    Interpolated(&'a [Expr<'a>]),
    /// A command in backticks, with parts as in `Interpolated`.
    ShellExec(&'a [Expr<'a>]),
    /// `[..]`, `array(..)` or `list(..)`. A hole is `None`; a trailing comma leaves none.
    Array {
        items: &'a [Option<ArrayItem<'a>>],
        style: ArrayStyle,
    },
    /// Also `true`, `false` and `null`.
    Constant(Name<'a>),
    MagicConstant(MagicConstant),

    /// `$name`; also `${'name'}`, which PHP does not tell apart from it.
    Variable(Text<'a>),
    /// `$$name` or `${expression}`.
    VariableVariable(&'a Expr<'a>),
    /// `"${name}"`, `"${name[index]}"` or `"${expression}"`, which PHP's compiler deprecates. Occurs only as a part
    /// of a string, around the `Variable`, `Index` or `VariableVariable` that it stands for.
    DollarBrace(&'a Expr<'a>),
    /// `base[index]` or `base[]`.
    Index {
        base: &'a Expr<'a>,
        index: Option<&'a Expr<'a>>,
    },
    /// `object->name`. In all member accesses, a name that is written out is a `String`.
    Property {
        object: &'a Expr<'a>,
        name: &'a Expr<'a>,
        nullsafe: bool,
    },
    /// `class::$name`
    StaticProperty {
        class: &'a ClassRef<'a>,
        name: &'a Expr<'a>,
    },
    /// `class::NAME` or `class::{expression}`.
    ClassConstant {
        class: &'a ClassRef<'a>,
        name: &'a Expr<'a>,
    },
    /// `class::class`
    ClassName(&'a ClassRef<'a>),

    /// `name(..)`. As in PHP, `exit`, `die` and `clone` are calls to the fully qualified `exit` and `clone`.
    Call {
        name: &'a Name<'a>,
        arguments: &'a Arguments<'a>,
    },
    /// `expression(..)`
    DynamicCall {
        callee: &'a Expr<'a>,
        arguments: &'a Arguments<'a>,
    },
    MethodCall {
        object: &'a Expr<'a>,
        name: &'a Expr<'a>,
        arguments: &'a Arguments<'a>,
        nullsafe: bool,
    },
    StaticCall {
        class: &'a ClassRef<'a>,
        name: &'a Expr<'a>,
        arguments: &'a Arguments<'a>,
    },
    New {
        class: &'a ClassRef<'a>,
        arguments: &'a Arguments<'a>,
    },
    /// `new class(..) { .. }`
    NewAnonymous {
        class: &'a Class<'a>,
        arguments: &'a Arguments<'a>,
    },
    Closure(&'a Closure<'a>),

    Unary {
        op: UnaryOp,
        operand: &'a Expr<'a>,
    },
    Binary {
        op: BinaryOp,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
    },
    /// `&&`, `||`, `and` and `or`, which may skip their right operand.
    Logical {
        op: LogicalOp,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
    },
    /// `left ?? right`
    Coalesce {
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
    },
    /// `value |> callee`
    Pipe {
        value: &'a Expr<'a>,
        callee: &'a Expr<'a>,
    },
    /// `condition ? then : otherwise` or `condition ?: otherwise`.
    Ternary {
        condition: &'a Expr<'a>,
        then: Option<&'a Expr<'a>>,
        otherwise: &'a Expr<'a>,
    },
    Instanceof {
        value: &'a Expr<'a>,
        class: &'a ClassRef<'a>,
    },
    Cast {
        to: CastType,
        operand: &'a Expr<'a>,
    },
    /// `@operand`
    Silence(&'a Expr<'a>),

    /// Destructures when the target is an `Array`.
    Assign {
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
    },
    /// `target = &source`
    AssignReference {
        target: &'a Expr<'a>,
        source: &'a Expr<'a>,
    },
    /// `target += value` and its like.
    AssignOp {
        op: BinaryOp,
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
    },
    /// `target ??= value`
    AssignCoalesce {
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
    },
    IncDec {
        op: IncDec,
        target: &'a Expr<'a>,
    },

    Isset(&'a [Expr<'a>]),
    Empty(&'a Expr<'a>),
    Include {
        kind: IncludeKind,
        operand: &'a Expr<'a>,
    },
    Print(&'a Expr<'a>),
    Throw(&'a Expr<'a>),
    Yield {
        key: Option<&'a Expr<'a>>,
        value: Option<&'a Expr<'a>>,
    },
    YieldFrom(&'a Expr<'a>),
    Match {
        subject: &'a Expr<'a>,
        arms: &'a [MatchArm<'a>],
    },
}

/// What stands before `::`, or after `new` or `instanceof`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClassRef<'a> {
    Named(Name<'a>),
    Dynamic(&'a Expr<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Arguments<'a> {
    pub list: &'a [Argument<'a>],
    /// `(...)`, which makes a closure in place of calling. The list is then empty.
    pub first_class_callable: bool,
    /// The line of the closing parenthesis.
    pub end_line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Argument<'a> {
    pub name: Option<Text<'a>>,
    pub value: &'a Expr<'a>,
    /// `...value`
    pub spread: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ArrayItem<'a> {
    pub key: Option<&'a Expr<'a>>,
    pub value: &'a Expr<'a>,
    pub by_reference: bool,
    /// `...value`
    pub spread: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArrayStyle {
    /// `[..]`
    Short,
    /// `array(..)`
    Long,
    /// `list(..)`
    List,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MatchArm<'a> {
    /// Empty for `default`.
    pub conditions: &'a [Expr<'a>],
    pub result: &'a Expr<'a>,
    pub line: u32,
}

/// `function () use (..) { .. }` or `fn () => ..`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Closure<'a> {
    pub function: Function<'a>,
    /// Empty for an arrow function, which captures what it mentions.
    pub captures: &'a [Capture<'a>],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capture<'a> {
    pub name: Text<'a>,
    pub by_reference: bool,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IncludeKind {
    Include,
    IncludeOnce,
    Require,
    RequireOnce,
    Eval,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MagicConstant {
    Line,
    File,
    Dir,
    Class,
    Trait,
    Method,
    Function,
    Property,
    Namespace,
}
