//! Percent-encoding.

use spoor_vm::prelude::*;

use crate::encoding::hex;
use crate::strings::{ByteSet, Special};

const fn all_but_alphanumerics_and(others: &[u8]) -> ByteSet {
    let (others, mut reserved, mut byte) = (ByteSet::of(others), ByteSet::of(&[255]), 0_u8);
    while byte < 255 {
        if !byte.is_ascii_alphanumeric() && !others.has(byte) {
            reserved.insert(byte);
        }
        byte += 1;
    }
    reserved
}

#[builtin(leaf)]
pub fn urlencode(string: &Str) -> Str {
    static RESERVED: ByteSet = all_but_alphanumerics_and(b"-_.");
    RESERVED.escape(string, |output, byte| match byte {
        b' ' => output.push(b'+'),
        _ => output.append(&hex::escape(b'%', byte)),
    })
}

#[builtin(leaf)]
pub fn rawurlencode(string: &Str) -> Str {
    static RESERVED: ByteSet = all_but_alphanumerics_and(b"-_.~");
    RESERVED.escape(string, |output, byte| output.append(&hex::escape(b'%', byte)))
}

fn decode(string: &Str, special: &impl Special) -> Str {
    special.rewrite(string, |output, rest| {
        let (byte, length) = match rest[0] {
            b'+' => (b' ', 1),
            _ => hex::decode_pair(&rest[1..]).map_or((b'%', 1), |byte| (byte, 3)),
        };
        output.push(byte);
        length
    })
}

#[builtin(leaf)]
pub fn urldecode(string: &Str) -> Str {
    decode(string, b"%+")
}

#[builtin(leaf)]
fn rawurldecode(string: &Str) -> Str {
    decode(string, b"%")
}
