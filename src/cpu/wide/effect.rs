//! What an instruction asks for beyond its registers: a load, a store, a jump or a stop.

use super::op::{BlockExit, Run, Tally, slot};
use super::{Isa, Op};
use crate::cpu::domain::{Concrete, Domain, Int, Memory, Value};
use crate::cpu::{Bus, Stop, Trap};
use crate::image::Address;

/// How much is loaded or stored, and how a load is extended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Width {
    Byte,
    SignedByte,
    Half,
    SignedHalf,
    Word,
}

impl Width {
    #[inline(always)]
    pub(super) fn size(self) -> u32 {
        match self {
            Self::Byte | Self::SignedByte => 1,
            Self::Half | Self::SignedHalf => 2,
            Self::Word => 4,
        }
    }

    #[inline(always)]
    pub(super) fn extend<D: Domain>(self, value: D::U32) -> D::U32 {
        match self {
            Self::SignedByte => value.u8().signed(),
            Self::SignedHalf => value.u16().signed(),
            _ => value,
        }
    }

    #[inline(always)]
    fn check<S: Isa>(self, at: Address) -> Result<(), Trap> {
        let is_refused = self != Self::Word && S::takes_only_words::<Concrete>(at.0);
        if is_refused { Err(Trap::NotAWord(at)) } else { Ok(()) }
    }
}

/// The part of an instruction that remains once its handler's body has run. `W` is the
/// domain's word.
#[derive(Clone, Copy)]
pub enum Effect<W = u32> {
    /// No further effect: continue with the next instruction.
    Next,
    /// Load `d` from an address.
    Load(Width, W),
    /// Store `d` at an address.
    Store(Width, W),
    /// The handler has already written to memory, and may have changed code.
    Stored,
    /// Branch to the op's target if the condition is true.
    Branch(bool),
    /// Go to an address.
    Jump(W),
    /// Go to a routine, which should return to the next instruction.
    Call(W),
    /// Go back to a caller.
    Return(W),
    /// Stop the core: before the instruction if it is a trap, and else after it.
    Stop(Stop),
}

impl<W> From<()> for Effect<W> {
    #[inline(always)]
    fn from((): ()) -> Self {
        Self::Next
    }
}

impl<W> From<Result<(), Trap>> for Effect<W> {
    #[inline(always)]
    fn from(result: Result<(), Trap>) -> Self {
        result.map(|()| Self::Next).into()
    }
}

impl<W> From<Result<Self, Trap>> for Effect<W> {
    #[inline(always)]
    fn from(result: Result<Self, Trap>) -> Self {
        match result {
            Ok(effect) => effect,
            Err(trap) => Self::Stop(Stop::Trap(trap)),
        }
    }
}

/// Makes a [`Handler`](super::Handler) from what looks like a closure over the [`Cpu`](super::Cpu),
/// the [`Op`] and, optionally, the bus. The body is compiled twice, for the interpreter and for the
/// JIT, and returns anything that converts to an [`Effect`]. The effect is nearly always known at
/// compile time, so each handler keeps only its own arm of `apply`.
macro_rules! handler {
    (|$cpu:pat_param, $op:pat_param $(, $bus:pat_param)?| $body:expr) => {
        $crate::cpu::wide::Handler {
            run: |run, bus, ops| {
                // Every block ends with an op that leaves it, so there is always a next op.
                let [op, _, ..] = ops else { return };
                #[allow(clippy::useless_conversion, reason = "symbols need the conversions")]
                let effect = {
                    let $cpu = &mut run.cpu;
                    let $op = op;
                    $(let $bus = &mut *bus;)?
                    $body
                };
                $crate::cpu::wide::Effect::<u32>::from(effect).apply(run, bus, ops)
            },
            lift: |$cpu, $op, _bus| {
                $(let $bus = _bus;)?
                $crate::cpu::wide::Effect::from($body)
            },
        }
    };
}
pub(crate) use handler;

impl<W> Effect<W> {
    /// A software interrupt, which must have a stub.
    pub fn interrupt<D: Domain>(bus: &mut impl Memory<D>, number: u8) -> Result<Self, Trap> {
        let is_stubbed = bus.with_bus(|bus| Ok(bus.map().stubbed_interrupts.contains(&number)))?;
        if is_stubbed {
            Ok(Self::Stop(Stop::Interrupt(number)))
        } else {
            Err(Trap::Interrupt(number))
        }
    }
}

