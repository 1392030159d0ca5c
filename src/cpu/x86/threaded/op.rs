//! One step of a block, and what the handlers share while they run.

use crate::cpu::x86::instruction::{Decoded, Memory};
use crate::cpu::x86::registers::{Reg, Segment};
use crate::cpu::x86::state::Cpu;
use crate::cpu::{Bus, Stop};

/// Runs the first op of a slice, and tail-calls the handler of the next.
pub type Handler = fn(&mut Cpu, &mut Run<'_>, &[Op]);

/// For each offset in a segment, the index of the block that starts there, or 0.
pub type Entries = [u16; 1 << 16];

/// An instruction, laid out for its handler.
#[derive(Clone, Copy)]
pub struct Op {
    pub handler: Handler,
    /// The first and second operands, where they are registers.
    pub registers: [Reg; 2],
    pub memory: Memory,
    /// The immediate operand, or the jump target.
    pub immediate: u16,
    /// The instruction's offset in the code segment.
    pub ip: u16,
    /// The offset of the next instruction.
    pub next_ip: u16,
    /// The instructions and clocks from the block's start, charged if control leaves the block
    /// here.
    pub tally: Tally,
}

impl Op {
    /// An op with no operands and no length.
    pub fn bare(handler: Handler, ip: u16, tally: Tally) -> Self {
        let registers = [Reg::Zero; 2];
        let memory = Memory::at(Segment::Ds, Reg::Zero);
        Self { handler, registers, memory, immediate: 0, ip, next_ip: ip, tally }
    }
}

/// A count of instructions and clocks from the start of a block.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub cycles: u16,
    pub instructions: u8,
}

impl Tally {
    /// This tally plus one more instruction.
    pub fn and(self, decoded: &Decoded) -> Self {
        Self { cycles: self.cycles + decoded.cycles, instructions: self.instructions + 1 }
    }

    /// This tally minus its last instruction.
    pub fn without(self, decoded: &Decoded) -> Self {
        Self { cycles: self.cycles - decoded.cycles, instructions: self.instructions - 1 }
    }

    /// Adds this tally to the CPU's instruction and clock counts.
    #[inline(always)]
    pub fn charge(self, cpu: &mut Cpu) {
        cpu.cost.cycles = cpu.cost.cycles.wrapping_add(self.cycles.into());
        cpu.cost.instructions = cpu.cost.instructions.wrapping_add(self.instructions.into());
    }
}

/// A run through the blocks of one segment.
pub struct Run<'a> {
    pub bus: &'a mut Bus,
    pub ops: &'a [Op],
    /// The instruction that each op stands for, if any.
    pub decoded: &'a [Option<Decoded>],
    pub entries: &'a Entries,
    /// The clock count at which to return.
    pub pause: u64,
    pub outcome: Result<(), Stop>,
}
