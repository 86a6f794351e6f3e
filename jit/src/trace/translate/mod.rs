//! From the recorded paths of a region to a graph.
//!
//! The translator runs the bytecode abstractly, in order, keeping for each slot the nodes that stand for its value
//! (`slots`). An op first guards what it assumes, while the slots are still as the interpreter would redo it from, and
//! only then has effects. A fast path that does not apply says so by returning `None`, and the op becomes a call to its
//! step (`fallback`), so a region ends only at what has never run, at its size limit, or where a step leaves its frame.

mod allocation;
mod arithmetic;
mod arrays;
mod branching;
mod builtins;
mod callables;
mod calls;
mod classes;
mod cloning;
mod closures;
mod conditions;
mod detours;
mod element_actions;
mod elements;
mod exits;
mod fallback;
mod flow;
mod frames;
mod generators;
mod globals;
mod iteration;
mod loops;
mod membership;
mod memory;
mod merges;
mod operands;
mod operators;
mod paths;
mod properties;
mod silence;
mod sinking;
mod slots;
mod splitting;
mod spreading;
mod strings;
mod switches;
mod twins;
mod values;
mod variables;

use std::rc::Rc;

use spoor_vm::bytecode::{Op, Opcode, Slot};
use spoor_vm::interp::Ip;
use spoor_vm::{Code, Function, Variables, Vm};

use super::observation::{Facts, Observations, Trust};
use super::outline::{Outline, Outlines};
use crate::inspect::{Inspector, Position, Trail};
use crate::ir::{Builder, Graph, NodeId};
use crate::osr::{FrameKind, Reason, Snapshot};

/// Past this size a region stops growing: what is left of it stays with the interpreter.
const MOST_NODES: usize = 40_000;
const MOST_ATTEMPTS: usize = 24;

pub struct Context<'a> {
    pub observations: &'a Observations,
    pub outlines: &'a Outlines,
    pub answers: &'a super::answers::Answers,
    /// The compiled code that stands for a function that has none.
    pub interpreter_stub: usize,
    /// Whether a region that starts at a loop goes on to the end of its function.
    pub covers_function: bool,
    pub inspector: &'a Inspector,
    pub keeps_trail: bool,
}

pub struct Translation {
    pub graph: Graph,
    pub snapshots: Vec<Snapshot>,
    /// Its own, and those that are inlined.
    pub functions: Vec<&'static Function>,
    pub inlined_calls: u64,
    pub trail: Option<Trail>,
}

/// Translates until the guesses about what its loops change have held.
pub fn translate(vm: &mut Vm, context: &Context<'_>, function: &'static Function, anchor: Ip) -> Option<Translation> {
    let mut lessons = loops::Lessons::default();
    for _ in 0..MOST_ATTEMPTS {
        let mut translator = Translator {
            frames: vec![Activation::new(context, function, 0, 0, 0)?],
            vm,
            context,
            builder: Builder::default(),
            state: slots::State::default(),
            flow: flow::Flow::default(),
            lessons: &mut lessons,
            must_restart: false,
            functions: Default::default(),
            literals: Default::default(),
            assumed_class: None,
            forked_class: None,
            keeps_sunk: false,
            fields_made: 0,
            destination: None,
            detours: None,
            is_freeing_in_turn: false,
            snapshot: None,
            snapshots: Vec::new(),
            inlined_calls: 0,
            entered: vec![function],
            trail: context.keeps_trail.then(Trail::default),
        };
        translator.region(function.index_of(anchor));
        assert!(!(context.inspector.verifies() && translator.uses_stand_in()), "a sunk value has escaped unseen");
        let Translator { builder, must_restart, snapshots, inlined_calls, entered, trail, .. } = translator;
        if !must_restart {
            return Some(Translation { graph: builder.graph, snapshots, functions: entered, inlined_calls, trail });
        }
    }
    None
}

/// The region's own frame, or one that is inlined in it.
struct Activation {
    function: &'static Function,
    code: &'static Code,
    outline: Rc<Outline>,
    /// Slots are counted from the region's frame.
    base: Slot,
    arguments: u32,
    /// The op being translated.
    index: u32,
    /// Tells this activation from others, in any attempt.
    identity: u64,
    kind: FrameKind,
}

impl Activation {
    fn new(
        context: &Context<'_>,
        function: &'static Function,
        base: Slot,
        arguments: u32,
        identity: u64,
    ) -> Option<Activation> {
        let code = function.code()?;
        Some(Activation {
            function,
            code,
            outline: context.outlines.of(function, code),
            base,
            arguments,
            index: 0,
            identity,
            kind: FrameKind::Call,
        })
    }

