//! The steps from a run's evidence to one finding for each bug.

use std::cmp::Reverse;
use std::time::Duration;

use super::blame::{self, Blame};
use super::echoes::with_echoes_joined;
use super::effort::{Effort, Extent};
use super::evidence::{EXAMPLES, Evidence};
use super::group::{Group, joined};
use super::neighbours::neighbourhood;
use super::witness::Witness;
use super::writeup::{as_found, write_up};
use crate::compare::{Harness, Limit};
use crate::engine::{EngineError, Factory};
use crate::finding::{Finding, Invocation};

/// How long a process may take over one step of an explanation. It may be slow, or hang.
const STEP_TIMEOUT: Duration = Duration::from_secs(20);
/// The instructions that a played program gets for each stage of an explanation. Every experiment
/// may cost it a whole search, and this many take a few seconds.
const PLAYED_ALLOWANCE: u64 = 300_000_000;

/// Starts a stage of an explanation, with a new allowance if the engine is played.
pub(super) fn begin_stage(harness: &mut Harness<'_>) {
    if harness.is_played() {
        harness.allow(PLAYED_ALLOWANCE);
    }
}

/// Finds the suspects of each group in turn, and joins those that one edit repairs.
fn blamed(
    harness: &mut Harness<'_>,
    groups: Vec<Group>,
    evidence: &Evidence,
    effort: Effort,
) -> Vec<Group> {
    let Some((engine, budget)) = harness.factory.emulated().zip(effort.extent.trial_budget())
    else {
        return groups;
    };
    let mut blamed: Vec<Group> = Vec::new();
    for mut group in groups {
        if let Some(same) =
            blamed.iter_mut().find(|earlier| earlier.repairs(&group, harness, evidence))
        {
            same.absorb(group);
        } else if blamed.len() < effort.most_findings {
            // A bug that breaks everything gives many groups, so the rarer groups get a smaller
            // budget.
            begin_stage(harness);
            let (cases, budget) = (neighbourhood(harness, &group), budget.after(blamed.len()));
            let failures = evidence.failures_with(&group.signatures);
            group.blame = blame::blame(engine, harness, &cases, &failures, effort.jobs, budget);
            begin_stage(harness);
            let same = Vec::from_iter(
                blamed.extract_if(.., |earlier| group.repairs(earlier, harness, evidence)),
            );
            same.into_iter().for_each(|earlier| group.absorb(earlier));
            blamed.push(group);
        }
    }
    blamed
}

/// The result of explaining a run's failures.
#[derive(Debug, Default)]
pub struct Explanation {
    /// One finding for each bug, the most frequent first.
    pub findings: Vec<Finding>,
    /// How many positions have a failure that no finding accounts for.
    pub unexplained: u64,
}

/// Sorts the evidence into bugs.
///
/// If the limit is reached, the rarer kinds of failure are left unexplained, but there is always at
/// least one finding.
pub fn explain(
    engine: &dyn Factory,
    evidence: &Evidence,
    invocation: &Invocation,
    effort: Effort,
) -> Result<Explanation, EngineError> {
    let Effort { limit, most_findings, .. } = effort;
    let mut harness = Harness::start(engine, limit)?;
    let is_slow = harness.is_self_counting();
    let step = |limit: Limit| if is_slow { limit.within(STEP_TIMEOUT) } else { limit };

    let mut kinds: Vec<_> = evidence.examples.iter().collect();
    kinds.sort_by_cached_key(|(kind, _)| Reverse(evidence.positions_with(|s| s == *kind)));
    if effort.extent == Extent::None {
        let (kind, examples) = kinds[0];
        let seen = evidence.positions_with(|signature| signature == kind);
        let finding =
            Finding { seen: Some(seen), ..as_found(&mut harness, &examples[0], invocation) };
        let unexplained = evidence.positions_with(|signature| signature != kind);
        return Ok(Explanation { findings: vec![finding], unexplained });
    }
    let examples = (0..EXAMPLES).flat_map(|round| {
        kinds
            .iter()
            .filter_map(move |&(signature, examples)| Some((signature, examples.get(round)?)))
    });
    let shrinking = limit.share(0.6);
    let mut groups: Vec<Group> = Vec::new();
    begin_stage(&mut harness);
    for (signature, example) in examples.take(if is_slow { kinds.len() } else { usize::MAX }) {
        harness.limit = step(shrinking);
        let witness = Witness::of(&mut harness, example);
        harness.limit = shrinking;
        if harness.must_stop() && !groups.is_empty() {
            break;
        }
        let signatures = [signature.clone()].into();
        groups.push(Group {
            witnesses: vec![witness],
            study: None,
            blame: Blame::default(),
            signatures,
        });
    }

    let mut groups = joined(groups);
    begin_stage(&mut harness);
    for group in &mut groups {
        harness.limit = step(limit);
        group.study(&mut harness);
    }
    let seen =
        |group: &Group| evidence.positions_with(|signature| group.signatures.contains(signature));
    harness.limit = step(limit);
    begin_stage(&mut harness);
    let mut groups = with_echoes_joined(&mut harness, joined(groups));
    groups.sort_by_cached_key(|group| Reverse(seen(group)));
    let mut groups = blamed(&mut harness, groups, evidence, effort);
    groups.sort_by_cached_key(|group| Reverse(seen(group)));
    groups.truncate(most_findings);
    let unexplained = evidence.positions_with(|signature| {
        groups.iter().all(|group| !group.signatures.contains(signature))
    });
    begin_stage(&mut harness);
    let finding = |group: &mut Group| {
        harness.limit = step(limit);
        group.test_pattern(&mut harness, evidence);
        harness.limit = step(limit);
        Finding { seen: Some(seen(group)), ..write_up(&mut harness, group, invocation) }
    };
    Ok(Explanation { findings: groups.iter_mut().map(finding).collect(), unexplained })
}
