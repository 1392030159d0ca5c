//! Numbers, and arithmetic in each of BASIC's types.

use std::cmp::Ordering;

use super::{Limitation, Op, RuntimeError};
use crate::cpu::Stop;

/// A number in a register or in memory.
///
/// A whole number that fits in 32 bits is stored in the low half, with 0 in the high half, whatever
/// its type. So manifests and `discover` can read and write it as a plain integer. Any other float
/// is stored as an IEEE double. Any other 64-bit integer is its signed low half plus its high half
/// times 2^32. Each number has one form, so equal numbers of one type have equal cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cell(pub u64);

/// A number type. Each is more precise than those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    #[default]
    Int16,
    Int32,
    Int64,
    /// A float with a mantissa of 24 bits.
    Single,
    /// The 6502 interpreters' float, with a mantissa of 32 bits.
    Float40,
    Double,
}

/// A set of ways to round a fraction. A set has several when the dialect is uncertain, and they
/// must then give the same result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rounding(pub u8);

impl Rounding {
    pub const DOWN: Self = Self(1);
    pub const HALF_AWAY: Self = Self(2);
    pub const HALF_EVEN: Self = Self(4);

    fn apply(self, value: f64) -> Result<f64, Stop> {
        let all = [
            (Self::DOWN, value.floor()),
            (Self::HALF_AWAY, value.round()),
            (Self::HALF_EVEN, value.round_ties_even()),
        ];
        let mut results =
            all.into_iter().filter(|(way, _)| self.0 & way.0 != 0).map(|entry| entry.1);
        let first = results.next().unwrap_or(value);
        if results.any(|other| other != first) {
            return Err(Limitation::DoubtfulRounding.into());
        }
        Ok(first)
    }
}

impl Cell {
    #[inline(always)]
    pub fn small(value: i32) -> Self {
        Self(value.cast_unsigned().into())
    }

    /// A cell that packs two 32-bit numbers.
    #[inline(always)]
    pub fn pair(low: u32, high: u32) -> Self {
        Self(u64::from(high) << 32 | u64::from(low))
    }

