//! Unicorn behind the [`Machine`] trait.

use unicorn_engine::{Context, uc_error};

use super::family::UnicornRegister;
use super::state::{GuardState, PauseReason, UnicornEngine};
use super::{bare, family, paging, repairs, watch};
use crate::cpu::{Cost, Family, MemoryMap, Model, RegionKind, Register, Trap};
use crate::image::{Address, Image};
use crate::machine::log::CrashLog;
use crate::machine::{BuildError, Crash, Event, Guard, Machine, SharedObserver, Usage, loaded_bus};

/// The most memory that a map may have.
const MOST_MEMORY: u64 = 64 << 20;
/// The most regions, well short of where Unicorn aborts.
const MOST_REGIONS: usize = 256;

/// Unicorn's numbers for a Cortex-M's SVC and BKPT.
const SUPERVISOR_CALL: u32 = 2;
const BREAKPOINT: u32 = 7;
/// The exception that a Cortex-M takes for any crash that has no handler of its own.
const HARD_FAULT: u8 = 3;

/// How closely a guest is watched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guards {
    /// All the guards that our own cores have.
    All,
    /// Checks only the budget and unmapped pages. This mode does not support observers.
    Bare,
}

pub struct Unicorn {
    model: &'static Model,
    family: Family,
    guards: Guards,
    engine: UnicornEngine<'static>,
    /// Where Unicorn keeps each register, indexed by [`Register`].
    homes: Vec<UnicornRegister>,
    /// The CPU state at reset.
    pristine: Context,
    /// The CPU state at the last snapshot.
    saved: Context,
    budget: u64,
    log: CrashLog,
    observer: Option<SharedObserver>,
}

impl From<uc_error> for BuildError {
    fn from(error: uc_error) -> Self {
        Self::Unsupported(format!("Unicorn cannot build this machine ({error:?})"))
    }
}

impl Unicorn {
    pub fn new(
        guards: Guards,
        model: &'static Model,
        map: &MemoryMap,
        image: &Image,
    ) -> Result<Self, BuildError> {
        let lacking = |what| BuildError::Unsupported(format!("Unicorn has no {what}"));
        let family = model.unicorn.ok_or_else(|| lacking(model.name))?;
        let homes =
            model.registers.iter().map(|r| family.home(r.name).ok_or_else(|| lacking(r.name)));
        let homes = homes.collect::<Result<_, _>>()?;
        check_map(guards, model, map).map_err(BuildError::Unsupported)?;
        let mut map = map.clone();
        if guards == Guards::Bare {
            // Bare mode does not see the guest's writes, so treat all RAM as initialised.
            map.zeroed = map.regions.iter().map(|region| region.range.clone()).collect();
            map.stack = None;
        }
        let bus = loaded_bus(model, map.clone(), image)?;

        let (arch, mode) = family.architecture();
        let mut engine = UnicornEngine::new_with_data(arch, mode, GuardState::new(family, bus))?;
        paging::map(&mut engine)?;
        // With exits enabled, even with none listed, Unicorn keeps its translations between runs.
        engine.ctl_exits_enable()?;
        watch::add_devices(&mut engine)?;
        match guards {
            Guards::All => watch::add_guards(&mut engine)?,
            Guards::Bare => bare::add_budget(&mut engine, model)?,
        }
        family.reset(&mut engine);
        let pristine = engine.context_init()?;
        let saved = engine.context_init()?;
        let log = CrashLog::new(map.stack);
        Ok(Self {
            model,
            family,
            guards,
            engine,
            homes,
            pristine,
            saved,
            budget: 0,
            log,
            observer: None,
        })
    }

    fn watch(&mut self) -> &mut GuardState {
        self.engine.get_data_mut()
    }

    /// Whether the instruction that ran last wrote to memory.
    pub fn has_written(&self) -> bool {
        self.engine.get_data().current.has_written
    }

    /// Runs one instruction, unless an event comes first.
    pub fn step(&mut self) -> Result<Option<Event>, Crash> {
        let at = self.pc();
        self.advance(self.cost().instructions + 1, Some(at))
    }

    /// Runs up to `instructions` instructions without stopping between them.
    #[cfg(test)]
    pub fn run_for(&mut self, instructions: u64) -> Result<Option<Event>, Crash> {
        self.advance(self.cost().instructions + instructions, None)
    }

    /// Runs until the count of instructions is `step_end`, or an event occurs. Any growth of the
    /// stack is attributed to the instruction at `cause`.
    fn advance(&mut self, step_end: u64, cause: Option<Address>) -> Result<Option<Event>, Crash> {
        self.watch().step_end = step_end;
        let outcome = loop {
            let pause = self.resume();
            match self.answer(pause) {
                Ok(None)
                    if self.cost().instructions < step_end
                        || pause == Ok(Some(PauseReason::Stale)) => {}
                outcome => break outcome,
            }
        };
        if let Some(lowest) = self.watch().bus.take_stack_mark() {
            self.log.measure_stack(lowest, cause);
        }
        outcome
    }

