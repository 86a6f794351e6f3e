//! Builtins about the running program itself: its output, errors, settings, calls, variables and process.

mod assertions;
mod calls;
mod environment;
mod errors;
mod getopt;
mod headers;
mod information;
mod output;
mod process;
mod settings;
mod variables;
mod version;
