//! Locales. Spoor has the C locale and its UTF-8 variant, and refuses others as a system that lacks them would.

use spoor_vm::prelude::*;

constants! {
    LC_CTYPE = 0,
    LC_NUMERIC = 1,
    LC_TIME = 2,
    LC_COLLATE = 3,
    LC_MONETARY = 4,
    LC_MESSAGES = 5,
    LC_ALL = 6,
    CHAR_MAX = 127,
}

/// By their numbers in the GNU C library.
const CATEGORIES: [&str; 13] = [
    "LC_CTYPE",
    "LC_NUMERIC",
    "LC_TIME",
    "LC_COLLATE",
    "LC_MONETARY",
    "LC_MESSAGES",
    "LC_ALL",
    "LC_PAPER",
    "LC_NAME",
    "LC_ADDRESS",
    "LC_TELEPHONE",
    "LC_MEASUREMENT",
    "LC_IDENTIFICATION",
];

#[derive(Clone)]
struct Locales([&'static str; CATEGORIES.len()]);

impl Default for Locales {
    fn default() -> Locales {
        Locales(std::array::from_fn(|category| if category == LC_CTYPE as usize { "C.UTF-8" } else { "C" }))
    }
}

/// The categories that one stands for.
fn members(category: usize) -> impl Iterator<Item = usize> + Clone {
    let all = LC_ALL as usize;
    (0..CATEGORIES.len()).filter(move |&member| member != all && (category == all || member == category))
}

/// The locale that a name means for a category. The name may list one for each, or be empty to ask the environment.
fn resolve(name: &str, category: &str) -> Option<&'static str> {
    match name {
        "C" | "POSIX" => Some("C"),
        "C.UTF-8" => Some("C.UTF-8"),
        "C.utf8" => Some("C.utf8"),
        "" => {
            let mut chosen = ["LC_ALL", category, "LANG"].into_iter().filter_map(|name| std::env::var(name).ok());
            chosen.find(|name| !name.is_empty()).map_or(Some("C"), |name| resolve(&name, category))
        }
        _ => {
            let listed = name.split(';').find_map(|pair| pair.strip_prefix(category)?.strip_prefix('='));
            resolve(listed.filter(|name| !name.is_empty())?, category)
        }
    }
}

impl Locales {
    /// The name `0` changes nothing.
    fn set(&mut self, category: usize, name: &[u8]) -> Option<String> {
        if name != b"0" {
            let mut changed = self.clone();
            for member in members(category) {
                changed.0[member] = resolve(str::from_utf8(name).ok()?, CATEGORIES[member])?;
            }
            *self = changed;
        }
        let first = self.0[members(category).next()?];
        if members(category).all(|member| self.0[member] == first) {
            return Some(first.to_owned());
        }
        Some(
            members(category)
                .map(|member| format!("{}={}", CATEGORIES[member], self.0[member]))
                .collect::<Vec<_>>()
                .join(";"),
        )
    }
}

#[builtin]
fn setlocale(
    vm: &mut Vm,
    category: i64,
    #[shown("")] locales: &Value,
    #[shown("")] rest: &[Value],
) -> Result<OrFalse<String>> {
    for argument in [locales].into_iter().chain(rest) {
        for name in argument.as_array().map_or_else(|| vec![argument.clone()], |names| names.values().collect()) {
            let name = vm.to_string(&name)?;
            if name.len() >= 255 {
                builtin_warning!(vm, "Specified locale name is too long")?;
            } else if let Some(locale) = vm.state::<Locales>().set(category as usize, &name) {
                return Ok(Some(locale));
            }
        }
    }
    Ok(None)
}

#[builtin(leaf)]
fn localeconv() -> Array {
    let texts =
        "thousands_sep int_curr_symbol currency_symbol mon_decimal_point mon_thousands_sep positive_sign negative_sign";
    let numbers =
        "int_frac_digits frac_digits p_cs_precedes p_sep_by_space n_cs_precedes n_sep_by_space p_sign_posn n_sign_posn";
    let groups: [(_, Value); 4] = [
        ("decimal_point", ".".into()),
        (texts, "".into()),
        (numbers, CHAR_MAX.into()),
        ("grouping mon_grouping", Array::new().into()),
    ];
    groups.iter().flat_map(|(names, value)| names.split(' ').map(|name| (name, value.clone()))).collect()
}
