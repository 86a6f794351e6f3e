//! Random structured graphs that end, and touch only their own memory.
//!
//! Nodes are added unfolded, so that what a graph means does not depend on the rules under test.

mod idioms;

use fastrand::Rng;
use spoor_jit::ir::{Access, Alias, Aliases, Condition, FloatOp, Graph, IntOp, NodeId, Odds, Op, Type, UnaryOp, Width};

/// The frame, by offsets. Each part is a class of memory.
pub mod layout {
    /// Holds the address of `ARRAY`.
    pub const POINTER: i32 = 0;
    /// Holds the address of compiled code that adds one to `COUNTER`.
    pub const CALLEE: i32 = 8;
    pub const CALLEE_FRAME: i32 = 16;
    pub const COUNTER: i32 = 24;
    pub const VOLATILE: i32 = 32;
    pub const SLOTS: i32 = 64;
    pub const RECORDS: i32 = 256;
    /// Takes at most 256 bytes.
    pub const ARRAY: i32 = 512;
}

const ARRAY: Alias = Alias(1);
const COUNTER: Alias = Alias(2);
const FIXED: Alias = Alias(3);
const SLOT: Alias = Alias(8);
const RECORD: Alias = Alias(9);

const INTS: [i64; 16] = [0, 1, -1, 2, 3, 4, 7, 8, 63, 127, 128, 255, 0xffff_ffff, 1 << 31, i64::MAX, i64::MIN];
const FLOATS: [f64; 10] = [0.0, -0.0, 1.0, -1.5, 2.0, 0.25, 3.0, 1e300, f64::INFINITY, f64::NAN];

/// Those of the C functions that graphs call, and of their frame.
#[derive(Clone, Copy)]
pub struct Addresses {
    /// Takes six ints and gives one.
    pub of_ints: usize,
    /// Takes a float, an int, two floats, an int and a float, and gives a float.
    pub of_floats: usize,
    /// Takes the address of `COUNTER` and an int to mix into it.
    pub count: usize,
    pub frame: usize,
}

/// Where control is, and what the int and the float variables hold there.
#[derive(Clone)]
struct Path {
    control: NodeId,
    variables: Vec<NodeId>,
}

struct Generator {
    random: Rng,
    addresses: Addresses,
    graph: Graph,
    frame: NodeId,
    path: Path,
    /// The variables before this one are ints.
    first_float: usize,
    /// The paths that leave each open loop.
    breaks: Vec<Vec<Path>>,
    statements_left: usize,
    snapshots: u32,
    calls_compiled_code: bool,
}

pub fn int(random: &mut Rng) -> i64 {
    match random.u8(..4) {
        0 => INTS[random.usize(..INTS.len())],
        1 => random.i64(..) >> random.u32(..64),
        _ => random.i64(-4..20),
    }
}

pub fn generate(seed: u64, statements: usize, addresses: Addresses) -> Graph {
    let (mut random, mut graph) = (Rng::with_seed(seed), Graph::default());
    let path = Path { control: graph.add(Op::Entry, Type::None, &[]), variables: Vec::new() };
    let most_variables = [3, 8, 24][random.usize(..3)];
    let mut generator = Generator {
        frame: graph.add(Op::Frame, Type::Int, &[]),
        first_float: random.usize(1..=most_variables),
        calls_compiled_code: random.u8(..4) == 0,
        statements_left: statements,
        breaks: Vec::new(),
        snapshots: 0,
        random,
        addresses,
        graph,
        path,
    };
    let variables = generator.first_float + generator.random.usize(1..=most_variables);
    generator.load_variables(variables);
    while generator.statements_left > 0 {
        generator.statement(0);
        if generator.calls_compiled_code && generator.random.u8(..8) == 0 {
            let callee = generator.load_from_frame(layout::CALLEE, Width::Int, FIXED);
            generator.pinned(Op::CallCompiled(layout::CALLEE_FRAME), Type::None, &[callee]);
            generator.load_variables(variables);
        }
    }
    generator.end();
    generator.graph
}

impl Generator {
    fn pick<Item: Copy>(&mut self, items: &[Item]) -> Item {
        items[self.random.usize(..items.len())]
    }

    fn constant(&mut self, int: i64) -> NodeId {
        self.graph.add_constant(Type::Int, int)
    }

