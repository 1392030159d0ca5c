//! The JIT: a faster way to run a core's hot code, which changes nothing that can be observed.
//!
//! A machine starts in the interpreter. Once that has done enough work to pay for compiling, a
//! sample of its steps is [profiled](profile), and the [regions](region) that the sample touched
//! are compiled. Compiled code has only the fast paths of instructions. Before anything else (a
//! guard that fires, a device, a hook, a write to code, the last cycles before a deadline) it
//! writes its state back and exits, and the interpreter runs that instruction from its start.

#[cfg_attr(feature = "jit", path = "cranelift/mod.rs")]
#[cfg_attr(not(feature = "jit"), path = "absent.rs")]
mod backend;
mod exit;
mod flow;
mod profile;
mod program;
mod region;
mod spare;
#[cfg(all(test, feature = "jit"))]
pub mod tests;
mod tier;

use self::tier::{Policy, Tier};
use crate::cpu::{Bus, Core, Model, Stop};

/// How many cycles the interpreter runs between checks on whether to start compiling.
const COLD_CYCLES: u64 = 1 << 20;

/// Runs a core, in compiled code where that pays.
pub struct Jit {
    /// The core's instruction count until which only the interpreter is used.
    rests_until: u64,
    /// How many instructions were run by the earlier machines that this JIT has served.
    inherited: u64,
    /// Whether `tier` has yet to be moved to the present machine.
    must_move: bool,
    policy: Policy,
    /// The compiler and its code, created when the program first becomes hot.
    tier: Option<Box<Tier>>,
}

impl Jit {
    /// A JIT for a new machine: a [spare](spare) one, if there is one. The JIT is inactive if the
    /// core does not support compilation.
    pub fn new(model: &'static Model, core: &mut dyn Core, bus: &Bus) -> Self {
        if core.liftable().is_none() {
            return Self::off();
        }
        spare::take(model, bus.map()).unwrap_or_else(|| Self::with(Policy::USUAL))
    }

    /// Leaves this JIT to a later machine, as its own is being dropped.
    pub fn retire(self, model: &'static Model, core: &dyn Core, bus: &Bus) {
        if self.rests_until != u64::MAX {
            spare::keep(model, bus.map(), self.for_next_machine(core));
        }
    }

    fn for_next_machine(self, core: &dyn Core) -> Self {
        let ran = core.cost().instructions;
        let rests_until = self.rests_until.saturating_sub(ran).max(self.policy.move_cost);
        Self { rests_until, inherited: self.inherited + ran, must_move: true, ..self }
    }

    /// A JIT that leaves everything to the interpreter.
    pub fn off() -> Self {
        Self { rests_until: u64::MAX, ..Self::with(Policy::USUAL) }
    }

    fn with(policy: Policy) -> Self {
        Self { rests_until: policy.least_debt, inherited: 0, must_move: false, policy, tier: None }
    }

    /// Does what [`Core::run`] does.
    #[inline]
    pub fn run(&mut self, core: &mut dyn Core, bus: &mut Bus, deadline: u64) -> Stop {
        loop {
            let cost = core.cost();
            if cost.instructions >= self.rests_until
                && !bus.is_watched()
                && let Some(stop) = self.run_hot(core, bus, deadline)
            {
                return stop;
            }
            let pause = deadline.min(cost.cycles.saturating_add(COLD_CYCLES));
            match core.run(bus, pause) {
                Stop::OutOfCycles if pause < deadline => {}
                stop => return stop,
            }
        }
    }

    /// Runs compiled code where there is some. `None` if the interpreter alone is to run for a
    /// while.
    fn run_hot(&mut self, core: &mut dyn Core, bus: &mut Bus, deadline: u64) -> Option<Stop> {
        if self.must_move {
            self.must_move = false;
            let tier = self.tier.take();
            self.tier = tier.and_then(|it| it.moved_to(bus, self.policy, self.inherited));
        }
        if self.tier.is_none() {
            self.tier = Tier::new(bus, self.policy, self.inherited).map(Box::new);
        }
        let outcome =
            self.tier.as_mut().map_or(Err(u64::MAX), |tier| tier.run(core, bus, deadline));
        if let Err(rest) = outcome {
            self.rests_until = core.cost().instructions.saturating_add(rest);
        }
        outcome.ok()
    }
}
