//! Exceptions that nothing caught.

use super::Diagnostic;
use crate::{Accessor, Fetch, Level, Object, Result, Str, Throw, Value, Vm};

impl Vm {
    /// Gives an exception to the exception handler, or else reports it as a fatal error.
    pub fn handle_uncaught(&mut self, mut exception: Object) -> Result {
        while let Some(handler) = self.diagnostics.exception_handlers.current.clone() {
            let handlers = &mut self.diagnostics.exception_handlers;
            handlers.push(None);
            match self.call(&handler.callable, &[exception.into()]) {
                Ok(_) => {
                    if self.diagnostics.exception_handlers.current.is_none() {
                        self.diagnostics.exception_handlers.pop();
                    }
                    return Ok(());
                }
                // Only a handler that this one has set may take it.
                Err(throw) => exception = self.catch(throw)?,
            }
        }
        Err(self.report_uncaught(&exception))
    }

    pub fn report_uncaught(&mut self, exception: &Object) -> Throw {
        let described = self.describe_uncaught(exception).or_else(|throw| {
            let inner = self.catch(throw)?;
            self.describe_uncaught(&inner).or_else(|throw| {
                self.catch(throw)?;
                fatal!(
                    self,
                    "Uncaught {} in exception handling during call to {}::__toString()",
                    inner.class(),
                    exception.class()
                )
            })
        });
        described.map_or_else(|throw| throw, |diagnostic| self.report_fatal(diagnostic))
    }

    /// What a fatal error says about an exception.
    fn describe_uncaught(&mut self, exception: &Object) -> Result<Diagnostic> {
        let class = exception.class();
        let (level, message) = if class.name == *"ParseError" || class.name == *"CompileError" {
            let message = self.exception_property(exception, "message")?;
            (if class.name == *"ParseError" { Level::PARSE } else { Level::COMPILE_ERROR }, self.to_string(&message)?)
        } else {
            (Level::ERROR, Str::concatenate(&[b"Uncaught ", &self.to_string(&exception.into())?, b"\n  thrown"]))
        };
        let file = self.exception_property(exception, "file")?.into_string().filter(|file| !file.is_empty());
        let line = self.exception_property(exception, "line")?.as_int().unwrap_or(0) as u32;
        Ok(Diagnostic { level, message, file: file.unwrap_or_else(|| "Unknown".into()), line, trace: None })
    }

    fn exception_property(&mut self, exception: &Object, name: &str) -> Result<Value> {
        let accessor = Accessor { scope: Some(exception.class()), ..Accessor::default() };
        self.read_property(exception, &name.into(), accessor, Fetch::Quiet)
    }
}
