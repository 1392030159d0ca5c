//! Intel's 8080 assembler with CP/M's ASM and MAC, and Microsoft's M80, which grew from them.

use super::pasmo::{self, PASMO};
use super::{Case, Dialect, Evidence, Labels, NO_EVIDENCE, ORIGIN, Parameters, usual_meaning};
use crate::expr::Syntax;
use crate::syntax::directive::{Branch, Control, Data, Directive, Locator, Mode, Name, Test};
use crate::syntax::spelling::Spelling;

pub static M80: Dialect = Dialect {
    name: "m80",
    evidence: Evidence {
        signs: "cseg dseg .8080",
        borrowed: "$0 %0 0x << | ~ = label .org .equ .db .dw .end cpu dup incbin align a,",
        ..NO_EVIDENCE
    },
    spelling: Spelling::Microsoft,
    label_movers: &[],
    moves_within_lists: true,
    syntax: Syntax::Intel,
    directives,
    case: Case::Ignored,
    labels: Labels::Leftmost,
    allows_orphans: false,
    sees_variables_ahead: true,
    zeroes_room: false,
    has_dup: true,
    has_star_comments: true,
    allows_line_numbers: true,
    parameters: Parameters::Ampersand,
    ..PASMO
};

pub static M80_8080: Dialect = Dialect { spelling: Spelling::Intel, ..M80 };

pub static INTEL: Dialect = Dialect {
    name: "intel",
    evidence: Evidence {
        borrowed: "$0 %0 0x << | ~ = dotted defb defw defs defm dc cpu dup incbin align public",
        ..NO_EVIDENCE
    },
    syntax: Syntax::Cpm,
    label_movers: ORIGIN,
    name_spacer: Some('$'),
    separator: Some("!"),
    ..M80_8080
};

pub(super) fn directives(word: &str) -> Option<Directive> {
    // Only the dotted `.comment` is a directive; plain `comment` is an ordinary name.
    if word == ".comment" {
        return Some(Directive::Mode(Mode::Comment));
    }
    let word = word.strip_prefix(['.', '$']).unwrap_or(word);
    Some(match word {
        "cpu" | "radix" => return usual_meaning(word),

        "set" | "aset" => Directive::Name(Name::Variable),
        "z80" => Directive::Mode(Mode::Spelling(Spelling::Microsoft)),
        "8080" => Directive::Mode(Mode::Spelling(Spelling::Intel)),

        "aseg" => Directive::Locator(Locator::Relocatable(None)),
        "cseg" => Directive::Locator(Locator::Relocatable(Some("cseg"))),
        "dseg" => Directive::Locator(Locator::Relocatable(Some("dseg"))),
        "phase" => Directive::Locator(Locator::Shift),
        "dephase" => Directive::Locator(Locator::Unshift),

        "dc" => Directive::Data(Data::FlaggedStrings),
        "cond" | "ift" => Directive::Branch(Branch::If(Test::NonZero)),
        "iff" => Directive::Branch(Branch::If(Test::Zero)),
        "endc" => Directive::Branch(Branch::End),
        "maclib" => Directive::Control(Control::Include),

        "entry" | "global" | "ext" | "extrn" | "external" | "eject" | "printx" | "request" => {
            Directive::Ignored
        }
        "proc" | "endp" => return None,
        _ => return microsoft(word).or_else(|| pasmo::directives(word)),
    })
}

/// The extra directives that M80 and MASM share. `word` has had any leading dot removed.
pub(super) fn microsoft(word: &str) -> Option<Directive> {
    let test = |test| Directive::Branch(Branch::If(test));
    Some(match word {
        "ife" => test(Test::Zero),
        "if1" => test(Test::Always),
        "if2" => test(Test::Never),
        "ifb" => test(Test::Blank),
        "ifnb" => test(Test::NotBlank),
        "ifidn" => test(Test::Same),
        "ifdif" => test(Test::Different),
        "ifidni" => test(Test::SameIgnoringCase),
        "ifdifi" => test(Test::DifferentIgnoringCase),
        "elseif" => Directive::Branch(Branch::ElseIf(Test::NonZero)),
        "irpc" => Directive::Control(Control::EachCharacter),
        "title" | "subttl" | "page" | "name" | "list" | "nolist" | "xlist" | "lall" | "sall"
        | "xall" | "cref" | "xcref" | "lfcond" | "sfcond" | "tfcond" => Directive::Ignored,
        _ => return None,
    })
}
