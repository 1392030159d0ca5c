//! `check`: many positions against the reference, then an explanation of what failed.

mod depth;
#[cfg(test)]
mod known_faults;
mod scan;
mod tally;

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::time::Duration;

pub use tally::{Problem, Tally};

use super::explain::{Evidence, explain};
use super::probe::Case;
use super::{Finding, Invocation, Limit, parallel};
use crate::chess::Position;
use crate::engine::{Blueprint, EngineError};
use crate::positions::Entry;
use scan::{Batch, Scanner};

/// How many built-in positions are taken unless `--count` or `--time` says otherwise.
pub const POSITIONS: u64 = 10_000;
/// The share of `--time` that may go to looking for failures, once there is one to explain.
const SCANNING_SHARE: f64 = 0.7;
/// How long an explanation may take after Ctrl-C.
const LAST_WORDS: Duration = Duration::from_secs(2);
/// After this many crashes or hangs of a process, more would only take time.
const MOST_RESTARTS: u64 = 20;
/// The same for those that each take seconds.
const MOST_HANGS: u64 = 3;
/// How many findings are kept when nearly every position fails.
const MOST_FINDINGS_IF_HOPELESS: usize = 3;

/// How a check is run.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The depth of every case; `None` leaves it to the engine's kind and the position's size.
    pub depth: Option<u32>,
    /// Picks the positions that are searched deeper.
    pub seed: u64,
    pub jobs: NonZeroUsize,
    pub limit: Limit,
    pub invocation: Invocation,
}

/// Why a check took no more positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// There were no more.
    Complete,
    /// The time was up.
    OutOfTime,
    /// The user asked.
    Interrupted,
    /// The engine's process kept crashing or hanging.
    Unreliable,
}

/// All that a check found out.
#[derive(Debug)]
pub struct Results {
    /// What was compared.
    pub tally: Tally,
    pub ending: Ending,
    /// One for each fault, the most frequent first.
    pub findings: Vec<Finding>,
    /// A case that failed as it was given, for each kind of failure.
    pub failing: Vec<Case>,
    /// Help for a manifest's author, if nearly every position failed.
    pub advice: Vec<String>,
}

/// What a check tells its caller while it runs.
pub enum Progress<'a> {
    /// The totals so far.
    Counted(&'a Tally),
    /// Something is wrong with a file of positions.
    Problem(&'a Problem),
    /// All positions are done, and failures are being explained.
    Explaining,
}

/// Compares an engine with the reference on `entries`.
pub fn check(
    engine: &dyn Blueprint,
    entries: impl Iterator<Item = (u64, Entry)> + Send,
    settings: &Settings,
    mut tell: impl FnMut(Progress<'_>) + Send,
) -> Result<Results, EngineError> {
    let limit = settings.limit;
    let (scanning, with_failures) = (limit.share(0.9), limit.share(SCANNING_SHARE));
    let mut tally = Tally::default();
    let mut evidence = Evidence::default();
    let mut first_failing: Option<Position> = None;
    let mut ending = Ending::Complete;
    let take = |batch: Batch| {
        tally.merge(&batch.tally);
        batch.problems.iter().for_each(|problem| tell(Progress::Problem(problem)));
        for failures in batch.failures {
            first_failing = first_failing.or(failures.first().map(|failure| failure.case.root));
            evidence.add(failures, engine.rules());
        }
        tell(Progress::Counted(&tally));
        if batch.is_cut_short || !evidence.is_empty() && with_failures.is_reached() {
            ending = if limit.is_interrupted() { Ending::Interrupted } else { Ending::OutOfTime };
        } else if tally.restarts >= MOST_RESTARTS || tally.hangs >= MOST_HANGS {
            ending = Ending::Unreliable;
        }
        if ending == Ending::Complete { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let start = || Scanner::start(engine, settings, scanning);
    parallel::in_order(settings.jobs, scan::batches(engine, entries), start, Scanner::scan, take)?;

    if tally.positions == 0 {
        return Err(EngineError::Failed(format!(
            "nothing was compared: {}",
            why_not(&tally, ending)
        )));
    }
    let mut results = Results { tally, ending, findings: vec![], failing: vec![], advice: vec![] };
    if let Some(position) = first_failing {
        tell(Progress::Explaining);
        let limit =
            if limit.is_interrupted() { Limit::default().within(LAST_WORDS) } else { limit };
        results.findings = explain(engine, &evidence, &settings.invocation, limit)?;
        results.failing = evidence.examples().map(|failure| failure.case.clone()).collect();
        if results.tally.mostly_fails() {
            results.advice = engine.advice(&position);
        }
        if results.tally.is_hopeless() {
            results.findings.truncate(MOST_FINDINGS_IF_HOPELESS);
        }
    }
    Ok(results)
}

fn why_not(tally: &Tally, ending: Ending) -> String {
    match (&tally.skip_reason, ending) {
        (_, Ending::Interrupted) => "interrupted".to_owned(),
        (Some(reason), _) => format!("the engine can represent none of the positions ({reason})"),
        (None, Ending::OutOfTime) => {
            "the time was up before the first position was done".to_owned()
        }
        (None, _) => "there were no positions".to_owned(),
    }
}
