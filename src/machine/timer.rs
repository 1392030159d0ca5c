//! The machine's clock, its timer, and the interrupts that wait to be taken.
//!
//! An interrupt comes after the same instruction whether a machine runs freely or is observed.

use arrayvec::ArrayVec;

use crate::cpu::{Bus, Core, InterruptPoll, Stop, Timer};

/// How many different interrupts can be pending at once. Further ones, and duplicates, are lost.
const MOST_RAISED: usize = 8;
/// More cycles than an ordinary instruction takes.
const LONGEST_CYCLES: u64 = 256;

/// The emulated clock, with its timer and pending interrupts.
#[derive(Clone)]
pub struct Clock {
    /// The time minus the core's cycle count. A restore resets the time, but never that count.
    offset: u64,
    timer: Option<Timer>,
    next_tick: u64,
    /// Whether the timer has ticked, and the host has not been told yet.
    pub has_ticked: bool,
    raised: ArrayVec<u32, MOST_RAISED>,
}

impl Clock {
    pub fn new(timer: Option<Timer>) -> Self {
        let next_tick = timer.map_or(u64::MAX, |timer| timer.period);
        Self { offset: 0, timer, next_tick, has_ticked: false, raised: ArrayVec::new() }
    }

    /// The cycles since the machine was switched on.
    pub fn time(&self, core: &dyn Core) -> u64 {
        core.cost().cycles.wrapping_add(self.offset)
    }

    /// Advances the clock by `cycles` without executing instructions.
    pub fn skip(&mut self, cycles: u64) {
        self.offset = self.offset.wrapping_add(cycles);
    }

    /// Lets the time pass until the next tick, unless an interrupt waits already.
    pub fn skip_to_tick(&mut self, core: &dyn Core) {
        if self.timer.is_some() && self.raised.is_empty() {
            self.skip(self.next_tick.saturating_sub(self.time(core)));
        }
    }

    pub fn set_time(&mut self, core: &dyn Core, time: u64) {
        self.offset = time.wrapping_sub(core.cost().cycles);
    }

    /// Queues an interrupt until the CPU takes it.
    pub fn raise(&mut self, vector: u32) {
        if !self.raised.contains(&vector) {
            _ = self.raised.try_push(vector);
        }
    }

    /// The interrupt that the CPU will take next.
    pub fn waiting(&self) -> Option<u32> {
        self.raised.first().copied()
    }

    /// Whether nothing can interrupt the core.
    #[inline]
    pub fn is_quiet(&self) -> bool {
        self.timer.is_none() && self.raised.is_empty()
    }

    /// How many cycles the core can run freely. It stops short of a tick that interrupts, whose
    /// exact instruction matters, but may reach one that is only reported to the host.
    pub fn quiet_cycles(&self, core: &dyn Core) -> u64 {
        if !self.raised.is_empty() {
            return 0;
        }
        let interrupts = self.timer.is_some_and(|timer| timer.vector.is_some());
        let margin = core.overshoot() + if interrupts { LONGEST_CYCLES } else { 0 };
        self.next_tick.saturating_sub(self.time(core)).saturating_sub(margin)
    }

    /// Lets the timer tick, if its time has come.
    pub fn tick(&mut self, core: &dyn Core) {
        if let Some(Timer { period, vector }) = self.timer
            && let Some(late) = self.time(core).checked_sub(self.next_tick)
        {
            self.next_tick = self.time(core).saturating_add(period - late % period);
            match vector {
                Some(vector) => self.raise(vector),
                None => self.has_ticked = true,
            }
        }
    }

    /// Runs `work` on the core, and then takes an interrupt if one is due. A halted core waits for
    /// the next tick. `work` must be a single instruction if an interrupt can come due in it.
    pub fn during(
        &mut self,
        core: &mut dyn Core,
        bus: &mut Bus,
        work: impl FnOnce(&mut dyn Core, &mut Bus) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let poll = core.interrupt_poll(bus);
        let mut outcome = work(core, bus);
        if outcome == Err(Stop::Halted) && core.is_interruptible() {
            self.skip_to_tick(core);
            outcome = Ok(());
        }
        outcome?;
        self.tick(core);
        let is_taken = match poll {
            InterruptPoll::Never => false,
            InterruptPoll::IfEnabled => core.is_interruptible(),
            InterruptPoll::Always => true,
        };
        if !is_taken {
            return Ok(());
        }
        self.raised.pop_at(0).map_or(Ok(()), |vector| core.interrupt(bus, vector))
    }
}
