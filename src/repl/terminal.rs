//! Inputs from a terminal, through a line editor.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io::{self, ErrorKind, IsTerminal, Write};

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Behavior, CompletionType, Config, Context, Editor, Helper, Result, hint::Hinter};
use spoor_vm::output::flush_stdout;

use super::highlight::is_screen;
use super::history::HistoryFile;
use super::shell::Shell;
use super::{completion, input};

const HISTORY_LENGTH: usize = 10_000;
const INDENT: &str = "    ";

pub fn serve(shell: Shell<'_>) -> Result<()> {
    let config = Config::builder()
        .max_history_size(HISTORY_LENGTH)?
        .completion_type(CompletionType::List)
        .completion_show_all_if_ambiguous(true)
        .behavior(if io::stdout().is_terminal() { Behavior::Stdio } else { Behavior::PreferTerm });
    let shell = RefCell::new(shell);
    let mut editor = Editor::<Assistant<'_, '_>, FileHistory>::with_config(config.build())?;
    editor.set_helper(Some(Assistant(&shell)));
    let mut history = HistoryFile::open(editor.history_mut());
    if !shell.borrow().has_ended {
        shell.borrow_mut().say(format!("{}. Type :help for help.", crate::version()));
    }
    while !shell.borrow().has_ended {
        flush_stdout();
        // The prompt erases its line, where standard error or a child may have left text. A screen's width of spaces
        // reaches the next line only from there.
        if let Some((columns, _)) = editor.dimensions().filter(|_| is_screen()) {
            write!(io::stdout(), "{:1$}\r", "", usize::from(columns)).and_then(|()| io::stdout().flush())?;
        }
        let prompt = format!("{}> ", shell.borrow().context.namespace());
        match editor.readline(&prompt) {
            Ok(input) => {
                history.add(editor.history_mut(), input.trim_end());
                shell.borrow_mut().enter(input.as_bytes());
            }
            Err(ReadlineError::Interrupted) => {}
            Err(ReadlineError::Eof) => break,
            Err(ReadlineError::Io(error)) if error.kind() == ErrorKind::InvalidData => {
                shell.borrow_mut().complain("The input is not UTF-8");
            }
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// What the editor asks while a line is typed.
struct Assistant<'a, 'vm>(&'a RefCell<Shell<'vm>>);

impl Helper for Assistant<'_, '_> {}

impl Hinter for Assistant<'_, '_> {
    type Hint = String;
}

impl Validator for Assistant<'_, '_> {
    fn validate(&self, context: &mut ValidationContext<'_>) -> Result<ValidationResult> {
        let is_finished = input::is_finished(context.input().as_bytes());
        Ok(if is_finished { ValidationResult::Valid(None) } else { ValidationResult::Incomplete })
    }
}

impl Highlighter for Assistant<'_, '_> {
    fn highlight<'line>(&self, line: &'line str, _cursor: usize) -> Cow<'line, str> {
        self.0.borrow().palette.highlight(line).into()
    }

    fn highlight_char(&self, _line: &str, _cursor: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

impl Completer for Assistant<'_, '_> {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> Result<(usize, Vec<Pair>)> {
        let typed = &line[..cursor];
        if typed.starts_with(":load ") {
            return FilenameCompleter::new().complete_path(line, cursor);
        }
        let is_indenting = typed.rsplit('\n').next().is_some_and(|line| line.trim().is_empty());
        let (start, words) = match is_indenting {
            true => (cursor, vec![INDENT.into()]),
            false => completion::complete(&mut self.0.borrow_mut(), typed),
        };
        Ok((start, words.into_iter().map(|word| Pair { display: word.clone(), replacement: word }).collect()))
    }
}
