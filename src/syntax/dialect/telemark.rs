//! Telemark's table-driven TASM, as its manual describes versions 2.8 and 3.

use super::pasmo::PASMO;
use super::tass::TASS;
use super::{Defined, Dialect, Evidence, Labels, ORIGIN, Precision, USUAL, usual_meaning};
use crate::expr::Syntax;
use crate::syntax::directive::{Control, Data, Directive, Name};
use crate::syntax::spelling::Spelling;

pub static Z80: Dialect = Dialect {
    name: "telemark",
    evidence: Evidence {
        signs: "#define #include #ifdef .locallabelchar .export .nopage",
        needs_sign: true,
        required: ".end",
        borrowed: "a, 0x",
    },
    syntax: Syntax::Telemark,
    spelling: Spelling::Telemark,
    directives,
    define: ("#define ", " "),
    labels: Labels::Positional,
    sign_labels: &["*", "$"],
    local_marks: &["_"],
    has_routines: true,
    label_movers: ORIGIN,
    allows_orphans: false,
    allows_empty_list: true,
    allows_trailing_comma: true,
    precision: Precision::Long,
    cuts_numbers: true,
    separator: Some("\\"),
    defined: Defined::Defines,
    habits: PASMO.habits,
    ..USUAL
};

pub static MOS: Dialect = Dialect {
    spelling: Spelling::Native,
    immediate_mark: TASS.immediate_mark,
    habits: TASS.habits,
    ..Z80
};

fn directives(word: &str) -> Option<Directive> {
    Some(match word {
        ".set" | "#define" | ".org" | ".word" | ".dw" | "#if" | ".if" | "#ifdef" | ".ifdef"
        | "#ifndef" | ".ifndef" | "#else" | ".else" | "#endif" | ".endif" | "#include"
        | ".include" => return usual_meaning(word),

        ".equ" | "=" => Directive::Name(Name::Constant),
        "#defcont" => Directive::Name(Name::DefineMore),
        ".module" => Directive::Name(Name::Routine),

        ".byte" | ".db" | ".text" => Directive::Data(Data::Values(1)),
        ".block" | ".ds" => Directive::Data(Data::Reserve(1)),
        ".fill" => Directive::Data(Data::Filled("255")),

        ".end" => Directive::Control(Control::EndPart),

        ".addinstr" => Directive::Unsupported("new instructions"),
        ".msfirst" => Directive::Unsupported("words with the high byte first"),
        ".chk" => Directive::Unsupported("checksums"),
        ".title" | ".list" | ".nolist" | ".page" | ".nopage" | ".eject" | ".codes" | ".nocodes"
        | ".export" | ".sym" | ".avsym" | ".echo" | ".lsfirst" | ".locallabelchar" | ".bseg"
        | ".cseg" | ".dseg" | ".nseg" | ".xseg" => Directive::Ignored,
        _ => return None,
    })
}
