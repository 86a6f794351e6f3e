//! From a syntax tree to prototypes and class declarations.

mod attributes;
mod body;
mod class;
mod closure;
mod constant_expression;
mod fold;
mod function;
mod input;
mod magic_methods;
mod names;
mod parameters;
mod property;
mod reuse;
mod statement;
mod types;
mod walk;

use std::fmt::Arguments;

use spoor_syntax::ast::{self, StmtKind, WarningLevel};
use spoor_syntax::{Bump, ErrorKind, Start};

pub use attributes::Target as AttributeTarget;
pub use input::InputContext;
pub use names::{ClassName, FallbackName, is_reserved_class_name};
pub(crate) use reuse::Reusable;
pub use statement::Declaration;

use crate::class::ClassDeclaration;
use crate::heap::lasting;
use crate::unloading::Lease;
use crate::{FunctionFlags, Level, Prototype, Result, Str, Vm};

/// The compiler's state for one file or `eval`.
pub struct Unit<'vm> {
    pub vm: &'vm mut Vm,
    pub file: Str,
    pub strict_types: bool,
    /// The source is embedded in the engine.
    internal: bool,
    /// It was typed in a session, where a later import replaces an earlier one.
    is_input: bool,
    names: names::Names,
    layout: statement::Layout,
    /// The class whose body we are in, as far as it is compiled.
    class: Option<ClassDeclaration>,
    function: Option<EnclosingFunction>,
    /// The property whose hooks or default we are in.
    property: Option<Str>,
    /// Constants stay symbolic in a parameter's default, because reflection shows their names.
    keep_constants: bool,
    /// There, a `self` or `parent` that means nothing is an error only when it is evaluated.
    in_constant_expression: bool,
    /// The constants that the file defines before it does anything else, so that none of its code can run without them.
    early_constants: crate::Table<crate::Value>,
    has_run_code: bool,
    /// Compiling has declared and reported nothing, so it need not be done again.
    is_reusable: bool,
    lease: Option<&'static Lease>,
}

struct EnclosingFunction {
    name: Str,
    is_closure: bool,
}

