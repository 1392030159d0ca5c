//! sdcc's Z80 assembler, one of the ASxxxx family, for a program of one module.

use super::pasmo::PASMO;
use super::{Dialect, Evidence, Labels, NO_EVIDENCE, Precision, usual_meaning};
use crate::expr::Syntax;
use crate::syntax::directive::{Data, Directive, Ending, Locator, Name};
use crate::syntax::spelling::Spelling;

pub static SDAS: Dialect = Dialect {
    name: "sdas",
    evidence: Evidence { signs: ".area .globl .module", needs_sign: true, ..NO_EVIDENCE },
    precision: Precision::Long,
    cuts_numbers: true,
    label_movers: &[],
    syntax: Syntax::Asxxxx,
    spelling: Spelling::Asxxxx,
    directives,
    define: ("", " = "),
    labels: Labels::Colon,
    sees_variables_ahead: true,
    zeroes_room: false,
    truth: 1,
    moves_within_lists: true,
    ..PASMO
};

fn directives(word: &str) -> Option<Directive> {
    Some(match word {
        ".org" | ".even" | ".incbin" | ".if" | ".ifne" | ".ifeq" | ".ifdef" | ".ifndef"
        | ".else" | ".endif" | ".include" | ".macro" | ".rept" | ".irp" | ".endm" | ".db"
        | ".byte" | ".fcb" | ".ds" | ".blkb" | ".rmb" => return usual_meaning(word),

        "=" | "==" | ".equ" => Directive::Name(Name::Variable),
        ".area" => Directive::Locator(Locator::Area),

        ".dw" | ".word" | ".fdb" => Directive::Data(Data::Values(2)),
        ".blkw" => Directive::Data(Data::Reserve(2)),
        ".ascii" | ".str" => Directive::Data(Data::Delimited(Ending::Unmarked)),
        ".asciz" | ".strz" => Directive::Data(Data::Delimited(Ending::Zero)),
        ".ascis" | ".strs" => Directive::Data(Data::Delimited(Ending::TopBit)),
        ".bndry" => Directive::Data(Data::Align),

        ".module" | ".globl" | ".optsdcc" | ".title" | ".sbttl" | ".page" | ".list" | ".nlist"
        | ".z80" => Directive::Ignored,
        _ => return None,
    })
}
