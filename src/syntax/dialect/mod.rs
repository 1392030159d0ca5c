//! What tells one family of assemblers from another. Each has a file with its [`Dialect`].

mod avrasm;
mod ca65;
mod dasm;
mod intel;
mod masm;
mod mos;
mod nasm;
mod pasmo;
mod scp;
mod sdas;
mod sjasmplus;
mod tass;
mod tdl;
mod telemark;
mod zmac;

use std::borrow::Cow;
use std::collections::BTreeSet;

use arrayvec::ArrayString;

use crate::cpu::Encoder;
use crate::expr::Syntax;
use crate::syntax::directive::{Branch, Control, Data, Directive, Locator, Mode, Name, Test};
use crate::syntax::spelling::Spelling;

/// The dialect that each family of CPUs has unless a source shows another.
static USUAL_DIALECTS: [&Dialect; 4] = [&nasm::NASM, &pasmo::PASMO, &tass::TASS, &avrasm::AVRASM];

/// The other dialects, in the order they are tried. Those that share a name are modes of one
/// assembler.
static OTHER_DIALECTS: &[&Dialect] = &[
    &masm::IDEAL,
    &masm::MASM,
    &masm::MASM_6,
    &masm::TASM,
    &masm::TASM_WITH_LOCALS,
    &scp::SCP,
    &intel::M80_8080,
    &intel::M80,
    &intel::INTEL,
    &zmac::ZMAC,
    &zmac::ZMAC_8080,
    &sjasmplus::SJASMPLUS,
    &telemark::Z80,
    &tdl::TDL,
    &sdas::SDAS,
    &ca65::CA65,
    &ca65::CA65_WITH_FEATURES,
    &telemark::MOS,
    &mos::ONLINE,
    &mos::MOS,
    &mos::KIM,
    &dasm::DASM,
];