impl<'vm> Unit<'vm> {
    fn new(vm: &'vm mut Vm, file: Str) -> Unit<'vm> {
        Unit {
            vm,
            file,
            strict_types: false,
            internal: false,
            is_input: false,
            names: names::Names::default(),
            layout: statement::Layout::default(),
            class: None,
            function: None,
            property: None,
            keep_constants: false,
            early_constants: crate::Table::default(),
            has_run_code: false,
            is_reusable: true,
            lease: None,
            in_constant_expression: false,
        }
    }

    /// A unit for embedded PHP, in a namespace unless that is empty.
    pub(crate) fn internal(vm: &'vm mut Vm, namespace: &[u8]) -> Unit<'vm> {
        let names = names::Names::in_namespace(namespace);
        Unit { internal: true, names, ..Unit::new(vm, Str::default()) }
    }

    /// Whether we are lexically inside a class.
    pub fn in_class(&self) -> bool {
        self.class.is_some()
    }

    /// Whether `self` is settled: a closure can be bound, a trait used and a file included anywhere.
    pub fn is_scope_known(&self) -> bool {
        match (&self.function, &self.class) {
            (Some(function), _) if function.is_closure => false,
            (_, Some(class)) => class.kind != ast::ClassKind::Trait,
            (function, None) => function.is_some(),
        }
    }

    /// Reports a fatal compile error at a line of this file.
    pub fn error<T>(&mut self, line: u32, message: Arguments<'_>) -> Result<T> {
        self.at(line, |vm| Err(vm.fatal(Level::COMPILE_ERROR, Str::message(message))))
    }

    pub fn raise(&mut self, level: Level, line: u32, message: Arguments<'_>) -> Result {
        self.is_reusable = false;
        self.at(line, |vm| vm.raise(level, Str::message(message)))
    }

    fn at<T>(&mut self, line: u32, action: impl FnOnce(&mut Vm) -> T) -> T {
        self.vm.at_location(&self.file, line, action)
    }

    /// A prototype with what all code of this unit has in common.
    fn prototype(&self, name: Str, mut flags: FunctionFlags, start_line: u32, end_line: u32) -> Prototype {
        flags.set(FunctionFlags::STRICT_TYPES, self.strict_types);
        flags.set(FunctionFlags::INTERNAL, self.internal);
        Prototype {
            name,
            flags,
            file: self.file.clone(),
            start_line,
            end_line,
            lease: self.lease,
            ..Prototype::default()
        }
    }

    /// Keeps a prototype for as long as the unit's code is loaded.
    fn keep(&self, prototype: Prototype) -> &'static Prototype {
        match self.lease {
            Some(lease) => lease.hold_prototype(prototype),
            None => lasting(prototype),
        }
    }

    /// Keeps the unit's code for good.
    fn pin(&self) {
        self.lease.inspect(|lease| lease.pin());
    }

    fn syntax_warning(&mut self, level: WarningLevel, message: &str, line: u32) -> Result {
        let level = match level {
            WarningLevel::CompileWarning => Level::COMPILE_WARNING,
            WarningLevel::Deprecated => Level::DEPRECATED,
        };
        self.raise(level, line, format_args!("{message}"))
    }

    fn parse<'a>(&mut self, arena: &'a Bump, source: &'a [u8], start: Start) -> Result<ast::Program<'a>> {
        let lexer =
            spoor_syntax::Lexer::new(source, start).with_short_open_tag(self.vm.settings.flag("short_open_tag"));
        let program = match spoor_syntax::parse_tokens(arena, lexer) {
            Ok(program) => program,
            Err(error) => {
                for (level, message, line) in &error.warnings {
                    self.syntax_warning(*level, message, *line)?;
                }
                let class = if error.kind == ErrorKind::Parse { "ParseError" } else { "CompileError" };
                return Err(self.at(error.line, |vm| vm.throw(class, error.message.into())));
            }
        };
        for warning in program.warnings {
            self.syntax_warning(warning.level, warning.message, warning.line)?;
        }
        Ok(program)
    }

    fn script(&mut self, program: &ast::Program<'_>) -> Result<&'static Prototype> {
        if let Some(ast::Stmt { kind: StmtKind::HaltCompiler { offset }, .. }) = program.statements.last() {
            self.vm.symbols.halt_offsets.insert(self.file.clone(), *offset);
        }
        self.strict_types = statement::declared_strict_types(program).unwrap_or(self.strict_types);
        let mut script = self.prototype(Str::default(), FunctionFlags::SCRIPT, 1, program.end_line);
        self.layout.survey(program);
        body::compile(self, &mut script, body::Source::Script(program))?;
        if matches!(&script.body, crate::Body::Code(code) if !code.static_names.is_empty()) {
            self.pin();
        }
        Ok(self.keep(script))
    }
}

impl Vm {
    /// Parses and compiles a file or an `eval`, with hoisting. Throws `ParseError`.
    ///
    /// What a running program compiles may be unloaded, so it must be run before any other code is.
    pub fn compile(&mut self, source: &[u8], file: Str, is_eval: bool) -> Result<&'static Prototype> {
        let origin = reuse::Origin { source, file: file.clone(), is_eval, precision: self.settings.precision };
        let hash = self.state::<Reusable>().hash(&origin);
        if let Some(script) = self.state::<Reusable>().find(hash, &origin) {
            return Ok(script);
        }
        let (mut unit, arena) = (Unit::new(self, file), Bump::new());
        let program = unit.parse(&arena, source, if is_eval { Start::Code } else { Start::Script })?;
        unit.lease = unit.vm.machine.frame.map(|_| Lease::new(source));
        let script = unit.script(&program);
        unit.lease.inspect(|lease| unit.vm.grant(lease));
        let script = script?;
        if unit.is_reusable {
            self.state::<Reusable>().add(hash, &origin, script);
        }
        Ok(script)
    }

    /// Blames a place for whatever `action` reports.
    pub(crate) fn at_location<T>(&mut self, file: &Str, line: u32, action: impl FnOnce(&mut Vm) -> T) -> T {
        let outer = self.replace_location(Some((file.clone(), line)));
        let outcome = action(self);
        self.replace_location(outer);
        outcome
    }
}

/// `return reject!(unit, line, "format", ..)` reports a compile error.
macro_rules! reject {
    ($unit:expr, $line:expr, $($message:tt)+) => {{
        let message = $crate::Str::message(format_args!($($message)+));
        $unit.error($line, format_args!("{message}"))
    }};
}
use reject;
