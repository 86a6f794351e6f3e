//! Floats and strings.

use super::Printer;
use crate::ast::{Expr, ExprKind};
use crate::lexer::is_label_part;

const FLOAT_DIGITS: usize = 14;

impl Printer {
    /// A literal is never negative, and never NaN.
    pub(super) fn float(&mut self, value: f64) {
        let scientific = format!("{value:.*e}", FLOAT_DIGITS - 1);
        let Some((mantissa, Ok(exponent))) =
            scientific.split_once('e').map(|(left, right)| (left, right.parse::<i32>()))
        else {
            return self.write("INF");
        };
        let is_fixed = (-4..FLOAT_DIGITS as i32).contains(&exponent);
        let fixed = format!("{value:#.*}", (FLOAT_DIGITS as i32 - 1 - exponent).clamp(0, 20) as usize);
        let digits = if is_fixed { &fixed } else { mantissa };
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        self.write(format!("{whole}.{:0<1}", fraction.trim_end_matches('0')));
        self.write_if(!is_fixed, &format!("E{exponent:+}"));
    }

    pub(super) fn string(&mut self, text: &[u8]) {
        if text.iter().any(|&byte| byte < b' ') {
            self.write("\"");
            self.escaped(text, b'"');
            return self.write("\"");
        }
        self.write("'");
        for &byte in text {
            self.write_if(matches!(byte, b'\'' | b'\\'), "\\");
            self.write([byte]);
        }
        self.write("'");
    }

    pub(super) fn interpolated(&mut self, parts: &[Expr<'_>], quote: u8) {
        self.write([quote]);
        for (index, part) in parts.iter().enumerate() {
            let part = if let ExprKind::DollarBrace(variable) = part.kind { variable } else { part };
            let runs_on = matches!(
                parts.get(index + 1),
                Some(Expr { kind: ExprKind::String([next, ..]), .. }) if is_label_part(*next) || *next == b'['
            );
            match part.kind {
                ExprKind::String(text) => self.escaped(text, quote),
                ExprKind::Variable(_) | ExprKind::VariableVariable(Expr { kind: ExprKind::String(_), .. })
                    if !runs_on =>
                {
                    self.expression(part)
                }
                _ => {
                    self.write("{");
                    self.expression(part);
                    self.write("}");
                }
            }
        }
        self.write([quote]);
    }

    fn escaped(&mut self, text: &[u8], quote: u8) {
        for &byte in text {
            match byte {
                b'\n' => self.write("\\n"),
                b'\r' => self.write("\\r"),
                b'\t' => self.write("\\t"),
                0x0b => self.write("\\v"),
                0x0c => self.write("\\f"),
                0x1b => self.write("\\e"),
                ..b' ' => self.write(format!("\\{byte:03o}")),
                _ if byte == quote || byte == b'$' || byte == b'\\' => self.write([b'\\', byte]),
                _ => self.write([byte]),
            }
        }
    }
}
