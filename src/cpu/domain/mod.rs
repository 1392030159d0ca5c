//! The value types in which instruction semantics are written.
//!
//! A core states what each instruction does once, for any [`Domain`]. The interpreter runs that
//! code on [`Concrete`] values, which are Rust's own integers. The JIT runs the same code on
//! symbols, and so [lifts](super::lift) the instruction to expressions that it can compile.
//!
//! Such code may branch on a value with [`Bit::holds`]: the JIT then follows both ways. It may also
//! ask for a plain number with [`Int::concrete`], or for the bus with [`Memory::with_bus`]. The JIT
//! has neither, and leaves the instruction to the interpreter whenever it goes that way.

mod concrete;

use std::fmt::Debug;
use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

pub use self::concrete::Concrete;
use super::{Bus, Cost, Trap};
use crate::image::Address;

/// A kind of value that instructions can work on, with its memory.
pub trait Domain: Copy + Debug + Default + 'static {
    /// Whether the values are plain numbers.
    const IS_CONCRETE: bool;

    /// A flag, or the result of a comparison.
    type Bit: Bit<Self>;
    type U8: Int<Self, u8>;
    /// Sixteen bits.
    type U16: Int<Self, u16>;
    /// Thirty-two bits.
    type U32: Word<Self>;
    /// What instructions load from and store to.
    type Memory: Memory<Self>;

    /// The 16-bit number with these bytes.
    #[inline(always)]
    fn join(high: Self::U8, low: Self::U8) -> Self::U16 {
        high.u16() << 8 | low.u16()
    }
}

/// A value of at most 32 bits. A conversion extends with zeros, or drops the high bits.
pub trait Value<D: Domain>:
    Copy
    + Debug
    + Default
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
{
    /// The mask of the bits that this type holds.
    const MASK: u32;

    /// Truncates a 32-bit word to this type.
    fn from_u32(word: D::U32) -> Self;

    /// The value in 32 bits.
    fn u32(self) -> D::U32;

    /// The value in 16 bits.
    #[inline(always)]
    fn u16(self) -> D::U16 {
        D::U16::from_u32(self.u32())
    }

    /// The value in 8 bits.
    #[inline(always)]
    fn u8(self) -> D::U8 {
        D::U8::from_u32(self.u32())
    }

    /// Passes the value through `visit`, as one of a CPU's [`Slots`].
    fn visit(&mut self, visit: &mut impl FnMut(D::U32, u32) -> D::U32) {
        *self = Self::from_u32(visit(self.u32(), Self::MASK));
    }
}

pub trait Bit<D: Domain>: Value<D> + From<bool> {
    /// Whether the bit is set. The JIT compiles both cases.
    fn holds(self) -> bool;

    /// Whether the bit is set. The JIT compiles only the case in which it is clear.
    fn rarely_holds(self) -> bool;

    /// Returns `if_set` if the bit is set and `if_clear` otherwise, without a branch.
    fn select<V: Value<D>>(self, if_set: V, if_clear: V) -> V;
}

/// An unsigned integer as wide as `T`. Its arithmetic wraps.
pub trait Int<D: Domain, T>:
    Value<D>
    + From<T>
    + BitAnd<T, Output = Self>
    + BitOr<T, Output = Self>
    + BitXor<T, Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// The value as a plain number. If it is not constant, the JIT leaves the instruction to the
    /// interpreter.
    fn concrete(self) -> T;

    fn wrapping_add(self, other: impl Into<Self>) -> Self;

    fn wrapping_sub(self, other: impl Into<Self>) -> Self;

    /// Whether two numbers are equal.
    fn equals(self, other: impl Into<Self>) -> D::Bit;

    /// Unsigned comparison: whether `self` is less than `other`.
    fn is_below(self, other: impl Into<Self>) -> D::Bit;

    /// The value in 32 bits, extended with its sign.
    fn signed(self) -> D::U32;

    /// Whether the value has an even number of set bits.
    fn has_even_parity(self) -> D::Bit;

    #[inline(always)]
    fn is_zero(self) -> D::Bit {
        self.equals(Self::default())
    }

    /// Whether the value has any bit of `mask` set.
    #[inline(always)]
    fn has(self, mask: T) -> D::Bit {
        !(self & mask).is_zero()
    }

    /// The value's bit at position `number`.
    #[inline(always)]
    fn bit(self, number: u32) -> D::Bit {
        D::Bit::from_u32((self >> number).u32())
    }

    /// Whether the value's top bit is set.
    #[inline(always)]
    fn sign(self) -> D::Bit {
        self.bit(Self::MASK.ilog2())
    }

    /// Bits 8 to 15 of the value.
    #[inline(always)]
    fn high(self) -> D::U8 {
        (self.u32() >> 8).u8()
    }
}

/// What only 32-bit values can do. A shift uses the low five bits of its count.
pub trait Word<D: Domain>: Int<D, u32> {
    /// The low half of the product.
    fn wrapping_mul(self, other: Self) -> Self;

    /// Signed comparison: whether `self` is less than `other`.
    fn is_less(self, other: impl Into<Self>) -> D::Bit;

    fn shift_left(self, count: impl Into<Self>) -> Self;

    /// Shifts right, with zeros.
    fn shift_right(self, count: impl Into<Self>) -> Self;

    /// Shifts right, with copies of the sign.
    fn shift_right_signed(self, count: impl Into<Self>) -> Self;

    /// The number of leading zero bits.
    fn count_leading_zeros(self) -> Self;
}

/// The memory interface through which instruction semantics access the bus.
pub trait Memory<D: Domain> {
    /// Fetches a byte of the instruction on the fast path. `None` if the slow path is needed.
    fn fetch_fast(&mut self, at: Address) -> Option<D::U8>;

    /// Reads a byte in the first bank on the fast path. `None` if the slow path is needed.
    fn read_fast(&mut self, at: D::U32) -> Option<D::U8>;

    /// Writes a byte in the first bank on the fast path. `None` if the slow path is needed.
    fn write_fast(&mut self, at: D::U32, value: D::U8) -> Option<()>;

    /// Reads a 32-bit word, in any bank.
    fn read_word(&mut self, at: D::U32) -> Result<D::U32, Trap>;

    /// Writes a 32-bit word, in any bank.
    fn write_word(&mut self, at: D::U32, value: D::U32) -> Result<(), Trap>;

    /// Runs `work` on the real bus, for a slow access or port I/O. The JIT does not call `work`,
    /// and leaves the instruction to the interpreter.
    fn with_bus<T: Default, E>(
        &mut self,
        work: impl FnOnce(&mut Bus) -> Result<T, E>,
    ) -> Result<T, E>;

    /// Records that the stack now reaches down to this byte.
    fn stack_reaches(&mut self, lowest: D::U32);

    fn add_cycle_if(&mut self, cost: &mut Cost, condition: D::Bit);

    /// Tells the JIT that the instruction calls a routine, which should return to `back`.
    #[inline(always)]
    fn hint_call(&mut self, _back: D::U32) {}

    /// Tells the JIT that the instruction returns from a routine.
    #[inline(always)]
    fn hint_return(&mut self) {}
}

/// The registers and flags that compiled code can use. Each is kept in a slot of 32 bits.
pub trait Slots<D: Domain> {
    /// Replaces each register with the result of `visit` on it and its [`Value::MASK`], always in
    /// the same order. State that is not visited must be used only inside [`Memory::with_bus`].
    fn visit_slots(&mut self, visit: &mut impl FnMut(D::U32, u32) -> D::U32);
}
