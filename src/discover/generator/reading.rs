//! Ways to read the moves that a program finds: at an instruction, or from a list.

use super::super::memory::{Variable, View};
use super::entries::Point;
use crate::chess::{Move, Square};
use crate::image::Address;

/// The placeholder for a move with a square that is off the board.
pub const NOWHERE: Move = Move::new(Square::A1, Square::A1);

/// A byte that can be read while the program is paused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// The low byte of a variable.
    Direct(Variable),
    /// The byte at this offset from where a variable points.
    Indirect(Variable, i32),
    /// The byte at this offset from where a pair of 8-bit registers points, the low one first.
    Paired([Variable; 2], i32),
    /// The byte at this offset in a list's entry.
    Listed(i32),
    /// A bit field of the 16-bit word at this offset in a list's entry: `word >> shift & mask`.
    Packed { offset: i32, shift: u8, mask: u8 },
}

impl Operand {
    #[inline]
    pub fn get(self, view: &View<'_>, entry: u32) -> u8 {
        match self {
            Self::Direct(variable) => view.get(variable) as u8,
            Self::Indirect(base, offset) => view.byte(view.get(base).wrapping_add_signed(offset)),
            Self::Paired([low, high], offset) => {
                view.byte((view.get(low) + 256 * view.get(high)).wrapping_add_signed(offset))
            }
            Self::Listed(offset) => view.byte(entry.wrapping_add_signed(offset)),
            Self::Packed { offset, shift, mask } => {
                let word = Variable::Memory { at: entry.wrapping_add_signed(offset), width: 2 };
                (view.get(word) >> shift) as u8 & mask
            }
        }
    }

    /// The offset of this operand in a list's entry, if it lies in one.
    pub fn offset_in_entry(self) -> Option<i32> {
        match self {
            Self::Listed(offset) | Self::Packed { offset, .. } => Some(offset),
            _ => None,
        }
    }

    /// Whether two operands are addressed through the same pointer, like fields of one struct.
    pub fn shares_pointer_with(self, other: Self) -> bool {
        matches!((self, other), (Self::Indirect(a, _), Self::Indirect(b, _)) if a == b)
    }

    /// The operand `distance` bytes after this one, if this one is in memory.
    pub fn beside(self, distance: i32) -> Option<Self> {
        Some(match self {
            Self::Direct(Variable::Register(_)) => return None,
            Self::Direct(Variable::Memory { at, .. }) => {
                Self::Direct(Variable::byte(at.checked_add_signed(distance)?))
            }
            Self::Indirect(base, offset) => Self::Indirect(base, offset + distance),
            Self::Paired(pair, offset) => Self::Paired(pair, offset + distance),
            Self::Listed(offset) => Self::Listed(offset + distance),
            Self::Packed { offset, shift, mask } => {
                Self::Packed { offset: offset + distance, shift, mask }
            }
        })
    }
}

/// How an operand's value encodes a square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coding {
    /// The operand is the square's number plus this bias, modulo 256.
    Number(u8),
    /// These bits of the operand are the square's number, and the others are flags.
    Bits(u8),
    /// The operand is an index into the piece list with this address and stride.
    Slot { at: u32, stride: u32 },
    /// The operand is the file, and `rank` is the rank. Each counts up or down from its `first`
    /// value.
    Coordinates { rank: Operand, first: [u8; 2], step: [i8; 2] },
}

/// How to read one of a move's two squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub operand: Operand,
    pub coding: Coding,
}

impl Field {
    /// Reads the square. `squares` maps each square number to its square.
    pub fn get(
        self,
        view: &View<'_>,
        entry: u32,
        squares: &[Option<Square>; 256],
    ) -> Option<Square> {
        let value = self.operand.get(view, entry);
        match self.coding {
            Coding::Number(bias) => squares[usize::from(value.wrapping_sub(bias))],
            Coding::Bits(mask) => squares[usize::from(value & mask)],
            Coding::Slot { at, stride } => {
                squares[usize::from(view.byte(at + u32::from(value) * stride))]
            }
            Coding::Coordinates { rank, first, step } => {
                let count = |value: u8, axis: usize| {
                    value.wrapping_sub(first[axis]).wrapping_mul(step[axis] as u8)
                };
                Square::new(count(value, 0), count(rank.get(view, entry), 1))
            }
        }
    }
}

/// How a move list's length is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// The length is `(variable - zero) / unit`.
    Counted { variable: Variable, zero: u32, unit: u32 },
    /// The list is pushed on a move stack, whose top is `variable`. It begins at its usual address
    /// when that holds `zero` at the generator's entry, and each move adds `unit`.
    Stacked { variable: Variable, zero: u32, unit: u32 },
    /// The list ends at the first entry whose first byte is this terminator.
    Until(u8),
}

/// Where moves are read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// One move is read each time the instruction at `at` is about to run with the stack pointer at
    /// or above `floor`.
    Hook { at: Address, floor: u32 },
    /// A list in memory, read when the run is over.
    List { at: u32, size: u32, length: Length },
}

/// One way to read generated moves out of a program: where, and how to decode their squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reading {
    pub source: Source,
    pub from: Field,
    pub to: Field,
    /// The operand and bit mask of a move's promotion field, which is 0 for other moves.
    pub promotion: Option<(Operand, u8)>,
    /// The point at which the run is over. `None` means when the program returns or waits.
    pub stop: Option<Point>,
}

/// A move as it was read, with the raw value of its promotion field.
pub type Found = (Move, u8);

impl Reading {
    /// Whether the moves are read from a list, and not at an instruction.
    pub fn is_list(&self) -> bool {
        matches!(self.source, Source::List { .. })
    }

    /// The instruction at which the moves are read, unless they are read from a list.
    pub fn hook(&self) -> Option<Address> {
        if let Source::Hook { at, .. } = self.source { Some(at) } else { None }
    }

    /// Reads the current move. For a list, `entry` is the address of its entry.
    pub fn get(&self, view: &View<'_>, entry: u32, squares: &[Option<Square>; 256]) -> Found {
        let ends = self.from.get(view, entry, squares).zip(self.to.get(view, entry, squares));
        let promotion = self.promotion.map_or(0, |(operand, mask)| operand.get(view, entry) & mask);
        (ends.map_or(NOWHERE, |(from, to)| Move::new(from, to)), promotion)
    }

    /// This reading for a run that begins at `view`. A stacked list lies where the top of its stack
    /// is now.
    pub fn rebased(mut self, view: &View<'_>) -> Self {
        if let Source::List { at, size, length: Length::Stacked { variable, zero, unit } } =
            &mut self.source
        {
            let top = view.get(*variable);
            let entries = top.wrapping_sub(*zero).cast_signed() / unit.cast_signed();
            *at = at.wrapping_add(entries.cast_unsigned().wrapping_mul(*size));
            *zero = top;
        }
        self
    }

    /// All the moves in the list; empty if this reading has no list.
    pub fn listed(&self, view: &View<'_>, squares: &[Option<Square>; 256]) -> Vec<Found> {
        let Source::List { at, size, length } = self.source else { return Vec::new() };
        let entries = (0..256).map(|index| at.wrapping_add(index * size));
        let count = match length {
            Length::Counted { variable, zero, unit } | Length::Stacked { variable, zero, unit } => {
                (view.get(variable).wrapping_sub(zero) / unit) as usize
            }
            Length::Until(end) => entries.clone().take_while(|&at| view.byte(at) != end).count(),
        };
        entries.take(count).map(|entry| self.get(view, entry, squares)).collect()
    }
}
