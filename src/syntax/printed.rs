//! Directives in a printed listing, which may be those of any assembler.

use arrayvec::ArrayString;

use super::dialect::Dialect;
use super::directive::{Control, Data, Directive, Effect, Locator, Name};

impl Effect {
    /// Whether the directive takes up memory in a way that can be checked.
    pub fn is_data(self) -> bool {
        matches!(self, Self::Values(_) | Self::Text | Self::Hex | Self::Reserve(_) | Self::Repeat)
    }

    /// The effect of a directive that none of our dialects has. Some count only after a prefix such
    /// as `.`.
    fn of_foreign(name: &str, has_sign: bool) -> Option<Self> {
        Some(match (name, has_sign) {
            ("dfb" | "fcb" | "dc.b" | "byte" | "byt", _) | ("ascii" | "by" | "byte.b", true) => {
                Self::Values(1)
            }
            ("dc.w" | "word", _) | ("wor" | "addr" | "word.w" | "byte.w", true) => Self::Values(2),
            ("asc" | "dci" | "dc" | "fcc" | "defc" | "defz" | "dm", _)
            | ("asciz" | "asciiz" | "ascis" | "str" | "strz" | "string" | "null", true) => {
                Self::Text
            }
            ("hex", _) => Self::Hex,
            ("ds.b" | "rmb", _) | ("blkb", true) => Self::Reserve(1),
            ("ds.w" | "blkw", _) => Self::Reserve(2),
            ("==" | "set" | "epz" | "+=" | "-=" | "|=" | "&=", _) => Self::Equate,
            ("textequ", _) | ("idefine", true) => Self::Alias,
            ("label", _) => Self::Label,
            ("extrn" | "extern" | "external" | "ext", _) | ("import" | "importzp", true) => {
                Self::External
            }
            ("*=" | "rorg", _) | ("loc", true) => Self::Origin,
            ("aseg" | "cseg" | "dseg" | "eseg" | "seg" | "seg.u" | "group", _)
            | ("ends" | "rend" | "struct" | "struc", _)
            | ("code" | "data" | "data?" | "bss" | "rodata" | "zeropage" | "const", true)
            | ("stack" | "segment" | "section" | "area" | "reloc", true)
            | ("enum" | "endenum" | "union" | "endunion" | "endstruct", true) => Self::Segment,
            ("mac", _) => Self::Macro,
            ("endmacro" | "endmac", _) => Self::EndMacro,
            ("endproc" | "assume" | "public" | "global" | "subttl" | "title", _)
            | ("globl" | "module", true) => Self::Remark,
            ("even" | "record" | "subroutine" | "dt", _) => Self::Other,
            _ => return None,
        })
    }
}

impl Directive {
    /// The directive that a word names in a listing: in `own` dialect, or else in any assembler.
    pub fn printed(word: &str, own: Option<&Dialect>) -> Option<Self> {
        let bare = word.strip_prefix(['.', '%', '!', '#']).filter(|bare| !bare.is_empty());
        // Reject obvious operands quickly, as this function is called on most operands too.
        if word.starts_with(|c: char| c.is_ascii_digit() || c == '[') || word.ends_with(',') {
            return None;
        }
        let mut name = ArrayString::<15>::from(bare.unwrap_or(word)).ok()?;
        name.make_ascii_lowercase();
        let foreign = || Effect::of_foreign(&name, bare.is_some()).map(Self::Foreign);
        let usual = |word: &str| Dialect::usual().find_map(|it| it.directive(word));
        let others = || match bare {
            Some(bare) => {
                usual(word).or_else(|| usual(bare)).or_else(|| usual(&format!(".{bare}")))
            }
            None => usual(word),
        };
        let is_unknown = bare.is_some() && name.starts_with(|c: char| c.is_ascii_alphabetic());
        let own = own.and_then(|own| own.directive(word)).filter(|own| *own != Self::Ignored);
        own.or_else(foreign).or_else(others).or(is_unknown.then_some(Self::Foreign(Effect::Other)))
    }

    /// The directive's effect, as far as a listing audit needs to know it.
    pub fn effect(self) -> Effect {
        match self {
            Self::Foreign(effect) => effect,
            // Assemblers disagree on the size of a `.long`.
            Self::Data(Data::Values(width @ (1 | 2 | 4))) => Effect::Values(width),
            Self::Data(Data::Reserve(width)) => Effect::Reserve(width),
            Self::Data(Data::Terminated) => Effect::Text,
            Self::Data(Data::Hex) => Effect::Hex,
            Self::Data(Data::Times) => Effect::Repeat,
            Self::Name(Name::Constant | Name::Variable | Name::DefineValue) => Effect::Equate,
            Self::Name(Name::Alias | Name::Define | Name::DefineExpanded) => Effect::Alias,
            Self::Name(Name::Scope | Name::Procedure) => Effect::Label,
            Self::Name(Name::EndScope) => Effect::Remark,
            Self::Locator(Locator::Origin | Locator::ProgramOrigin | Locator::Logical) => {
                Effect::Origin
            }
            Self::Locator(Locator::Device | Locator::Cpu | Locator::Bits) => Effect::Other,
            Self::Locator(_) => Effect::Segment,
            Self::Control(Control::Macro) => Effect::Macro,
            Self::Control(Control::EndBlock) => Effect::EndMacro,
            _ => Effect::Other,
        }
    }
}
