//! Zilog's directives, as pasmo takes them. Each may have a dot before it.

use super::{
    Dialect, Evidence, HABITS, Habits, NO_EVIDENCE, ORIGIN, Precision, Privacy, USUAL,
    usual_meaning,
};
use crate::expr::Syntax;
use crate::syntax::directive::{Control, Data, Directive, Locator, Name};
use crate::syntax::spelling::Spelling;

pub static PASMO: Dialect = Dialect {
    name: "pasmo",
    directives: |word| directives(word.strip_prefix('.').unwrap_or(word)),
    evidence: Evidence {
        borrowed: ".org .equ .db .dw .ds .defb .defw .end .z80 aseg phase .phase align = a,",
        ..NO_EVIDENCE
    },
    syntax: Syntax::Pasmo,
    spelling: Spelling::Zilog,
    label_movers: ORIGIN,
    zeroes_room: true,
    // True has every bit set, so that bitwise `NOT` and `AND` also work as logical operators.
    truth: -1,
    privacy: Some(Privacy::Listed),
    procedure_privacy: Privacy::Listed,
    precision: Precision::Word,
    cuts_addresses: true,
    repeats_as_macro: true,
    habits: Habits { syntax: Syntax::Mos, ..HABITS },
    ..USUAL
};

pub(super) fn directives(word: &str) -> Option<Directive> {
    Some(match word {
        "equ" | "local" | "org" | "align" | "incbin" | "if" | "ifdef" | "ifndef" | "else"
        | "endif" | "include" | "macro" | "rept" | "irp" | "endm" | "exitm" | "error"
        | "warning" | "dw" | "defw" | "ds" | "defs" => return usual_meaning(word),

        "defl" | "=" => Directive::Name(Name::Variable),
        "proc" => Directive::Name(Name::Scope),
        "endp" => Directive::Name(Name::EndScope),

        "phase" => Directive::Locator(Locator::Logical),
        "dephase" => Directive::Locator(Locator::Restore),

        "db" | "defb" | "defm" => Directive::Data(Data::Values(1)),

        "end" => Directive::Control(Control::EndSource),

        "public" | "aseg" | "z80" => Directive::Ignored,
        _ => return None,
    })
}