    fn is_weakly_typed(&self) -> bool {
        !self.function.is(spoor_vm::FunctionFlags::STRICT_TYPES)
    }

    fn is_generator(&self) -> bool {
        self.kind == FrameKind::Generator
    }

    fn ip_at(&self, index: u32) -> Ip {
        self.function.runtime.entry.get().skip(index)
    }
}

struct Translator<'a> {
    vm: &'a mut Vm,
    context: &'a Context<'a>,
    builder: Builder,
    frames: Vec<Activation>,
    state: slots::State,
    /// That of the innermost frame.
    flow: flow::Flow,
    lessons: &'a mut loops::Lessons,
    must_restart: bool,
    /// Those whose addresses are constants in the graph.
    functions: foldhash::HashMap<i64, &'static Function>,
    /// The strings and arrays that are constants there.
    literals: foldhash::HashMap<NodeId, spoor_vm::Value>,
    /// The class that `static` means on this way through the current op.
    assumed_class: Option<&'static spoor_vm::Class>,
    /// The same for the class of an object.
    forked_class: Option<(NodeId, &'static spoor_vm::Class)>,
    /// Whether reading a slot leaves a sunk value as it is.
    keeps_sunk: bool,
    /// Numbers the sunk values and their fields.
    fields_made: Slot,
    /// The local that the current op assigns to, once that has been guarded.
    destination: Option<variables::Variable>,
    /// Where the current op's guards have failed, if they lead to its step.
    detours: Option<Vec<flow::Edge>>,
    /// Releases must then take their turn, as by `release::drop_in_turn`.
    is_freeing_in_turn: bool,
    /// For the current op, while no slot has changed since it was taken.
    snapshot: Option<NodeId>,
    snapshots: Vec<Snapshot>,
    inlined_calls: u64,
    entered: Vec<&'static Function>,
    trail: Option<Trail>,
}

/// An op has been translated, with the ways on from it; or `None`, and it has had no effect.
type Done = Option<()>;

impl<'a> Translator<'a> {
    fn frame(&self) -> &Activation {
        &self.frames[self.frames.len() - 1]
    }

    fn index(&self) -> u32 {
        self.frame().index
    }

    fn move_to(&mut self, index: u32) {
        let depth = self.frames.len() - 1;
        self.frames[depth].index = index;
        self.snapshot = None;
        if let Some(trail) = &mut self.trail {
            let frames =
                self.frames.iter().map(|&Activation { function, index, base, .. }| Position { function, index, base });
            self.builder.graph.current_origin = trail.origin_of(frames);
        }
    }

