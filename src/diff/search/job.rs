//! Searching many positions, and grouping what goes wrong.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::ControlFlow::{Break, Continue};

use super::bench::{self, Bench, Symptom, Trouble};
use super::explain;
use super::seat::Task;
use super::shrink::{Case, shrink};
use super::tally::{Report, Row, Work};
use crate::chess::Position;
use crate::diff::{Invocation, Limit, parallel};
use crate::engine::search::Ending;
use crate::engine::{Blueprint, EngineError};

/// What to do with each position.
pub struct Job<'a> {
    /// The engine under test.
    pub ours: &'a dyn Blueprint,
    /// The engine to compare it with. With none, its search is followed.
    pub theirs: Option<&'a dyn Blueprint>,
    /// The deepest iteration.
    pub depth: u32,
    /// The most nodes of one iteration.
    pub max_nodes: u64,
    pub jobs: NonZeroUsize,
    /// When to stop, and report what has been found.
    pub limit: Limit,
    /// How to name the engines again, with every flag but the position and the depth.
    pub invocation: Invocation,
}

/// How closely a job can look at its engines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Two node streams are compared.
    Streams,
    /// An engine has no node stream, so totals are compared.
    Totals,
    /// Each move that the search makes is checked against the rules.
    Follow,
    /// The engine reports no moves, so only the one that it chooses is checked.
    BestMove,
}

impl Job<'_> {
    /// The engines, that under test first.
    pub fn engines(&self) -> impl Iterator<Item = &dyn Blueprint> {
        [self.ours].into_iter().chain(self.theirs)
    }

    /// How closely it can look.
    pub fn method(&self) -> Method {
        let stream = |engine: &dyn Blueprint| engine.search().and_then(|offer| offer.stream);
        match self.theirs {
            Some(theirs) if stream(self.ours).and(stream(theirs)).is_some() => Method::Streams,
            Some(_) => Method::Totals,
            None if stream(self.ours).is_some_and(|stream| stream.moves) => Method::Follow,
            None => Method::BestMove,
        }
    }

    /// Whether an engine takes no depth, so that each position has one iteration.
    pub fn has_fixed_depth(&self) -> bool {
        self.engines().filter_map(Blueprint::search).any(|offer| offer.has_fixed_depth)
    }

    /// Refuses what no position could make possible.
    fn validate(&self) -> Result<(), EngineError> {
        for engine in self.engines() {
            let (name, depth) = (engine.name(), self.depth);
            let refusal = match engine.search() {
                None => format!("{name} has no search; a manifest gives one in `[search]`"),
                Some(offer) => match offer.max_depth.filter(|&most| depth > most) {
                    Some(most) if offer.contract.is_some_and(|it| it.ply_cap() == most) => {
                        format!("depth {depth} is past the ply cap of {name}, which is {most}")
                    }
                    Some(most) => format!("depth {depth} is past the deepest of {name}, {most}"),
                    None => continue,
                },
            };
            return Err(EngineError::Failed(refusal));
        }
        Ok(())
    }

    /// Runs the iterations of one position. Only the first trouble is looked into.
    fn deepen(&self, bench: &mut Bench<'_>, root: Position) -> Result<Searched, EngineError> {
        let mut searched = Searched::default();
        let first = if self.has_fixed_depth() { self.depth } else { 1 };
        for depth in first..=self.depth {
            let task = Task { root, depth, max_nodes: self.max_nodes };
            let is_troubled = searched.cases.iter().any(|case| !case.trouble.is_lapse());
            let trial = if is_troubled { bench.count(task) } else { bench.examine(task) };
            let trial = match trial {
                Err(EngineError::Unrepresentable(why)) => {
                    return Ok(Searched { skip_reason: Some(why), ..Searched::default() });
                }
                Err(_) if bench.is_stopped() => {
                    return Ok(Searched { is_interrupted: true, ..searched });
                }
                trial => trial?,
            };
            let is_new = |trouble: &&Trouble| {
                !is_troubled
                    && searched.cases.iter().all(|case| case.trouble.symptom() != trouble.symptom())
            };
            if let Some(trouble) = trial.trouble.as_ref().filter(is_new) {
                searched.cases.push(Case { task, trouble: trouble.clone(), nodes: trial.nodes() });
            }
            if trial.iterations.is_empty() {
                break;
            }
            let stacks = bench.seats().iter().map(|seat| seat.driver.usage()?.stack);
            let engines =
                trial.iterations.iter().zip(stacks).map(|(&it, stack)| Work::of(it, stack));
            let differs = matches!(trial.iterations[..], [a, b] if bench::totals_differ(&a, &b));
            searched.rows.push(Row {
                depth,
                differing: differs.into(),
                engines: engines.collect(),
            });
            if !trial.is_complete() {
                searched.is_capped = trial.iterations.iter().any(|it| it.ending == Ending::NodeCap);
                break;
            }
        }
        Ok(searched)
    }
}

