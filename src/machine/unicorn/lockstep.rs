//! Stepping Unicorn after each instruction of our core, to find where they diverge.
//!
//! A difference that disappears again is forgotten, such as the word that PUSHF stores and POPF
//! then pops. What is reported is the first instruction after which the two emulators never agreed
//! again.

use std::collections::BTreeSet;
use std::ops::Range;

use super::known::{KnownDifference, Upcoming};
use super::machine::Unicorn;
use crate::cpu::{Family, MemoryMap, Model, RegionKind, Register, Transfer};
use crate::image::Address;
use crate::machine::log::CrashLog;
use crate::machine::{Crash, Event, Guard, Link, Machine, Observer, SharedObserver};

/// How many differences are spelled out.
const MOST_SHOWN: usize = 4;
/// The most bytes that one instruction pops.
const MOST_POPPED: u32 = 16;

/// How a run ended.
pub type RunResult = Result<Event, Crash>;

/// The instruction at which our core and Unicorn diverged.
#[derive(Clone, Debug)]
pub struct LockstepDivergence {
    /// The crash report: the instruction's address, the preceding instructions, and what differed.
    pub fault: Crash,
    pub known: Option<KnownDifference>,
}

/// Unicorn, as the observer of our core.
pub struct LockstepObserver {
    pub unicorn: Unicorn,
    /// The caller's observer, to which our core's events are forwarded.
    observer: Option<SharedObserver>,
    /// The address ranges whose accesses the caller's observer wants reported.
    watched: Vec<Range<Address>>,
    /// How Unicorn's run ended, if it did so while our core's went on.
    pub ending: Option<RunResult>,
    pub divergence: Option<LockstepDivergence>,
    ram: Vec<Range<Address>>,
    log: CrashLog,
    /// Our core's next instruction (decoded only on x86), and its current stack top.
    next: Option<(Option<Upcoming>, Address)>,
    /// The bits of FLAGS that the data book leaves undefined by now.
    undefined: u32,
    /// The undefined bits of FLAGS in which the two emulators differ.
    unsettled: u32,
    /// Bytes of stack that differ, but have been popped and so no longer matter.
    dead: BTreeSet<Address>,
    /// Whether the emulators' control flow has diverged, so that comparing steps is pointless.
    is_lost: bool,
}

impl LockstepObserver {
    pub fn new(unicorn: Unicorn, map: &MemoryMap) -> Self {
        let ram = map.regions.iter().filter(|region| region.kind == RegionKind::Ram);
        Self {
            unicorn,
            observer: None,
            watched: Vec::new(),
            ending: None,
            divergence: None,
            ram: ram.map(|region| region.range.clone()).collect(),
            log: CrashLog::new(None),
            next: None,
            undefined: 0,
            unsettled: 0,
            dead: BTreeSet::new(),
            is_lost: false,
        }
    }

    /// Forwards our core's events to `observer`.
    pub fn report_to(&mut self, observer: Option<SharedObserver>) {
        self.watched =
            observer.iter().flat_map(|observer| observer.borrow().watched().to_vec()).collect();
        self.observer = observer;
        self.forget();
    }

    /// Resets the comparison, when both emulators are in the same state.
    pub fn forget(&mut self) {
        self.divergence = None;
        self.next = None;
        self.is_lost = false;
        self.undefined = 0;
        self.unsettled = 0;
        self.dead.clear();
        self.log.forget_history();
    }

    /// Records that the two runs have ended differently, with our core's next instruction at `at`.
    pub fn end_apart(&mut self, at: Address, ours: &RunResult, theirs: &RunResult) {
        if let Some((upcoming, _)) = self.next.take().filter(|_| self.divergence.is_none()) {
            let model = self.unicorn.model();
            let known_on_arm =
                ours.as_ref().err().and_then(|crash| KnownDifference::of_arm(crash.guard));
            let ours = describe(ours, model);
            let theirs = describe(theirs, model);
            let known = match upcoming {
                Some(it) => it
                    .reason(self.unsettled)
                    .or(it.divides().then_some(KnownDifference::DivideError)),
                None => known_on_arm,
            };
            self.part(
                at,
                vec![format!("on our core it {ours}"), format!("on Unicorn it {theirs}")],
                known,
            );
        }
    }

    fn part(&mut self, at: Address, detail: Vec<String>, known: Option<KnownDifference>) {
        let fault = Crash { detail, ..self.log.fault(Guard::Disagreement, Some(at)) };
        self.divergence = Some(LockstepDivergence { fault, known });
    }

