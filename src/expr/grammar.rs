//! The rules of each [`Syntax`](super::Syntax), as data.

use super::{BinaryOp as B, UnaryOp as U};

/// Binary operators that bind equally tightly.
type Level = &'static [(&'static str, B)];
/// A prefix operator, and the lowest-precedence binary operator that its operand may contain, if
/// any.
type Prefix = (&'static str, U, Option<&'static str>);

/// The rules of one syntax.
pub struct Grammar {
    /// The binary operators, from the loosest to the tightest.
    pub levels: &'static [Level],
    /// The word operators, each with its symbolic equivalent.
    pub words: &'static [(&'static str, &'static str)],
    /// The syntax's own prefix operators, in addition to [`PREFIXES`].
    pub prefixes: &'static [Prefix],
    /// Functions whose operand needs no brackets.
    pub bare_functions: &'static [&'static str],
    /// The names of the current address.
    pub here: &'static [&'static str],
    /// The characters besides letters that may start a name.
    pub name_start: &'static [u8],
    /// The extra characters that may continue a name.
    pub name_rest: &'static [u8],
    /// The radix prefixes, such as `$`, each with its radix, the longest first.
    pub sigils: &'static [(&'static str, u32)],
    /// The separator characters allowed between digits.
    pub digit_spacers: &'static [u8],
    /// Whether a leading zero means octal, so that `010` is 8.
    pub has_octal_zero: bool,
    pub quotes: &'static [(u8, Quoting)],
    /// The letters that may follow a backslash. A `7` in the list allows octal escapes, and a `0`
    /// allows only `\0`.
    pub escapes: &'static str,
    pub other_escapes: OtherEscapes,
    /// Whether a prefix operator that follows a binary one binds at least as tightly as that one.
    pub has_tight_inner_prefixes: bool,
    /// Whether the first character of `'AB'` is the high byte.
    pub has_first_character_high: bool,
    /// Whether `af'` is a register, whose quote opens no string.
    pub has_primed_register: bool,
    pub square_brackets: Brackets,
    /// Whether NASM's uses of `$` apply: `$$` is a name, and `$ax` is the symbol `ax`. A hex number
    /// must then have a decimal digit after its `$`.
    pub has_dollar_names: bool,
    /// Whether a local label such as `1$` is a valid name.
    pub has_dollar_labels: bool,
    /// Whether `1_f` and `1_b` are names: references to the next and previous label `1`.
    pub has_numbered_labels: bool,
    /// Whether a lone run of `+` or `-` is a name: that of an anonymous label.
    pub has_sign_labels: bool,
    /// Whether `:+`, `:--` and `scope::name` are names.
    pub has_colon_names: bool,
}

/// How a string in one kind of quotes is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    /// The string ends at the next quote, and has no escapes.
    Plain,
    /// The string has C's backslash escapes.
    Escaped,
    /// A quote is written twice to stand for itself.
    Doubled,
    /// Quotes are doubled as in `Doubled`, and a single character needs no closing quote.
    Open,
}

/// What happens to a backslash that does not start a known escape.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OtherEscapes {
    Refused,
    /// The backslash stays in the string.
    Kept,
    /// The backslash is dropped.
    Dropped,
    /// The backslash stays in the string, even before another backslash.
    Literal,
}

/// What square brackets mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Brackets {
    Nothing,
    Grouping,
    Memory,
}

/// The prefix operators of every syntax.
pub const PREFIXES: &[Prefix] = &[
    ("+", U::Plus, None),
    ("-", U::Negate, None),
    ("~", U::Complement, None),
    ("!", U::Not, None),
];

const SUMS: Level = &[("+", B::Add), ("-", B::Subtract)];
const PRODUCTS: Level = &[("*", B::Multiply), ("/", B::Divide), ("%", B::Remainder)];
const UNSIGNED_PRODUCTS: Level =
    &[PRODUCTS[0], ("/", B::DivideUnsigned), ("%", B::RemainderUnsigned)];
const SHIFTS: Level = &[("<<", B::ShiftLeft), (">>", B::ShiftRight)];
const PRODUCTS_AND_SHIFTS: Level = &[PRODUCTS[0], PRODUCTS[1], PRODUCTS[2], SHIFTS[0], SHIFTS[1]];
const UNSIGNED_SHIFTS: Level = &[SHIFTS[0], (">>", B::ShiftRightUnsigned)];
const UNSIGNED_PRODUCTS_AND_SHIFTS: Level =
    &[PRODUCTS[0], UNSIGNED_PRODUCTS[1], UNSIGNED_PRODUCTS[2], SHIFTS[0], SHIFTS[1]];