/// What became of one position.
#[derive(Default)]
struct Searched {
    skip_reason: Option<String>,
    rows: Vec<Row>,
    is_capped: bool,
    is_interrupted: bool,
    cases: Vec<Case>,
}

/// The positions with one symptom.
struct Group {
    seen: u64,
    /// The case that takes the fewest nodes, and so is the quickest to shrink.
    cheapest: Case,
}

/// Searches each position, and calls `tick` after each.
pub fn run(
    job: &Job<'_>,
    positions: impl Iterator<Item = Position> + Send,
    mut tick: impl FnMut() + Send,
) -> Result<Report, EngineError> {
    job.validate()?;
    let mut report = Report::default();
    let mut families = BTreeMap::<Symptom, BTreeMap<Symptom, Group>>::new();
    let start = || Bench::start(job.ours, job.theirs, job.limit);
    let take = |searched: Searched| {
        report.is_interrupted = searched.is_interrupted;
        // A position that is half done counts only if it shows a fault, or is all that there is.
        let is_all = report.positions == 0 && !searched.rows.is_empty();
        if searched.is_interrupted && searched.cases.is_empty() && !is_all {
            return Break(());
        }
        report.skipped += u64::from(searched.skip_reason.is_some());
        report.positions += u64::from(searched.skip_reason.is_none());
        report.skip_reason = report.skip_reason.take().or(searched.skip_reason);
        report.capped += u64::from(searched.is_capped);
        report.troubled += u64::from(!searched.cases.is_empty());
        report.add(searched.rows);
        for case in searched.cases {
            let symptom = case.trouble.symptom();
            let groups = families.entry(symptom.family()).or_default();
            let group = groups.entry(symptom).or_insert(Group { seen: 0, cheapest: case.clone() });
            group.seen += 1;
            if case.nodes.unwrap_or(u64::MAX) < group.cheapest.nodes.unwrap_or(u64::MAX) {
                group.cheapest = case;
            }
        }
        tick();
        if report.is_interrupted { Break(()) } else { Continue(()) }
    };
    parallel::in_order(job.jobs, positions, start, |bench, root| job.deepen(bench, root), take)?;

    let limit = job.limit.for_explaining();
    for groups in families.into_values() {
        let mut groups: Vec<Group> = groups.into_values().collect();
        groups.sort_by_key(|group| Reverse(group.seen));
        let first = &groups[0].cheapest;
        let bench = &mut Bench::start(job.ours, job.theirs, limit)?;
        let small = shrink(bench, first.clone())?;
        let mut finding = explain::finding(job, bench, &small, first);
        finding.seen = Some(groups.iter().map(|group| group.seen).sum());
        let others = groups[1..].iter().map(|group| (group.cheapest.trouble.symptom(), group.seen));
        finding.note("also as", others.map(|(symptom, seen)| format!("{symptom} ({seen})")));
        report.findings.push(finding);
    }
    report.findings.sort_by_key(|finding| Reverse(finding.seen));
    Ok(report)
}
