//! `check`: many positions against the reference, then an explanation of what failed.

mod by_play;
mod depth;
mod explore;
#[cfg(test)]
mod known_bugs;
mod lines;
mod scan;
mod tally;

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::time::Duration;

pub use by_play::Played;
pub use depth::choose_depth;
use explore::Explorer;
pub use lines::vet_path;
use scan::{Batch, Scanner};
pub use tally::{Problem, Tally};

use crate::chess::{Move, Position, Rules};
use crate::compare::{Limit, parallel};
use crate::engine::{EngineError, Factory, RuleCoverage};
use crate::explain::coverage::{Coverage, Detail, Summary};
use crate::explain::{Effort, Evidence, Explanation, Extent, explain};
use crate::finding::{Case, Finding, Invocation};
use crate::positions::Entry;

/// How many built-in positions are taken unless `--count` or `--time` says otherwise.
pub const POSITIONS: u64 = 10_000;
/// The share of `--time` that is reserved for explaining once there is a failure, and its upper
/// limit.
const EXPLAINING: (f64, Duration) = (0.3, Duration::from_secs(6));
/// How many findings are kept when nearly every position fails.
const MOST_FINDINGS_IF_HOPELESS: usize = 3;
/// How many times its allowance a slow program gets to reach the minimum number of positions. Rules
/// that have not come into play by then are reported as unchecked.
const MOST_OVERDRAFT: u64 = 8;

/// How a check is run.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The depth of every case; `None` leaves it to the engine's kind and the position's size.
    pub depth: Option<u32>,
    /// Moves that the engine plays from each position before it is compared.
    pub path: Vec<Move>,
    /// The seed that picks the positions to be checked deeper.
    pub seed: u64,
    pub jobs: NonZeroUsize,
    pub limit: Limit,
    pub invocation: Invocation,
    /// `Some` if the guest's coverage is measured: how many extra positions to make at the end, by
    /// varying those that reached new branches.
    pub explore: Option<u64>,
    /// The level of detail at which coverage is measured.
    pub detail: Detail,
    /// How many of the bugs to explain.
    pub most_findings: usize,
    /// Whether there is a baseline. Every bug must then be explained even if nearly all positions
    /// fail, as a baseline cannot accept an unexplained failure.
    pub has_baseline: bool,
    /// How far each bug is explained.
    pub extent: Extent,
    /// The number of positions, if they are the built-in ones. A played program then also gets
    /// games, and positions that suit each method.
    pub built_in: Option<u64>,
    /// Whether `built_in` is the default count, so that a slow program may get fewer positions.
    pub is_usual_size: bool,
    /// The instruction budget after which no more positions are taken, and the minimum number of
    /// positions.
    pub allowance: Option<(u64, u64)>,
    /// The most moves that are typed at a program in one position.
    pub most_typed: usize,
}

impl Settings {
    /// The default check.
    pub fn new(seed: u64, jobs: NonZeroUsize) -> Self {
        let (limit, invocation) = Default::default();
        Self {
            depth: None,
            path: Vec::new(),
            seed,
            jobs,
            limit,
            invocation,
            explore: None,
            detail: Detail::Steps,
            most_findings: usize::MAX,
            has_baseline: false,
            extent: Extent::Suspects,
            built_in: None,
            is_usual_size: false,
            allowance: None,
            most_typed: usize::MAX,
        }
    }
}

/// Why a check stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Every position was checked.
    Complete,
    /// The time was up.
    OutOfTime,
    /// The user interrupted the check.
    Interrupted,
    /// The engine kept crashing or hanging, which costs too much time.
    Unreliable,
}

/// The results of a check.
#[derive(Debug)]
pub struct Results {
    /// What was compared.
    pub tally: Tally,
    pub ending: Ending,
    /// One finding for each bug, the most frequent first.
    pub findings: Vec<Finding>,
    /// How many positions have a failure that no finding accounts for, because time ran out or the
    /// findings were capped.
    pub unexplained: u64,
    /// One failing case, before shrinking, for each kind of failure.
    pub failing: Vec<Case>,
    /// Help for a manifest's author, if most positions failed or the square map is mirrored.
    pub advice: Vec<String>,
    /// The guest's code coverage, if it was measured.
    pub coverage: Option<Coverage>,
    /// Which rules of chess the check covers.
    pub rules: RuleCoverage,
    /// What playing the program showed, if it is checked by play.
    pub played: Option<Played>,
}

