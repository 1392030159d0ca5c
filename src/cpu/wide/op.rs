//! A decoded instruction, and what the handlers share while they run.

use super::{Cpu, Effect, Isa, Reg};
use crate::cpu::lift::{Recorder, Symbol, Symbolic};
use crate::cpu::{Bus, Cost, Stop};

/// What an instruction does, compiled twice by [`handler!`](super::handler).
#[derive(Clone, Copy)]
pub struct Handler<S: Isa> {
    /// Runs the first op of a slice, and tail-calls the handler of the next.
    pub run: ConcreteStep<S>,
    /// Runs an op on symbols.
    pub lift: SymbolicStep<S>,
}

/// The interpreter's half of a [`Handler`].
pub type ConcreteStep<S> = fn(&mut Run<'_, S>, &mut Bus, &[Op<S>]);

/// The JIT's half of a handler, which runs an op on symbolic values.
pub type SymbolicStep<S> = fn(&mut LiftedCpu<S>, &Op<S>, &mut Recorder) -> Effect<Symbol<u32>>;

/// A CPU's state in symbols.
pub type LiftedCpu<S> = Cpu<<S as Isa>::Lifted, Symbolic>;

impl<S: Isa> Handler<S> {
    /// The handler of a pseudo-op, which stands for no instruction and is never lifted.
    pub fn pseudo(run: ConcreteStep<S>) -> Self {
        Self { run, lift: |_, _, _| Effect::Next }
    }
}

/// The size of the table through which blocks chain to each other.
pub const ENTRIES: usize = 1 << 15;

/// The table through which blocks chain: for each [`slot`], the index of a block's first op, or 0.
/// Addresses may share a slot.
pub type Entries = [u32; ENTRIES];

/// Where [`Entries`] keeps the block that starts at `pc`. No instruction is shorter than 2 bytes.
#[inline(always)]
pub fn slot(pc: u32) -> usize {
    pc as usize / 2 % ENTRIES
}

/// An instruction, laid out for its handler.
#[derive(Clone, Copy)]
pub struct Op<S: Isa> {
    pub handler: Handler<S>,
    /// The destination register, or the register that is loaded or stored.
    pub d: Reg,
    /// The first source register, or the base register of an address.
    pub n: Reg,
    /// The second source register.
    pub m: Reg,
    /// The immediate operand, already scaled and extended.
    pub imm: u32,
    /// The branch target.
    pub target: u32,
    /// The instruction's address.
    pub pc: u32,
    pub length: u8,
    /// The instruction's cycle count, without the extra cost of a taken branch.
    pub cycles: u8,
    /// Whether control never falls through to the next instruction.
    pub ends_block: bool,
    /// Whether the instruction may lower the stack pointer without telling the bus.
    pub moves_stack: bool,
    /// The cycles and instructions from the start of the block up to and including this op.
    pub tally: Tally,
}

impl<S: Isa> Op<S> {
    /// A one-cycle op with no behaviour yet.
    pub fn new(pc: u32, length: u8, [d, n, m]: [Reg; 3]) -> Self {
        Self {
            handler: Handler::pseudo(|_, _, _| {}),
            d,
            n,
            m,
            imm: 0,
            target: 0,
            pc,
            length,
            cycles: 1,
            ends_block: false,
            moves_stack: false,
            tally: Tally::default(),
        }
    }

    /// This op with a constant operand.
    pub fn with(self, imm: u32) -> Self {
        Self { imm, ..self }
    }

    /// This op with its cycle count.
    pub fn takes(self, cycles: u32) -> Self {
        Self { cycles: cycles as u8, ..self }
    }

    pub fn does(self, handler: Handler<S>) -> Self {
        Self { handler, ..self }
    }

    /// As [`Op::does`], for an unconditional jump, which ends its block.
    pub fn jumps(self, handler: Handler<S>) -> Self {
        Self { handler, ends_block: true, ..self }
    }

    /// The address of the next instruction.
    #[inline(always)]
    pub fn next_pc(&self) -> u32 {
        self.pc.wrapping_add(self.length.into())
    }
}

/// A count of cycles in the high half and of instructions in the low half, so that one addition
/// updates both. Each stays below 65,536.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tally(u32);

impl Tally {
    #[inline(always)]
    pub fn new(cycles: u16, instructions: u16) -> Self {
        Self(u32::from(cycles) << 16 | u32::from(instructions))
    }

    #[inline(always)]
    pub fn plus(self, more: Self) -> Self {
        Self(self.0.wrapping_add(more.0))
    }

    pub fn minus(self, less: Self) -> Self {
        Self(self.0 - less.0)
    }

    pub fn cost(self) -> Cost {
        Cost { cycles: (self.0 >> 16).into(), instructions: (self.0 & 0xFFFF).into() }
    }
}

/// The state that handlers share while they chain from block to block.
pub struct Run<'a, S: Isa> {
    pub cpu: Cpu<S>,
    pub ops: &'a [Op<S>],
    pub entries: &'a Entries,
    pub spent: Tally,
    /// The count of cycles and instructions after which the handlers return to the run loop.
    pub limit: Tally,
    pub outcome: Result<BlockExit, Stop>,
}

/// How control left a block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlockExit {
    /// By a taken branch, a jump, a call or a return.
    Branch,
    /// To the next instruction, as the block was cut short there.
    FallThrough,
}