    #[inline(always)]
    pub fn low(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    pub fn high(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// The cell's value, if it is an integer that fits in 32 bits.
    #[inline(always)]
    pub fn as_small(self) -> Option<i32> {
        if self.high() == 0 { Some(self.0 as i32) } else { None }
    }

    #[inline(always)]
    pub fn from_integer(value: i64) -> Self {
        let high = value.wrapping_sub(value as i32 as i64) >> 32;
        Self::pair(value as u32, high as u32)
    }

    /// The cell's value, read as an integer type.
    #[inline(always)]
    pub fn integer(self) -> i64 {
        (self.0 as i32 as i64).wrapping_add((self.high() as i64) << 32)
    }

    pub fn from_float(value: f64) -> Self {
        if f64::from(value as i32) == value || value.is_subnormal() {
            Self::small(value as i32)
        } else {
            Self(value.to_bits())
        }
    }

    /// The cell's value as a float, given that its type is `kind`.
    pub fn float(self, kind: Kind) -> f64 {
        if self.high() == 0 || kind == Kind::Int64 {
            self.integer() as f64
        } else {
            f64::from_bits(self.0)
        }
    }

    /// Compares two cells of type `kind`.
    #[inline(always)]
    pub fn compare(self, other: Self, kind: Kind) -> Ordering {
        if (self.0 | other.0) >> 32 == 0 {
            (self.0 as i32).cmp(&(other.0 as i32))
        } else if kind == Kind::Int64 {
            self.integer().cmp(&other.integer())
        } else {
            self.float(kind).total_cmp(&other.float(kind))
        }
    }
}

/// Microsoft's floats overflow at 2 to the 127th.
const LARGEST_SINGLE: f64 = 1.701_411_834_604_692_3e38;

impl Kind {
    pub(super) const ALL: [Self; 6] =
        [Self::Int16, Self::Int32, Self::Int64, Self::Single, Self::Float40, Self::Double];

    pub fn is_integer(self) -> bool {
        self <= Self::Int64
    }

    /// Whether a whole number is exact in this type, and fits in half a cell.
    #[inline(always)]
    fn holds(self, value: i64) -> bool {
        const BITS: [u32; 6] = [15, 31, 31, 24, 31, 31];
        let half = 1i64 << BITS[self as usize];
        (value.wrapping_add(half) as u64) < (half as u64) << 1
    }

    /// The largest number that Microsoft's interpreters hold in a float of this type.
    pub(super) fn machine_infinity(self) -> f64 {
        match self {
            Self::Double => LARGEST_SINGLE.next_down(),
            _ => (LARGEST_SINGLE as f32).next_down().into(),
        }
    }

    /// The nearest number of this type. For an integer type, `value` must be whole.
    pub fn fit(self, value: f64) -> Result<Cell, Stop> {
        let fitted = match self {
            Self::Int16 | Self::Int32 => self.holds(value as i64).then_some(value),
            Self::Int64 if value.abs() <= i64::MAX as f64 => {
                return Ok(Cell::from_integer(value as i64));
            }
            Self::Int64 => None,
            Self::Single => Some(f64::from(value as f32)).filter(|it| it.abs() < LARGEST_SINGLE),
            Self::Float40 if value.abs() >= LARGEST_SINGLE => None,
            Self::Float40 => {
                const DROPPED_BITS: u32 = f64::MANTISSA_DIGITS - 32;
                let rounded = value.to_bits().wrapping_add(1 << (DROPPED_BITS - 1));
                Some(f64::from_bits(rounded >> DROPPED_BITS << DROPPED_BITS))
            }
            Self::Double => value.is_finite().then_some(value),
        };
        if value.is_nan() {
            return Err(RuntimeError::IllegalCall.into());
        }
        fitted.map(Cell::from_float).ok_or(RuntimeError::Overflow.into())
    }
}

impl Op {
    /// The result of an arithmetic operator on floats of unlimited range.
    pub(super) fn on_floats(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            _ => left.powf(right),
        }
    }
}

/// Converts a number from one type to another.
#[inline(always)]
pub fn convert(value: Cell, from: Kind, to: Kind, rounding: Rounding) -> Result<Cell, Stop> {
    if value.high() == 0 && to.holds(value.0 as i32 as i64) {
        Ok(value)
    } else {
        convert_slowly(value, from, to, rounding)
    }
}

#[inline(never)]
fn convert_slowly(value: Cell, from: Kind, to: Kind, rounding: Rounding) -> Result<Cell, Stop> {
    if from == to {
        return Ok(value);
    }
    let value = value.float(from);
    to.fit(if to.is_integer() { rounding.apply(value)? } else { value })
}

/// `left op right`, where both are of one type and so is the result.
#[inline(always)]
pub fn calculate(op: Op, kind: Kind, left: Cell, right: Cell) -> Result<Cell, Stop> {
    if (left.0 | right.0) >> 32 == 0 {
        let a = left.0 as i32 as i64;
        let b = right.0 as i32 as i64;
        // A sentinel that no type can hold, which sends the calculation to the slow, general path.
        const OTHERWISE: i64 = i64::MIN;
        let result = match op {
            Op::Add => a.wrapping_add(b),
            Op::Subtract => a.wrapping_sub(b),
            Op::Multiply => a.wrapping_mul(b),
            Op::And => a & b,
            Op::Or => a | b,
            Op::Xor => a ^ b,
            _ => OTHERWISE,
        };
        if kind.holds(result) {
            return Ok(Cell::small(result as i32));
        }
    }
    calculate_slowly(op, kind, left, right)
}

#[inline(never)]
fn calculate_slowly(op: Op, kind: Kind, left: Cell, right: Cell) -> Result<Cell, Stop> {
    if matches!(op, Op::Divide | Op::Quotient | Op::Remainder) && right == Cell(0) {
        return Err(RuntimeError::DivisionByZero.into());
    }
    if !kind.is_integer() {
        let a = left.float(kind);
        let b = right.float(kind);
        if op == Op::Power && a == 0.0 && b < 0.0 {
            return Err(RuntimeError::DivisionByZero.into());
        }
        return kind.fit(op.on_floats(a, b));
    }
    let a = left.integer();
    let b = right.integer();
    // MMBasic's 64-bit integers wrap. The narrower types cannot overflow 64 bits.
    let result = match op {
        Op::Add => a.wrapping_add(b),
        Op::Subtract => a.wrapping_sub(b),
        Op::Multiply => a.wrapping_mul(b),
        Op::Divide | Op::Quotient => a.wrapping_div(b),
        Op::Remainder => a.wrapping_rem(b),
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Equivalent => !(a ^ b),
        Op::Implies => !a | b,
        Op::ShiftLeft => a.wrapping_shl(b as u32),
        Op::ShiftRight => a.cast_unsigned().wrapping_shr(b as u32).cast_signed(),
        _ if b < 0 => return Err(Limitation::NegativePower.into()),
        _ => a.wrapping_pow(b as u32),
    };
    if kind != Kind::Int64 && !kind.holds(result) {
        return Err(RuntimeError::Overflow.into());
    }
    Ok(Cell::from_integer(result))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{any, proptest};

    use super::{Cell, Kind};

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn a_small_number_has_one_form_in_every_type(value in any::<i32>()) {
            assert_eq!(Cell::from_integer(value.into()), Cell(value.cast_unsigned().into()));
            assert_eq!(Cell::from_float(value.into()), Cell(value.cast_unsigned().into()));
        }

        #[test]
        fn every_integer_and_float_reads_back(integer in any::<i64>(), float in -1e12..1e12) {
            assert_eq!(Cell::from_integer(integer).integer(), integer);
            assert_eq!(Cell::from_float(float).float(Kind::Double), float);
        }
    }
}