/// One assembler's conventions.
#[derive(Debug)]
pub struct Dialect {
    /// The dialect's name for `--dialect` and manifests.
    pub name: &'static str,
    pub evidence: Evidence,
    /// The dialect's notation for instructions.
    pub spelling: Spelling,
    /// The dialect's syntax for expressions.
    pub syntax: Syntax,
    /// The directive that a word in lower case names.
    directives: fn(&str) -> Option<Directive>,
    pub case: Case,
    /// Whether macro names are case-insensitive, even though other names are not.
    pub folds_macro_names: bool,
    /// How many leading characters of a name are significant.
    pub name_limit: usize,
    /// A separator character that is ignored within names.
    pub name_spacer: Option<char>,
    /// The prefixes of local labels, which are scoped to the preceding ordinary label.
    pub local_marks: &'static [&'static str],
    /// Whether local labels are scoped to the last `SUBROUTINE`, not the last ordinary label.
    pub has_routines: bool,
    /// The spelling of the anonymous label, which is referred to as the next or the previous one.
    pub anonymous: Option<&'static str>,
    /// Whether a number is a label, reached as `1f` or `1b`.
    pub has_numbered_labels: bool,
    /// Whether an unknown word alone on its line is a label even where none is expected.
    pub allows_orphans: bool,
    /// Whether a variable can be used before its first assignment, and then has its final value.
    pub sees_variables_ahead: bool,
    pub long_addresses: LongAddresses,
    /// The directives whose label gets the new address that they set, not the old one.
    pub label_movers: &'static [Directive],
    /// Whether names have MASM's types, and operands its brackets and `PTR`.
    pub has_types: bool,
    /// Whether this is Borland's TASM, which has its own encodings and named stack variables.
    pub is_borland: bool,
    /// Whether data may be repeated with `DUP`.
    pub has_dup: bool,
    pub precision: Precision,
    /// Whether a later origin may put bytes over earlier ones.
    pub allows_overlay: bool,
    /// Whether an address is silently truncated to its low byte where a byte is expected.
    pub cuts_addresses: bool,
    /// Whether any oversized number is silently truncated to its low bytes.
    pub cuts_numbers: bool,
    /// What marks an immediate operand, if anything must.
    pub immediate_mark: Option<char>,
    /// Where the dialect's linker puts a program that has segments and no origin.
    pub link_address: i64,
    /// What stands between two statements on one line.
    pub separator: Option<&'static str>,
    /// Whether a line that starts with `*` is a comment.
    pub has_star_comments: bool,
    /// Whether the dialect accepts the 6502's undocumented instructions.
    pub has_undocumented: bool,
    /// Whether text after the operands is a comment even without a `;`.
    pub has_bare_comments: bool,
    /// Whether a source may have a number at the start of each line, as old editors gave it.
    pub allows_line_numbers: bool,
    /// Whether a line that ends in a comma continues on the next line.
    pub joins_lists: bool,
    /// Whether this is TASM's Ideal mode, in which a block's name follows its directive.
    pub is_ideal: bool,
    /// Whether square brackets hold the bodies of macros and conditionals.
    pub has_bracketed_blocks: bool,
    /// The text to put before and after a name to turn `-D NAME=VALUE` into a source line.
    pub define: (&'static str, &'static str),
    /// The size of the dialect's address space, in bytes.
    pub address_space: i64,
    /// The byte that fills gaps in a raw binary.
    pub gap: u8,
    /// Whether reserved space with no fill value is emitted as zeros, rather than left as a gap.
    pub zeroes_room: bool,
    /// Whether an origin leaves no gap in the assembler's output, so that sources pad up to it
    /// themselves.
    pub pads_to_origins: bool,
    /// Whether variables have a memory of their own, `.dseg`.
    pub has_data_memory: bool,
    pub labels: Labels,
    /// The symbols, such as `*` or `+`, that may appear in the label position.
    pub sign_labels: &'static [&'static str],
    /// Words that are followed by a colon but are not labels, such as segment prefixes.
    pub prefixes: &'static [&'static str],
    /// Whether a directive may stand in square brackets.
    pub has_bracketed_directives: bool,
    /// Whether an equate is written `.equ name = value`.
    pub name_follows_equate: bool,
    /// Whether the current address advances with each item of a data list.
    pub moves_within_lists: bool,
    /// Whether a list of data may end in a comma.
    pub allows_trailing_comma: bool,
    /// Whether each character of a string takes a whole word in a list of words.
    pub spreads_strings: bool,
    /// Whether an omitted data item counts as zero.
    pub allows_empty_list: bool,
    /// Whether the dialect has C's `//` and `/* */` comments, besides `;`.
    pub has_c_comments: bool,
    /// Whether a line that ends in a backslash continues on the next line.
    pub joins_lines: bool,
    /// The operator that joins two tokens after defines are expanded.
    pub paste: Option<&'static str>,
    /// The value of a true comparison.
    pub truth: i64,
    pub parameters: Parameters,
    /// What may stand before a macro's name in a call.
    pub call_marks: &'static [char],
    /// Which names are private to a macro call, if a call has its own scope.
    pub privacy: Option<Privacy>,
    /// Which names are private to a procedure.
    pub procedure_privacy: Privacy,
    /// Whether a scope takes the name of the label on the line that opens it.
    pub has_named_scopes: bool,
    /// Whether each iteration of a repeat block has its own scope and can be exited, like a macro
    /// call.
    pub repeats_as_macro: bool,
    pub defined: Defined,
    /// Whether an error directive shows the values between its strings.
    pub messages_have_values: bool,
    /// The conventions of other period assemblers for the same CPUs, as found in listings.
    pub habits: Habits,
}

/// The source features (marks) that count for or against a dialect. `asm::evidence` lists them.
#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    /// The source features that suggest this dialect.
    pub signs: &'static str,
    /// Whether the dialect is ruled out unless the source shows one of its `signs` or `required`
    /// features, as it would misread other sources.
    pub needs_sign: bool,
    /// Features of which every source in this dialect has at least one.
    pub required: &'static str,
    /// Features that we accept in this dialect, but the original assembler rejects.
    pub borrowed: &'static str,
}

const NO_EVIDENCE: Evidence = Evidence { signs: "", needs_sign: false, required: "", borrowed: "" };

/// Which operands get the long form of an address, whatever their value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LongAddresses {
    None,
    /// Operands with a name that is defined further down.
    Ahead,
    /// Operands with a label, or a number of more than two hex digits.
    Labels,
}

/// Which kinds of name an `ifdef` test can see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defined {
    Defines,
    /// `ifdef` sees defines and constants. Testing a label is refused.
    Constants,
    All,
}

/// What makes a word a label, besides a colon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Labels {
    /// A word is a label only if a colon follows it.
    Colon,
    /// An unknown word is a label if it stands alone or before a known operation.
    Unknown,
    /// A word is a label as for [`Self::Unknown`], or if it is in the first column.
    FirstColumn,
    /// As for [`Self::FirstColumn`], and even a directive's name is a label if an operation follows
    /// it.
    Leftmost,
    /// A word is a label only if it is in the first column.
    Positional,
}

