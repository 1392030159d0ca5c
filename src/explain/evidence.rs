//! The failures of a run, sorted by signature.

use std::collections::{BTreeMap, BTreeSet};

use super::blame::RunFailures;
use super::signature::Signature;
use crate::chess::Rules;
use crate::finding::{Case, Failure};

/// How many failures of each signature are kept and shrunk.
pub const EXAMPLES: usize = 2;
/// The most distinct sets of signatures for which positions are counted separately.
const MOST_COMBINATIONS: usize = 4096;
/// The most failures that are kept whole, as for vetting edits. This covers a default run.
const MOST_FAILURES: usize = 50_000;
/// How many failures at the end of a line a pattern is tested on.
const MOST_LINES: usize = 2_000;

/// The failures of a run, in memory that does not grow with its length.
#[derive(Debug, Default)]
pub struct Evidence {
    /// For each signature, the failures with the fewest pieces, and of those the earliest.
    pub(super) examples: BTreeMap<Signature, Vec<Failure>>,
    /// For each set of signatures, how many positions showed exactly that set.
    positions: BTreeMap<BTreeSet<Signature>, u64>,
    /// For each of the first failing positions, its first failure of each signature.
    failures: Vec<(Signature, Failure)>,
}

impl Evidence {
    /// Adds the failures of one position.
    pub fn add(&mut self, failures: Vec<Failure>, rules: Rules) {
        self.insert(failures.into_iter().map(|failure| (Signature::of(&failure, rules), failure)));
    }

    fn insert(&mut self, failures: impl Iterator<Item = (Signature, Failure)>) {
        let mut signatures = BTreeSet::new();
        for (signature, failure) in failures {
            if signatures.insert(signature.clone()) {
                if self.failures.len() < MOST_FAILURES {
                    self.failures.push((signature.clone(), failure.clone()));
                }
                let examples = self.examples.entry(signature).or_default();
                let place = examples.partition_point(|kept| kept.pieces() <= failure.pieces());
                examples.insert(place, failure);
                examples.truncate(EXAMPLES);
            }
        }
        if self.positions.len() >= MOST_COMBINATIONS && !self.positions.contains_key(&signatures) {
            signatures = signatures.into_iter().take(1).collect();
        }
        *self.positions.entry(signatures).or_default() += 1;
    }

    /// Drops the failures that `is_kept` refuses, unless the run had too many to keep them all.
    pub(super) fn retain(&mut self, mut is_kept: impl FnMut(&Failure) -> bool) {
        if self.failures.len() == MOST_FAILURES {
            return;
        }
        let mut failures = std::mem::take(self).failures;
        failures.retain(|(_, failure)| is_kept(failure));
        for position in failures.chunk_by(|(_, a), (_, b)| a.case.root == b.case.root) {
            self.insert(position.iter().cloned());
        }
    }

    /// The first failures that came at the end of a short line.
    pub(super) fn lines(&self) -> impl Iterator<Item = &(Signature, Failure)> {
        let is_short_line = |failure: &Failure| !failure.line.is_empty() && !failure.case.is_long();
        self.failures.iter().filter(move |(_, failure)| is_short_line(failure)).take(MOST_LINES)
    }

    /// Whether there were no failures.
    pub fn is_empty(&self) -> bool {
        self.examples.is_empty()
    }

    /// The failure with the fewest pieces of each signature.
    pub fn examples(&self) -> impl Iterator<Item = &Failure> {
        self.examples.values().filter_map(|examples| examples.first())
    }

    /// The failures of the run that have these signatures.
    pub(super) fn failures_with<'e>(
        &'e self,
        signatures: &'e BTreeSet<Signature>,
    ) -> RunFailures<'e> {
        let own = self.failures.iter().filter(|(signature, _)| signatures.contains(signature));
        let mut cases: Vec<&Case> = own.map(|(_, failure)| &failure.case).collect();
        cases.dedup();
        RunFailures { cases, signatures }
    }

    /// How many positions had a failure with a wanted signature.
    pub(super) fn positions_with(&self, is_wanted: impl Fn(&Signature) -> bool) -> u64 {
        let sets =
            self.positions.iter().filter(|(signatures, _)| signatures.iter().any(&is_wanted));
        sets.map(|(_, positions)| positions).sum()
    }
}
