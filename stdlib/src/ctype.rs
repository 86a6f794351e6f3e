//! [Character classes](https://www.php.net/manual/en/book.ctype.php), in the C locale.

use spoor_vm::prelude::*;

fn consists_of(vm: &mut Vm, text: &Value, class: impl Fn(&u8) -> bool) -> Result<bool> {
    match text.as_string() {
        Some(text) => Ok(!text.is_empty() && text.iter().all(class)),
        None => non_string_consists_of(vm, text, &class),
    }
}

/// A small integer is taken as a byte, and any other as its digits.
#[cold]
fn non_string_consists_of(vm: &mut Vm, value: &Value, class: &dyn Fn(&u8) -> bool) -> Result<bool> {
    builtin_deprecated!(vm, "Argument of type {} will be interpreted as string in the future", value.type_name())?;
    Ok(match value.as_int() {
        Some(byte @ -128..=255) => class(&(byte as u8)),
        Some(int) => int.to_string().as_bytes().iter().all(class),
        None => false,
    })
}

/// As C's `isspace`, which counts the vertical tab.
pub fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

macro_rules! character_classes {
    ($($name:ident: $class:expr,)*) => {$(
        #[builtin(leaf, intrinsic = CharacterClass)]
        fn $name(vm: &mut Vm, text: &Value) -> Result<bool> {
            consists_of(vm, text, $class)
        }
    )*};
}

character_classes! {
    ctype_alnum: u8::is_ascii_alphanumeric,
    ctype_alpha: u8::is_ascii_alphabetic,
    ctype_cntrl: u8::is_ascii_control,
    ctype_digit: u8::is_ascii_digit,
    ctype_graph: u8::is_ascii_graphic,
    ctype_lower: u8::is_ascii_lowercase,
    ctype_print: |byte| matches!(byte, b' '..=b'~'),
    ctype_punct: u8::is_ascii_punctuation,
    ctype_space: is_space,
    ctype_upper: u8::is_ascii_uppercase,
    ctype_xdigit: u8::is_ascii_hexdigit,
}
