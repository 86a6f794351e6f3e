//! The time spent under each chain of calls, and the two forms that it is written in.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use foldhash::HashMap;
use inferno::flamegraph;
use spoor_vm::{Function, FunctionFlags};

use crate::inspect::region::function_name;
use crate::inspect::source::printable;

/// `None` stands for the outer calls of a stack that was too deep to walk.
pub type Call = Option<&'static Function>;

struct Node {
    call: Call,
    parent: Option<usize>,
    /// With it innermost.
    time: Duration,
}

#[derive(Default)]
pub struct CallTree {
    nodes: Vec<Node>,
    children: HashMap<(Option<usize>, Option<*const Function>), usize>,
}

impl CallTree {
    /// From the outermost call. A function that calls itself counts once.
    pub fn add(&mut self, calls: impl Iterator<Item = Call>, time: Duration) {
        let enter = |parent: Option<usize>, call: Call| match parent {
            Some(caller) if self.nodes[caller].call == call => parent,
            _ => Some(*self.children.entry((parent, call.map(std::ptr::from_ref))).or_insert_with(|| {
                self.nodes.push(Node { call, parent, time: Duration::ZERO });
                self.nodes.len() - 1
            })),
        };
        calls.fold(None, enter).into_iter().for_each(|innermost| self.nodes[innermost].time += time);
    }

    /// A line for each stack: its names with `;` between, and its microseconds.
    pub fn folded(&self) -> String {
        let names: Vec<String> = self.nodes.iter().map(|node| label(node.call)).collect();
        let mut stacks: BTreeMap<String, Duration> = BTreeMap::new();
        for (index, node) in self.nodes.iter().enumerate().filter(|(_, node)| !node.time.is_zero()) {
            let chain = std::iter::successors(Some(index), |&index| self.nodes[index].parent);
            let mut stack: Vec<&str> = chain.map(|index| names[index].as_str()).collect();
            stack.reverse();
            *stacks.entry(stack.join(";")).or_default() += node.time;
        }
        stacks.iter().map(|(stack, time)| format!("{stack} {}\n", time.as_micros())).collect()
    }

    pub fn write_flame_graph(&self, title: &str, output: impl Write) -> io::Result<()> {
        let mut options = flamegraph::Options::default();
        (options.title, options.count_name, options.hash) = (plain(title), "µs".into(), true);
        let folded = if self.nodes.is_empty() { "(the run was too short to sample) 1".into() } else { self.folded() };
        flamegraph::from_lines(&mut options, folded.lines(), output)
    }
}

/// Without what XML has no way to write.
fn plain(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], " ")
}

/// None ends in a number, which would be read as a count.
fn label(call: Call) -> String {
    let name = match call {
        None => "(deep calls)".into(),
        Some(function) if function.name.is_empty() => format!("{{{}}}", function.prototype.file),
        Some(function) if function.is(FunctionFlags::CLOSURE) => {
            format!("{{closure:{}:{}}}", function.prototype.file, function.prototype.start_line)
        }
        Some(function) => function_name(function),
    };
    plain(&name).replace(';', ",")
}
