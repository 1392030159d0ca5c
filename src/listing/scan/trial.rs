//! The readings of one scanned statement, each assembled and costed against the bytes as read.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use super::confusion::{CLOSE, OTHER};
use super::statements::Restorer;
use super::vocabulary::{Slot, UNKNOWN};
use crate::listing::judge::{Judge, Verdict};
use crate::listing::read::{Comments, Entry, Layout, Statement};

/// How many readings of one line are tried in order of their source's cost.
pub const MOST_TRIALS: usize = 160;

/// A candidate reading of a scanned line.
pub struct Candidate {
    pub source: String,
    pub source_cost: usize,
    pub bytes: Vec<u8>,
    /// The cost of the candidate's bytes, above that of the cheapest legible bytes.
    pub bytes_cost: usize,
    /// Whether the candidate has an operand whose value is known only from its bytes.
    pub is_unconfirmed: bool,
    /// Whether the candidate uses an equate.
    pub has_equate: bool,
    /// Whether the candidate uses a name that the listing does not define.
    pub has_undefined: bool,
    /// The lines that define the labels which the candidate uses.
    pub labels: Vec<usize>,
}

impl Candidate {
    /// The total cost of the candidate's source and bytes.
    pub fn cost(&self) -> usize {
        self.source_cost + self.bytes_cost
    }
}

fn cost(slots: &[Slot], choice: &[usize]) -> usize {
    slots.iter().zip(choice).map(|(slot, &it)| slot.readings[it].0).sum()
}

/// The combinations of one reading for each slot, with their costs, cheapest first.
pub fn spellings(slots: &[Slot]) -> impl Iterator<Item = (usize, Vec<usize>)> {
    let first = vec![0; slots.len()];
    let (mut seen, mut queue) =
        (HashSet::new(), BinaryHeap::from([Reverse((cost(slots, &first), first))]));
    std::iter::from_fn(move || {
        let Reverse((total, choice)) = queue.pop()?;
        for next in (0..slots.len()).filter_map(|at| with(slots, &choice, at, choice[at] + 1)) {
            if seen.insert(next.clone()) {
                queue.push(Reverse((cost(slots, &next), next)));
            }
        }
        Some((total, choice))
    })
}

/// A copy of `choice` with slot `at` set to `reading`, or `None` if the slot has no such reading.
fn with(slots: &[Slot], choice: &[usize], at: usize, reading: usize) -> Option<Vec<usize>> {
    (reading < slots[at].readings.len())
        .then(|| [&choice[..at], &[reading], &choice[at + 1..]].concat())
}

/// The text with the chosen reading of each slot.
pub fn spell(slots: &[Slot], choice: &[usize]) -> String {
    slots.iter().zip(choice).map(|(slot, &it)| slot.readings[it].1.as_str()).collect()
}

/// One entry, and its bytes as they were read.
pub struct Trial<'t> {
    restorer: &'t Restorer<'t>,
    index: usize,
    read: &'t str,
    /// The lowest cost of turning the scanned bytes into valid hex digits.
    least: usize,
}

impl<'t> Trial<'t> {
    /// The trial of the entry with this number, whose hex digits come nearest to `legible`.
    pub fn new(restorer: &'t Restorer<'t>, index: usize, read: &'t str, legible: &[u8]) -> Self {
        let trial = Self { restorer, index, read, least: 0 };
        Self { least: trial.cost_of(legible), ..trial }
    }

