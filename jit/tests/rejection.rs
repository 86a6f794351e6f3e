//! The parser, the verifier and the allocation's checker must each refuse what is broken.

use spoor_jit::backend::allocate::{Allocation, allocate};
use spoor_jit::backend::checker::check;
use spoor_jit::backend::lir::{Instruction, Kind, Place, Register};
use spoor_jit::backend::select::select;
use spoor_jit::backend::{Backend, Cpu};

use spoor_jit::ir::{Cfg, Graph, IntOp, Op, Type, verify};

/// Lines are parted by `|`.
fn parse(lines: &str) -> Result<Graph, String> {
    format!("entry | base = frame | x = load(int 0 @1) base | {lines}").replace('|', "\n").parse()
}

#[test]
fn the_parser_says_what_is_wrong() {
    for (lines, problem) in [
        ("y = negate x", "line 4: `negate` is no operation"),
        ("y = load(int 0) x", "line 4: `load(int 0` is no operation"),
        ("y = add x, z", "line 4: `z` is not defined"),
        ("x = add x, 1", "line 4: `x` is defined twice"),
        ("loop x, nowhere", "`nowhere` is not defined"),
    ] {
        assert_eq!(parse(lines).err().as_deref(), Some(problem));
    }
}

#[test]
fn the_verifier_finds_each_kind_of_flaw() {
    const FORK: &str = "test = if x | yes = if_true test | y = load(int 8 @1) base | no = if_false test";
    for (lines, problem) in [
        ("leave x | entry | leave x", "the entry must be the first node"),
        ("y = add x | leave y", "the operands are not"),
        ("y = add x, 1.5 | leave y", "the operands are not"),
        ("y = below 1.0, 2.0 | leave y", "the operands are not"),
        ("guard x, x | leave x", "the operands are not"),
        ("store(byte 0 @1) base, 1.5 | leave x", "the operands are not"),
        ("call(none 0x0) x | leave x", "the operands are not"),
        ("call(none 0x0) 64, x, x, x, x, x, x, x | leave x", "the operands are not"),
        ("merge", "the number of controls is wrong"),
        ("y = phi x, 1 | leave y", "it cannot follow"),
        ("if_true x | leave x", "it cannot follow"),
        ("leave x | leave x", "it cannot follow"),
        ("", "exactly one node must follow"),
        ("leave x | leave x after x", "exactly one node must follow"),
        ("test = if x | if_true test | leave x", "a branch needs each of its sides"),
        ("FORK | join = merge y, no | z = phi join, y | leave z", "a phi needs a value for each way"),
        ("FORK | join = merge y, no | z = phi join, y, 1.5 | leave z", "the operands are not"),
        ("FORK | join = merge y, no | z = phi join, x, y | leave z", "does not dominate"),
        ("FORK | merge y, no | z = add y, 1 | leave z", "does not dominate"),
        ("FORK | merge y, no | state = snapshot(0) y | exitcall state", "does not dominate"),
        ("FORK | loop y, no | leave x", "the back edge comes from outside"),
    ] {
        let flaw = verify(&parse(&lines.replace("FORK", FORK)).unwrap()).expect_err(lines);
        assert!(flaw.problem.contains(problem), "{lines}: {flaw:?}");
    }
}

#[test]
fn the_verifier_checks_a_nodes_own_type() {
    let mut graph = parse("leave x").unwrap();
    let one = graph.add_constant(Type::Int, 1);
    assert!(verify(&graph).is_ok());
    graph.add(Op::Int(IntOp::Add), Type::Float, &[one, one]);
    assert_eq!(verify(&graph).unwrap_err().problem, "the type is not what the operation gives");
}

fn cpu() -> &'static dyn Cpu {
    Backend::host_cpu().unwrap()
}

/// What the checker says once an allocation has been tampered with.
fn check_after(lines: &str, tamper: impl FnOnce(&mut Allocation)) -> Result<(), String> {
    let graph = parse(lines).unwrap();
    let cfg = Cfg::new(&graph);
    let program = select(&graph, &cfg, cpu());
    let mut allocation = allocate(&program, &cfg, cpu().registers());
    tamper(&mut allocation);
    check(&program, &allocation, &cfg, cpu().registers())
}

fn assert_caught(lines: &str, problem: &str, tamper: impl FnOnce(&mut Allocation)) {
    assert_eq!(check_after(lines, |_| {}), Ok(()));
    let found = check_after(lines, tamper).unwrap_err();
    assert!(found.contains(problem), "{found}");
}

/// Puts `x` in another register from its load to its last use.
fn rehouse(register: Register) -> impl FnOnce(&mut Allocation) {
    move |allocation| {
        allocation.code.items[0].result = Some(Place::Register(register));
        allocation.places[allocation.code.items.last().unwrap().arguments][0] = Place::Register(register);
    }
}

#[test]
fn the_checker_follows_values_into_snapshots() {
    let lines = "y = load(int 8 @1) base | state = snapshot(0) x, y | exitcall state";
    assert_caught(lines, "does not hold", |allocation| allocation.places[allocation.exits[0].homes].swap(0, 1));
    assert_caught(lines, "is missing", |allocation| {
        allocation.code.items[2] = Instruction { kind: Kind::Move, exit: None, ..allocation.code.items[1] };
    });
    assert_caught(lines, "is not the program's", |allocation| allocation.code.items.swap(0, 1));
}

#[test]
fn the_checker_knows_the_registers() {
    let (stack_pointer, first_argument) = (cpu().anatomy().stack_pointer, Register(cpu().registers().arguments[0]));
    assert_caught("leave x", "cannot take", rehouse(stack_pointer));
    assert_caught("leave x", "cannot take", rehouse(Register(Register::FIRST_FLOAT)));
    assert_caught("call(none 0x0) 64 | leave x", "does not hold", rehouse(first_argument));
}

#[test]
fn the_checker_catches_a_slot_that_is_shared_too_soon() {
    // More floats than any CPU keeps across a call.
    let loads: String = (0..12).map(|index| format!("y{index} = load(float {index} @1) base |")).collect();
    let stores: String = (0..12).map(|index| format!("store(float {index} @2) base, y{index} |")).collect();
    let lines = &format!("{loads} call(none 0x0) 64 | {stores} leave 0");
    assert_caught(lines, "does not hold", |allocation| allocation.slots.fill(0));
    assert_caught(lines, "cannot take", |allocation| allocation.slot_count = 1);
}

#[test]
fn the_checker_goes_round_loops() {
    let lines = "head = loop x, again | left = phi head, x, right_now | right = phi head, 1, left | right_now = add right, 0 \
                 | test = if left | again = if_true test | if_false test | leave right";
    assert_caught(lines, "does not hold", |allocation| {
        let copy = allocation.code.items.iter().rfind(|copy| copy.kind == Kind::Move).unwrap();
        allocation.places[copy.arguments][0] = copy.result.unwrap();
    });
}

#[test]
fn nothing_may_live_across_a_call_of_compiled_code() {
    assert_eq!(check_after("call_compiled(64) x | leave 0", |_| {}), Ok(()));
    assert!(check_after("call_compiled(64) x | leave x", |_| {}).unwrap_err().contains("does not hold"));
}
