//! The data space: registers, I/O, RAM and the stack.
//!
//! An I/O register reads as what was last written to it, unless the memory map has a device there.

use super::DATA_ORIGIN;
use super::chip::{Chip, MOST_IO};
use super::flags::Flags;
use crate::cpu::Trap;
use crate::cpu::domain::{Bit, Concrete, Domain, Int, Memory, Slots, Value};
use crate::image::Address;

/// The data address of I/O register 0.
pub const IO: u16 = 0x20;
/// The first data address that IN and OUT do not reach.
const EXTENDED_IO: u16 = 0x60;
/// The data address of the high bits of ELPM's pointer.
pub const RAMPZ: u16 = 0x5B;
/// The data address of the high bits of EIJMP's and EICALL's pointer.
pub const EIND: u16 = 0x5C;
const SPL: u16 = 0x5D;
const SPH: u16 = 0x5E;
const SREG: u16 = 0x5F;

/// The bus address of a data pointer.
#[inline(always)]
pub fn address(pointer: u16) -> Address {
    DATA_ORIGIN + pointer.into()
}

/// A port's number as in Atmel's include files: its I/O address, or its data address if IN cannot
/// reach it.
fn port(pointer: u16) -> u16 {
    if pointer < EXTENDED_IO { pointer - IO } else { pointer }
}

/// [`address`], for a concrete or symbolic pointer.
#[inline(always)]
fn on_bus<D: Domain>(pointer: D::U16) -> D::U32 {
    pointer.u32().wrapping_add(DATA_ORIGIN.0)
}

/// Reads a byte of flash or RAM.
#[inline(always)]
pub fn read<D: Domain>(bus: &mut D::Memory, at: D::U32) -> Result<D::U8, Trap> {
    match bus.read_fast(at) {
        Some(byte) => Ok(byte),
        None => bus.with_bus(|bus| bus.read(Address(at.concrete()))).map(D::U8::from),
    }
}

#[inline(always)]
fn write<D: Domain>(bus: &mut D::Memory, at: D::U32, value: D::U8) -> Result<(), Trap> {
    match bus.write_fast(at, value) {
        Some(()) => Ok(()),
        None => bus.with_bus(|bus| bus.write(Address(at.concrete()), value.concrete())),
    }
}

/// The chip's registers, I/O registers and flags. The program counter and RAM are kept elsewhere.
#[derive(Clone)]
pub struct Cpu<D: Domain = Concrete> {
    /// r0 to r31, then the I/O registers, by data address.
    pub file: [D::U8; MOST_IO as usize],
    pub flags: Flags<D>,
    pub sp: D::U16,
    pub chip: Chip,
}

impl<D: Domain> Slots<D> for Cpu<D> {
    #[inline]
    fn visit_slots(&mut self, visit: &mut impl FnMut(D::U32, u32) -> D::U32) {
        self.flags.visit_slots(visit);
        self.sp.visit(visit);
        for pointer in (0..IO).chain([RAMPZ, EIND]) {
            self.file[usize::from(pointer)].visit(visit);
        }
    }
}

impl<D: Domain> Cpu<D> {
    /// A chip after reset.
    pub fn new(chip: Chip) -> Self {
        let flags = Flags::from_byte(0.into());
        Self { file: [D::U8::default(); _], flags, sp: chip.ram_end.into(), chip }
    }

    /// The 16-bit value of the register pair that starts at register `low`.
    #[inline(always)]
    pub fn pair(&self, low: u8) -> D::U16 {
        D::join(self.file[usize::from(low) + 1], self.file[usize::from(low)])
    }

    /// Sets the register pair that starts at register `low`.
    #[inline(always)]
    pub fn set_pair(&mut self, low: u8, value: D::U16) {
        self.file[usize::from(low)] = value.u8();
        self.file[usize::from(low) + 1] = value.high();
    }

    /// Reads the data space.
    #[inline(always)]
    pub fn load(&self, bus: &mut D::Memory, pointer: D::U16) -> Result<D::U8, Trap> {
        if pointer.is_below(self.chip.io_end).holds() {
            return self.input(bus, pointer.concrete());
        }
        read::<D>(bus, on_bus::<D>(pointer))
    }

    /// Writes the data space.
    #[inline(always)]
    pub fn store(
        &mut self,
        bus: &mut D::Memory,
        pointer: D::U16,
        value: D::U8,
    ) -> Result<(), Trap> {
        if pointer.is_below(self.chip.io_end).holds() {
            return self.output(bus, pointer.concrete(), value);
        }
        write::<D>(bus, on_bus::<D>(pointer), value)
    }

    /// Reads a register or an I/O register, by its data address.
    #[cold]
    pub fn input(&self, bus: &mut D::Memory, pointer: u16) -> Result<D::U8, Trap> {
        let held = self.file[usize::from(pointer)];
        Ok(match pointer {
            ..IO => held,
            SPL => self.sp.u8(),
            SPH => self.sp.high(),
            SREG => self.flags.to_byte(),
            _ => D::U8::from(bus.with_bus(|bus| {
                if bus.map().ports.contains_key(&port(pointer)) {
                    return bus.input(port(pointer));
                }
                bus.read_mapped(address(pointer)).unwrap_or(Ok(held.concrete()))
            })?),
        })
    }

    /// Writes a register or an I/O register, by its data address.
    #[cold]
    pub fn output(&mut self, bus: &mut D::Memory, pointer: u16, value: D::U8) -> Result<(), Trap> {
        match pointer {
            ..IO => {}
            SPL => self.sp = D::join(self.sp.high(), value),
            SPH => self.sp = D::join(value, self.sp.u8()),
            SREG => self.flags = Flags::from_byte(value),
            _ => bus.with_bus(|bus| {
                if bus.map().ports.contains_key(&port(pointer)) {
                    return bus.output(port(pointer), value.concrete());
                }
                bus.write_mapped(address(pointer), 1, value.concrete().into()).unwrap_or(Ok(()))
            })?,
        }
        self.file[usize::from(pointer)] = value;
        Ok(())
    }

    /// Pushes a byte. The stack must lie in RAM.
    #[inline(always)]
    pub fn push(&mut self, bus: &mut D::Memory, value: D::U8) -> Result<(), Trap> {
        let top = on_bus::<D>(self.sp);
        write::<D>(bus, top, value)?;
        bus.stack_reaches(top);
        self.sp = self.sp.wrapping_sub(1);
        Ok(())
    }

    #[inline(always)]
    pub fn pop(&mut self, bus: &mut D::Memory) -> Result<D::U8, Trap> {
        let top = self.sp.wrapping_add(1);
        let value = read::<D>(bus, on_bus::<D>(top))?;
        self.sp = top;
        Ok(value)
    }

    /// Pushes a return address, low byte first.
    #[inline(always)]
    pub fn push_pc(&mut self, bus: &mut D::Memory, pc: u32) -> Result<(), Trap> {
        let [low, middle, high, _] = pc.to_le_bytes();
        self.push(bus, low.into())?;
        self.push(bus, middle.into())?;
        if self.chip.has_long_pc() {
            self.push(bus, high.into())?;
        }
        Ok(())
    }

    /// Pops a return address.
    #[inline(always)]
    pub fn pop_pc(&mut self, bus: &mut D::Memory) -> Result<D::U32, Trap> {
        let highest = if self.chip.has_long_pc() { self.pop(bus)? & 1 } else { 0.into() };
        let middle = self.pop(bus)?;
        Ok(highest.u32() << 16 | D::join(middle, self.pop(bus)?).u32())
    }
}
