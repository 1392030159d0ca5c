//! The state that Unicorn's callbacks share with the machine.
//!
//! A callback cannot return an error. It leaves a [`PauseReason`] in the [`GuardState`], and asks
//! Unicorn to stop.

use unicorn_engine::Unicorn;

use super::pages::Pages;
use crate::cpu::{Bus, Family, Trap};
use crate::image::Address;

/// The Unicorn engine, with the state that its callbacks share.
pub type UnicornEngine<'a> = Unicorn<'a, GuardState>;

/// The range that Unicorn treats as all addresses: one that ends before it starts.
pub const EVERYWHERE: (u64, u64) = (1, 0);

/// Why a callback stopped Unicorn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PauseReason {
    /// The next instruction is hooked, or is where a call returns to.
    Hook,
    /// A single step has finished, or an instruction that needs its state repaired has run.
    Stepped,
    OutOfBudget,
    /// Translations must be dropped before the run goes on.
    Stale,
    /// An interrupt or exception, by Unicorn's number for it.
    Exception(u32),
    Trap(Trap),
}

/// What is known of the instruction that began last.
#[derive(Clone, Copy, Default)]
pub struct Current {
    pub at: Address,
    /// Whether the instruction has a REP prefix. Unicorn then restarts it for each element.
    pub is_repeated: bool,
    pub has_written: bool,
    /// The stack pointer before the instruction, if it may push.
    pub stack_pointer: Option<u32>,
    /// The state that Unicorn will corrupt during this instruction, and that must be restored.
    pub repair: Option<StateRepair>,
}

/// A machine's memory, and the state of its guards.
pub struct GuardState {
    pub family: Family,
    pub bus: Bus,
    pub pages: Pages,
    pub hooks: Vec<Address>,
    /// The return address given to routines that the host calls.
    pub exit: Option<Address>,
    /// Whether the last run stopped at a hook, which must not stop the next one too.
    pub is_at_hook: bool,
    pub instructions: u64,
    /// What is left of the budget. Each element of a repeated instruction takes one.
    pub allowance: u64,
    /// The count of instructions at which a step is over.
    pub step_end: u64,
    pub current: Current,

    pub pause: Option<PauseReason>,
}

impl GuardState {
    pub fn new(family: Family, bus: Bus) -> Self {
        Self {
            family,
            pages: Pages::new(bus.map()),
            bus,
            hooks: Vec::new(),
            exit: None,
            is_at_hook: false,
            instructions: 0,
            allowance: 0,
            step_end: u64::MAX,
            current: Current::default(),

            pause: None,
        }
    }

    /// Forgets the current instruction, after the host has moved the program counter.
    pub fn forget_place(&mut self) {
        self.is_at_hook = false;
        self.current = Current::default();
    }

    /// Applies the guards to an instruction that begins or resumes.
    #[inline]
    pub fn admit(
        &mut self,
        at: Address,
        length: usize,
        turn: InstructionStart,
    ) -> Result<(), PauseReason> {
        if turn == InstructionStart::First {
            if self.instructions >= self.step_end {
                return Err(PauseReason::Stepped);
            }
            if !self.is_at_hook && (self.exit == Some(at) || self.hooks.contains(&at)) {
                return Err(PauseReason::Hook);
            }
        }
        if self.allowance == 0 {
            return Err(PauseReason::OutOfBudget);
        }
        let fetched = self.bus.admit_fetch(at, length);
        if self.bus.has_stale_code() {
            return Err(PauseReason::Stale);
        }
        self.is_at_hook = false;
        self.allowance -= 1;
        self.instructions += u64::from(turn == InstructionStart::First);
        self.current = Current {
            at,
            has_written: turn == InstructionStart::Again && self.current.has_written,
            ..Current::default()
        };
        fetched.map_err(PauseReason::Trap)
    }

    pub fn input(&self, first: u32, size: usize) -> Result<u32, Trap> {
        let byte = |step: usize| self.bus.input((first as u16).wrapping_add(step as u16));
        (0..size).map(|step| Ok(u32::from(byte(step)?) << (8 * step))).sum()
    }

    pub fn output(&mut self, first: u32, size: usize, value: u32) -> Result<u32, Trap> {
        let mut bytes = (0..size as u16).zip(value.to_le_bytes());
        bytes
            .try_for_each(|(step, byte)| self.bus.output((first as u16).wrapping_add(step), byte))
            .map(|()| 0)
    }
}

/// Whether Unicorn is starting an instruction or resuming it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InstructionStart {
    First,
    /// Unicorn resumes the instruction: for a REP's next element, or after a write to its own
    /// block.
    Again,
}

/// A value to restore because Unicorn will corrupt it during an x86 instruction.
#[derive(Clone, Copy)]
pub enum StateRepair {
    /// PUSHF and repeated instructions have already evaluated the lazy flags when Unicorn rewinds
    /// them, which corrupts the flags.
    FlagsAtAccess(u32),
    /// LOOPE and LOOPNE leave the lazy flags unevaluated when CX reaches 0.
    FlagsAfter(u32),
    /// The IP to restore after RETF, which has already set IP when it reads CS.
    OffsetAfter(u16),
}

/// Stops Unicorn. If it is stopped twice, the first reason is kept.
#[cold]
pub fn pause(engine: &mut UnicornEngine<'_>, why: PauseReason) {
    engine.get_data_mut().pause.get_or_insert(why);
    // `emu_stop` only sets a flag, and cannot fail.
    let _ = engine.emu_stop();
}
