//! What directives do, whatever a dialect calls them.

use super::spelling::Spelling;
use crate::expr::UnaryOp;

/// A statement that is not an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Directive {
    Name(Name),
    Locator(Locator),
    Segment(Segment),
    Record(Record),
    Data(Data),
    Branch(Branch),
    Control(Control),
    /// Changes how the lines after it are read.
    Mode(Mode),
    /// A directive that is accepted and ignored, such as a listing control.
    Ignored,
    /// Sets assembler options. Those listed do not affect the output; any other is refused.
    Options(&'static str),
    /// A directive of the original assembler that we do not support, with a description of its
    /// purpose.
    Unsupported(&'static str),
    /// A directive that only a listing can have, from an assembler that is no dialect of ours.
    Foreign(Effect),
}

/// What a directive does, as far as an audit needs to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Gives values of this many bytes each.
    Values(usize),
    /// Emits text, possibly with a terminator or with bit 7 set.
    Text,
    /// Gives bytes as bare hex digits.
    Hex,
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
    /// Emits no bytes and does not change the address.
    Remark,
    /// Anything else.
    Other,
}

/// Directives that give names their meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name {
    /// A symbol with one value.
    Constant,
    /// A symbol that may be set again.
    Variable,
    /// Another name for a register.
    Alias,
    /// A name that stands for text.
    Define,
    /// Adds to the text of the last define.
    DefineMore,
    /// A define whose text is expanded when it is defined, not when it is used.
    DefineExpanded,
    /// A define whose text is evaluated to a number when it is defined.
    DefineValue,
    /// Forgets a define or an alias.
    Undefine,
    /// Forgets macros.
    Purge,
    /// Opens a scope for labels.
    Scope,
    EndScope,
    /// Opens a scope that its operand names, if it has one.
    NamedScope,
    /// Opens a named scope, whose name is a label too.
    NamedProcedure,
    /// Starts a new set of local labels, as dasm's `SUBROUTINE` does.
    Routine,
    /// A constant if its operand is a number, and else a name that stands for text.
    ConstantOrText,
    /// Defines the name before the directive as a text macro.
    Text,
    /// Defines the name before the directive as an expression that is evaluated at each use.
    Expression,
    /// Opens 64tass's `.proc`, a scope that is left out unless its label is used.
    Procedure,
    /// Declares that names defined later are in the zero page.
    ZeroPage,
    /// Makes names private to the scope.
    Local,
    /// Opens a block of weak constants, which other definitions override.
    Weak,
    EndWeak,
}

/// Directives that set addresses and select sections.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Locator {
    /// Moves the current address.
    Origin,
    /// Moves the place where bytes are stored, whatever address they are assembled for.
    StorageOrigin,
    /// Moves the place where bytes are stored, and not the current address: SCP's `PUT`.
    Put,
    /// Sets where the whole program starts, as NASM's `org` does.
    ProgramOrigin,
    /// Enters a NASM section.
    Section,
    /// Enters an AVR's flash (code) segment.
    Flash,
    Sram,
    Eeprom,
    /// Names an AVR chip, and so the sizes of its memories.
    Device,
    /// Lays out labels from an address, with no bytes, until the next section.
    Absolute,
    /// Lays out labels with no bytes, until [`Locator::Restore`].
    Virtual,
    /// Assembles for another address than the bytes are stored at, until [`Locator::Restore`].
    Logical,
    /// Remembers the current segment, for [`Locator::Restore`].
    Save,
    Restore,
    /// Sets a run-time address that differs from the storage address, until the next such directive
    /// or [`Locator::Unshift`].
    Shift,
    Unshift,
    /// Enters the linker's segment with this name, or else the one that the operand names.
    Linked(Option<&'static str>),
    /// Enters one of ASxxxx's areas.
    Area,
    /// Enters M80's `ASEG`, or else the relocatable segment with this name.
    Relocatable(Option<&'static str>),
    /// Enters a segment that has its own location counter.
    Counter {
        is_stored: bool,
    },
    /// A directive whose own name selects a CPU, such as `.186`.
    Processor(&'static str),
    /// Lays out offsets from 0.
    Struct,
    EndStruct,
    /// Names the CPU.
    Cpu,
    /// Names the width of x86 code.
    Bits,
}

/// MASM's directives for segments, procedures and typed labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Segment {
    Open,
    /// Closes a segment or a structure.
    Close,
    Group,
    Assume,
    /// `.MODEL`, which sets up the code, data and stack segments.
    Model,
    Code,
    /// Enters the segment of the data group that has this name.
    Data(&'static str),
    Stack,
    Procedure,
    EndProcedure,
    /// A label with a type.
    Label,
    /// TASM's `ARG`, which names what a procedure's caller has pushed.
    Arguments,
    /// `.STARTUP`, which generates a DOS program's entry code.
    Startup,
    /// `.EXIT`, which generates the code that returns to DOS.
    Exit,
}

/// Directives that define structures and enumerations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Record {
    /// Opens a structure that the label before it names. Its fields are global names.
    Labelled,
    /// Opens a structure named by its operand, whose fields are written `name.field`.
    Scoped,
    /// Opens a scoped structure in which each field's operand is its item count.
    Counted,
    /// A field that is a structure.
    Field,
    /// Opens an enumeration: a list of names with consecutive values.
    Enumeration,
    End,
}

/// Directives that change how lines are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Sets the radix of numbers that have no prefix or suffix.
    Radix,
    Spelling(Spelling),
    /// sjasmplus's `OPT`.
    SjasmOptions,
    /// Starts a block comment, which ends at the next occurrence of its first character.
    Comment,
}

