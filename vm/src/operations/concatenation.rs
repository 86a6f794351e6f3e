//! The `.` operator.

use crate::heap::LARGEST_SMALL_BLOCK;
use crate::{Result, Str, Value, View, Vm};

impl Vm {
    pub fn concatenate(&mut self, left: &Value, right: &Value) -> Result<Str> {
        match (left.view(), right.view()) {
            (View::String(left), View::String(right)) => self.join_strings(left, right),
            (View::String(left), View::Int(right)) => {
                self.join_bytes(left, itoa::Buffer::new().format(right).as_bytes())
            }
            (View::Int(left), View::String(right)) => {
                self.join_bytes(itoa::Buffer::new().format(left).as_bytes(), right)
            }
            _ => {
                let (left, right) = (self.to_string(left)?, self.to_string(right)?);
                self.join_strings(&left, &right)
            }
        }
    }

    #[inline]
    fn join_strings(&mut self, left: &Str, right: &Str) -> Result<Str> {
        match (left.is_empty(), right.is_empty()) {
            (true, _) => Ok(right.clone()),
            (_, true) => Ok(left.clone()),
            _ => self.join_bytes(left, right),
        }
    }

    #[inline]
    fn join_bytes(&mut self, left: &[u8], right: &[u8]) -> Result<Str> {
        if left.len() + right.len() > LARGEST_SMALL_BLOCK {
            self.reserve(left.len() + right.len())?;
        }
        Ok(Str::concatenate(&[left, right]))
    }
}
