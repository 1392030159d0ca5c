//! Going back and forth between the interpreter and compiled code, and deciding when to compile.
//!
//! All costs are counted in interpreted instructions, so that decisions repeat from run to run. The
//! *debt* is the cost of what has run outside compiled code since the last compilation.

use super::backend::Backend;
use super::exit::{Exit, Exited};
use super::flow::MOST_UNCHECKED_CYCLES;
use super::profile::ExecutionProfile;
use super::program::LiftedCode;
use super::region::Planner;
use crate::cpu::lift::{Liftable, STACK_MARK};
use crate::cpu::{Bus, Core, Stop};
use crate::image::Address;

/// The cost of one single-step, in interpreted instructions.
const STEP_COST: u64 = 5;
/// The cost of entering and leaving compiled code, in interpreted instructions.
const ENTRY_COST: u64 = 25;
/// How many single steps are spent seeking an entry to compiled code before interpreting in bulk.
const MOST_STEPS: u32 = 48;
/// How many cycles the interpreter runs in bulk after finding no entry to compiled code.
const FREE_CYCLES: u64 = 8192;
/// After this much stepping and entry overhead, check that compiled code has saved at least as
/// much.
const REVIEW_COST: u64 = 200_000;
/// How many instructions the JIT is suspended for if it has not paid off. Retrying then costs 1%.
const REST: u64 = 100 * REVIEW_COST;
/// The most instructions that are compiled before all code is dropped. Each takes up to about 150
/// bytes.
const MOST_COMPILED: usize = 100_000;

/// When to compile.
#[derive(Clone, Copy)]
pub struct Policy {
    /// The cost of interpreted work at which a profile sample is taken.
    pub least_debt: u64,
    /// The steps in a sample.
    pub sample: u32,
    /// The cost of interpreted work that justifies compiling one instruction.
    pub price: u64,
    /// How many instructions a new machine interprets before an earlier machine's compiled code is
    /// moved to it, which takes about as long.
    pub move_cost: u64,
}

impl Policy {
    /// The default policy. A sample takes a fifth as long as the work that triggered it. Compiling
    /// one instruction takes as long as interpreting about 10,000, so even a run that ends just
    /// after compiling takes under three times as long as it would without the JIT.
    pub const USUAL: Self =
        Self { least_debt: 4_000_000, sample: 60_000, price: 6_000, move_cost: 50_000 };
}

/// How many instructions the interpreter should run without the JIT.
pub type RestLength = u64;

/// A core's compiled code, with all that is known about its program.
pub struct Tier {
    policy: Policy,
    backend: Backend,
    program: LiftedCode,
    profile: ExecutionProfile,
    /// How many instructions were run by earlier machines, before the present core began to count.
    inherited: u64,
    /// The steps that are left of the sample being taken.
    sample_left: u32,
    /// How many instructions have been compiled.
    compiled: usize,
    /// How many instructions have been executed as compiled code.
    pub(super) ran_compiled: u64,
    /// The total cost of single steps and of entries to compiled code.
    overhead: u64,
    /// `overhead` and `ran_compiled` at the last review.
    reviewed: (u64, u64),
    /// The total cost of interpreted work at the last compilation.
    paid: u64,
    /// The total cost of interpreted work at which the next profile sample is due.
    next_sample: u64,
}

fn liftable(core: &mut dyn Core) -> &mut dyn Liftable {
    core.liftable().expect("only such a core gets a JIT")
}

/// Hands a core's state to the compiled code at `pc`, and takes it back when that exits.
#[inline]
pub(super) fn run_compiled(
    backend: &mut Backend,
    core: &mut dyn Core,
    bus: &mut Bus,
    pc: u32,
    budget: u64,
) -> Exited {
    let core = liftable(core);
    let slots = backend.slots();
    core.hand_over(slots);
    slots[STACK_MARK] = u32::MAX;
    let exited = backend.run(bus, pc, budget);
    let slots = backend.slots();
    core.take_back(slots, exited.pc, exited.work);
    bus.note_stack(Address(slots[STACK_MARK]));
    exited
}

impl Tier {
    /// Creates the JIT's state, or returns `None` if the host cannot run compiled code.
    pub fn new(bus: &mut Bus, policy: Policy, inherited: u64) -> Option<Self> {
        bus.take_stale_for_jit();
        Some(Self {
            policy,
            backend: Backend::new(bus)?,
            program: LiftedCode::default(),
            profile: ExecutionProfile::default(),
            inherited,
            sample_left: 0,
            compiled: 0,
            ran_compiled: 0,
            overhead: 0,
            reviewed: (0, 0),
            paid: 0,
            next_sample: 0,
        })
    }

    /// This tier on another bus with the same memory map. `None` if its code does not suit that bus.
    pub fn moved_to(
        mut self: Box<Self>,
        bus: &mut Bus,
        policy: Policy,
        inherited: u64,
    ) -> Option<Box<Self>> {
        if !self.program.suits(bus) {
            return None;
        }
        bus.take_stale_for_jit();
        self.backend.discard(&self.program.move_to(bus));
        self.policy = policy;
        self.inherited = inherited;
        Some(self)
    }

