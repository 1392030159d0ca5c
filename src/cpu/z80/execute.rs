//! The 8080's instructions, the Z80's other one-byte opcodes, and the index prefixes.
//!
//! An opcode's bits are split into the fields `xxyyyzzz`, and `yyy` into `ppq`. The parameter `hl`
//! is HL itself, or IX or IY after an index prefix.

use std::mem::{replace, take};

use super::access::Execution;
use super::flags::{SUBTRACT, as_8080_flags};
use super::forms::{is_8080_opcode, split};
use super::registers::{ALTERNATE_AF, Pair};
use super::timing::{CALL_TAKEN, JUMP_TAKEN, RETURN_TAKEN, STATES};
use crate::cpu::dispatch::specialise;
use crate::cpu::domain::{Bit, Domain, Int, Value};
use crate::cpu::eight_bit::Stopped;
use crate::cpu::{Stop, Trap};

/// The register number that stands for the byte at HL.
pub const MEMORY: u8 = 6;

impl<const INTEL: bool, D: Domain> Execution<'_, INTEL, D> {
    /// Runs the next instruction.
    #[inline(always)]
    pub fn step(&mut self) -> Result<(), Stopped> {
        let opcode = self.next_opcode()?;
        self.cost.instructions += 1;
        specialise!(D, opcode => self.operate(opcode, Pair::Hl))?;
        if !INTEL && opcode | 0x20 == 0xFD { self.indexed(opcode) } else { Ok(()) }
    }

    /// Runs what follows DD or FD.
    #[inline(always)]
    fn indexed(&mut self, prefix: u8) -> Result<(), Stopped> {
        let index = if prefix == 0xDD { Pair::Ix } else { Pair::Iy };
        let opcode = self.next_opcode()?;
        if matches!(opcode, 0xDD | 0xED | 0xFD) {
            // DD or FD before another prefix has no effect.
            self.pc = self.pc.wrapping_sub(1);
            self.cpu.refresh = self.cpu.refresh.wrapping_sub(1);
            return Ok(());
        }
        specialise!(D, opcode => self.operate(opcode, index))
    }

    #[inline(always)]
    fn operate(&mut self, opcode: u8, hl: Pair) -> Result<(), Stopped> {
        if INTEL && !is_8080_opcode(opcode) {
            return Err(self.stop(Trap::BadOpcode(opcode.into())));
        }
        self.spend(STATES[usize::from(opcode)][usize::from(INTEL)]);
        let q = take(&mut self.cpu.q);
        let (x, y, z) = split(opcode);
        let p = y >> 1;
        match (x, y, z) {
            (0, 0, 0) => {}
            (0, 1, 0) => {
                let af = self.cpu.af();
                let other = replace(&mut self.cpu.alternate[ALTERNATE_AF], af);
                self.cpu.set_af(other);
            }
            (0, 2, 0) => {
                let b = self.cpu.byte(0, hl);
                *b = b.wrapping_sub(1);
                let is_taken = !b.is_zero().holds();
                self.jump_relative(is_taken)?;
            }
            (0, _, 0) => self.jump_relative(y == 3 || self.cpu.holds(y & 3))?,
            (0, 0 | 2 | 4 | 6, 1) => {
                let word = self.next_word()?;
                self.cpu.set_word(p, hl, word);
            }
            (0, _, 1) => {
                let sum = self.cpu.add_words::<INTEL>(self.cpu.pair(hl), self.cpu.word(p, hl));
                self.cpu.set_pair(hl, sum);
            }
            (0, 0..=3, 2) => self.transfer_a(y, self.cpu.word(p, hl))?,
            (0, 4 | 5, 2) => self.transfer_word(y, hl)?,
            (0, _, 2) => {
                let at = self.next_word()?;
                self.transfer_a(y, at)?;
            }
            (0, _, 3) => {
                self.cpu.set_word(p, hl, self.cpu.word(p, hl).wrapping_add(step(y)));
            }
            (0, MEMORY, 4 | 5) => {
                let at = self.memory_operand(hl, 8)?;
                let value = self.read(at)?;
                let result = self.count(z, value);
                self.write(at, result)?;
            }
            (0, _, 4 | 5) => {
                let value = *self.cpu.byte(y, hl);
                *self.cpu.byte(y, hl) = self.count(z, value);
            }
            (0, MEMORY, 6) => {
                let at = self.memory_operand(hl, 5)?;
                let value = self.next_byte()?;
                self.write(at, value)?;
            }
            (0, _, 6) => *self.cpu.byte(y, hl) = self.next_byte()?,
            (0, _, _) => self.cpu.adjust::<INTEL>(y, q),

            (1, MEMORY, MEMORY) => return Err(self.stop(Stop::Halted)),
            (1, MEMORY, _) => {
                let at = self.memory_operand(hl, 8)?;
                let value = *self.cpu.byte(z, Pair::Hl);
                self.write(at, value)?;
            }
            (1, _, MEMORY) => *self.cpu.byte(y, Pair::Hl) = self.source(z, hl)?,
            (1, _, _) => *self.cpu.byte(y, hl) = self.source(z, hl)?,
            (2, _, _) => {
                let operand = self.source(z, hl)?;
                self.cpu.accumulate::<INTEL>(y, operand);
            }

            (_, _, 0) if self.cpu.holds(y) => {
                self.spend(RETURN_TAKEN);
                self.ret()?;
            }
            (_, _, 0) => {}
            (_, 1, 1) => self.ret()?,
            (_, 3, 1) => {
                for pair in [Pair::Bc, Pair::De, Pair::Hl] {
                    let word = self.cpu.pair(pair);
                    let other = replace(&mut self.cpu.alternate[pair as usize], word);
                    self.cpu.set_pair(pair, other);
                }
            }
            (_, 5, 1) => self.pc = self.cpu.pair(hl),
            (_, 7, 1) => self.cpu.sp = self.cpu.pair(hl),
            (_, 6, 1) => {
                let af = self.pop()?;
                self.cpu.a = af.high();
                self.cpu.f = if INTEL { as_8080_flags::<D>(af.u8()) } else { af.u8() };
            }
            (_, _, 1) => {
                let word = self.pop()?;
                self.cpu.set_word(p, hl, word);
            }
            (_, _, 2) | (_, 0, 3) => {
                self.cpu.wz = self.next_word()?;
                if z == 3 || self.cpu.holds(y) {
                    taken();
                    self.pc = self.cpu.wz;
                }
            }
            (_, 1, 3) => self.bits(hl)?,
            (_, 2, 3) => {
                let a = self.cpu.a;
                let port = self.next_byte()?;
                self.output(D::join(a, port), a)?;
                self.cpu.wz = D::join(a, port.wrapping_add(1));
            }
            (_, 3, 3) => {
                let port = D::join(self.cpu.a, self.next_byte()?);
                self.cpu.a = self.input(port)?;
                self.cpu.wz = port.wrapping_add(1);
            }
            (_, 4, 3) => {
                let word = self.read_word(self.cpu.sp)?;
                self.write_word(self.cpu.sp, self.cpu.pair(hl))?;
                self.cpu.set_pair(hl, word);
                self.cpu.wz = word;
            }
            (_, 5, 3) => {
                self.cpu.high.swap(Pair::De as usize, Pair::Hl as usize);
                self.cpu.low.swap(Pair::De as usize, Pair::Hl as usize);
            }
            (_, _, 3) => [self.cpu.iff1, self.cpu.iff2] = [(y == 7).into(); 2],
            (_, _, 4) | (_, 1, 5) => {
                self.cpu.wz = self.next_word()?;
                if z == 5 || self.cpu.holds(y) {
                    self.spend(CALL_TAKEN[usize::from(INTEL)]);
                    self.call(self.cpu.wz)?;
                }
            }
            // The index prefixes DD and FD: `step` runs the instruction that follows them.
            (_, 3 | 7, 5) => self.cpu.q = q,
            (_, 5, 5) => self.extended()?,
            (_, 6, 5) => self.push(self.cpu.af())?,
            (_, _, 5) => self.push(self.cpu.word(p, hl))?,
            (_, _, 6) => {
                let operand = self.next_byte()?;
                self.cpu.accumulate::<INTEL>(y, operand);
            }
            _ => self.call((u16::from(y) * 8).into())?,
        }
        Ok(())
    }

    /// The address of the memory operand: HL, or an index register plus its displacement, which
    /// adds `states` T-states.
    #[inline(always)]
    pub fn memory_operand(&mut self, hl: Pair, states: u8) -> Result<D::U16, Stopped> {
        if hl == Pair::Hl {
            return Ok(self.cpu.pair(hl));
        }
        let displacement = self.next_byte()?.signed().u16();
        self.spend(states);
        self.cpu.wz = self.cpu.pair(hl).wrapping_add(displacement);
        Ok(self.cpu.wz)
    }

    #[inline(always)]
    fn source(&mut self, number: u8, hl: Pair) -> Result<D::U8, Stopped> {
        if number != MEMORY {
            return Ok(*self.cpu.byte(number, hl));
        }
        let at = self.memory_operand(hl, 8)?;
        self.read(at)
    }

    /// `inc` if `z` is 4, and else `dec`.
    #[inline(always)]
    fn count(&mut self, z: u8, value: D::U8) -> D::U8 {
        self.cpu.count::<INTEL>(value, if z == 4 { 0 } else { SUBTRACT })
    }

    #[inline(always)]
    fn jump_relative(&mut self, is_taken: bool) -> Result<(), Stopped> {
        let distance = self.next_byte()?.signed().u16();
        if is_taken {
            self.spend(JUMP_TAKEN);
            self.go_to(self.pc.wrapping_add(distance));
        }
        Ok(())
    }

    /// Stores A if `y` is even, and else loads it.
    #[inline(always)]
    fn transfer_a(&mut self, y: u8, at: D::U16) -> Result<(), Stopped> {
        let next = at.wrapping_add(1);
        if y & 1 == 0 {
            self.write(at, self.cpu.a)?;
            self.cpu.wz = D::join(self.cpu.a, next.u8());
        } else {
            self.cpu.a = self.read(at)?;
            self.cpu.wz = next;
        }
        Ok(())
    }

    /// Stores the pair that `y` names at `(nn)` if `y` is even, and else loads it.
    #[inline(always)]
    pub fn transfer_word(&mut self, y: u8, hl: Pair) -> Result<(), Stopped> {
        let at = self.next_word()?;
        self.cpu.wz = at.wrapping_add(1);
        if y & 1 == 0 {
            return self.write_word(at, self.cpu.word(y >> 1, hl));
        }
        let word = self.read_word(at)?;
        self.cpu.set_word(y >> 1, hl, word);
        Ok(())
    }
}

/// What an instruction adds to a pair: 1 if its `y` is even, and else -1.
#[inline(always)]
pub fn step(y: u8) -> u16 {
    if y & 1 == 0 { 1 } else { u16::MAX }
}

/// An optimisation barrier that keeps a guest branch a host branch. A conditional move would make
/// the next fetch wait for the flags.
#[inline(always)]
fn taken() {
    std::hint::black_box(());
}