/// Directives that emit bytes or reserve space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Data {
    /// Numbers of this many bytes, and strings.
    Values(usize),
    /// Bytes and strings, then a zero.
    Terminated,
    /// Words that are each one less than their operand, as the 6502's RTS expects.
    ReturnAddresses,
    /// Bytes and strings, with the top bit of the last byte set.
    Flagged,
    /// Bytes and strings, with the top bit set at the end of each string.
    FlaggedStrings,
    /// zmac's `DC`: a string with bit 7 of its last byte set, or a count and a fill value.
    FlaggedOrFilled,
    /// Emits a count of bytes, filled with this value unless the source gives another.
    Filled(&'static str),
    /// Words with the high byte first.
    BigEndian,
    /// The low or the high byte of each operand.
    Halves(UnaryOp),
    /// Pairs of hex digits.
    Hex,
    /// Strings enclosed by any repeated delimiter, as in `/text/`, and numbers in square brackets.
    Delimited(Ending),
    /// Pads to an even address, with a no-operation in code.
    Even,
    /// Reserves a count of items of this many bytes, with an optional fill value.
    Reserve(usize),
    /// Pads to an alignment boundary, with an optional fill value.
    Align,
    /// NASM's `align`: pads by repeating a statement, this one unless another is given.
    AlignWith(&'static str),
    /// Repeats the statement that follows the count.
    Times,
    /// The bytes of a file.
    Binary,
}

/// How the end of a string is marked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Unmarked,
    Zero,
    TopBit,
}

/// The parts of a conditional.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Branch {
    If(Test),
    ElseIf(Test),
    Else,
    End,
}

/// What a conditional asks of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    NonZero,
    Zero,
    Defined,
    Undefined,
    Positive,
    NotPositive,
    Negative,
    NotNegative,
    /// True if the operand is blank.
    Blank,
    NotBlank,
    /// True whatever the operands, as `IF1` is here: one pass stands for both of the original's.
    Always,
    /// False whatever the operands, as `IF2` is here.
    Never,
    /// True if two operands are the same text.
    Same,
    Different,
    SameIgnoringCase,
    DifferentIgnoringCase,
}

/// Directives that decide which lines are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Include,
    Macro,
    /// Repeats a block a number of times.
    Repeat,
    /// Repeats a block for each of a list of arguments.
    Each,
    /// Repeats a block for each character of a text.
    EachCharacter,
    /// Repeats a block while a condition holds, as C's `for` does.
    For,
    /// Closes a macro definition or a repeat block.
    EndBlock,
    /// Leaves the innermost repetition.
    ExitRepeat,
    /// Leaves the innermost macro.
    ExitMacro,
    /// Shifts a macro's arguments round.
    Rotate,
    /// Ends the file, and may name the entry point.
    EndFile,
    /// Ends the file and those that include it, and may name the entry point.
    EndSource,
    /// Ends one of the programs in a file, which may go on with another.
    EndPart,
    Error,
    Warning,
    /// An error, if the first operand is not zero.
    ErrorIf,
    WarningIf,
    /// An error, if the first operand is zero.
    Assert,
}

impl Directive {
    /// Whether the label before this directive is the name that it defines, not an address label.
    pub fn takes_label(self) -> bool {
        match self {
            Self::Name(Name::Constant | Name::Variable | Name::ConstantOrText)
            | Self::Name(Name::Text | Name::Expression)
            | Self::Segment(Segment::Open | Segment::Close | Segment::Group | Segment::Label)
            | Self::Segment(Segment::Procedure | Segment::EndProcedure)
            | Self::Record(Record::Labelled)
            | Self::Control(Control::Macro) => true,
            _ => self == Self::Foreign(Effect::Equate),
        }
    }

    /// Whether the directive's operands are names in which defines must not be expanded.
    pub fn is_literal(self) -> bool {
        use Name::{Define, DefineExpanded, DefineMore, DefineValue, Text, Undefine};
        match self {
            Self::Name(name) => {
                matches!(name, Define | DefineMore | DefineExpanded | DefineValue | Text | Undefine)
            }
            Self::Branch(_) | Self::Ignored => true,
            _ => false,
        }
    }

    /// Whether the directive opens a block that [`Control::EndBlock`] closes.
    pub fn opens_block(self) -> bool {
        use Control::{Each, EachCharacter, For, Macro, Repeat};
        matches!(self, Self::Control(Macro | Repeat | Each | EachCharacter | For))
    }
}