/// Whether `Foo` and `foo` are one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Matters,
    Ignored,
    /// Names that differ in case are distinct if both are defined. Otherwise either spelling
    /// matches.
    Preferred,
}

/// The width of a dialect's expression arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// Signed 64-bit arithmetic.
    Full,
    /// Signed 32-bit arithmetic.
    Long,
    /// Unsigned 16-bit arithmetic.
    Word,
}

/// How a macro's body names its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameters {
    /// Parameters are written `%1`, and the macro's header gives their count.
    Percent,
    /// Parameters are written `@0`, `@1` and so on.
    At,
    /// Parameters are written `\1` or `\name`.
    Backslash,
    /// Parameters are referred to by their plain names.
    Named,
    /// Parameters have plain names, and an argument may be enclosed in `<` and `>`.
    Angled,
    /// As [`Self::Angled`], and `&` joins a name to other text.
    Ampersand,
    /// Parameters are written `{1}`, `{2}` and so on.
    Braces,
}

/// Which names are private to a scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Privacy {
    All,
    Labels,
    /// Names that are declared local.
    Listed,
    /// Names that have the mark of a local label.
    Marked,
}

/// The habits of a CPU's period assemblers, as their listings show them.
#[derive(Clone, Copy, Debug)]
pub struct Habits {
    pub notation: Notation,
    /// An expression syntax that covers the extensions of the CPU's period assemblers.
    pub syntax: Syntax,
    /// The radix in which a listing prints an equate's value.
    pub value_radix: u32,
    /// Whether a listing prints a table's words first, with the source beside the last word.
    pub has_words_first: bool,
}

/// A family of ways to write instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    X86,
    Intel,
    Mos,
    Atmel,
}

const ORIGIN: &[Directive] = &[Directive::Locator(Locator::Origin)];

/// What most assemblers do. Each dialect states where it differs.
const USUAL: Dialect = Dialect {
    syntax: Syntax::Zilog,
    directives: |_| None,
    name: "",
    evidence: NO_EVIDENCE,
    spelling: Spelling::Native,
    case: Case::Matters,
    folds_macro_names: false,
    name_limit: usize::MAX,
    name_spacer: None,
    has_routines: false,
    anonymous: None,
    has_numbered_labels: false,
    allows_orphans: true,
    sees_variables_ahead: false,
    long_addresses: LongAddresses::None,
    label_movers: &[],
    has_types: false,
    is_borland: false,
    has_dup: false,
    precision: Precision::Full,
    allows_overlay: true,
    cuts_addresses: false,
    cuts_numbers: false,
    immediate_mark: None,
    link_address: 0,
    separator: None,
    has_star_comments: false,
    has_undocumented: false,
    has_bare_comments: false,
    allows_line_numbers: false,
    joins_lists: false,
    is_ideal: false,
    has_bracketed_blocks: false,
    procedure_privacy: Privacy::All,
    local_marks: &[],
    define: ("", " equ "),
    address_space: 1 << 16,
    gap: 0,
    zeroes_room: false,
    pads_to_origins: false,
    has_data_memory: false,
    labels: Labels::FirstColumn,
    sign_labels: &[],
    prefixes: &[],
    has_bracketed_directives: false,
    name_follows_equate: false,
    moves_within_lists: false,
    allows_trailing_comma: false,
    spreads_strings: false,
    allows_empty_list: false,
    has_c_comments: false,
    joins_lines: false,
    paste: None,
    truth: 1,
    parameters: Parameters::Named,
    call_marks: &[],
    privacy: None,
    has_named_scopes: false,
    repeats_as_macro: false,
    defined: Defined::All,
    messages_have_values: false,
    habits: HABITS,
};

const HABITS: Habits = Habits {
    notation: Notation::Intel,
    syntax: Syntax::Zilog,
    value_radix: 16,
    has_words_first: false,
};

