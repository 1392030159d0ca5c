//! The run loop, and the Z80 and the 8080 as a [`Core`].

use super::access::Execution;
use super::registers::{INTEL_NAMES, Registers, Z80Register, ZILOG_NAMES};
use crate::cpu::domain::Value;
use crate::cpu::eight_bit::{self, EXIT, Stopped, on_bus};
use crate::cpu::lift::{Liftable, Recorder, SlotValues, Symbolic, load_slots, save_slots};
use crate::cpu::{Bus, Core, Cost, InterruptPoll, Register, Stop, Trap};
use crate::image::Address;

pub type Z80Core = SharedCore<false>;
pub type I8080Core = SharedCore<true>;

/// A Z80 or, if `INTEL`, an 8080.
pub struct SharedCore<const INTEL: bool> {
    pub(super) cpu: Registers,
    saved: Registers,
    cost: Cost,
}

impl<const INTEL: bool> SharedCore<INTEL> {
    /// A CPU after reset, with every register 0, so that R too starts the same in every run.
    pub fn new() -> Self {
        let mut cpu: Registers = Registers::default();
        cpu.set_flags::<INTEL>(0);
        Self { cpu, saved: cpu, cost: Cost::default() }
    }

    fn place(register: Register) -> Z80Register {
        if INTEL { INTEL_NAMES[register.0].1 } else { ZILOG_NAMES[register.0].1 }
    }

    #[inline(always)]
    fn on(
        &mut self,
        bus: &mut Bus,
        work: impl FnOnce(&mut Execution<'_, INTEL>) -> Result<(), Stopped>,
    ) -> Result<(), Stop> {
        let pc = self.cpu.pc;
        let mut stop = Stop::Halted;
        let mut guest = Execution { cpu: &mut self.cpu, bus, pc, cost: self.cost, stop: &mut stop };
        let outcome = work(&mut guest);
        self.cost = guest.cost;
        self.cpu.pc = guest.pc;
        outcome.map_err(|Stopped| stop)
    }

    /// Runs an operation that the host has asked for, such as a call, between two instructions.
    fn for_host(
        &mut self,
        bus: &mut Bus,
        work: impl FnOnce(&mut Execution<'_, INTEL>) -> Result<(), Stopped>,
    ) -> Result<(), Trap> {
        if let Err(Stop::Trap(trap)) = self.on(bus, work) { Err(trap) } else { Ok(()) }
    }

    /// Runs one instruction, and then more until a hook or the deadline.
    #[inline(never)]
    fn execute(&mut self, bus: &mut Bus, deadline: u64) -> Result<(), Stop> {
        // The loop must be inlined, or PC and the counts would be kept in memory.
        self.on(
            bus,
            #[inline(always)]
            |guest| {
                loop {
                    let pc = guest.pc;
                    if guest.step().is_err() {
                        if matches!(guest.stop, Stop::Trap(_)) {
                            guest.pc = pc;
                        }
                        return Err(Stopped);
                    }
                    if guest.cost.cycles >= deadline || guest.bus.is_hooked(on_bus(guest.pc)) {
                        return Ok(());
                    }
                }
            },
        )
    }
}

impl<const INTEL: bool> Core for SharedCore<INTEL> {
    fn run(&mut self, bus: &mut Bus, deadline: u64) -> Stop {
        eight_bit::run(self, bus, deadline, Self::execute)
    }

    fn step(&mut self, bus: &mut Bus) -> Result<(), Stop> {
        self.execute(bus, 0)
    }

    fn liftable(&mut self) -> Option<&mut dyn Liftable> {
        Some(self)
    }

    fn is_interruptible(&self) -> bool {
        self.cpu.iff1
    }

    fn interrupt_poll(&self, bus: &Bus) -> InterruptPoll {
        const EI: u8 = 0xFB;
        if bus.peek(self.pc()) == Some(EI) {
            InterruptPoll::Never
        } else {
            InterruptPoll::IfEnabled
        }
    }

    fn interrupt(&mut self, bus: &mut Bus, vector: u32) -> Result<(), Stop> {
        let vector = vector as u8;
        self.on(bus, |guest| {
            let (handler, states) = match guest.cpu.interrupt_mode {
                // In interrupt mode 0, the byte on the data bus is assumed to be an RST
                // instruction.
                0 => (u16::from(vector & 0x38), if INTEL { 11 } else { 13 }),
                1 => (0x38, 13),
                _ => (guest.read_word(u16::from_be_bytes([guest.cpu.i, vector]))?, 19),
            };
            guest.cpu.iff1 = false;
            guest.cpu.iff2 = false;
            guest.cpu.refresh = guest.cpu.refresh.wrapping_add(1);
            guest.spend(states);
            guest.call(handler)
        })
    }

    fn register(&self, register: Register) -> u32 {
        self.cpu.get(Self::place(register)).into()
    }

    fn set_register(&mut self, register: Register, value: u32) {
        self.cpu.set::<INTEL>(Self::place(register), value as u16);
    }

    fn pc(&self) -> Address {
        on_bus(self.cpu.pc)
    }

    fn code_address(&self, pointer: u32) -> Address {
        on_bus(pointer as u16)
    }

    fn data_address(&self, pointer: u32) -> Address {
        on_bus(pointer as u16)
    }

    fn jump(&mut self, pointer: u32) {
        self.cpu.pc = pointer as u16;
    }

    fn call(&mut self, bus: &mut Bus, pointer: u32) -> Result<Address, Trap> {
        self.for_host(bus, |guest| guest.push(EXIT))?;
        self.jump(pointer);
        Ok(on_bus(EXIT))
    }

    fn force_return(&mut self, bus: &mut Bus) -> Result<(), Trap> {
        self.for_host(bus, |guest| guest.ret())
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

impl<const INTEL: bool> Liftable for SharedCore<INTEL> {
    fn lift(&self, _: &mut Bus, pc: u32, recorder: &mut Recorder) {
        let mut cpu = Registers::<Symbolic>::default();
        recorder.begin(&mut cpu);
        let mut guest = Execution::<INTEL, _> {
            cpu: &mut cpu,
            bus: &mut *recorder,
            pc: (pc as u16).into(),
            cost: Cost::default(),
            stop: &mut Stop::Halted,
        };
        if guest.step().is_ok() {
            let Execution { pc: next, cost, .. } = guest;
            recorder.retire(&mut cpu, cost.cycles, next.u32());
        }
    }

    fn next_pointer(&self) -> u32 {
        self.cpu.pc.into()
    }

    fn hand_over(&mut self, values: &mut SlotValues) {
        save_slots(&mut self.cpu, values);
    }

    fn take_back(&mut self, values: &SlotValues, pc: u32, work: Cost) {
        load_slots(&mut self.cpu, values);
        self.cpu.pc = pc as u16;
        self.cost += work;
    }
}