impl Results {
    /// The coverage by source line, if it was measured.
    pub fn coverage_by_line(&self, engine: &dyn Factory) -> Option<Summary> {
        Some(Summary::new(engine.emulated()?.program(), self.coverage.as_ref()?))
    }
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

/// Compares an engine with the reference on `entries`. A `None` among them means that the next
/// entry is not ready yet.
pub fn check(
    engine: &dyn Factory,
    entries: impl Iterator<Item = impl Into<Option<(u64, Entry)>>> + Send,
    settings: &Settings,
    mut tell: impl FnMut(Progress<'_>) + Send,
) -> Result<Results, EngineError> {
    let entries = entries.map(Into::into);
    if let Some((engine, habits)) = engine.emulated().and_then(|it| Some((it, it.habits()?))) {
        return by_play::check_by_play(engine, habits, entries, settings, &mut tell);
    }
    let run = scan(engine, entries, settings, &mut tell)?;
    if run.tally.positions == 0 {
        return Err(nothing_compared(&run.tally, run.ending));
    }
    run.conclude(engine, settings, &mut tell)
}

/// Compares the entries, and gathers the failures.
fn scan(
    engine: &dyn Factory,
    entries: impl Iterator<Item = Option<(u64, Entry)>> + Send,
    settings: &Settings,
    tell: &mut (impl FnMut(Progress<'_>) + Send),
) -> Result<Run, EngineError> {
    let limit = settings.limit;
    let scanning = limit.leaving(EXPLAINING.0, EXPLAINING.1);
    let start = || Scanner::start(engine, settings, scanning);
    let mut run = Run::new(engine, settings, scanning);
    let batches = scan::batches(engine, entries);
    parallel::in_order(settings.jobs, batches, start, Scanner::scan, |batch| {
        run.take(batch, tell)
    })?;
    if let Some(count) = settings.explore.filter(|&count| count > 0) {
        // Each position depends on the coverage of those before it, so this runs on one thread.
        let mut scanner = start()?;
        for place in 0..count {
            let Some(position) = run.explorer.next_position() else { break };
            if run.ending != Ending::Complete {
                break;
            }
            let _ = run.take(scanner.scan(vec![(place, Entry::Position(position))])?, tell);
        }
    }

    Ok(run)
}

/// Checks `positions` at `depth`, or else at the least depth that fails, and returns the findings.
pub fn replay(
    engine: &dyn Factory,
    positions: &[Position],
    depth: Option<u32>,
    settings: &Settings,
) -> Vec<Finding> {
    let limit = settings.limit.with_grace();
    let at_depth = |depth| {
        let settings = Settings {
            depth: Some(depth),
            explore: None,
            built_in: None,
            limit,
            ..settings.clone()
        };
        let entries = (0..).zip(positions.iter().copied().map(Entry::Position));
        check(engine, entries, &settings, |_| {}).ok()
    };
    let depths = depth.map_or(1..=settings.depth.unwrap_or(0).max(4), |depth| depth..=depth);
    let mut findings = depths.map_while(at_depth).map(|results| results.findings);
    findings.find(|findings| !findings.is_empty()).unwrap_or_default()
}

/// A check under way.
struct Run {
    rules: Rules,
    /// When to stop looking, once there is a failure to explain.
    limit: Limit,
    tally: Tally,
    evidence: Evidence,
    explorer: Explorer,
    first_failing: Option<Position>,
    ending: Ending,
    allowance: Option<(u64, u64)>,
}

impl Run {
    fn new(engine: &dyn Factory, settings: &Settings, limit: Limit) -> Self {
        Self {
            rules: engine.rules(),
            limit,
            tally: Tally::default(),
            evidence: Evidence::default(),
            explorer: Explorer::new(settings.seed),
            first_failing: None,
            ending: Ending::Complete,
            allowance: settings.allowance,
        }
    }

    /// Explains the run's failures, and gives its results.
    fn conclude(
        &self,
        engine: &dyn Factory,
        settings: &Settings,
        tell: &mut impl FnMut(Progress<'_>),
    ) -> Result<Results, EngineError> {
        let Run { tally, evidence, explorer, first_failing, ending, .. } = self;
        let limit = settings.limit;
        let (mut explanation, mut advice) = (Explanation::default(), Vec::new());
        if let Some(position) = first_failing.filter(|_| !evidence.is_empty()) {
            tell(Progress::Explaining);
            let limit = limit.with_grace();
            let is_cut = tally.is_hopeless() && !settings.has_baseline;
            let most = if is_cut { MOST_FINDINGS_IF_HOPELESS } else { usize::MAX };
            let most_findings = most.min(settings.most_findings);
            let effort =
                Effort { extent: settings.extent, jobs: settings.jobs, limit, most_findings };
            explanation = explain(engine, evidence, &settings.invocation, effort)?;
            match engine.emulated() {
                _ if settings.limit.is_reached() || settings.extent == Extent::None => {}
                // A played program needs no advice, as playing it already tells a wrong manifest
                // from a bug.
                Some(engine) if engine.habits().is_some() => {}
                Some(engine) if tally.mostly_fails() => advice = engine.advice(&position),
                Some(engine) => advice.extend(engine.mirror_advice(&position)),
                None => {}
            }
        }
        let failing = evidence.examples().map(|failure| failure.case.clone()).collect();
        let coverage = settings.explore.map(|_| explorer.coverage.clone());
        let Explanation { findings, unexplained } = explanation;
        let (tally, ending, rules) = (tally.clone(), *ending, RuleCoverage::of(engine, |_| None));
        Ok(Results {
            tally,
            ending,
            findings,
            unexplained,
            failing,
            advice,
            coverage,
            rules,
            played: None,
        })
    }

    fn is_spent(&self) -> bool {
        let spent = self.tally.usage.map_or(0, |usage| usage.cost.instructions);
        self.allowance.is_some_and(|(most, fewest)| {
            let has_enough = self.tally.positions + self.tally.skipped >= fewest;
            spent >= if has_enough { most } else { MOST_OVERDRAFT * most }
        })
    }

    /// Adds the next batch's results, and says whether to go on.
    fn take(&mut self, batch: Batch, tell: &mut impl FnMut(Progress<'_>)) -> ControlFlow<()> {
        self.tally.merge(&batch.tally);
        self.explorer.coverage.merge(&batch.coverage);
        batch.news.iter().for_each(|(position, steps)| self.explorer.consider(*position, steps));
        batch.problems.iter().for_each(|problem| tell(Progress::Problem(problem)));
        for failures in batch.failures {
            self.first_failing =
                self.first_failing.or(failures.first().map(|first| first.case.root));
            self.evidence.add(failures, self.rules);
        }
        tell(Progress::Counted(&self.tally));
        self.ending = if batch.is_cut_short || !self.evidence.is_empty() && self.limit.is_reached()
        {
            if self.limit.is_interrupted() { Ending::Interrupted } else { Ending::OutOfTime }
        } else if batch.tally.is_unreliable() || self.tally.is_unreliable() {
            Ending::Unreliable
        } else if self.is_spent() {
            Ending::Complete
        } else {
            return ControlFlow::Continue(());
        };
        ControlFlow::Break(())
    }
}

fn nothing_compared(tally: &Tally, ending: Ending) -> EngineError {
    let why = match (&tally.skip_reason, ending) {
        (_, Ending::Interrupted) => "interrupted".to_owned(),
        (Some(reason), _) => format!("the engine can represent none of the positions ({reason})"),
        (None, Ending::OutOfTime) => {
            "the time was up before the first position was done".to_owned()
        }
        (None, _) => "there were no positions".to_owned(),
    };
    EngineError::Failed(format!("nothing was compared: {why}"))
}
