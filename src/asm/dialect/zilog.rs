//! Zilog's directives, as pasmo takes them. Each may have a dot before it.

use super::Rules;
use crate::asm::directive::{Branch, Control, Data, Directive, Name, Place, Test};
use crate::cpu::Dialect;
use crate::expr::Syntax;

pub static RULES: Rules = Rules {
    dialect: Dialect::Zilog,
    syntax: Syntax::Zilog,
    directives: |word| directives(word.strip_prefix('.').unwrap_or(word)),
    ignores_case: false,
    local_marks: &[],
    define: ("", " equ "),
    address_space: 1 << 16,
    gap: 0,
};

fn directives(word: &str) -> Option<Directive> {
    Some(match word {
        "equ" => Directive::Name(Name::Constant),
        "defl" | "=" => Directive::Name(Name::Variable),
        "proc" => Directive::Name(Name::Scope),
        "endp" => Directive::Name(Name::EndScope),
        "local" => Directive::Name(Name::Local),

        "org" => Directive::Place(Place::Origin),
        "phase" => Directive::Place(Place::Logical),
        "dephase" => Directive::Place(Place::Restore),

        "db" | "defb" | "defm" => Directive::Data(Data::Values(1)),
        "dw" | "defw" => Directive::Data(Data::Values(2)),
        "ds" | "defs" => Directive::Data(Data::Reserve(1)),
        "align" => Directive::Data(Data::Align),
        "incbin" => Directive::Data(Data::Binary),

        "if" => Directive::Branch(Branch::If(Test::NonZero)),
        "ifdef" => Directive::Branch(Branch::If(Test::Defined)),
        "ifndef" => Directive::Branch(Branch::If(Test::Undefined)),
        "else" => Directive::Branch(Branch::Else),
        "endif" => Directive::Branch(Branch::End),

        "include" => Directive::Control(Control::Include),
        "macro" => Directive::Control(Control::Macro),
        "rept" => Directive::Control(Control::Repeat),
        "irp" => Directive::Control(Control::Each),
        "endm" => Directive::Control(Control::EndBlock),
        "exitm" => Directive::Control(Control::ExitMacro),
        "end" => Directive::Control(Control::EndFile),
        "error" => Directive::Control(Control::Error),
        "warning" => Directive::Control(Control::Warning),

        "public" | "aseg" | "z80" => Directive::Ignored,
        _ => return None,
    })
}
