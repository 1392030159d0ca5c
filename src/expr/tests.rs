use proptest::prelude::{any, prop_assert, proptest};

use super::Syntax::{Avrasm, Manifest, Mos, Nasm, Zilog};
use super::operator::DivisionByZero;
use super::{Expr, Kind, Syntax, parse};
use crate::testing::seeded;

const SYNTAXES: [Syntax; 5] = [Nasm, Avrasm, Zilog, Mos, Manifest];

/// A name is its length, here is 0x1234, a call sums its arguments and memory holds twice its
/// address.
fn fold(expr: &Expr<'_>) -> Result<i64, DivisionByZero> {
    Ok(match &expr.kind {
        Kind::Number(number) => *number,
        Kind::Name(name) => name.len() as i64,
        Kind::Here => 0x1234,
        Kind::Unary(op, operand) => op.apply(fold(operand)?),
        Kind::Chain(first, links) => {
            links.iter().try_fold(fold(first)?, |left, (op, right)| op.apply(left, fold(right)?))?
        }
        Kind::Call(_, arguments) => arguments.iter().map(fold).sum::<Result<_, _>>()?,
        Kind::Memory(address) => fold(address)?.wrapping_mul(2),
        Kind::Conditional(parts) => fold(&parts[if fold(&parts[0])? != 0 { 1 } else { 2 }])?,
    })
}

fn check(syntax: Syntax, cases: &[(&str, i64)]) {
    for &(text, expected) in cases {
        assert_eq!(fold(&parse(text.into(), syntax).unwrap()), Ok(expected), "{text}");
    }
}

#[test]
fn numbers_are_read_in_each_dialects_forms() {
    for text in ["200", "0200d", "0d200", "0c8h", "$0c8", "0xC8", "310q", "0o310", "1100_1000b"] {
        check(Nasm, &[(text, 200)]);
    }
    check(Nasm, &[("0bh", 11), ("0x1b", 27), ("0b", 0), ("'ab'", 0x6261), ("`\\n`", 10)]);
    check(Avrasm, &[("$ff", 255), ("0b101", 5), ("010", 8), ("'\\0'", 0)]);
    check(Zilog, &[("#1F", 31), ("&H1F", 31), ("%101", 5), ("0FFH", 255), ("''''", 39)]);
    check(Mos, &[("$C0", 192), ("%11 % %10", 1), ("\"a\"", 97)]);
}

#[test]
fn precedence_follows_the_dialect() {
    check(Nasm, &[("2+3*4-1", 13), ("6 & 2 == 2", 1), ("1 << 2 + 1", 8), ("$-$$", 0x1232)]);
    check(Avrasm, &[("6 & 2 == 2", 0), ("PC+1", 0x1235)]);
    check(Zilog, &[("1 shl 2 + 1", 5), ("HIGH $+100h", 0x13), ("not 1 and 3", 2)]);
    check(Mos, &[(">*+256", 0x13), ("***", 0x1234 * 0x1234), ("-7/2", -4), ("++", 2)]);
    check(Manifest, &[("[[1]+a.b]", 10), ("f(1, 2) > 2 ? 5 : 6", 5), ("0 ? 1 : 0 ? 2 : 3", 3)]);
}

#[test]
fn arithmetic_wraps_and_never_panics() {
    check(Manifest, &[("(1<<63)/-1", i64::MIN), ("1<<64", 0), ("-8>>99", -1), ("1<<-1", 0)]);
    assert_eq!(fold(&parse("1%0".into(), Nasm).unwrap()), Err(DivisionByZero));
}

#[test]
fn a_flaw_points_at_its_cause() {
    for (text, span, message) in [
        ("1 +", 3..3, "expected a value"),
        ("(1 22", 3..5, "expected `)`, found `22`"),
        ("1 + 0x1G", 4..8, "`0x1G` is not a number in base 16"),
        ("'a", 0..2, "this string is never closed"),
        ("0x10000000000000000", 0..19, "this number does not fit in 64 bits"),
    ] {
        let flaw = parse(text.into(), Manifest).unwrap_err();
        assert_eq!((flaw.span, flaw.message.as_str()), (span, message));
    }
}

#[test]
fn nesting_is_limited_and_length_is_not() {
    let nest = |outer: &str, depth| outer.repeat(depth) + "1" + &")".repeat(depth);
    let every_level = nest("0||1&&1==1|1^1&1<<1+1*(", 256);
    check(Manifest, &[(&nest("1+(", 256), 257), (&("1+".repeat(100_000) + "1"), 100_001)]);
    for text in
        [nest("(", 257), every_level, "-".repeat(9999), "f(".repeat(9999), "1?1:".repeat(9999)]
    {
        assert!(parse(text.as_str().into(), Manifest).unwrap_err().message.contains("256"));
    }
}

proptest! {
    #![proptest_config(seeded(1024))]

    #[test]
    fn any_text_gives_a_span_within_it(
        likely in "[-+*/%<>=&|^~!?:()\\[\\]$#'\"`\\\\,. 019abxhé]{0,12}", wild in any::<String>(),
    ) {
        for (text, syntax) in [&likely, &wild].into_iter().flat_map(|t| SYNTAXES.map(|s| (t, s))) {
            let parsed = parse(text.as_str().into(), syntax).inspect(|expr| _ = fold(expr));
            let span = parsed.map_or_else(|flaw| flaw.span, |expr| expr.span);
            prop_assert!(text.get(span).is_some());
        }
    }
}
