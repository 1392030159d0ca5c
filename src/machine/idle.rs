//! Tells whether a program that polls the keyboard is waiting for a key, or is working and only
//! checks for one now and then.
//!
//! A *poll* is a read of the keyboard that finds no key. The program is waiting in three cases:
//!
//! 1. Its registers and memory are exactly as they were at an earlier poll, so only a key can end
//!    the loop. Most wait loops show this by their third poll. A loop that reads a clock may still
//!    time out, as Arduino's `readString` does, so it counts only while a line is being typed.
//! 2. It has polled for a long time and changed only a few bytes, such as a random seed, a blinking
//!    cursor or a multiplexed display. The loop is remembered, and recognised at once next time.
//! 3. It is pondering: it is busy, but has printed a prompt at which it has read keys before, or
//!    has polled for longer than the machine file says that its work can take.
//!
//! The state is examined only at polls, so the verdict does not depend on how a run is sliced.

use std::sync::Arc;

use super::Machine;
use crate::cpu::{Bus, MemoryMark, Register};
use crate::image::Address;

/// The most polls in a *window*, at the end of which the state is compared with that at its start.
/// This bounds how late a wait is detected.
const WINDOW_POLLS: u32 = 256;
/// A window also ends after this many cycles, for loops that seldom poll.
const WINDOW_CYCLES: u64 = 100_000;
/// The most bytes that a wait loop changes, its stack included. A search changes hundreds.
const IDLE_BYTES: usize = 64;
/// The most places that a wait loop polls from.
const IDLE_SITES: usize = 48;
/// The fewest polls that a wait loop makes for each character that it prints, as to blink a cursor.
const POLLS_PER_CHARACTER: u64 = 8;
/// After this many polls, an unknown loop that changes little memory counts as waiting for a key. A
/// delay loop with a 16-bit counter has ended by then.
const PATIENT_POLLS: u64 = 1 << 17;
/// After this many cycles, a polling loop that changes little memory also counts as waiting: five
/// seconds of a 4 MHz Z80.
const PATIENT_CYCLES: u64 = 20_000_000;
/// The fewest polls needed for any verdict that does not rest on an exactly repeated state.
const FEWEST_POLLS: u64 = 16;

/// The time of a keyboard poll, and whether the program can measure time.
#[derive(Clone, Copy)]
pub struct PollTime {
    pub time: u64,
    /// Whether the program has read a clock since its last poll.
    pub has_read_clock: bool,
    /// Whether a timer can interrupt the program.
    pub has_ticks: bool,
}

/// What a program that polls is doing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    Working,
    Waiting,
    /// Nothing will change before the next tick of the timer, and that may end the wait.
    Spinning,
    /// The program is pondering: busy, but ready for the user's move.
    Pondering,
}

/// A machine's registers and memory at some moment.
#[derive(Default)]
pub struct StateMark {
    /// `None` until a state has been marked.
    pc: Option<Address>,
    registers: Vec<u32>,
    memory: MemoryMark,
    printed: u64,
}

fn registers(machine: &dyn Machine) -> impl Iterator<Item = u32> {
    let all = machine.model().registers.iter().enumerate();
    all.filter(|(_, info)| !info.is_alias).map(|(index, _)| machine.register(Register(index)))
}

impl StateMark {
    /// Marks the present state.
    pub fn take(&mut self, machine: &dyn Machine, bus: &Bus) {
        self.pc = Some(machine.pc());
        self.registers.clear();
        self.registers.extend(registers(machine));
        bus.mark(&mut self.memory);
        self.printed = bus.console().printed;
    }

    /// Clears the mark, so that it matches no state.
    #[inline]
    pub fn forget(&mut self) {
        self.pc = None;
    }

    /// The bytes that have changed since the mark, if there is one.
    pub fn changes<'a>(&'a self, bus: &'a Bus) -> impl Iterator<Item = Address> + 'a {
        self.pc.iter().flat_map(|_| bus.changes_since(&self.memory))
    }

