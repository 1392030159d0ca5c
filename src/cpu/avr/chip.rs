//! The sizes that differ from one ATmega to the next, worked out from a memory map.

use super::DATA_ORIGIN;
use super::opcodes::Op;
use crate::cpu::{MemoryMap, RegionKind};

/// The largest size of the registers and I/O in the data space, as on the ATmega2560.
pub const MOST_IO: u16 = 0x200;
/// The smallest size of the registers and I/O: 32 registers and 64 ports, as on the ATmega8.
const LEAST_IO: u16 = 0x60;

/// The flash that RJMP spans, in words.
pub const NEAR_SPAN: u32 = 0x1000;

#[derive(Clone, Copy, Debug)]
pub struct Chip {
    pub flash_words: u32,
    /// The first data address that is not a register or I/O.
    pub io_end: u16,
    /// The last data address of RAM, where the stack pointer starts.
    pub ram_end: u16,
}

impl Chip {
    /// The smallest chip with the memory of `map`.
    pub fn new(map: &MemoryMap) -> Self {
        let (data, flash): (Vec<_>, Vec<_>) =
            map.regions.iter().partition(|region| region.range.start >= DATA_ORIGIN);
        let flash_end = flash.iter().map(|region| region.range.end.min(DATA_ORIGIN).0).max();
        let ram = data.iter().filter(|region| region.kind == RegionKind::Ram);
        let ram_end = ram.map(|region| region.range.end.0.saturating_sub(DATA_ORIGIN.0 + 1)).max();
        let io_end = data.iter().map(|region| region.range.start.0 - DATA_ORIGIN.0).min();
        Self {
            flash_words: flash_end.unwrap_or(0).div_ceil(2),
            io_end: io_end.unwrap_or(0).clamp(LEAST_IO.into(), MOST_IO.into()) as u16,
            ram_end: ram_end.unwrap_or(0).min(0xFFFF) as u16,
        }
    }

    /// Whether a return address takes three bytes, as it does with over 128 KB of flash.
    #[inline(always)]
    pub fn has_long_pc(self) -> bool {
        self.flash_words > 0x1_0000
    }

    /// The highest value of the program counter.
    #[inline(always)]
    pub fn pc_mask(self) -> u32 {
        if self.has_long_pc() { 0x1_FFFF } else { 0xFFFF }
    }

    /// Where a relative jump to `target` lands. It wraps around if the flash has a real chip's
    /// size.
    pub fn landing(self, target: i64) -> u32 {
        let wraps = self.flash_words >= NEAR_SPAN && self.flash_words.is_power_of_two();
        target as u32 & self.pc_mask() & if wraps { self.flash_words - 1 } else { u32::MAX }
    }

    /// Whether the chip has an instruction. Those that use RAMPZ or EIND exist only with a large
    /// flash.
    pub fn has(self, op: Op) -> bool {
        match op {
            Op::Elpm | Op::ElpmInc => self.flash_words > 0x8000,
            Op::Eijmp | Op::Eicall => self.has_long_pc(),
            _ => true,
        }
    }
}
