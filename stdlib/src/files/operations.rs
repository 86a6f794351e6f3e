//! Making, changing, finding and removing files.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{self as unix, DirBuilderExt, PermissionsExt};
use std::path::Path;

use nix::errno::Errno;
use nix::sys::stat::{self, Mode, UtimensatFlags};
use nix::sys::time::TimeSpec;
use nix::unistd::{Group, User};
use spoor_vm::prelude::*;

use super::open::open_file;
use super::{as_path, cache, context, or_warn, path_argument, path_text, succeeds};
use crate::strings::path::base_name;

#[builtin]
fn unlink(vm: &mut Vm, filename: &[u8], context: Option<&Resource>) -> Result<bool> {
    let path = path_argument(vm, 1, filename)?;
    context::given_or_default(vm, context)?;
    succeeds(vm, filename, fs::remove_file(path))
}

#[builtin]
fn rename(vm: &mut Vm, from: &[u8], to: &[u8], context: Option<&Resource>) -> Result<bool> {
    let (source, target) = (path_argument(vm, 1, from)?, path_argument(vm, 2, to)?);
    context::given_or_default(vm, context)?;
    let outcome = fs::rename(source, target).or_else(|error| match error.kind() {
        ErrorKind::CrossesDevices if source.is_file() => fs::copy(source, target).and_then(|_| fs::remove_file(source)),
        _ => Err(error),
    });
    succeeds(vm, &[from, to].join(&b','), outcome)
}

#[builtin]
fn mkdir(
    vm: &mut Vm,
    directory: &[u8],
    #[default(0o777, "0777")] permissions: i64,
    #[default(false)] recursive: bool,
    context: Option<&Resource>,
) -> Result<bool> {
    let path = path_argument(vm, 1, directory)?;
    context::given_or_default(vm, context)?;
    let makes_parents = recursive && !directory.is_empty() && !path.exists();
    succeeds(vm, b"", DirBuilder::new().mode(permissions as u32).recursive(makes_parents).create(path))
}

#[builtin]
fn rmdir(vm: &mut Vm, directory: &[u8], context: Option<&Resource>) -> Result<bool> {
    let path = path_argument(vm, 1, directory)?;
    context::given_or_default(vm, context)?;
    succeeds(vm, directory, fs::remove_dir(path))
}

#[builtin]
fn touch(vm: &mut Vm, filename: &[u8], mtime: Option<i64>, atime: Option<i64>) -> Result<bool> {
    let path = path_argument(vm, 1, filename)?;
    if filename.is_empty() {
        return Ok(false);
    }
    if mtime.is_none() && atime.is_some() {
        return argument_error!(vm, ValueError, 2, "cannot be null when argument #3 ($atime) is an integer");
    }
    let complaint = format!("Unable to create file {} because ", Bytes(filename));
    if !path.exists() && or_warn(vm, b"", &complaint, open_file(filename, b"c"))?.is_none() {
        return Ok(false);
    }
    let [accessed, modified] =
        [atime.or(mtime), mtime].map(|time| time.map_or(TimeSpec::UTIME_NOW, |seconds| TimeSpec::new(seconds, 0)));
    let outcome = stat::utimensat(nix::fcntl::AT_FDCWD, path, &accessed, &modified, UtimensatFlags::FollowSymlink);
    cache::forget();
    Ok(or_warn(vm, b"", "Utime failed: ", outcome.map_err(Into::into))?.is_some())
}

#[builtin]
fn chmod(vm: &mut Vm, filename: &[u8], permissions: i64) -> Result<bool> {
    let outcome = fs::set_permissions(path_argument(vm, 1, filename)?, Permissions::from_mode(permissions as u32));
    succeeds(vm, b"", outcome)
}

enum Owner {
    User,
    Group,
}

