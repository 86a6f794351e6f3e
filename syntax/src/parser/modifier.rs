//! Modifiers, and which of them go together.

use super::diagnostic::compile_error;
use super::{Parsed, Parser};
use crate::Token;
use crate::TokenKind::{self, *};
use crate::ast::Modifiers;

/// What a list of modifiers applies to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    Class,
    AnonymousClass,
    Method,
    Property,
    Constant,
    Parameter,
    Hook,
}

impl Target {
    fn noun(self) -> &'static str {
        match self {
            Self::Class => "a class",
            Self::AnonymousClass => "an anonymous class",
            Self::Method => "a method",
            Self::Property => "a property",
            Self::Constant => "a class constant",
            Self::Parameter => "a parameter",
            Self::Hook => "a property hook",
        }
    }

    fn allows(self, modifier: TokenKind) -> bool {
        match modifier {
            Public | Protected | Private => self != Self::Hook,
            Static => matches!(self, Self::Method | Self::Property),
            Abstract => matches!(self, Self::Class | Self::Method | Self::Property),
            Final => self != Self::AnonymousClass,
            Readonly => matches!(self, Self::Class | Self::AnonymousClass | Self::Property | Self::Parameter),
            _ => matches!(self, Self::Property | Self::Parameter),
        }
    }

    fn add(self, modifiers: Modifiers, token: TokenKind) -> Result<Modifiers, String> {
        let added = modifier(token).unwrap_or_default();
        let word = token.description().escape_ascii();
        let all = modifiers | added;
        let repeats = |group| modifiers.has(group) && added.has(group);
        if !self.allows(token) {
            Err(format!("Cannot use the {word} modifier on {}", self.noun()))
        } else if repeats(Modifiers::VISIBILITY) || repeats(Modifiers::SET_VISIBILITY) {
            Err("Multiple access type modifiers are not allowed".to_owned())
        } else if modifiers.has(added) {
            Err(format!("Multiple {word} modifiers are not allowed"))
        } else if all.has(Modifiers::ABSTRACT) && all.has(Modifiers::FINAL) {
            Err(format!("Cannot use the final modifier on an abstract {}", self.noun().trim_start_matches("a ")))
        } else {
            Ok(all)
        }
    }
}

pub(super) fn modifier(kind: TokenKind) -> Option<Modifiers> {
    Some(match kind {
        Public => Modifiers::PUBLIC,
        Protected => Modifiers::PROTECTED,
        Private => Modifiers::PRIVATE,
        PublicSet => Modifiers::PUBLIC_SET,
        ProtectedSet => Modifiers::PROTECTED_SET,
        PrivateSet => Modifiers::PRIVATE_SET,
        Static => Modifiers::STATIC,
        Abstract => Modifiers::ABSTRACT,
        Final => Modifiers::FINAL,
        Readonly => Modifiers::READONLY,
        _ => return None,
    })
}

impl Parser<'_> {
    /// The modifiers of a member. What they apply to shows in the token after them.
    pub(super) fn member_modifiers(&mut self, target_before: impl FnOnce(TokenKind) -> Target) -> Parsed<Modifiers> {
        let first = self.position;
        while modifier(self.token.kind).is_some() {
            self.advance();
        }
        let target = target_before(self.token.kind);
        let add = |modifiers, token: &Token| target.add(modifiers, token.kind);
        let modifiers = self.stream.tokens[first..self.position].iter().try_fold(Modifiers::NONE, add);
        modifiers.map_err(|message| compile_error(message, self.token.line))
    }

    pub(super) fn class_modifiers(&mut self, target: Target) -> Parsed<Modifiers> {
        let mut modifiers = Modifiers::NONE;
        while matches!(self.token.kind, Abstract | Final | Readonly) {
            modifiers = self.add_modifier(modifiers, target)?;
        }
        Ok(modifiers)
    }

    /// Consumes one modifier.
    pub(super) fn add_modifier(&mut self, modifiers: Modifiers, target: Target) -> Parsed<Modifiers> {
        let token = self.advance();
        target.add(modifiers, token.kind).map_err(|message| compile_error(message, token.line))
    }
}
