//! Telling by experiment which part of an engine is at fault.
//!
//! | The witness | The experiment | Tells apart |
//! | --- | --- | --- |
//! | a wrong list, set up | play into the position | generator and set-up |
//! | castling, wrong | give up the rights by moves, and not in the FEN | make and set-up |
//! | a wrong list, played into | have perft make the moves that were sent | make and the reader of moves |
//! | a wrong count over right lists | count one ply deeper; imitate a wrong unmake, and a wrong hash key | leaf counter, hash table and unmake |
//! | a wrong list or count, in a process | count, and list the moves with no new set-up | generator and unmake |
//! | right in a fresh engine | count a similar position first | a table kept between calls |

mod count;
mod line;
mod make_error;
mod orders;
mod residue;
mod rights;
mod transposition;
mod unmake;

pub use count::{after_earlier_count, first_count};

use super::candidate::Candidate;
use super::test_case::{Answer, TestCase};
use super::topic::{is_about_make, is_crowded};
use crate::chess::{Bitboard, Move, Position, Role};
use crate::compare::Harness;
use crate::engine::{Access, Divide};
use crate::finding::{Case, Diagnosis, Failure, Stage, Symptom};
use crate::{positions, reference};

/// How many different moves into a position must give a correct list before set-up is blamed.
const WAYS_IN: usize = 2;

/// What experiments show of a shrunk failure, if they show anything.
pub fn diagnose(harness: &mut Harness<'_>, witness: &Failure) -> Option<Diagnosis> {
    let diagnosis = find_cause(harness, witness);
    let is_open = matches!(
        diagnosis,
        None | Some(Diagnosis::List | Diagnosis::LeafCounter { .. } | Diagnosis::Undecided { .. })
    );
    let is_answer = matches!(witness.symptom, Symptom::Move { .. } | Symptom::Count { .. });
    if is_open && is_answer && residue::is_left_behind(harness, witness) {
        return Some(Diagnosis::Residue);
    }
    diagnosis
}

fn find_cause(harness: &mut Harness<'_>, witness: &Failure) -> Option<Diagnosis> {
    let makes_moves = harness.is_self_counting() || harness.engine.access() > Access::Lists;
    let is_list = matches!(witness.symptom, Symptom::Move { .. } | Symptom::Count { depth: 1, .. });
    if makes_moves
        && is_list
        && let Some(misread) = rights::diagnose(harness, witness)
    {
        return Some(misread);
    }
    match witness.symptom {
        _ if witness.case.is_long() && line::is_about_length(harness, witness) => {
            Some(Diagnosis::Length)
        }
        Symptom::Crash { .. } | Symptom::SameKey { .. } | Symptom::Search { .. } => None,
        Symptom::Count { depth: 2.., .. } => Some(count::diagnose(harness, witness)),
        _ if witness.case.depth > 1 => {
            (makes_moves && !harness.is_self_counting()).then_some(Diagnosis::Unmake)
        }
        Symptom::State { stage: Stage::Make(_), .. } => make_error::read_back(witness)
            .map(|error| Diagnosis::Make { error: Some(error), may_be_reader: false }),
        Symptom::State { .. } => None,
        _ if is_about_make(witness) => line::diagnose(harness, witness),
        Symptom::Notation { mv, written } => notation(harness, witness, mv, written),
        _ if is_crowded(witness) => needs_every_piece(harness, witness).then_some(Diagnosis::Crowd),
        _ if makes_moves => list_or_set_up(harness, witness),
        _ => None,
    }
}

/// The per-move counts of an engine that runs perft itself.
fn divide(harness: &mut Harness<'_>, root: &Position, path: &[Move], depth: u32) -> Option<Divide> {
    let counter = harness.engine.perft().filter(|_| !harness.limit.is_reached())?;
    counter.divide(root, path, depth).ok()
}

fn below(divide: &Divide, mv: Move) -> Option<u64> {
    divide.moves.as_ref()?.iter().find(|line| line.0 == mv).map(|line| line.1)
}

fn notation(
    harness: &mut Harness<'_>,
    witness: &Failure,
    mv: Move,
    written: Move,
) -> Option<Diagnosis> {
    let scene = witness.scene();
    let right = reference::perft(&scene.after(mv), harness.rules, 2);
    let counts = divide(harness, &scene, &[], 3)?.moves?;
    counts.contains(&(written, right)).then_some(Diagnosis::Notation)
}

/// Whether the engine's list is right once any one piece is taken off the witness's board.
fn needs_every_piece(harness: &mut Harness<'_>, witness: &Failure) -> bool {
    let candidate =
        Candidate { mv: None, ..Candidate::from(&TestCase::from(witness, harness.rules)) };
    let root = &witness.case.root;
    (root.occupied() & !root.by_role(Role::King)).all(|square| {
        let fewer = candidate.without(Bitboard::of(square)).test_case(harness.rules);
        fewer.is_none_or(|test| matches!(harness.ask(&test), Answer::Passes))
    })
}

fn list_or_set_up(harness: &mut Harness<'_>, witness: &Failure) -> Option<Diagnosis> {
    let test = TestCase::from(witness, harness.rules);
    let mut right = Vec::new();
    let ways = reference::ways_into(&test.scene()).filter(|(before, mv)| {
        positions::is_sound(before) && before.captured(*mv).is_none() && mv.promotion.is_none()
    });
    for (root, mv) in ways.take(2 * WAYS_IN) {
        let case = Case { root, path: vec![mv], depth: 1 };
        if matches!(harness.ask(&TestCase { case: case.clone(), ..test.clone() }), Answer::Fails(_))
        {
            return Some(Diagnosis::List);
        }
        if harness.failures(&case, None).is_some_and(|failures| failures.is_empty()) {
            right.push(Diagnosis::SetUp(root, mv));
        }
        if right.len() == WAYS_IN {
            break;
        }
    }
    right.into_iter().next()
}