fn change_owner(vm: &mut Vm, filename: &[u8], role: Owner, owner: &Value, follows_links: bool) -> Result<bool> {
    let path = path_argument(vm, 1, filename)?;
    let name = vm.to_string(owner)?.to_string();
    let number = owner.as_int().map(|id| id as u32);
    let (label, user, group) = match role {
        Owner::User => ("uid", number.or_else(|| Some(User::from_name(&name).ok()??.uid.as_raw())), None),
        Owner::Group => ("gid", None, number.or_else(|| Some(Group::from_name(&name).ok()??.gid.as_raw()))),
    };
    if user.or(group).is_none() {
        return builtin_warning!(vm, "Unable to find {label} for {name}").map(|()| false);
    }
    succeeds(vm, b"", if follows_links { unix::chown(path, user, group) } else { unix::lchown(path, user, group) })
}

#[builtin]
fn chown(vm: &mut Vm, filename: &[u8], #[php("string|int")] user: &Value) -> Result<bool> {
    change_owner(vm, filename, Owner::User, user, true)
}

#[builtin]
fn lchown(vm: &mut Vm, filename: &[u8], #[php("string|int")] user: &Value) -> Result<bool> {
    change_owner(vm, filename, Owner::User, user, false)
}

#[builtin]
fn chgrp(vm: &mut Vm, filename: &[u8], #[php("string|int")] group: &Value) -> Result<bool> {
    change_owner(vm, filename, Owner::Group, group, true)
}

#[builtin]
fn lchgrp(vm: &mut Vm, filename: &[u8], #[php("string|int")] group: &Value) -> Result<bool> {
    change_owner(vm, filename, Owner::Group, group, false)
}

#[builtin]
fn umask(mask: Option<i64>) -> i64 {
    let previous = stat::umask(Mode::from_bits_truncate(0o077));
    stat::umask(mask.map_or(previous, |mask| Mode::from_bits_truncate(mask as u32 & 0o777)));
    previous.bits().into()
}

#[builtin]
fn symlink(vm: &mut Vm, target: &[u8], link: &[u8]) -> Result<bool> {
    let outcome = unix::symlink(path_argument(vm, 1, target)?, path_argument(vm, 2, link)?);
    succeeds(vm, b"", outcome)
}

#[builtin(name = "link")]
fn hard_link(vm: &mut Vm, target: &[u8], link: &[u8]) -> Result<bool> {
    let outcome = fs::hard_link(path_argument(vm, 1, target)?, path_argument(vm, 2, link)?);
    succeeds(vm, b"", outcome)
}

#[builtin]
fn readlink(vm: &mut Vm, path: &[u8]) -> Result<OrFalse<Str>> {
    let outcome = fs::read_link(path_argument(vm, 1, path)?);
    Ok(or_warn(vm, b"", "", outcome)?.map(path_text))
}

#[builtin]
fn realpath(vm: &mut Vm, path: &[u8]) -> Result<OrFalse<Str>> {
    path_argument(vm, 1, path)?;
    Ok(cache::real_path(if path.is_empty() { b"." } else { path }))
}

#[builtin]
pub fn sys_get_temp_dir(vm: &mut Vm) -> Str {
    let chosen = [vm.settings.get("sys_temp_dir"), std::env::var_os("TMPDIR").map(path_text)];
    let directory = chosen.into_iter().flatten().find(|name| !name.is_empty()).unwrap_or_else(|| "/tmp".into());
    Str::new(directory.strip_suffix(b"/").unwrap_or(&directory))
}

fn create_unique(directory: &Path, prefix: &[u8]) -> io::Result<Str> {
    let mut builder = tempfile::Builder::new();
    let file = builder.prefix(OsStr::from_bytes(prefix)).rand_bytes(19).tempfile_in(fs::canonicalize(directory)?)?;
    Ok(path_text(file.keep().map_err(|_| Errno::EIO)?.1))
}

#[builtin]
fn tempnam(vm: &mut Vm, directory: &[u8], prefix: &[u8]) -> Result<OrFalse<Str>> {
    let wanted = path_argument(vm, 1, directory)?;
    path_argument(vm, 2, prefix)?;
    let prefix = base_name(prefix);
    let prefix = &prefix[..prefix.len().min(63)];
    if let Ok(name) = create_unique(wanted, prefix) {
        return Ok(Some(name));
    }
    if !directory.is_empty() {
        builtin_notice!(vm, "file created in the system's temporary directory")?;
    }
    Ok(create_unique(as_path(&sys_get_temp_dir(vm)), prefix).ok())
}
