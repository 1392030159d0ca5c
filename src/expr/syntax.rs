//! How each family of assemblers writes expressions.

use super::{BinaryOp as B, UnaryOp as U};

/// A way of writing expressions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// NASM's. `$$` is a name.
    Nasm,
    /// avrasm2's, with the precedence of C.
    Avrasm,
    /// pasmo's, with word operators.
    Zilog,
    /// 64tass's. A lone run of `+` or `-` is a name: that of an anonymous label.
    Mos,
    /// A manifest's: C's operators and `[memory]`. Comparisons bind more loosely than `&`, so
    /// `to & 0x88 == 0` means what it seems to.
    Manifest,
}

/// Binary operators that bind equally tightly.
type Level = &'static [(&'static str, B)];

const SUMS: Level = &[("+", B::Add), ("-", B::Subtract)];
const PRODUCTS: Level = &[("*", B::Multiply), ("/", B::Divide), ("%", B::Remainder)];
const SHIFTS: Level = &[("<<", B::ShiftLeft), (">>", B::ShiftRight)];
const AND: Level = &[("&", B::And)];
const XOR: Level = &[("^", B::Xor)];
const OR: Level = &[("|", B::Or)];
const BOTH: Level = &[("&&", B::LogicalAnd)];
const ONE_OF: Level = &[("^^", B::LogicalXor)];
const EITHER: Level = &[("||", B::LogicalOr)];
const EQUALITIES: Level = &[("==", B::Equal), ("!=", B::NotEqual)];
const ORDERS: Level =
    &[("<", B::Less), ("<=", B::LessOrEqual), (">", B::Greater), (">=", B::GreaterOrEqual)];
const COMPARISONS: Level = &[
    ("=", B::Equal),
    ("==", B::Equal),
    ("!=", B::NotEqual),
    ("<>", B::NotEqual),
    ("<", B::Less),
    ("<=", B::LessOrEqual),
    (">", B::Greater),
    (">=", B::GreaterOrEqual),
];

const NASM_SHIFTS: Level = &[
    ("<<", B::ShiftLeft),
    ("<<<", B::ShiftLeft),
    (">>", B::ShiftRightUnsigned),
    (">>>", B::ShiftRight),
];
const NASM_PRODUCTS: Level = &[
    ("*", B::Multiply),
    ("/", B::DivideUnsigned),
    ("%", B::RemainderUnsigned),
    ("//", B::Divide),
    ("%%", B::Remainder),
];
const MOS_PRODUCTS: Level = &[("*", B::Multiply), ("/", B::DivideFloor), ("%", B::RemainderFloor)];
const ZILOG_PRODUCTS: Level = &[
    ("*", B::Multiply),
    ("/", B::Divide),
    ("%", B::Remainder),
    ("<<", B::ShiftLeft),
    (">>", B::ShiftRight),
];

impl Syntax {
    /// The binary operators, from the loosest to the tightest.
    pub(super) fn levels(self) -> &'static [Level] {
        match self {
            Self::Nasm => {
                &[EITHER, ONE_OF, BOTH, COMPARISONS, OR, XOR, AND, NASM_SHIFTS, SUMS, NASM_PRODUCTS]
            }
            Self::Avrasm => {
                &[EITHER, BOTH, OR, XOR, AND, EQUALITIES, ORDERS, SHIFTS, SUMS, PRODUCTS]
            }
            Self::Zilog => &[
                EITHER,
                BOTH,
                &[("|", B::Or), ("^", B::Xor)],
                AND,
                COMPARISONS,
                SUMS,
                ZILOG_PRODUCTS,
            ],
            Self::Mos => {
                &[EITHER, ONE_OF, BOTH, COMPARISONS, OR, XOR, AND, SHIFTS, SUMS, MOS_PRODUCTS]
            }
            Self::Manifest => &[EITHER, BOTH, COMPARISONS, OR, XOR, AND, SHIFTS, SUMS, PRODUCTS],
        }
    }

    /// The sign that a word operator stands for.
    pub(super) fn spelled(self, word: &str) -> Option<&'static str> {
        const WORDS: [(&str, &str); 12] = [
            ("mod", "%"),
            ("shl", "<<"),
            ("shr", ">>"),
            ("and", "&"),
            ("or", "|"),
            ("xor", "^"),
            ("eq", "=="),
            ("ne", "!="),
            ("lt", "<"),
            ("le", "<="),
            ("gt", ">"),
            ("ge", ">="),
        ];
        let words = if self == Self::Zilog { &WORDS[..] } else { &[] };
        words.iter().find(|(known, _)| known.eq_ignore_ascii_case(word)).map(|&(_, sign)| sign)
    }

    /// A prefix operator, with the loosest binary operator that its operand takes in, if any:
    /// 64tass reads `<table+1` as `<(table+1)`.
    pub(super) fn prefix(self, token: &str) -> Option<(U, Option<&'static str>)> {
        let is = |word: &str| token.eq_ignore_ascii_case(word);
        Some(match (self, token) {
            (_, "+") => (U::Plus, None),
            (_, "-") => (U::Negate, None),
            (_, "~") => (U::Complement, None),
            (_, "!") => (U::Not, None),
            (Self::Mos, "<") => (U::Low, Some("|")),
            (Self::Mos, ">") => (U::High, Some("|")),
            (Self::Zilog, _) if is("not") => (U::Complement, Some("==")),
            (Self::Zilog, _) if is("low") => (U::Low, Some("||")),
            (Self::Zilog, _) if is("high") => (U::High, Some("||")),
            _ => return None,
        })
    }

    /// How many bytes long the name is that `text` starts with; 0 if it starts with none.
    pub fn name_length(self, text: &str) -> usize {
        let (first, later): (&[u8], &[u8]) = match self {
            Self::Nasm => (b"_.?@", b"_.?@$#~"),
            Self::Avrasm => (b"_", b"_"),
            Self::Zilog => (b"_.?@", b"_.?@$"),
            Self::Mos => (b"_@", b"_.@"),
            Self::Manifest => (b"_.@", b"_.@$"),
        };
        let bytes = text.as_bytes();
        if !bytes.first().is_some_and(|byte| byte.is_ascii_alphabetic() || first.contains(byte)) {
            return 0;
        }
        bytes.iter().take_while(|byte| byte.is_ascii_alphanumeric() || later.contains(byte)).count()
    }
}