    fn binary(&mut self, op: IntOp, left: NodeId, right: NodeId) -> NodeId {
        self.graph.add(Op::Int(op), Type::Int, &[left, right])
    }

    fn binary_with(&mut self, op: IntOp, left: NodeId, right: i64) -> NodeId {
        let right = self.constant(right);
        self.binary(op, left, right)
    }

    fn unary(&mut self, op: UnaryOp, operand: NodeId) -> NodeId {
        self.graph.add(Op::Unary(op), op.result(), &[operand])
    }

    fn compare(&mut self, condition: Condition, left: NodeId, right: NodeId) -> NodeId {
        self.graph.add(Op::Compare(condition), Type::Int, &[left, right])
    }

    fn pinned(&mut self, op: Op, value_type: Type, operands: &[NodeId]) -> NodeId {
        self.path.control = self.graph.add(op, value_type, &[&[self.path.control], operands].concat());
        self.path.control
    }

    fn load_from_frame(&mut self, offset: i32, width: Width, alias: Alias) -> NodeId {
        self.pinned(Op::Load(Access { offset, width, alias }), width.value_type(), &[self.frame])
    }

    fn load_variables(&mut self, count: usize) {
        let load = |index: usize| {
            let width = if index < self.first_float { Width::Int } else { Width::Float };
            match (self.random.u8(..6), width) {
                (0, Width::Int) => self.graph.add_constant(Type::Int, int(&mut self.random)),
                (_, Width::Int) => self.load_from_frame(layout::SLOTS + index as i32 % 16 * 8, width, SLOT),
                _ => self.load_from_frame(layout::SLOTS + (16 + index as i32 % 8) * 8, width, SLOT),
            }
        };
        self.path.variables = (0..count).map(load).collect();
    }

    fn int(&mut self, depth: u32) -> NodeId {
        use IntOp::*;
        let inner = depth.saturating_sub(1);
        match self.random.u8(..if depth == 0 { 8 } else { 28 }) {
            // Sharing could carry a function of the frame alone across a compiled call.
            0 if !self.calls_compiled_code && self.random.u8(..4) == 0 => {
                let offset = self.random.i64(0..3) * 8;
                self.binary_with(Add, self.frame, offset)
            }
            0..6 => self.path.variables[self.random.usize(..self.first_float)],
            6..8 => self.graph.add_constant(Type::Int, int(&mut self.random)),
            8..14 => {
                let op = self.pick(&[
                    Add,
                    Add,
                    Subtract,
                    Multiply,
                    MultiplyHigh,
                    And,
                    Or,
                    Xor,
                    ShiftLeft,
                    ShiftRight,
                    ShiftRightUnsigned,
                    RotateRight,
                    RotateWordRight,
                ]);
                let (left, right) = (self.int(inner), self.int(inner));
                self.binary(op, left, right)
            }
            14 => self.small_int(inner),
            15 => self.condition(inner),
            16 => {
                let inputs = [self.condition(inner), self.int(inner), self.int(inner)];
                self.graph.add(Op::Select, Type::Int, &inputs)
            }
            17 => self.checked(inner),
            18 => self.division(inner),
            19 => self.int_from_float(inner),
            20 => {
                let (base, index, shift) = (self.int(inner), self.int(inner), self.random.i64(1..5));
                let scaled = self.binary_with(ShiftLeft, index, shift);
                self.binary(Add, base, scaled)
            }
            24.. => self.int_idiom(inner),
            _ => {
                let width = self.pick(&[Width::Byte, Width::Half, Width::Word, Width::Int]);
                self.load(width)
            }
        }
    }

    fn small_int(&mut self, depth: u32) -> NodeId {
        let operand = self.int(depth);
        let (op, constant) = self.pick(&[(IntOp::And, 7), (IntOp::And, 0xff0), (IntOp::ShiftRight, 40)]);
        self.binary_with(op, operand, constant)
    }

    fn checked(&mut self, depth: u32) -> NodeId {
        let op = self.pick(&[IntOp::Add, IntOp::Subtract, IntOp::Multiply]);
        let left = if op == IntOp::Multiply && self.random.u8(..8) > 0 { self.small_int(0) } else { self.int(depth) };
        let right = if self.random.bool() { self.small_int(0) } else { self.int(0) };
        let snapshot = self.snapshot();
        self.pinned(Op::Checked(op), Type::Int, &[left, right, snapshot])
    }

