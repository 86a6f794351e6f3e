//! The file that keeps inputs from one run to the next.

use std::env;
use std::path::{Path, PathBuf};

use rustyline::history::{FileHistory, History};

/// It has no path if none is wanted, or once it has failed.
pub struct HistoryFile(Option<PathBuf>);

impl HistoryFile {
    pub fn open(history: &mut FileHistory) -> HistoryFile {
        let path = env::var_os("SPOOR_HISTORY").map(PathBuf::from);
        let path = path.or_else(|| Some(env::home_dir()?.join(".spoor_history")));
        let mut file = HistoryFile(path.filter(|path| !path.as_os_str().is_empty()));
        file.try_to(|path| if path.exists() { history.load(path) } else { Ok(()) });
        file
    }

    /// It is written at once, so that no crash loses it and other shells' inputs stay.
    pub fn add(&mut self, history: &mut FileHistory, input: &str) {
        if history.add(input).is_ok_and(|is_new| is_new) {
            self.try_to(|path| history.append(path));
        }
    }

    fn try_to(&mut self, action: impl FnOnce(&Path) -> rustyline::Result<()>) {
        if let Some(path) = &self.0
            && let Err(error) = action(path)
        {
            crate::complain(format!("spoor: the history is not kept in {}: {error}", path.display()).as_bytes());
            self.0 = None;
        }
    }
}