    /// Lets Unicorn run until it stops, by itself or for a callback.
    fn resume(&mut self) -> Result<Option<PauseReason>, uc_error> {
        // Drop stale translations a range at a time, as a call for each byte would be slow.
        let stale = self.watch().bus.take_stale_code();
        for run in stale.chunk_by(|a, b| a.0 / 256 == b.0 / 256 && a < b) {
            self.engine.ctl_remove_cache(run[0].0.into(), u64::from(run[run.len() - 1].0) + 1)?;
        }
        let outcome = self.engine.emu_start(self.family.resume_address(&self.engine), 0, 0, 0);
        watch::settle_stack(&mut self.engine);
        repairs::after_a_stop(&mut self.engine);
        self.watch().pause.take().map_or(outcome.map(|()| None), |pause| Ok(Some(pause)))
    }

    /// The event or crash that a stop of Unicorn stands for, if any.
    fn answer(
        &mut self,
        stop: Result<Option<PauseReason>, uc_error>,
    ) -> Result<Option<Event>, Crash> {
        let outcome = match stop {
            Ok(None) => Ok(Some(Event::Halted)),
            Ok(Some(PauseReason::Stepped | PauseReason::Stale)) => Ok(None),
            Ok(Some(PauseReason::Hook)) => {
                let pc = self.pc();
                let watch = self.watch();
                watch.is_at_hook = watch.exit != Some(pc);
                Ok(Some(if watch.is_at_hook { Event::Hook(pc) } else { Event::Returned }))
            }
            Ok(Some(PauseReason::OutOfBudget)) => {
                return Err(self.log.fault(Guard::InstructionBudget(self.budget), Some(self.pc())));
            }
            Ok(Some(PauseReason::Exception(number))) => self.take_exception(number),
            Ok(Some(PauseReason::Trap(trap))) => Err(trap),
            Err(_) if self.has_yielded() => Ok(None),
            Err(_) => Err(self.undecodable()),
        };
        outcome.map_err(|trap| {
            // An instruction that traps has not run.
            let watch = self.engine.get_data_mut();
            watch.instructions -= u64::from(self.guards == Guards::All);
            self.log.fault(Guard::Trap(trap), Some(watch.current.at))
        })
    }

    fn take_exception(&mut self, number: u32) -> Result<Option<Event>, Trap> {
        let number = match number {
            _ if self.family.is_x86() => {
                // Unicorn still holds this exception as pending, and would turn the next into a
                // double fault.
                let registers = family::x86_state(&self.engine);
                self.engine.context_restore(&self.pristine).expect("the context is this engine's");
                for (register, value) in registers {
                    family::set(&mut self.engine, register, value);
                }
                number as u8
            }
            SUPERVISOR_CALL => {
                let instruction = Address(self.pc().0.wrapping_sub(2));
                self.watch().bus.peek(instruction).unwrap_or_default()
            }
            BREAKPOINT => {
                // The next run starts after the BKPT, as after any other halt.
                let next = self.pc() + 2;
                self.family.jump(&mut self.engine, next.0);
                return Ok(Some(Event::Halted));
            }
            _ => return Err(self.hard_fault()),
        };
        if self.watch().bus.map().stubbed_interrupts.contains(&number) {
            return Ok(Some(Event::Interrupt(number)));
        }
        self.family.enter_handler(&mut self.engine, number).map(|()| None)
    }

    /// Whether Unicorn has just run a Cortex-M's YIELD or WFE, after which it reports an error.
    fn has_yielded(&self) -> bool {
        let watch = self.engine.get_data();
        let pc = self.pc().0;
        let half = |back: u32| {
            let mut half = [0; 2];
            self.read(Address(pc.wrapping_sub(back)), &mut half).map(|()| u16::from_le_bytes(half))
        };
        let is_hint = matches!(
            (half(4), half(2)),
            (_, Ok(0xBF10 | 0xBF20)) | (Ok(0xF3AF), Ok(0x8001 | 0x8002))
        );
        !self.family.is_x86() && is_hint && watch.current.at != Address(pc)
    }

    /// The trap of an instruction that Unicorn refuses.
    fn undecodable(&mut self) -> Trap {
        let pc = self.pc();
        let mut opcode = [0; 2];
        let length = if self.family.is_x86() { 1 } else { 2 };
        // A Cortex-M refuses a jump to an even address before it begins the instruction there.
        let has_begun = self.family.is_x86() || self.watch().current.at == pc;
        match self.read(pc, &mut opcode[..length]) {
            Ok(()) if has_begun => Trap::BadOpcode(u16::from_le_bytes(opcode)),
            Ok(()) => Trap::NotThumb(pc),
            Err(_) => self.hard_fault(),
        }
    }

    fn hard_fault(&mut self) -> Trap {
        let pc = self.pc();
        self.watch().bus.peek(pc).map_or(Trap::UnmappedFetch(pc), |_| Trap::Interrupt(HARD_FAULT))
    }

