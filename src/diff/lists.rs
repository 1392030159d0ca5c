//! `moves`: both move lists of one position, as they are.

use super::explain::{as_found, reason_against};
use super::probe::{Case, Outcome, Probe, Symptom};
use super::{Finding, Invocation, Limit};
use crate::chess::{Move, Position};
use crate::engine::{Blueprint, EngineError};
use crate::reference;

/// One move, and who has it.
#[derive(Clone, Debug)]
pub struct Row {
    pub mv: Move,
    /// How many times the engine lists it.
    pub times: usize,
    /// Why the reference does not; `None` if it does.
    pub objection: Option<String>,
}

/// An engine's move list beside the reference's.
#[derive(Debug)]
pub struct Lists {
    /// Every move of either list, in order of notation.
    pub rows: Vec<Row>,
    /// Whether the engine gave a list. One that crashes does not, nor one that only counts.
    pub is_listed: bool,
    /// One finding for the wrong moves, and one for any other failure.
    pub findings: Vec<Finding>,
}

/// Compares the lists of one position, and shrinks nothing.
pub fn lists(
    engine: &dyn Blueprint,
    position: &Position,
    invocation: &Invocation,
) -> Result<Lists, EngineError> {
    let mut probe = Probe::start(engine, Limit::default())?;
    let mut failures = match probe.examine(&Case::new(*position, 1))? {
        Outcome::Compared(failures) => failures,
        Outcome::Skipped(reason) => return Err(EngineError::Unrepresentable(reason)),
        Outcome::Unfinished => unreachable!("there is no limit"),
    };
    let driver = &mut probe.driver;
    let listed = if driver.counts_for_itself() {
        let has_failed =
            failures.iter().any(|failure| matches!(failure.symptom, Symptom::Fault { .. }));
        let counts = (!has_failed).then(|| driver.divide(position, &[], 1).ok()?.moves).flatten();
        counts.map(|counts| counts.into_iter().map(|(mv, _)| mv).collect())
    } else {
        driver.set_position(position).and_then(|()| driver.moves()).ok()
    };
    driver.take_lapse();

    let mut moves = reference::moves(position, engine.rules()).to_vec();
    moves.extend(listed.iter().flatten());
    moves.sort_by_cached_key(Move::to_string);
    moves.dedup();
    let row = |mv| Row {
        mv,
        times: listed.iter().flatten().filter(|&&other| other == mv).count(),
        objection: reason_against(position, mv, engine.rules()),
    };
    failures.dedup_by(|a, b| {
        [a, b].iter().all(|failure| matches!(failure.symptom, Symptom::Move { .. }))
    });
    Ok(Lists {
        rows: moves.into_iter().map(row).collect(),
        is_listed: listed.is_some(),
        findings: as_found(engine, probe, &failures, invocation),
    })
}
