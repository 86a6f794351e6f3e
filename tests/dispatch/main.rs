//! Handlers end in sibling calls, which Rust does not promise. One that made a real call would leak a native frame each
//! time it ran, so every opcode is run often on a small stack, which such a leak would overflow.
//!
//! Only `cargo test --release` tries the dispatch that is shipped. Other builds return to a loop, and run a few rounds.

extern crate spoor_stdlib;

use std::collections::BTreeSet;

use spoor_vm::{Body, Declaration, Prototype, Value, Variables, Vm};

/// The least that a handler can leak is 16 bytes, which these rounds make twelve stacks' worth, or two on AArch64, whose
/// tests are emulated.
const ROUNDS: i64 = if cfg!(debug_assertions) {
    100
} else if cfg!(target_arch = "aarch64") {
    32_768
} else {
    200_000
};
const STACK_BYTES: usize = if cfg!(debug_assertions) { 2 << 20 } else { 256 << 10 };

const OPCODES: &str = include_str!("opcodes.php");

/// Compiles and runs a program that returns how many rounds it ran.
fn run(vm: &mut Vm, source: &str) -> &'static Prototype {
    let mut script = None;
    let has_finished = vm.at_top_level(|vm| {
        let compiled = *script.insert(vm.compile(source.as_bytes(), "rounds.php".into(), false)?);
        vm.replace_variable(Variables::Global, &"rounds".into(), Value::from(ROUNDS));
        let rounds = vm.on_native_stack(STACK_BYTES, |vm| vm.run_script(compiled))?;
        assert_eq!(rounds.as_int(), Some(ROUNDS));
        Ok(())
    });
    spoor_vm::output::flush_stdout();
    assert!(has_finished, "the program failed");
    script.expect("it has run")
}

/// The name that a variant's declaration or its `Debug` form starts with.
fn variant_name(text: &str) -> String {
    text.chars().take_while(char::is_ascii_alphanumeric).collect()
}

/// Read from the enum's source, so that a new opcode is missed here until the program has it.
fn declared_opcodes() -> BTreeSet<String> {
    let lines = include_str!("../../vm/src/bytecode/opcode.rs").lines();
    let variants = lines.skip_while(|&line| line != "pub enum Opcode {").take_while(|&line| line != "}");
    variants.filter_map(|line| line.strip_prefix("    ")).map(variant_name).filter(|name| !name.is_empty()).collect()
}

fn collect_opcodes(prototype: &Prototype, opcodes: &mut BTreeSet<String>) {
    let Body::Code(code) = &prototype.body else { return };
    opcodes.extend(code.ops.iter().map(|op| variant_name(&format!("{:?}", op.opcode))));
    let mut inner: Vec<&Prototype> = code.closures.iter().map(|site| site.prototype).collect();
    for declaration in &code.declarations {
        match declaration {
            Declaration::Function(function) => inner.push(function),
            Declaration::Class(class) => {
                inner.extend(class.methods.values());
                inner.extend(class.properties.values().filter_map(|property| property.get_hook));
            }
            Declaration::Constant { .. } => {}
        }
    }
    inner.into_iter().for_each(|prototype| collect_opcodes(prototype, opcodes));
}

/// Each operator has a handler for each shape of operands and each use of the result. They are given ints, floats,
/// references and strings, which take the slow path, and results replace values that must be freed.
fn operators_program() -> String {
    let mut body = String::new();
    for operator in "== != === !== < <= > >= + - * / % << >> & | ^".split(' ') {
        for (left, right) in [("$left", "$right"), ("$left", "3"), ("7", "$right")] {
            let operation = format!("{left} {operator} {right}");
            body += &format!("$result = [$round]; $result = {operation}; $result = !({operation});\n");
            body += &format!("if ({operation}) {{ $result = 1; }} if (!({operation})) {{ $result = 0; }}\n");
        }
    }
    format!(
        "<?php function operate(int $round, mixed &$left, mixed $right): void {{ {body} }}
        function compute(int $round, mixed $left, mixed $right): void {{ {body} }}
        for ($round = 0, $shared = 9; $round < $rounds; $round++) {{
            if ($round % 2) operate($round, $shared, '2'); else compute($round, $round % 4 ? 8 : 6.0, 2);
        }}
        return $round;"
    )
}

/// One test, since a process has one VM.
#[test]
fn no_handler_leaks_a_native_frame() {
    let vm = Box::leak(Vm::new());
    // These are in no code: every builtin is a `Native`, and every function's first call a `Link`.
    let mut opcodes = BTreeSet::from(["Native".to_owned(), "Link".to_owned()]);
    collect_opcodes(run(vm, OPCODES), &mut opcodes);
    let declared = declared_opcodes();
    let differing: Vec<&String> = declared.symmetric_difference(&opcodes).collect();
    assert!(differing.is_empty(), "the program lacks {differing:?}");

    run(vm, &operators_program());
}
