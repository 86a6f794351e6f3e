//! Base64, with PHP's leniency about what it reads.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurposeConfig, Simd};
use spoor_vm::prelude::*;

static CODEC: LazyLock<Simd> = LazyLock::new(|| {
    let lenient = GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true);
    Simd::standard(lenient.with_decode_padding_mode(DecodePaddingMode::RequireNone))
});

#[builtin(leaf)]
pub fn base64_encode(vm: &mut Vm, string: &[u8]) -> Result<Str> {
    let length = string.len().div_ceil(3) * 4;
    vm.reserve(length)?;
    let mut text = Str::filled(length, 0);
    CODEC.encode_slice(string, text.bytes_mut()).expect("the text has room");
    Ok(text)
}

/// Takes digits alone, with no padding.
fn decode(digits: &[u8]) -> Option<Str> {
    let mut bytes = Str::filled(base64::decoded_len_estimate(digits.len()), 0);
    let length = CODEC.decode_slice(digits, bytes.bytes_mut()).ok()?;
    bytes.resize(length, 0);
    Some(bytes)
}

fn decode_strictly(text: &[u8]) -> Option<Str> {
    let digits = text.strip_suffix(b"==").or(text.strip_suffix(b"=")).unwrap_or(text);
    decode(digits).filter(|_| digits.len() == text.len() || text.len().is_multiple_of(4))
}

#[builtin(leaf)]
pub fn base64_decode(string: &[u8], #[default(false)] strict: bool) -> OrFalse<Str> {
    decode_strictly(string).or_else(|| {
        let mut text = string.to_vec();
        if strict {
            text.retain(|byte| !matches!(byte, b' ' | b'\t' | b'\r' | b'\n'));
            return decode_strictly(&text);
        }
        text.retain(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/'));
        decode(&text[..text.len() - usize::from(text.len() % 4 == 1)])
    })
}
