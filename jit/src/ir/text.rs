//! A graph as text, one node to a line.

use std::fmt;

use super::{Graph, NodeId, Op, Type};

impl fmt::Display for NodeId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "n{}", self.0)
    }
}

impl Graph {
    fn describe_input(&self, input: NodeId) -> String {
        match (self.constant(input), self.value_type(input)) {
            (Some(bits), Type::Float) => format!("{:?}", f64::from_bits(bits as u64)),
            (Some(int), _) => int.to_string(),
            (None, _) => input.to_string(),
        }
    }
}

impl fmt::Display for Graph {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for node in self.nodes().filter(|&node| self.constant(node).is_none()) {
            let op = match self.op(node) {
                Op::Load(access) => format!("Load({:?} {} @{})", access.width, { access.offset }, access.alias.0),
                Op::Store(access) => format!("Store({:?} {} @{})", access.width, { access.offset }, access.alias.0),
                op => format!("{op:?}"),
            };
            let inputs: Vec<String> = self.inputs(node).iter().map(|&input| self.describe_input(input)).collect();
            writeln!(formatter, "{node} = {op} {}", inputs.join(" "))?;
        }
        Ok(())
    }
}
