//! As in PHP, the latest status and the real paths are remembered until the program may have changed them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::time::{Duration, Instant};

use nix::sys::stat::{FileStat, stat};
use spoor_vm::Str;

use super::as_path;

const MOST_PATHS: usize = 16_384;
const PATH_LIFETIME: Duration = Duration::from_secs(120);

#[derive(Default)]
struct Cache {
    latest: Option<(Vec<u8>, FileStat)>,
    real_paths: HashMap<Vec<u8>, (Vec<u8>, Instant)>,
}

thread_local!(static CACHE: RefCell<Cache> = RefCell::default());

pub fn forget() {
    CACHE.with_borrow_mut(|cache| {
        if cache.latest.is_some() || !cache.real_paths.is_empty() {
            *cache = Cache::default();
        }
    });
}

pub fn status(name: &[u8]) -> nix::Result<FileStat> {
    CACHE.with_borrow_mut(|cache| match &cache.latest {
        Some((known, status)) if known == name => Ok(*status),
        _ => stat(as_path(name)).inspect(|&status| cache.latest = Some((name.to_vec(), status))),
    })
}

pub fn real_path(name: &[u8]) -> Option<Str> {
    CACHE.with_borrow_mut(|Cache { real_paths, .. }| {
        if let Some((real, _)) = real_paths.get(name).filter(|(_, since)| since.elapsed() < PATH_LIFETIME) {
            return Some(Str::new(real));
        }
        let real = std::fs::canonicalize(OsStr::from_bytes(name)).ok()?.into_os_string().into_vec();
        if real_paths.len() == MOST_PATHS {
            real_paths.clear();
        }
        real_paths.insert(name.to_vec(), (real.clone(), Instant::now()));
        Some(real.into())
    })
}
