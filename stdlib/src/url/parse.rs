//! `parse_url`, which follows no standard but its own habits.

use memchr::{memchr, memrchr};
use spoor_vm::prelude::*;

constants! {
    PHP_URL_SCHEME = 0,
    PHP_URL_HOST = 1,
    PHP_URL_PORT = 2,
    PHP_URL_USER = 3,
    PHP_URL_PASS = 4,
    PHP_URL_PATH = 5,
    PHP_URL_QUERY = 6,
    PHP_URL_FRAGMENT = 7,
}

const COMPONENT_NAMES: [&str; 8] = ["scheme", "host", "port", "user", "pass", "path", "query", "fragment"];

/// The components, indexed by their constants; null if absent. A method gives nothing if the URL is malformed.
#[derive(Default)]
struct Url([Value; 8]);

fn length_before(text: &[u8], stops: &[u8]) -> usize {
    text.iter().position(|byte| stops.contains(byte)).unwrap_or(text.len())
}

fn count_digits(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

impl Url {
    fn set(&mut self, component: i64, text: &[u8]) {
        let mut text = Str::new(text);
        if text.iter().any(u8::is_ascii_control) {
            text.bytes_mut().iter_mut().filter(|byte| byte.is_ascii_control()).for_each(|byte| *byte = b'_');
        }
        self.0[component as usize] = text.into();
    }

    /// As C's `strtol`, it ignores what follows the digits.
    fn set_port(&mut self, text: &[u8]) -> Option<()> {
        let number = Some(text).filter(|text| text.len() <= 5)?.trim_ascii_start();
        let sign = usize::from(matches!(number.first(), Some(b'+' | b'-')));
        let port: i64 = str::from_utf8(&number[..sign + count_digits(&number[sign..])]).ok()?.parse().ok()?;
        self.0[PHP_URL_PORT as usize] = u32::from(u16::try_from(port).ok()?).into();
        Some(())
    }

    fn read(&mut self, url: &[u8]) -> Option<()> {
        let Some(colon) = memchr(b':', url) else { return self.read_without_scheme(url) };
        let (scheme, rest) = (&url[..colon], &url[colon + 1..]);
        if scheme.is_empty() {
            return self.read_from_port(url, colon);
        }
        if !scheme.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+.-".contains(byte)) {
            let may_have_port = !rest.is_empty() && colon < length_before(url, b"?#");
            return if may_have_port { self.read_from_port(url, colon) } else { self.read_without_scheme(url) };
        }
        let digits = count_digits(rest);
        if (1..6).contains(&digits) && matches!(rest.get(digits), None | Some(b'/')) {
            return self.read_from_port(url, colon);
        }
        self.set(PHP_URL_SCHEME, scheme);
        match rest {
            [] => Some(()),
            [b'/', b'/', b'/', _, b':', ..] if scheme.eq_ignore_ascii_case(b"file") => self.read_path(&rest[3..]),
            [b'/', b'/', b'/', ..] if scheme.eq_ignore_ascii_case(b"file") => self.read_path(&rest[2..]),
            _ => self.read_without_scheme(rest),
        }
    }

    fn read_without_scheme(&mut self, url: &[u8]) -> Option<()> {
        match url.strip_prefix(b"//") {
            Some(authority) => self.read_authority(authority),
            None => self.read_path(url),
        }
    }

    /// The first colon ends no scheme, but may start a port.
    fn read_from_port(&mut self, url: &[u8], colon: usize) -> Option<()> {
        let rest = &url[colon + 1..];
        match count_digits(rest) {
            digits @ 1..6 if matches!(rest.get(digits), None | Some(b'/')) => {
                self.set_port(&rest[..digits])?;
                self.read_authority(url.strip_prefix(b"//").unwrap_or(url))
            }
            _ if rest.is_empty() => None,
            _ => self.read_without_scheme(url),
        }
    }

    fn read_authority(&mut self, url: &[u8]) -> Option<()> {
        let (mut host, rest) = url.split_at(length_before(url, b"/?#"));
        if let Some(at) = memrchr(b'@', host) {
            let mut credentials = host[..at].splitn(2, |&byte| byte == b':');
            [PHP_URL_USER, PHP_URL_PASS]
                .into_iter()
                .zip(&mut credentials)
                .for_each(|(part, text)| self.set(part, text));
            host = &host[at + 1..];
        }
        if let Some(colon) = memrchr(b':', host).filter(|_| !matches!(host, [b'[', .., b']'])) {
            if self.0[PHP_URL_PORT as usize].as_int().unwrap_or(0) == 0 && colon + 1 < host.len() {
                self.set_port(&host[colon + 1..])?;
            }
            host = &host[..colon];
        }
        self.set(PHP_URL_HOST, Some(host).filter(|host| !host.is_empty())?);
        if rest.is_empty() { Some(()) } else { self.read_path(rest) }
    }

    fn read_path(&mut self, url: &[u8]) -> Option<()> {
        let mut path = url;
        for (component, marker) in [(PHP_URL_FRAGMENT, b'#'), (PHP_URL_QUERY, b'?')] {
            if let Some(position) = memchr(marker, path) {
                self.set(component, &path[position + 1..]);
                path = &path[..position];
            }
        }
        if !path.is_empty() || url.is_empty() {
            self.set(PHP_URL_PATH, path);
        }
        Some(())
    }
}

#[builtin(leaf, returns = "array|string|int|false|null")]
pub fn parse_url(vm: &mut Vm, url: &[u8], #[default(-1)] component: i64) -> Result<Value> {
    let mut parsed = Url::default();
    let Some(()) = parsed.read(url) else { return Ok(Value::FALSE) };
    match component {
        ..0 => {
            Ok(COMPONENT_NAMES.into_iter().zip(parsed.0).filter(|(_, part)| !part.is_null()).collect::<Array>().into())
        }
        PHP_URL_SCHEME..=PHP_URL_FRAGMENT => Ok(parsed.0[component as usize].take()),
        _ => argument_error!(vm, ValueError, 2, "must be a valid URL component identifier, {component} given"),
    }
}
