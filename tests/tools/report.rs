//! `--jit-report`.

use crate::{expect_match, spoor};

fn report(arguments: &[&str]) -> String {
    spoor(&[&["--jit-report", "--jit-no=background"], arguments].concat()).1
}

#[test]
fn gives_the_cause_of_each_surprise() {
    let report = report(&["surprises.php"]);
    let causes = [
        r"surprises.php:9  \$total was int, then float",
        r"surprises.php:18  \$shape was Circle, then Square",
        r"surprises.php:27  \$row\['age'\] was int, then string",
        r"surprises.php:43  \$total was int, then float",
    ];
    causes.iter().for_each(|cause| expect_match(&report, &format!(r"^ +\d+ times  {cause}$")));
    expect_match(&report, r"^Slow operations.*\n +4\d\d\d times  surprises.php:35  finding a variable by its name");
    expect_match(&report, r"%?  surprises.php:8  a loop in add_up\(\); compiled \d times$");
}

#[test]
fn says_what_stayed_interpreted_and_why() {
    let skipped = report(&["--jit-skip=root*", "busy.php", "roots"]);
    expect_match(
        &skipped,
        r"^Left to the interpreter:\n(.*\n)* +\d+%  busy.php:22  roots\(\): --jit-only, --jit-skip or",
    );
    let cold = report(&["--jit-hot=1000000000", "busy.php", "roots", "hashes"]);
    expect_match(
        &cold,
        r"^JIT report: of 0\.\d\d s of processor time, 0% went to machine code.*\nNothing was compiled",
    );
    expect_match(&cold, r"^ +\d+%  busy.php:17  root\(\): it was not called often enough");
    expect_match(&cold, r"^Built-in functions.*\n(.*\n)* +\d+%  .*md5\(\)$");
    assert_eq!(report(&["--jit=off", "squares.php"]), "not compiled: the JIT is off\n");
}
