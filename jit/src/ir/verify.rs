//! Checks that a graph is one that the passes and the back end can take:
//!
//! - it starts with its only entry, and every input comes before its user, back edges aside;
//! - each node has the number and the types of inputs that its operation takes, and the type that it gives;
//! - control is a chain: one node follows each, each way follows an `If` or a `Switch`, and none follows the end of the code;
//! - a phi has a value for each way into its merge or loop, and a back edge comes from within its loop;
//! - wherever a value is used, all that it is made from dominates the use.

use super::{BlockId, Cfg, Condition, Graph, IntOp, NodeId, Op, Type, UnaryOp, Width};

/// The most arguments of a C function that go in registers on every CPU.
const MOST_INT_ARGUMENTS: usize = 6;
const MOST_FLOAT_ARGUMENTS: usize = 8;

#[derive(Debug)]
pub struct Flaw {
    pub node: NodeId,
    pub problem: &'static str,
}

fn require(holds: bool, node: NodeId, problem: &'static str) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(Flaw { node, problem }) }
}

pub fn verify(graph: &Graph) -> Result<(), Flaw> {
    require(graph.size() > 0, NodeId(0), "there is no entry")?;
    for node in graph.nodes() {
        check_edges(graph, node)?;
        require(has_right_operands(graph, node), node, "the operands are not what the operation takes")?;
        let is_typed = graph.op(node).result().is_none_or(|result| result == graph.value_type(node));
        require(is_typed, node, "the type is not what the operation gives")?;
    }
    check_followers(graph)?;
    check_dominance(graph, &Cfg::new(graph))
}

#[track_caller]
pub fn debug_verify(graph: &Graph) {
    if cfg!(debug_assertions) {
        expect_valid(graph);
    }
}

/// Stops at a flaw, and shows where it is.
#[track_caller]
pub fn expect_valid(graph: &Graph) {
    if let Err(Flaw { node, problem }) = verify(graph) {
        panic!("{}the graph is broken: {problem}", graph.text(Some((node, problem))));
    }
}

/// The inputs that are not operands.
fn controls(graph: &Graph, node: NodeId) -> &[NodeId] {
    let inputs = graph.inputs(node);
    &inputs[..inputs.len() - graph.operands(node).len()]
}

fn check_edges(graph: &Graph, node: NodeId) -> Result<(), Flaw> {
    let (op, inputs) = (graph.op(node), graph.inputs(node));
    require((op == Op::Entry) == (node == NodeId(0)), node, "the entry must be the first node")?;
    let is_counted_right = match op {
        Op::Entry => inputs.is_empty(),
        Op::IfTrue | Op::IfFalse | Op::Case(_) => inputs.len() == 1,
        Op::Loop => matches!(inputs.len(), 1 | 2),
        _ => op.floats() || !inputs.is_empty(),
    };
    require(is_counted_right, node, "the number of controls is wrong")?;
    let forward = match op {
        Op::Loop => 1,
        Op::Phi if graph.op(inputs[0]) == Op::Loop => 2,
        _ => inputs.len(),
    };
    require(inputs.iter().take(forward).all(|&input| input < node), node, "an input comes after its user")?;
    let may_follow = |&control: &NodeId| match (op, graph.op(control)) {
        (Op::Phi, head) => matches!(head, Op::Merge | Op::Loop),
        (Op::IfTrue | Op::IfFalse, branch) => matches!(branch, Op::If(_)),
        (Op::Case(way), _) => graph.jump_table(control).contains(&way),
        (_, before) => before.is_pinned() && !before.ends_block(),
    };
    require(controls(graph, node).iter().all(may_follow), node, "it cannot follow that node")?;
    require(
        op != Op::Phi || inputs.len() == graph.inputs(inputs[0]).len() + 1,
        node,
        "a phi needs a value for each way",
    )
}

