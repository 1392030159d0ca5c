//! Operands of 8, 16 or 32 bits, as iced-x86 describes them.

use iced_x86::{Instruction, OpKind, Register};

use crate::cpu::x86::decode::general;
use crate::cpu::x86::registers::{Reg, Segment, Width};
use crate::cpu::x86::state::Cpu;
use crate::cpu::{Bus, Trap};

/// The exception raised by an offset beyond a segment's 64 KB.
const GENERAL_PROTECTION: u8 = 13;

/// The size of an operand, in bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct OperandSize(pub usize);

impl OperandSize {
    pub fn bits(self) -> u32 {
        8 * self.0 as u32
    }

    pub fn mask(self) -> u32 {
        u32::MAX >> (32 - self.bits())
    }

    /// A value of this size, read as two's complement.
    pub fn signed(self, value: u32) -> i64 {
        i64::from(value) << (64 - self.bits()) >> (64 - self.bits())
    }

    pub fn is_negative(self, value: u32) -> bool {
        self.signed(value) < 0
    }

    /// The general register of this size whose code is that of `word`.
    pub fn register(self, word: Register) -> Register {
        [Register::AL, Register::AX, Register::EAX][self.0 / 2] + word.number() as u32
    }
}

#[derive(Clone, Copy)]
pub enum OperandLocation {
    Register(Register),
    Memory(Segment, u32, OperandSize),
    Immediate(u32),
}

/// One 386 instruction being executed, with its CPU and bus.
pub struct Execution<'a> {
    pub cpu: &'a mut Cpu,
    pub bus: &'a mut Bus,
    pub parsed: &'a Instruction,
}

impl Cpu {
    /// A general or segment register of any size. `None` reads as 0.
    pub fn named(&self, register: Register) -> u32 {
        let registers = &self.registers;
        match register.size() {
            _ if register.is_segment_register() => registers.segment(segment(register)).into(),
            1 => registers.get(Width::Byte, general(register)).into(),
            4 => {
                let low = registers.word(general(register));
                u32::from(self.upper_halves[register.number()]) << 16 | u32::from(low)
            }
            _ => registers.word(general(register)).into(),
        }
    }

    /// Sets a general or segment register to as many low bits of `value` as it has.
    pub fn set_named(&mut self, register: Register, value: u32) {
        if register.is_segment_register() {
            return self.registers.set_segment(segment(register), value as u16);
        }
        if register.is_gpr32() {
            self.upper_halves[register.number()] = (value >> 16) as u16;
        }
        let width = if register.is_gpr8() { Width::Byte } else { Width::Word };
        self.registers.set(width, general(register), value as u16);
    }
}

fn segment(register: Register) -> Segment {
    Segment::ALL[register.number()]
}

impl Execution<'_> {
    /// The size of an operand that is a register or in memory.
    pub fn size(&self, operand: u32) -> OperandSize {
        OperandSize(match self.parsed.op_kind(operand) {
            OpKind::Register => self.parsed.op_register(operand).size(),
            _ => self.parsed.memory_size().size(),
        })
    }

    /// The offset of an operand in memory.
    pub fn offset(&self, operand: u32) -> u32 {
        let value = |register: Register, _, _| {
            Some(if register.is_segment_register() { 0 } else { self.cpu.named(register).into() })
        };
        self.parsed.virtual_address(operand, 0, value).unwrap_or(0) as u32
    }

    pub fn place(&self, operand: u32) -> OperandLocation {
        let in_segment =
            |segment| OperandLocation::Memory(segment, self.offset(operand), self.size(operand));
        match self.parsed.op_kind(operand) {
            OpKind::Register => OperandLocation::Register(self.parsed.op_register(operand)),
            OpKind::NearBranch16 | OpKind::NearBranch32 => {
                let distance = self.parsed.near_branch16().wrapping_sub(self.parsed.next_ip16());
                OperandLocation::Immediate(self.cpu.ip.wrapping_add(distance).into())
            }
            OpKind::MemoryESDI | OpKind::MemoryESEDI => in_segment(Segment::Es),
            _ => match self.parsed.try_immediate(operand) {
                Ok(value) => OperandLocation::Immediate(value as u32),
                Err(_) => in_segment(segment(self.parsed.memory_segment())),
            },
        }
    }

    /// An operand's value. An immediate one is extended to 32 bits.
    pub fn get(&self, operand: u32) -> Result<u32, Trap> {
        self.load(self.place(operand))
    }

    pub fn set(&mut self, operand: u32, value: u32) -> Result<(), Trap> {
        self.store(self.place(operand), value)
    }

    pub fn load(&self, place: OperandLocation) -> Result<u32, Trap> {
        match place {
            OperandLocation::Register(register) => Ok(self.cpu.named(register)),
            OperandLocation::Immediate(value) => Ok(value),
            OperandLocation::Memory(segment, offset, size) => (0..size.0 as u32)
                .map(|step| {
                    let at = self.cpu.registers.physical(segment, within(offset, step)?);
                    Ok(u32::from(self.bus.read(at)?) << (8 * step))
                })
                .sum(),
        }
    }

    pub fn store(&mut self, place: OperandLocation, value: u32) -> Result<(), Trap> {
        match place {
            OperandLocation::Register(register) => self.cpu.set_named(register, value),
            OperandLocation::Immediate(_) => {
                unreachable!("the decoder allows no immediate destination")
            }
            OperandLocation::Memory(segment, offset, size) => {
                for (step, byte) in (0..size.0 as u32).zip(value.to_le_bytes()) {
                    let at = self.cpu.registers.physical(segment, within(offset, step)?);
                    self.bus.write(at, byte)?;
                }
            }
        }
        Ok(())
    }

    pub fn push(&mut self, size: OperandSize, value: u32) -> Result<(), Trap> {
        self.cpu.reserve(self.bus, size.0 as u16);
        self.store(self.top(size), value)
    }

    pub fn pop(&mut self, size: OperandSize) -> Result<u32, Trap> {
        let value = self.load(self.top(size))?;
        self.cpu.registers.advance(Reg::Sp, size.0 as i16);
        Ok(value)
    }

    fn top(&self, size: OperandSize) -> OperandLocation {
        OperandLocation::Memory(Segment::Ss, self.cpu.registers.word(Reg::Sp).into(), size)
    }
}

fn within(offset: u32, step: u32) -> Result<u16, Trap> {
    u16::try_from(offset.saturating_add(step)).map_err(|_| Trap::Interrupt(GENERAL_PROTECTION))
}
