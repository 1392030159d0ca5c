//! Why a BASIC program cannot go on.

use crate::cpu::{Stop, Trap};

/// An error that the real interpreter reports too. It is the program's fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RuntimeError {
    Subscript,
    Overflow,
    DivisionByZero,
    IllegalCall,
    StackOverflow,
    ReturnWithoutGosub,
    NextWithoutFor,
    UndefinedLine,
    OutOfData,
    DataIsNoNumber,
    BadFile,
    Raised,
}

impl RuntimeError {
    /// A phrase for the error that completes a sentence about the program.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Subscript => "uses a subscript that is out of range",
            Self::Overflow => "makes a number that overflows its type",
            Self::DivisionByZero => "divides by zero",
            Self::IllegalCall => "gives a function an argument that is out of range",
            Self::StackOverflow => "overflows its stack with calls or loops that never end",
            Self::ReturnWithoutGosub => "reaches RETURN without GOSUB",
            Self::NextWithoutFor => "reaches NEXT without FOR",
            Self::UndefinedLine => "jumps to a line that does not exist",
            Self::OutOfData => "reads past its last DATA",
            Self::DataIsNoNumber => "reads a number from DATA that is text",
            Self::BadFile => "reads a file that is not open, or past its end",
            Self::Raised => "stops with an ERROR statement",
        }
    }
}

/// Something that retroperft cannot do or cannot decide. It is not a fault of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Limitation {
    Unreadable,
    Unsupported,
    MissingFile,
    ErrorHandler,
    UnknownMemory,
    LongString,
    FullHeap,
    NegativePower,
    InfiniteQuotient,
    DoubtfulOverflow,
    DoubtfulRounding,
    DoubtfulEmptyLoop,
    DoubtfulNext,
}

impl Limitation {
    /// A phrase for the limitation that completes a sentence about the program.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Unreadable => "reaches a statement that could not be read",
            Self::Unsupported => "needs machine code, hardware or a feature that retroperft lacks",
            Self::MissingFile => "opens a file that does not lie beside the listing",
            Self::ErrorHandler => "raises an error that retroperft cannot pass to ON ERROR",
            Self::UnknownMemory => "fails after a PEEK, which finds only zeros here",
            Self::LongString => "makes a string of more than 255 characters",
            Self::FullHeap => "dimensions more than 512 KiB of arrays whose bounds are computed",
            Self::NegativePower => "raises an integer to a negative power that is computed",
            Self::InfiniteQuotient => {
                "divides by zero with `\\` or MOD, whose result retroperft cannot make a float"
            }
            Self::DoubtfulOverflow => {
                "needs `--dialect`, as the dialects that fit it differ on an overflow or a \
                 division by zero"
            }
            Self::DoubtfulRounding => {
                "needs `--dialect`, as the dialects that fit it differ on rounding a fraction"
            }
            Self::DoubtfulEmptyLoop => {
                "needs `--dialect`, as the dialects that fit it differ on a FOR that starts past \
                 its limit"
            }
            Self::DoubtfulNext => {
                "needs `--dialect`, as the dialects that fit it differ on which loop a NEXT ends"
            }
        }
    }
}

impl From<RuntimeError> for Stop {
    fn from(error: RuntimeError) -> Self {
        Self::Trap(Trap::Runtime(error))
    }
}

/// The line number is omitted here; the core fills it in later.
impl From<Limitation> for Stop {
    fn from(limitation: Limitation) -> Self {
        Self::Trap(Trap::Limitation { limitation, line: 0 })
    }
}
