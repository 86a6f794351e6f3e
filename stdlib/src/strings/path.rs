//! Taking paths apart, without a look at the file system.

use spoor_vm::prelude::*;

constants! {
    PATHINFO_DIRNAME = 1,
    PATHINFO_BASENAME = 2,
    PATHINFO_EXTENSION = 4,
    PATHINFO_FILENAME = 8,
    PATHINFO_ALL = 15,
}

fn without_final_slashes(path: &[u8]) -> &[u8] {
    &path[..path.iter().rposition(|&byte| byte != b'/').map_or(0, |last| last + 1)]
}

pub fn base_name(path: &[u8]) -> &[u8] {
    without_final_slashes(path).rsplit(|&byte| byte == b'/').next().unwrap_or_default()
}

pub fn directory_name(path: &[u8]) -> &[u8] {
    let trimmed = without_final_slashes(path);
    match without_final_slashes(&trimmed[..trimmed.len() - base_name(trimmed).len()]) {
        [] if path.is_empty() => b"",
        [] if path[0] == b'/' => b"/",
        [] => b".",
        directory => directory,
    }
}

#[builtin(leaf)]
fn basename(path: &[u8], #[default("")] suffix: &[u8]) -> Str {
    let name = base_name(path);
    if suffix.is_empty() {
        return Str::new(name);
    }
    Str::new(name.strip_suffix(suffix).filter(|stem| !stem.is_empty()).unwrap_or(name))
}

#[builtin(leaf)]
fn dirname(vm: &mut Vm, mut path: &[u8], #[default(1)] levels: i64) -> Result<Str> {
    if levels < 1 {
        return argument_error!(vm, ValueError, 2, "must be greater than or equal to 1");
    }
    for _ in 0..levels.min(path.len() as i64) {
        path = directory_name(path);
    }
    Ok(Str::new(path))
}

#[builtin(leaf, returns = "array|string")]
fn pathinfo(path: &[u8], #[default(PATHINFO_ALL)] flags: i64) -> Value {
    let name = base_name(path);
    let dot = memchr::memrchr(b'.', name);
    let parts = [
        (PATHINFO_DIRNAME, "dirname", Some(directory_name(path)).filter(|directory| !directory.is_empty())),
        (PATHINFO_BASENAME, "basename", Some(name)),
        (PATHINFO_EXTENSION, "extension", dot.map(|dot| &name[dot + 1..])),
        (PATHINFO_FILENAME, "filename", Some(&name[..dot.unwrap_or(name.len())])),
    ];
    let wanted = parts.into_iter().filter(|(flag, ..)| flags & flag != 0);
    let mut present = wanted.filter_map(|(_, key, part)| Some((key, Value::from(part?))));
    match flags {
        PATHINFO_ALL => present.collect::<Array>().into(),
        _ => present.next().map_or("".into(), |(_, part)| part),
    }
}
