//! Statements.

use super::{AttributeGroup, Block, Class, ConstantItem, Expr, Function, Name, Text};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stmt<'a> {
    pub kind: StmtKind<'a>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StmtKind<'a> {
    /// A lone `;` or `?>`.
    Empty,
    Expression(&'a Expr<'a>),
    /// Also `<?=`, and text outside the PHP tags.
    Echo(&'a [Expr<'a>]),
    Block(Block<'a>),

    /// `elseif` and `else if` both add an arm.
    If {
        arms: &'a [IfArm<'a>],
        otherwise: Option<Block<'a>>,
    },
    While {
        condition: &'a Expr<'a>,
        body: Block<'a>,
    },
    DoWhile {
        body: Block<'a>,
        condition: &'a Expr<'a>,
    },
    For(&'a For<'a>),
    Foreach(&'a Foreach<'a>),
    Switch {
        subject: &'a Expr<'a>,
        cases: &'a [Case<'a>],
    },
    Break(Option<&'a Expr<'a>>),
    Continue(Option<&'a Expr<'a>>),
    Return(Option<&'a Expr<'a>>),
    Goto(Text<'a>),
    Label(Text<'a>),
    Try(&'a Try<'a>),

    /// Each is a `Variable` or a `VariableVariable`.
    Global(&'a [Expr<'a>]),
    Static(&'a [StaticVariable<'a>]),
    Unset(&'a [Expr<'a>]),

    Function(&'a Function<'a>),
    Class(&'a Class<'a>),
    Const {
        items: &'a [ConstantItem<'a>],
        attributes: &'a [AttributeGroup<'a>],
    },
    /// The body is `None` for `namespace Name;`.
    Namespace {
        name: Option<Text<'a>>,
        body: Option<Block<'a>>,
    },
    Use(&'a [Import<'a>]),
    /// The body is `None` for `declare(..);`.
    Declare {
        directives: &'a [ConstantItem<'a>],
        body: Option<Block<'a>>,
    },
    /// `__halt_compiler();`, with the offset in the source of the first byte after it. Always the last statement.
    HaltCompiler {
        offset: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct IfArm<'a> {
    pub condition: &'a Expr<'a>,
    pub body: Block<'a>,
    /// Written `else if`, in two words. Only printing cares.
    pub nested: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct For<'a> {
    pub initializers: &'a [Expr<'a>],
    /// All are evaluated, and the last decides.
    pub conditions: &'a [Expr<'a>],
    pub steps: &'a [Expr<'a>],
    pub body: Block<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Foreach<'a> {
    pub subject: &'a Expr<'a>,
    pub key: Option<ForeachTarget<'a>>,
    pub value: ForeachTarget<'a>,
    pub body: Block<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ForeachTarget<'a> {
    /// A variable, or an `Array` to destructure into.
    pub target: &'a Expr<'a>,
    pub by_reference: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Case<'a> {
    /// `None` for `default`.
    pub value: Option<&'a Expr<'a>>,
    pub body: Block<'a>,
    /// `case 1;` for `case 1:`, which PHP's compiler deprecates.
    pub ends_in_semicolon: bool,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Try<'a> {
    pub body: Block<'a>,
    pub catches: &'a [Catch<'a>],
    pub finally: Option<Block<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Catch<'a> {
    pub classes: &'a [Name<'a>],
    pub variable: Option<Text<'a>>,
    pub body: Block<'a>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StaticVariable<'a> {
    pub name: Text<'a>,
    pub initializer: Option<&'a Expr<'a>>,
    pub line: u32,
}

/// One name imported by `use`. A group's prefix is already joined to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Import<'a> {
    pub kind: ImportKind,
    /// Without a leading `\`.
    pub name: Text<'a>,
    pub alias: Option<Text<'a>>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImportKind {
    /// A class or a namespace.
    Class,
    Function,
    Constant,
}