    fn entry(&self) -> &Entry<'t> {
        &self.restorer.auditor.entries[self.index]
    }

    fn cost_of(&self, bytes: &[u8]) -> usize {
        let digits = self.restorer.digits(self.index, self.entry(), bytes);
        self.restorer.vocabulary.confusions.cost(self.read, &digits)
    }

    /// Adds the readings of `slots` that may be among the cheapest. Each costs `extra` more, and
    /// has `comment` after it.
    pub fn search(&self, slots: &[Slot], extra: usize, comment: &str, found: &mut Vec<Candidate>) {
        let mut bound = found.iter().map(Candidate::cost).min().unwrap_or(usize::MAX - CLOSE);
        let mut tried = HashSet::new();
        let mut attempt = |choice: &[usize]| {
            let costs = slots.iter().zip(choice).map(|(slot, &it)| slot.readings[it].0);
            let unknown = costs.filter(|&it| it == UNKNOWN).count();
            let (text, cost) = (spell(slots, choice), cost(slots, choice));
            let is_near = cost - unknown * UNKNOWN <= UNKNOWN + text.len() / 4;
            let is_wanted = is_near && tried.insert(choice.to_vec());
            let mut candidate =
                is_wanted.then(|| self.assemble(&text, extra + cost, unknown))??;
            candidate.source += comment;
            found.push(candidate);
            found.last().map(Candidate::cost)
        };
        let mut best = None;
        for (cost, choice) in spellings(slots).take(MOST_TRIALS) {
            if extra + cost > bound + CLOSE {
                return;
            }
            if let Some(total) = attempt(&choice).filter(|&total| total < bound) {
                (bound, best) = (total, Some(choice));
            }
        }
        // A long list has too many combinations, but its items are independent, so improve one at a
        // time.
        let Some(mut best) = best else { return };
        for at in (0..slots.len()).chain(0..slots.len()) {
            for reading in 0..slots[at].readings.len() {
                let other = with(slots, &best, at, reading);
                let total = other.as_deref().and_then(&mut attempt);
                if let Some((total, other)) = total.filter(|&total| total < bound).zip(other) {
                    (bound, best) = (total, other);
                }
            }
        }
    }

    /// Assembles `source` as a candidate, if it gives as many bytes as were scanned. `unknown` is
    /// the number of its words that are meaningless, which affects the cost.
    pub fn assemble(&self, source: &str, source_cost: usize, unknown: usize) -> Option<Candidate> {
        let (entry, layout) = (self.entry(), self.restorer.auditor.layout);
        let symbols = self.restorer.vocabulary.symbols;
        // Comments are already removed from the candidate, so do not let the comparison cut off
        // more.
        let whole = Layout { comments: Comments::Semicolon, ..*layout };
        let judge = Judge::new(&whole, symbols).strict();
        let statement = Statement::read(source.into(), layout);
        let statement = statement
            .rival(layout)
            .filter(|it| it.label.as_deref() == entry.statement.label.as_deref())
            .unwrap_or(statement);
        let comparison =
            judge.compare(self.index, &Entry { statement, ..entry.clone() }, &statement);
        let bytes = match comparison.verdict {
            Verdict::Differs(bytes) if source_cost <= OTHER => {
                let nearest = judge.nearest_encoding(entry, &bytes);
                [bytes].into_iter().chain(nearest).min_by_key(|it| self.cost_of(it))?
            }
            Verdict::Agrees(bytes) | Verdict::Differs(bytes) => bytes,
            Verdict::Unchecked(_) => return None,
        };
        // Do not turn a statement into a reservation, which would match any bytes.
        if statement.is_reserve() && !entry.statement.is_reserve() {
            return None;
        }
        // Count the names with no defined or inferred value, even if the vocabulary knows them.
        let has_no_value = |it: &&String| !symbols.inferred.contains_key(&it.to_ascii_lowercase());
        let undefined = comparison.notes.undefined.iter().filter(has_no_value).count();
        // Unknown data matches any bytes, so it is charged for each byte.
        let unknown_cost = UNKNOWN * if statement.is_data() { bytes.len() } else { 1 };
        (bytes.len() == entry.object.len()).then(|| Candidate {
            source: source.to_owned(),
            source_cost: source_cost + unknown_cost * undefined.saturating_sub(unknown),
            bytes_cost: self.cost_of(&bytes).saturating_sub(self.least),
            bytes,
            is_unconfirmed: comparison.notes.has_unknown,
            has_undefined: !comparison.notes.undefined.is_empty(),
            labels: (comparison.notes.definitions.iter().map(|&it| &symbols.definitions[it]))
                .filter(|definition| !definition.is_equate)
                .map(|label| self.restorer.auditor.entries[label.entry].line)
                .collect(),
            has_equate: comparison
                .notes
                .definitions
                .iter()
                .any(|&it| symbols.definitions[it].is_equate),
        })
    }
}
