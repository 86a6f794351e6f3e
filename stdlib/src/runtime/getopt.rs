//! `getopt`, which skips what it does not know and stops at the first word that is no option.

use std::collections::VecDeque;

use spoor_vm::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    Value,
    OptionalValue,
}

impl Takes {
    /// Splits an option's declaration into its name and what its colons ask for.
    fn declared(declaration: &[u8]) -> (Str, Takes) {
        match declaration {
            [name @ .., b':', b':'] => (name.into(), Takes::OptionalValue),
            [name @ .., b':'] => (name.into(), Takes::Value),
            name => (name.into(), Takes::Nothing),
        }
    }
}

struct Reader {
    words: VecDeque<Str>,
    found: Array,
}

impl Reader {
    fn read_short(&mut self, mut letters: &[u8], known: &[(Str, Takes)]) {
        while let Some((letter, rest)) = letters.split_at_checked(1) {
            letters = rest;
            match known.iter().find(|(name, _)| name.as_bytes() == letter) {
                Some((name, Takes::Nothing)) => self.record(name, Takes::Nothing, None),
                Some((name, takes)) => {
                    let attached = (!rest.is_empty()).then(|| rest.strip_prefix(b"=").unwrap_or(rest));
                    return self.record(name, *takes, attached);
                }
                None => {}
            }
        }
    }

    fn read_long(&mut self, word: &[u8], known: &[(Str, Takes)]) {
        let mut parts = word.splitn(2, |&byte| byte == b'=');
        let given = parts.next().unwrap_or_default();
        if let Some((name, takes)) = known.iter().find(|(name, _)| name.as_bytes() == given) {
            self.record(name, *takes, parts.next());
        }
    }

    fn record(&mut self, name: &Str, takes: Takes, attached: Option<&[u8]>) {
        let value = match (takes, attached) {
            (Takes::Nothing, _) | (Takes::OptionalValue, None) => Value::FALSE,
            (_, Some(attached)) => attached.into(),
            (Takes::Value, None) => {
                let Some(word) = self.words.pop_front() else { return };
                word.into()
            }
        };
        let entry = self.found.entry(name);
        match entry.as_array_mut() {
            Some(repeated) => drop(repeated.push(value)),
            None => *entry = if entry.is_null() { value } else { Array::from_iter([entry.take(), value]).into() },
        }
    }
}

#[builtin]
fn getopt(
    vm: &mut Vm,
    short_options: &[u8],
    #[default([])] long_options: &Array,
    rest_index: Option<&Reference>,
) -> Result<OrFalse<Array>> {
    let arguments = vm.program_arguments();
    let short: Vec<_> = short_options.chunk_by(|_, &next| next == b':').map(Takes::declared).collect();
    let long =
        long_options.values().map(|option| Ok(Takes::declared(&vm.to_string(&option)?))).collect::<Result<Vec<_>>>()?;
    let words = arguments.values().skip(1).map(|word| vm.to_string(&word)).collect::<Result<_>>()?;
    let mut reader = Reader { words, found: Array::new() };
    while let Some(word) = reader.words.pop_front_if(|word| matches!(word.as_bytes(), [b'-', _, ..])) {
        match word.strip_prefix(b"--") {
            Some([]) => break,
            Some(word) => reader.read_long(word, &long),
            None => reader.read_short(&word[1..], &short),
        }
    }
    if let Some(rest_index) = rest_index {
        vm.assign_reference(rest_index, (arguments.len() - reader.words.len()).max(1).into(), false)?;
    }
    Ok(Some(reader.found))
}
