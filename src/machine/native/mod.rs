//! A machine around one of our own cores.

mod peripherals;
mod run;

use std::cell::{Cell, RefCell, RefMut};

use self::peripherals::KeyWatch;
use super::endless::LoopWatch;
use super::jit::Jit;
use super::log::CrashLog;
use super::peripherals::{Peripherals, Polled};
use super::probe::HookTable;
use super::timer::Clock;
use super::{BuildError, Crash, Event, Guard, Machine, SharedObserver, Substitution, Usage};
use crate::cpu::{Bus, Console, Core, Cost, MemoryMap, Model, Register, Stop, Trap};
use crate::image::{Address, Image};

pub struct Native {
    model: &'static Model,
    core: Box<dyn Core>,
    bus: Bus,
    jit: Jit,
    budget: u64,
    deadline: u64,
    /// The return address given to routines that the host calls.
    exit: Option<Address>,
    /// Whether the last run stopped at a hook, which must not stop the next one too.
    is_at_hook: bool,
    clock: Clock,
    /// An event that the next run returns again, without executing anything.
    repeated: Option<Event>,
    /// The clock, the repeated event and the time at the snapshot.
    saved: (Clock, Option<Event>, u64),
    keys: RefCell<KeyWatch>,
    loops: LoopWatch,
    polled: Cell<Option<Polled>>,
    log: CrashLog,
    observer: Option<SharedObserver>,
    probes: HookTable,
}

impl Native {
    pub fn new(model: &'static Model, map: &MemoryMap, image: &Image) -> Result<Self, BuildError> {
        let unsupported = BuildError::Unsupported;
        let core =
            model.core.ok_or_else(|| unsupported(format!("there is no native {}", model.name)))?;
        let reach = model.address_space.mask();
        if let Some(region) = map.regions.iter().find(|region| region.range.end.0 - 1 > reach) {
            let start = model.listed(region.range.start);
            return Err(unsupported(format!("the memory at {start} ends beyond the CPU's reach")));
        }
        let mut core = core(map);
        let stack = map.stack.clone().or_else(|| core.stack_limits());
        let log = CrashLog::new(stack.clone());
        let bus = super::loaded_bus(model, MemoryMap { stack, ..map.clone() }, image)?;
        core.reset(&bus);
        Ok(Self {
            model,
            core,
            bus,
            jit: Jit::off(),
            budget: 0,
            deadline: 0,
            exit: None,
            is_at_hook: false,
            clock: Clock::new(map.timer),
            repeated: None,
            saved: (Clock::new(map.timer), None, 0),
            keys: RefCell::default(),
            loops: LoopWatch::default(),
            polled: Cell::new(None),
            log,
            observer: None,
            probes: HookTable::default(),
        })
    }

    /// This machine, with the JIT enabled.
    pub fn with_jit(mut self) -> Self {
        self.jit = Jit::new(self.model, &mut *self.core, &self.bus);
        self
    }

    fn trapped(&self, trap: Trap) -> Crash {
        self.log.fault(Guard::Trap(trap), Some(self.core.pc()))
    }

    /// Drops the state of a half-done instruction, such as answers from devices.
    #[inline]
    fn leave_instruction(&mut self) {
        self.is_at_hook = false;
        self.repeated = None;
        self.bus.clear_answers();
    }
}

impl Drop for Native {
    fn drop(&mut self) {
        std::mem::replace(&mut self.jit, Jit::off()).retire(self.model, &*self.core, &self.bus);
    }
}

