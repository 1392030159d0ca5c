//! ca65, for a program of one module, laid out as `ld65 -t none` does.

use super::tass::TASS;
use super::{
    Case, Dialect, Evidence, Labels, LongAddresses, NO_EVIDENCE, Parameters, Privacy, usual_meaning,
};
use crate::expr::{Syntax, UnaryOp};
use crate::syntax::directive::{Branch, Control, Data, Directive, Locator, Name, Record, Test};
use crate::syntax::spelling::Spelling;

pub static CA65: Dialect = Dialect {
    name: "ca65",
    evidence: Evidence { signs: ".org .res .segment .setcpu", ..NO_EVIDENCE },
    syntax: Syntax::Ca65,
    spelling: Spelling::Mos,
    directives,
    case: Case::Matters,
    local_marks: &["@"],
    anonymous: Some(":"),
    labels: Labels::Colon,
    sign_labels: &[],
    allows_orphans: false,
    long_addresses: LongAddresses::Ahead,
    moves_within_lists: true,
    zeroes_room: true,
    pads_to_origins: true,
    link_address: 0x1000,
    parameters: Parameters::Named,
    call_marks: &[],
    privacy: Some(Privacy::Listed),
    has_named_scopes: false,
    messages_have_values: false,
    ..TASS
};

/// ca65 with `labels_without_colons` and `pc_assignment`, which a `.feature` line enables.
pub static CA65_WITH_FEATURES: Dialect = Dialect {
    evidence: Evidence { signs: ".feature", needs_sign: true, ..NO_EVIDENCE },
    labels: Labels::FirstColumn,
    sign_labels: &["*"],
    ..CA65
};

/// The `.feature` options that only make ca65 accept more syntax.
const FEATURES: &str = "labels_without_colons pc_assignment at_in_identifiers c_comments on + \
    dollar_is_pc force_range loose_char_term loose_string_term missing_char_term \
    underline_in_numbers dollar_in_identifiers leading_dot_in_identifiers";

fn directives(word: &str) -> Option<Directive> {
    let linked = |name| Directive::Locator(Locator::Linked(Some(name)));
    let test = |test| Directive::Branch(Branch::If(test));
    Some(match word {
        ".set" | ".define" | ".undef" | ".undefine" | ".local" | ".org" | ".dword" | ".align"
        | ".incbin" | ".if" | ".ifdef" | ".ifndef" | ".elseif" | ".else" | ".endif"
        | ".include" | ".macro" | ".mac" | ".repeat" | ".endmacro" | ".endmac" | ".endrepeat"
        | ".endrep" | ".exitmacro" | ".exitmac" | ".error" | ".fatal" | ".warning" | ".assert"
        | ".word" | ".addr" | ".res" => return usual_meaning(word),

        "=" | ":=" => Directive::Name(Name::Constant),
        ".proc" => Directive::Name(Name::NamedProcedure),
        ".scope" => Directive::Name(Name::NamedScope),
        ".endproc" | ".endscope" => Directive::Name(Name::EndScope),
        ".globalzp" | ".importzp" | ".exportzp" => Directive::Name(Name::ZeroPage),
        ".struct" => Directive::Record(Record::Counted),
        ".tag" => Directive::Record(Record::Field),
        ".enum" => Directive::Record(Record::Enumeration),
        ".endstruct" | ".endenum" => Directive::Record(Record::End),

        ".segment" => Directive::Locator(Locator::Linked(None)),
        ".pushseg" => Directive::Locator(Locator::Save),
        ".popseg" => Directive::Locator(Locator::Restore),
        ".code" => linked("code"),
        ".rodata" => linked("rodata"),
        ".data" => linked("data"),
        ".bss" => linked("bss"),
        ".zeropage" => linked("zeropage"),
        ".setcpu" => Directive::Locator(Locator::Cpu),
        ".p02" => Directive::Locator(Locator::Processor("6502")),
        ".pc02" | ".psc02" => Directive::Locator(Locator::Processor("65c02")),

        ".byte" | ".byt" | ".literal" => Directive::Data(Data::Values(1)),
        ".faraddr" => Directive::Data(Data::Values(3)),
        ".dbyt" => Directive::Data(Data::BigEndian),
        ".lobytes" => Directive::Data(Data::Halves(UnaryOp::Low)),
        ".hibytes" => Directive::Data(Data::Halves(UnaryOp::High)),
        ".asciiz" => Directive::Data(Data::Terminated),

        ".ifblank" => test(Test::Blank),
        ".ifnblank" => test(Test::NotBlank),

        ".end" => Directive::Control(Control::EndSource),

        ".charmap" => Directive::Unsupported("character maps"),
        ".reloc" => Directive::Unsupported("code that the linker places"),
        ".feature" => Directive::Options(FEATURES),
        ".case" => Directive::Options("on +"),
        ".export" | ".import" | ".global" | ".list" | ".listbytes" | ".out" | ".debuginfo"
        | ".smart" | ".autoimport" | ".pagelength" | ".pagelen" | ".macpack" | ".fileopt"
        | ".fopt" | ".linecont" => Directive::Ignored,
        _ => return None,
    })
}
