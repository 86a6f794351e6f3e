//! What a graph means: an interpreter that follows the chain of control, with no schedule and no registers.

use spoor_jit::ir::{Graph, IntOp, NodeId, NodeTable, Op, UnaryOp};

use crate::functions;
use crate::generator::layout;

#[derive(Debug, PartialEq, Eq)]
pub enum Ending {
    Exit { snapshot: u32, values: Vec<i64> },
    Leave(i64),
}

struct Interpreter<'a> {
    graph: &'a Graph,
    memory: &'a mut [u8],
    values: NodeTable<i64>,
    /// The round of any loop in which each floating node was last computed.
    rounds: NodeTable<u32>,
    round: u32,
    is_unspecified: bool,
}

/// Gives nothing if the run made a NaN whose bits the graph leaves open.
pub fn run(graph: &Graph, memory: &mut [u8]) -> Option<Ending> {
    let (values, rounds) = (graph.table(0), graph.table(0));
    let mut interpreter = Interpreter { graph, memory, values, rounds, round: 1, is_unspecified: false };
    let ending = interpreter.run();
    (!interpreter.is_unspecified).then_some(ending)
}

impl Interpreter<'_> {
    fn run(&mut self) -> Ending {
        let graph = self.graph;
        let mut followers = graph.table(Vec::new());
        for node in graph.nodes().filter(|&node| !graph.op(node).floats()) {
            let controls = if graph.op(node).starts_block() { graph.inputs(node) } else { &graph.inputs(node)[..1] };
            controls.iter().for_each(|&control| followers[control].push(node));
        }
        let mut control = graph.nodes().next().expect("an entry");
        loop {
            let way = match graph.op(control) {
                Op::If(_) => (self.value(graph.operands(control)[0]) == 0).into(),
                Op::Switch(_) => graph.way_taken(control, self.value(graph.operands(control)[0])),
                _ => 0,
            };
            let is_next = |next: &&NodeId| graph.op(**next) != Op::Phi && graph.op(**next).way() == way;
            let next = *followers[control].iter().find(is_next).expect("a way on");
            if let Op::Merge | Op::Loop = graph.op(next) {
                let way = graph.inputs(next).iter().position(|&input| input == control).expect("a way in");
                let phis = followers[next].iter().filter(|&&phi| graph.op(phi) == Op::Phi);
                let values: Vec<_> = phis.map(|&phi| (phi, self.value(graph.operands(phi)[way]))).collect();
                values.into_iter().for_each(|(phi, value)| self.values[phi] = value);
                self.round += 1;
            } else if let Some(ending) = self.execute(next) {
                return ending;
            }
            control = next;
        }
    }

    fn operands(&mut self, node: NodeId) -> Vec<i64> {
        let values =
            self.graph.operands(node).iter().filter(|&&input| !matches!(self.graph.op(input), Op::Snapshot(_)));
        values.collect::<Vec<_>>().into_iter().map(|&operand| self.value(operand)).collect()
    }

    fn exit(&mut self, node: NodeId) -> Option<Ending> {
        let node = *self.graph.inputs(node).last().expect("a snapshot");
        let Op::Snapshot(snapshot) = self.graph.op(node) else { panic!("{node:?} is no snapshot") };
        Some(Ending::Exit { snapshot, values: self.operands(node) })
    }

    fn bytes(&mut self, address: i64, offset: i32, count: i32) -> &mut [u8] {
        let start = address + i64::from(offset) - self.memory.as_ptr() as i64;
        &mut self.memory[start as usize..][..count as usize]
    }

    fn update_counter(&mut self, update: impl Fn(&mut i64)) {
        let bytes = &mut self.memory[layout::COUNTER as usize..][..8];
        let mut counter = i64::from_le_bytes(bytes.try_into().expect("eight bytes"));
        update(&mut counter);
        bytes.copy_from_slice(&counter.to_le_bytes());
    }

    fn execute(&mut self, node: NodeId) -> Option<Ending> {
        let operands = self.operands(node);
        match (self.graph.op(node), operands.as_slice()) {
            (Op::ExitCall, _) | (Op::Guard, [0]) | (Op::GuardNot, [..=-1 | 1..]) => return self.exit(node),
            (Op::Leave, &[word]) => return Some(Ending::Leave(word)),
            (Op::Checked(op), &[left, right]) => {
                let result = match op {
                    IntOp::Add => left.checked_add(right),
                    IntOp::Subtract => left.checked_sub(right),
                    _ => left.checked_mul(right),
                };
                let Some(result) = result else { return self.exit(node) };
                self.values[node] = result;
            }
            (Op::Divide, [left, right]) => self.values[node] = left / right,
            (Op::Remainder, [left, right]) => self.values[node] = left % right,
            (Op::Load(access), &[address]) => {
                let bytes = self.bytes(address, access.offset, access.width.bytes());
                self.values[node] = bytes.iter().rfold(0, |value, &byte| value << 8 | i64::from(byte));
            }
            (Op::Store(access), &[address, value]) => {
                let count = access.width.bytes();
                self.bytes(address, access.offset, count).copy_from_slice(&value.to_le_bytes()[..count as usize]);
            }
            (Op::Call(_), &[_, _, value]) => self.update_counter(|counter| functions::count(counter, value)),
            (Op::Call(_), [function, arguments @ ..]) => self.values[node] = functions::result(*function, arguments),
            (Op::CallCompiled(_), _) => self.update_counter(|counter| *counter = counter.wrapping_add(1)),
            (Op::Guard | Op::GuardNot | Op::If(_) | Op::IfTrue | Op::IfFalse | Op::Switch(_) | Op::Case(_), _) => {}
            (op, _) => panic!("cannot run {op:?}"),
        }
        None
    }

    fn value(&mut self, node: NodeId) -> i64 {
        if self.graph.op(node).floats() && std::mem::replace(&mut self.rounds[node], self.round) != self.round {
            self.values[node] = self.compute(node);
        }
        self.values[node]
    }

    fn compute(&mut self, node: NodeId) -> i64 {
        let float = |bits: i64| f64::from_bits(bits as u64);
        match (self.graph.op(node), self.operands(node).as_slice()) {
            (Op::Frame, _) => self.memory.as_ptr() as i64,
            (Op::Int(op), &[left, right]) => op.apply(left, right),
            (Op::Float(op), &[left, right]) => {
                self.is_unspecified |= float(left).is_nan() && float(right).is_nan() && left != right;
                op.apply(float(left), float(right)).to_bits() as i64
            }
            (Op::Unary(op), &[operand]) => {
                let is_signalling = float(operand).is_nan() && operand >> 51 & 1 == 0;
                self.is_unspecified |= is_signalling && matches!(op, UnaryOp::Floor | UnaryOp::Ceiling);
                op.apply(operand)
            }
            (Op::Compare(condition), &[left, right]) => {
                condition.apply(self.graph.value_type(self.graph.inputs(node)[0]), left, right).into()
            }
            (Op::Select, &[0, _, chosen] | &[_, chosen, _]) => chosen,
            _ => self.graph.constant(node).expect("a value"),
        }
    }
}