fn has_right_operands(graph: &Graph, node: NodeId) -> bool {
    use Type::{Float, Int};
    let (op, mut operands) = (graph.op(node), graph.operands(node));
    if op.exits() && !operands.split_off_last().is_some_and(|&last| matches!(graph.op(last), Op::Snapshot(_))) {
        return false;
    }
    let types: Vec<Type> = operands.iter().map(|&operand| graph.value_type(operand)).collect();
    let count = |wanted: Type| types.iter().filter(|&&found| found == wanted).count();
    match op {
        _ if count(Type::None) > 0 => false,
        Op::Entry
        | Op::IfTrue
        | Op::IfFalse
        | Op::Case(_)
        | Op::Merge
        | Op::Loop
        | Op::ExitCall
        | Op::Constant(_)
        | Op::Frame => types.is_empty(),
        Op::If(_)
        | Op::Switch(_)
        | Op::Leave
        | Op::TailCall
        | Op::Guard
        | Op::GuardNot
        | Op::Load(_)
        | Op::CallCompiled(_) => types == [Int],
        Op::Checked(op) => matches!(op, IntOp::Add | IntOp::Subtract | IntOp::Multiply) && types == [Int, Int],
        Op::Int(_) | Op::Divide | Op::Remainder | Op::Compare(Condition::Below | Condition::BelowOrEqual) => {
            types == [Int, Int]
        }
        Op::Store(access) => {
            types == [Int, Int] || (types == [Int, Float] && access.width.bytes() == Width::Float.bytes())
        }
        Op::Call(_) => {
            let is_direct = types.first() == Some(&Int) && graph.constant(operands[0]).is_some();
            is_direct && count(Int) <= 1 + MOST_INT_ARGUMENTS && count(Float) <= MOST_FLOAT_ARGUMENTS
        }
        Op::Phi => count(graph.value_type(node)) == types.len(),
        Op::Snapshot(_) => true,
        Op::Float(_) => types == [Float, Float],
        Op::Unary(UnaryOp::IntToFloat | UnaryOp::BitsToFloat) => types == [Int],
        Op::Unary(_) => types == [Float],
        Op::Compare(_) => types == [Int, Int] || types == [Float, Float],
        Op::Select => types == [Int, graph.value_type(node), graph.value_type(node)],
    }
}

fn check_followers(graph: &Graph) -> Result<(), Flaw> {
    let pinned = || graph.nodes().filter(|&node| graph.op(node).is_pinned());
    let mut ways = graph.table(Vec::new());
    for node in pinned() {
        controls(graph, node).iter().for_each(|&control| ways[control].push(graph.op(node).way()));
    }
    pinned().try_for_each(|node| {
        ways[node].sort_unstable();
        let are_up_to = |last: u32| ways[node].iter().copied().eq(0..=last);
        match (graph.op(node), graph.jump_table(node).iter().max()) {
            (Op::If(_), _) => require(are_up_to(1), node, "a branch needs each of its sides once"),
            (Op::Switch(_), last) => {
                require(last.is_some_and(|&last| are_up_to(last)), node, "a switch needs each of its ways once")
            }
            (op, _) => require(op.ends_block() || are_up_to(0), node, "exactly one node must follow it"),
        }
    })
}

/// Within a block, the order of the table has already put definitions first.
fn check_dominance(graph: &Graph, cfg: &Cfg) -> Result<(), Flaw> {
    // The first block where each value is ready, if there is any.
    let mut ready = graph.table(None);
    let later =
        |left: BlockId, right: BlockId| Some(left.max(right)).filter(|&later| cfg.dominates(left.min(right), later));
    for node in graph.nodes() {
        ready[node] = if graph.op(node).floats() {
            graph.operands(node).iter().try_fold(BlockId(0), |block, &operand| later(block, ready[operand]?))
        } else {
            Some(cfg.block_of[node])
        };
    }
    for node in graph.nodes().filter(|&node| !graph.op(node).floats()) {
        let (op, block) = (graph.op(node), cfg.block_of[node]);
        if let (Op::Loop, &[_, latch]) = (op, graph.inputs(node)) {
            require(cfg.dominates(block, cfg.block_of[latch]), node, "the back edge comes from outside the loop")?;
        }
        for (way, &operand) in graph.operands(node).iter().enumerate() {
            let user = if op == Op::Phi { cfg[block].predecessors[way] } else { block };
            let is_ready = ready[operand].is_some_and(|ready| cfg.dominates(ready, user));
            require(is_ready, node, "an operand's definition does not dominate it")?;
        }
    }
    Ok(())
}
