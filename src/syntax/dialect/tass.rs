//! The 6502's directives, as 64tass takes them.

use super::{
    Case, Dialect, Evidence, HABITS, Habits, NO_EVIDENCE, Notation, Parameters, Privacy, USUAL,
    usual_meaning,
};
use crate::expr::Syntax;
use crate::syntax::directive::{Control, Data, Directive, Locator, Name};

pub static TASS: Dialect = Dialect {
    name: "64tass",
    evidence: Evidence { borrowed: ".org .res .ifdef .ifndef @label 0x 0h", ..NO_EVIDENCE },
    syntax: Syntax::Mos,
    directives,
    case: Case::Ignored,
    label_movers: &[Directive::Locator(Locator::Virtual)],
    immediate_mark: Some('#'),
    local_marks: &["_", "@"],
    define: ("", " = "),
    sign_labels: &["+", "-", "*"],
    parameters: Parameters::Backslash,
    call_marks: &['#', '.'],
    privacy: Some(Privacy::All),
    has_named_scopes: true,
    messages_have_values: true,
    habits: Habits { notation: Notation::Mos, value_radix: 10, ..HABITS },
    ..USUAL
};

fn directives(word: &str) -> Option<Directive> {
    Some(match word {
        ".org" | ".cpu" | ".align" | ".if" | ".ifne" | ".ifeq" | ".ifdef" | ".ifndef"
        | ".elsif" | ".elif" | ".else" | ".endif" | ".fi" | ".include" | ".macro" | ".rept"
        | ".error" | ".warn" | ".fill" | ".res" | ".binary" => return usual_meaning(word),

        "=" => Directive::Name(Name::Constant),
        ":=" | ".var" => Directive::Name(Name::Variable),
        ".proc" => Directive::Name(Name::Procedure),
        ".block" => Directive::Name(Name::Scope),
        ".pend" | ".endproc" | ".bend" | ".endblock" => Directive::Name(Name::EndScope),
        ".weak" => Directive::Name(Name::Weak),
        ".endweak" => Directive::Name(Name::EndWeak),

        ".virtual" => Directive::Locator(Locator::Virtual),
        ".logical" => Directive::Locator(Locator::Logical),
        ".endv" | ".endvirtual" | ".here" | ".endlogical" => Directive::Locator(Locator::Restore),

        ".byte" | ".char" | ".text" => Directive::Data(Data::Values(1)),
        ".word" | ".sint" | ".addr" => Directive::Data(Data::Values(2)),
        ".long" | ".lint" => Directive::Data(Data::Values(3)),
        ".dword" | ".dint" => Directive::Data(Data::Values(4)),
        ".null" => Directive::Data(Data::Terminated),
        ".rta" => Directive::Data(Data::ReturnAddresses),

        ".for" => Directive::Control(Control::For),
        ".endm" | ".endmacro" | ".next" | ".endrept" | ".endfor" => {
            Directive::Control(Control::EndBlock)
        }
        ".break" => Directive::Control(Control::ExitRepeat),
        ".end" => Directive::Control(Control::EndFile),
        ".cerror" => Directive::Control(Control::ErrorIf),
        ".cwarn" => Directive::Control(Control::WarningIf),

        ".proff" | ".pron" | ".showmac" | ".hidemac" => Directive::Ignored,
        _ => return None,
    })
}