    fn division(&mut self, depth: u32) -> NodeId {
        let (op, dividend) = (self.pick(&[Op::Divide, Op::Remainder]), self.int(depth));
        let divisor = if self.random.bool() {
            let divisor = int(&mut self.random);
            self.constant(if matches!(divisor, -1 | 0) { 10 } else { divisor })
        } else {
            // With one bit clear and another set, it is neither minus one nor zero.
            let (any, mask) = (self.int(depth), self.pick(&[!1, 0xfe]));
            let even = self.binary_with(IntOp::And, any, mask);
            self.binary_with(IntOp::Or, even, 2)
        };
        self.pinned(op, Type::Int, &[dividend, divisor])
    }

    fn int_from_float(&mut self, depth: u32) -> NodeId {
        let float = self.float(depth);
        if self.random.bool() {
            return self.unary(UnaryOp::FloatToBits, float);
        }
        let limit = self.graph.add_constant(Type::Float, 1e18f64.to_bits() as i64);
        let size = self.unary(UnaryOp::Absolute, float);
        let inputs = [self.compare(Condition::Less, size, limit), self.unary(UnaryOp::FloatToInt, float), self.int(0)];
        self.graph.add(Op::Select, Type::Int, &inputs)
    }

    fn float(&mut self, depth: u32) -> NodeId {
        let inner = depth.saturating_sub(1);
        match self.random.u8(..if depth == 0 { 4 } else { 13 }) {
            0..3 => self.path.variables[self.random.usize(self.first_float..self.path.variables.len())],
            3 => {
                let float = self.pick(&FLOATS);
                self.graph.add_constant(Type::Float, float.to_bits() as i64)
            }
            4..8 => {
                let op = self.pick(&[FloatOp::Add, FloatOp::Subtract, FloatOp::Multiply, FloatOp::Divide]);
                let inputs = [self.float(inner), self.float(inner)];
                self.graph.add(Op::Float(op), Type::Float, &inputs)
            }
            8 => {
                let op = self.pick(&[UnaryOp::SquareRoot, UnaryOp::Floor, UnaryOp::Ceiling, UnaryOp::Absolute]);
                let operand = self.float(inner);
                self.unary(op, operand)
            }
            9 | 10 => {
                let op = self.pick(&[UnaryOp::IntToFloat, UnaryOp::IntToFloat, UnaryOp::BitsToFloat]);
                let operand = self.int(inner);
                self.unary(op, operand)
            }
            11 => self.float_choice(inner),
            _ => self.load(Width::Float),
        }
    }

    fn condition(&mut self, depth: u32) -> NodeId {
        use Condition::*;
        let (conditions, left, right): (&[_], _, _) = match self.random.u8(..8) {
            0 => return self.int(depth),
            1 => (&[Equal, NotEqual], self.condition(depth), self.constant(0)),
            2 => (&[Equal, NotEqual], self.small_int(depth), self.constant(0)),
            3 | 4 => (&[Equal, NotEqual, Less, LessOrEqual], self.float(depth), self.float(depth)),
            _ => (&[Equal, NotEqual, Less, LessOrEqual, Below, BelowOrEqual], self.int(depth), self.int(depth)),
        };
        let condition = self.pick(conditions);
        self.compare(condition, left, right)
    }

    fn place(&mut self, width: Width) -> (NodeId, Access) {
        let within = |random: &mut Rng, bytes: i32| random.i32(0..bytes / width.bytes()) * width.bytes();
        let (address, offset, alias) = match self.random.u8(..10) {
            0 => (self.frame, layout::VOLATILE, Alias::VOLATILE),
            1 => (self.frame, layout::COUNTER, COUNTER),
            2 => (self.constant(self.addresses.frame as i64), layout::SLOTS + within(&mut self.random, 32), SLOT),
            3..5 => (self.frame, layout::SLOTS + within(&mut self.random, 32), SLOT),
            5 | 6 => (self.element(self.frame, 3, 6), layout::RECORDS + within(&mut self.random, 16), RECORD),
            choice => {
                let base = match choice {
                    7 => self.binary_with(IntOp::Add, self.frame, layout::ARRAY.into()),
                    _ => self.load_from_frame(layout::POINTER, Width::Int, FIXED),
                };
                let shift = self.random.i64(0..5);
                (self.element(base, 7, shift), self.random.i32(0..16), ARRAY)
            }
        };
        (address, Access { offset, width, alias })
    }

