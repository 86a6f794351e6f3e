//! The instruction set. `dest`, `a`, `b`, `c` and `number` are the fields of [`super::Op`].

pub use spoor_syntax::ast::{BinaryOp, CastType, IncDec, IncludeKind};

use crate::{Fetch, Probe, Variables};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opcode {
    /// `dest = a`. With no `dest` it frees a temporary.
    Move(Fetch),
    /// `dest = a op b`
    Binary(BinaryOp),
    Not,
    BitNot,
    Cast(CastType),
    /// `dest = isset(a)`
    IsSet,
    Echo,

    /// To `number`, like all jumps.
    Jump,
    /// Jumps if `(bool) a` is this.
    JumpIf(bool),
    /// Jumps if `a op b` is this.
    Compare(BinaryOp, bool),
    /// Jumps if `a` is null or undefined.
    JumpIfNull(Fetch),
    /// If `a` is not null, moves it to `dest` and jumps.
    Coalesce,
    /// If `a` is true, moves it to `dest` and jumps.
    Elvis,
    /// Looks `a` up in the array `b`, whose values are jumps counted from here; a miss goes to `number`. A subject that
    /// is neither an int nor a string, or for a loose switch not of the keys' type, goes on.
    Switch(SwitchKind),
    /// Where a loop starts over or a generator goes on: counts, polls, and enters compiled code.
    Anchor,

    /// Starts a `foreach` on `a`, or jumps if it cannot. Sets three temporaries from `dest`: subject, position and key.
    IterateStart {
        by_reference: bool,
    },
    /// Moves the next value of the iteration `a` to `dest`. Jumps if "there was one" is this.
    Iterate(bool),
    IterateKey,
    IterateEnd,

    /// A list of the `number` temporaries from `a`.
    NewList,
    /// The same, with the keys of the array `b`.
    NewRecord,
    /// `a[c] = b`, or `a[] = b`, in an array under construction.
    AddElement,
    SpreadElements,

    /// `dest = a[b]`
    ReadElement(Fetch),
    HasElement(Probe),
    /// `dest = a->b`
    ReadProperty(Fetch),
    HasProperty(Probe),
    /// `dest = a::$b`
    ReadStatic(ClassSource, Fetch),
    /// `dest = $$a`
    ReadVariable(Variables, Fetch),
    /// `dest = $GLOBALS`
    ReadGlobals,
    /// The constant `a`, or else `b`.
    Constant,
    /// `dest = a::b`
    ClassConstant(ClassSource),
    /// `dest = a::class`
    ClassName(ClassSource),

    /// A write into `a`, by the `number` steps that follow, and the action after them. They run as one instruction, so
    /// no pointer into a container is ever left in a slot.
    Path,
    /// `[a]`, or `[]`.
    ElementStep,
    /// `->a`
    PropertyStep,
    /// `::$a`, first in a path that starts from a class.
    StaticStep(ClassSource),
    /// `$$a`, first in a path that starts from nothing.
    VariableStep(Variables),
    /// Ends a path, or acts by itself on the local `a`.
    Act(Action),

    /// `global $a`, whose name is `b`.
    BindGlobal,
    /// If the static variable of index `b` has a value, binds the local `a` to it and jumps.
    BindStatic,
    /// Gives it the value `c`, and binds it.
    InitializeStatic,

    /// This and the other `Prepare`s set the callee and context of the frame whose callee slot is `dest`. The function
    /// is `a`, or else `b`.
    PrepareFunction,
    /// `a->b`
    PrepareMethod,
    /// `a::b`
    PrepareStatic(ClassSource),
    /// `a(..)`
    PrepareValue,
    /// `parent::$a::get` or `set`.
    PrepareParentHook {
        is_set: bool,
    },
    /// Makes an `a` in `dest`, and prepares the frame after it for the constructor, which the op at `number` calls.
    New(ClassSource),
    /// `dest = a` or `&a`, as the callee `b` wants the argument whose position or name is `c`.
    PassVariable,
    /// Jumps if the callee `a` takes the argument `b` by value.
    JumpIfByValue,
    /// Adds `b`, named `c`, to the array of arguments `a`.
    AddArgument,
    /// Adds `...b` to the array of arguments `a`, for the callee `c`.
    SpreadArguments,
    /// Calls with the frame `a` and its `number` arguments, and leaves the result in `a`. With the function `b`, the
    /// frame needs no preparing.
    Call(ResultUse),
    /// The same, with the arguments in an array.
    CallWithArray(ResultUse),
    /// Calls the leaf builtin that is constant `number` with `a`, `b` and `c`, without a frame if all goes well.
    CallLeaf,
    /// Makes a closure of the prepared frame `a`.
    MakeCallable,
    /// Makes the closure of index `number`.
    MakeClosure,

    /// First in every function: makes a frame of the arguments. Also an anchor.
    Enter,
    /// Copies a closure's captures to their locals.
    LoadCaptures,
    /// Jumps if the local `a` is defined.
    JumpIfPassed,
    /// Coerces the local `a` to the type of parameter `number`.
    CheckArgument,
    /// `dest = a`, coerced to the return type. With no `a`, nothing was returned.
    CheckReturn,
    /// Throws if there is no `$this`.
    CheckThis,
    /// Returns `a`, after checking it if `checked`.
    Return {
        checked: bool,
    },
    /// Returns the reference `a` to a caller that wants one, and its value to any other.
    ReturnReference,
    /// `dest = a`, which is made a reference, with a notice, if it is none.
    RequireReference(ReferenceUse),

    /// Moves the frame into a new generator, and returns that.
    MakeGenerator,
    /// `dest = yield b => a`. The temporaries in use end before the slot `number`, and two more are free.
    Yield,
    YieldFrom,

    Instanceof(ClassSource),
    Clone,
    Throw,
    /// Jumps unless the exception `a` is a `b`.
    Catch(ClassSource),
    /// Goes on with what a `finally` held up: the exception `a`, or if that is null, an unwinding.
    Rethrow,
    UnhandledMatch,
    JumpUnlessAsserting,
    BeginSilence,
    EndSilence,
    Include(IncludeKind),
    /// Carries out the declaration of index `number`.
    Declare,
    /// `dest` = the anonymous class that is the declaration of index `number`.
    DeclareAnonymous,

    /// Not in any `Code`: all of a builtin's body.
    Native,
    /// Not in any `Code`: the entry of a function that has not run yet.
    Link,
}