    /// Whether the machine is in the marked state again, with nothing printed since.
    pub fn matches(&self, machine: &dyn Machine, bus: &Bus) -> bool {
        self.printed == bus.console().printed && self.has_same_state(machine, bus)
    }

    /// Whether the machine is in the marked state again, whatever it has printed.
    fn has_same_state(&self, machine: &dyn Machine, bus: &Bus) -> bool {
        self.pc == Some(machine.pc())
            && registers(machine).eq(self.registers.iter().copied())
            && bus.changes_since(&self.memory).next().is_none()
    }
}

/// Where a program polls from. Several loops may share the routine that looks at the keyboard.
#[derive(Clone, Copy, PartialEq)]
struct PollSite {
    pc: Address,
    stack_top: Address,
    caller: Option<u32>,
}

/// What a program has done in a stretch of polls.
#[derive(Clone, Default)]
struct PollSpan {
    polls: u64,
    cycles: u64,
    /// Whether the program could measure time, by a clock or by timer interrupts.
    is_timed: bool,
    has_read_clock: bool,
    sites: Vec<PollSite>,
    changed: Vec<Address>,
}

/// Adds `more` to a small set, but stops as soon as the set has more than `limit` members.
fn include<T: PartialEq>(set: &mut Vec<T>, more: impl IntoIterator<Item = T>, limit: usize) {
    for item in more {
        if set.len() > limit {
            break;
        }
        if !set.contains(&item) {
            set.push(item);
        }
    }
}

impl PollSpan {
    fn extend(&mut self, later: &Self) {
        self.polls += later.polls;
        self.cycles += later.cycles;
        self.is_timed |= later.is_timed;
        include(&mut self.sites, later.sites.iter().copied(), IDLE_SITES);
        include(&mut self.changed, later.changed.iter().copied(), IDLE_BYTES);
    }

    fn is_small(&self) -> bool {
        self.sites.len() <= IDLE_SITES && self.changed.len() <= IDLE_BYTES
    }

    fn covers(&self, other: &Self) -> bool {
        other.sites.iter().all(|site| self.sites.contains(site))
            && other.changed.iter().all(|at| self.changed.contains(at))
    }

    /// Whether this span has lasted `1 / share` of the polls or cycles after which a loop counts as
    /// waiting.
    fn has_lasted(&self, share: u64) -> bool {
        let has_many_polls = self.polls >= PATIENT_POLLS / share && !self.is_timed;
        let is_long = has_many_polls || self.cycles >= PATIENT_CYCLES / share;
        is_long && self.polls >= FEWEST_POLLS / share
    }
}

/// The polling loops already identified as waiting for a key. They are saved in snapshots.
#[derive(Clone, Default)]
pub struct KnownWaits(Option<Arc<Vec<PollSpan>>>);

/// Watches the polls of a program.
#[derive(Default)]
pub struct IdleWatch {
    pub known: KnownWaits,
    mark: StateMark,
    /// The cycles for which the program has polled since it last printed more than a wait loop
    /// would.
    busy_cycles: u64,
    /// The consecutive polls made while the program was busy after printing a prompt.
    busy_polls: u64,
    /// The cycle count when the state was last marked.
    marked_at: u64,
    /// The polls since the state was last marked.
    window: PollSpan,
    /// How many polls make a full window.
    window_polls: u32,
    /// The consecutive windows that have changed few bytes.
    quiet: PollSpan,
    /// The later half of `quiet`, which cannot include any work done before the wait began.
    settled: PollSpan,
    /// The consecutive polls that match a known wait loop.
    familiar_polls: u64,
    /// The cycles spent in quiet windows, which are not charged to the budget.
    pub quiet_cycles: u64,
}

impl IdleWatch {
    /// Forgets the polls so far, so that the next one starts a new observation.
    #[inline]
    pub fn reset(&mut self) {
        self.mark.forget();
    }

