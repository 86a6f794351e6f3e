//! Machine code as text, among the PHP lines that it comes from, with the variables that its operands hold.

use std::fmt::Write;

use foldhash::HashMap;

use super::dumps::{Printer, destination};
use super::names::replace_numbers;
use super::region::function_name;
use super::source::Sources;
use super::steps::{Role, Spot, Stretch};

impl Printer<'_> {
    /// The code is decoded as if it were here, where no constant points, so that its own addresses stand out.
    fn base(&self) -> usize {
        self.info.compilation.assembler.stubs.arena[1]
    }

    pub fn assembly(&self) -> String {
        let (compilation, steps) = (self.info.compilation, &self.info.steps);
        let (labels, mut sources) = (self.labels(), Sources::default());
        let instructions =
            compilation.assembler.cpu.decode(&compilation.plan.code[..steps.code_bytes() as usize], self.base());
        let (mut instructions, mut text, mut last_line) = (instructions.into_iter().peekable(), String::new(), None);
        for stretch in &steps.stretches {
            let step = &steps.list[stretch.step];
            if let Some(label) = labels.get(&stretch.span.start) {
                let exit = step.exit.as_ref().filter(|_| matches!(stretch.role, Role::Exit(_)));
                let remark = exit.map(|exit| destination(&compilation.snapshots[exit.snapshot as usize]));
                _ = writeln!(text, "{label}:{}", remark.map(|remark| format!("  ; {remark}")).unwrap_or_default());
            }
            let position = compilation.trail.position(step.origin);
            let (function, line) = (position.function, position.op().line);
            let is_body = matches!(stretch.role, Role::Body(_));
            if is_body && last_line.replace((function, line)) != Some((function, line)) {
                let source = format!("; {}:{line}  {}", function_name(function), sources.line(function, line));
                _ = writeln!(text, "{}", source.trim_end());
            }
            let mut remark = if is_body { self.operand_variables(stretch) } else { String::new() };
            while let Some((address, instruction)) =
                instructions.next_if(|next| next.0 < self.base() + stretch.span.end as usize)
            {
                let instruction = replace_numbers(&instruction, |number| self.name(number, &labels));
                let line = format!("  {:04x}  {instruction:<44}{}", address - self.base(), std::mem::take(&mut remark));
                _ = writeln!(text, "{}", line.trim_end());
            }
        }
        text
    }

    fn labels(&self) -> HashMap<u32, String> {
        let label = |run: &[Stretch]| match run[0].role {
            Role::CallEntry(_) => (run[0].span.start, "called".into()),
            Role::Body(block) => (run[0].span.start, format!("b{block}")),
            Role::Exit(site) => (run[0].span.start, format!("exit{site}")),
        };
        self.info.steps.stretches.chunk_by(|left, right| left.role == right.role).map(label).collect()
    }

    /// A word among the code's data is shown as `=` and what it holds.
    fn name(&self, number: u64, labels: &HashMap<u32, String>) -> Option<String> {
        let code = self.info.compilation.code;
        let Some(offset) = (number as usize).checked_sub(self.base()).filter(|&offset| offset < code.len()) else {
            return self.names.of(number);
        };
        Some(match code[offset..].first_chunk().filter(|_| offset >= self.info.steps.code_bytes() as usize) {
            Some(&word) => {
                let (bits, float) = (u64::from_ne_bytes(word), f64::from_ne_bytes(word));
                let plain =
                    || if (1e-30..1e30).contains(&float.abs()) { format!("{float:?}") } else { format!("{bits:#x}") };
                format!("={}", self.names.of(bits).unwrap_or_else(plain))
            }
            None => labels.get(&(offset as u32)).cloned().unwrap_or_else(|| format!("{offset:04x}")),
        })
    }

    fn operand_variables(&self, stretch: &Stretch) -> String {
        let (step, variables) = (&self.info.steps.list[stretch.step], &self.info.variables);
        let name = |variable: usize| format!("${}", variables.list[variable].name);
        let mut remarks = Vec::new();
        for spot in step.arguments.iter().map(|argument| argument.spot) {
            let held = variables.before[stretch.step].iter().filter(|fact| fact.1 == spot);
            let held: Vec<String> = held.map(|fact| name(fact.0)).collect();
            let remark = format!("{} is {}", self.spot(spot), held.join(" and "));
            if !held.is_empty() && !matches!(spot, Spot::Constant(_)) && !remarks.contains(&remark) {
                remarks.push(remark);
            }
        }
        let result = step.result.zip(variables.results[stretch.step]);
        remarks
            .extend(result.map(|(result, variable)| format!("{} becomes {}", self.spot(result.spot), name(variable))));
        if remarks.is_empty() { String::new() } else { format!("  ; {}", remarks.join(", ")) }
    }
}
