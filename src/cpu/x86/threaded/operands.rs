//! Operand sizes and kinds as types, so that each handler is compiled for its own.
//!
//! An access here gives `None`, and does nothing, if it needs more than a load or a store: a
//! guard, a mirror, a word at an odd address, a write to code.

use super::op::Op;
use crate::cpu::Bus;
use crate::cpu::x86::registers::{Reg, Segment, Width};
use crate::cpu::x86::state::Cpu;
use crate::image::Address;

pub trait Size {
    const WIDTH: Width;

    /// Reads memory.
    fn load(bus: &Bus, at: Address) -> Option<u16>;

    /// Writes memory.
    fn store(bus: &mut Bus, at: Address, value: u16) -> Option<()>;
}

/// Eight bits.
pub struct Byte;

impl Size for Byte {
    const WIDTH: Width = Width::Byte;

    #[inline(always)]
    fn load(bus: &Bus, at: Address) -> Option<u16> {
        bus.read_plain(at).map(u16::from)
    }

    #[inline(always)]
    fn store(bus: &mut Bus, at: Address, value: u16) -> Option<()> {
        bus.write_plain(at, value as u8)
    }
}

/// Sixteen bits.
pub struct Word;

impl Size for Word {
    const WIDTH: Width = Width::Word;

    #[inline(always)]
    fn load(bus: &Bus, at: Address) -> Option<u16> {
        bus.read_plain_word(at)
    }

    #[inline(always)]
    fn store(bus: &mut Bus, at: Address, value: u16) -> Option<()> {
        bus.write_plain_word(at, value)
    }
}

/// An operand that can be read.
pub trait Source {
    /// Reads the operand's value.
    fn get<W: Size>(cpu: &Cpu, bus: &Bus, op: &Op) -> Option<u16>;
}

/// An operand that can be written too.
pub trait Destination: Source {
    /// Writes `value` to the operand.
    fn set<W: Size>(cpu: &mut Cpu, bus: &mut Bus, op: &Op, value: u16) -> Option<()>;
}

/// The register that is operand `N`.
pub struct Register<const N: usize>;

impl<const N: usize> Source for Register<N> {
    #[inline(always)]
    fn get<W: Size>(cpu: &Cpu, _: &Bus, op: &Op) -> Option<u16> {
        Some(cpu.registers.get(W::WIDTH, op.registers[N]))
    }
}

impl<const N: usize> Destination for Register<N> {
    #[inline(always)]
    fn set<W: Size>(cpu: &mut Cpu, _: &mut Bus, op: &Op, value: u16) -> Option<()> {
        cpu.registers.set(W::WIDTH, op.registers[N], value);
        Some(())
    }
}

/// The immediate operand, or a jump's target.
pub struct Immediate;

impl Source for Immediate {
    #[inline(always)]
    fn get<W: Size>(_: &Cpu, _: &Bus, op: &Op) -> Option<u16> {
        Some(op.immediate & W::WIDTH.mask())
    }
}

pub struct InMemory;

impl InMemory {
    #[inline(always)]
    fn address(cpu: &Cpu, op: &Op) -> Address {
        cpu.registers.physical(op.memory.segment, op.memory.offset(&cpu.registers))
    }
}

impl Source for InMemory {
    #[inline(always)]
    fn get<W: Size>(cpu: &Cpu, bus: &Bus, op: &Op) -> Option<u16> {
        W::load(bus, Self::address(cpu, op))
    }
}

impl Destination for InMemory {
    #[inline(always)]
    fn set<W: Size>(cpu: &mut Cpu, bus: &mut Bus, op: &Op, value: u16) -> Option<()> {
        W::store(bus, Self::address(cpu, op), value)
    }
}

/// Pushes a word.
#[inline(always)]
pub fn push(cpu: &mut Cpu, bus: &mut Bus, value: u16) -> Option<()> {
    let sp = cpu.registers.word(Reg::Sp).wrapping_sub(2);
    let at = cpu.registers.physical(Segment::Ss, sp);
    Word::store(bus, at, value)?;
    bus.note_stack(at);
    cpu.registers.set_word(Reg::Sp, sp);
    Some(())
}

#[inline(always)]
pub fn pop(cpu: &mut Cpu, bus: &Bus) -> Option<u16> {
    let value = Word::load(bus, cpu.registers.physical(Segment::Ss, cpu.registers.word(Reg::Sp)))?;
    cpu.registers.advance(Reg::Sp, 2);
    Some(value)
}