    /// Notes a poll, and says what the program is doing.
    pub fn poll(&mut self, machine: &dyn Machine, bus: &Bus, moment: PollTime) -> Activity {
        let time = moment.time;
        if self.mark.pc.is_none() {
            self.busy_cycles = 0;
            self.busy_polls = 0;
            self.window_polls = 1;
            self.familiar_polls = 0;
            self.forget_quiet();
            self.open_window(machine, bus, time);
            return Activity::Working;
        }
        // One hook may poll several times in the same cycle. Count that as one poll.
        if time == self.marked_at + self.window.cycles {
            return Activity::Working;
        }
        self.window.is_timed |= moment.has_read_clock || moment.has_ticks;
        self.window.has_read_clock |= moment.has_read_clock;
        let is_typing = bus.console().is_mid_line && bus.console().unread() > 0;
        // A wait loop may print its prompt anew each time round.
        let is_repeat = self.mark.has_same_state(machine, bus);
        if is_repeat && (is_typing || !self.window.is_timed) {
            return Activity::Waiting;
        }
        let has_printed = bus.console().printed != self.mark.printed;
        let is_spinning = is_repeat && !has_printed && !self.window.has_read_clock;
        if is_spinning {
            self.window_polls = 0;
        }
        let pc = machine.pc();
        let stack_top = machine.stack_top();
        let site = PollSite { pc, stack_top, caller: machine.return_pointer() };
        include(&mut self.window.sites, [site], IDLE_SITES);
        self.window.polls += 1;
        self.window.cycles = time - self.marked_at;
        if self.window.polls < self.window_polls.into() && self.window.cycles < WINDOW_CYCLES {
            return Activity::Working;
        }
        let is_waiting = self.close_window(bus);
        self.window_polls = (2 * self.window_polls).clamp(1, WINDOW_POLLS);
        self.open_window(machine, bus, time);
        match bus.map().longest_work {
            _ if is_waiting => Activity::Waiting,
            _ if is_spinning => Activity::Spinning,
            _ if self.busy_polls >= FEWEST_POLLS => Activity::Pondering,
            Some(longest) if self.busy_cycles >= longest => Activity::Pondering,
            _ => Activity::Working,
        }
    }

    fn open_window(&mut self, machine: &dyn Machine, bus: &Bus, time: u64) {
        self.mark.take(machine, bus);
        self.marked_at = time;
        self.window = PollSpan::default();
    }

    fn forget_quiet(&mut self) {
        self.quiet = PollSpan::default();
        self.settled = PollSpan::default();
    }

    /// Ends the current window, and says whether the program has now been quiet for long enough to
    /// count as waiting.
    fn close_window(&mut self, bus: &Bus) -> bool {
        self.window.changed = self.mark.changes(bus).take(IDLE_BYTES + 1).collect();
        let printed = bus.console().printed - self.mark.printed;
        let is_printing = printed * POLLS_PER_CHARACTER > self.window.polls;
        // The time is capped, as one long gap between two polls is no evidence of a wait.
        let polled_for = self.window.cycles.min(PATIENT_CYCLES);
        self.busy_cycles = if is_printing { 0 } else { self.busy_cycles + polled_for };
        let is_prompted = bus.console().is_at_prompt() || bus.console().is_pondering;
        let is_pondering = is_prompted && !is_printing && !self.window.is_small();
        self.busy_polls = if is_pondering { self.busy_polls + self.window.polls } else { 0 };
        if self.quiet.has_lasted(2) {
            self.settled.extend(&self.window);
        }
        self.quiet.extend(&self.window);

        let mut known = self.known.0.iter().flat_map(|all| all.iter());
        let is_familiar = !is_printing && known.any(|wait| wait.covers(&self.window));
        self.familiar_polls = if is_familiar { self.familiar_polls + self.window.polls } else { 0 };
        if self.familiar_polls >= FEWEST_POLLS {
            return true;
        }
        if is_printing || !self.quiet.is_small() {
            self.forget_quiet();
            return false;
        }
        self.quiet_cycles += self.window.cycles;
        if !self.quiet.has_lasted(1) {
            return false;
        }
        Arc::make_mut(self.known.0.get_or_insert_default()).push(self.settled.clone());
        true
    }
}
