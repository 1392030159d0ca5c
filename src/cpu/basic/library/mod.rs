//! The functions and statements that are more than a few instructions.

mod console;
mod memory;
mod notation;
mod strings;
mod using;

pub use memory::FILE_NOT_FOUND;
pub use notation::{Notation, leading_number};

use super::execute::Cpu;
use super::layout::{CLOCK, SEED};
use super::{Cell, Instruction, Kind, Op, RuntimeError, calculate};
use crate::cpu::{Stop, Trap};

/// The generator of GW-BASIC's RND: its first seed, multiplier, increment and period.
const FIRST_SEED: u32 = 0x4F_C752;
const MULTIPLIER: u32 = 214_013;
const INCREMENT: u32 = 2_531_011;
const PERIOD: u32 = 1 << 24;

/// The milliseconds by which the clock advances each time that it is read. It advances at no other
/// time, so runs repeat and a delay loop ends.
const TICK: i64 = 10;

/// What [`Op::Library`] can call. The comments give the arguments, and any use of `target`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Abs,
    Sign,
    Floor,
    Truncate,
    SquareRoot,
    Sine,
    Cosine,
    Tangent,
    Arctangent,
    Logarithm,
    Exponential,
    Least,
    Greatest,
    /// RND. A negative argument is a seed. With a `target` of 1, an argument of 0 repeats the last
    /// number.
    Random,
    /// A whole number from 1 to the argument, or a fraction if that is 0.
    RandomUpTo,
    Milliseconds,
    /// Fails unless the number is from 0 to 255.
    Byte,

    Length,
    /// ASC. With a `target` of 1, the code of an empty string is 0.
    Code,
    /// STRING$. Takes a count and a character's code.
    Repeat,
    Left,
    Right,
    /// MID$. Takes a string, a start and a count.
    Middle,
    Join,
    /// Compares two strings, and gives -1, 0 or 1.
    Order,
    /// INSTR. Takes a start, a string, and the text to look for.
    Find,
    Upper,
    Lower,
    TrimLeft,
    TrimRight,
    Value,
    /// Formats a number in the [`Notation`] that `target` gives, after a space or a minus sign.
    Spell,
    /// Formats a number. Also takes the least digits before the point, the digits after it or -1,
    /// and the padding.
    SpellPadded,
    /// Formats a number in the base that `target` gives. Also takes the least number of digits.
    SpellInBase,
    TimeOfDay,
    /// Assigns a string. Takes the variable and the string. `target` is a fixed length, or 0.
    Assign,
    /// The MID$ statement. Takes the variable, the start, the most characters and the new text.
    Overwrite,

    Print,
    /// Moves to a column, counted from 1.
    Tab,
    /// Moves to the next print zone, whose width is `target`.
    Zone,
    Column,
    /// Starts a PRINT USING.
    StartFormat,
    /// Prints a number under PRINT USING. Takes the format and the number.
    FormatNumber,
    /// Prints a string under PRINT USING. Takes the format and the string.
    FormatString,
    /// Ends a PRINT USING, and prints the format's text up to its next field.
    EndFormat,
    /// The key that is pressed, or an empty string.
    Key,
    WaitForKey,
    /// Waits for a key, and leaves it to be read.
    Sleep,
    /// Waits for a line, and gives it.
    InputLine,
    /// Whether the typed line has a field for each `n` (a number) and `s` (a string) of the
    /// argument.
    CheckFields,
    /// The next field of the typed line.
    InputField,

    /// READ of a number. `target` is a [`Rounding`](super::Rounding).
    ReadNumber,
    ReadString,
    /// OPEN. Takes the file's number, and the start and the end of its text.
    Open,
    /// Reports an error by its number, where an error handler can take it.
    Raise,
    /// Goes on after the statement that made the error.
    Resume,
    AtEnd,
    /// The next field of a file or, with a `target` of 1, its next line.
    FileField,
    /// POKE. Takes an address and a value.
    Poke,
    Peek,
    /// Reads one byte of a number. Takes the number's address and the byte's index.
    ByteOf,
    /// Sets one byte of a number. Takes the number's address, the byte's index and its new value.
    SetByteOf,
    /// Takes two addresses, and copies `target` bytes from the second to the first.
    Copy,
    /// Takes two addresses, and exchanges `target` bytes between them.
    Swap,
    /// Clears memory. Takes an address and a count of bytes.
    Zero,
    /// DIM. Takes each dimension's bounds, the size of an element and the number of dimensions. The
    /// operand is the array's descriptor.
    Dimension,
    /// LBOUND, or UBOUND with a `target` of 1. Takes a descriptor and a dimension, counted from 1.
    Bound,
    /// Clears all variables and the stack.
    Clear,
}

