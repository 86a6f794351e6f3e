//! [Password hashing](https://www.php.net/manual/en/book.password.php), with bcrypt.

use spoor_vm::prelude::*;

constants! { PASSWORD_DEFAULT: str = "2y", PASSWORD_BCRYPT: str = "2y", PASSWORD_BCRYPT_DEFAULT_COST = 12 }

fn is_bcrypt(algorithm: Option<&Value>) -> bool {
    match algorithm.map(Value::view) {
        None | Some(View::Int(0 | 1)) => true,
        Some(View::String(name)) => name == PASSWORD_BCRYPT,
        Some(_) => false,
    }
}

fn wanted_cost(vm: &mut Vm, options: &Array) -> Result<i64> {
    options.get_named("cost").map_or(Ok(PASSWORD_BCRYPT_DEFAULT_COST), |cost| vm.to_int(&cost))
}

/// Nothing if it is no bcrypt hash.
fn cost_of(hash: &[u8]) -> Option<i64> {
    Some(spoor_vm::operations::string_to_int(hash.strip_prefix(b"$2y$").filter(|_| hash.len() == 60)?))
}

#[builtin]
fn password_hash(
    vm: &mut Vm,
    password: &[u8],
    #[required]
    #[php("string|int")]
    algo: Option<&Value>,
    #[default([])] options: &Array,
) -> Result<String> {
    if !is_bcrypt(algo) {
        return argument_error!(vm, ValueError, 2, "must be a valid password hashing algorithm");
    }
    if password.contains(&0) {
        return throw!(vm, ValueError, "Bcrypt password must not contain null character");
    }
    let cost = wanted_cost(vm, options)?;
    if options.get_named("salt").is_some() {
        builtin_warning!(
            vm,
            "The \"salt\" option has been ignored, since providing a custom salt is no longer supported"
        )?;
    }
    let salt = crate::random::random_bytes(vm, 16)?.as_chunks().0[0];
    match u32::try_from(cost).ok().and_then(|cost| bcrypt::hash_with_salt(password, cost, salt).ok()) {
        Some(hash) => Ok(hash.format_for_version(bcrypt::Version::TwoY)),
        None => throw!(vm, ValueError, "Invalid bcrypt cost parameter specified: {cost}"),
    }
}

/// As in C, the password ends at a null byte.
#[builtin(leaf)]
fn password_verify(password: &[u8], hash: &[u8]) -> bool {
    let password = &password[..memchr::memchr(0, password).unwrap_or(password.len())];
    str::from_utf8(hash).is_ok_and(|hash| bcrypt::verify(password, hash).unwrap_or(false))
}

#[builtin(leaf)]
fn password_needs_rehash(
    vm: &mut Vm,
    hash: &[u8],
    #[required]
    #[php("string|int")]
    algo: Option<&Value>,
    #[default([])] options: &Array,
) -> Result<bool> {
    Ok(is_bcrypt(algo) && cost_of(hash) != Some(wanted_cost(vm, options)?))
}

#[builtin(leaf)]
fn password_get_info(hash: &[u8]) -> Array {
    let cost = cost_of(hash);
    let options: Array = cost.map(|cost| ("cost", cost.into())).into_iter().collect();
    let name = if cost.is_some() { "bcrypt" } else { "unknown" };
    [("algo", cost.and(Some(PASSWORD_BCRYPT)).into()), ("algoName", name.into()), ("options", options.into())]
        .into_iter()
        .collect()
}

#[builtin(leaf)]
fn password_algos() -> Array {
    [Value::from(PASSWORD_BCRYPT)].into_iter().collect()
}
