//! The run loop, which turns any [`Isa`] into a [`Core`].

use super::blocks::{BLOCK_LENGTH, Blocks};
use super::lift::lift;
use super::op::{BlockExit, Run, Tally};
use super::{Cpu, Isa};
use crate::cpu::lift::{Liftable, Recorder, SlotValues, load_slots, save_slots};
use crate::cpu::{Bus, Core, Cost, Register, Stop, Trap};
use crate::image::Address;

/// Where routines return to the host. No chip has code there.
const EXIT: u32 = 0xEFFF_FFFE;
/// The cycles after which the handlers return. This bounds the host's stack in a build that
/// does not turn their calls into jumps.
const SLICE: u64 = if cfg!(debug_assertions) { 256 } else { 4096 };
/// More cycles than any instruction takes.
const LONGEST_CYCLES: u64 = 16;
/// How far past its deadline a run goes in search of a branch: no less than the longest block.
const MOST_OVERRUN: u64 = BLOCK_LENGTH as u64 * LONGEST_CYCLES;

/// A 32-bit CPU without its peripherals. It takes no interrupts.
pub struct WideCore<S: Isa> {
    cpu: Cpu<S>,
    saved: Cpu<S>,
    cost: Cost,
    blocks: Blocks<S>,
}

impl<S: Isa> WideCore<S> {
    pub fn new() -> Self {
        let cpu = Cpu::default();
        Self { cpu, saved: cpu, cost: Cost::default(), blocks: Blocks::new() }
    }

    /// Runs the block at `index`, and those that it leads to until `cycles` are spent.
    #[inline]
    fn enter(&mut self, bus: &mut Bus, index: usize, cycles: u16) -> Result<BlockExit, Stop> {
        let Blocks { ops, entries, .. } = &self.blocks;
        let spent = Tally::default();
        let limit = Tally::new(cycles, 0);
        let mut run =
            Run { cpu: self.cpu, ops, entries, spent, limit, outcome: Ok(BlockExit::FallThrough) };
        (ops[index].handler.run)(&mut run, bus, &ops[index..]);
        self.cpu = run.cpu;
        self.cost += run.spent.cost();
        run.outcome
    }
}

impl<S: Isa> Core for WideCore<S> {
    fn reset(&mut self, bus: &Bus) {
        S::reset(&mut self.cpu, bus);
        self.snapshot();
    }

    /// Runs until the first taken branch after the deadline. Other block boundaries depend on
    /// earlier runs and hooks, so stopping at one of them would make results vary.
    fn run(&mut self, bus: &mut Bus, deadline: u64) -> Stop {
        let mut exit = BlockExit::Branch;
        loop {
            if bus.has_hook(self.pc()) {
                return Stop::Hook;
            }
            let cycles = deadline.saturating_sub(self.cost.cycles).min(SLICE) as u16;
            if cycles == 0
                && (exit == BlockExit::Branch || self.cost.cycles - deadline >= MOST_OVERRUN)
            {
                return Stop::OutOfCycles;
            }
            self.blocks.refresh(bus);
            let found = match cycles {
                0 => self.blocks.find_single(bus, self.cpu.pc),
                _ => self.blocks.find(bus, self.cpu.pc),
            };
            match found.map_err(Stop::from).and_then(|index| self.enter(bus, index, cycles)) {
                Ok(next) => exit = next,
                Err(stop) => return stop,
            }
        }
    }

    fn step(&mut self, bus: &mut Bus) -> Result<(), Stop> {
        self.blocks.refresh(bus);
        let index = self.blocks.find_single(bus, self.cpu.pc)?;
        self.enter(bus, index, 0).map(drop)
    }

    fn liftable(&mut self) -> Option<&mut dyn Liftable> {
        Some(self)
    }

    fn is_interruptible(&self) -> bool {
        false
    }

    fn interrupt(&mut self, _: &mut Bus, vector: u32) -> Result<(), Stop> {
        Err(Trap::Interrupt(vector as u8).into())
    }

    fn overshoot(&self) -> u64 {
        MOST_OVERRUN + LONGEST_CYCLES
    }

    fn register(&self, register: Register) -> u32 {
        S::register(&self.cpu, register)
    }

    fn set_register(&mut self, register: Register, value: u32) {
        S::set_register(&mut self.cpu, register, value);
    }

    fn pc(&self) -> Address {
        Address(self.cpu.pc)
    }

    fn code_address(&self, pointer: u32) -> Address {
        Address(pointer & !S::POINTER_TAG)
    }

    fn data_address(&self, pointer: u32) -> Address {
        Address(pointer)
    }

    fn jump(&mut self, pointer: u32) {
        self.cpu.pc = self.code_address(pointer).0;
    }

    fn call(&mut self, _: &mut Bus, pointer: u32) -> Result<Address, Trap> {
        self.cpu[S::LINK] = EXIT | S::POINTER_TAG;
        self.jump(pointer);
        Ok(Address(EXIT))
    }

    fn force_return(&mut self, _: &mut Bus) -> Result<(), Trap> {
        self.jump(self.cpu[S::LINK]);
        Ok(())
    }

    fn cost(&self) -> Cost {
        self.cost
    }

    fn snapshot(&mut self) {
        self.saved = self.cpu;
    }

    fn restore(&mut self) {
        self.cpu = self.saved;
    }
}

impl<S: Isa> Liftable for WideCore<S> {
    fn lift(&self, bus: &mut Bus, pc: u32, recorder: &mut Recorder) {
        if let Ok(op) = S::decode(bus, pc) {
            lift(&op, recorder);
        }
    }

    fn next_pointer(&self) -> u32 {
        self.cpu.pc
    }

    fn hand_over(&mut self, values: &mut SlotValues) {
        save_slots(&mut self.cpu, values);
    }

    fn take_back(&mut self, values: &SlotValues, pc: u32, work: Cost) {
        load_slots(&mut self.cpu, values);
        self.cpu.pc = pc;
        self.cost += work;
    }
}