impl Machine for Native {
    fn model(&self) -> &'static Model {
        self.model
    }

    fn read(&self, start: Address, into: &mut [u8]) -> Result<(), Trap> {
        self.bus.peek_all(start, into)
    }

    fn lend(&self, pointer: u32, length: usize) -> Option<&[u8]> {
        self.bus.lend(self.core.data_address(pointer), length)
    }

    fn write(&mut self, start: Address, bytes: &[u8]) -> Result<(), Trap> {
        self.bus.poke_all(start, bytes)
    }

    fn register(&self, register: Register) -> u32 {
        self.core.register(register)
    }

    fn set_register(&mut self, register: Register, value: u32) {
        self.core.set_register(register, value);
    }

    fn pc(&self) -> Address {
        self.core.pc()
    }

    fn code_address(&self, pointer: u32) -> Address {
        self.core.code_address(pointer)
    }

    fn data_address(&self, pointer: u32) -> Address {
        self.core.data_address(pointer)
    }

    fn jump(&mut self, pointer: u32) {
        self.leave_instruction();
        self.bus.console().is_waiting = false;
        self.core.jump(pointer);
    }

    fn call(&mut self, pointer: u32) -> Result<(), Crash> {
        self.leave_instruction();
        self.bus.console().is_waiting = false;
        let exit = self.core.call(&mut self.bus, pointer).map_err(|trap| self.trapped(trap))?;
        if self.exit.replace(exit) != Some(exit) {
            self.hook(exit);
        }
        Ok(())
    }

    fn force_return(&mut self) -> Result<(), Crash> {
        self.leave_instruction();
        self.core.force_return(&mut self.bus).map_err(|trap| self.trapped(trap))
    }

    fn hook(&mut self, at: Address) {
        self.probes.hook(&mut self.bus, at);
    }

    fn unhook(&mut self, at: Address) {
        self.probes.unhook(&mut self.bus, at);
    }

    fn substitute(&mut self, substitution: Option<Substitution>) {
        self.probes.substitute(&mut self.bus, substitution);
    }

    fn console(&self) -> Option<RefMut<'_, Console>> {
        Some(self.bus.console())
    }

    fn peripherals(&self) -> Option<&dyn Peripherals> {
        Some(self)
    }

    fn peripherals_mut(&mut self) -> Option<&mut dyn Peripherals> {
        Some(self)
    }

    fn set_budget(&mut self, cycles: u64) {
        self.keys.get_mut().take_quiet_cycles();
        self.budget = cycles;
        self.deadline = self.core.cost().cycles.saturating_add(cycles);
    }

    fn run(&mut self) -> Result<Event, Crash> {
        if let Some(event) = self.repeated.take() {
            self.is_at_hook = matches!(event, Event::Hook(_));
            return Ok(event);
        }
        self.deadline = self.deadline.saturating_add(self.keys.get_mut().take_quiet_cycles());
        if std::mem::take(&mut self.keys.get_mut().is_spinning) {
            self.clock.skip_to_tick(&*self.core);
        }
        // An instruction that is retried after a device access has already passed any hook on it.
        self.is_at_hook |= self.bus.has_answers();
        let had_budget = self.core.cost().cycles <= self.deadline;
        let stop = match self.observer.clone() {
            None => self.run_freely(),
            Some(observer) => self.run_observed(&observer),
        };
        self.is_at_hook = false;
        let pc = self.core.pc();
        match stop {
            Stop::Hook if self.exit == Some(pc) => Ok(Event::Returned),
            Stop::Trap(_) if let Some(access) = self.bus.unserved_access() => {
                self.bus.clear_unserved();
                Ok(Event::Device(access))
            }
            Stop::Trap(trap) => Err(self.trapped(trap)),
            Stop::OutOfCycles if self.clock.has_ticked => {
                self.clock.has_ticked = false;
                Ok(Event::Tick)
            }
            Stop::Halted => Ok(Event::Halted),
            // The budget is checked here too, or a loop that meets a hook on each turn would never
            // end.
            Stop::Hook if self.core.cost().cycles <= self.deadline => {
                self.is_at_hook = true;
                Ok(Event::Hook(pc))
            }
            // The core is already past the software interrupt, so report it now or it is lost.
            Stop::Interrupt(number) if had_budget => Ok(Event::Interrupt(number)),
            _ => Err(self.log.fault(Guard::Budget(self.budget), Some(pc))),
        }
    }

    fn take_overflow(&mut self) -> Option<Crash> {
        self.log.take_overflow()
    }

    fn snapshot(&mut self) {
        self.bus.snapshot();
        self.core.snapshot();
        self.saved = (self.clock.clone(), self.repeated, self.clock.time(&*self.core));
        self.keys.get_mut().snapshot();
        self.loops.reset();
    }

    fn restore(&mut self) {
        self.is_at_hook = false;
        self.log.forget_history();
        self.bus.restore();
        self.core.restore();
        self.clock.clone_from(&self.saved.0);
        self.repeated = self.saved.1;
        self.clock.set_time(&*self.core, self.saved.2);
        self.keys.get_mut().restore();
        self.loops.reset();
    }

    fn cost(&self) -> Cost {
        self.core.cost()
    }

    fn usage(&self) -> Usage {
        let stack = self.log.stack_peak();
        Usage { cost: self.cost(), ram: self.bus.ram_used(), stack }
    }

    fn observe(&mut self, observer: Option<SharedObserver>) {
        self.log.forget_history();
        match &observer {
            Some(sampler) if sampler.borrow().is_sampling() => {
                if self.probes.sampler.replace(sampler.clone()).is_none() {
                    self.bus.hook_all_memory();
                    self.bus.watch(sampler.borrow().watched());
                }
                return;
            }
            Some(observer) => self.bus.watch(observer.borrow().watched()),
            None => self.bus.watch(&[]),
        }
        self.observer = observer;
    }
}
