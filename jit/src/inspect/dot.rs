//! A graph for Graphviz. Control is bold, snapshots are dotted, and constants stand in their users.

use std::fmt::Write;

use super::compilation::Compilation;
use super::names::Names;
use super::region::function_name;
use super::source::printable;
use crate::ir::{NodeId, Op, Type};

fn quote(lines: &[String]) -> String {
    let escape = |line: &String| printable(line).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines.iter().map(escape).collect::<Vec<_>>().join(r"\n"))
}

pub fn dot(Compilation { graph, trail, region, .. }: Compilation<'_>, names: &Names) -> String {
    let mut numbers = graph.table(0);
    graph.nodes().enumerate().for_each(|(number, node)| numbers[node] = number);
    let operand = |&node: &NodeId| match (graph.constant(node), graph.value_type(node)) {
        (Some(bits), Type::Float) => format!("{:?}", f64::from_bits(bits as u64)),
        (Some(int), _) => names.of(int as u64).unwrap_or_else(|| int.to_string()),
        (None, _) => "_".into(),
    };
    let mut text = format!("digraph {} {{\n", quote(&[region.to_string()]));
    for node in graph.nodes().filter(|&node| graph.constant(node).is_none()) {
        let (op, position) = (graph.op(node), trail.position(graph.origin(node)));
        let operands: Vec<String> = graph.operands(node).iter().map(operand).collect();
        let place = format!("{}:{}", function_name(position.function), position.op().line);
        let label = quote(&[format!("{} {}", graph.operation_text(node), operands.join(", ")), place]);
        let shape = if op.is_pinned() { "box" } else { "ellipse" };
        _ = writeln!(text, "    n{} [label={label} shape={shape}]", numbers[node]);
        let controls = graph.inputs(node).len() - operands.len();
        for (way, &input) in
            graph.inputs(node).iter().enumerate().filter(|(_, input)| graph.constant(**input).is_none())
        {
            let is_snapshot = [input, node].iter().any(|&end| matches!(graph.op(end), Op::Snapshot(_)));
            let style = match () {
                () if is_snapshot => "dotted",
                () if way < controls && op != Op::Phi => "bold",
                () => "solid",
            };
            _ = writeln!(text, "    n{} -> n{} [style={style}]", numbers[input], numbers[node]);
        }
    }
    text + "}\n"
}
