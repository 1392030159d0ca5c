//! Arithmetic and its flags.

use super::registers::Registers;
use crate::cpu::domain::{Bit, Concrete, Domain, Int, Value};

impl<D: Domain> Registers<D> {
    /// Sets N and Z from a result, and passes it on.
    #[inline(always)]
    pub fn flagged(&mut self, result: D::U8) -> D::U8 {
        self.zero_source = result;
        self.sign_source = result;
        result
    }

    #[inline(always)]
    pub fn compare(&mut self, register: D::U8, operand: D::U8) {
        self.carry = !register.is_below(operand);
        self.flagged(register.wrapping_sub(operand));
    }

    #[inline(always)]
    pub fn bit(&mut self, operand: D::U8) {
        self.tested(operand);
        self.overflow = operand.bit(6);
        self.sign_source = operand;
    }

    /// Sets Z as BIT does, and passes the operand on.
    #[inline(always)]
    pub fn tested(&mut self, operand: D::U8) -> D::U8 {
        self.zero_source = self.a & operand;
        operand
    }

    /// Shifts `value` left, with `incoming` as the new bit 0.
    #[inline(always)]
    pub fn shift_left(&mut self, value: D::U8, incoming: D::Bit) -> D::U8 {
        self.carry = value.sign();
        self.flagged(value << 1 | incoming.u8())
    }

    /// Shifts `value` right, with `incoming` as the new bit 7.
    #[inline(always)]
    pub fn shift_right(&mut self, value: D::U8, incoming: D::Bit) -> D::U8 {
        self.carry = value.bit(0);
        self.flagged(value >> 1 | incoming.u8() << 7)
    }

    #[inline(always)]
    fn add_binary(&mut self, operand: D::U8) {
        let sum = self.a.u32().wrapping_add(operand.u32()).wrapping_add(self.carry.u32());
        self.carry = sum.bit(8);
        self.overflow = overflows::<D>(self.a, operand, sum.u8());
        self.a = self.flagged(sum.u8());
    }

    /// ADC. In decimal mode Z comes from the binary sum, and N and V from the sum with only its low
    /// digit adjusted. The 65C02 takes N and Z from the result.
    #[inline(always)]
    pub fn adc<const CMOS: bool>(&mut self, operand: D::U8) {
        let a = self.a;
        let carry = self.carry.u8();
        self.add_binary(operand);
        if self.decimal.rarely_holds() {
            let [a, operand, carry] = [a.concrete(), operand.concrete(), carry.concrete()];
            let low = (a & 0x0F) + (operand & 0x0F) + carry;
            let low = if low > 9 { (low + 6) & 0x0F | 0x10 } else { low };
            let sum = u16::from(a & 0xF0) + u16::from(operand & 0xF0) + u16::from(low);
            let carries = sum >= 0xA0;
            self.sign_source = (sum as u8).into();
            self.overflow = overflows::<Concrete>(a, operand, sum as u8).into();
            self.carry = carries.into();
            self.a = (if carries { sum + 0x60 } else { sum } as u8).into();
            if CMOS {
                self.flagged(self.a);
            }
        }
    }

    /// SBC. In decimal mode the flags come from the binary difference, but the 65C02 takes N and Z
    /// from the result.
    #[inline(always)]
    pub fn sbc<const CMOS: bool>(&mut self, operand: D::U8) {
        let a = self.a;
        let borrow = (!self.carry).u8();
        self.add_binary(!operand);
        if self.decimal.rarely_holds() {
            let a = i16::from(a.concrete());
            let operand = i16::from(operand.concrete());
            let low = (a & 0x0F) - (operand & 0x0F) - i16::from(borrow.concrete());
            if CMOS {
                let correction = 0x60 * (!self.carry).u8().concrete() + 6 * u8::from(low < 0);
                self.a = self.flagged(self.a.wrapping_sub(correction));
                return;
            }
            let low = if low < 0 { ((low - 6) & 0x0F) - 0x10 } else { low };
            let difference = (a & 0xF0) - (operand & 0xF0) + low;
            self.a = (if difference < 0 { difference - 0x60 } else { difference } as u8).into();
        }
    }
}

/// Whether two numbers of one sign gave a sum of the other.
#[inline(always)]
fn overflows<D: Domain>(a: D::U8, b: D::U8, sum: D::U8) -> D::Bit {
    ((a ^ sum) & (b ^ sum)).sign()
}