    fn element(&mut self, base: NodeId, mask: i64, shift: i64) -> NodeId {
        let any = self.int(0);
        let mut index = self.binary_with(IntOp::And, any, mask);
        if shift < 5 && self.random.bool() {
            index = self.binary_with(IntOp::Add, index, 1);
        }
        let scaled = self.binary_with(IntOp::ShiftLeft, index, shift);
        self.binary(IntOp::Add, base, scaled)
    }

    fn load(&mut self, width: Width) -> NodeId {
        let (address, access) = self.place(width);
        self.pinned(Op::Load(access), width.value_type(), &[address])
    }

    fn store(&mut self) {
        let width = self.pick(&[Width::Byte, Width::Half, Width::Word, Width::Int, Width::Float]);
        let mut value = if width == Width::Float { self.float(1) } else { self.int(1) };
        if width.bytes() < 8 {
            value = self.binary_with(IntOp::And, value, (1 << (8 * width.bytes())) - 1);
        }
        let (address, access) = self.place(width);
        self.pinned(Op::Store(access), Type::None, &[address, value]);
    }

    fn call(&mut self) {
        let Addresses { of_ints, of_floats, count, .. } = self.addresses;
        match self.random.u8(..3) {
            0 => {
                let mut operands = vec![self.constant(of_ints as i64)];
                operands.extend((0..6).map(|_| self.int(0)));
                let result = self.pinned(Op::Call(Aliases::NONE), Type::Int, &operands);
                self.path.variables[self.random.usize(..self.first_float)] = result;
            }
            1 => {
                let mut operands = vec![self.constant(of_floats as i64)];
                operands.extend((0..6).map(|index| if index % 3 == 1 { self.int(0) } else { self.float(0) }));
                self.path.variables[self.first_float] = self.pinned(Op::Call(Aliases::NONE), Type::Float, &operands);
            }
            _ => {
                let counter = self.binary_with(IntOp::Add, self.frame, layout::COUNTER.into());
                let operands = [self.constant(count as i64), counter, self.int(1)];
                self.pinned(Op::Call(COUNTER.into()), Type::None, &operands);
            }
        }
    }

    fn snapshot(&mut self) -> NodeId {
        let share = self.random.u8(1..=4);
        let values: Vec<NodeId> = self.path.variables.iter().copied().filter(|_| self.random.u8(..4) < share).collect();
        self.snapshots += 1;
        self.graph.add(Op::Snapshot(self.snapshots), Type::None, &values)
    }

    /// Most guards hold, or little of a graph would run.
    fn guard(&mut self) {
        let (op, condition) = if self.random.u8(..6) == 0 {
            (self.pick(&[Op::Guard, Op::GuardNot]), self.condition(1))
        } else {
            let (value, rare) = (self.int(1), self.constant(11));
            let (op, test) = self.pick(&[(Op::Guard, Condition::NotEqual), (Op::GuardNot, Condition::Equal)]);
            (op, self.compare(test, value, rare))
        };
        let snapshot = self.snapshot();
        self.pinned(op, Type::None, &[condition, snapshot]);
    }

    fn end(&mut self) {
        let (op, operand) =
            if self.random.u8(..8) == 0 { (Op::Leave, self.int(2)) } else { (Op::ExitCall, self.snapshot()) };
        self.pinned(op, Type::None, &[operand]);
    }

    /// Goes on where the condition holds, or where it does not, and returns the other path.
    fn branch(&mut self, condition: NodeId, truth: bool) -> Path {
        let odds = self.pick(&[Odds::Even, Odds::Even, Odds::Likely, Odds::Unlikely]);
        let branch = self.pinned(Op::If(odds), Type::None, &[condition]);
        let controls = [Op::IfTrue, Op::IfFalse].map(|op| self.graph.add(op, Type::None, &[branch]));
        self.path.control = controls[usize::from(!truth)];
        Path { control: controls[usize::from(truth)], variables: self.path.variables.clone() }
    }