    fn op_at(&self, index: u32) -> &'static Op {
        &self.frame().code.ops[index as usize]
    }

    fn op(&self) -> &'static Op {
        self.op_at(self.index())
    }

    fn ip(&self) -> Ip {
        self.frame().ip_at(self.index())
    }

    fn facts_at(&self, index: u32) -> &'a Facts {
        &self.context.observations.of(self.frame().ip_at(index)).facts
    }

    fn facts(&self) -> &'a Facts {
        self.facts_at(self.index())
    }

    fn translate_op(&mut self) {
        if !self.has_run(self.index()) {
            return self.exit(Reason::Unseen);
        } else if self.builder.graph.size() > MOST_NODES {
            return self.leave(self.index());
        }
        let origin = self.builder.graph.current_origin;
        self.trail.iter_mut().for_each(|trail| trail.note_op(origin));
        match self.context.observations.of(self.ip()).trust {
            Trust::Full => self.with_detours(Self::split_cases),
            Trust::Shaken if self.is_small() => self.with_detours(|translator| {
                translator.allow_detours();
                translator.split_cases();
            }),
            Trust::Shaken | Trust::Lost => self.fall_back(),
        }
    }

    /// Whether the current op may have a fast path beside its step, which would be too large for a call or a loop.
    fn is_small(&self) -> bool {
        use Opcode::*;
        let is_access =
            matches!(self.op().opcode, Path | ReadElement(_) | HasElement(_) | ReadProperty(_) | HasProperty(_));
        is_access || matches!(self.op().opcode, CallLeaf | Binary(_) | Compare(..) | Cast(_))
    }

    /// Translates the current op for one kind of operands.
    fn translate_case(&mut self) {
        if self.guard_destination().and_then(|()| self.call_methods().or_else(|| self.fast_path())).is_none() {
            self.fall_back();
        }
    }

    fn fast_path(&mut self) -> Done {
        match self.op().opcode {
            Opcode::Move(fetch) => self.copy(fetch),
            Opcode::Binary(op) => self.binary(op),
            Opcode::Not => self.logical_not(),
            Opcode::BitNot => self.bit_not(),
            Opcode::Cast(to) => self.cast(to),
            Opcode::IsSet => self.is_set(),
            Opcode::Echo => self.echo(),

            Opcode::Jump => self.jump(),
            Opcode::JumpIf(when) => self.jump_if(when),
            Opcode::Compare(op, when) => self.compare_and_jump(op, when),
            Opcode::JumpIfNull(fetch) => self.jump_if_null(fetch),
            Opcode::JumpIfPassed => self.jump_if_passed(),
            Opcode::Coalesce | Opcode::Elvis => self.keep_and_jump(),
            Opcode::Switch(kind) => self.switch(kind),
            Opcode::Anchor => self.proceed(),

            Opcode::IterateStart { by_reference } => self.start_iteration(by_reference),
            Opcode::Iterate(when) => self.iterate(when),
            Opcode::IterateKey => self.iteration_key(),
            Opcode::IterateEnd => self.end_iteration(),

            Opcode::NewList => self.new_list(),
            Opcode::NewRecord => self.new_record(),
            Opcode::AddElement => self.add_element(),
            Opcode::SpreadElements => self.spread_elements(),
            Opcode::ReadElement(fetch) => self.read_element(fetch),
            Opcode::HasElement(probe) => self.has_element(probe),
            Opcode::ReadProperty(fetch) => self.read_property(fetch),
            Opcode::HasProperty(probe) => self.has_property(probe),
            Opcode::ReadStatic(source, _) => self.read_static(source),
            Opcode::Constant => self.global_constant(),
            Opcode::ClassConstant(source) => self.class_constant(source),
            Opcode::ClassName(source) => self.class_name(source),
            Opcode::Instanceof(source) => self.is_instance(source),
            Opcode::JumpUnlessAsserting => self.jump_unless_asserting(),
            Opcode::BeginSilence => self.begin_silence(),
            Opcode::EndSilence => self.end_silence(),

            Opcode::Path => self.path(),
            Opcode::Act(action) => self.act_on_local(action),
            Opcode::ReadVariable(Variables::Global, _) => self.read_global(),
            Opcode::BindGlobal => self.bind_global(),
            Opcode::BindStatic => self.bind_static(),

            Opcode::PrepareFunction => self.prepare_function(),
            Opcode::PrepareMethod => self.prepare_method(),
            Opcode::PrepareStatic(source) => self.prepare_static(source),
            Opcode::PrepareValue => self.prepare_value(),
            Opcode::New(source) => self.new_object(source),
            Opcode::PassVariable => self.pass_variable(),
            Opcode::JumpIfByValue => self.jump_if_by_value(),
            Opcode::Call(_) | Opcode::CallWithArray(_) => self.call(),
            Opcode::SpreadArguments => self.spread_arguments(),
            Opcode::MakeCallable => self.make_callable(),
            Opcode::Clone => self.clone_object(),
            Opcode::CallLeaf => self.call_leaf(),
            Opcode::MakeClosure => self.make_closure(),

            Opcode::Enter => self.enter(),
            Opcode::LoadCaptures => self.load_captures(),
            Opcode::CheckArgument => self.check_argument(),
            Opcode::CheckThis => self.check_this(),
            Opcode::CheckReturn => self.check_return(),
            Opcode::Return { checked } => self.return_value(checked),
            Opcode::MakeGenerator => self.make_generator(),
            Opcode::Yield => self.yield_value(),
            Opcode::RequireReference(_) => self.require_reference(),
            Opcode::ReturnReference => self.return_reference(),

            Opcode::ReadVariable(..)
            | Opcode::ReadGlobals
            | Opcode::ElementStep
            | Opcode::PropertyStep
            | Opcode::StaticStep(_)
            | Opcode::VariableStep(_)
            | Opcode::InitializeStatic
            | Opcode::PrepareParentHook { .. }
            | Opcode::AddArgument
            | Opcode::YieldFrom
            | Opcode::Throw
            | Opcode::Catch(_)
            | Opcode::Rethrow
            | Opcode::UnhandledMatch
            | Opcode::Include(_)
            | Opcode::Declare
            | Opcode::DeclareAnonymous
            | Opcode::Native
            | Opcode::Link => None,
        }
    }
}
