//! zmac, which takes M80's directives and C's operators.

use super::intel::{self, M80};
use super::{Defined, Dialect, Evidence, NO_EVIDENCE, Precision, usual_meaning};
use crate::expr::Syntax;
use crate::syntax::directive::{Control, Data, Directive, Mode};
use crate::syntax::spelling::Spelling;

pub static ZMAC: Dialect = Dialect {
    name: "zmac",
    evidence: Evidence { borrowed: "#0 %0 .radix dup align cpu intel a,", ..NO_EVIDENCE },
    syntax: Syntax::Zmac,
    spelling: Spelling::Zmac,
    directives,
    precision: Precision::Long,
    truth: 1,
    defined: Defined::Constants,
    separator: Some("\\"),
    ..M80
};

pub static ZMAC_8080: Dialect = Dialect { spelling: Spelling::Intel, ..ZMAC };

fn directives(word: &str) -> Option<Directive> {
    let bare = word.strip_prefix('.').unwrap_or(word);
    Some(match bare {
        "word" | "defd" | "dword" | "assert" => return usual_meaning(bare),

        "z80" => Directive::Mode(Mode::Spelling(Spelling::Zmac)),
        "dc" => Directive::Data(Data::FlaggedOrFilled),
        "def3" | "d3" => Directive::Data(Data::Values(3)),
        "ascii" | "byte" | "text" | "dm" => Directive::Data(Data::Values(1)),
        "block" | "rmem" => Directive::Data(Data::Reserve(1)),
        "end" => Directive::Control(Control::EndFile),
        "read" => Directive::Control(Control::Include),
        "if1" | "if2" => Directive::Unsupported("one of zmac's passes"),
        "space" | "aseg" | "cseg" | "dseg" => Directive::Ignored,
        _ => return intel::directives(word),
    })
}
