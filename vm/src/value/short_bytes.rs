//! Comparing and copying bytes. Most strings are short enough that two words cover them, which beats a call.

#[inline(always)]
pub fn has_prefix(text: &[u8], prefix: &[u8]) -> bool {
    text.len() >= prefix.len() && have_same_bytes(prefix, text)
}

/// Whether `right`, which is no shorter, starts with `left`.
#[inline(always)]
pub(super) fn have_same_bytes(left: &[u8], right: &[u8]) -> bool {
    #[inline(always)]
    fn have_same_ends<const WIDTH: usize>(left: &[u8], right: &[u8]) -> bool {
        left.first_chunk::<WIDTH>() == right.first_chunk() && left.last_chunk::<WIDTH>() == right.last_chunk()
    }
    let right = &right[..left.len()];
    match left.len() {
        8..=16 => have_same_ends::<8>(left, right),
        4..8 => have_same_ends::<4>(left, right),
        2..4 => have_same_ends::<2>(left, right),
        0..2 => left.first() == right.first(),
        _ => left == right,
    }
}

/// # Safety
/// `target` has room for the bytes, and lies apart from them.
#[inline(always)]
pub(super) unsafe fn copy(bytes: &[u8], target: *mut u8) {
    let (source, length) = (bytes.as_ptr(), bytes.len());
    // SAFETY: as promised; no width exceeds the length.
    unsafe {
        let copy_ends = |width: usize| {
            target.copy_from_nonoverlapping(source, width);
            target.add(length - width).copy_from_nonoverlapping(source.add(length - width), width);
        };
        if length > 16 {
            if length > 32 { target.copy_from_nonoverlapping(source, length) } else { copy_ends(16) }
        } else if length >= 8 {
            copy_ends(8);
        } else if length >= 4 {
            copy_ends(4);
        } else if length > 0 {
            target.add(length / 2).write(bytes[length / 2]);
            copy_ends(1);
        }
    }
}