    fn merge(&mut self, mut paths: Vec<Path>) {
        self.random.shuffle(&mut paths);
        self.path = paths[0].clone();
        if paths.len() == 1 {
            return;
        }
        let controls: Vec<NodeId> = paths.iter().map(|path| path.control).collect();
        self.path.control = self.graph.add(Op::Merge, Type::None, &controls);
        for (index, variable) in self.path.variables.iter_mut().enumerate() {
            let mut inputs = vec![self.path.control];
            inputs.extend(paths.iter().map(|path| path.variables[index]));
            if inputs[1..].iter().any(|input| input != variable) {
                *variable = self.graph.add(Op::Phi, self.graph.value_type(*variable), &inputs);
            }
        }
    }

    fn conditional(&mut self, depth: u32) {
        let (condition, truth) = (self.condition(1), self.random.bool());
        let other = self.branch(condition, truth);
        self.block(depth);
        let (choice, loops) = (self.random.u8(..12), self.breaks.len());
        if choice == 0 {
            self.end();
        }
        let first = std::mem::replace(&mut self.path, other);
        match choice {
            0 => {}
            1..4 if loops > 0 => self.breaks[self.random.usize(..loops)].push(first),
            _ => {
                self.block(depth);
                self.merge(vec![first, self.path.clone()]);
            }
        }
    }

    fn switch(&mut self, depth: u32) {
        let (index, ways) = (if self.random.bool() { self.small_int(1) } else { self.int(1) }, self.random.u32(2..5));
        let mut table: Vec<u32> = (0..ways + self.random.u32(..6)).map(|entry| entry % ways).collect();
        self.random.shuffle(&mut table);
        let op = self.graph.add_jump_table(table.into());
        let (switch, variables) = (self.pinned(op, Type::None, &[index]), self.path.variables.clone());
        let case = |way: u32| {
            let control = self.graph.add(Op::Case(way), Type::None, &[switch]);
            self.path = Path { control, variables: variables.clone() };
            self.block(depth + 1);
            self.path.clone()
        };
        let paths = (0..ways).rev().map(case).collect();
        self.merge(paths);
    }

    fn counted_loop(&mut self, depth: u32) {
        let (any, zero, tests_first) = (self.int(0), self.constant(0), self.random.bool());
        let rounds = if self.random.bool() { self.binary_with(IntOp::And, any, 3) } else { self.constant(3) };
        let header = self.pinned(Op::Loop, Type::None, &[]);
        let (counter, share) = (self.graph.add(Op::Phi, Type::Int, &[header, zero]), self.random.u8(1..=4));
        let mut phis = Vec::new();
        for (index, variable) in self.path.variables.iter_mut().enumerate().filter(|_| self.random.u8(..4) < share) {
            *variable = self.graph.add(Op::Phi, self.graph.value_type(*variable), &[header, *variable]);
            phis.push((index, *variable));
        }
        if self.random.bool() {
            self.path.variables[0] = counter;
        }
        self.breaks.push(Vec::new());
        if !tests_first {
            self.block(depth);
        }
        let goes_on = self.compare(Condition::Less, counter, rounds);
        let done = self.branch(goes_on, true);
        if tests_first {
            self.block(depth);
        }
        let next = self.binary_with(IntOp::Add, counter, 1);
        self.graph.append_input(header, self.path.control);
        self.graph.append_input(counter, next);
        phis.into_iter().for_each(|(index, phi)| self.graph.append_input(phi, self.path.variables[index]));
        let exits = self.breaks.pop().into_iter().flatten().chain([done]).collect();
        self.merge(exits);
    }

    fn block(&mut self, depth: u32) {
        (0..self.random.usize(..7).min(self.statements_left)).for_each(|_| self.statement(depth + 1));
    }

    fn statement(&mut self, depth: u32) {
        self.statements_left = self.statements_left.saturating_sub(1);
        let (ints, floats) = (0..self.first_float, self.first_float..self.path.variables.len());
        match self.random.u8(..if depth < 4 { 27 } else { 15 }) {
            0..5 => self.path.variables[self.random.usize(ints)] = self.int(2),
            5..8 => self.path.variables[self.random.usize(floats)] = self.float(2),
            8 => self.random.shuffle(&mut self.path.variables[ints]),
            9 => self.path.variables[floats].rotate_left(1),
            10..13 => self.store(),
            13 => self.call(),
            14 => self.guard(),
            15..18 => self.conditional(depth),
            18 => self.switch(depth),
            19 | 20 => self.update(),
            21 | 22 => self.diamond(),
            23 | 24 => self.tight_loop(),
            _ => self.counted_loop(depth),
        }
    }
}
