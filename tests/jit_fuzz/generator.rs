//! Random programs that end, from a seed and the rules in `grammar/`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use crate::random::Random;

const GRAMMAR: [&str; 8] = [
    include_str!("grammar/program.txt"),
    include_str!("grammar/mixture.txt"),
    include_str!("grammar/names.txt"),
    include_str!("grammar/kernel.txt"),
    include_str!("grammar/calls.txt"),
    include_str!("grammar/temporaries.txt"),
    include_str!("grammar/state.txt"),
    include_str!("grammar/integers.txt"),
];
const FUNCTIONS: usize = 2;
/// At this depth even a rule that is not recursive takes its first alternative.
const ABYSS: usize = 99;

#[derive(Default)]
struct Rule {
    /// Each is listed as often as it weighs.
    alternatives: Vec<&'static str>,
    is_thinned: bool,
    /// It can lead to itself, so its depth must be limited.
    is_recursive: bool,
}

static RULES: LazyLock<BTreeMap<&str, Rule>> = LazyLock::new(|| {
    let (mut rules, mut name) = (BTreeMap::<_, Rule>::new(), "");
    for line in GRAMMAR.iter().flat_map(|file| file.lines()).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(alternative) = line.strip_prefix("    ") {
            let weighed = alternative.split_once("* ").and_then(|(weight, text)| Some((weight.parse().ok()?, text)));
            let (weight, text) = weighed.unwrap_or((1, alternative));
            rules.entry(name).or_default().alternatives.extend(std::iter::repeat_n(text, weight));
        } else {
            name = line.trim_end_matches(" (a few)");
            let rule = Rule { is_thinned: name != line, ..Rule::default() };
            assert!(rules.insert(name, rule).is_none(), "there are two rules for {name}");
        }
    }
    for name in rules.keys().copied().collect::<Vec<_>>() {
        let is_recursive = leads_to_itself(&rules, name);
        rules.entry(name).or_default().is_recursive = is_recursive;
    }
    rules
});

/// A template's names, each with the text after it. The first name is empty.
fn parts(template: &str) -> impl Iterator<Item = (&str, &str)> {
    template.split('«').map(|part| part.split_once('»').unwrap_or(("", part)))
}

fn leads_to_itself(rules: &BTreeMap<&str, Rule>, name: &str) -> bool {
    let (mut pending, mut reached) = (vec![name], BTreeSet::new());
    while let Some(next) = pending.pop() {
        let alternatives = rules.get(next).into_iter().flat_map(|rule| &rule.alternatives);
        pending.extend(
            alternatives.flat_map(|text| parts(text)).map(|(name, _)| name).filter(|name| reached.insert(*name)),
        );
    }
    reached.contains(name)
}

/// A program is a list of these, which keeps how it was derived so that it can be shrunk.
#[derive(Clone, Copy)]
pub enum Piece {
    Text(&'static str),
    Number(usize),
    /// The start of what a rule gave, and how many pieces follow in that.
    Rule(&'static str, usize),
}

pub fn text(pieces: &[Piece]) -> String {
    let mut text = String::new();
    for piece in pieces {
        match piece {
            Piece::Text(part) => text += part,
            Piece::Number(number) => text += &number.to_string(),
            Piece::Rule(..) => {}
        }
    }
    text.replace("\\n", "\n")
}

pub fn program(seed: u64) -> Vec<Piece> {
    let mut generator = Generator::new(seed);
    while generator.function <= FUNCTIONS {
        generator.deepest = 3 + generator.random.below(3);
        generator.expand("«mixed_function»\n", 0);
        generator.function += 1;
    }
    generator.deepest = 4 + generator.random.below(3);
    generator.expand("«declarations»\n", 0);
    generator.deepest = 6 + generator.random.below(4);
    generator.variables_of_a_type = 2;
    generator.expand("«program»\n", 0);
    generator.pieces
}

/// What a rule gives when it always takes the first alternative.
pub fn simplest(rule: &'static str) -> Vec<Piece> {
    let mut generator = Generator::new(0);
    generator.apply(rule, ABYSS);
    generator.pieces
}

struct Generator {
    random: Random,
    /// The alternatives that this program uses of the thinned rules.
    few: BTreeMap<&'static str, Vec<&'static str>>,
    /// Past this nesting a recursive rule takes its first alternative.
    deepest: usize,
    /// The number of the function being written, which may call only those before it.
    function: usize,
    variables_of_a_type: usize,
    pieces: Vec<Piece>,
}

impl Generator {
    fn new(seed: u64) -> Generator {
        let mut random = Random(seed);
        let thinned = RULES.iter().filter(|(_, rule)| rule.is_thinned).map(|(&name, Rule { alternatives, .. })| {
            (name, (0..3 + random.below(alternatives.len())).map(|_| random.pick(alternatives)).collect())
        });
        let few = thinned.collect();
        Generator { random, few, deepest: 0, function: 1, variables_of_a_type: 1, pieces: Vec::new() }
    }

    fn expand(&mut self, template: &'static str, depth: usize) {
        for (name, text) in parts(template) {
            match name {
                "" => {}
                "level" => self.pieces.push(Piece::Number(depth)),
                "number" => self.pieces.push(Piece::Number(self.function)),
                "callee" => self.pieces.push(Piece::Number(self.random.below(self.function))),
                "digit" => self.pieces.push(Piece::Number(self.random.below(self.variables_of_a_type))),
                _ => self.apply(name, depth),
            }
            self.pieces.push(Piece::Text(text));
        }
    }

    fn apply(&mut self, name: &'static str, depth: usize) {
        let rule = RULES.get(name).unwrap_or_else(|| panic!("there is no rule for {name}"));
        let is_forced = depth >= ABYSS || rule.is_recursive && depth > self.deepest;
        let alternative = if is_forced {
            rule.alternatives[0]
        } else {
            self.random.pick(self.few.get(name).unwrap_or(&rule.alternatives))
        };
        let start = self.pieces.len();
        self.pieces.push(Piece::Rule(name, 0));
        self.expand(alternative, depth + 1);
        self.pieces[start] = Piece::Rule(name, self.pieces.len() - start - 1);
    }
}