impl Function {
    #[rustfmt::skip]
    const ALL: [Self; 68] = [
        Self::Abs, Self::Sign, Self::Floor, Self::Truncate, Self::SquareRoot, Self::Sine,
        Self::Cosine, Self::Tangent, Self::Arctangent, Self::Logarithm, Self::Exponential,
        Self::Least, Self::Greatest, Self::Random, Self::RandomUpTo, Self::Milliseconds, Self::Byte,
        Self::Length, Self::Code, Self::Repeat, Self::Left, Self::Right, Self::Middle, Self::Join,
        Self::Order, Self::Find, Self::Upper, Self::Lower, Self::TrimLeft, Self::TrimRight,
        Self::Value, Self::Spell, Self::SpellPadded, Self::SpellInBase, Self::TimeOfDay,
        Self::Assign, Self::Overwrite, Self::Print, Self::Tab, Self::Zone, Self::Column,
        Self::StartFormat, Self::FormatNumber, Self::FormatString, Self::EndFormat, Self::Key,
        Self::WaitForKey, Self::Sleep, Self::InputLine, Self::CheckFields, Self::InputField, Self::ReadNumber,
        Self::ReadString, Self::Open, Self::Raise, Self::Resume, Self::AtEnd, Self::FileField,
        Self::Poke, Self::Peek, Self::ByteOf, Self::SetByteOf,
        Self::Copy, Self::Swap, Self::Zero, Self::Dimension,
        Self::Bound, Self::Clear,
    ];

    #[inline]
    pub(super) fn from_number(number: u8) -> Option<Self> {
        Self::ALL.get(usize::from(number)).copied()
    }
}

/// A number as a count or a character's code, which must be from 0 to 255.
fn byte(value: Cell) -> Result<u8, Stop> {
    u8::try_from(value.0).map_err(|_| RuntimeError::IllegalCall.into())
}

impl Cpu<'_> {
    /// Runs a [`Op::Library`], and gives the address of the next instruction.
    #[inline(never)]
    pub(super) fn library(&mut self, instruction: &Instruction, after: u32) -> Result<u32, Stop> {
        let unknown = Trap::BadOpcode(Op::Library as u16);
        let function = Function::from_number(instruction.detail).ok_or(unknown)?;
        let acc = self.registers.acc;
        let kind = instruction.kind;
        let real = |function: fn(f64) -> f64| kind.fit(function(acc.float(kind)));
        self.registers.acc = match function {
            Function::Abs if acc.compare(Cell(0), kind).is_lt() => {
                calculate(Op::Subtract, kind, Cell(0), acc)?
            }
            Function::Abs => acc,
            Function::Sign => Cell::small(acc.compare(Cell(0), kind) as i32),
            Function::Floor | Function::Truncate if acc.high() == 0 || kind.is_integer() => acc,
            Function::Floor => real(f64::floor)?,
            Function::Truncate => real(f64::trunc)?,
            Function::SquareRoot => real(f64::sqrt)?,
            Function::Sine => real(f64::sin)?,
            Function::Cosine => real(f64::cos)?,
            Function::Tangent => real(f64::tan)?,
            Function::Arctangent => real(f64::atan)?,
            Function::Logarithm => real(|value| if value > 0.0 { value.ln() } else { f64::NAN })?,
            Function::Exponential => self.fit(kind, acc.float(kind).exp())?,
            Function::Least | Function::Greatest => {
                let other = self.pop()?;
                let is_less = other.compare(acc, kind).is_lt();
                if is_less == (function == Function::Least) { other } else { acc }
            }
            Function::Random => {
                let repeats = acc == Cell(0) && instruction.target == 1;
                kind.fit(self.random(acc.float(kind), u32::from(!repeats))?)?
            }
            Function::RandomUpTo => {
                let most = acc.float(kind).floor();
                let fraction = self.random(0.0, 1)?;
                kind.fit(if most < 1.0 { fraction } else { (fraction * most).floor() + 1.0 })?
            }
            Function::Milliseconds => self.tick()?,
            Function::Byte => Cell(byte(acc)?.into()),
            Function::Raise => return self.raise(acc, after),
            Function::Resume => return self.resume(),
            _ if function as u8 <= Function::Overwrite as u8 => {
                self.string_function(function, instruction)?
            }
            _ if function as u8 <= Function::InputField as u8 => {
                self.console_function(function, instruction)?
            }
            _ => self.memory_function(function, instruction)?,
        };
        Ok(after)
    }

    /// Advances the random generator by `steps`, and returns a fraction. A negative `seed` restarts
    /// it.
    fn random(&mut self, seed: f64, steps: u32) -> Result<f64, Stop> {
        let mut state = self.read(SEED)?.low().wrapping_add(FIRST_SEED);
        if seed < 0.0 {
            state = (seed as f32).to_bits() | PERIOD >> 1;
        }
        for _ in 0..steps {
            state = state.wrapping_mul(MULTIPLIER).wrapping_add(INCREMENT) % PERIOD;
        }
        self.write(SEED, Cell::pair(state.wrapping_sub(FIRST_SEED), 0))?;
        Ok(f64::from(state % PERIOD) / f64::from(PERIOD))
    }

    fn tick(&mut self) -> Result<Cell, Stop> {
        let now = calculate(Op::Add, Kind::Int64, self.read(CLOCK)?, Cell::from_integer(TICK))?;
        self.write(CLOCK, now)?;
        Ok(now)
    }
}

#[cfg(test)]
mod tests {
    use super::Function;

    #[test]
    fn each_function_has_its_own_number() {
        for function in Function::ALL {
            assert_eq!(Function::from_number(function as u8), Some(function));
        }
        assert_eq!(Function::ALL.last(), Some(&Function::Clear));
    }
}
