//! The bus of a symbolic run. It records an instruction's accesses, and changes nothing.

use super::Symbolic;
use super::lifted::{Hint, Outcome, SLOTS, STACK_MARK, Store};
use super::symbol::{Symbol, SymbolicEvent, record};
use super::term::Term;
use crate::cpu::domain::{Bit, Int, Memory, Slots, Value};
use crate::cpu::{Bus, Cost, Trap};
use crate::image::Address;

/// The most bytes that the meaning of a lifted instruction depends on.
const WINDOW: usize = 4;

/// The bytes at the start of an instruction.
#[derive(Clone, Copy)]
pub struct CodeWindow {
    /// Where the instruction lies.
    pub start: Address,
    /// Each byte, or `None` if compiled code must not count on its value.
    pub bytes: [Option<u8>; WINDOW],
}

/// Records one symbolic run of an instruction.
pub struct Recorder {
    window: CodeWindow,
    /// How many bytes of the window have been used.
    pub(super) length: u32,
    loads: usize,
    /// The value of each of the CPU's slots before the instruction.
    before: Vec<Term>,
    stack_mark: Option<Symbol<u32>>,
    extra_cycles: Symbol<u32>,
    pub(super) outcome: Outcome,
    pub(super) has_retired: bool,
}

impl Recorder {
    pub(super) fn new(window: CodeWindow) -> Self {
        Self {
            window,
            length: 0,
            loads: 0,
            before: Vec::new(),
            stack_mark: None,
            extra_cycles: Symbol::default(),
            outcome: Outcome::default(),
            has_retired: false,
        }
    }

    /// Starts the instruction, by putting a variable in each slot of `state`.
    pub fn begin(&mut self, state: &mut impl Slots<Symbolic>) {
        state.visit_slots(&mut |_, mask| {
            let variable = Symbol::new(|terms| terms.variable(self.before.len(), mask));
            self.before.push(variable.0);
            variable
        });
    }

    /// Ends the instruction, with its final `state`, its `cycles` and the `next` code pointer. An
    /// instruction that never calls this is left to the interpreter.
    pub fn retire(&mut self, state: &mut impl Slots<Symbolic>, cycles: u64, next: Symbol<u32>) {
        let mut after = Vec::new();
        state.visit_slots(&mut |value, _| {
            after.push(value.0);
            value
        });
        let changed = after.into_iter().enumerate().filter(|&(slot, it)| it != self.before[slot]);
        let stack_mark = self.stack_mark.map(|mark| (STACK_MARK, mark.0));
        self.outcome.writes = changed.chain(stack_mark).collect();
        self.outcome.cycles = self.extra_cycles.wrapping_add(cycles as u32).0;
        self.outcome.next = next.0;
        self.has_retired = true;
    }

    /// Declares that the instruction has been decoded from its first `length` bytes.
    pub fn decoded_from(&mut self, length: u32) {
        self.length = length;
        if self.window.bytes[..length as usize].contains(&None) {
            record(SymbolicEvent::Interpret);
        }
    }

    /// Loads 1, 2 or 4 bytes, from an address that must be aligned.
    pub fn load(&mut self, at: Symbol<u32>, size: u32) -> Symbol<u32> {
        // Compiled code does all stores last, so a load after a store would see stale memory.
        let is_after_store = !self.outcome.stores.is_empty();
        record(if is_after_store {
            SymbolicEvent::Interpret
        } else {
            SymbolicEvent::Load { at: at.0, size }
        });
        self.loads += 1;
        Symbol::new(|terms| terms.variable(SLOTS + self.loads - 1, u32::MAX >> (32 - 8 * size)))
    }

    /// Stores the low 1, 2 or 4 bytes of a value, at an address that must be aligned.
    pub fn store(&mut self, at: Symbol<u32>, size: u32, value: Symbol<u32>) {
        self.outcome.stores.push(Store { at: at.0, size, value: value.0 });
    }
}

impl Memory<Symbolic> for Recorder {
    /// Fetches a code byte. One that the program modifies is loaded at run time, like data.
    fn fetch_fast(&mut self, at: Address) -> Option<Symbol<u8>> {
        let offset = at.0.wrapping_sub(self.window.start.0);
        match self.window.bytes.get(offset as usize) {
            Some(&Some(byte)) => {
                self.length = self.length.max(offset + 1);
                Some(byte.into())
            }
            _ => self.read_fast(at.0.into()),
        }
    }

    fn read_fast(&mut self, at: Symbol<u32>) -> Option<Symbol<u8>> {
        // The 6502 core reads immediate operands as data, so treat a read of the instruction's own
        // bytes as constant.
        let offset = at.known().map(|at| at.wrapping_sub(self.window.start.0));
        let fetched = offset.filter(|&offset| offset < self.length);
        match fetched.and_then(|offset| self.window.bytes[offset as usize]) {
            Some(byte) => Some(byte.into()),
            None => Some(self.load(at, 1).u8()),
        }
    }

    fn write_fast(&mut self, at: Symbol<u32>, value: Symbol<u8>) -> Option<()> {
        self.store(at, 1, value.u32());
        Some(())
    }

    fn read_word(&mut self, at: Symbol<u32>) -> Result<Symbol<u32>, Trap> {
        Ok(self.load(at, 4))
    }

    fn write_word(&mut self, at: Symbol<u32>, value: Symbol<u32>) -> Result<(), Trap> {
        self.store(at, 4, value);
        Ok(())
    }

    fn with_bus<T: Default, E>(
        &mut self,
        _: impl FnOnce(&mut Bus) -> Result<T, E>,
    ) -> Result<T, E> {
        record(SymbolicEvent::Interpret);
        Ok(T::default())
    }

    fn stack_reaches(&mut self, lowest: Symbol<u32>) {
        let before = || Symbol::new(|terms| terms.variable(STACK_MARK, u32::MAX));
        let mark = self.stack_mark.unwrap_or_else(before);
        self.stack_mark = Some(lowest.is_below(mark).select(lowest, mark));
    }

    fn add_cycle_if(&mut self, _: &mut Cost, condition: Symbol<bool>) {
        self.extra_cycles = self.extra_cycles.wrapping_add(condition.u32());
    }

    fn hint_call(&mut self, back: Symbol<u32>) {
        self.outcome.hint = Some(Hint::Call { back: back.concrete() });
    }

    fn hint_return(&mut self) {
        self.outcome.hint = Some(Hint::Return);
    }
}
