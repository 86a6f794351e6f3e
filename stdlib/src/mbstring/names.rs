//! The encodings that there are, and what they are called.

use encoding_rs as standard;

use super::encoding::{Encoding, Order, Scheme};

const fn named(name: &'static str, aliases: &'static str, scheme: Scheme) -> Encoding {
    Encoding { name, aliases, scheme }
}

pub const UTF_8: &Encoding = &ENCODINGS[0];
pub const ASCII: &Encoding = &ENCODINGS[1];

pub static ENCODINGS: &[Encoding] = &[
    named("UTF-8", "utf8", Scheme::Utf8),
    named(
        "ASCII",
        "ANSI_X3.4-1968 iso-ir-6 ANSI_X3.4-1986 ISO_646.irv:1991 US-ASCII ISO646-US us IBM367 IBM-367 cp367 csASCII",
        Scheme::Direct { limit: 0x80 },
    ),
    named("8bit", "binary", Scheme::Direct { limit: 0x100 }),
    named("7bit", "", Scheme::Direct { limit: 0x80 }),
    named("ISO-8859-1", "ISO8859-1 latin1", Scheme::Direct { limit: 0x100 }),
    named("UTF-16", "utf16", Scheme::Utf16(Order::Marked)),
    named("UTF-16BE", "", Scheme::Utf16(Order::Big)),
    named("UTF-16LE", "", Scheme::Utf16(Order::Little)),
    named("UTF-32", "utf32", Scheme::Units(4, Order::Marked)),
    named("UTF-32BE", "", Scheme::Units(4, Order::Big)),
    named("UTF-32LE", "", Scheme::Units(4, Order::Little)),
    named("UCS-4", "ISO-10646-UCS-4 UCS4", Scheme::Units(4, Order::Marked)),
    named("UCS-4BE", "byte4be", Scheme::Units(4, Order::Big)),
    named("UCS-4LE", "byte4le", Scheme::Units(4, Order::Little)),
    named("UCS-2", "ISO-10646-UCS-2 UCS2 UNICODE", Scheme::Units(2, Order::Marked)),
    named("UCS-2BE", "byte2be", Scheme::Units(2, Order::Big)),
    named("UCS-2LE", "byte2le", Scheme::Units(2, Order::Little)),
    named("Windows-1252", "cp1252", Scheme::Table(&standard::WINDOWS_1252_INIT)),
    named("Windows-1254", "CP1254 CP-1254 WINDOWS-1254", Scheme::Table(&standard::WINDOWS_1254_INIT)),
    named("Windows-1251", "CP1251 CP-1251 WINDOWS-1251", Scheme::Table(&standard::WINDOWS_1251_INIT)),
    named("ISO-8859-2", "ISO8859-2 latin2", Scheme::Table(&standard::ISO_8859_2_INIT)),
    named("ISO-8859-3", "ISO8859-3 latin3", Scheme::Table(&standard::ISO_8859_3_INIT)),
    named("ISO-8859-4", "ISO8859-4 latin4", Scheme::Table(&standard::ISO_8859_4_INIT)),
    named("ISO-8859-5", "ISO8859-5 cyrillic", Scheme::Table(&standard::ISO_8859_5_INIT)),
    named("ISO-8859-6", "ISO8859-6 arabic", Scheme::Table(&standard::ISO_8859_6_INIT)),
    named("ISO-8859-7", "ISO8859-7 greek", Scheme::Table(&standard::ISO_8859_7_INIT)),
    named("ISO-8859-8", "ISO8859-8 hebrew", Scheme::Table(&standard::ISO_8859_8_INIT)),
    named("ISO-8859-9", "ISO8859-9 latin5", Scheme::Table(&standard::WINDOWS_1254_INIT)),
    named("ISO-8859-10", "ISO8859-10 latin6", Scheme::Table(&standard::ISO_8859_10_INIT)),
    named("ISO-8859-13", "ISO8859-13", Scheme::Table(&standard::ISO_8859_13_INIT)),
    named("ISO-8859-14", "ISO8859-14 latin8", Scheme::Table(&standard::ISO_8859_14_INIT)),
    named("ISO-8859-15", "ISO8859-15", Scheme::Table(&standard::ISO_8859_15_INIT)),
    named("ISO-8859-16", "ISO8859-16", Scheme::Table(&standard::ISO_8859_16_INIT)),
    named("CP866", "CP866 CP-866 IBM866 IBM-866", Scheme::Table(&standard::IBM866_INIT)),
    named("KOI8-R", "KOI8R", Scheme::Table(&standard::KOI8_R_INIT)),
    named("KOI8-U", "KOI8U", Scheme::Table(&standard::KOI8_U_INIT)),
    named("EUC-JP", "EUC EUC_JP X-EUC-JP", Scheme::Table(&standard::EUC_JP_INIT)),
    named("CP51932", "cp51932", Scheme::Table(&standard::EUC_JP_INIT)),
    named("SJIS", "x-sjis SHIFT-JIS", Scheme::Table(&standard::SHIFT_JIS_INIT)),
    named("CP932", "MS932 Windows-31J MS_Kanji", Scheme::Table(&standard::SHIFT_JIS_INIT)),
    named("SJIS-win", "SJIS-open SJIS-ms", Scheme::Table(&standard::SHIFT_JIS_INIT)),
    named("ISO-2022-JP", "", Scheme::Table(&standard::ISO_2022_JP_INIT)),
    named("JIS", "", Scheme::Table(&standard::ISO_2022_JP_INIT)),
    named("GB18030", "gb-18030 gb-18030-2000", Scheme::Table(&standard::GB18030_INIT)),
    named("CP936", "CP-936 GBK", Scheme::Table(&standard::GBK_INIT)),
    named("BIG-5", "CN-BIG5 BIG-FIVE BIGFIVE", Scheme::Table(&standard::BIG5_INIT)),
    named("EUC-KR", "EUC_KR X-EUC-KR", Scheme::Table(&standard::EUC_KR_INIT)),
    named("UHC", "CP949", Scheme::Table(&standard::EUC_KR_INIT)),
];

impl Encoding {
    pub fn find(name: &[u8]) -> Option<&'static Encoding> {
        let is_it = |known: &str| known.as_bytes().eq_ignore_ascii_case(name);
        let by_other_name = |encoding: &&Encoding| is_it(encoding.mime_name()) || encoding.aliases().any(is_it);
        ENCODINGS.iter().find(|encoding| is_it(encoding.name)).or_else(|| ENCODINGS.iter().find(by_other_name))
    }

    pub fn aliases(&self) -> impl Iterator<Item = &'static str> {
        self.aliases.split_ascii_whitespace()
    }

    pub fn mime_name(&self) -> &'static str {
        match self.name {
            "ASCII" => "US-ASCII",
            "SJIS" | "SJIS-win" | "CP932" => "Shift_JIS",
            "JIS" => "ISO-2022-JP",
            "BIG-5" => "BIG5",
            name => name,
        }
    }
}
