//! sjasmplus. Each directive may have a dot before it.

use super::pasmo::{self, PASMO};
use super::{
    Defined, Dialect, Evidence, Labels, NO_EVIDENCE, Parameters, Precision, Privacy, usual_meaning,
};
use crate::expr::Syntax;
use crate::syntax::directive::{Control, Data, Directive, Locator, Mode, Name, Record};
use crate::syntax::spelling::Spelling;

pub static SJASMPLUS: Dialect = Dialect {
    name: "sjasmplus",
    evidence: Evidence {
        signs: "device output savesna savebin savetap module dup define",
        borrowed: "aseg z80 .z80 public irp exitm intel a,",
        ..NO_EVIDENCE
    },
    syntax: Syntax::Sjasm,
    spelling: Spelling::Sjasm { has_argument_lists: true },
    directives: |word| directives(word.strip_prefix('.').unwrap_or(word)),
    labels: Labels::Positional,
    local_marks: &["."],
    has_numbered_labels: true,
    allows_orphans: false,
    sees_variables_ahead: true,
    precision: Precision::Long,
    cuts_numbers: true,
    label_movers: &[],
    defined: Defined::Defines,
    parameters: Parameters::Angled,
    separator: Some(":"),
    has_c_comments: true,
    privacy: Some(Privacy::Marked),
    procedure_privacy: Privacy::All,
    repeats_as_macro: false,
    ..PASMO
};

fn directives(word: &str) -> Option<Directive> {
    Some(match word {
        "define" | "undefine" | "word" | "elseif" | "assert" | "byte" | "dm" | "dd" | "defd"
        | "dword" | "block" | "ifn" => return usual_meaning(word),

        "module" => Directive::Name(Name::NamedScope),
        "endmodule" | "endmod" => Directive::Name(Name::EndScope),
        "struct" => Directive::Record(Record::Scoped),
        "ends" => Directive::Record(Record::End),

        "disp" | "phase" | "textarea" => Directive::Locator(Locator::Shift),
        "ent" | "dephase" | "unphase" | "endt" => Directive::Locator(Locator::Unshift),

        "d24" => Directive::Data(Data::Values(3)),
        "dz" => Directive::Data(Data::Terminated),
        "dc" => Directive::Data(Data::FlaggedStrings),
        "dh" | "defh" | "hex" => Directive::Data(Data::Hex),
        "insert" | "binary" => Directive::Data(Data::Binary),

        "dup" => Directive::Control(Control::Repeat),
        "edup" | "endr" => Directive::Control(Control::EndBlock),

        "opt" => Directive::Mode(Mode::SjasmOptions),
        "lua" => Directive::Unsupported("Lua scripts"),
        "page" | "slot" | "mmu" => Directive::Unsupported("memory pages"),
        "device" | "output" | "outend" | "savesna" | "savebin" | "savetap" | "savehob"
        | "savetrd" | "emptytap" | "emptytrd" | "tapout" | "tapend" | "labelslist" | "display"
        | "export" | "savenex" | "savedev" | "save3dos" | "saveamsdos" | "savecdt" | "setbp"
        | "sldopt" | "cspectmap" | "shellexec" => Directive::Ignored,
        "proc" | "endp" | "local" => return None,
        _ => return pasmo::directives(word),
    })
}
