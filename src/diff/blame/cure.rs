//! Trying small edits of the program on the failing cases.
//!
//! The first edits undo the commonest slips. If none of them is a whole cure, the line at fault
//! may be the wrong instruction altogether. Programs repeat themselves, so the right one is often
//! found elsewhere in the program: each is tried in place of each line that does no good.

use std::collections::BTreeSet;

use super::{Focused, Neighbourhood, Scores, passes};
use crate::cpu::{LONGEST_INSTRUCTION, MutationKind};
use crate::diff::Limit;
use crate::diff::coverage::Coverage;
use crate::diff::mutate::{Change, Mutant, patched, undoings};
use crate::diff::probe::{Case, Outcome, Probe};
use crate::engine::{Blueprint, Program};
use crate::image::{Address, Content};
use crate::positions::suite;

/// How many positions of the suite an edit is also tried on.
const GUARDS: usize = 24;
/// The guest instructions that all edits together may run. Many edits make it hang.
const MOST_INSTRUCTIONS: u64 = 300_000_000;
/// How many instructions are tried in the place of others.
const MOST_STAND_INS: usize = 3_000;

/// Ordinary positions, by how the unedited engine does on them.
pub struct Guards {
    pub passing: Vec<Focused>,
    failing: Vec<Focused>,
}

impl Guards {
    pub fn new(probe: &mut Probe<'_>) -> Self {
        let positions = suite().iter().step_by((suite().len() / GUARDS) | 1);
        let cases = positions.map(|&position| (Case::new(position, 1), None));
        let (passing, failing) = cases.partition(|case| passes(probe, case));
        Self { passing, failing }
    }
}

/// An engine to be edited, and the cases that its edits are graded on.
pub struct Clinic<'a> {
    pub engine: &'a dyn Blueprint,
    pub cases: &'a Neighbourhood,
    pub guards: &'a Guards,
    pub limit: Limit,
    /// The guest instructions run so far.
    pub spent: u64,
}

impl Clinic<'_> {
    /// For each place that the failing cases use, how well its best edit does: 1 or more if it
    /// cures every one of them and breaks nothing.
    pub fn scores(&mut self, program: &Program, used: &Coverage) -> Scores {
        let mut scores = Scores::new();
        let edits = undoings(program, used);
        edits.iter().for_each(|edit| self.grade(edit.at, &edit.bytes, &mut scores));
        if scores.values().any(|&score| score >= 1.0) {
            return scores;
        }
        let lines = lines(program, used.sites.keys().copied());
        let code = program.image.origins().filter(|origin| origin.content == Content::Code);
        let all = self::lines(
            program,
            code.map(|origin| origin.address).chain(used.sites.keys().copied()),
        );
        let donors: BTreeSet<&Vec<u8>> = all.iter().map(|(_, bytes)| bytes).collect();
        let idle: Vec<_> =
            lines.iter().filter(|(at, _)| self.can_do_without(*at, &edits)).collect();
        let stand_ins = idle.into_iter().flat_map(|(at, old)| {
            donors
                .iter()
                .filter(move |&&new| new.len() == old.len() && new != old)
                .map(move |new| (*at, new))
        });
        stand_ins.take(MOST_STAND_INS).for_each(|(at, bytes)| self.grade(at, bytes, &mut scores));
        scores
    }

    /// Runs `trial` on the engine with other bytes at `at`, while time and the budget last.
    fn edited<T>(
        &mut self,
        at: Address,
        bytes: &[u8],
        trial: impl FnOnce(&mut Probe<'_>) -> T,
    ) -> Option<T> {
        if self.spent > MOST_INSTRUCTIONS || self.limit.is_reached() {
            return None;
        }
        let edited = patched(self.engine, at, bytes)?;
        let mut probe = Probe::start(&*edited, Limit::default()).ok()?;
        let result = trial(&mut probe);
        self.spent += probe.driver.cost().instructions;
        Some(result)
    }

    fn grade(&mut self, at: Address, bytes: &[u8], scores: &mut Scores) {
        let (cases, guards) = (self.cases, self.guards);
        let score = self.edited(at, bytes, |probe| {
            let mut share = |cases: &[Focused], if_none: f64| {
                let passing = cases.iter().filter(|case| passes(probe, case)).count();
                if cases.is_empty() { if_none } else { passing as f64 / cases.len() as f64 }
            };
            if share(&cases.failing[..1], 0.0) == 0.0 {
                return 0.0;
            }
            let cured = share(&cases.failing, 0.0) * (0.5 + 0.5 * share(&cases.passing, 1.0));
            let score = cured * (0.5 + 0.5 * share(&guards.passing, 1.0));
            // Of two whole cures, the one that mends other positions too is the likelier.
            if score == 1.0 { 1.0 + share(&guards.failing, 0.0) } else { 0.7 * score }
        });
        let best = scores.entry(at).or_default();
        *best = best.max(score.unwrap_or(0.0));
    }

    /// Whether without the instruction at `at` nothing passes less, and the fault looks the same.
    fn can_do_without(&mut self, at: Address, edits: &[Mutant]) -> bool {
        let (cases, guards) = (self.cases, self.guards);
        let failures = |probe: &mut Probe<'_>| match probe
            .examine_move(&cases.failing[0].0, cases.failing[0].1)
        {
            Ok(Outcome::Compared(failures)) => {
                failures.iter().map(|failure| failure.symptom.mv()).collect()
            }
            _ => Vec::new(),
        };
        let is_drop =
            |edit: &&Mutant| edit.at == at && edit.change == Change::Code(MutationKind::Drop);
        let before = self.edited(at, &[], failures);
        let verdict =
            self.edited(at, edits.iter().find(is_drop).map_or(&[], |drop| &drop.bytes), |probe| {
                Some(failures(probe)) == before
                    && cases.passing.iter().chain(&guards.passing).all(|case| passes(probe, case))
            });
        verdict == Some(true)
    }
}

/// The lines that hold these instructions, each with its address and bytes. With no source, each
/// instruction is a line.
fn lines(
    program: &Program,
    instructions: impl Iterator<Item = Address>,
) -> BTreeSet<(Address, Vec<u8>)> {
    let Program { image, model, .. } = program;
    let line = |at: Address| {
        let decoded = || model.instruction(&image.bytes(at, LONGEST_INSTRUCTION), at);
        let written = image.origin(at).map(|origin| (origin.address, origin.length));
        let (at, length) = written.or_else(|| Some((at, decoded()?.length as u32)))?;
        Some((at, image.bytes(at, length)))
    };
    instructions.filter_map(line).collect()
}