    fn follow(&mut self, at: Address, native: &dyn Machine) {
        let Some((upcoming, old_top)) = self.next.take() else { return };
        self.ending = self.unicorn.step().transpose();
        let top = native.stack_top();
        let unsettled = self.unsettled;
        if let Some(upcoming) = &upcoming {
            let flags = named(native, "flags");
            self.undefined = upcoming.undefined_after(self.undefined);
            self.unsettled =
                (native.register(flags) ^ self.unicorn.register(flags)) & self.undefined;
        }

        let mut differences = self.register_differences(native);
        if self.unicorn.has_written() || top != old_top || self.divergence.is_some() {
            let popped = old_top..top.min(old_top + MOST_POPPED);
            differences.extend(self.memory_differences(native, &popped));
        }
        self.is_lost = native.pc() != self.unicorn.pc() || matches!(self.ending, Some(Err(_)));
        if let Some(ending @ Err(_)) = &self.ending {
            differences = vec![format!("on Unicorn alone it {}", describe(ending, native.model()))];
        }
        if differences.is_empty() {
            self.divergence = None;
        } else if self.divergence.is_none() {
            // A divide error shows in the next instruction's address, or in the return address
            // pushed.
            let has_failed = self.is_lost || top != old_top || self.ending.is_some();
            let known = upcoming.and_then(|upcoming| {
                upcoming
                    .reason(unsettled)
                    .or((upcoming.divides() && has_failed).then_some(KnownDifference::DivideError))
                    .or(upcoming
                        .has_overwritten_itself(native, at)
                        .then_some(KnownDifference::SelfOverwrite))
            });
            differences.truncate(MOST_SHOWN);
            self.part(at, differences, known);
        }
        self.log.executed(at);
    }

    fn register_differences(&self, native: &dyn Machine) -> Vec<String> {
        let registers = native.model().registers.iter().enumerate().filter(|(_, r)| !r.is_alias);
        let values = registers.map(|(index, info)| {
            let ours = native.register(Register(index));
            let theirs = self.unicorn.register(Register(index));
            (info.name, ours, if info.name == "flags" { theirs ^ self.unsettled } else { theirs })
        });
        let values = values.chain([("the next address", native.pc().0, self.unicorn.pc().0)]);
        let line = |(name, ours, theirs)| {
            format!("{name} is {ours:04X} on our core and {theirs:04X} on Unicorn")
        };
        values.filter(|(_, ours, theirs)| ours != theirs).map(line).collect()
    }

    fn memory_differences(&mut self, native: &dyn Machine, popped: &Range<Address>) -> Vec<String> {
        let mut lines = Vec::new();
        for range in &self.ram {
            let [ours, theirs] = [native, &self.unicorn].map(|machine| {
                let mut bytes = vec![0; (range.end.0 - range.start.0) as usize];
                machine.read(range.start, &mut bytes).map(|()| bytes).unwrap_or_default()
            });
            if ours == theirs {
                continue;
            }
            let pairs = (range.start.0..).map(Address).zip(ours.into_iter().zip(theirs));
            for (at, (ours, theirs)) in pairs.filter(|(_, (ours, theirs))| ours != theirs) {
                if popped.contains(&at) {
                    self.dead.insert(at);
                } else if !self.dead.contains(&at) && lines.len() < MOST_SHOWN {
                    lines.push(format!(
                        "[{at}] is {ours:02X} on our core and {theirs:02X} on Unicorn"
                    ));
                }
            }
        }
        lines
    }

    fn look_ahead(&mut self, native: &dyn Machine) {
        let is_in_step = !self.is_lost && self.ending.is_none();
        self.next =
            is_in_step.then(|| (is_x86(native).then(|| Upcoming::of(native)), native.stack_top()));
    }
}

impl Observer for LockstepObserver {
    fn resumed(&mut self, native: &dyn Machine) {
        self.look_ahead(native);
        self.observer.iter().for_each(|observer| observer.borrow_mut().resumed(native));
    }

    fn executed(&mut self, at: Address, native: &dyn Machine) {
        let old_top = self.next.as_ref().map(|next| next.1);
        // A popped byte matters again once something is pushed over it.
        self.dead.retain(|at| old_top.is_none_or(|old| !(native.stack_top()..old).contains(at)));
        self.follow(at, native);
        self.look_ahead(native);
        self.observer.iter().for_each(|observer| observer.borrow_mut().executed(at, native));
    }

    fn follows_calls(&self) -> bool {
        self.observer.iter().any(|observer| observer.borrow().follows_calls())
    }

    fn linked(&mut self, link: Link, at: Address, native: &dyn Machine) {
        self.observer.iter().for_each(|observer| observer.borrow_mut().linked(link, at, native));
    }

    fn watched(&self) -> &[Range<Address>] {
        &self.watched
    }

    fn transferred(&mut self, transfer: Transfer) {
        self.observer.iter().for_each(|observer| observer.borrow_mut().transferred(transfer));
    }
}

fn named(machine: &dyn Machine, name: &str) -> Register {
    machine.model().register(name).expect("its family has the register")
}

fn is_x86(machine: &dyn Machine) -> bool {
    machine.model().unicorn.is_some_and(Family::is_x86)
}

/// How a run ended, as the rest of a sentence about the guest.
fn describe(ending: &RunResult, model: &Model) -> String {
    match ending {
        Ok(Event::Returned) => "goes on, and returns".to_owned(),
        Ok(Event::Hook(at)) => format!("goes on to {at}"),
        Ok(Event::Interrupt(number)) => format!("goes on to interrupt {number:02X}"),
        Ok(Event::Device(access)) => format!("goes on to use {}", access.site.listed(model)),
        Ok(Event::Tick) => "goes on to a tick of the timer".to_owned(),
        Ok(Event::Halted) => "goes on, and halts".to_owned(),
        Err(fault) => fault.guard.describe(model),
    }
}
