//! Random programs that end, from a seed and `grammar.txt`.

use std::collections::HashMap;

const FUNCTIONS: usize = 3;
/// Past this nesting every rule takes its first alternative.
const DEPTHS: [usize; 3] = [6, 8, 10];

pub struct Generator {
    /// An alternative is listed as often as it weighs.
    rules: HashMap<&'static str, Vec<&'static str>>,
    state: u64,
    deepest: usize,
    /// The number of the function being written, which may call only those before it.
    function: usize,
    variables_of_a_type: usize,
}

impl Generator {
    pub fn program(seed: u64) -> String {
        let mut generator = Generator { rules: rules(), state: seed, deepest: 0, function: 1, variables_of_a_type: 1 };
        generator.thin_out();
        let mut program = String::new();
        while generator.function <= FUNCTIONS {
            generator.deepest = DEPTHS[0] - generator.below(3);
            generator.expand("«by_value»\n«by_reference»\n", 0, &mut program);
            generator.function += 1;
        }
        generator.deepest = DEPTHS[generator.below(DEPTHS.len())] + 2;
        generator.variables_of_a_type = 2;
        generator.expand("«main»\n", 0, &mut program);
        program
    }

    /// SplitMix64.
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % limit as u64) as usize
    }

    /// Leaves each program a few features, so that they meet often and its types stay stable enough for fast paths.
    fn thin_out(&mut self) {
        for name in ["statement", "simple", "any", "element", "int", "place", "variable", "test", "int_literal"] {
            let all = self.rules[name].clone();
            let kept = (0..3 + self.below(all.len())).map(|_| all[self.below(all.len())]);
            let alternatives = std::iter::once(all[0]).chain(kept).collect();
            self.rules.insert(name, alternatives);
        }
    }

    fn expand(&mut self, template: &str, depth: usize, program: &mut String) {
        for part in template.split('«') {
            let (name, text) = part.split_once('»').unwrap_or(("", part));
            match name {
                "" => {}
                "level" => *program += &depth.to_string(),
                "number" => *program += &self.function.to_string(),
                "callee" => *program += &self.below(self.function).to_string(),
                "digit" => *program += &self.below(self.variables_of_a_type).to_string(),
                _ => {
                    let choice = if depth > self.deepest { 0 } else { self.below(self.rules[name].len()) };
                    self.expand(self.rules[name][choice], depth + 1, program);
                }
            }
            *program += &text.replace("\\n", "\n");
        }
    }
}

fn rules() -> HashMap<&'static str, Vec<&'static str>> {
    let (mut rules, mut name) = (HashMap::<_, Vec<_>>::new(), "");
    for line in include_str!("grammar.txt").lines().filter(|line| !line.starts_with('#')) {
        let Some(alternative) = line.strip_prefix("    ") else {
            name = line;
            continue;
        };
        let weighed = alternative.split_once("* ").and_then(|(weight, text)| Some((weight.parse().ok()?, text)));
        let (weight, text) = weighed.unwrap_or((1, alternative));
        rules.entry(name).or_default().extend(std::iter::repeat_n(text, weight));
    }
    rules
}
