//! Writing the text form.

use std::fmt::{self, Debug, Write};

use super::{NAN_PREFIX, OPERATIONS, TYPES, WIDTHS, continues_block};
use crate::ir::{Access, Cfg, Graph, NodeId, NodeTable, Op, Type, schedule};

/// What an item is called. One that has no name can be read by people, though not by the parser.
fn name_in<Item: PartialEq + Debug>(names: &[(&str, Item)], item: Item) -> String {
    names.iter().find(|(_, named)| *named == item).map_or_else(|| format!("{item:?}"), |&(name, _)| name.to_owned())
}

struct Printer<'a> {
    graph: &'a Graph,
    /// The nodes that get a line, each with the control that it need not name.
    lines: Vec<(NodeId, Option<NodeId>)>,
    /// Only values, and controls that are named elsewhere, have one.
    numbers: NodeTable<Option<usize>>,
}

impl Printer<'_> {
    fn new(graph: &Graph, nodes: impl Iterator<Item = NodeId>) -> Printer<'_> {
        let (mut lines, mut is_named, mut control) = (Vec::new(), graph.table(false), None);
        for node in nodes {
            let (op, inputs) = (graph.op(node), graph.inputs(node));
            let implied = control.filter(|control| continues_block(op) && inputs.first() == Some(control));
            inputs[usize::from(implied.is_some())..].iter().for_each(|&input| is_named[input] = true);
            lines.push((node, implied));
            control = if op.is_pinned() { Some(node) } else { control };
        }
        let mut numbers = graph.table(None);
        let named = lines.iter().filter(|&&(node, _)| is_named[node] || graph.value_type(node) != Type::None);
        named.enumerate().for_each(|(number, &(node, _))| numbers[node] = Some(number));
        Printer { graph, lines, numbers }
    }

    fn input(&self, input: NodeId) -> String {
        match (self.graph.constant(input), self.graph.value_type(input)) {
            (Some(bits), Type::Float) if f64::from_bits(bits as u64).is_nan() => format!("{NAN_PREFIX}{bits:x}"),
            (Some(bits), Type::Float) => format!("{:?}", f64::from_bits(bits as u64)),
            (Some(int), _) => int.to_string(),
            (None, _) => self.numbers[input].map_or_else(|| "_".to_owned(), |number| format!("n{number}")),
        }
    }

    fn operation(&self, node: NodeId) -> String {
        let place =
            |Access { offset, width, alias }: Access| format!("{} {offset} @{}", name_in(WIDTHS, width), alias.0);
        match self.graph.op(node) {
            Op::Load(access) => format!("load({})", place(access)),
            Op::Store(access) => format!("store({})", place(access)),
            Op::Call(writes) => format!("call({} {:#x})", name_in(TYPES, self.graph.value_type(node)), writes.0),
            Op::CallCompiled(offset) => format!("call_compiled({offset})"),
            Op::Switch(_) => {
                let ways: Vec<String> = self.graph.jump_table(node).iter().map(u32::to_string).collect();
                format!("switch({})", ways.join(" "))
            }
            Op::Case(way) => format!("case({way})"),
            Op::Snapshot(number) => format!("snapshot({number})"),
            op => name_in(OPERATIONS, op),
        }
    }

    fn line(&self, (node, implied): (NodeId, Option<NodeId>)) -> String {
        let inputs = self.graph.inputs(node);
        let (control, operands) = inputs.split_at(usize::from(continues_block(self.graph.op(node))).min(inputs.len()));
        let operands: Vec<String> = operands.iter().map(|&operand| self.input(operand)).collect();
        let mut line = self.numbers[node].map_or_else(String::new, |number| format!("n{number} = "));
        line += format!("{} {}", self.operation(node), operands.join(", ")).trim_end();
        if let ([control], None) = (control, implied) {
            _ = write!(line, " after {}", self.input(*control));
        }
        line
    }
}

impl Graph {
    /// The text of a graph, with a comment on one of its nodes. Floating nodes that nothing uses are left out.
    pub(in crate::ir) fn text(&self, remark: Option<(NodeId, &str)>) -> String {
        let mut is_shown = self.table(false);
        let mut work: Vec<NodeId> = self.nodes().filter(|&node| !self.op(node).floats()).collect();
        work.extend(remark.map(|(node, _)| node));
        while let Some(node) = work.pop() {
            if !std::mem::replace(&mut is_shown[node], true) {
                work.extend(self.inputs(node));
            }
        }
        let printer = Printer::new(self, self.nodes().filter(|&node| is_shown[node] && self.constant(node).is_none()));
        let line = |&line: &(NodeId, Option<NodeId>)| match remark {
            Some((node, remark)) if node == line.0 => format!("{}  ; <- {remark}\n", printer.line(line)),
            _ => printer.line(line) + "\n",
        };
        printer.lines.iter().map(line).collect()
    }

    /// What a node's line has before its inputs.
    pub fn operation_text(&self, node: NodeId) -> String {
        Printer { graph: self, lines: Vec::new(), numbers: NodeTable(Vec::new()) }.operation(node)
    }

    /// The blocks, with their dominators and loops and with the nodes that are scheduled in each.
    pub fn scheduled_text(&self) -> String {
        let cfg = Cfg::new(self);
        let blocks = schedule(self, &cfg);
        let frames = self.nodes().filter(|&node| self.op(node) == Op::Frame);
        let nodes = cfg.ids().flat_map(|id| cfg.pinned(id)[..1].iter().chain(&blocks[id.0]));
        let mut printer = Printer::new(self, frames.chain(nodes.copied()));
        let mut text = String::new();
        for (node, _) in std::mem::take(&mut printer.lines) {
            if self.op(node).starts_block() {
                let (id, block) = (cfg.block_of[node], &cfg[cfg.block_of[node]]);
                _ = write!(text, "b{}: dominator b{}", id.0, block.dominator.0);
                block.predecessors.iter().for_each(|predecessor| _ = write!(text, ", from b{}", predecessor.0));
                cfg.loops_around(id).for_each(|header| _ = write!(text, ", in loop b{}", header.0));
                text += if block.is_cold { ", cold\n" } else { "\n" };
            }
            let indent = if text.is_empty() || self.op(node) == Op::Frame { "" } else { "    " };
            _ = writeln!(text, "{indent}{}", printer.line((node, Some(node))));
        }
        text
    }
}

impl fmt::Display for Graph {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text(None))
    }
}
