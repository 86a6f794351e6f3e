//! Running an input, and showing what came of it.

use std::fmt::Display;

use spoor_jit::Tracer;
use spoor_vm::compile::InputContext;
use spoor_vm::lifecycle::Program;
use spoor_vm::output::{finish_stdout_line, write_stdout};
use spoor_vm::session::Setback;
use spoor_vm::{Array, Object, Result, Str, Value, Variables, Vm, exception_slot};

use super::highlight::{Colour, Palette};
use super::{input, literal};

const SHOWN_CALLS: usize = 10;
const SHOWN_CAUSES: usize = 10;

pub struct Shell<'vm> {
    pub vm: &'vm mut Vm,
    pub jit: Option<&'static Tracer>,
    pub context: InputContext,
    pub palette: Palette,
    pub has_ended: bool,
    /// What messages call the latest input, as they would a file.
    input_name: Str,
    inputs: usize,
}

impl<'vm> Shell<'vm> {
    pub fn new(vm: &'vm mut Vm, jit: Option<&'static Tracer>) -> Shell<'vm> {
        vm.begin_session();
        // That of endless recursion would fill many screens.
        if vm.settings.configured(b"fatal_error_backtraces").is_none() {
            vm.at_top_level(|vm| vm.configure(b"fatal_error_backtraces", b"0"));
        }
        let (context, palette) = (InputContext::default(), Palette::for_stdout());
        Shell { vm, jit, context, palette, has_ended: false, input_name: Str::default(), inputs: 0 }
    }

    pub fn enter(&mut self, input: &[u8]) {
        match input::as_command(input) {
            Some((name, argument)) => self.command(name, argument),
            None if input.trim_ascii().is_empty() => {}
            None => {
                let result = self.evaluate(input.trim_ascii());
                self.present(result);
            }
        }
    }

    pub fn load(&mut self, program: &Program) {
        let result = self.attempt(|vm, _| vm.run_source(program));
        self.present(result);
    }

    /// The value is undefined if the code ends in no expression. There is none if it fails.
    pub fn evaluate(&mut self, code: &[u8]) -> Option<Value> {
        self.inputs += 1;
        self.input_name = format!("input {}", self.inputs).into();
        let (source, name) = (input::finished_source(code).unwrap_or(code.into()), self.input_name.clone());
        self.attempt(|vm, context| {
            let script = vm.compile_input(&source, input::start_of(code), name, context)?;
            vm.run_script(script)
        })
    }

    /// Shows a result, and keeps it in `$_`.
    pub fn present(&mut self, result: Option<Value>) {
        let Some(value) = result.filter(|value| !value.is_undefined()) else { return };
        self.show("= ", &value);
        self.vm.replace_variable(Variables::Global, &"_".into(), value);
        // The value before it may have a destructor.
        self.attempt(|vm, _| vm.poll());
    }

    pub fn show(&mut self, label: &str, value: &Value) {
        if let Some(text) = self.attempt(|vm, _| literal::of(vm, value, label.len())) {
            self.say_code(&format!("{label}{text}"));
        }
    }

    /// Runs anything that can run PHP code, and reports its failure.
    pub fn attempt<T>(&mut self, step: impl FnOnce(&mut Vm, &mut InputContext) -> Result<T>) -> Option<T> {
        let outcome = self.vm.attempt(|vm| step(vm, &mut self.context));
        finish_stdout_line();
        let mut setback = match outcome {
            Ok(result) => return Some(result),
            Err(setback) => setback,
        };
        loop {
            let mut uncaught = None;
            match setback {
                Setback::Exception(exception) => uncaught = Some(exception),
                Setback::Fatal => {}
                // The terminal has echoed the key.
                Setback::Cancelled => self.complain("\nInterrupted"),
                Setback::Ended => self.has_ended = true,
            }
            // Destructors that are still due run now, and may fail in turn.
            let report = |vm: &mut Vm| uncaught.map(|exception| describe(vm, exception, &self.input_name)).transpose();
            match self.vm.attempt(report) {
                Ok(report) => {
                    finish_stdout_line();
                    report.into_iter().for_each(|report| self.complain(report));
                    return None;
                }
                Err(next) => setback = next,
            }
        }
    }

    /// Prints a line, past any output buffers.
    pub fn say(&mut self, text: impl Display) {
        self.has_ended |= !write_stdout(&Str::message(format_args!("{text}\n")));
    }

    pub fn say_code(&mut self, code: &str) {
        self.say(self.palette.highlight(code));
    }

    pub fn complain(&mut self, text: impl Display) {
        self.say(self.palette.paint(Colour::Red, text));
    }
}

/// An exception, those that caused it and its innermost calls. It is kept in `$_e`.
fn describe(vm: &mut Vm, exception: Object, input_name: &Str) -> Result<String> {
    let slot = |exception: &Object, slot| exception.slot(slot).into_dereferenced();
    let text = |exception: &Object, index| slot(exception, index).into_string().unwrap_or_default();
    let chain =
        std::iter::successors(Some(exception.clone()), |link| slot(link, exception_slot::PREVIOUS).into_object());
    let headline = |link: Object| {
        let (message, file) = (text(&link, exception_slot::MESSAGE), text(&link, exception_slot::FILE));
        let line = slot(&link, exception_slot::LINE).as_int().unwrap_or(0);
        let place = if file == *input_name && line == 1 { String::new() } else { format!(" in {file} on line {line}") };
        format!("{}{}{message}{place}", link.class(), if message.is_empty() { "" } else { ": " })
    };
    let mut report = chain.take(SHOWN_CAUSES).map(headline).collect::<Vec<_>>().join("\nCaused by ");
    let calls = slot(&exception, exception_slot::TRACE).into_array().unwrap_or_default();
    if !calls.is_empty() {
        report += &format!("\n{}", vm.format_trace(&calls.values().take(SHOWN_CALLS).collect::<Array>(), false)?);
        report.pop();
    }
    if calls.len() > SHOWN_CALLS {
        report += &format!("\nand {} more calls", calls.len() - SHOWN_CALLS);
    }
    vm.replace_variable(Variables::Global, &"_e".into(), exception.into());
    Ok(report)
}