    fn run_observed(&mut self, observer: &SharedObserver) -> Result<Event, Crash> {
        observer.borrow_mut().resumed(self);
        loop {
            let at = self.pc();
            let before = self.cost();
            let event = self.step()?;
            if self.cost() != before {
                self.log.executed(at);
                observer.borrow_mut().executed(at, self);
            }
            if let Some(event) = event {
                return Ok(event);
            }
        }
    }

    fn trapped(&self, trap: Trap) -> Crash {
        self.log.fault(Guard::Trap(trap), Some(self.pc()))
    }
}

/// Refuses a map that Unicorn cannot be given.
fn check_map(guards: Guards, model: &Model, map: &MemoryMap) -> Result<(), String> {
    let reach = model.address_space.mask().saturating_add(1).min(paging::FILLER);
    let size: u64 = map.regions.iter().map(|r| u64::from(r.range.end.0 - r.range.start.0)).sum();
    let has_mirror = map.regions.iter().any(|r| matches!(r.kind, RegionKind::Mirror { .. }));
    if let Some(region) = map.regions.iter().find(|region| region.range.end.0 > reach) {
        Err(format!("the memory at {} ends beyond the CPU's reach", region.range.start))
    } else if size > MOST_MEMORY || map.regions.len() > MOST_REGIONS {
        let mebibytes = MOST_MEMORY >> 20;
        Err(format!("on Unicorn, memory is limited to {mebibytes} MiB in {MOST_REGIONS} ranges"))
    } else if map.timer.is_some() {
        Err("Unicorn counts no cycles, so it cannot run a timer".to_owned())
    } else if has_mirror && guards == Guards::Bare {
        Err("Unicorn has no mirrors without its guards".to_owned())
    } else {
        Ok(())
    }
}

impl Machine for Unicorn {
    fn model(&self) -> &'static Model {
        self.model
    }

    fn read(&self, start: Address, into: &mut [u8]) -> Result<(), Trap> {
        self.engine.get_data().bus.peek_all(start, into)
    }

    fn write(&mut self, start: Address, bytes: &[u8]) -> Result<(), Trap> {
        self.watch().bus.poke_all(start, bytes)
    }

    fn register(&self, register: Register) -> u32 {
        self.homes[register.0].get(&self.engine)
    }

    fn set_register(&mut self, register: Register, value: u32) {
        self.homes[register.0].set(&mut self.engine, value);
    }

    fn pc(&self) -> Address {
        self.family.pc(&self.engine)
    }

    fn code_address(&self, pointer: u32) -> Address {
        self.family.code_address(&self.engine, pointer)
    }

    fn data_address(&self, pointer: u32) -> Address {
        self.family.data_address(&self.engine, pointer)
    }

    fn jump(&mut self, pointer: u32) {
        self.watch().forget_place();
        self.family.jump(&mut self.engine, pointer);
    }

    fn call(&mut self, pointer: u32) -> Result<(), Crash> {
        self.watch().forget_place();
        let exit =
            self.family.call(&mut self.engine, pointer).map_err(|trap| self.trapped(trap))?;
        self.watch().exit = Some(exit);
        Ok(())
    }

    fn force_return(&mut self) -> Result<(), Crash> {
        self.watch().forget_place();
        self.family.force_return(&mut self.engine).map_err(|trap| self.trapped(trap))
    }

    fn hook(&mut self, at: Address) {
        if !self.watch().hooks.contains(&at) {
            self.watch().hooks.push(at);
            if self.guards == Guards::Bare {
                bare::add_hook(&mut self.engine, at).expect("Unicorn takes any number of hooks");
            }
        }
    }

    fn unhook(&mut self, at: Address) {
        self.watch().hooks.retain(|&hook| hook != at);
    }

    fn set_budget(&mut self, instructions: u64) {
        self.budget = instructions;
        self.watch().allowance = instructions;
    }

    fn run(&mut self) -> Result<Event, Crash> {
        match self.observer.clone() {
            Some(observer) => self.run_observed(&observer),
            None => self.advance(u64::MAX, None).map(|event| event.expect("the step has no end")),
        }
    }

    fn take_overflow(&mut self) -> Option<Crash> {
        self.log.take_overflow()
    }

    fn snapshot(&mut self) {
        let GuardState { bus, pages, .. } = self.watch();
        pages.snapshot(bus);
        self.engine.context_save(&mut self.saved).expect("the context is this engine's");
    }

    fn restore(&mut self) {
        self.log.forget_history();
        self.watch().forget_place();
        self.watch().bus.restore();
        self.engine.context_restore(&self.saved).expect("the context is this engine's");
    }

    fn cost(&self) -> Cost {
        Cost { instructions: self.engine.get_data().instructions, cycles: 0 }
    }

    fn usage(&self) -> Usage {
        let ram = self.engine.get_data().bus.ram_used();
        Usage { cost: self.cost(), ram, stack: self.log.stack_peak() }
    }

    fn observe(&mut self, observer: Option<SharedObserver>) {
        self.log.forget_history();
        self.observer = observer.filter(|_| self.guards == Guards::All);
    }
}
