//! The Z80's instructions after CB and ED.
//!
//! The T-states here leave out the four of the prefix. The undocumented flags and WZ follow the
//! SingleStepTests vectors.

use super::access::Execution;
use super::alu::{flag, logical, sign_and_zero};
use super::execute::{MEMORY, step};
use super::flags::{CARRY, COPIED, HALF, PARITY, SIGN, SUBTRACT, ZERO};
use super::forms::split;
use super::registers::Pair;
use crate::cpu::Trap;
use crate::cpu::domain::{Bit, Domain, Int, Value};
use crate::cpu::eight_bit::Stopped;

const B: usize = Pair::Bc as usize;

impl<const INTEL: bool, D: Domain> Execution<'_, INTEL, D> {
    /// After CB: shifts, `bit`, `res` and `set`.
    #[inline(always)]
    pub fn bits(&mut self, hl: Pair) -> Result<(), Stopped> {
        // A displacement comes before the opcode, which is then fetched as data is.
        let at = self.memory_operand(hl, 4)?;
        let is_indexed = hl != Pair::Hl;
        let opcode = if is_indexed { self.next_byte()?.concrete() } else { self.next_opcode()? };
        let (x, y, z) = split(opcode);
        let in_memory = is_indexed || z == MEMORY;
        let value = if in_memory { self.read(at)? } else { *self.cpu.byte(z, Pair::Hl) };
        self.spend(if in_memory { 8 } else { 4 });
        let result = match x {
            0 => self.cpu.shift(y, value),
            1 => {
                let shown = if in_memory { self.cpu.wz.high() } else { value };
                self.cpu.test_bit(y, value, shown);
                return Ok(());
            }
            2 => value & !(1u8 << y),
            _ => value | (1u8 << y),
        };
        if in_memory {
            self.spend(3);
            self.write(at, result)?;
        }
        if z != MEMORY {
            *self.cpu.byte(z, Pair::Hl) = result;
        }
        Ok(())
    }

    /// Runs the instruction after the prefix ED.
    #[inline(always)]
    pub fn extended(&mut self) -> Result<(), Stopped> {
        let opcode = self.next_opcode()?;
        let (x, y, z) = split(opcode);
        let bc = self.cpu.pair(Pair::Bc);
        let hl = self.cpu.pair(Pair::Hl);
        let states = match (x, y, z) {
            (1, _, 0) => {
                let value = self.input(bc)?;
                if y != MEMORY {
                    *self.cpu.byte(y, Pair::Hl) = value;
                }
                self.cpu.wz = bc.wrapping_add(1);
                self.keep_carry(logical::<D>(value));
                8
            }
            (1, _, 1) => {
                let value = if y == MEMORY { 0.into() } else { *self.cpu.byte(y, Pair::Hl) };
                self.output(bc, value)?;
                self.cpu.wz = bc.wrapping_add(1);
                8
            }
            (1, _, 2) => {
                let operand = self.cpu.word(y >> 1, Pair::Hl);
                let subtract = if y & 1 == 0 { SUBTRACT } else { 0 };
                let result = self.cpu.add_words_with_carry(hl, operand, subtract);
                self.cpu.set_pair(Pair::Hl, result);
                11
            }
            (1, _, 3) => self.transfer_word(y, Pair::Hl).map(|()| 16)?,
            (1, _, 4) => {
                let a = std::mem::take(&mut self.cpu.a);
                self.cpu.accumulate::<false>(2, a);
                4
            }
            (1, _, 5) => {
                self.ret()?;
                self.cpu.iff1 = self.cpu.iff2;
                10
            }
            (1, _, 6) => {
                self.cpu.interrupt_mode = (y & 3).saturating_sub(1).into();
                4
            }
            (1, 0..=3, _) => {
                match y {
                    0 => self.cpu.i = self.cpu.a,
                    1 => self.cpu.set_r(self.cpu.a),
                    _ => {
                        self.cpu.a = if y == 2 { self.cpu.i } else { self.cpu.r() };
                        let enabled = flag::<D>(PARITY, self.cpu.iff2);
                        self.keep_carry(sign_and_zero::<D>(self.cpu.a) | enabled);
                    }
                }
                5
            }
            (1, 4 | 5, _) => {
                let digit = self.cpu.a & 0x0F;
                let byte = self.read(hl)?;
                let (digit, byte) = match y {
                    4 => (byte & 0x0F, digit << 4 | byte >> 4),
                    _ => (byte >> 4, byte << 4 | digit),
                };
                self.write(hl, byte)?;
                self.cpu.a = self.cpu.a & 0xF0 | digit;
                self.cpu.wz = hl.wrapping_add(1);
                self.keep_carry(logical::<D>(self.cpu.a));
                14
            }
            (1, _, _) => 4,
            (2, 4.., 0..=3) => self.block(y, z).map(|()| 12)?,
            _ => return Err(self.stop(Trap::BadOpcode(u16::from_be_bytes([0xED, opcode])))),
        };
        self.spend(states);
        Ok(())
    }

    #[inline(always)]
    fn keep_carry(&mut self, flags: D::U8) {
        self.cpu.set_flags::<false>(flags | self.cpu.f & CARRY);
    }

    /// One iteration of LDIR or another block instruction. To repeat, PC goes back to its start.
    #[inline(always)]
    fn block(&mut self, y: u8, z: u8) -> Result<(), Stopped> {
        let step = step(y);
        let hl = self.cpu.pair(Pair::Hl);
        let has_more = match z {
            0 => self.block_load(hl, step)?,
            1 => self.block_compare(hl, step)?,
            2 => self.block_input(hl, step)?,
            _ => self.block_output(hl, step)?,
        };
        self.cpu.advance(Pair::Hl, step);
        if y >= 6 && has_more.holds() {
            self.spend(5);
            self.pc = self.pc.wrapping_sub(2);
            self.cpu.wz = self.pc.wrapping_add(1);
            let f = self.cpu.f;
            let flags = if z < 2 { f } else { repeated_io::<D>(f, self.cpu.high[B]) };
            self.cpu.set_flags::<false>(flags & !COPIED | self.pc.high() & COPIED);
        }
        Ok(())
    }

    #[inline(always)]
    fn block_load(&mut self, hl: D::U16, step: u16) -> Result<D::Bit, Stopped> {
        let byte = self.read(hl)?;
        self.write(self.cpu.pair(Pair::De), byte)?;
        self.cpu.advance(Pair::De, step);
        let has_more = !self.cpu.advance(Pair::Bc, u16::MAX).is_zero();
        let copied = bits_1_and_3::<D>(byte.wrapping_add(self.cpu.a));
        self.keep_carry(self.cpu.f & (SIGN | ZERO) | copied | flag::<D>(PARITY, has_more));
        Ok(has_more)
    }

    #[inline(always)]
    fn block_compare(&mut self, hl: D::U16, step: u16) -> Result<D::Bit, Stopped> {
        let a = self.cpu.a;
        let byte = self.read(hl)?;
        let difference = a.wrapping_sub(byte);
        let half = (a ^ byte ^ difference) & HALF;
        let has_more = !self.cpu.advance(Pair::Bc, u16::MAX).is_zero();
        let copied = bits_1_and_3::<D>(difference.wrapping_sub(half >> 4));
        let flags = sign_and_zero::<D>(difference) & !COPIED | half | SUBTRACT;
        self.keep_carry(flags | copied | flag::<D>(PARITY, has_more));
        self.cpu.wz = self.cpu.wz.wrapping_add(step);
        Ok(has_more & !difference.is_zero())
    }

    #[inline(always)]
    fn block_input(&mut self, hl: D::U16, step: u16) -> Result<D::Bit, Stopped> {
        let port = self.cpu.pair(Pair::Bc);
        let byte = self.input(port)?;
        self.write(hl, byte)?;
        self.cpu.wz = port.wrapping_add(step);
        Ok(self.count_io(byte, self.cpu.wz.u8()))
    }

    #[inline(always)]
    fn block_output(&mut self, hl: D::U16, step: u16) -> Result<D::Bit, Stopped> {
        let port = self.cpu.pair(Pair::Bc).wrapping_sub(0x100);
        let byte = self.read(hl)?;
        self.output(port, byte)?;
        self.cpu.wz = port.wrapping_add(step);
        Ok(self.count_io(byte, hl.wrapping_add(step).u8()))
    }

    /// Counts B down after block I/O. The flags come from adding `addend` to the byte.
    #[inline(always)]
    fn count_io(&mut self, byte: D::U8, addend: D::U8) -> D::Bit {
        let b = self.cpu.high[B].wrapping_sub(1);
        let sum = byte.wrapping_add(addend);
        let carries = sum.is_below(byte);
        let parity = flag::<D>(PARITY, (sum & 7 ^ b).has_even_parity());
        let flags = sign_and_zero::<D>(b) | parity | byte >> 6 & SUBTRACT;
        self.cpu.set_flags::<false>(flags | flag::<D>(HALF, carries) | carries.u8());
        self.cpu.high[B] = b;
        !b.is_zero()
    }
}

/// The undocumented flags 3 and 5 after a block load or compare, from bits 3 and 1 of `byte`.
#[inline(always)]
fn bits_1_and_3<D: Domain>(byte: D::U8) -> D::U8 {
    (byte & 0x08) | (byte & 0x02) << 4
}

/// The flags of a block I/O instruction that is about to repeat.
fn repeated_io<D: Domain>(flags: D::U8, b: D::U8) -> D::U8 {
    let stepped = flags.has(SUBTRACT).select(b.wrapping_sub(1), b.wrapping_add(1));
    let next = flags.has(CARRY).select(stepped, b);
    (flags & !HALF | (b ^ next) & HALF) ^ flag::<D>(PARITY, !(next & 7).has_even_parity())
}
