//! One experiment on an engine: a [`Case`] goes in, and [`Failure`]s come out.
//!
//! The host [walks](walk) the tree of an engine that lists, makes and unmakes moves, and
//! [descends](descend) the counts of one that walks its own. Neither goes below a move that
//! either side rejects, so one fault has no echoes.

mod descend;
mod failure;
mod state;
mod walk;
mod work;

pub use failure::{Case, Failure, Stage, Symptom, Wrong};
pub use state::{Discrepancy, Field};
pub use work::Work;

use super::Limit;
use crate::chess::{Move, Rules};
use crate::engine::{Blueprint, Driver, EngineError};
use crate::reference::MoveList;

/// What came of a case.
#[derive(Debug)]
pub enum Outcome {
    /// The engine was compared with the reference. It agrees if there are no failures.
    Compared(Vec<Failure>),
    /// The engine cannot represent the position, for this reason.
    Skipped(String),
    /// The limit was reached first, with nothing found so far.
    Unfinished,
}

/// A running engine, ready for any number of cases.
pub struct Probe<'a> {
    /// The engine.
    pub driver: Box<dyn Driver + 'a>,
    /// The rules that it is held to.
    pub rules: Rules,
    /// When to give up a case.
    pub limit: Limit,
    /// What has been compared.
    pub work: Work,
}

/// Why a case ends before its tree does.
enum Halt {
    /// What the engine does from here on would be an echo of a failure that has been recorded.
    Derailed,
    OutOfTime,
    Error(EngineError),
}

/// One case under way.
struct Trial<'p, 'a> {
    probe: &'p mut Probe<'a>,
    case: &'p Case,
    /// The only move to make at the last ply, if the others are of no interest.
    focus: Option<Move>,
    /// The moves from the case's root to where the engine is now.
    line: Vec<Move>,
    failures: Vec<Failure>,
}

impl<'a> Probe<'a> {
    /// Starts an engine.
    pub fn start(engine: &'a dyn Blueprint, limit: Limit) -> Result<Self, EngineError> {
        Ok(Self { driver: engine.start()?, rules: engine.rules(), limit, work: Work::default() })
    }

    /// Runs a case. An error means that no case can be run.
    pub fn examine(&mut self, case: &Case) -> Result<Outcome, EngineError> {
        self.examine_move(case, None)
    }

    /// Runs a case, but at its last ply makes no other move than `focus`, if there is one. So a
    /// failure with an earlier move cannot end the case first.
    pub fn examine_move(
        &mut self,
        case: &Case,
        focus: Option<Move>,
    ) -> Result<Outcome, EngineError> {
        let counts_for_itself = self.driver.counts_for_itself();
        let mut trial = Trial { probe: self, case, focus, line: Vec::new(), failures: Vec::new() };
        let ending = if counts_for_itself { trial.descend() } else { trial.walk() };
        if let Some(fault) = trial.probe.driver.take_lapse() {
            trial.line.clone_from(&case.path);
            trial.record(Symptom::Fault { fault, stage: None });
        }
        match ending {
            Err(Halt::Error(EngineError::Unrepresentable(why))) => Ok(Outcome::Skipped(why)),
            Err(Halt::Error(error)) => Err(error),
            Err(Halt::OutOfTime) if trial.failures.is_empty() => Ok(Outcome::Unfinished),
            Ok(()) | Err(Halt::Derailed | Halt::OutOfTime) => Ok(Outcome::Compared(trial.failures)),
        }
    }
}

impl Trial<'_, '_> {
    /// More failures than this in one case would tell nothing new.
    const ENOUGH_FAILURES: usize = 64;

    fn record(&mut self, symptom: Symptom) {
        self.failures.push(Failure { case: self.case.clone(), line: self.line.clone(), symptom });
    }

    /// Asks something of the engine, and records its fault if it has one.
    #[inline]
    fn ask<T>(
        &mut self,
        stage: Stage,
        question: impl FnOnce(&mut dyn Driver) -> Result<T, EngineError>,
    ) -> Result<T, Halt> {
        question(&mut *self.probe.driver).map_err(|error| self.halt(error, stage))
    }

    #[cold]
    fn halt(&mut self, error: EngineError, stage: Stage) -> Halt {
        match error {
            // Ctrl-C reaches a child process too, and its death is then no fault.
            _ if self.probe.limit.is_interrupted() => Halt::OutOfTime,
            EngineError::Fault(fault) => {
                self.record(Symptom::Fault { fault: *fault, stage: Some(stage) });
                Halt::Derailed
            }
            error => Halt::Error(error),
        }
    }

    /// Whether to go on to another node.
    fn carry_on(&self) -> Result<(), Halt> {
        if self.failures.len() >= Self::ENOUGH_FAILURES {
            return Err(Halt::Derailed);
        }
        if self.probe.limit.is_reached() { Err(Halt::OutOfTime) } else { Ok(()) }
    }

    /// Records how the engine's list differs from the reference's, and keeps of the latter only
    /// the moves that both have.
    fn compare_lists(&mut self, listed: &[Move], expected: &mut MoveList) {
        self.probe.work.lists += 1;
        for (wrong, mv) in failure::differences(listed, expected) {
            if wrong == Wrong::Missing {
                expected.retain(|other| *other != mv);
            }
            self.record(Symptom::Move { wrong, mv });
        }
    }
}
