//! Whether the user may capture en passant, for a program that no stage brings to a double step.
//!
//! A program that does not answer checks cannot be forced into one. So the double steps that it chose
//! in its games are played again, with a pawn ready to capture.

use super::games::Sample;
use crate::chess::{Move, Position, Role};
use crate::engine::{Running, Typed};
use crate::reference::{self, MoveKind};

/// The most double steps of the games that are played again. Each costs up to two searches.
const MOST_REPLAYED: usize = 12;

/// A turn in which the program answered with a double step.
struct Turn {
    before: Position,
    users: Move,
    step: Move,
}

/// Whether the program takes a capture en passant from its user. One that has never chosen a double
/// step gives no chance of that. `None` if it has, but could not be brought to do so again.
pub fn is_taken(running: &mut Running<'_>, samples: &[Sample]) -> Option<bool> {
    let turns = Vec::from_iter(samples.iter().filter_map(double_step_before).take(MOST_REPLAYED));
    if turns.is_empty() {
        return Some(false);
    }
    let mut trials = turns.iter().flat_map(|turn| [-1, 1].map(|files| (turn, files)));
    trials.find_map(|(turn, files)| capture(running, turn, files))
}

fn double_step_before(sample: &Sample) -> Option<Turn> {
    let (earlier, &[users, step]) = sample.line.split_last_chunk()?;
    let before = Position::start().after_line(earlier);
    let is_double = MoveKind::of(&before.after(users), step) == MoveKind::DoubleStep;
    is_double.then_some(Turn { before, users, step })
}

/// Replays a turn with a pawn of the user's `files` files from where the step ends, and types the
/// capture. `None` if the program now answers otherwise.
fn capture(running: &mut Running<'_>, turn: &Turn, files: i8) -> Option<bool> {
    let user = turn.before.side();
    let mut setup = turn.before.setup();
    // A pawn is moved there, not added, as a piece list has no room for a ninth.
    let moved = turn.before.pieces(user, Role::Pawn).find(|&at| at != turn.users.from)?;
    let pawn = setup.board[moved.index()].take();
    let square = &mut setup.board[turn.step.to.offset(files, 0)?.index()];
    square.is_none().then_some(())?;
    *square = pawn;
    setup.en_passant = None;
    let before = Position::try_from(setup).ok().filter(|it| reference::is_legal(it, turn.users))?;
    let prompt = running.prompt_in(&before).ok()?;
    let next = running.answer(&prompt, turn.users).ok()?.next?;
    let is_capture = |&mv: &Move| MoveKind::of(&next.position, mv) == MoveKind::EnPassant;
    let mv = reference::legal_moves(&next.position).into_iter().find(is_capture)?;
    Some(matches!(running.type_in_full(&next, mv).ok()?, Typed::Accepted(_)))
}
