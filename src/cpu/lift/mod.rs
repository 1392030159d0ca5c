//! Lifting: from a guest's instruction to expressions that the JIT can compile.
//!
//! The JIT needs no second description of a CPU's instructions. The interpreter's code is generic
//! over a [domain](super::domain), and here it is run on symbolic values, once for each way that
//! its branches can go. The loads, conditions and results of those runs make up the [`Lifted`]
//! instruction.

mod lifted;
mod recorder;
mod simplify;
mod symbol;
mod term;

pub use self::lifted::{Hint, Lifted, Outcome, Path, SLOTS, STACK_MARK, SlotSet};
pub use self::recorder::{CodeWindow, Recorder};
pub use self::symbol::Symbol;
use self::symbol::{RUN, SymbolicEvent, SymbolicRun};
pub use self::term::{BinaryOp, Node, Term, Terms, UnaryOp};
use super::domain::{Concrete, Domain, Slots};
use super::{Bus, Cost};

/// The JIT's domain, in which values are expressions and memory is a [`Recorder`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Symbolic;

impl Domain for Symbolic {
    const IS_CONCRETE: bool = false;
    type Bit = Symbol<bool>;
    type U8 = Symbol<u8>;
    type U16 = Symbol<u16>;
    type U32 = Symbol<u32>;
    type Memory = Recorder;
}

/// The values of a CPU's slots, while compiled code has them.
pub type SlotValues = [u32; SLOTS];

/// A core whose code can be compiled.
pub trait Liftable {
    /// Runs the instruction at the code pointer `pc` on symbols, from [`Recorder::begin`] to
    /// [`Recorder::retire`]. The bus is only for decoding it.
    fn lift(&self, bus: &mut Bus, pc: u32, recorder: &mut Recorder);

    /// The code pointer of the next instruction.
    fn next_pointer(&self) -> u32;

    /// Copies the registers out, for compiled code.
    fn hand_over(&mut self, values: &mut SlotValues);

    /// Takes the registers back from compiled code, which has done `work` and stopped at `pc`.
    fn take_back(&mut self, values: &SlotValues, pc: u32, work: Cost);
}

/// Copies a CPU's slots to `values`.
#[inline]
pub(super) fn save_slots(state: &mut impl Slots<Concrete>, values: &mut SlotValues) {
    let mut slot = 0;
    state.visit_slots(&mut |value, _| {
        values[slot] = value;
        slot += 1;
        value
    });
}

/// Sets a CPU's slots from `values`.
#[inline]
pub(super) fn load_slots(state: &mut impl Slots<Concrete>, values: &SlotValues) {
    let mut slot = 0;
    state.visit_slots(&mut |_, _| {
        slot += 1;
        values[slot - 1]
    });
}

/// Lifts the instruction that `window` starts with. `meaning` runs it once, as
/// [`Liftable::lift`] does. Its expressions are added to `terms`.
pub fn lift(terms: &mut Terms, window: CodeWindow, meaning: impl FnMut(&mut Recorder)) -> Lifted {
    RUN.with_borrow_mut(|run| std::mem::swap(&mut run.terms, terms));
    let mut explorer = Explorer { window, meaning, lifted: Lifted::default() };
    let path = explorer.explore(&[]);
    RUN.with_borrow_mut(|run| std::mem::swap(&mut run.terms, terms));
    Lifted { path, ..explorer.lifted }
}

/// Runs an instruction symbolically once for each path through it.
struct Explorer<F> {
    window: CodeWindow,
    meaning: F,
    lifted: Lifted,
}

impl<F: FnMut(&mut Recorder)> Explorer<F> {
    /// Explores the rest of an instruction, with its first branches forced as `script` says.
    fn explore(&mut self, script: &[bool]) -> Path {
        RUN.with_borrow_mut(|run| run.script = script.iter().rev().copied().collect());
        let mut recorder = Recorder::new(self.window);
        (self.meaning)(&mut recorder);
        self.lifted.length = self.lifted.length.max(recorder.length);
        let events = RUN.with_borrow_mut(|run| std::mem::take(&mut run.events));
        let is_decision = |event: &SymbolicEvent| matches!(event, SymbolicEvent::Decision { .. });
        let scripted = events.split_inclusive(is_decision).take(script.len()).map(<[_]>::len).sum();
        self.follow(&events[scripted..], script, recorder)
    }

    /// Builds the path from `events`, which a symbolic run recorded after its forced branches.
    fn follow(&mut self, events: &[SymbolicEvent], script: &[bool], recorder: Recorder) -> Path {
        match *events {
            [] if recorder.has_retired => self.retire(recorder.outcome),
            [] | [SymbolicEvent::Interpret, ..] => {
                self.lifted.may_exit = true;
                Path::Interpret
            }
            [SymbolicEvent::Load { at, size }, ref rest @ ..] => {
                self.lifted.may_exit = true;
                self.note_reads(at);
                Path::Load { at, size, then: Box::new(self.follow(rest, script, recorder)) }
            }
            [SymbolicEvent::Decision { condition }, ref rest @ ..] => {
                self.note_reads(condition);
                let if_set = Box::new(self.follow(rest, &[script, &[true]].concat(), recorder));
                let if_clear = Box::new(self.explore(&[script, &[false]].concat()));
                Path::Fork { condition, if_set, if_clear }
            }
        }
    }

    fn retire(&mut self, outcome: Outcome) -> Path {
        let stored = outcome.stores.iter().flat_map(|store| [store.at, store.value]);
        let written = outcome.writes.iter().map(|&(_, value)| value);
        for term in stored.chain(written).chain([outcome.cycles, outcome.next]) {
            self.note_reads(term);
        }
        self.lifted.may_exit |= !outcome.stores.is_empty();
        self.lifted.outcomes.push(outcome);
        Path::Retire(self.lifted.outcomes.len() - 1)
    }

    fn note_reads(&mut self, term: Term) {
        self.lifted.reads |= RUN.with_borrow(|SymbolicRun { terms, .. }| slots_in(terms, term));
    }
}

/// The slots whose values a term uses.
fn slots_in(terms: &Terms, term: Term) -> SlotSet {
    let of = |term| slots_in(terms, term);
    match terms.node(term) {
        Node::Variable { number, .. } if number < SLOTS => 1 << number,
        Node::Variable { .. } | Node::Constant(_) => 0,
        Node::Unary(_, a) => of(a),
        Node::Binary(_, a, b) => of(a) | of(b),
        Node::Select(condition, a, b) => of(condition) | of(a) | of(b),
    }
}
