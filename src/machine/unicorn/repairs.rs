//! What Unicorn 2.1 gets wrong when it has callbacks, and how that is put right.
//!
//! Before a callback for a read or write, Unicorn resets part of the CPU state to what it was at
//! the start of the instruction, and never restores it. Each repair puts back a value that Unicorn
//! itself had computed.

use unicorn_engine::{RegisterARM as Arm, RegisterX86 as X86};

use super::family::{get, physical, set};
use super::state::{PauseReason, StateRepair, UnicornEngine};
use crate::cpu::Bus;
use crate::image::Address;

const PUSHF: u8 = 0x9C;
const RETF_AND_DROP: u8 = 0xCA;
const RETF: u8 = 0xCB;
const LOOPNE: u8 = 0xE0;
const LOOPE: u8 = 0xE1;
const REPNE: u8 = 0xF2;
const REP: u8 = 0xF3;

/// The progress of an IT block, in CPSR.
const IT_STATE: u32 = 0x0600_FC00;

/// The opcode or REP prefix of the x86 instruction at an address, if it needs a [`StateRepair`].
#[inline]
pub fn awkward_opcode(bus: &Bus, mut at: Address) -> Option<u8> {
    let mut repeat = None;
    loop {
        match bus.peek(at)? {
            0x26 | 0x2E | 0x36 | 0x3E | 0x64..=0x67 | 0xF0 => {}
            prefix @ (REPNE | REP) => repeat = Some(prefix),
            // Only the string instructions take notice of a REP prefix.
            0x6C..=0x6F | 0xA4..=0xA7 | 0xAA..=0xAF => return repeat,
            opcode @ (PUSHF | RETF_AND_DROP | RETF | LOOPNE | LOOPE) => return Some(opcode),
            _ => return None,
        }
        at = at + 1;
    }
}

pub fn is_repeat(opcode: u8) -> bool {
    matches!(opcode, REPNE | REP)
}

impl StateRepair {
    /// The repair that the instruction about to run will need.
    pub fn before(engine: &UnicornEngine<'_>, opcode: u8) -> Self {
        match opcode {
            RETF_AND_DROP | RETF => {
                let top = physical(engine, X86::SS, get(engine, X86::SP));
                let byte = |offset| engine.get_data().bus.peek(top + offset).unwrap_or_default();
                Self::OffsetAfter(u16::from_le_bytes([byte(0), byte(1)]))
            }
            LOOPNE | LOOPE => Self::FlagsAfter(get(engine, X86::EFLAGS)),
            _ => Self::FlagsAtAccess(get(engine, X86::EFLAGS)),
        }
    }

    /// Whether Unicorn must stop after the instruction.
    #[inline]
    pub fn needs_a_stop(self) -> bool {
        !matches!(self, Self::FlagsAtAccess(_))
    }

    /// Applies the repair that is due when the instruction reads or writes.
    pub fn at_access(self, engine: &mut UnicornEngine<'_>) {
        if let Self::FlagsAtAccess(flags) = self {
            set(engine, X86::EFLAGS, flags);
        }
    }
}

/// Repairs the instruction that ran last, now that Unicorn has stopped.
pub fn after_a_stop(engine: &mut UnicornEngine<'_>) {
    let watch = engine.get_data_mut();
    let has_ended = !matches!(watch.pause, Some(PauseReason::Trap(_)));
    match watch.current.repair.take().filter(|_| has_ended) {
        Some(StateRepair::FlagsAfter(flags)) => set(engine, X86::EFLAGS, flags),
        Some(StateRepair::OffsetAfter(offset)) => set(engine, X86::EIP, offset.into()),
        Some(StateRepair::FlagsAtAccess(_)) | None => {}
    }
}

/// Whether an x86 has run off the end of its code segment, between the instructions at `last` and
/// `at`. Unicorn wraps IP only when it is restarted, so it must be stopped there, or a free run
/// would differ from a stepped one.
#[inline]
pub fn has_left_segment(engine: &UnicornEngine<'_>, last: Address, at: Address) -> bool {
    // A segment ends on a 16-byte boundary. That is tested first, as reading a register is slow.
    (last.0 ^ at.0) & 0x10 != 0 && get(engine, X86::EIP) > 0xFFFF
}

/// Clears the Thumb IT state that Unicorn leaves in CPSR, where it would wrongly make later
/// instructions conditional.
#[inline]
pub fn clear_it_state(engine: &mut UnicornEngine<'_>) {
    let status = get(engine, Arm::CPSR);
    if status & IT_STATE != 0 {
        set(engine, Arm::CPSR, status & !IT_STATE);
    }
}
