//! Trying small edits of the program on the failing cases.

use super::{Focused, Neighbourhood, Scores, passes};
use crate::diff::Limit;
use crate::diff::coverage::Coverage;
use crate::diff::mutate::{Mutant, undoings};
use crate::diff::probe::{Case, Probe};
use crate::engine::Blueprint;
use crate::positions::suite;

/// How many positions of the suite an edit is also tried on.
const GUARDS: usize = 24;
/// The guest instructions that all edits together may run. Many edits make it hang.
const MOST_INSTRUCTIONS: u64 = 300_000_000;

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

/// For each place that the failing cases use, how well its best edit does: 1 or a little more if
/// it cures every one of them and breaks nothing.
pub fn scores(
    engine: &dyn Blueprint,
    limit: Limit,
    used: &Coverage,
    cases: &Neighbourhood,
    guards: &Guards,
) -> Scores {
    let mut scores = Scores::new();
    let mut spent = 0;
    for edit in engine.program().into_iter().flat_map(|program| undoings(program, used)) {
        if spent > MOST_INSTRUCTIONS || limit.is_reached() {
            break;
        }
        if let Some((score, instructions)) = grade(engine, &edit, cases, guards) {
            let best = scores.entry(edit.at).or_default();
            *best = best.max(score);
            spent += instructions;
        }
    }
    scores
}

fn grade(
    engine: &dyn Blueprint,
    edit: &Mutant,
    cases: &Neighbourhood,
    guards: &Guards,
) -> Option<(f64, u64)> {
    let edited = edit.planted_in(engine)?;
    let mut probe = Probe::start(&*edited, Limit::default()).ok()?;
    let mut share = |cases: &[Focused], if_none: f64| {
        let passing = cases.iter().filter(|case| passes(&mut probe, case)).count();
        if cases.is_empty() { if_none } else { passing as f64 / cases.len() as f64 }
    };
    let score = if share(cases.failing.get(..1)?, 0.0) == 0.0 {
        0.0
    } else {
        let cured = share(&cases.failing, 0.0) * (0.5 + 0.5 * share(&cases.passing, 1.0));
        let kept = 0.5 + 0.5 * share(&guards.passing, 1.0);
        // Of two whole cures, the one that mends other positions too is the likelier.
        if cured * kept == 1.0 { 1.0 + share(&guards.failing, 0.0) } else { 0.7 * cured * kept }
    };
    Some((score, probe.driver.cost().instructions))
}
