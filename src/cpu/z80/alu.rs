//! Arithmetic and its flags. `INTEL` picks the 8080's where they differ from the Z80's.

use super::flags::{CARRY, COPIED, HALF, PARITY, SIGN, SUBTRACT, ZERO, as_8080_flags};
use super::registers::Registers;
use crate::cpu::domain::{Bit, Domain, Int, Value};

/// `mask`, which must be a single bit, if `is_set`, and else 0.
#[inline(always)]
pub fn flag<D: Domain>(mask: u8, is_set: D::Bit) -> D::U8 {
    is_set.u8() << mask.trailing_zeros()
}

/// Sign, zero and the copied bits of a result.
#[inline(always)]
pub fn sign_and_zero<D: Domain>(result: D::U8) -> D::U8 {
    result & (SIGN | COPIED) | flag::<D>(ZERO, result.is_zero())
}

/// Sign, zero, parity and the copied bits of a result.
#[inline(always)]
pub fn logical<D: Domain>(result: D::U8) -> D::U8 {
    sign_and_zero::<D>(result) | flag::<D>(PARITY, result.has_even_parity())
}

/// All flags except carry, after `a` plus or minus `b`. `subtract` is [`SUBTRACT`] or 0.
#[inline(always)]
fn arithmetic<D: Domain, const INTEL: bool>(
    a: D::U8,
    b: D::U8,
    result: D::U8,
    subtract: u8,
) -> D::U8 {
    let addend = if subtract == 0 { b } else { !b };
    if INTEL {
        // The 8080 subtracts by adding the complement, and does not invert the half carry.
        return logical::<D>(result) | (a ^ addend ^ result) & HALF;
    }
    let overflow = ((a ^ result) & (addend ^ result)) >> 5 & PARITY;
    sign_and_zero::<D>(result) | (a ^ b ^ result) & HALF | overflow | subtract
}

/// RLC, RRC, RL, RR, SLA, SRA, SLL or SRL, by number: the result and the carry.
#[inline(always)]
fn shifted<D: Domain>(operation: u8, value: D::U8, carry: D::U8) -> (D::U8, D::U8) {
    let top = value >> 7;
    let bottom = value & 1;
    match operation {
        0 => (value << 1 | top, top),
        1 => (value >> 1 | bottom << 7, bottom),
        2 => (value << 1 | carry, top),
        3 => (value >> 1 | carry << 7, bottom),
        4 => (value << 1, top),
        5 => (value >> 1 | top << 7, bottom),
        6 => (value << 1 | 1, top),
        _ => (value >> 1, bottom),
    }
}

impl<D: Domain> Registers<D> {
    #[inline(always)]
    pub fn set_flags<const INTEL: bool>(&mut self, flags: D::U8) {
        if INTEL {
            self.f = as_8080_flags::<D>(flags);
        } else {
            self.f = flags;
            self.q = flags;
        }
    }

    /// Whether NZ, Z, NC, C, PO, PE, P or M holds, by number.
    #[inline(always)]
    pub fn holds(&self, condition: u8) -> bool {
        let mask = [ZERO, CARRY, PARITY, SIGN][usize::from(condition >> 1)];
        self.f.has(mask).holds() == (condition & 1 != 0)
    }

    /// ADD, ADC, SUB, SBC, AND, XOR, OR or CP, by number.
    #[inline(always)]
    pub fn accumulate<const INTEL: bool>(&mut self, operation: u8, operand: D::U8) {
        let a = self.a;
        let carry = (self.f & if matches!(operation, 1 | 3) { CARRY } else { 0 }).u32();
        let (result, flags) = match operation {
            0 | 1 => {
                let sum = a.u32().wrapping_add(operand.u32()).wrapping_add(carry);
                (sum.u8(), arithmetic::<D, INTEL>(a, operand, sum.u8(), 0) | sum.high())
            }
            4 if INTEL => (a & operand, logical::<D>(a & operand) | (a | operand) << 1 & HALF),
            4 => (a & operand, logical::<D>(a & operand) | HALF),
            5 => (a ^ operand, logical::<D>(a ^ operand)),
            6 => (a | operand, logical::<D>(a | operand)),
            _ => {
                let taken = operand.u32().wrapping_add(carry);
                let rest = a.u32().wrapping_sub(taken).u8();
                let borrow = a.u32().is_below(taken).u8();
                let flags = arithmetic::<D, INTEL>(a, operand, rest, SUBTRACT) | borrow;
                if operation == 7 { (a, flags & !COPIED | operand & COPIED) } else { (rest, flags) }
            }
        };
        self.a = result;
        self.set_flags::<INTEL>(flags);
    }

