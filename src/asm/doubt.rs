//! Lines that the original assembler accepts, but whose bytes we cannot be sure of.

/// Why a line is refused although its dialect may be right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    Order,
    Sign,
    Shift,
    HighByte,
    RadixLetter,
    WideCondition,
    BracketedNumber,
    SegmentedLabel,
    LabelAsOperand,
    Size,
    BracketedJump,
    Escape,
    CharacterPair,
    Filling,
    HighBit,
    Argument,
    LabelDefined,
    AmbiguousMnemonic,
    AddressInList,
    UnusedProcedure,
    CarriedOrigin,
    Relocatable,
    UnknownSram,
    WideOperand,
    NegativeOperand,
    PassDependent,
    Predefined,
    NameOfText,
    PartOfName,
    NameCase,
    LabelOnOrigin,
    Alignment,
    FarInSegment,
    GroupMember,
    GroupOffset,
    Namesake,
    SegmentOrder,
    LongBranch,
    WideLiteral,
    EighthBit,
    AddressSize,
    EmptyString,
    ReservedName,
    MnemonicAsLabel,
    Redefinition,
    HiddenLater,
    MadeUpText,
    UnknownType,
    Padding,
    OtherSegment,
    Unassumed,
    JumpLength,
    ByteOrder,
    AddressWidth,
    TrailingComma,
    LoneReturn,
    EquateAsText,
    AssignedOffset,
    StructureAsValue,
    ShortField,
    Rounding,
    Parameter,
    ZilogOn8080,
}

