//! Arithmetic, shifts and bit operations at any operand size.

use iced_x86::{Mnemonic, OpKind, Register};

use super::operands::{Execution, OperandLocation, OperandSize};
use crate::cpu::x86::alu::{Alu, Shift};
use crate::cpu::x86::execute::DIVIDE_ERROR;
use crate::cpu::x86::flags::{AF, CF, OF, PF, SF, Status, ZF};
use crate::cpu::{Stop, Trap};

/// The flags for a result: SF, ZF and PF follow it, and the others are clear.
fn status_of(size: OperandSize, result: u32) -> Status {
    let flag = |flag: u16, is_set: bool| if is_set { flag } else { 0 };
    let is_even = (result as u8).count_ones().is_multiple_of(2);
    let is_zero = result & size.mask() == 0;
    Status::from_bits(flag(SF, size.is_negative(result)) | flag(ZF, is_zero) | flag(PF, is_even))
}

impl Execution<'_> {
    /// The result of an operation, whose flags it sets.
    pub fn calculate(&mut self, alu: Alu, size: OperandSize, a: u32, b: u32) -> u32 {
        let old_carry = self.cpu.status.has(CF);
        let (a, b) = match alu {
            Alu::Inc | Alu::Dec => (a, 1),
            Alu::Neg => (0, a),
            _ => (a, b & size.mask()),
        };
        let logic = match alu {
            Alu::Not => return !a,
            Alu::And | Alu::Test => Some(a & b),
            Alu::Or => Some(a | b),
            Alu::Xor => Some(a ^ b),
            _ => None,
        };
        if let Some(result) = logic {
            self.cpu.status = status_of(size, result);
            return result;
        }
        let sign = if matches!(alu, Alu::Add | Alu::Adc | Alu::Inc) { 1 } else { -1 };
        let carry = i64::from(old_carry && matches!(alu, Alu::Adc | Alu::Sbb));
        let unsigned = i64::from(a) + sign * (i64::from(b) + carry);
        let signed = size.signed(a) + sign * (size.signed(b) + carry);
        let result = unsigned as u32 & size.mask();
        let keeps_carry = matches!(alu, Alu::Inc | Alu::Dec);
        self.cpu.status = status_of(size, result)
            .with(CF, if keeps_carry { old_carry } else { unsigned != i64::from(result) })
            .with(OF, signed != size.signed(result))
            .with(AF, (a ^ b ^ result) & 0x10);
        result
    }

    pub fn alu(&mut self, alu: Alu) -> Result<(), Trap> {
        let source = if self.parsed.op_count() > 1 { self.get(1)? } else { 0 };
        let result = self.calculate(alu, self.size(0), self.get(0)?, source);
        if alu.stores() { self.set(0, result) } else { Ok(()) }
    }

    /// Shifts the first operand by the last. SHLD and SHRD take the new bits from `filler`.
    pub fn shift(&mut self, shift: Shift, mut filler: Option<u32>) -> Result<(), Trap> {
        let size = self.size(0);
        let mut value = self.get(0)?;
        let sign = 1 << (size.bits() - 1);
        let is_left = matches!(shift, Shift::Rol | Shift::Rcl | Shift::Shl);
        for _ in 0..self.get(self.parsed.op_count() - 1)? % 32 {
            let old = value;
            let status = self.cpu.status;
            let outgoing = |value: u32| value & if is_left { sign } else { 1 } != 0;
            let moved = |value: u32, incoming: bool| match is_left {
                true => (value << 1 | u32::from(incoming)) & size.mask(),
                false => value >> 1 | if incoming { sign } else { 0 },
            };
            let incoming = match shift {
                Shift::Rol | Shift::Ror => outgoing(old),
                Shift::Rcl | Shift::Rcr => status.has(CF),
                Shift::Sar => old & sign != 0,
                Shift::Shl | Shift::Shr => filler.is_some_and(outgoing),
            };
            value = moved(old, incoming);
            filler = filler.map(|filler| moved(filler, false));
            let is_rotation = matches!(shift, Shift::Rol | Shift::Ror | Shift::Rcl | Shift::Rcr);
            let status = if is_rotation { status } else { status_of(size, value) };
            self.cpu.status = status.with(CF, outgoing(old)).with(OF, (old ^ value) & sign);
        }
        self.set(0, value)
    }

    /// The registers for the high and low halves of a product or dividend.
    fn pair(&self) -> [Register; 2] {
        match self.size(0) {
            OperandSize(1) => [Register::AH, Register::AL],
            size => [Register::DX, Register::AX].map(|word| size.register(word)),
        }
    }

    /// A value of the first operand's size, with its sign if the instruction is IMUL or IDIV.
    fn widen(&self, value: u32) -> i128 {
        let is_signed = matches!(self.parsed.mnemonic(), Mnemonic::Imul | Mnemonic::Idiv);
        let size = self.size(0);
        if is_signed { size.signed(value).into() } else { (value & size.mask()).into() }
    }

    pub fn multiply(&mut self) -> Result<(), Trap> {
        let [high, low] = self.pair();
        let count = self.parsed.op_count();
        let a = if count == 1 { self.cpu.named(low) } else { self.get(count - 2)? };
        let product = self.widen(a) * self.widen(self.get(count - 1)?);
        let overflows = product != self.widen(product as u32);
        self.cpu.status = self.cpu.status.with(CF, overflows).with(OF, overflows);
        if count > 1 {
            return self.set(0, product as u32);
        }
        self.cpu.set_named(low, product as u32);
        self.cpu.set_named(high, (product >> self.size(0).bits()) as u32);
        Ok(())
    }

    pub fn divide(&mut self) -> Result<(), Stop> {
        let [high, low] = self.pair();
        let divisor = self.widen(self.get(0)?);
        let dividend = self.widen(self.cpu.named(high)) << self.size(0).bits()
            | i128::from(self.cpu.named(low));
        match dividend.checked_div(divisor) {
            Some(quotient) if quotient == self.widen(quotient as u32) => {
                self.cpu.set_named(low, quotient as u32);
                self.cpu.set_named(high, (dividend % divisor) as u32);
                Ok(())
            }
            _ => self.cpu.fault(self.bus, DIVIDE_ERROR, self.parsed.len() as u16),
        }
    }

    /// BT, BTS, BTR or BTC. With a memory operand, a bit number in a register may select a bit
    /// outside the addressed word.
    pub fn test_bit(&mut self, change: Option<fn(u32, u32) -> u32>) -> Result<(), Trap> {
        let size = self.size(0);
        let number = self.get(1)?;
        let mut place = self.place(0);
        if let (OperandLocation::Memory(_, offset, _), OpKind::Register) =
            (&mut place, self.parsed.op1_kind())
        {
            let elements = size.signed(number).div_euclid(size.bits().into());
            let address_size =
                if self.has_wide_address() { OperandSize(4) } else { OperandSize(2) };
            *offset = offset.wrapping_add((elements * size.0 as i64) as u32) & address_size.mask();
        }
        let value = self.load(place)?;
        let bit = 1 << (number % size.bits());
        self.cpu.status = self.cpu.status.with(CF, value & bit);
        change.map_or(Ok(()), |change| self.store(place, change(value, bit)))
    }

    fn has_wide_address(&self) -> bool {
        self.parsed.memory_base().is_gpr32() || self.parsed.memory_index().is_gpr32()
    }

    /// BSF or BSR, which leave the destination alone if there is no bit to find.
    pub fn scan(&mut self, find: fn(u32) -> u32) -> Result<(), Trap> {
        let value = self.get(1)?;
        self.cpu.status = status_of(self.size(1), value);
        if value == 0 { Ok(()) } else { self.set(0, find(value)) }
    }
}
