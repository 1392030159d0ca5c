//! What every emulated CPU offers the machine around it.

use std::ops::{AddAssign, Range, Sub};

use super::basic::{Limitation, RuntimeError};
use super::lift::Liftable;
use super::{Bus, Register};
use crate::image::Address;

/// The instructions and cycles that a guest program has executed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub instructions: u64,
    /// Clock cycles by the data book; 0 on an emulator that counts none.
    pub cycles: u64,
}

impl AddAssign for Cost {
    fn add_assign(&mut self, more: Self) {
        self.instructions += more.instructions;
        self.cycles += more.cycles;
    }
}

impl Sub for Cost {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self {
            instructions: self.instructions - earlier.instructions,
            cycles: self.cycles - earlier.cycles,
        }
    }
}

/// Something that an instruction may not do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trap {
    /// The instruction read an unmapped address.
    UnmappedRead(Address),
    /// The instruction wrote to an unmapped address.
    UnmappedWrite(Address),
    /// The instruction was fetched from an unmapped address.
    UnmappedFetch(Address),
    /// The instruction wrote to ROM.
    RomWrite(Address),
    /// The instruction read uninitialised RAM.
    UnwrittenRead(Address),
    /// The instruction accessed an address that is not a multiple of the access size.
    Misaligned(Address),
    /// The instruction accessed less than a word, in memory that allows only word accesses.
    NotAWord(Address),
    /// The instruction jumped through a pointer without the Thumb bit.
    NotThumb(Address),
    /// The instruction used a port that the machine does not have.
    Port(u16),
    /// The instruction raised an interrupt that has neither a stub nor a vector.
    Interrupt(u8),
    /// The opcode is invalid on this CPU. Holds its first byte or, on an AVR, its first word.
    BadOpcode(u16),
    /// The program made a run-time error that a BASIC interpreter would report.
    Runtime(RuntimeError),
    /// We cannot run the BASIC statement, through no fault of the program. `line` is its file line.
    Limitation { limitation: Limitation, line: u32 },
}

/// Why a core stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The next instruction is hooked, and has not run.
    Hook,
    /// A stubbed software interrupt was raised. The program counter is past it.
    Interrupt(u8),
    /// A halt or sleep instruction ran.
    Halted,
    /// The budget is spent.
    OutOfCycles,
    /// A guard fired. The program counter is on the instruction at fault.
    Trap(Trap),
}

impl From<Trap> for Stop {
    fn from(trap: Trap) -> Self {
        Self::Trap(trap)
    }
}

/// Whether a CPU takes a waiting interrupt at the end of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InterruptPoll {
    /// The interrupt is not taken, as after the Z80's `EI`.
    Never,
    /// The interrupt is taken if the instruction leaves interrupts enabled.
    IfEnabled,
    /// The interrupt is taken even if the instruction disables interrupts, as after the 6502's
    /// `SEI`.
    Always,
}

/// A CPU's registers and its way of executing instructions.
///
/// A core tells the bus of each push with [`Bus::note_stack`]. One that keeps decoded
/// instructions marks their bytes with [`Bus::mark_code`], and asks [`Bus::has_stale_code`] on
/// entry and after a store.
pub trait Core {
    /// Reads the initial state, such as a reset vector, from memory once the program is loaded.
    fn reset(&mut self, _bus: &Bus) {}

    /// Runs until an instruction stops it, or until [`Cost::cycles`] has reached `deadline`, which
    /// it may pass by a few instructions. It stops before any hooked instruction, even if that is
    /// the first.
    fn run(&mut self, bus: &mut Bus, deadline: u64) -> Stop;

    /// Runs one instruction, hooked or not.
    fn step(&mut self, bus: &mut Bus) -> Result<(), Stop>;

    /// This core's interface to the JIT, if its code can be compiled.
    fn liftable(&mut self) -> Option<&mut dyn Liftable> {
        None
    }

    /// Whether the CPU currently accepts interrupts.
    fn is_interruptible(&self) -> bool;

    /// How the CPU will treat a waiting interrupt once the next instruction has run. By default,
    /// an instruction that enables interrupts is always followed by one more instruction.
    fn interrupt_poll(&self, _bus: &Bus) -> InterruptPoll {
        if self.is_interruptible() { InterruptPoll::IfEnabled } else { InterruptPoll::Never }
    }

    /// Takes a hardware interrupt. `vector` is the number on an x86, the byte on the data bus of a
    /// Z80, and the handler's code pointer on an AVR.
    fn interrupt(&mut self, bus: &mut Bus, vector: u32) -> Result<(), Stop>;

    /// The most cycles by which [`Core::run`] can overrun its deadline, not counting its last
    /// instruction.
    fn overshoot(&self) -> u64 {
        0
    }

    fn register(&self, register: Register) -> u32;

    /// Sets a register to as many low bits of `value` as it has.
    fn set_register(&mut self, register: Register, value: u32);

    /// The address of the next instruction.
    fn pc(&self) -> Address;

    /// The flat address of a code pointer: through CS on an 8086, doubled on an AVR.
    fn code_address(&self, pointer: u32) -> Address;

    /// The flat address of a data pointer: through DS on an 8086, in the data space on an AVR.
    fn data_address(&self, pointer: u32) -> Address;

    /// The address range to which the hardware confines the stack. It is used as the stack guard if
    /// the memory map sets none.
    fn stack_limits(&self) -> Option<Range<Address>> {
        None
    }

    /// Goes to a code pointer, and leaves any halted state.
    fn jump(&mut self, pointer: u32);

    /// Pushes a return address as a call instruction would, and goes to a code pointer. Gives
    /// the address that the routine will return to, where no program keeps an instruction.
    fn call(&mut self, bus: &mut Bus, pointer: u32) -> Result<Address, Trap>;

    /// Does what a return instruction would.
    fn force_return(&mut self, bus: &mut Bus) -> Result<(), Trap>;

    /// All the work done since reset. It only grows: [`Core::restore`] leaves it alone.
    fn cost(&self) -> Cost;

    /// Remembers the registers.
    fn snapshot(&mut self);

    /// Puts back the registers of the last snapshot.
    fn restore(&mut self);
}