impl Doubt {
    /// The error message and the help text for this doubt.
    pub fn wording(self) -> (&'static str, &'static str) {
        const BRACKETS: &str = "add brackets to say which is meant";
        match self {
            Self::Order => {
                ("early assemblers differ on which of these operators is first", BRACKETS)
            }
            Self::Sign => {
                ("pasmo applies a sign to all that follows it, and others do not", BRACKETS)
            }
            Self::HighByte => ("the linker takes the high byte of the whole sum", BRACKETS),
            Self::Shift => (
                "the result of a shift by this count depends on the assembler's computer",
                "shift by less than the bits of a value",
            ),
            Self::RadixLetter => (
                "versions of MASM differ on whether a final `b` or `d` is a digit in this radix",
                "end the number with `h`, `t` or `y`",
            ),
            Self::WideCondition => (
                "versions of MASM differ on whether a condition has more than 16 bits",
                "compare it with 0, or mask it with 0FFFFh",
            ),
            Self::BracketedNumber => (
                "MASM and TASM read these brackets as a number, and other assemblers as memory",
                "write `ds:` before them for memory, or leave them out for the number",
            ),
            Self::SegmentedLabel => (
                "assemblers differ on whether a label of code after a segment is memory",
                "write `WORD PTR` or `OFFSET` before it",
            ),
            Self::LabelAsOperand => (
                "MASM 5 reads memory at a label of code, and later versions take its address",
                "write `WORD PTR` or `OFFSET` before it",
            ),
            Self::Size => (
                "nothing gives this a size, and assemblers differ on whether it is a byte or a word",
                "write `BYTE PTR` or `WORD PTR` before the brackets",
            ),
            Self::BracketedJump => (
                "assemblers differ on whether this jump is indirect",
                "start the operand with something other than a bracket",
            ),
            Self::Escape => (
                "assemblers differ on what a backslash means between these delimiters",
                "put the text in double quotes",
            ),
            Self::CharacterPair => (
                "zmac may give two bytes for an expression with two characters in quotes",
                "write their value as a number",
            ),
            Self::HighBit => (
                "Merlin and its kin set bit 7 of text in double quotes, and other assemblers do not",
                "use single quotes for plain text, or write the bytes in hex",
            ),
            Self::Filling => (
                "this changes what gaps are filled with, and an earlier gap keeps its own filling",
                "fill with `DS`, or give every origin the same filling",
            ),
            Self::Argument => (
                "assemblers differ on how this argument of a macro is read",
                "put it in `<` and `>` with no `!`, or give a name for its value",
            ),
            Self::LabelDefined => {
                ("zmac does not always count a label as defined", "test a constant")
            }
            Self::AmbiguousMnemonic => (
                "zmac reads this as Zilog's mnemonic, unless it is run with `-8`",
                "put `.8080` at the top of the source",
            ),
            Self::AddressInList => {
                ("assemblers differ on what the current address is within this list", "use a label")
            }
            Self::UnusedProcedure => (
                "64tass leaves out a `.proc` that nothing uses",
                "write `.block` and `.bend` to keep it, or remove it",
            ),
            Self::CarriedOrigin => (
                "ca65 goes on counting from the last `.org` here, and the linker stores it elsewhere",
                "give this segment its own `.org`, or load the binary that ld65 builds",
            ),
            Self::Relocatable => (
                "the linker decides where this segment lies",
                "start the segment with an origin, or load the binary that the linker builds",
            ),
            Self::UnknownSram => {
                ("the start of this chip's SRAM is not known", "start `.dseg` with an `.org`")
            }
            Self::WideOperand => (
                "an operand here has more bits than this dialect's values, and assemblers cut it differently",
                "write the result as a number",
            ),
            Self::NegativeOperand => (
                "versions of this assembler differ on this operator with a negative operand",
                "mask the operand with 0FFFFh, or write the result as a number",
            ),
            Self::PassDependent => (
                "this depends on a condition that differs between the original's passes",
                "take it out of the conditional",
            ),
            Self::Predefined => (
                "the original defines this name itself, and its value is not known here",
                "give it a value with `-D`",
            ),
            Self::NameOfText => (
                "assemblers differ on whether a name for text or for a register counts as defined",
                "test a constant",
            ),
            Self::PartOfName => (
                "sjasmplus replaces the part of this name that is a define or a parameter",
                "rename one of the two",
            ),
            Self::NameCase => (
                "`OPTION CASEMAP` may make this name distinct from one that differs only in case",
                "spell the name in one way",
            ),
            Self::LabelOnOrigin => (
                "assemblers differ on whether this label has the old address or the new",
                "put the label on a line of its own",
            ),
            Self::Alignment => (
                "the original aligns from the start of the section, which is not so aligned",
                "use an origin that is a multiple of the alignment",
            ),
            Self::FarInSegment => (
                "some assemblers shorten a far call or jump within one segment, and others do not",
                "write `PUSH CS` and `CALL NEAR PTR`, or with `--dialect masm` write `FAR PTR`",
            ),
            Self::GroupMember => (
                "this names a segment inside a group, but offsets here always count from the group",
                "write the group's name instead of the segment's",
            ),
            Self::GroupOffset => (
                "MASM 5 and TASM count this offset from its segment, and MASM 6 from the group",
                "write the group's name and a colon before the label",
            ),
            Self::Namesake => (
                "the original takes this name for an earlier one that is spelled otherwise",
                "make the two differ in their first 16 characters, and by more than a `$`",
            ),
            Self::SegmentOrder => (
                "the linker moves this segment before an earlier one",
                "write the segments in the linker's order",
            ),
            Self::LongBranch => (
                "the source names a 386, which has a longer form of this jump",
                "assemble it with `--cpu 386`",
            ),
            Self::WideLiteral => (
                "64tass stores a number in text with as many bytes as it has digits for",
                "write `.byte` or `.word`",
            ),
            Self::AddressSize => (
                "an address size in this declaration is not supported",
                "write `.globalzp`, or leave the size out",
            ),
            Self::EmptyString => (
                "assemblers differ on whether an empty string gives a word",
                "write 0, or leave it out",
            ),
            Self::ReservedName => {
                ("a symbol here has the name of a register or an operator", "rename the symbol")
            }
            Self::MnemonicAsLabel => (
                "in the first column this is a label to sjasmplus, and an instruction to others",
                "indent it, or put a colon after it if it is a label",
            ),
            Self::Redefinition => (
                "this is already a macro or an instruction, and assemblers differ on which counts",
                "give the macro a name of its own",
            ),
            Self::HiddenLater => (
                "a name here is known from an outer scope, and is defined again further down",
                "move the inner definition above this line, or rename it",
            ),
            Self::MadeUpText => (
                "the original replaces a part of this text with a time or a name of its own",
                "write the text out",
            ),
            Self::UnknownType => (
                "the type before `PTR` is not known",
                "write `BYTE`, `WORD`, `DWORD`, `NEAR` or `FAR`",
            ),
            Self::Padding => {
                ("TASM may pad data with a NOP or with a zero", "write the padding with `DB`")
            }
            Self::OtherSegment => (
                "this label is in another segment, and assemblers differ on how to reach it",
                "write `FAR PTR`, or `NEAR PTR` within a group",
            ),
            Self::Unassumed => (
                "no register is assumed to reach this variable, and JWasm takes CS for it",
                "write `ASSUME`, or a segment register before the variable",
            ),
            Self::JumpLength => (
                "whether this jump is short depends on the original's passes",
                "write `SHORT` or `NEAR PTR`",
            ),
            Self::ByteOrder => (
                "dasm stores the high byte first until a processor is named",
                "put `processor 6502` at the top of the source",
            ),
            Self::AddressWidth => (
                "ca65 may keep this out of the zero page, as it uses a name of an outer scope",
                "write `z:` or `a:` before the address",
            ),
            Self::TrailingComma => (
                "NASM takes this comma both for an empty argument and for none",
                "write `{}` for an empty argument, or remove the comma",
            ),
            Self::LoneReturn => (
                "assemblers differ on whether a lone carriage return ends the comment before this",
                "end the line before this one with a line feed",
            ),
            Self::EquateAsText => (
                "versions of MASM differ on whether an `EQU` that is used here is a value or text",
                "define it with `=`, or put its text in `<` and `>`",
            ),
            Self::AssignedOffset => (
                "versions of MASM differ on whether `=` keeps the `OFFSET` of a variable",
                "define the name with `EQU`",
            ),
            Self::StructureAsValue => (
                "the name of a structure is 0 to TASM, and its size to MASM 6",
                "write `SIZE` before it",
            ),
            Self::ShortField => (
                "assemblers differ on what fills the rest of a field that is not a string",
                "give the field all its values",
            ),
            Self::Rounding => {
                ("TASM may round this number's last bit otherwise", "write its bits in hex")
            }
            Self::Parameter => (
                "assemblers differ on whether a name in this block's strings or numbers is replaced",
                "in a string, give each parameter an `&` of its own before it; elsewhere rename it",
            ),
            Self::ZilogOn8080 => (
                "the source asks for Zilog's mnemonics, and this is another instruction in Intel's",
                "assemble it with `--cpu z80`",
            ),
            Self::EighthBit => (
                "M80 clears bit 7 of each character in a source, and DASM reads byte 80h as a space",
                "write these bytes as numbers",
            ),
        }
    }
}
