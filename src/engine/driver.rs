//! What the tool's own kinds of engine offer beyond [`Engine`].

use std::cell::RefCell;
use std::rc::Rc;

use super::search::Searcher;
use super::{Engine, EngineError, EngineFault};
use crate::chess::{Move, Position};
use crate::cpu::Cost;
use crate::machine::{SharedObserver, Unobtrusive, Usage};

/// The leaves below a position, as an engine counts them for itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Divide {
    /// The count below each move; `None` from an engine that prints only a total.
    pub moves: Option<Vec<(Move, u64)>>,
    /// All the leaves.
    pub total: u64,
}

/// A running engine. Each default suits one that is neither emulated nor a process.
pub trait Driver: Engine {
    /// Whether it walks its own tree, through [`Driver::divide`]. A check then uses nothing else.
    fn counts_for_itself(&self) -> bool {
        false
    }

    /// Sets up `root`, plays `path`, and counts the leaves `depth` plies further on.
    fn divide(
        &mut self,
        _root: &Position,
        _path: &[Move],
        _depth: u32,
    ) -> Result<Divide, EngineError> {
        Err(EngineError::Failed("the engine has no perft of its own".to_owned()))
    }

    /// Whether it is seen at a glance to hold just the position that its moves have led to. If
    /// not, it may still be right: [`Engine::read_back`] tells.
    fn is_in_step(&mut self) -> bool {
        false
    }

    /// Its search, if its blueprint offers one.
    fn searcher(&mut self) -> Option<&mut dyn Searcher> {
        None
    }

    /// The first fault since this was last asked that did not stop the engine: a stack overrun.
    fn take_lapse(&mut self) -> Option<EngineFault> {
        None
    }

    /// The work that its machine has done so far.
    fn cost(&self) -> Cost {
        Cost::default()
    }

    /// Allows no routine more than this of its budget, so that a hang is soon over.
    fn cap_budget(&mut self, _cycles: u64) {}

    /// What it has needed of its machine so far.
    fn usage(&self) -> Option<Usage> {
        None
    }

    /// Starts or ends the observation of its machine; see
    /// [`Machine::observe`](crate::machine::Machine::observe).
    fn observe(&mut self, _observer: Option<SharedObserver>) {}

    /// Observes its machine only so that a guard knows its instruction, and those before it.
    fn keep_history(&mut self) {
        self.observe(Some(Rc::new(RefCell::new(Unobtrusive))));
    }
}
