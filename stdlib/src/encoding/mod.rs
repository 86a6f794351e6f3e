//! Binary data as text, and back.

mod base64;
pub mod hex;
mod mail;
mod pack;
