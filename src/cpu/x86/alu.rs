//! Arithmetic and logic: operands and flags in, result and flags out.

use super::flags::{AF, CF, OF, Status};
use super::registers::Width;
use super::state::Chip;

/// An operation on a destination and a source. The last four ignore the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alu {
    Add,
    Or,
    Adc,
    Sbb,
    And,
    Sub,
    Xor,
    Cmp,
    Test,
    Inc,
    Dec,
    Neg,
    Not,
}

impl Alu {
    /// Each operation at the index of its discriminant.
    pub const ALL: [Self; 13] = {
        use Alu::{Adc, Add, And, Cmp, Dec, Inc, Neg, Not, Or, Sbb, Sub, Test, Xor};
        [Add, Or, Adc, Sbb, And, Sub, Xor, Cmp, Test, Inc, Dec, Neg, Not]
    };

    /// Whether the result goes to the destination.
    #[inline(always)]
    pub const fn stores(self) -> bool {
        !matches!(self, Self::Cmp | Self::Test)
    }

    /// The result, of which only `width` bits count, and the new flags.
    #[inline(always)]
    pub fn apply(self, width: Width, a: u16, b: u16, status: Status) -> (u16, Status) {
        let carry = u32::from(status.has(CF));
        let keep_carry = |(result, status): (u16, Status)| (result, status.with(CF, carry));
        match self {
            Self::Add => add(width, a, b, 0),
            Self::Adc => add(width, a, b, carry),
            Self::Sub | Self::Cmp => subtract(width, a, b, 0),
            Self::Sbb => subtract(width, a, b, carry),
            Self::And | Self::Test => logic(width, a & b),
            Self::Or => logic(width, a | b),
            Self::Xor => logic(width, a ^ b),
            Self::Inc => keep_carry(add(width, a, 1, 0)),
            Self::Dec => keep_carry(subtract(width, a, 1, 0)),
            Self::Neg => subtract(width, 0, a, 0),
            Self::Not => (!a, status),
        }
    }
}

#[inline(always)]
fn add(width: Width, a: u16, b: u16, carry: u32) -> (u16, Status) {
    let sum = u32::from(a).wrapping_add(b.into()).wrapping_add(carry);
    (sum as u16, Status::of_arithmetic(width, a, b, sum))
}

#[inline(always)]
fn subtract(width: Width, a: u16, b: u16, borrow: u32) -> (u16, Status) {
    let difference = u32::from(a).wrapping_sub(b.into()).wrapping_sub(borrow);
    (difference as u16, Status::of_arithmetic(width, a, b, difference))
}

#[inline(always)]
fn logic(width: Width, result: u16) -> (u16, Status) {
    (result, Status::of_logic(width, result))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    Rol,
    Ror,
    Rcl,
    Rcr,
    Shl,
    Shr,
    Sar,
}

impl Shift {
    /// Each shift at the index of its discriminant.
    pub const ALL: [Self; 7] =
        [Self::Rol, Self::Ror, Self::Rcl, Self::Rcr, Self::Shl, Self::Shr, Self::Sar];

    /// Shifts `value` by one bit. The chip performs a longer shift by repeating this step.
    #[inline(always)]
    pub fn once(self, width: Width, value: u16, status: Status) -> (u16, Status) {
        let sign = width.sign_bit();
        let top = value & sign != 0;
        let bottom = value & 1 != 0;
        let carry = status.has(CF);
        let left = |fill: bool| ((value << 1 | u16::from(fill)) & width.mask(), top);
        let right = |fill: bool| (value >> 1 | if fill { sign } else { 0 }, bottom);
        let (result, carry) = match self {
            Self::Rol => left(top),
            Self::Ror => right(bottom),
            Self::Rcl => left(carry),
            Self::Rcr => right(carry),
            Self::Shl => left(false),
            Self::Shr => right(false),
            Self::Sar => right(top),
        };
        let status = match self {
            Self::Shl | Self::Shr | Self::Sar => Status::of_logic(width, result),
            Self::Rol | Self::Ror | Self::Rcl | Self::Rcr => status,
        };
        (result, status.with(CF, carry).with(OF, (value ^ result) & sign))
    }
}

/// DAA with [`Alu::Add`], DAS with [`Alu::Sub`]: the new AL and flags.
pub fn decimal_adjust(chip: Chip, direction: Alu, al: u16, status: Status) -> (u16, Status) {
    let low = al & 0xF > 9 || status.has(AF);
    // The data book's limit is 99h whatever AF is, but a real 8086 uses 9Fh if AF is set.
    let high =
        al > if status.has(AF) && chip != Chip::I386 { 0x9F } else { 0x99 } || status.has(CF);
    let correction = 0x06 * u16::from(low) + 0x60 * u16::from(high);
    let borrows = chip == Chip::I386 && direction == Alu::Sub && low && al < 6;
    let (al, status) = direction.apply(Width::Byte, al, correction, status);
    (al, status.with(AF, low).with(CF, high || borrows))
}

/// AAA with [`Alu::Add`], AAS with [`Alu::Sub`]: the new AX and flags.
pub fn ascii_adjust(chip: Chip, direction: Alu, ax: u16, status: Status) -> (u16, Status) {
    let carry = u16::from(ax & 0xF > 9 || status.has(AF));
    let (al, status) = direction.apply(Width::Byte, ax & 0xFF, 6 * carry, status);
    // On the 386, the adjustment of AL can carry into AH.
    let extra = u16::from(chip == Chip::I386 && status.has(CF));
    let (ah, _) = direction.apply(Width::Byte, ax >> 8, carry + extra, status);
    (ah << 8 | al & 0xF, status.with(AF, carry).with(CF, carry))
}
