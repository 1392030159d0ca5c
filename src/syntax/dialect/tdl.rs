//! Technical Design Labs' Z80 assembler, which extends Intel's mnemonics.

use super::intel::M80_8080;
use super::{Dialect, Evidence, Labels, NO_EVIDENCE, Parameters, usual_meaning};
use crate::expr::Syntax;
use crate::syntax::directive::{
    Branch, Control, Data, Directive, Ending, Locator, Mode, Name, Test,
};

const TDL_SIGNS: &str = ".loc .blkb .blkw .pabs .phex .ident";

pub static TDL: Dialect = Dialect {
    name: "tdl",
    evidence: Evidence { signs: TDL_SIGNS, required: TDL_SIGNS, ..NO_EVIDENCE },
    moves_within_lists: false,
    syntax: Syntax::Tdl,
    directives,
    name_limit: 6,
    local_marks: &[".."],
    define: ("", " = "),
    labels: Labels::Colon,
    has_star_comments: false,
    has_bracketed_blocks: true,
    parameters: Parameters::Named,
    ..M80_8080
};

fn directives(word: &str) -> Option<Directive> {
    let test = |test| Directive::Branch(Branch::If(test));
    Some(match word {
        ".radix" | ".byte" | ".word" | ".ifdef" | ".ifndef" | ".else" | ".endif" | ".endm"
        | ".error" | ".blkb" => return usual_meaning(word),

        "=" => Directive::Name(Name::Variable),
        "==" => Directive::Name(Name::Constant),
        ".loc" => Directive::Locator(Locator::Origin),
        ".remark" => Directive::Mode(Mode::Comment),

        ".blkw" => Directive::Data(Data::Reserve(2)),
        ".ascii" => Directive::Data(Data::Delimited(Ending::Unmarked)),
        ".asciz" => Directive::Data(Data::Delimited(Ending::Zero)),
        ".ascis" => Directive::Data(Data::Delimited(Ending::TopBit)),

        ".ifn" => test(Test::NonZero),
        ".ife" => test(Test::Zero),
        ".ifg" => test(Test::Positive),
        ".ifge" => test(Test::NotNegative),
        ".ifl" => test(Test::Negative),
        ".ifle" => test(Test::NotPositive),
        ".if1" => test(Test::Always),
        ".if2" => test(Test::Never),
        // `.define` opens a macro once its square brackets have been rewritten as directives.
        ".define" => Directive::Control(Control::Macro),
        ".insert" => Directive::Control(Control::Include),
        ".exit" => Directive::Control(Control::ExitMacro),
        ".end" => Directive::Control(Control::EndPart),

        ".title" | ".sbttl" | ".page" | ".ident" | ".pabs" | ".prel" | ".phex" | ".pbin"
        | ".xlink" | ".link" | ".list" | ".xlist" | ".lall" | ".sall" | ".xall" | ".xsym"
        | ".lsym" | ".laddr" | ".xaddr" | ".entry" | ".intern" | ".extern" | ".prntx" | ".z80"
        | ".i8080" => Directive::Ignored,
        _ => return None,
    })
}
