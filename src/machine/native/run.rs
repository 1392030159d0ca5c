//! The run loops of a [`Native`] machine: at full speed, near interrupts, and under an observer.

use super::Native;
use crate::cpu::{Flow, Stop};
use crate::image::Address;
use crate::machine::{Link, Machine, SharedObserver};

/// The cycles between two batches of transfers that are reported to a sampling observer.
const SAMPLING_CYCLES: u64 = 20_000;

impl Native {
    /// Checks the stack's depth. `at` is the instruction that pushed, if that is known.
    #[inline]
    fn measure_stack(&mut self, at: Option<Address>) {
        if let Some(lowest) = self.bus.take_stack_mark() {
            self.log.measure_stack(lowest, at);
        }
    }

    fn step(&mut self) -> Result<(), Stop> {
        let outcome = if self.clock.is_quiet() {
            self.core.step(&mut self.bus)
        } else {
            self.clock.during(&mut *self.core, &mut self.bus, |core, bus| core.step(bus))
        };
        if self.bus.unserved_access().is_none() {
            self.bus.clear_answers();
        }
        outcome
    }

    /// Runs a hooked instruction, with any sampling or substitution that is due at it.
    fn step_from_hook(&mut self) -> Result<(), Stop> {
        let at = self.core.pc();
        if let Some(bytes) = self.probes.due(&mut self.bus, at) {
            let mut original = bytes.clone();
            self.bus.peek_all(at, &mut original).map_err(Stop::Trap)?;
            self.bus.poke_all(at, &bytes).map_err(Stop::Trap)?;
            let outcome = self.step();
            return self.bus.poke_all(at, &original).map_err(Stop::Trap).and(outcome);
        }
        let outcome = self.step();
        if let Some(sampler) = &self.probes.sampler
            && !matches!(outcome, Err(Stop::Trap(_)))
        {
            let mut sampler = sampler.borrow_mut();
            sampler.executed(at, self);
            if sampler.has_heard_enough(at) {
                self.probes.release(&mut self.bus, at);
            }
        }
        outcome
    }

    pub(super) fn run_freely(&mut self) -> Stop {
        let stop = loop {
            let first = if self.is_at_hook { self.step_from_hook() } else { Ok(()) };
            match first.err().unwrap_or_else(|| self.run_core()) {
                Stop::Hook if !self.probes.owns(self.core.pc()) => break Stop::Hook,
                Stop::Hook if self.core.cost().cycles >= self.deadline => break Stop::OutOfCycles,
                Stop::Hook => self.is_at_hook = true,
                stop => break stop,
            }
        };
        self.measure_stack(None);
        self.tell_sampler();
        stop
    }

    #[inline]
    fn run_core(&mut self) -> Stop {
        if !self.clock.is_quiet() {
            self.run_with_clock()
        } else if self.bus.is_watched() {
            self.run_in_slices()
        } else {
            self.jit.run(&mut *self.core, &mut self.bus, self.deadline)
        }
    }

    fn tell_sampler(&mut self) {
        if let Some(sampler) = &self.probes.sampler {
            let mut sampler = sampler.borrow_mut();
            self.bus.take_transfers().for_each(|transfer| sampler.transferred(transfer));
        }
    }

    /// Runs freely, stopping at intervals to report transfers to a sampling observer.
    fn run_in_slices(&mut self) -> Stop {
        loop {
            let pause = self.deadline.min(self.core.cost().cycles + SAMPLING_CYCLES);
            match self.core.run(&mut self.bus, pause) {
                Stop::OutOfCycles if pause < self.deadline => self.tell_sampler(),
                stop => return stop,
            }
        }
    }

    /// Runs freely between interrupts, and an instruction at a time near each.
    fn run_with_clock(&mut self) -> Stop {
        while !self.clock.has_ticked {
            let now = self.core.cost().cycles;
            let pause = self.deadline.min(now.saturating_add(self.clock.quiet_cycles(&*self.core)));
            let stop = self.jit.run(&mut *self.core, &mut self.bus, pause);
            if matches!(stop, Stop::OutOfCycles | Stop::Hook) && self.core.cost().cycles > now {
                self.clock.tick(&*self.core);
            }
            let outcome = match stop {
                _ if self.clock.has_ticked => Ok(()),
                Stop::OutOfCycles if pause <= now && now < self.deadline => self.step(),
                Stop::OutOfCycles if pause < self.deadline => Ok(()),
                Stop::Halted if !self.clock.is_quiet() => {
                    self.clock.during(&mut *self.core, &mut self.bus, |_, _| Err(Stop::Halted))
                }
                stop => Err(stop),
            };
            if let Err(stop) = outcome {
                return stop;
            }
        }
        Stop::OutOfCycles
    }

    /// Whether the instruction at `at` entered or left a routine. The stack pointer shows whether a
    /// conditional call or return was taken.
    fn link(&self, at: Address, old_sp: u32) -> Option<Link> {
        match self.model.instruction(&self.code_at(at), at)?.flow {
            Flow::Call(_) => Some(Link::Call),
            Flow::Return => Some(Link::Return),
            Flow::Branch(target) if self.stack_pointer() != old_sp => {
                Some(if target.is_some() { Link::Call } else { Link::Return })
            }
            _ => None,
        }
    }

    fn stack_pointer(&self) -> u32 {
        self.core.register(self.model.stack_pointer())
    }

    pub(super) fn run_observed(&mut self, observer: &SharedObserver) -> Stop {
        self.bus.take_transfers().for_each(|transfer| observer.borrow_mut().transferred(transfer));
        observer.borrow_mut().resumed(self);
        loop {
            let at = self.core.pc();
            if self.clock.has_ticked {
                return Stop::OutOfCycles;
            }
            let is_leaving_hook = std::mem::take(&mut self.is_at_hook);
            if !is_leaving_hook && self.bus.has_hook(at) && !self.probes.owns(at) {
                return Stop::Hook;
            }
            if self.core.cost().cycles >= self.deadline {
                return Stop::OutOfCycles;
            }
            let old_sp = observer.borrow().follows_calls().then(|| self.stack_pointer());
            let outcome = self.step();
            self.measure_stack(Some(at));
            if !matches!(outcome, Err(Stop::Trap(_))) {
                self.log.executed(at);
                let mut observer = observer.borrow_mut();
                self.bus.take_transfers().for_each(|transfer| observer.transferred(transfer));
                if let Some(link) = old_sp.and_then(|sp| self.link(at, sp)) {
                    observer.linked(link, at, self);
                }
                observer.executed(at, self);
            }
            if let Err(stop) = outcome {
                return stop;
            }
        }
    }
}