    /// Runs as [`Core::run`] does. If the interpreter alone would be faster for now, returns `Err`
    /// with how long to use it.
    pub fn run(
        &mut self,
        core: &mut dyn Core,
        bus: &mut Bus,
        deadline: u64,
    ) -> Result<Stop, RestLength> {
        let mut steps = 0;
        let mut must_step = false;
        loop {
            let cycles = deadline.saturating_sub(core.cost().cycles);
            // Interpret the last cycles before the deadline, to stop exactly where the interpreter
            // alone would.
            let Some(budget) = cycles.checked_sub(MOST_UNCHECKED_CYCLES.into()) else {
                return Ok(core.run(bus, deadline));
            };
            if bus.has_hook(core.pc()) {
                return Ok(Stop::Hook);
            }
            self.refresh(bus);
            if steps == 0 {
                self.review(core)?;
            }
            let pc = liftable(core).next_pointer();
            if must_step {
                must_step = false;
                self.overhead += STEP_COST;
                if let Err(stop) = core.step(bus) {
                    return Ok(stop);
                }
            } else if self.backend.has_entry(pc) {
                must_step = self.enter(core, bus, pc, budget) == Exit::Interpret;
                steps = 0;
            } else if self.sample_left > 0 {
                if let Err(stop) = self.step_in_sample(core, bus, pc, steps == 0) {
                    return Ok(stop);
                }
                steps = if self.sample_left == 0 { 0 } else { steps + 1 };
            } else if steps < MOST_STEPS {
                must_step = true;
                steps += 1;
            } else {
                match core.run(bus, core.cost().cycles + FREE_CYCLES.min(budget)) {
                    Stop::OutOfCycles => steps = 0,
                    stop => return Ok(stop),
                }
            }
        }
    }

    /// Discards code invalidated by changed bytes or new hooks. This raises the threshold for
    /// compiling, so that a machine that is patched constantly stays with the interpreter.
    #[inline]
    fn refresh(&mut self, bus: &mut Bus) {
        let changed = self.program.refresh(bus);
        if !changed.is_empty() && self.backend.discard(&changed) {
            self.policy.price = self.policy.price.saturating_add(self.policy.price / 4);
        }
    }

    fn enter(&mut self, core: &mut dyn Core, bus: &mut Bus, pc: u32, budget: u64) -> Exit {
        let exited = run_compiled(&mut self.backend, core, bus, pc, budget);
        self.ran_compiled += exited.work.instructions;
        self.overhead += ENTRY_COST;
        exited.why
    }

    fn step_in_sample(
        &mut self,
        core: &mut dyn Core,
        bus: &mut Bus,
        pc: u32,
        is_first: bool,
    ) -> Result<(), Stop> {
        if is_first {
            self.profile.resume(pc);
        }
        let instruction = self.program.instruction(core, bus, pc);
        core.step(bus)?;
        let next = liftable(core).next_pointer();
        self.profile.record(&self.program.terms, &instruction.lifted, pc, next);
        self.sample_left -= 1;
        if self.sample_left == 0 {
            self.refresh(bus);
            self.compile(core, bus);
        }
        Ok(())
    }

    /// The cost of all that has run outside compiled code.
    fn cost_outside(&self, core: &dyn Core) -> u64 {
        self.inherited + core.cost().instructions - self.ran_compiled + self.overhead
    }

    /// Starts a profile sample if one is due, and suspends the JIT if compiled code does not pay
    /// off.
    fn review(&mut self, core: &dyn Core) -> Result<(), RestLength> {
        if self.sample_left > 0 {
            return Ok(());
        }
        let Some(until_sample) = self.next_sample.checked_sub(self.cost_outside(core)) else {
            self.sample_left = self.policy.sample;
            return Ok(());
        };
        if self.compiled == 0 {
            return Err(until_sample + 1);
        }
        let lost = self.overhead - self.reviewed.0;
        if lost < REVIEW_COST {
            return Ok(());
        }
        let saved = self.ran_compiled - self.reviewed.1;
        self.reviewed = (self.overhead, self.ran_compiled);
        if saved < lost { Err(REST.min(until_sample + 1)) } else { Ok(()) }
    }

    /// Compiles the sampled code if enough interpreted work justifies it, and schedules the next
    /// sample.
    fn compile(&mut self, core: &mut dyn Core, bus: &mut Bus) {
        let mut starts = self.profile.take_starts();
        starts.retain(|&pc| !self.backend.has_entry(pc));
        let Self { program, profile, .. } = self;
        let regions = Planner { core, bus, program, profile }.plan(&starts);
        let size: usize = regions.iter().map(|region| region.nodes.len()).sum();
        let now = self.cost_outside(core);
        let debt = now - self.paid;
        let price = self.policy.price.saturating_mul(size as u64);
        if size == 0 || debt < price {
            // Back off after a sample that finds nothing to compile.
            let wait = if size == 0 { debt } else { price - debt };
            self.next_sample = now.saturating_add(wait.max(self.policy.least_debt));
            return;
        }
        self.compiled += size;
        if self.compiled > MOST_COMPILED
            && let Some(empty) = Backend::new(bus)
        {
            self.backend = empty;
            self.compiled = size;
        }
        let is_refused = self.backend.compile(&regions, &mut self.program, bus).is_none();
        self.paid = now;
        self.next_sample = if is_refused { u64::MAX } else { now + self.policy.least_debt };
    }
}
