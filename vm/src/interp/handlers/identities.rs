//! `===` and `isset`.

use super::prelude::*;
use super::scalars::{any_binary, any_comparison};
use crate::View;
use crate::bytecode::BinaryOp::{Equal, Identical, NotEqual, NotIdentical};
use crate::operations::is_numeric;
use crate::value::short_bytes::has_prefix;

/// Longer strings take a call to compare, which would cost every run of the handler its saved registers.
const SHORT_TEXT: usize = 16;

pub(super) fn choose(ip: Ip) -> Option<Handler> {
    let source = Some(ip.kind(A)).filter(|&source| source != CONSTANT)?;
    let (op, when) = match ip.opcode {
        Opcode::Compare(op @ (Identical | NotIdentical), when) => (op, when),
        Opcode::Binary(op @ (Identical | NotIdentical)) if ip.kind(Dest) != NONE => {
            return Some(instance!(store_identity, matches!(op, Identical) => [true, false]));
        }
        // A string that is not numeric equals no other string.
        Opcode::Compare(op @ (Equal | NotEqual), when) if short_text(ip).is_some_and(|text| !is_numeric(text)) => {
            let if_same = when == (op == Equal);
            return Some(instance!(equate_with_text, source => [LOCAL, TEMP], if_same => [true, false]));
        }
        Opcode::IsSet if source == LOCAL && ip.kind(Dest) != NONE => return Some(test_instance!(is_set, ip)),
        _ => return None,
    };
    let if_same = when == (op == Identical);
    Some(if has_scalar(ip) {
        instance!(compare_with_scalar, source => [LOCAL, TEMP], if_same => [true, false])
    } else if short_text(ip).is_some() {
        instance!(compare_with_text, source => [LOCAL, TEMP], if_same => [true, false])
    } else {
        instance!(compare_identities, source => [LOCAL, TEMP], if_same => [true, false])
    })
}

fn short_text(ip: Ip) -> Option<&'static crate::Str> {
    ip.constant(B)?.as_string().filter(|text| text.len() <= SHORT_TEXT)
}

/// `===`, if that can be told at a glance.
#[inline(always)]
pub(super) fn are_identical(left: &Value, right: &Value) -> Option<bool> {
    let is_plain = |value: &Value| !matches!(value.tag(), Tag::Undefined | Tag::Reference);
    if left.tag() != right.tag() {
        return (is_plain(left) && is_plain(right)).then_some(false);
    }
    let is_same = left.payload() == right.payload();
    match (left.view(), right.view()) {
        (View::String(left), View::String(right)) if !is_same => {
            (left.len() != right.len() || left.first() != right.first()).then_some(false)
        }
        (View::Array(left), View::Array(right)) => {
            (left.len() != right.len() || left.is_empty()).then_some(left.len() == right.len())
        }
        _ => matches!(left.tag(), Tag::Null | Tag::Bool | Tag::Int | Tag::String | Tag::Object).then_some(is_same),
    }
}

/// The same of the operands, which it uses up.
#[inline(always)]
unsafe fn are_operands_identical(ip: Ip, frame: Frame, left_kind: u8) -> Option<bool> {
    let (left, right) = (lasting(ip, frame, A, left_kind)?, input(ip, frame, B, ANY));
    require(ip.kind(B) != TEMP || right.count().is_none_or(|count| count > 1 + u32::from(left_kind != LOCAL)))?;
    let are_same = are_identical(left, right)?;
    consume(ip, B, ANY, Raw::of(right));
    consume(ip, A, left_kind, Raw::of(left));
    Some(are_same)
}

handler! {
    fn compare_identities<const LEFT: u8, const WHEN: bool>(ip, frame, _vm) or any_comparison {
        Some(branch(ip, are_operands_identical(ip, frame, LEFT)? == WHEN))
    }
}

handler! {
    fn store_identity<const WHEN: bool>(ip, frame, _vm) or any_binary {
        decide(ip, frame, STORE, #[inline(always)] || Some(are_operands_identical(ip, frame, ANY)? == WHEN))
    }
}

handler! {
    fn compare_with_scalar<const LEFT: u8, const WHEN: bool>(ip, frame, _vm) or slow {
        let left = defined(ip, frame, A, LEFT)?;
        Some(branch_and_free(ip, is_the_scalar(ip, frame, left) == WHEN, LEFT, left))
    }
}

#[inline(always)]
pub(super) unsafe fn is_the_scalar(ip: Ip, frame: Frame, value: Raw) -> bool {
    let scalar = *ip.locate(B, CONSTANT, frame);
    value.tag == scalar.tag && (value.payload == scalar.payload || value.tag == Tag::Null)
}

pub(super) fn has_scalar(ip: Ip) -> bool {
    ip.constant(B).is_some_and(|right| matches!(right.tag(), Tag::Null | Tag::Bool | Tag::Int))
}

handler! {
    fn compare_with_text<const LEFT: u8, const WHEN: bool>(ip, frame, _vm) or slow {
        let left = defined(ip, frame, A, LEFT)?;
        Some(branch_and_free(ip, is_the_text(ip, frame, left) == WHEN, LEFT, left))
    }
}

handler! {
    fn equate_with_text<const LEFT: u8, const WHEN: bool>(ip, frame, _vm) or any_comparison {
        let left = defined(ip, frame, A, LEFT).filter(|left| left.tag == Tag::String)?;
        Some(branch_and_free(ip, is_the_text(ip, frame, left) == WHEN, LEFT, left))
    }
}

#[inline(always)]
unsafe fn is_the_text(ip: Ip, frame: Frame, value: Raw) -> bool {
    let text = input(ip, frame, B, CONSTANT).as_string().unwrap_unchecked();
    std::hint::assert_unchecked(text.len() <= SHORT_TEXT);
    matches!(value.borrow().as_string(), Some(string) if string.len() == text.len() && has_prefix(string, text))
}

handler! {
    fn is_set<const SEQUEL: u8>(ip, frame, _vm) or slow {
        decide(ip, frame, SEQUEL, #[inline(always)] || Some(!input(ip, frame, A, LOCAL).is_null()))
    }
}
