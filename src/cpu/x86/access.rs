//! How instructions reach operands, memory, the stack and ports, with every guard applied.

use super::instruction::{Memory, Operand};
use super::registers::{Reg, Segment, Width};
use super::state::{Chip, Cpu};
use super::timing::{self, Clocks};
use crate::cpu::{Bus, Trap};
use crate::image::Address;

impl Cpu {
    /// Counts clocks beyond those that the instruction always takes.
    #[inline]
    pub fn spend(&mut self, clocks: Clocks) {
        self.cost.cycles += u64::from(self.chip.clocks(clocks));
    }

    /// An operand's value. A relative one is counted from IP, and a far one gives its offset.
    #[inline]
    pub fn get(&mut self, bus: &Bus, width: Width, operand: Operand) -> Result<u16, Trap> {
        Ok(match operand {
            Operand::None => 0,
            Operand::Register(reg) => self.registers.get(width, reg),
            Operand::Segment(segment) => self.registers.segment(segment),
            Operand::Immediate(value) | Operand::Far { offset: value, .. } => value,
            Operand::Relative(distance) => self.ip.wrapping_add(distance),
            Operand::Memory(memory) | Operand::FarMemory(memory) => {
                self.load(bus, width, memory)?
            }
        })
    }

    /// The second word of a memory operand, or the segment of a far pointer operand.
    pub fn get_second(&mut self, bus: &Bus, operand: Operand) -> Result<u16, Trap> {
        match operand {
            Operand::Far { segment, .. } => Ok(segment),
            Operand::Memory(memory) | Operand::FarMemory(memory) => {
                let displacement = memory.displacement.wrapping_add(2);
                self.load(bus, Width::Word, Memory { displacement, ..memory })
            }
            _ => unreachable!("the decoder allows no {operand:?} as a double word"),
        }
    }

    /// Sets an operand to the low `width` bits of `value`.
    #[inline]
    pub fn set(
        &mut self,
        bus: &mut Bus,
        width: Width,
        to: Operand,
        value: u16,
    ) -> Result<(), Trap> {
        match to {
            Operand::Register(reg) => self.registers.set(width, reg, value),
            Operand::Segment(segment) => self.registers.set_segment(segment, value),
            Operand::Memory(memory) => self.store(bus, width, memory, value)?,
            _ => unreachable!("the decoder allows no {to:?} as a destination"),
        }
        Ok(())
    }

    pub fn load(&mut self, bus: &Bus, width: Width, memory: Memory) -> Result<u16, Trap> {
        let (low, high) = self.transfer(width, memory);
        let low = bus.read(low)?;
        Ok(u16::from_le_bytes([low, high.map_or(Ok(0), |at| bus.read(at))?]))
    }

    /// Writes memory.
    pub fn store(
        &mut self,
        bus: &mut Bus,
        width: Width,
        to: Memory,
        value: u16,
    ) -> Result<(), Trap> {
        let (low, high) = self.transfer(width, to);
        bus.write(low, value as u8)?;
        high.map_or(Ok(()), |at| bus.write(at, (value >> 8) as u8))
    }

    /// The addresses of a transfer's one or two bytes. An odd word takes two bus cycles.
    #[inline]
    fn transfer(&mut self, width: Width, memory: Memory) -> (Address, Option<Address>) {
        let offset = memory.offset(&self.registers);
        let low = self.registers.physical(memory.segment, offset);
        if width == Width::Byte {
            return (low, None);
        }
        if offset & 1 != 0 {
            self.spend(timing::ODD_WORD);
        }
        // A word at offset FFFF wraps round its segment on the 8086 only.
        let high = match self.chip {
            Chip::I8086 => self.registers.physical(memory.segment, offset.wrapping_add(1)),
            Chip::I80186 | Chip::I386 => low + 1,
        };
        (low, Some(high))
    }

    /// Pushes a word.
    pub fn push(&mut self, bus: &mut Bus, value: u16) -> Result<(), Trap> {
        self.reserve(bus, 2);
        let top = self.registers.physical(Segment::Ss, self.registers.word(Reg::Sp));
        if bus.write_plain_word(top, value).is_some() {
            return Ok(());
        }
        self.store(bus, Width::Word, Memory::at(Segment::Ss, Reg::Sp), value)
    }

    /// Moves SP down, and tells the stack guard.
    pub fn reserve(&mut self, bus: &mut Bus, bytes: u16) {
        let sp = self.registers.advance(Reg::Sp, bytes.wrapping_neg() as i16);
        bus.note_stack(self.registers.physical(Segment::Ss, sp));
    }

    pub fn pop(&mut self, bus: &Bus) -> Result<u16, Trap> {
        let value = self.load(bus, Width::Word, Memory::at(Segment::Ss, Reg::Sp))?;
        self.registers.advance(Reg::Sp, 2);
        Ok(value)
    }

    /// Reads a port, and for a word the next one too.
    pub fn input(&mut self, bus: &Bus, width: Width, port: u16) -> Result<u16, Trap> {
        self.pay_for_odd_port(width, port);
        let byte = |step: u16| Ok(u16::from(bus.input(port.wrapping_add(step))?) << (8 * step));
        (0..width.bytes()).map(byte).sum()
    }

    /// Writes to a port, and for a word to the next one too.
    pub fn output(
        &mut self,
        bus: &mut Bus,
        width: Width,
        port: u16,
        value: u16,
    ) -> Result<(), Trap> {
        self.pay_for_odd_port(width, port);
        (0..width.bytes())
            .try_for_each(|step| bus.output(port.wrapping_add(step), (value >> (8 * step)) as u8))
    }

    fn pay_for_odd_port(&mut self, width: Width, port: u16) {
        if width == Width::Word && port & 1 != 0 {
            self.spend(timing::ODD_WORD);
        }
    }
}
