//! Whether text is a domain, a URL, or a mail or network address.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use spoor_vm::prelude::*;

use super::*;
use crate::url::parse::parse_url;

fn parse<Address: std::str::FromStr>(text: &[u8]) -> Option<Address> {
    str::from_utf8(text).ok()?.parse().ok()
}

fn bracketed(text: &[u8]) -> Option<&[u8]> {
    text.strip_prefix(b"[")?.strip_suffix(b"]")
}

fn is_host_label(label: &[u8]) -> bool {
    !label.starts_with(b"-")
        && !label.ends_with(b"-")
        && label.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

pub fn is_domain(text: &[u8], is_host: bool) -> bool {
    let name = text.strip_suffix(b".").unwrap_or(text);
    let is_label = |label: &[u8]| matches!(label.len(), 1..=63) && (!is_host || is_host_label(label));
    text.is_empty() && !is_host || name.len() <= 253 && name.split(|&byte| byte == b'.').all(is_label)
}

/// As RFC 5321 has it, but the domain needs a dot.
pub fn is_email(text: &[u8], allows_unicode: bool) -> bool {
    let Some((mailbox, domain)) = str::from_utf8(text).ok().and_then(|text| text.rsplit_once('@')) else {
        return false;
    };
    let is_domain = match bracketed(domain.as_bytes()).map(|literal| (literal, literal.split_at_checked(5))) {
        Some((_, Some((tag, address)))) if tag.eq_ignore_ascii_case(b"IPv6:") => parse::<Ipv6Addr>(address).is_some(),
        Some((literal, _)) => parse::<Ipv4Addr>(literal).is_some(),
        None => {
            let ends_well = |(_, last): (&str, &str)| last.starts_with(|first: char| first.is_ascii_alphabetic());
            is_domain(domain.as_bytes(), true) && domain.rsplit_once('.').is_some_and(ends_well)
        }
    };
    is_domain && text.len() <= 254 && mailbox.chars().count() <= 64 && is_mailbox(mailbox, allows_unicode)
}

/// Words between dots, each plain or quoted.
fn is_mailbox(mut text: &str, allows_unicode: bool) -> bool {
    let is_letter = |character: char| character.is_alphanumeric() && (allows_unicode || character.is_ascii());
    loop {
        let rest = match text.strip_prefix('"') {
            Some(quoted) => after_quoted(quoted, is_letter),
            None => {
                let rest = text
                    .trim_start_matches(|character| is_letter(character) || "!#$%&'*+-/=?^_`{|}~".contains(character));
                (rest.len() < text.len()).then_some(rest)
            }
        };
        match rest.and_then(|rest| rest.strip_prefix('.')) {
            Some(next) => text = next,
            None => return rest == Some(""),
        }
    }
}

fn after_quoted(text: &str, is_letter: impl Fn(char) -> bool) -> Option<&str> {
    let mut characters = text.chars();
    loop {
        match characters.next()? {
            '"' => return Some(characters.as_str()),
            '\\' => _ = characters.next().filter(char::is_ascii)?,
            '\0' | '\t' | '\n' | '\r' | ' ' => return None,
            other => (other.is_ascii() || is_letter(other)).then_some(())?,
        }
    }
}

fn is_user_information(text: &[u8]) -> bool {
    text.iter().enumerate().all(|(index, byte)| match &text[index..] {
        [b'%', high, low, ..] => high.is_ascii_hexdigit() && low.is_ascii_hexdigit(),
        _ => byte.is_ascii_alphanumeric() || b"-._~!$&'()*+,;=:".contains(byte),
    })
}

/// The kinds of special-purpose address in RFC 6890, as the flags that refuse them.
fn refusing_flags(address: IpAddr) -> i64 {
    const PRIVATE: i64 = FILTER_FLAG_NO_PRIV_RANGE | FILTER_FLAG_GLOBAL_RANGE;
    const RESERVED: i64 = FILTER_FLAG_NO_RES_RANGE | FILTER_FLAG_GLOBAL_RANGE;
    match address {
        IpAddr::V4(address) => match address.octets() {
            _ if address.is_private() => PRIVATE,
            [0 | 127 | 240..=255, ..] | [169, 254, ..] => RESERVED,
            [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..] => FILTER_FLAG_GLOBAL_RANGE,
            _ if address.is_documentation() => FILTER_FLAG_GLOBAL_RANGE,
            _ => 0,
        },
        IpAddr::V6(address) => match address.segments() {
            [0xfc00..=0xfdff, ..] => PRIVATE,
            [0, 0, 0, 0, 0, 0, 0, 0 | 1] | [0, 0, 0, 0, 0, 0xffff, ..] | [0xfe80..=0xfebf, ..] => RESERVED,
            [0x100, 0, 0, 0, ..] | [0x2001, 0..=0x1ff | 0xdb8, ..] => FILTER_FLAG_GLOBAL_RANGE,
            _ => 0,
        },
    }
}

impl Filter {
    pub(super) fn is_url(&self, vm: &mut Vm, text: &[u8]) -> Result<bool> {
        let parts = parse_url(vm, text, -1)?.into_array().unwrap_or_default();
        let part = |name| parts.get_named(name).and_then(Value::into_string);
        let Some(scheme) = part("scheme") else { return Ok(false) };
        let has_fit_host = match part("host") {
            Some(host) if matches!(&*scheme.lowercase(), b"http" | b"https") => {
                bracketed(&host).and_then(parse::<Ipv6Addr>).is_some() || is_domain(&host, true)
            }
            Some(_) => true,
            None => matches!(&*scheme, b"mailto" | b"news" | b"file"),
        };
        Ok(has_fit_host
            && text.iter().all(u8::is_ascii_graphic)
            && ["user", "pass"].into_iter().filter_map(part).all(|text| is_user_information(&text))
            && (!self.has(FILTER_FLAG_PATH_REQUIRED) || part("path").is_some())
            && (!self.has(FILTER_FLAG_QUERY_REQUIRED) || part("query").is_some()))
    }

    pub(super) fn is_ip(&self, text: &[u8]) -> bool {
        parse(text).is_some_and(|address: IpAddr| {
            let version = if address.is_ipv4() { FILTER_FLAG_IPV4 } else { FILTER_FLAG_IPV6 };
            (self.has(version) || !self.has(FILTER_FLAG_IPV4 | FILTER_FLAG_IPV6)) && !self.has(refusing_flags(address))
        })
    }

    pub(super) fn is_mac(&self, vm: &mut Vm, text: &[u8]) -> Result<bool> {
        let wanted = self.text_option("separator");
        if wanted.as_ref().is_some_and(|wanted| wanted.len() != 1) {
            return builtin_throw!(vm, ValueError, "\"separator\" option must be one character long");
        }
        let (separator, width) = match text.len() {
            14 => (b'.', 4),
            17 if matches!(text[2], b'-' | b':') => (text[2], 2),
            _ => return Ok(false),
        };
        let is_group = |group: &[u8]| group.len() == width && group.iter().all(u8::is_ascii_hexdigit);
        Ok(wanted.is_none_or(|wanted| wanted[0] == separator) && text.split(|&byte| byte == separator).all(is_group))
    }
}