const AND: Level = &[("&", B::And)];
const XOR: Level = &[("^", B::Xor)];
const OR: Level = &[("|", B::Or)];
const OR_AND_XOR: Level = &[OR[0], XOR[0]];
const BOTH: Level = &[("&&", B::LogicalAnd)];
const ONE_OF: Level = &[("^^", B::LogicalXor)];
const EITHER: Level = &[("||", B::LogicalOr)];
const EQUALITIES: Level = &[("==", B::Equal), ("!=", B::NotEqual)];
const ALL_EQUALITIES: Level = &[EQUALITIES[0], EQUALITIES[1], ("=", B::Equal), ("<>", B::NotEqual)];
const ORDERS: Level =
    &[("<", B::Less), ("<=", B::LessOrEqual), (">", B::Greater), (">=", B::GreaterOrEqual)];
const COMPARISONS: Level = &[
    ALL_EQUALITIES[0],
    ALL_EQUALITIES[1],
    ALL_EQUALITIES[2],
    ALL_EQUALITIES[3],
    ORDERS[0],
    ORDERS[1],
    ORDERS[2],
    ORDERS[3],
];
const C_LEVELS: &[Level] =
    &[EITHER, BOTH, OR, XOR, AND, ALL_EQUALITIES, ORDERS, SHIFTS, SUMS, PRODUCTS];

