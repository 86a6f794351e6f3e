//! What the file system knows about a file.

use nix::sys::stat::{self, FileStat, SFlag};
use nix::sys::statvfs::{Statvfs, statvfs};
use nix::unistd::{AccessFlags, access};
use spoor_vm::prelude::*;

use super::device::Device;
use super::stream::Stream;
use super::{as_path, cache, or_warn, path_argument};

const FIELDS: [&str; 13] =
    ["dev", "ino", "mode", "nlink", "uid", "gid", "rdev", "size", "atime", "mtime", "ctime", "blksize", "blocks"];

fn numbered_and_named(values: [i64; 13]) -> Array {
    let mut array: Array = values.into_iter().map(Value::from).collect();
    FIELDS.into_iter().zip(values).for_each(|(name, value)| array.insert_named(name, value));
    array
}

fn to_array(status: FileStat) -> Array {
    numbered_and_named([
        status.st_dev as i64,
        status.st_ino as i64,
        status.st_mode.into(),
        status.st_nlink as i64,
        status.st_uid.into(),
        status.st_gid.into(),
        status.st_rdev as i64,
        status.st_size,
        status.st_atime,
        status.st_mtime,
        status.st_ctime,
        status.st_blksize as _,
        status.st_blocks,
    ])
}

fn kind(status: FileStat) -> SFlag {
    SFlag::from_bits_truncate(status.st_mode) & SFlag::S_IFMT
}

fn or_complain(vm: &mut Vm, call: &str, name: &[u8], outcome: nix::Result<FileStat>) -> Result<Option<FileStat>> {
    if name.contains(&0) {
        builtin_warning!(vm, "Filename contains null byte")?;
    } else if outcome.is_err() && !name.is_empty() {
        builtin_warning!(vm, "{call} failed for {}", Bytes(name))?;
    }
    Ok(outcome.ok())
}

fn status(vm: &mut Vm, name: &[u8]) -> Result<Option<FileStat>> {
    or_complain(vm, "stat", name, cache::status(name))
}

fn link_status(vm: &mut Vm, name: &[u8]) -> Result<Option<FileStat>> {
    or_complain(vm, "Lstat", name, stat::lstat(as_path(name)))
}

macro_rules! status_fields {
    ($($name:ident: $field:ident),*) => {$(
        #[builtin]
        fn $name(vm: &mut Vm, filename: &[u8]) -> Result<OrFalse<i64>> {
            Ok(status(vm, filename)?.map(|status| status.$field as i64))
        }
    )*};
}

status_fields! {
    fileatime: st_atime, filectime: st_ctime, filemtime: st_mtime, filegroup: st_gid, fileowner: st_uid,
    fileinode: st_ino, fileperms: st_mode, filesize: st_size
}

#[builtin(name = "stat")]
fn whole_status(vm: &mut Vm, filename: &[u8]) -> Result<OrFalse<Array>> {
    Ok(status(vm, filename)?.map(to_array))
}

#[builtin]
fn lstat(vm: &mut Vm, filename: &[u8]) -> Result<OrFalse<Array>> {
    Ok(link_status(vm, filename)?.map(to_array))
}

#[builtin]
fn fstat(vm: &mut Vm, stream: &Resource) -> Result<OrFalse<Array>> {
    let stream = Stream::argument(vm, 1, stream)?;
    Ok(match &stream.state.borrow().device {
        Device::Memory(memory) => {
            let mode = if stream.is_writable() { 0o100_666 } else { 0o100_444 };
            let size = memory.bytes.get_ref().len() as i64;
            Some(numbered_and_named([12, 0, mode, 1, 0, 0, -1, size, 0, 0, 0, -1, -1]))
        }
        device => device.descriptor().and_then(|descriptor| stat::fstat(descriptor).ok()).map(to_array),
    })
}

#[builtin]
fn filetype(vm: &mut Vm, filename: &[u8]) -> Result<OrFalse<Str>> {
    let name = |status| match kind(status) {
        SFlag::S_IFLNK => "link",
        SFlag::S_IFIFO => "fifo",
        SFlag::S_IFCHR => "char",
        SFlag::S_IFDIR => "dir",
        SFlag::S_IFBLK => "block",
        SFlag::S_IFREG => "file",
        SFlag::S_IFSOCK => "socket",
        _ => "unknown",
    };
    Ok(link_status(vm, filename)?.map(|status| name(status).into()))
}

