//! NASM, with its flat binary output.

use super::{Defined, Dialect, HABITS, Habits, Labels, Notation, Parameters, USUAL, usual_meaning};
use crate::expr::Syntax;
use crate::syntax::directive::{Branch, Control, Data, Directive, Locator, Name, Test};

pub static NASM: Dialect = Dialect {
    name: "nasm",
    syntax: Syntax::Nasm,
    directives,
    local_marks: &["."],
    allows_overlay: false,
    cuts_addresses: true,
    define: ("%define ", " "),
    address_space: 1 << 24,
    zeroes_room: true,
    labels: Labels::Unknown,
    prefixes: &["cs", "ds", "es", "ss", "fs", "gs"],
    has_bracketed_directives: true,
    allows_trailing_comma: true,
    has_dup: true,
    joins_lines: true,
    paste: Some("%+"),
    parameters: Parameters::Percent,
    defined: Defined::Defines,
    habits: Habits { notation: Notation::X86, ..HABITS },
    ..USUAL
};

fn directives(word: &str) -> Option<Directive> {
    Some(match word {
        "equ" | "%define" | "%undef" | "cpu" | "db" | "dw" | "dd" | "dq" | "incbin" | "%if"
        | "%ifdef" | "%ifndef" | "%elif" | "%else" | "%endif" | "%include" | "%macro" | "%rep"
        | "%endmacro" | "%endm" | "%endrep" | "%exitmacro" | "%error" | "%fatal" | "%warning"
        | "%ifn" => return usual_meaning(word),

        "%xdefine" => Directive::Name(Name::DefineExpanded),
        "%assign" => Directive::Name(Name::DefineValue),

        "org" => Directive::Locator(Locator::ProgramOrigin),
        "section" | "segment" => Directive::Locator(Locator::Section),
        "absolute" => Directive::Locator(Locator::Absolute),
        "struc" => Directive::Locator(Locator::Struct),
        "endstruc" => Directive::Locator(Locator::EndStruct),
        "bits" => Directive::Locator(Locator::Bits),

        "resb" => Directive::Data(Data::Reserve(1)),
        "resw" => Directive::Data(Data::Reserve(2)),
        "resd" => Directive::Data(Data::Reserve(4)),
        "resq" => Directive::Data(Data::Reserve(8)),
        "align" => Directive::Data(Data::AlignWith("nop")),
        "alignb" => Directive::Data(Data::AlignWith("resb 1")),
        "times" => Directive::Data(Data::Times),

        "%ifidn" => Directive::Branch(Branch::If(Test::Same)),
        "%ifnidn" => Directive::Branch(Branch::If(Test::Different)),
        "%ifidni" => Directive::Branch(Branch::If(Test::SameIgnoringCase)),
        "%ifnidni" => Directive::Branch(Branch::If(Test::DifferentIgnoringCase)),
        "%elifn" => Directive::Branch(Branch::ElseIf(Test::Zero)),
        "%elifdef" => Directive::Branch(Branch::ElseIf(Test::Defined)),
        "%elifndef" => Directive::Branch(Branch::ElseIf(Test::Undefined)),
        "%elifidn" => Directive::Branch(Branch::ElseIf(Test::Same)),
        "%elifidni" => Directive::Branch(Branch::ElseIf(Test::SameIgnoringCase)),

        "%exitrep" => Directive::Control(Control::ExitRepeat),
        "%rotate" => Directive::Control(Control::Rotate),

        "use32" | "use64" => Directive::Unsupported("code of more than 16 bits"),
        "use16" | "global" | "%pragma" | "%line" => Directive::Ignored,
        _ => return None,
    })
}
