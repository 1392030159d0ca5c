//! The directives of all the assemblers at once, by what an audit needs to know of them.

use arrayvec::ArrayString;

/// What a directive does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Directive {
    /// Gives values of this many bytes each.
    Values(usize),
    /// Sets aside a count of cells of this many bytes, perhaps with a value for them.
    Reserve(usize),
    /// NASM's `times`.
    Repeat,
    /// Gives a name a value.
    Equate,
    /// Makes a name stand for text.
    Alias,
    /// Gives a name the current address.
    Label,
    /// Declares names of another module.
    External,
    /// Sets the address.
    Origin,
    /// Opens or closes a segment or structure, whose name is no label.
    Segment,
    Macro,
    EndMacro,
    /// Gives no bytes and moves no address.
    Remark,
    /// Anything else.
    Other,
}

impl Directive {
    /// The directive that `word` names, in either case and with or without a sign before it.
    pub fn named(word: &str) -> Option<Self> {
        let bare = word.strip_prefix(['.', '%', '!', '#']).filter(|bare| !bare.is_empty());
        let mut name = ArrayString::<16>::from(bare.unwrap_or(word)).ok()?;
        name.make_ascii_lowercase();
        Some(match (name.as_str(), bare.is_some()) {
            ("db" | "defb" | "defm" | "dfb" | "fcb" | "dc.b" | "byte" | "byt", _) => {
                Self::Values(1)
            }
            ("char" | "text" | "ascii" | "by", true) => Self::Values(1),
            ("dw" | "defw" | "dc.w" | "word", _) | ("addr" | "sint" | "wor", true) => {
                Self::Values(2)
            }
            ("dd", _) | ("dword", true) => Self::Values(4),
            ("ds" | "defs" | "ds.b" | "resb" | "rmb", _) => Self::Reserve(1),
            ("res" | "fill" | "blkb", true) => Self::Reserve(1),
            ("resw" | "ds.w" | "blkw", _) => Self::Reserve(2),
            ("resd", _) => Self::Reserve(4),
            ("times", false) => Self::Repeat,
            ("equ" | "=" | "==" | ":=" | "set" | "defl" | "epz", _) | ("assign" | "var", true) => {
                Self::Equate
            }
            ("def" | "define" | "xdefine" | "idefine", true) | ("textequ", _) => Self::Alias,
            ("proc" | "label", _) => Self::Label,
            ("extrn" | "extern" | "external" | "ext", _) | ("import" | "importzp", true) => {
                Self::External
            }
            ("org" | "*=" | "phase" | "rorg", _) | ("loc" | "logical", true) => Self::Origin,
            ("segment" | "section" | "ends" | "struc" | "struct" | "endstruc" | "absolute", _)
            | ("aseg" | "cseg" | "dseg" | "eseg" | "seg" | "seg.u" | "dephase" | "group", _)
            | (
                "code" | "data" | "data?" | "bss" | "rodata" | "zeropage" | "reloc" | "const",
                true,
            )
            | ("stack" | "virtual" | "endv" | "here", true) => Self::Segment,
            ("macro" | "mac", _) => Self::Macro,
            ("endm" | "endmacro" | "endmac", _) => Self::EndMacro,
            ("endp" | "endproc" | "assume" | "public" | "global" | "subttl" | "title", _) => {
                Self::Remark
            }
            ("end" | "even" | "align" | "include" | "incbin" | "record" | "subroutine", _)
            | ("dc" | "asc" | "hex" | "dq" | "dt", _) => Self::Other,
            (name, true) if name.starts_with(|c: char| c.is_ascii_alphabetic()) => Self::Other,
            _ => return None,
        })
    }

    /// Whether it takes up memory in a way that can be checked.
    pub fn is_data(self) -> bool {
        matches!(self, Self::Values(_) | Self::Reserve(_) | Self::Repeat)
    }
}
