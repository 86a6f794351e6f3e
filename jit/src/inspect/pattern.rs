//! Choosing functions by name: a list of `[Namespace\][Class::]name[(parameter count)]`.
//!
//! `*` stands for any text, and so does a part that is left out. Case does not matter. Top-level code is called `{main}`,
//! and a closure `{closure}`.

use std::str::FromStr;

use spoor_vm::Function;
use wildmatch::WildMatch;

use super::region::function_name;

#[derive(Clone, Default)]
pub struct Pattern(Vec<Alternative>);

#[derive(Clone)]
struct Alternative {
    /// For the parts of a `Name`.
    parts: [Option<WildMatch>; 3],
    parameters: Option<usize>,
}

/// The namespace, the class and the rest.
type Name<'a> = [Option<&'a str>; 3];

fn split(name: &str) -> Name<'_> {
    let (owner, method) = name.split_once("::").map_or((name, None), |(class, method)| (class, Some(method)));
    let (namespace, owner) = owner.rsplit_once('\\').map_or((None, owner), |(space, owner)| (Some(space), owner));
    [namespace.map(|namespace| namespace.trim_start_matches('\\')), method.and(Some(owner)), method.or(Some(owner))]
}

impl Pattern {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches(&self, function: &Function) -> bool {
        !self.is_empty() && self.matches_name(&function_name(function), function.prototype.parameters.len())
    }

    fn matches_name(&self, name: &str, parameters: usize) -> bool {
        self.0.iter().any(|alternative| {
            let fits = |(pattern, part): (&Option<WildMatch>, Option<&str>)| {
                pattern.as_ref().is_none_or(|pattern| pattern.matches(part.unwrap_or_default()))
            };
            alternative.parameters.is_none_or(|count| count == parameters)
                && alternative.parts.iter().zip(split(name)).all(fits)
        })
    }
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Pattern, String> {
        let parse = |text: &str| {
            let (name, parameters) = match text.trim().split_once('(') {
                Some((name, count)) => (name, Some(count.strip_suffix(')')?.parse().ok()?)),
                None => (text.trim(), None),
            };
            let parts = Some(split(name)).filter(|[.., name]| *name != Some(""))?;
            Some(Alternative { parts: parts.map(|part| part.map(WildMatch::new_case_insensitive)), parameters })
        };
        let alternatives: Option<_> = text.split(',').map(parse).collect();
        alternatives
            .map(Pattern)
            .ok_or_else(|| r"expected a list of [Namespace\][Class::]name[(parameter count)]".into())
    }
}

#[cfg(test)]
mod tests {
    use super::Pattern;

    #[test]
    fn each_part_narrows_the_choice() {
        let functions = [("area", 1), (r"Geo\area", 2), (r"Geo\Flat\Circle::area", 0), ("Circle::scale", 1)];
        let cases = [
            ("*", "0123"),
            ("AREA", "012"),
            (r"\area", "0"),
            (r"Geo\area", "1"),
            (r"\Geo*\*", "12"),
            ("Circle::*", "23"),
            (r"Geo\Flat\Circle::a*a", "2"),
            ("*(1)", "03"),
            ("area(2), scale", "13"),
            ("are", ""),
        ];
        for (text, expected) in cases {
            let pattern: Pattern = text.parse().unwrap();
            let chosen = functions.iter().enumerate().filter(|(_, (name, count))| pattern.matches_name(name, *count));
            assert_eq!(chosen.map(|(index, _)| index.to_string()).collect::<String>(), expected, "{text}");
        }
    }

    #[test]
    fn refuses_what_is_no_pattern() {
        for text in ["", "a,", "a(", "a(x)", "a(1)b", "Class::", r"Space\"] {
            assert!(text.parse::<Pattern>().is_err(), "{text}");
        }
    }
}
