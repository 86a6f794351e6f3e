//! A program from start to end: the main script, shutdown functions, destructors, and the last of the output.

use spoor_syntax::ast::IncludeKind;

use crate::output::{BufferFlags, has_lost_output};
use crate::time_limit::TimeLimit;
use crate::value::ObjectFlags;
use crate::{Abrupt, Array, Callable, Object, Result, Str, Throw, Variables, Vm};

#[derive(Default)]
pub struct Life {
    pub exit_status: i32,
    /// With their arguments.
    pub shutdown_functions: Vec<(Callable, Array)>,
    /// Run last of all. The heap is not freed, so this is where the library closes what must be closed.
    pub cleanups: Vec<fn(&mut Vm) -> Result>,
    /// Whether the program has a destructor, a fiber, or a generator with a `finally`. Those that are left at the end
    /// run in order of id, so it can then see its ids without asking for them.
    pub has_destructors: bool,
    pub(crate) time_limit: Option<TimeLimit>,
    pub(crate) session: Option<crate::session::Session>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    File,
    StandardInput,
    /// Code with no opening tag.
    CommandLine,
}

pub struct Program {
    pub origin: Origin,
    /// The real path of a file.
    pub name: Str,
    pub source: Vec<u8>,
}

impl Vm {
    /// As `exit`.
    pub fn exit(&mut self, status: i32) -> Throw {
        if !self.is_speculating() {
            self.life.exit_status = status;
        }
        self.abort(Abrupt::Exit)
    }

    /// Runs a program up to its shutdown.
    pub fn run_program(&mut self, program: &Program) {
        self.at_top_level(|vm| {
            vm.note_program(program);
            vm.require_setting("auto_prepend_file", program)?;
            vm.run_source(program)?;
            vm.require_setting("auto_append_file", program)
        });
    }

    /// Runs a program alone, without the files that settings put around it.
    pub fn run_source(&mut self, program: &Program) -> Result<crate::Value> {
        self.note_program(program);
        let script = self.compile(&program.source, program.name.clone(), program.origin == Origin::CommandLine)?;
        self.run_script(script)
    }

    fn note_program(&mut self, program: &Program) {
        if program.origin == Origin::File {
            self.includes.note(program.name.clone());
        }
    }

    /// Ends the program, and gives its exit status.
    pub fn shut_down(&mut self) -> i32 {
        for index in 0.. {
            let Some((callable, arguments)) = self.life.shutdown_functions.get(index).cloned() else { break };
            if !self.at_top_level(|vm| vm.call_with_array(&callable, &arguments).map(drop)) {
                break;
            }
        }
        // Freeing is work that only destructors could notice.
        if any_destructor_is_due() && self.destroy_globals() {
            self.destroy_objects();
        }
        forgo_destructors();
        while !self.output.buffers().is_empty() {
            self.at_top_level(|vm| vm.drain_buffer(BufferFlags::FINAL));
        }
        while let Some(cleanup) = self.life.cleanups.pop() {
            self.at_top_level(cleanup);
        }
        // In PHP, the `echo` itself would have ended the program so.
        if has_lost_output() { 255 } else { self.life.exit_status }
    }

    /// Runs a step that has no PHP code above it to catch what it throws, and says whether the program may go on.
    pub fn at_top_level(&mut self, step: impl FnOnce(&mut Vm) -> Result) -> bool {
        let mut outcome = step(self).and_then(|()| self.poll());
        while let Err(throw) = outcome {
            let Ok(exception) = self.catch(throw) else {
                self.abrupt = None;
                return false;
            };
            outcome = self.handle_uncaught(exception).and_then(|()| self.poll());
        }
        true
    }

    fn require_setting(&mut self, name: &str, program: &Program) -> Result {
        match self.settings.configured(name.as_bytes()) {
            Some(file) if !file.is_empty() && program.origin != Origin::CommandLine => {
                self.include(IncludeKind::Require, &file.into()).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// Unsets, last first, each global that alone holds an object, until that frees no more.
    fn destroy_globals(&mut self) -> bool {
        let mut progressed = true;
        while std::mem::take(&mut progressed) {
            for name in self.variable_names(Variables::Global).iter().rev() {
                // One of the counts is this copy's.
                if self.variable(Variables::Global, name).into_object().is_none_or(|object| object.count() > 2) {
                    continue;
                }
                progressed = true;
                self.replace_variable(Variables::Global, name, crate::Value::UNDEFINED);
                if !self.at_top_level(|_| Ok(())) {
                    return false;
                }
            }
        }
        true
    }

    /// Runs the remaining destructors in order of id, those of objects made meanwhile too.
    fn destroy_objects(&mut self) {
        while any_destructor_is_due() {
            for object in destructible_objects() {
                if !self.at_top_level(|vm| vm.destruct(&object)) {
                    return;
                }
            }
        }
    }
}

fn destructible_objects() -> impl Iterator<Item = Object> {
    Object::all().filter(|object| object.has_flag(ObjectFlags::DESTRUCTIBLE))
}

fn any_destructor_is_due() -> bool {
    destructible_objects().next().is_some()
}

/// No object that exists now will have its destructor run.
pub(crate) fn forgo_destructors() {
    destructible_objects().for_each(|object| object.set_flag(ObjectFlags::DESTRUCTIBLE, false));
}
