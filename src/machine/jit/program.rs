//! The JIT's cache of lifted guest instructions, and the bytes that they depend on.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::cpu::lift::{CodeWindow, Lifted, Terms, lift};
use crate::cpu::{Bus, Core};
use crate::image::Address;

/// Code that tests for more hooks than this is not worth moving to another machine. A manifest has
/// a few hooks, but a search for a move generator sets hundreds.
const MOST_HOOKABLE: usize = 100;

/// A lifted instruction, and where it lies.
pub struct LiftedInstruction {
    pub at: Address,
    pub lifted: Lifted,
}

impl LiftedInstruction {
    /// The addresses at which a changed byte or a new hook invalidates this instruction.
    pub fn addresses(&self) -> impl Iterator<Item = Address> {
        (0..self.lifted.length.max(1)).map(|offset| self.at + offset)
    }
}

/// The instructions that have been lifted.
#[derive(Default)]
pub struct LiftedCode {
    /// The expressions of all the instructions.
    pub terms: Terms,
    /// The instructions by code pointer.
    instructions: FxHashMap<u32, Rc<LiftedInstruction>>,
    /// The value that each byte is taken to have. The bus reports a change to any of them.
    assumed: FxHashMap<Address, u8>,
    /// The bytes that changed after they were lifted. They are never assumed constant again.
    volatile: FxHashSet<Address>,
    /// The instructions that have been hooked. Compiled code tests for a hook there, so that it can
    /// be set and cleared at no cost.
    hookable: FxHashSet<Address>,
}

impl LiftedCode {
    /// The instruction at a code pointer.
    pub fn instruction(
        &mut self,
        core: &mut dyn Core,
        bus: &mut Bus,
        pc: u32,
    ) -> Rc<LiftedInstruction> {
        if let Some(known) = self.instructions.get(&pc) {
            return Rc::clone(known);
        }
        let at = core.code_address(pc);
        let bytes = std::array::from_fn(|offset| self.stable_byte(bus, at + offset as u32));
        let (Some(core), Some(_)) = (core.liftable(), bytes[0]) else {
            // Do not cache this result, as code may still be loaded at this address.
            return Rc::new(LiftedInstruction { at, lifted: Lifted::interpreted() });
        };
        let window = CodeWindow { start: at, bytes };
        let lifted = lift(&mut self.terms, window, |recorder| core.lift(bus, pc, recorder));
        let instruction = Rc::new(LiftedInstruction { at, lifted });
        instruction.addresses().for_each(|at| _ = self.assume(bus, at));
        if bus.has_hook(at) {
            self.hookable.insert(at);
        }
        self.instructions.insert(pc, Rc::clone(&instruction));
        instruction
    }

    fn stable_byte(&self, bus: &Bus, at: Address) -> Option<u8> {
        bus.plain_byte(at).filter(|_| !self.volatile.contains(&at))
    }

    /// The value of a byte, if compiled code may assume it constant. The bus then reports any
    /// change.
    pub fn assume(&mut self, bus: &mut Bus, at: Address) -> Option<u8> {
        let byte = self.stable_byte(bus, at)?;
        bus.mark_code(at);
        self.assumed.insert(at, byte);
        Some(byte)
    }

    /// Whether compiled code must test for a hook before the instruction at an address.
    pub fn is_hookable(&self, at: Address) -> bool {
        self.hookable.contains(&at)
    }

    /// Whether another bus holds this program, and its code is worth keeping.
    pub fn suits(&self, bus: &Bus) -> bool {
        self.hookable.len() <= MOST_HOOKABLE
            && self.assumed.iter().all(|(&at, &byte)| bus.plain_byte(at) == Some(byte))
    }

    /// Has a bus that [suits](Self::suits) this program report changes to it. Returns the addresses
    /// at which that bus's hooks make compiled code stale.
    pub fn move_to(&mut self, bus: &mut Bus) -> Vec<Address> {
        let mut stale = Vec::new();
        for &at in self.assumed.keys() {
            bus.mark_code(at);
            if bus.has_hook(at) && self.hookable.insert(at) {
                stale.push(at);
            }
        }
        stale
    }

    /// Processes changed bytes and hooks, and returns the addresses at which compiled code is now
    /// stale.
    #[inline]
    pub fn refresh(&mut self, bus: &mut Bus) -> Vec<Address> {
        let mut stale = bus.take_stale_for_jit();
        if !stale.is_empty() {
            stale.retain(|&at| self.learn_change(bus, at));
        }
        if !stale.is_empty() {
            let is_stable = |at| !self.volatile.contains(&at);
            self.instructions.retain(|_, instruction| instruction.addresses().all(is_stable));
        }
        stale
    }

    /// Examines a changed address, and returns whether the change invalidates compiled code.
    fn learn_change(&mut self, bus: &mut Bus, at: Address) -> bool {
        let Some(&assumed) = self.assumed.get(&at) else { return false };
        let is_new_hook = bus.has_hook(at) && self.hookable.insert(at);
        if bus.plain_byte(at) == Some(assumed) {
            return is_new_hook;
        }
        self.assumed.remove(&at);
        self.volatile.insert(at);
        bus.unmark_code(at);
        true
    }
}
