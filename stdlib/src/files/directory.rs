//! [Directories](https://www.php.net/manual/en/ref.dir.php).

use std::io;
use std::path::Path;
use std::rc::Rc;

use nix::dir::Dir;
use nix::fcntl::OFlag;
use nix::sys::stat::Mode;
use spoor_vm::prelude::*;
use spoor_vm::system::describe;

use super::device::Device;
use super::open::register;
use super::stream::{Description, Stream};
use super::{context, or_warn, path_argument, path_text};

classes!("directory.php": "Directory");

constants! { SCANDIR_SORT_ASCENDING = 0, SCANDIR_SORT_DESCENDING = 1, SCANDIR_SORT_NONE = 2 }

/// The names in a directory, `.` and `..` among them, in the system's order.
pub struct Listing {
    directory: Dir,
    pub names: std::vec::IntoIter<Str>,
}

impl Listing {
    pub fn open(path: &Path) -> io::Result<Listing> {
        let directory = Dir::open(path, OFlag::O_DIRECTORY | OFlag::O_CLOEXEC, Mode::empty())?;
        let mut listing = Listing { directory, names: Vec::new().into_iter() };
        listing.rewind().map(|()| listing)
    }

    pub fn rewind(&mut self) -> io::Result<()> {
        let names = self.directory.iter().map(|entry| Ok(Str::new(entry?.file_name().to_bytes())));
        self.names = names.collect::<io::Result<Vec<_>>>()?.into_iter();
        Ok(())
    }
}

#[derive(Default)]
struct LastOpened(Option<Resource>);

#[builtin(returns = "")]
fn opendir(vm: &mut Vm, directory: &[u8], context: Option<&Resource>) -> Result<OrFalse<Resource>> {
    let path = path_argument(vm, 1, directory)?;
    context::given_or_default(vm, context)?;
    if directory.is_empty() {
        return Ok(None);
    }
    let Some(listing) = or_warn(vm, directory, "Failed to open directory: ", Listing::open(path))? else {
        return Ok(None);
    };
    let description = Description { wrapper: Some("plainfile"), kind: "dir", mode: "r".into(), ..Default::default() };
    let resource = register(vm, Stream::new(Device::Directory(listing), description));
    vm.state::<LastOpened>().0 = Some(resource.clone());
    Ok(Some(resource))
}

#[builtin(returns = "Directory|false")]
fn dir(vm: &mut Vm, directory: &[u8], context: Option<&Resource>) -> Result<OrFalse<Object>> {
    let Some(handle) = opendir(vm, directory, context)? else { return Ok(None) };
    let class = vm.builtin_class("Directory");
    Ok(Some(Object::new(class, &[directory.into(), handle.into()])))
}

fn directory_argument(vm: &mut Vm, handle: Option<&Resource>) -> Result<(Resource, Rc<Stream>)> {
    if handle.is_none() {
        builtin_deprecated!(
            vm,
            "Passing null is deprecated, instead the last opened directory stream should be provided"
        )?;
    }
    let last = vm.state::<LastOpened>().0.as_ref().filter(|last| !last.is_closed());
    let Some(handle) = handle.or(last).cloned() else { return throw!(vm, TypeError, "No resource supplied") };
    let stream = Stream::argument(vm, 1, &handle)?;
    if stream.description.kind != "dir" {
        return argument_error!(vm, TypeError, 1, "must be a valid Directory resource");
    }
    Ok((handle, stream))
}

#[builtin]
fn readdir(vm: &mut Vm, dir_handle: Option<&Resource>) -> Result<OrFalse<Str>> {
    match &mut directory_argument(vm, dir_handle)?.1.state.borrow_mut().device {
        Device::Directory(listing) => Ok(listing.names.next()),
        _ => Ok(None),
    }
}

#[builtin]
fn rewinddir(vm: &mut Vm, dir_handle: Option<&Resource>) -> Result {
    directory_argument(vm, dir_handle)?.1.seek(vm, io::SeekFrom::Start(0)).map(drop)
}

#[builtin]
fn closedir(vm: &mut Vm, dir_handle: Option<&Resource>) -> Result {
    directory_argument(vm, dir_handle).map(|(handle, _)| handle.close())
}

fn with_number(error: &io::Error) -> (i32, String) {
    (error.raw_os_error().unwrap_or(0), describe(error))
}

#[builtin]
fn scandir(
    vm: &mut Vm,
    directory: &[u8],
    #[default(SCANDIR_SORT_ASCENDING)] sorting_order: i64,
    context: Option<&Resource>,
) -> Result<OrFalse<Array>> {
    let path = path_argument(vm, 1, directory)?;
    if directory.is_empty() {
        return argument_error!(vm, ValueError, 1, "must not be empty");
    }
    context::given_or_default(vm, context)?;
    let mut names: Vec<Str> = match Listing::open(path) {
        Ok(listing) => listing.names.collect(),
        Err(error) => {
            let (number, reason) = with_number(&error);
            warning!(vm, "scandir({}): Failed to open directory: {reason}", Bytes(directory))?;
            return builtin_warning!(vm, "(errno {number}): {reason}").map(|()| None);
        }
    };
    match sorting_order {
        SCANDIR_SORT_NONE => {}
        SCANDIR_SORT_ASCENDING => names.sort_unstable_by(|left, right| left[..].cmp(right)),
        _ => names.sort_unstable_by(|left, right| right[..].cmp(left)),
    }
    Ok(Some(names.into_iter().map(Value::from).collect()))
}

#[builtin]
fn getcwd() -> OrFalse<Str> {
    std::env::current_dir().ok().map(path_text)
}

#[builtin]
fn chdir(vm: &mut Vm, directory: &[u8]) -> Result<bool> {
    super::cache::forget();
    let Err(error) = std::env::set_current_dir(path_argument(vm, 1, directory)?) else { return Ok(true) };
    let (number, reason) = with_number(&error);
    builtin_warning!(vm, "{reason} (errno {number})").map(|()| false)
}