#[builtin]
fn linkinfo(vm: &mut Vm, path: &[u8]) -> Result<OrFalse<i64>> {
    let outcome = stat::lstat(path_argument(vm, 1, path)?).map_err(Into::into);
    Ok(Some(or_warn(vm, b"", "", outcome)?.map_or(-1, |status| status.st_dev as i64)))
}

/// That of the main script.
fn script_status(vm: &Vm) -> Option<FileStat> {
    stat::stat(as_path(vm.includes.files().next()?)).ok()
}

#[builtin]
fn getmyuid(vm: &mut Vm) -> OrFalse<u32> {
    Some(script_status(vm).map_or(nix::unistd::getuid().as_raw(), |status| status.st_uid))
}

#[builtin]
fn getmygid(vm: &mut Vm) -> OrFalse<u32> {
    Some(script_status(vm).map_or(nix::unistd::getgid().as_raw(), |status| status.st_gid))
}

#[builtin]
fn getmyinode(vm: &mut Vm) -> OrFalse<i64> {
    script_status(vm).map(|status| status.st_ino as i64)
}

#[builtin]
fn getlastmod(vm: &mut Vm) -> OrFalse<i64> {
    script_status(vm).map(|status| status.st_mtime)
}

#[builtin]
fn get_current_user(vm: &mut Vm) -> Str {
    let owner = getmyuid(vm).and_then(|id| nix::unistd::User::from_uid(id.into()).ok()?);
    owner.map(|user| user.name.into()).unwrap_or_default()
}

#[builtin]
fn sys_getloadavg() -> OrFalse<Array> {
    let averages = std::fs::read_to_string("/proc/loadavg").ok()?;
    averages.split(' ').take(3).map(|average| average.parse::<f64>().ok().map(Value::from)).collect()
}

#[builtin]
fn file_exists(filename: &[u8]) -> bool {
    access(as_path(filename), AccessFlags::F_OK).is_ok()
}

#[builtin]
fn is_readable(filename: &[u8]) -> bool {
    access(as_path(filename), AccessFlags::R_OK).is_ok()
}

#[builtin(alias = "is_writeable")]
fn is_writable(filename: &[u8]) -> bool {
    access(as_path(filename), AccessFlags::W_OK).is_ok()
}

#[builtin]
fn is_executable(filename: &[u8]) -> bool {
    access(as_path(filename), AccessFlags::X_OK).is_ok()
}

#[builtin]
fn is_file(filename: &[u8]) -> bool {
    cache::status(filename).map(kind) == Ok(SFlag::S_IFREG)
}

#[builtin]
fn is_dir(filename: &[u8]) -> bool {
    cache::status(filename).map(kind) == Ok(SFlag::S_IFDIR)
}

#[builtin]
fn is_link(filename: &[u8]) -> bool {
    as_path(filename).is_symlink()
}

#[builtin]
fn clearstatcache(
    vm: &mut Vm,
    #[default(false)] _clear_realpath_cache: bool,
    #[default("")] filename: &[u8],
) -> Result {
    path_argument(vm, 2, filename).map(|_| cache::forget())
}

fn disk_space(vm: &mut Vm, directory: &[u8], blocks: fn(&Statvfs) -> u64) -> Result<Option<f64>> {
    let outcome = statvfs(path_argument(vm, 1, directory)?).map_err(Into::into);
    Ok(or_warn(vm, b"", "", outcome)?.map(|disk| blocks(&disk) as f64 * disk.fragment_size() as f64))
}

#[builtin(alias = "diskfreespace")]
fn disk_free_space(vm: &mut Vm, directory: &[u8]) -> Result<OrFalse<f64>> {
    disk_space(vm, directory, Statvfs::blocks_available)
}

#[builtin]
fn disk_total_space(vm: &mut Vm, directory: &[u8]) -> Result<OrFalse<f64>> {
    disk_space(vm, directory, Statvfs::blocks)
}
