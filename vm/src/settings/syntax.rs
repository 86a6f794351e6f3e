//! The value of a `-d` option: quoted text, a switch such as `On`, or constants joined as in `E_ALL & ~E_NOTICE`.

use crate::operations::string_to_int;
use crate::{Result, Str, Vm};

impl Vm {
    pub(super) fn read_setting_value(&mut self, text: &[u8]) -> Result<Str> {
        match text.trim_ascii_end() {
            [b'"', quoted @ .., b'"'] | [b'\'', quoted @ .., b'\''] => Ok(quoted.into()),
            mut rest @ [first, ..] if first.is_ascii_alphanumeric() => match &rest.to_ascii_lowercase()[..] {
                b"on" | b"yes" | b"true" => Ok("1".into()),
                b"off" | b"no" | b"false" | b"none" | b"null" => Ok(Str::default()),
                _ => self.read_setting_expression(&mut rest),
            },
            _ => Ok(text.into()),
        }
    }

    /// The binary operators have one precedence.
    fn read_setting_expression(&mut self, rest: &mut &[u8]) -> Result<Str> {
        let mut value = self.read_setting_operand(rest)?;
        while let [operator @ (b'|' | b'&' | b'^'), after @ ..] = rest.trim_ascii_start() {
            *rest = after;
            let (left, right) = (string_to_int(&value), string_to_int(&self.read_setting_operand(rest)?));
            value = Str::from_int(match operator {
                b'|' => left | right,
                b'&' => left & right,
                _ => left ^ right,
            });
        }
        Ok(value)
    }

    fn read_setting_operand(&mut self, rest: &mut &[u8]) -> Result<Str> {
        self.check_native_stack()?;
        match rest.trim_ascii_start() {
            [operator @ (b'~' | b'!'), after @ ..] => {
                *rest = after;
                let operand = string_to_int(&self.read_setting_operand(rest)?);
                Ok(Str::from_int(if *operator == b'~' { !operand } else { (operand == 0).into() }))
            }
            [b'(', after @ ..] => {
                *rest = after;
                let value = self.read_setting_expression(rest)?;
                *rest = rest.trim_ascii_start().strip_prefix(b")").unwrap_or(rest);
                Ok(value)
            }
            text => {
                let word;
                (word, *rest) =
                    text.split_at(text.iter().position(|byte| b"|&^);".contains(byte)).unwrap_or(text.len()));
                match self.constant(word.trim_ascii())? {
                    Some((constant, _)) => self.to_string(&constant),
                    None => Ok(word.trim_ascii().into()),
                }
            }
        }
    }
}