/// What to do with the place that a path reaches. The result goes to `dest`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// `= b`
    Assign,
    /// `op= b`
    Modify(BinaryOp),
    Step(IncDec),
    /// `&place`
    Share,
    /// `= &b`
    Bind,
    Unset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassSource {
    /// A name, an object or a class.
    Operand,
    SelfClass,
    Parent,
    Static,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SwitchKind {
    LooseInts,
    LooseStrings,
    Strict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultUse {
    Value,
    Reference,
    Discarded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReferenceUse {
    Assign,
    Return,
    Yield,
    List,
}

impl Opcode {
    /// Whether `number` is the index of an op that it may go to.
    pub fn jumps(self) -> bool {
        use Opcode::*;
        matches!(
            self,
            Jump | JumpIf(_)
                | Compare(..)
                | JumpIfNull(_)
                | Coalesce
                | Elvis
                | Switch(_)
                | IterateStart { .. }
                | Iterate(_)
                | BindStatic
                | JumpIfByValue
                | JumpIfPassed
                | JumpUnlessAsserting
                | Catch(_)
        )
    }

    /// Whether the next op may follow it.
    pub fn continues(self) -> bool {
        use Opcode::*;
        !matches!(self, Jump | Return { .. } | ReturnReference | Throw | Rethrow | UnhandledMatch)
    }

    /// Whether it sets `dest` on the way that it takes.
    pub fn has_result(self, jumped: bool) -> bool {
        match self {
            Opcode::Coalesce | Opcode::Elvis => jumped,
            Opcode::Iterate(when) => jumped == when,
            _ => !jumped,
        }
    }

    pub fn prepares_call(self) -> bool {
        use Opcode::*;
        matches!(self, PrepareFunction | PrepareMethod | PrepareStatic(_) | PrepareValue | PrepareParentHook { .. })
    }
}
