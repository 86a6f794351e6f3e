//! Reading the text form. Nodes are added just as they are written; whether they make sense is for the verifier.

use std::str::FromStr;

use foldhash::HashMap;

use super::{NAN_PREFIX, OPERATIONS, TYPES, WIDTHS, continues_block};
use crate::ir::{Access, Alias, Aliases, Graph, NodeId, Op, Type};

#[derive(Default)]
struct Parser<'a> {
    graph: Graph,
    names: HashMap<&'a str, NodeId>,
    control: Option<NodeId>,
    /// The loops and phis whose last input is yet to come, with its name.
    back_edges: Vec<(NodeId, &'a str)>,
}

impl FromStr for Graph {
    type Err = String;

    fn from_str(text: &str) -> Result<Graph, String> {
        let mut parser = Parser::default();
        for (number, line) in (1..).zip(text.lines()) {
            let code = line.split_once(';').map_or(line, |(code, _)| code).trim();
            if !code.is_empty() {
                parser.line(code).map_err(|problem| format!("line {number}: {problem}"))?;
            }
        }
        for (node, name) in std::mem::take(&mut parser.back_edges) {
            let input = parser.input(name)?;
            parser.graph.append_input(node, input);
        }
        Ok(parser.graph)
    }
}

impl<'a> Parser<'a> {
    fn line(&mut self, line: &'a str) -> Result<(), String> {
        let (name, line) = line.split_once('=').map_or((None, line), |(name, rest)| (Some(name.trim()), rest.trim()));
        let (line, after) = line.split_once(" after ").map_or((line, None), |(line, after)| (line, Some(after.trim())));
        let (head, operands) = line.split_once(')').or_else(|| line.split_once(' ')).unwrap_or((line, ""));
        let (op, stated_type) = operation(&mut self.graph, head).ok_or_else(|| format!("`{head}` is no operation"))?;

        let mut inputs = Vec::new();
        if continues_block(op) {
            let control = after.map(|name| self.input(name)).transpose()?.or(self.control);
            inputs.push(control.ok_or("there is no control to follow")?);
        }
        let mut operands: Vec<&str> = operands.split(',').map(str::trim).filter(|word| !word.is_empty()).collect();
        let back_edge = operands.pop_if(|last| matches!(op, Op::Loop | Op::Phi) && self.input(last).is_err());
        for operand in operands {
            inputs.push(self.input(operand)?);
        }
        if inputs.len() >= u16::MAX.into() {
            return Err("there are too many inputs".to_owned());
        }
        let first_value = inputs.get(1).map(|&value| self.graph.value_type(value));
        let node = self.graph.add(op, op.result().or(stated_type).or(first_value).unwrap_or(Type::Int), &inputs);
        self.back_edges.extend(back_edge.map(|name| (node, name)));
        self.control = if op.is_pinned() { Some(node) } else { self.control };
        match name {
            Some(name) if self.names.insert(name, node).is_some() => Err(format!("`{name}` is defined twice")),
            _ => Ok(()),
        }
    }

    fn input(&mut self, word: &str) -> Result<NodeId, String> {
        if let Some(&node) = self.names.get(word) {
            return Ok(node);
        } else if let Ok(int) = word.parse() {
            return Ok(self.graph.add_constant(Type::Int, int));
        }
        let bits = match word.strip_prefix(NAN_PREFIX) {
            Some(digits) => u64::from_str_radix(digits, 16).ok(),
            None => word.parse().ok().map(f64::to_bits),
        };
        let bits = bits.ok_or_else(|| format!("`{word}` is not defined"))?;
        Ok(self.graph.add_constant(Type::Float, bits as i64))
    }
}

fn named<Item: Copy>(names: &[(&str, Item)], name: &str) -> Option<Item> {
    names.iter().find(|&&(known, _)| known == name).map(|&(_, item)| item)
}

/// An operation, with its type if it states one.
fn operation(graph: &mut Graph, head: &str) -> Option<(Op, Option<Type>)> {
    let words: Vec<&str> = head.split(['(', ' ']).filter(|word| !word.is_empty()).collect();
    let op = match words[..] {
        [name] => named(OPERATIONS, name)?,
        [name @ ("load" | "store"), width, offset, alias] => {
            let alias = Alias(alias.strip_prefix('@')?.parse().ok()?);
            let access = Access { offset: offset.parse().ok()?, width: named(WIDTHS, width)?, alias };
            if name == "load" { Op::Load(access) } else { Op::Store(access) }
        }
        ["call", result, writes] => {
            let writes = Aliases(u32::from_str_radix(writes.strip_prefix("0x")?, 16).ok()?);
            return Some((Op::Call(writes), Some(named(TYPES, result)?)));
        }
        ["call_compiled", offset] => Op::CallCompiled(offset.parse().ok()?),
        ["switch", ref ways @ ..] => {
            graph.add_jump_table(ways.iter().map(|way| way.parse().ok()).collect::<Option<_>>()?)
        }
        ["case", way] => Op::Case(way.parse().ok()?),
        ["snapshot", number] => Op::Snapshot(number.parse().ok()?),
        _ => return None,
    };
    Some((op, None))
}
