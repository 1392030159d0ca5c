//! A lifted instruction: what it does, as expressions of the state before it.
//!
//! A variable numbered below [`SLOTS`] is one of the CPU's slots: a register or a flag. Higher
//! numbers stand for the results of the instruction's loads, in order.

use super::term::Term;

/// The most slots that a CPU can have, so that a set of them fits a `u64`.
pub const SLOTS: usize = 64;
/// The slot that holds the lowest address of stack used.
pub const STACK_MARK: usize = SLOTS - 1;

/// A set of slots, with a bit for each.
pub type SlotSet = u64;

/// One instruction, lifted to expressions.
#[derive(Default)]
pub struct Lifted {
    /// The decisions that lead to its outcomes.
    pub path: Path,
    /// The instruction's possible outcomes. There are none if only the interpreter can run it.
    pub outcomes: Vec<Outcome>,
    /// The register slots that the instruction may read.
    pub reads: SlotSet,
    /// Whether some path of the instruction exits to the interpreter.
    pub may_exit: bool,
    /// How many of the instruction's bytes its decoding depends on.
    pub length: u32,
}

impl Lifted {
    /// An instruction that only the interpreter can run.
    pub fn interpreted() -> Self {
        Self { may_exit: true, ..Self::default() }
    }
}

/// The remaining steps of a lifted instruction. Nothing changes before the outcome, so the
/// interpreter can take over at any point and rerun the instruction from its start.
#[derive(Default)]
pub enum Path {
    /// The instruction is left to the interpreter.
    #[default]
    Interpret,
    /// The instruction loads `size` bytes.
    Load { at: Term, size: u32, then: Box<Path> },
    /// The instruction branches on a condition.
    Fork { condition: Term, if_set: Box<Path>, if_clear: Box<Path> },
    /// The instruction ends with the outcome at this index.
    Retire(usize),
}

/// What an instruction changes.
#[derive(Default)]
pub struct Outcome {
    /// The instruction's memory stores, in order.
    pub stores: Vec<Store>,
    /// The register slots that the instruction changes, with their new values.
    pub writes: Vec<(usize, Term)>,
    /// The cycles that the instruction takes.
    pub cycles: Term,
    /// The code pointer of the next instruction.
    pub next: Term,
    /// Whether the instruction calls or returns from a routine.
    pub hint: Option<Hint>,
}

impl Outcome {
    /// The set of register slots that this outcome changes.
    pub fn written(&self) -> SlotSet {
        self.writes.iter().fold(0, |set, (slot, _)| set | 1 << slot)
    }
}

/// A store of the low `size` bytes of a value.
#[derive(Clone, Copy)]
pub struct Store {
    pub at: Term,
    pub size: u32,
    pub value: Term,
}

/// A hint about a jump's purpose. It affects only speed, never correctness.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hint {
    /// The jump calls a routine, which should return to this code pointer.
    Call { back: u32 },
    /// The jump returns from a routine.
    Return,
}
