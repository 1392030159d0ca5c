//! The status register, and the arithmetic that sets it.
//!
//! Flags are evaluated lazily, since few are ever read. An operation stores three numbers, and a
//! branch works out the one flag that it needs from them.

use crate::cpu::domain::{Concrete, Domain, Int, Slots, Value, Word};

/// The bit of [`Flags::carries`] that holds the H flag.
const HALF_CARRY: u32 = 4;
/// The bit of `Flags::carries` that holds the C flag.
const CARRY: u32 = 8;

/// The I bit of SREG.
const INTERRUPT_ENABLE: u8 = 0x80;

/// The status register SREG, in a lazily evaluated form.
#[derive(Clone, Copy, Debug)]
pub struct Flags<D: Domain = Concrete> {
    /// The carry into each bit of the last sum.
    carries: D::U32,
    /// The last result as it would be with no overflow. N is bit 7, V is set if bit 8 differs
    /// from it, and S is the sign.
    exact: D::U32,
    /// The last result: the Z flag is set if this is 0.
    result: D::U8,
    /// The T flag, used by BLD and BST.
    pub t: D::Bit,
    /// The global interrupt enable.
    pub i: D::Bit,
}

impl<D: Domain> Slots<D> for Flags<D> {
    #[inline]
    fn visit_slots(&mut self, visit: &mut impl FnMut(D::U32, u32) -> D::U32) {
        self.carries.visit(visit);
        self.exact.visit(visit);
        self.result.visit(visit);
        self.t.visit(visit);
        self.i.visit(visit);
    }
}

impl<D: Domain> Flags<D> {
    /// The flags in a value of SREG.
    pub fn from_byte(sreg: D::U8) -> Self {
        let [c, z, n, v, s, h, t, i] = std::array::from_fn(|bit| sreg.bit(bit as u32));
        Self {
            carries: c.u32() << CARRY | h.u32() << HALF_CARRY,
            exact: s.u32() << 31 | (n ^ v).u32() << 8 | n.u32() << 7,
            result: (!z).u8(),
            t,
            i,
        }
    }

    /// The value of SREG.
    pub fn to_byte(self) -> D::U8 {
        let flags = [self.c(), self.z(), self.n(), self.v(), self.s(), self.h(), self.t, self.i];
        (0..).zip(flags).fold(D::U8::default(), |sreg, (bit, flag)| sreg | flag.u8() << bit)
    }

    /// BSET and BCLR, for the one flag in `mask`.
    #[inline(always)]
    pub fn set(&mut self, mask: u8, is_set: bool) {
        match mask {
            INTERRUPT_ENABLE => self.i = is_set.into(),
            _ if is_set => *self = Self::from_byte(self.to_byte() | mask),
            _ => *self = Self::from_byte(self.to_byte() & !mask),
        }
    }

    /// Carry.
    #[inline(always)]
    pub fn c(&self) -> D::Bit {
        self.carries.bit(CARRY)
    }

    /// Zero.
    #[inline(always)]
    pub fn z(&self) -> D::Bit {
        self.result.is_zero()
    }

    /// Negative.
    #[inline(always)]
    pub fn n(&self) -> D::Bit {
        self.exact.bit(7)
    }

    /// Two's complement overflow.
    #[inline(always)]
    pub fn v(&self) -> D::Bit {
        self.n() ^ self.exact.bit(8)
    }

    /// The true sign, N xor V.
    #[inline(always)]
    pub fn s(&self) -> D::Bit {
        self.exact.sign()
    }

    /// Half carry.
    #[inline(always)]
    pub fn h(&self) -> D::Bit {
        self.carries.bit(HALF_CARRY)
    }

    #[inline(always)]
    fn set_c(&mut self, carry: D::Bit) {
        self.carries = self.carries & (1u32 << HALF_CARRY) | carry.u32() << CARRY;
    }

    /// Sets Z, N, V and S for a result and its exact signed value, and passes the result on.
    #[inline(always)]
    fn of(&mut self, result: D::U8, exact: D::U32) -> D::U8 {
        self.exact = exact;
        self.result = result;
        result
    }

    /// Sets the flags for the result of AND, OR or EOR, and returns that result.
    #[inline(always)]
    pub fn logic(&mut self, result: D::U8) -> D::U8 {
        self.of(result, result.signed())
    }

    /// ADD and ADC.
    #[inline(always)]
    pub fn add(&mut self, a: D::U8, b: D::U8, carry: D::Bit) -> D::U8 {
        let sum = a.u32().wrapping_add(b.u32()).wrapping_add(carry.u32());
        self.carries = sum ^ (a ^ b).u32();
        self.of(sum.u8(), a.signed().wrapping_add(b.signed()).wrapping_add(carry.u32()))
    }

    #[inline(always)]
    fn subtract(&mut self, a: D::U8, b: D::U8, borrow: D::Bit) -> D::U8 {
        let difference = a.u32().wrapping_sub(b.u32()).wrapping_sub(borrow.u32());
        self.carries = difference ^ (a ^ b).u32();
        self.of(difference.u8(), a.signed().wrapping_sub(b.signed()).wrapping_sub(borrow.u32()))
    }

    /// SUB, CP and NEG.
    #[inline(always)]
    pub fn sub(&mut self, a: D::U8, b: D::U8) -> D::U8 {
        self.subtract(a, b, false.into())
    }

    /// SBC and CPC. They can clear Z but not set it, so that Z describes a whole multi-byte result.
    #[inline(always)]
    pub fn sbc(&mut self, a: D::U8, b: D::U8) -> D::U8 {
        let lower_bytes = self.result;
        let result = self.subtract(a, b, self.c());
        self.result = result | lower_bytes;
        result
    }

    /// Performs INC or DEC, which leave C and H unchanged.
    #[inline(always)]
    pub fn count(&mut self, a: D::U8, by: i32) -> D::U8 {
        self.of(a.wrapping_add(by as u8), a.signed().wrapping_add(by.cast_unsigned()))
    }

    /// Performs COM, the one's complement.
    #[inline(always)]
    pub fn com(&mut self, a: D::U8) -> D::U8 {
        self.set_c(true.into());
        self.logic(!a)
    }

    /// LSR, ROR and ASR, which differ in the bit that they shift in at the top.
    #[inline(always)]
    pub fn shift_right(&mut self, a: D::U8, top: D::Bit) -> D::U8 {
        self.set_c(a.bit(0));
        let result = a >> 1 | top.u8() << 7;
        // V is N xor C, so S is C.
        self.of(result, result.u32().wrapping_sub(a.bit(0).u32() << 8))
    }

    /// ADIW, and SBIW with a negative addend.
    #[inline(always)]
    pub fn add_word(&mut self, a: D::U16, addend: u32) -> D::U16 {
        let sum = a.u32().wrapping_add(addend);
        self.set_c(sum.bit(16));
        self.exact = a.signed().wrapping_add(addend).shift_right_signed(8);
        self.result = sum.u8() | sum.high();
        sum.u16()
    }

    /// The multiplications, with their factors extended. The fractional ones shift by 1.
    #[inline(always)]
    pub fn multiply(&mut self, a: D::U32, b: D::U32, shift: u32) -> D::U16 {
        let product = a.wrapping_mul(b);
        self.set_c(product.bit(15));
        let result = (product << shift).u16();
        self.result = result.u8() | result.high();
        result
    }
}