    /// `inc`, or `dec` if `subtract` is [`SUBTRACT`].
    #[inline(always)]
    pub fn count<const INTEL: bool>(&mut self, value: D::U8, subtract: u8) -> D::U8 {
        let result = if subtract == 0 { value.wrapping_add(1) } else { value.wrapping_sub(1) };
        let flags = arithmetic::<D, INTEL>(value, 1.into(), result, subtract);
        self.set_flags::<INTEL>(flags | self.f & CARRY);
        result
    }

    /// RLCA, RRCA, RLA, RRA, DAA, CPL, SCF or CCF, by number. `q` is what the last instruction
    /// left in [`Registers::q`].
    #[inline(always)]
    pub fn adjust<const INTEL: bool>(&mut self, operation: u8, q: D::U8) {
        let a = self.a;
        let f = self.f;
        let (result, carry, half_and_subtract) = match operation {
            0..=3 => {
                let (result, carry) = shifted::<D>(operation, a, f & CARRY);
                (result, carry, 0.into())
            }
            4 => return self.decimal_adjust::<INTEL>(),
            5 => (!a, f & CARRY, (HALF | SUBTRACT).into()),
            6 => (a, CARRY.into(), 0.into()),
            _ => (a, !f & CARRY, flag::<D>(HALF, f.has(CARRY))),
        };
        let copied = if operation < 6 { result } else { (q ^ f) | a } & COPIED;
        let others = if INTEL { f & HALF } else { copied | half_and_subtract };
        self.a = result;
        self.set_flags::<INTEL>(f & (SIGN | ZERO | PARITY) | others | carry);
    }

    fn decimal_adjust<const INTEL: bool>(&mut self) {
        let a = self.a;
        let f = self.f;
        let low_carries = f.has(HALF) | !(a & 0x0F).is_below(10);
        let carries = f.has(CARRY) | !a.is_below(0x9A);
        let six_if = |bit: D::Bit| bit.select(D::U8::from(6), D::U8::from(0));
        let correction = six_if(carries) << 4 | six_if(low_carries);
        let subtract = f & if INTEL { 0 } else { SUBTRACT };
        self.a = subtract.is_zero().select(a.wrapping_add(correction), a.wrapping_sub(correction));
        let half = (a ^ self.a) & HALF;
        self.set_flags::<INTEL>(logical::<D>(self.a) | half | subtract | carries.u8());
    }

    /// `add hl,rr`, which leaves sign, zero and parity alone.
    #[inline(always)]
    pub fn add_words<const INTEL: bool>(&mut self, a: D::U16, b: D::U16) -> D::U16 {
        let sum = a.u32().wrapping_add(b.u32());
        let half = if INTEL { self.f } else { (a ^ b ^ sum.u16()).high() } & HALF;
        let kept = self.f & (SIGN | ZERO | PARITY);
        self.wz = a.wrapping_add(1);
        self.set_flags::<INTEL>(kept | sum.high() & COPIED | half | sum.bit(16).u8());
        sum.u16()
    }

    /// `adc hl,rr`, or `sbc hl,rr` if `subtract` is [`SUBTRACT`].
    #[inline(always)]
    pub fn add_words_with_carry(&mut self, a: D::U16, b: D::U16, subtract: u8) -> D::U16 {
        let change = b.u32().wrapping_add((self.f & CARRY).u32());
        let wide = match subtract {
            0 => a.u32().wrapping_add(change),
            _ => a.u32().wrapping_sub(change),
        };
        let result = wide.u16();
        let flags = arithmetic::<D, false>(a.high(), b.high(), result.high(), subtract) & !ZERO;
        self.wz = a.wrapping_add(1);
        self.set_flags::<false>(flags | flag::<D>(ZERO, result.is_zero()) | wide.bit(16).u8());
        result
    }

    /// One of the shifts that follow CB, by number.
    #[inline(always)]
    pub fn shift(&mut self, operation: u8, value: D::U8) -> D::U8 {
        let (result, carry) = shifted::<D>(operation, value, self.f & CARRY);
        self.set_flags::<false>(logical::<D>(result) | carry);
        result
    }

    /// `bit`. The undocumented flags 3 and 5 are copied from `shown`.
    #[inline(always)]
    pub fn test_bit(&mut self, number: u8, value: D::U8, shown: D::U8) {
        let flags = logical::<D>(value & (1u8 << number)) & !COPIED | shown & COPIED;
        self.set_flags::<false>(flags | HALF | self.f & CARRY);
    }
}
