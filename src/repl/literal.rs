//! Values as text that reads like PHP, and that the lexer can colour. What is left out is told in a comment.

use spoor_stdlib::{case_name, unmangle};
use spoor_vm::operations::SHORTEST;
use spoor_vm::{Array, Callable, ClassFlags, KeyRef, Object, Result, Str, Value, View, Vm};

const COLUMNS: usize = 80;
const INDENT: &str = "  ";
const DEEPEST: usize = 8;
/// Of one array or object, and of the whole value.
const MOST_ITEMS: usize = 100;
const MOST_ITEMS_IN_ALL: usize = 500;
const MOST_BYTES: usize = 1000;

/// `column` is where the text will start.
pub fn of(vm: &mut Vm, value: &Value, column: usize) -> Result<String> {
    Printer { vm, open: Vec::new(), items_left: MOST_ITEMS_IN_ALL }.value(value, column)
}

struct Printer<'vm> {
    vm: &'vm mut Vm,
    /// The addresses of the arrays and objects that we are inside.
    open: Vec<usize>,
    items_left: usize,
}

impl Printer<'_> {
    fn value(&mut self, value: &Value, column: usize) -> Result<String> {
        Ok(match value.view() {
            View::Null => "null".into(),
            View::Bool(bool) => bool.to_string(),
            View::Int(int) => int.to_string(),
            View::Float(float) => {
                let text = Str::from_float(float, SHORTEST);
                format!("{text}{}", if float.is_finite() && !text.contains(&b'.') { ".0" } else { "" })
            }
            View::String(string) => quote(string),
            View::Resource(resource) => format!("resource({}) /* {} */", resource.id(), resource.kind()),
            View::Reference(reference) => self.value(&reference.get(), column)?,
            View::Array(array) => self.array(array, column)?,
            View::Object(object) => self.object(object, column)?,
        })
    }

    fn array(&mut self, array: &Array, column: usize) -> Result<String> {
        let is_list = array.is_list();
        let label = |key: KeyRef<'_>| match key {
            _ if is_list => String::new(),
            KeyRef::Int(int) => format!("{int} => "),
            KeyRef::String(name) => format!("{} => ", quote(name)),
        };
        let items = self.items(array.address(), array, label)?;
        let is_flat = is_list && array.values().take(items.len()).all(|value| is_scalar(&value.dereferenced()));
        Ok(format!("[{}]", self.arrange(&items, column, is_flat)))
    }

    fn object(&mut self, object: &Object, column: usize) -> Result<String> {
        let class = object.class();
        if let Some(case) = case_name(object) {
            return Ok(format!("{class}::{case}"));
        }
        if let Some(function) = class.is(ClassFlags::CLOSURE).then(|| Callable::closure(object).target()).flatten() {
            return Ok(format!("Closure {}", function.signature()));
        }
        let properties = self.vm.debug_properties(object)?;
        let items = self.items(object.address(), &properties, property_label)?;
        Ok(format!("{class} {{{}}}", self.arrange(&items, column + class.display_name().len() + 1, false)))
    }

    fn items(&mut self, address: usize, entries: &Array, label: impl Fn(KeyRef<'_>) -> String) -> Result<Vec<String>> {
        if self.open.contains(&address) {
            return Ok(vec!["/* recursion */".into()]);
        }
        self.open.push(address);
        let mut items = Vec::new();
        for (key, value) in entries.iter().take(if self.open.len() > DEEPEST { 0 } else { MOST_ITEMS }) {
            let Some(items_left) = self.items_left.checked_sub(1) else { break };
            self.items_left = items_left;
            let label = label(key);
            let text = self.value(&value, self.open.len() * INDENT.len() + label.len())?;
            items.push(label + &text);
        }
        self.open.pop();
        if items.len() < entries.len() {
            items.push(format!("/* {} more */", entries.len() - items.len()));
        }
        Ok(items)
    }

    /// On the line that has begun if they fit, and else one to a line, or as many as fit if they are `flat`.
    fn arrange(&self, items: &[String], column: usize, is_flat: bool) -> String {
        let width = |text: &str| text.chars().count();
        let together = items.join(", ");
        if items.is_empty() || !together.contains('\n') && column + width(&together) + "[],".len() <= COLUMNS {
            return together;
        }
        let margin = INDENT.repeat(self.open.len());
        let mut lines: Vec<String> = Vec::new();
        for item in items {
            match lines.last_mut() {
                Some(line) if is_flat && width(line) + width(item) + " ,".len() <= COLUMNS => {
                    *line += &format!(" {item},")
                }
                _ => lines.push(format!("{margin}{INDENT}{item},")),
            }
        }
        format!("\n{}\n{margin}", lines.join("\n"))
    }
}

fn is_scalar(value: &Value) -> bool {
    !matches!(value.view(), View::Array(_) | View::Object(_))
}

fn property_label(key: KeyRef<'_>) -> String {
    let KeyRef::String(mangled) = key else { return format!("{key}: ") };
    let (owner, name) = unmangle(mangled);
    let visibility = owner.map_or("", |owner| if owner == b"*" { "protected " } else { "private " });
    let is_word = !name.is_empty() && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    format!("{visibility}{}: ", if is_word { name.escape_ascii().to_string() } else { quote(name) })
}

/// No byte of it can command the terminal.
fn quote(bytes: &[u8]) -> String {
    let is_boundary = |end: &usize| bytes.get(*end).is_none_or(|byte| !(0x80..0xc0).contains(byte));
    let end = (MOST_BYTES - 3..MOST_BYTES).chain([MOST_BYTES]).rfind(is_boundary).unwrap_or(MOST_BYTES);
    let (shown, rest) = bytes.split_at(end.min(bytes.len()));
    let mut text = String::new();
    for chunk in shown.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '"' | '\\' | '$' => text.extend(['\\', character]),
                '\n' | '\r' | '\t' => text.extend(character.escape_default()),
                '\0'..' ' | '\x7f' => text += &format!("\\x{:02x}", u32::from(character)),
                // The last ones would be printed as the single bytes that they stand for in messages.
                '\u{80}'..'\u{a0}' | '\u{10ff00}'.. => text.extend(character.escape_unicode()),
                _ => text.push(character),
            }
        }
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
    }
    if rest.is_empty() { format!("\"{text}\"") } else { format!("\"{text}\" /* {} more bytes */", rest.len()) }
}
