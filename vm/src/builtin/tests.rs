use super::*;
use crate::prelude::*;

constants! { TEST_ONE = 1, TEST_TWO = 2, TEST_TEXT: str = "text", #[deprecated("since 8.0")] TEST_OLD: computed = |_| Value::TRUE }

#[builtin(leaf, alias = "test_alias")]
fn test_scalars(
    _a: Option<f64>,
    _b: &Str,
    #[default(TEST_ONE | TEST_TWO)] c: i64,
    #[default(-1)] _d: Number,
    #[default("$\n")] _e: &[u8],
    #[default("")] _f: &Str,
    #[default([])] _g: &Array,
    #[default(true)] _h: Option<bool>,
    #[optional] _i: Option<i64>,
) -> OrFalse<i64> {
    Some(c)
}

#[builtin(name = "Test::others", deprecated(since = "8.2"))]
fn others(
    _vm: &mut Vm,
    _this: &Object,
    #[php("array")] _a: &Reference,
    _b: &Callable,
    _c: &Resource,
    #[php("Countable|array")] _d: Option<&Value>,
    #[default(null)] _e: &Value,
    _f: Option<&Reference>,
    _g: Option<&Callable>,
    #[php("array")] _h: &[Value],
) -> Result {
    Ok(())
}

#[test]
fn signatures_follow_from_rust() {
    let scalars = find(b"TEST_alias").unwrap();
    assert_eq!(
        scalars.signature,
        "(?float $a, string $b, int $c = TEST_ONE | TEST_TWO, int|float $d = -1, string $e = \"\\$\\n\", \
         string $f = \"\", array $g = [], ?bool $h = true, int $i = UNKNOWN): int|false"
    );
    let others = find(b"test::others").unwrap();
    assert_eq!(
        others.signature,
        "(array &$a, callable $b, $c, Countable|array|null $d = null, mixed $e = null, &$f = null, \
         ?callable $g = null, array ...$h): void"
    );
    assert_eq!(others.attributes, Some("#[\\Deprecated(since: \"8.2\")]"));
    assert_eq!(others.origin.extension(), "Core");
}

#[test]
fn constants_are_found_by_exact_name() {
    assert!(matches!(find_constant(b"TEST_TEXT").unwrap().value, ConstantValue::String("text")));
    assert_eq!(find_constant(b"TEST_OLD").unwrap().deprecation, Some("since 8.0"));
    assert!(find_constant(b"test_text").is_none());
}