const INTEL_WORDS: &[(&str, &str)] = &[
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
const NOT: Prefix = ("not", U::Complement, Some("=="));
const TIGHT_BYTES: &[Prefix] = &[("<", U::Low, None), (">", U::High, None)];
const MOTOROLA_SIGILS: &[(&str, u32)] = &[("$", 16), ("%", 2)];
const DOUBLED_QUOTES: &[(u8, Quoting)] = &[(b'\'', Quoting::Doubled), (b'"', Quoting::Doubled)];

/// The most common rules. Each grammar states where it differs.
const USUAL: Grammar = Grammar {
    levels: C_LEVELS,
    words: &[],
    prefixes: &[],
    bare_functions: &[],
    here: &["$"],
    name_start: b"_.?@",
    name_rest: b"_.?@$",
    sigils: MOTOROLA_SIGILS,
    digit_spacers: b"_",
    has_octal_zero: false,
    quotes: &[(b'\'', Quoting::Plain), (b'"', Quoting::Plain)],
    escapes: "abefnrtvx7",
    other_escapes: OtherEscapes::Refused,
    has_tight_inner_prefixes: false,
    has_first_character_high: false,
    has_primed_register: false,
    square_brackets: Brackets::Nothing,
    has_dollar_names: false,
    has_dollar_labels: false,
    has_numbered_labels: false,
    has_sign_labels: false,
    has_colon_names: false,
};

pub const NASM: Grammar = Grammar {
    levels: &[
        EITHER,
        ONE_OF,
        BOTH,
        COMPARISONS,
        OR,
        XOR,
        AND,
        &[
            ("<<", B::ShiftLeft),
            ("<<<", B::ShiftLeft),
            (">>", B::ShiftRightUnsigned),
            (">>>", B::ShiftRight),
        ],
        SUMS,
        &[
            ("*", B::Multiply),
            ("/", B::DivideUnsigned),
            ("%", B::RemainderUnsigned),
            ("//", B::Divide),
            ("%%", B::Remainder),
        ],
    ],
    name_rest: b"_.?@$#~",
    sigils: &[("$", 16)],
    quotes: &[(b'\'', Quoting::Plain), (b'"', Quoting::Plain), (b'`', Quoting::Escaped)],
    has_dollar_names: true,
    ..USUAL
};

pub const MASM: Grammar = Grammar {
    levels: &[
        EITHER,
        BOTH,
        OR_AND_XOR,
        AND,
        COMPARISONS,
        SUMS,
        &[PRODUCTS[0], PRODUCTS[1], PRODUCTS[2], SHIFTS[0], UNSIGNED_SHIFTS[1]],
    ],
    bare_functions: &["offset", "seg", "type", "size", "sizeof", "length", "lengthof", "this"],
    name_start: b"_.?@$",
    name_rest: b"_?@$",
    sigils: &[],
    has_primed_register: false,
    ..INTEL
};

pub const AVRASM: Grammar = Grammar {
    levels: &[EITHER, BOTH, OR, XOR, AND, EQUALITIES, ORDERS, SHIFTS, SUMS, PRODUCTS],
    here: &["pc"],
    name_start: b"_",
    name_rest: b"_",
    sigils: &[("$", 16)],
    has_octal_zero: true,
    quotes: &[(b'\'', Quoting::Escaped), (b'"', Quoting::Plain)],
    ..USUAL
};

pub const ZILOG: Grammar = Grammar {
    levels: &[EITHER, BOTH, OR_AND_XOR, AND, COMPARISONS, SUMS, PRODUCTS_AND_SHIFTS],
    words: INTEL_WORDS,
    prefixes: &[NOT, ("low", U::Low, Some("||")), ("high", U::High, Some("||"))],
    bare_functions: &["defined"],
    sigils: &[("&h", 16), ("&o", 8), ("&x", 2), ("&", 16), ("#", 16), ("$", 16), ("%", 2)],
    quotes: &[(b'\'', Quoting::Doubled), (b'"', Quoting::Escaped)],
    has_primed_register: true,
    ..USUAL
};

pub const PASMO: Grammar = Grammar {
    levels: &[EITHER, BOTH, OR_AND_XOR, AND, COMPARISONS, SUMS, UNSIGNED_PRODUCTS_AND_SHIFTS],
    prefixes: &[
        ZILOG.prefixes[0],
        ZILOG.prefixes[1],
        ZILOG.prefixes[2],
        ("+", U::Plus, Some("==")),
        ("-", U::Negate, Some("==")),
        ("~", U::Complement, Some("==")),
        ("!", U::Not, Some("==")),
    ],
    has_tight_inner_prefixes: true,
    digit_spacers: b"_$",
    escapes: "anrtx7",
    other_escapes: OtherEscapes::Dropped,
    ..ZILOG
};

pub const INTEL: Grammar = Grammar {
    prefixes: &[NOT, ("low", U::Low, None), ("high", U::High, None)],
    bare_functions: &[],
    name_start: b"_.?@$",
    sigils: MOTOROLA_SIGILS,
    digit_spacers: b"_$",
    quotes: DOUBLED_QUOTES,
    has_first_character_high: true,
    ..ZILOG
};

pub const CPM: Grammar = Grammar {
    levels: PASMO.levels,
    prefixes: &[NOT, INTEL.prefixes[1], INTEL.prefixes[2], ("-", U::Negate, Some("*"))],
    has_first_character_high: false,
    ..INTEL
};

pub const SEATTLE: Grammar = Grammar {
    levels: &[SUMS, UNSIGNED_PRODUCTS],
    name_start: b"_",
    name_rest: b"_",
    sigils: &[],
    quotes: DOUBLED_QUOTES,
    ..USUAL
};

pub const TELEMARK: Grammar = Grammar {
    levels: &[&[
        SUMS[0],
        SUMS[1],
        PRODUCTS[0],
        PRODUCTS[1],
        PRODUCTS[2],
        SHIFTS[0],
        UNSIGNED_SHIFTS[1],
        AND[0],
        OR[0],
        XOR[0],
        ALL_EQUALITIES[0],
        ALL_EQUALITIES[1],
        ALL_EQUALITIES[2],
        ORDERS[0],
        ORDERS[1],
        ORDERS[2],
        ORDERS[3],
    ]],
    here: &["$", "*"],
    name_start: b"_?",
    name_rest: b"_.",
    sigils: &[("$", 16), ("%", 2), ("@", 8)],
    quotes: &[(b'\'', Quoting::Open), (b'"', Quoting::Escaped)],
    escapes: "bfnrt7",
    has_primed_register: true,
    ..USUAL
};

pub const TDL: Grammar = Grammar {
    levels: &[
        SUMS,
        &[("*", B::Multiply), ("/", B::Divide), ("@", B::Remainder)],
        &[("!", B::Or), ("^", B::Xor)],
        AND,
        &[("<", B::ShiftLeft), (">", B::ShiftRight)],
    ],
    prefixes: &[("#", U::Complement, None)],
    here: &["."],
    name_start: b".$%",
    name_rest: b".$%",
    sigils: &[("^h", 16), ("^d", 10), ("^o", 8), ("^q", 8), ("^b", 2)],
    has_first_character_high: true,
    ..USUAL
};

pub const SJASM: Grammar = Grammar {
    prefixes: &[("not", U::Not, None), ("low", U::Low, None), ("high", U::High, None)],
    levels: C_LEVELS,
    sigils: &[("#", 16), ("$", 16), ("%", 2)],
    has_first_character_high: true,
    escapes: "abdefnrtv0",
    other_escapes: OtherEscapes::Kept,
    has_numbered_labels: true,
    ..ZILOG
};

pub const ZMAC: Grammar = Grammar {
    levels: &[EITHER, BOTH, OR, XOR, AND, ALL_EQUALITIES, ORDERS, UNSIGNED_SHIFTS, SUMS, PRODUCTS],
    prefixes: &[("not", U::Complement, None), SJASM.prefixes[1], SJASM.prefixes[2]],
    sigils: SJASM.sigils,
    quotes: DOUBLED_QUOTES,
    square_brackets: Brackets::Grouping,
    has_dollar_labels: true,
    ..ZILOG
};

pub const ASXXXX: Grammar = Grammar {
    levels: &[OR, AND, XOR, UNSIGNED_SHIFTS, SUMS, UNSIGNED_PRODUCTS],
    escapes: "bfnrt7",
    other_escapes: OtherEscapes::Literal,
    prefixes: &[("#", U::Plus, None), TIGHT_BYTES[0], TIGHT_BYTES[1]],
    here: &["."],
    name_start: b"_.$",
    name_rest: b"_.$",
    sigils: &[],
    quotes: &[(b'\'', Quoting::Open), (b'"', Quoting::Escaped)],
    has_primed_register: true,
    has_dollar_labels: true,
    ..USUAL
};

pub const MOS: Grammar = Grammar {
    levels: &[
        EITHER,
        ONE_OF,
        BOTH,
        COMPARISONS,
        OR,
        XOR,
        AND,
        SHIFTS,
        SUMS,
        &[("*", B::Multiply), ("/", B::DivideFloor), ("%", B::RemainderFloor)],
    ],
    prefixes: &[("<", U::Low, Some("||")), (">", U::High, Some("||"))],
    here: &["*"],
    name_start: b"_@",
    name_rest: b"_.@",
    quotes: DOUBLED_QUOTES,
    has_sign_labels: true,
    ..USUAL
};

pub const EARLY_MOS: Grammar = Grammar {
    levels: C_LEVELS,
    words: INTEL_WORDS,
    prefixes: &[MOS.prefixes[0], MOS.prefixes[1], ("/", U::High, Some("|"))],
    here: &["*", "$"],
    name_start: b"_@.?",
    name_rest: b"_.@?",
    sigils: &[("$", 16), ("%", 2), ("@", 8)],
    quotes: &[(b'\'', Quoting::Open), (b'"', Quoting::Doubled)],
    square_brackets: Brackets::Grouping,
    has_dollar_labels: true,
    ..MOS
};

pub const DASM: Grammar = Grammar {
    prefixes: &[TIGHT_BYTES[0], TIGHT_BYTES[1], ("#", U::Plus, None)],
    here: &["*", "."],
    name_start: b"_.@",
    name_rest: b"_.@",
    has_octal_zero: true,
    quotes: &[(b'\'', Quoting::Open), (b'"', Quoting::Plain)],
    square_brackets: Brackets::Grouping,
    has_dollar_labels: true,
    ..USUAL
};

pub const CA65: Grammar = Grammar {
    levels: &[
        EITHER,
        &[BOTH[0], ONE_OF[0]],
        COMPARISONS,
        &[SUMS[0], SUMS[1], OR[0]],
        &[PRODUCTS[0], PRODUCTS[1], PRODUCTS[2], SHIFTS[0], UNSIGNED_SHIFTS[1], AND[0], XOR[0]],
    ],
    words: &[
        (".mod", "%"),
        (".bitand", "&"),
        (".bitor", "|"),
        (".bitxor", "^"),
        (".shl", "<<"),
        (".shr", ">>"),
        (".and", "&&"),
        (".or", "||"),
        (".xor", "^^"),
    ],
    prefixes: &[
        TIGHT_BYTES[0],
        TIGHT_BYTES[1],
        ("^", U::Bank, None),
        (".bitnot", U::Complement, None),
        (".not", U::Not, Some("||")),
        ("!", U::Not, Some("||")),
    ],
    here: &["*"],
    name_start: b"_@.",
    name_rest: b"_",
    has_colon_names: true,
    ..USUAL
};

pub const MANIFEST: Grammar = Grammar {
    levels: &[EITHER, BOTH, COMPARISONS, OR, XOR, AND, SHIFTS, SUMS, PRODUCTS],
    here: &[],
    name_start: b"_.@",
    name_rest: b"_.@$",
    has_colon_names: true,
    square_brackets: Brackets::Memory,
    ..USUAL
};
