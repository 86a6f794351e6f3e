//! Binary data as text, and back.

pub mod base64;
pub mod hex;
mod mail;
mod pack;
