//! Cross-checks a wrong move by another method: move lists, typed moves or the program's own
//! replies.

use fastrand::Rng;

use super::super::{Harness, Limit};
use crate::chess::{Castling, Move, Position, Rules, Setup, Square};
use crate::engine::{CrashKind, Emulated, Method, Running, Weighed};
use crate::finding::{Case, Failure, Symptom, Wrong};
use crate::positions::{with_no_move_but, with_only_move};
use crate::reference::{self, Obstacle};

/// How many positions are composed in the attempt to force a move.
const COMPOSITIONS: u64 = 6;

/// What a second method of checking says about a failure that the first method found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opinion {
    /// The second method shows the same failure.
    Agrees,
    /// The second method shows that the program handles the move correctly.
    Contradicts,
    /// The second method cannot test this move.
    Silent,
}

fn opinion(harness: &mut Harness<'_>, scene: &Position, wrong: Wrong, mv: Move) -> Opinion {
    let is_same = |failure: &Failure| match failure.symptom {
        Symptom::Move { wrong: sort, mv: it } => {
            sort == wrong && (it.from, it.to) == (mv.from, mv.to)
        }
        _ => false,
    };
    match harness.failures(&Case::new(*scene, 1), Some(mv)) {
        Some(failures) if failures.iter().any(is_same) => Opinion::Agrees,
        Some(failures) if failures.is_empty() => Opinion::Contradicts,
        _ => Opinion::Silent,
    }
}

/// A move that the program's search takes up is not missing. That it does not take one up
/// shows nothing, as it may have cut it off.
fn opinion_of_search(engine: &Emulated, scene: &Position, wrong: Wrong, mv: Move) -> Opinion {
    // A move is made in order to test it, and a faulty test may then drop it from a legal list.
    let enough =
        if engine.has_legal_list(scene.side()) { Weighed::Answered } else { Weighed::Made };
    let takes_up = |mut running: Running<'_>| running.weighs(scene, mv, enough) >= Some(enough);
    if wrong == Wrong::Missing && engine.boot().is_ok_and(takes_up) {
        Opinion::Contradicts
    } else {
        Opinion::Silent
    }
}

/// Whether a failure suggests that we read the move list from the wrong place: an unreadable or
/// endless list, a move from a square where the side to move has no piece, or a promoted piece for a
/// move that does not promote.
pub fn is_garbled(failure: &Failure) -> bool {
    let scene = failure.scene();
    match &failure.symptom {
        Symptom::Crash { fault, .. } => {
            matches!(fault.kind, CrashKind::BadMove | CrashKind::EndlessList)
        }
        Symptom::Move { mv, .. } => {
            let is_early = mv.promotion.is_some() && scene.side().relative_rank(mv.to.rank()) < 7;
            is_early || !scene.by_color(scene.side()).contains(mv.from)
        }
        _ => false,
    }
}

/// Returns `scene` or, if it has no legal move, a copy without one enemy piece so that the program
/// will prompt for a move. `mv` stays illegal for the same reason.
fn with_a_move(scene: &Position, mv: Move) -> Position {
    let obstacle = |position: &Position| Obstacle::to(position, mv, Rules::STANDARD);
    let without = |square: Square| {
        let mut setup = scene.setup();
        setup.board[square.index()] = None;
        Position::try_from(setup).ok().filter(|it| obstacle(it) == obstacle(scene))
    };
    let mut all = [*scene].into_iter().chain(scene.by_color(!scene.side()).filter_map(without));
    all.find(|it| !reference::legal_moves(it).is_empty()).unwrap_or(*scene)
}

/// Whether `method` shows a failure too, in the same position or with the colours exchanged. Only
/// the same position can contradict it.
pub fn cross_examine(engine: &Emulated, method: Method, failure: &Failure) -> Opinion {
    let (Symptom::Move { wrong, mv }, scene) = (failure.symptom.clone(), failure.scene()) else {
        return Opinion::Silent;
    };
    let engine = engine.by(method);
    if wrong == Wrong::Duplicate || !scene.is_valid() {
        return Opinion::Silent;
    }
    // A prompt that takes any move says nothing about the generator, but the search may.
    if method == Method::Typed && engine.habits().is_some_and(|habits| !habits.tests_moves) {
        return opinion_of_search(&engine, &scene, wrong, mv);
    }
    let Ok(mut harness) = Harness::start(&engine, Limit::default()) else { return Opinion::Silent };
    match opinion(&mut harness, &scene, wrong, mv) {
        Opinion::Silent => {
            let mirrored = (scene.with_colors_swapped(), mv.flip_rank());
            let mut twins = [mirrored].into_iter().chain(repainted(&scene).map(|it| (it, mv)));
            let agrees = |(twin, mv)| {
                opinion(&mut harness, &with_a_move(&twin, mv), wrong, mv) == Opinion::Agrees
            };
            if twins.any(agrees) { Opinion::Agrees } else { Opinion::Silent }
        }
        same_position => same_position,
    }
}

/// The position with every piece's colour swapped but its square kept. A wrong table of move
/// offsets shows there for the other colour, though it would not in the mirror image.
fn repainted(position: &Position) -> Option<Position> {
    let board = position.setup().board.map(|it| it.map(|piece| piece.role.of(!piece.color)));
    let (side, castling) = (!position.side(), Castling::NONE);
    Setup { board, side, castling, en_passant: None, ..position.setup() }.try_into().ok()
}

/// Whether the program's own play confirms an error in its move list. Pieces are added until the
/// missing move is the only legal one, or the extra move is the only one left to play, and the
/// program is asked to move.
pub fn force(engine: &Emulated, failure: &Failure) -> Opinion {
    let (Symptom::Move { wrong, mv }, scene) = (failure.symptom.clone(), failure.scene()) else {
        return Opinion::Silent;
    };
    let [lists, replies] = [Method::Lists, Method::Replies].map(|method| engine.by(method));
    let harnesses = [&lists, &replies].map(|engine| Harness::start(engine, Limit::default()));
    let [Ok(mut lists), Ok(mut replies)] = harnesses else { return Opinion::Silent };
    // Under-promotion and castling cannot be forced: the program always has another move.
    if mv.under_promotes() || scene.castling_wing(mv).is_some() {
        return opinion_of_search(engine, &scene, wrong, mv);
    }
    let mut found = Opinion::Silent;
    for seed in 0..COMPOSITIONS {
        // The first half of the attempts only add pieces. The rest may also remove any piece but
        // the mover.
        let all = if seed < COMPOSITIONS / 2 { scene.occupied() } else { Default::default() };
        let (kept, rng) = (all.with(mv.from).with(mv.to), &mut Rng::with_seed(seed));
        let forced = match wrong {
            Wrong::Missing => with_only_move(&scene, kept, mv, rng),
            Wrong::Extra => with_no_move_but(&scene, kept, mv, rng),
            Wrong::Duplicate => None,
        };
        let Some(forced) =
            forced.filter(|it| opinion(&mut lists, it, wrong, mv) == Opinion::Agrees)
        else {
            continue;
        };
        match replies.failures(&Case::new(forced, 1), None) {
            Some(failures) if failures.is_empty() => found = Opinion::Contradicts,
            Some(_) => return Opinion::Agrees,
            None => {}
        }
    }
    found
}