impl Effect {
    /// Applies this effect for the first of `ops`, and continues with the next op.
    #[inline(always)]
    pub fn apply<S: Isa>(self, run: &mut Run<'_, S>, bus: &mut Bus, ops: &[Op<S>]) {
        let op = &ops[0];
        match self {
            Self::Next | Self::Branch(false) => {}
            Self::Load(width, at) => {
                let value = match width.size() {
                    _ if width.check::<S>(Address(at)).is_err() => None,
                    1 => bus.read_wide_plain::<1>(Address(at)),
                    2 => bus.read_wide_plain::<2>(Address(at)),
                    _ => bus.read_wide_plain::<4>(Address(at)),
                };
                let Some(value) = value else { return load(run, bus, ops, width, Address(at)) };
                run.cpu[op.d] = width.extend::<Concrete>(value);
            }
            Self::Store(width, at) => {
                let stored = match width.size() {
                    _ if width.check::<S>(Address(at)).is_err() => None,
                    1 => bus.write_wide_plain::<1>(Address(at), run.cpu[op.d]),
                    2 => bus.write_wide_plain::<2>(Address(at), run.cpu[op.d]),
                    _ => bus.write_wide_plain::<4>(Address(at), run.cpu[op.d]),
                };
                if stored.is_none() {
                    return store(run, bus, ops, width, Address(at));
                }
            }
            Self::Stored if bus.has_stale_code() => return stop(run, op, Ok(())),
            Self::Stored => {}
            Self::Branch(true) => {
                let tally = op.tally.plus(Tally::new(S::TAKEN_CYCLES.into(), 0));
                return leave(run, bus, tally, op.target, BlockExit::Branch);
            }
            Self::Jump(to) | Self::Call(to) | Self::Return(to) => {
                return leave(run, bus, op.tally, to, BlockExit::Branch);
            }
            Self::Stop(why) => return stop(run, op, Err(why)),
        }
        (ops[1].handler.run)(run, bus, &ops[1..])
    }
}

/// Leaves a block whose work is `tally`, and chains to the block at `to` if that is cached and the
/// deadline allows.
#[inline(always)]
pub fn leave<S: Isa>(run: &mut Run<'_, S>, bus: &mut Bus, tally: Tally, to: u32, exit: BlockExit) {
    run.spent = run.spent.plus(tally);
    let index = run.entries[slot(to)] as usize;
    match run.ops.get(index..) {
        Some(ops @ [first, ..]) if first.pc == to && run.spent < run.limit => {
            (first.handler.run)(run, bus, ops)
        }
        _ => {
            run.cpu.pc = to;
            run.outcome = Ok(exit);
        }
    }
}

/// Ends the chain of handlers at `op`, and returns to the run loop.
#[cold]
#[inline(never)]
fn stop<S: Isa>(run: &mut Run<'_, S>, op: &Op<S>, outcome: Result<(), Stop>) {
    let (tally, pc) = match outcome {
        Err(Stop::Trap(_)) => (op.tally.minus(Tally::new(op.cycles.into(), 1)), op.pc),
        _ => (op.tally, op.next_pc()),
    };
    run.spent = run.spent.plus(tally);
    run.cpu.pc = pc;
    run.outcome = outcome.map(|()| BlockExit::FallThrough);
}

#[cold]
#[inline(never)]
fn load<S: Isa>(run: &mut Run<'_, S>, bus: &mut Bus, ops: &[Op<S>], width: Width, at: Address) {
    let value = width.check::<S>(at).and_then(|()| bus.read_wide(at, width.size()));
    Effect::from(value.map(|value| run.cpu[ops[0].d] = width.extend::<Concrete>(value)))
        .apply(run, bus, ops);
}

#[cold]
#[inline(never)]
fn store<S: Isa>(run: &mut Run<'_, S>, bus: &mut Bus, ops: &[Op<S>], width: Width, at: Address) {
    let value = run.cpu[ops[0].d];
    let stored = width.check::<S>(at).and_then(|()| bus.write_wide(at, width.size(), value));
    Effect::from(stored.map(|()| Effect::Stored)).apply(run, bus, ops);
}
