//! The ways in which an engine gives no answer.

use crate::cpu::Model;
use crate::machine::GuardFault;

/// Why an engine gave no answer.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EngineError {
    /// It cannot hold this position, for the reason given. The position is counted and skipped.
    #[error("the engine cannot represent the position: {0}")]
    Unrepresentable(String),
    /// It crashed, hung or gave nonsense. That is a finding.
    #[error("the engine {}", .0.what)]
    Fault(Box<EngineFault>),
    /// The job cannot be done, whatever the position.
    #[error("{0}")]
    Failed(String),
}

impl EngineError {
    /// A fault. `what` is the rest of a sentence about the engine, such as "lists a move from
    /// square 77". Faults with the same words, numbers apart, are taken to have one cause.
    pub fn fault(what: impl Into<String>) -> Self {
        EngineFault { what: what.into(), crash: Crash::Unknown }.into()
    }
}

/// A crash, a hang or an answer that is no chess.
#[derive(Clone, Debug)]
pub struct EngineFault {
    /// The rest of a sentence about the engine.
    pub(crate) what: String,
    pub(crate) crash: Crash,
}

/// What is known of a fault beyond its sentence.
#[derive(Clone, Debug)]
pub enum Crash {
    /// Nothing.
    Unknown,
    /// A machine's guard fired.
    Guard(GuardFault),
    /// A position was read back that makes no sense, such as a cell that is no piece.
    Garbage,
    /// A process failed, and these were its last lines of output.
    Output(Vec<String>),
}

impl EngineFault {
    /// The fault that a guard found on a machine with this CPU.
    pub(crate) fn guard(fault: GuardFault, model: &Model) -> Self {
        Self { what: fault.guard.describe(model), crash: Crash::Guard(fault) }
    }
}

/// A fault's sentence without the numbers, addresses, squares and moves that differ from one
/// position to the next.
pub fn without_figures(sentence: &str) -> String {
    let words = sentence.split_whitespace();
    words.filter(|word| !word.contains(|c: char| c.is_ascii_digit())).collect::<Vec<_>>().join(" ")
}

impl From<EngineFault> for EngineError {
    fn from(fault: EngineFault) -> Self {
        Self::Fault(Box::new(fault))
    }
}
