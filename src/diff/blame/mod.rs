//! From a failure to the lines that may cause it.
//!
//! Three kinds of evidence are weighed. None of them looks at what a line says.
//!
//! - [Paths](contrast): what the failing cases run that their nearest passing neighbours do not,
//!   and the branch at which the neighbours go another way.
//! - [Values](value): where a neighbour takes the very same path, the first value that differs.
//! - [Cures](cure): a small edit of an instruction or table entry that makes the failing cases
//!   pass, and leaves the passing ones alone.

mod contrast;
mod cure;
mod value;

use std::collections::BTreeMap;

use super::Place;
use super::probe::{Case, Outcome, Probe};
use crate::chess::Move;
use crate::engine::Blueprint;
use crate::image::Address;

/// How many lines a finding shows.
const SUSPECTS: usize = 5;
/// What the instructions before a suspect get of its score, nearest first. They made the flags
/// and values that it goes by.
const INHERITED: [f64; 4] = [0.8, 0.7, 0.55, 0.4];

/// A case, and the one move of it that matters.
pub type Focused = (Case, Option<Move>);

/// The cases that a fault is told by.
#[derive(Debug, Default)]
pub struct Neighbourhood {
    /// Those that fail, the plainest first.
    pub failing: Vec<Focused>,
    /// Those most like them that pass.
    pub passing: Vec<Focused>,
}

/// How far each instruction or table entry is suspected; about 1 for strong evidence.
type Scores = BTreeMap<Address, f64>;

/// The lines likeliest to be at fault, for an engine that is emulated. `probe` is running it.
pub fn suspects(
    engine: &dyn Blueprint,
    probe: &mut Probe<'_>,
    cases: &Neighbourhood,
) -> Vec<Place> {
    let Some(program) = engine.program().filter(|_| !probe.limit.is_reached()) else {
        return Vec::new();
    };
    let guards = cure::Guards::new(probe);
    let (mut scores, coverage) = contrast::scores(program, probe, cases, &guards.passing);
    if let Some(at) = value::first_difference(probe, cases) {
        *scores.entry(at).or_default() += 0.5;
    }
    let cures = cure::scores(engine, probe.limit, &coverage, cases, &guards);
    for (&at, &cure) in cures.iter().filter(|(_, cure)| **cure < 1.0) {
        *scores.entry(at).or_default() += cure;
    }

    let ran: Vec<Address> = coverage.sites.keys().copied().collect();
    for (index, score) in
        ran.iter().map(|at| scores.get(at).copied()).collect::<Vec<_>>().into_iter().enumerate()
    {
        let before = ran[..index].iter().rev().zip(INHERITED);
        let after = ran.get(index + 1).map(|at| (at, INHERITED[2]));
        for (&at, share) in before.chain(after) {
            let own = scores.entry(at).or_default();
            *own = own.max(share * score.unwrap_or(0.0));
        }
    }
    // A whole cure speaks of its own line alone, and outweighs all else.
    for (&at, &cure) in cures.iter().filter(|(_, cure)| **cure >= 1.0) {
        *scores.entry(at).or_default() += 4.0 * cure;
    }

    let mut ranked: Vec<(Address, f64)> =
        scores.into_iter().filter(|(_, score)| *score > 0.0).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut places: Vec<Place> = Vec::new();
    for place in ranked.into_iter().map(|(at, _)| Place::in_program(program, at)) {
        if places.len() < SUSPECTS && places.iter().all(|known| known.label() != place.label()) {
            places.push(place);
        }
    }
    places
}

/// Whether the engine gets all of a case right.
fn passes(probe: &mut Probe<'_>, (case, focus): &Focused) -> bool {
    let outcome = probe.examine_move(case, *focus);
    matches!(outcome, Ok(Outcome::Compared(failures)) if failures.is_empty())
}
