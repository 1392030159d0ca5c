//! Detects a program that has ended in an endless loop, as many do after checkmate.

use super::Machine;
use super::idle::StateMark;
use crate::cpu::{Bus, Flow, Timer};

/// How many timer ticks a program must spend jumping to itself before it counts as finished. Its
/// interrupt handler may act only now and then.
const IDLE_TICKS: u64 = 64;

/// The fewest cycles between two checks for an endless loop. A check costs as much as about 20,000
/// cycles of compiled code.
const CHECK_CYCLES: u64 = 20_000;
/// How many times the interval between endless-loop checks may be doubled.
const MOST_DOUBLINGS: u32 = 7;
/// A program that changes more bytes than this between checkpoints is still working. An idle loop
/// at the end of a game changes only a counter or two, and its stack.
const LOOP_BYTES: usize = 16;

/// Detects a repeated state, by Brent's cycle-finding method.
#[derive(Default)]
pub struct LoopWatch {
    mark: StateMark,
    /// The number of checks since the program last did anything visible.
    checks: u64,
    /// The time at which the program last did anything visible.
    since: u64,
    next_mark: u64,
    printed: u64,
    /// How often the interval between endless-loop checks has been doubled.
    doublings: u32,
}

impl LoopWatch {
    #[inline]
    pub fn reset(&mut self) {
        self.mark.forget();
        self.checks = 0;
        self.doublings = 0;
    }

    /// The cycles to run before the next check.
    pub fn interval(&self) -> u64 {
        CHECK_CYCLES << self.doublings
    }

    /// Whether the program is in an endless loop at `time`. `timer` is one that can interrupt it.
    pub fn check(
        &mut self,
        machine: &dyn Machine,
        bus: &Bus,
        time: u64,
        timer: Option<Timer>,
    ) -> bool {
        let printed = bus.console().printed;
        if printed != self.printed {
            self.reset();
        }
        if self.checks == 0 {
            self.since = time;
            self.next_mark = 1;
            self.printed = printed;
        }
        let is_looping = match timer {
            Some(timer) => {
                (time - self.since) / timer.period >= IDLE_TICKS && jumps_to_itself(machine)
            }
            None => self.mark.matches(machine, bus),
        };
        let is_at_work = self.mark.changes(bus).nth(LOOP_BYTES).is_some();
        self.doublings = if is_at_work { MOST_DOUBLINGS.min(self.doublings + 1) } else { 0 };
        if self.checks == self.next_mark {
            self.mark.take(machine, bus);
            // The gap between checkpoints grows slowly, so that a loop after long work is still
            // found soon.
            self.next_mark += 1 + self.checks / 8;
        }
        self.checks += 1;
        is_looping
    }
}

fn jumps_to_itself(machine: &dyn Machine) -> bool {
    let pc = machine.pc();
    let flow = machine.model().instruction(&machine.code_at(pc), pc).map(|next| next.flow);
    flow == Some(Flow::Jump(Some(pc.0 / machine.model().code_unit)))
}
