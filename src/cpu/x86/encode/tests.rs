use proptest::prelude::proptest;

use super::I80186;
use crate::cpu::{Encoder, Scope, Value};
use crate::diagnostic::{Flaw, Text};
use crate::expr::{self, Kind, Syntax};
use crate::testing::seeded;

/// A scope at address 100h that knows only numbers, and asks for a length.
struct AtLeast(usize);

impl Scope for AtLeast {
    fn here(&self) -> i64 {
        0x100
    }

    fn value(&self, text: Text<'_>) -> Result<Value, Flaw> {
        let number = match expr::parse(text, Syntax::Nasm)?.kind {
            Kind::Number(number) => number,
            _ => return Err(text.flaw("not a number")),
        };
        Ok(Value { number, is_known: true, is_address: false })
    }

    fn least_length(&self) -> usize {
        self.0
    }
}

#[test]
fn a_longer_form_is_given_when_one_is_asked_for() {
    for (text, length, expected) in [
        ("add bx, 1", 3, "83c301"),
        ("add bx, 1", 4, "81c30100"),
        ("mov al, [si]", 3, "8a4400"),
        ("mov al, [cs:si]", 9, "2e8a840000"),
        ("jmp 0x110", 2, "eb0e"),
        ("jmp 0x110", 3, "e90d00"),
        ("jz 0x110", 2, "740e"),
        ("jz 0x110", 3, "7503e90b00"),
        ("xlatb", 2, "d7"),
    ] {
        let bytes = I80186.encode(text.into(), &AtLeast(length)).unwrap();
        assert_eq!(hex::encode(bytes), expected, "{text} in {length}");
    }
}

proptest! {
    #![proptest_config(seeded(2048))]

    #[test]
    fn any_operands_give_bytes_or_a_place(
        text in "(rep |es:? )?(mov|jmp|jz|add|shl|imul|enter|out|xchg|movsb|é) \
                 (byte |word |far |short |strict |[\\[\\]()+:,$'é ]|ax|al|bx|si|es|1|300|99999){0,8}",
        least in 0..7usize,
    ) {
        match I80186.encode(text.as_str().into(), &AtLeast(least)) {
            Ok(bytes) => assert!((1..=8).contains(&bytes.len())),
            Err(flaw) => assert!(text.get(flaw.span).is_some()),
        }
    }
}