/// The common meaning of a directive word, without its prefix, for dialects that do not override
/// it.
fn usual_meaning(word: &str) -> Option<Directive> {
    Some(match word.trim_start_matches(['.', '%', '#']) {
        "equ" => Directive::Name(Name::Constant),
        "set" => Directive::Name(Name::Variable),
        "define" => Directive::Name(Name::Define),
        "undef" | "undefine" => Directive::Name(Name::Undefine),
        "local" => Directive::Name(Name::Local),
        "org" => Directive::Locator(Locator::Origin),
        "cpu" => Directive::Locator(Locator::Cpu),
        "radix" => Directive::Mode(Mode::Radix),
        "db" | "byte" | "text" | "dm" | "fcb" => Directive::Data(Data::Values(1)),
        "dw" | "word" | "addr" | "defw" => Directive::Data(Data::Values(2)),
        "dd" | "dword" | "defd" => Directive::Data(Data::Values(4)),
        "dq" => Directive::Data(Data::Values(8)),
        "block" | "ds" | "fill" | "res" | "blkb" | "defs" | "rmb" => {
            Directive::Data(Data::Reserve(1))
        }
        "align" => Directive::Data(Data::Align),
        "even" => Directive::Data(Data::Even),
        "hex" => Directive::Data(Data::Hex),
        "incbin" | "binary" => Directive::Data(Data::Binary),
        "if" | "ifne" => Directive::Branch(Branch::If(Test::NonZero)),
        "ifeq" | "ifn" => Directive::Branch(Branch::If(Test::Zero)),
        "ifdef" => Directive::Branch(Branch::If(Test::Defined)),
        "ifndef" => Directive::Branch(Branch::If(Test::Undefined)),
        "elif" | "elsif" | "elseif" => Directive::Branch(Branch::ElseIf(Test::NonZero)),
        "else" => Directive::Branch(Branch::Else),
        "endif" | "fi" => Directive::Branch(Branch::End),
        "include" => Directive::Control(Control::Include),
        "macro" | "mac" => Directive::Control(Control::Macro),
        "rept" | "repeat" | "rep" => Directive::Control(Control::Repeat),
        "irp" => Directive::Control(Control::Each),
        "endm" | "endmacro" | "endmac" | "endrep" | "endrepeat" => {
            Directive::Control(Control::EndBlock)
        }
        "exitm" | "exitmacro" | "exitmac" => Directive::Control(Control::ExitMacro),
        "error" | "fatal" | "err" => Directive::Control(Control::Error),
        "warning" | "warn" => Directive::Control(Control::Warning),
        "assert" => Directive::Control(Control::Assert),
        _ => return None,
    })
}

impl Dialect {
    /// The usual dialect of an encoder's CPU.
    pub fn of(encoder: &dyn Encoder) -> &'static Self {
        Self::usual()
            .find(|dialect| dialect.syntax.common() == encoder.syntax())
            .expect("each syntax has a dialect")
    }

    /// The usual dialect of each family of CPUs.
    pub fn usual() -> impl Iterator<Item = &'static Self> {
        USUAL_DIALECTS.into_iter()
    }

    /// Every dialect, the usual ones first.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        Self::usual().chain(OTHER_DIALECTS.iter().copied())
    }

    /// Every dialect of an encoder's CPU, the usual one first.
    pub fn all_of(encoder: &dyn Encoder) -> impl Iterator<Item = &'static Self> + use<> {
        let family = Self::of(encoder).habits.notation;
        Self::all().filter(move |dialect| dialect.habits.notation == family)
    }

    /// The dialect with this name, in either case, or a message that lists the names.
    pub fn named(name: &str) -> Result<&'static Self, String> {
        let found = Self::all().find(|dialect| dialect.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| format!("expected one of {}", Self::names(Self::all())))
    }

    /// The names of some dialects, as a list in a message.
    pub fn names(dialects: impl Iterator<Item = &'static Self>) -> String {
        let names: BTreeSet<_> = dialects.map(|dialect| dialect.name).collect();
        Vec::from_iter(names).join(", ")
    }

    /// Whether a name belongs to the ordinary label or the routine before it.
    pub fn is_local(&self, name: &str) -> bool {
        self.local_marks.iter().any(|mark| name.starts_with(mark))
            || name.starts_with(|c: char| c.is_ascii_digit()) && name.ends_with('$')
    }

    /// The directive that `word` names, in either case.
    pub fn directive(&self, word: &str) -> Option<Directive> {
        let mut word = ArrayString::<20>::from(word).ok()?;
        word.make_ascii_lowercase();
        (self.directives)(&word)
    }

    /// Normalises a name into its symbol table key.
    pub fn key<'a>(&self, name: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
        let mut name = name.into();
        if self.case == Case::Ignored && name.bytes().any(|byte| byte.is_ascii_uppercase()) {
            name.to_mut().make_ascii_lowercase();
        }
        name
    }
}
