//! PHP source: bytes to tokens to a syntax tree.
