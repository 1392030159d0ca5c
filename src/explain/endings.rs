//! Finds programs that misjudge the end of a game: they move when mated or stalemated, or stop
//! while they have a legal move.
//!
//! Which move the program then makes or misses is arbitrary, so its failures would otherwise look
//! like many separate bugs.

use super::as_found;
use super::twins::absorb;
use crate::chess::{Color, Position};
use crate::compare::Harness;
use crate::compare::play::{Opinion, cross_examine};
use crate::engine::Method;
use crate::finding::{Case, Diagnosis, Failure, Finding, Invocation, Observation, Wrong};
use crate::positions::forced;
use crate::reference::{self, MoveKind};

/// How many mates, and how many stalemates, are tried. The program must play on in three quarters
/// of them.
const TRIED: usize = 8;

/// `Some(true)` for mate, `Some(false)` for stalemate, and `None` if the game goes on.
pub fn ending(position: &Position) -> Option<bool> {
    reference::legal_moves(position).is_empty().then(|| position.in_check())
}

/// Tests whether a program still moves for `side` in nearly every mate, or nearly every stalemate.
/// Returns one finding for each position that shows it, the smallest first. The harness must check
/// by replies.
pub fn plays_on(
    harness: &mut Harness<'_>,
    side: Color,
    is_mate: bool,
    invocation: &Invocation,
) -> Vec<Finding> {
    let endings = (0..).map(|index| forced(0, index, side));
    let endings = endings.filter(|position| ending(position) == Some(is_mate)).take(TRIED);
    let failures = endings.filter_map(|it| harness.failures(&Case::new(it, 1), None)?.pop());
    let mut failures = Vec::from_iter(failures.filter(|it| it.symptom.crash().is_none()));
    // A program that lists the move as legal does not know that the game is over.
    if let Some(engine) = harness.factory.emulated().filter(|it| it.has_legal_list(side)) {
        failures.retain(|it| cross_examine(engine, Method::Lists, it) != Opinion::Agrees);
    }
    let failed = failures.len();
    if 4 * failed < 3 * TRIED {
        return Vec::new();
    }
    failures.sort_by_key(Failure::pieces);
    let finding = |witness| {
        let mut finding = as_found(harness, witness, invocation);
        if let Observation::Case { diagnosis, .. } = &mut finding.observation {
            *diagnosis = Some(Diagnosis::PlaysOn { is_mate, failed, tried: TRIED });
        }
        Finding { seen: Some(failed as u64), ..finding }
    };
    failures.iter().map(finding).collect()
}

/// Marks the findings in which a program makes no move, and merges those about one kind of move:
/// their other pieces only make that move the last one left. If the program stops whatever piece
/// could move, no single piece is the cause, and all are merged.
pub fn with_stops_joined(findings: Vec<Finding>) -> Vec<Finding> {
    let (stops, others): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|it| it.key.wrong == Some(Wrong::Missing));
    let mover = |it: &Finding| it.scene()?.piece_at(it.missing.first()?.from);
    let kind = |it: &Finding| Some(MoveKind::of(&it.scene()?, *it.missing.first()?));
    let is_any_piece = stops.iter().any(|it| mover(it) != mover(&stops[0]));
    let mut joined: Vec<Finding> = Vec::new();
    for mut stop in stops {
        if let Some(same) = joined.iter_mut().find(|it| is_any_piece || kind(it) == kind(&stop)) {
            same.drop_pattern();
            absorb(same, stop);
            continue;
        }
        if let Observation::Case { witness, diagnosis, .. } = &mut stop.observation {
            diagnosis.get_or_insert(Diagnosis::Stops { is_in_check: witness.scene().in_check() });
        }
        joined.push(stop);
    }
    joined.extend(others);
    joined
}
