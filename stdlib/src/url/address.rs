//! IP addresses.

use std::net::{IpAddr, Ipv4Addr};

use spoor_vm::prelude::*;

#[builtin(leaf)]
fn ip2long(ip: &[u8]) -> OrFalse<u32> {
    Some(str::from_utf8(ip).ok()?.parse::<Ipv4Addr>().ok()?.to_bits())
}

#[builtin(leaf)]
fn long2ip(ip: i64) -> String {
    Ipv4Addr::from_bits(ip as u32).to_string()
}

#[builtin(leaf)]
fn inet_pton(ip: &[u8]) -> OrFalse<Str> {
    Some(match str::from_utf8(ip).ok()?.parse().ok()? {
        IpAddr::V4(address) => Str::new(&address.octets()),
        IpAddr::V6(address) => Str::new(&address.octets()),
    })
}

#[builtin(leaf)]
fn inet_ntop(ip: &[u8]) -> OrFalse<String> {
    let address = <[u8; 4]>::try_from(ip).map(IpAddr::from).or(<[u8; 16]>::try_from(ip).map(IpAddr::from));
    Some(address.ok()?.to_string())
}
