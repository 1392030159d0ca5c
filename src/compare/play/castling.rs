//! How a program makes its own castling move.
//!
//! No position forces a program to castle, but its search makes the move in order to weigh it. So
//! the board is sampled while the program thinks.

use std::ops::ControlFlow::{Break, Continue};

use super::failure_in;
use crate::chess::{Move, Position, Square, Wing};
use crate::engine::{EngineError, Habits, Pieces, Readout, Running, Sampling};
use crate::finding::{Discrepancy, Failure, Stage, Symptom};
use crate::positions::{quiet_castlings, ready_castlings};

/// The cycles that a program gets to finish a castling move that it was seen to begin.
const GRACE: u64 = 20_000;

/// What the samples of one search showed of a castling move.
enum Sighting {
    Nothing,
    Right,
    /// The king arrived, but the board was never right. These are the pieces at the last such
    /// sample, and that sample's number.
    Wrong(Pieces, u64),
}

/// The failure of a program that moves its king to castle on `wing`, and never completes the move.
pub fn misplayed_castling(
    running: &mut Running<'_>,
    habits: &Habits,
    wing: Wing,
) -> Result<Option<Failure>, EngineError> {
    let mv = wing.squares(!habits.user).king_move();
    let mut scenes = quiet_castlings().map(|it| it.with_side(!habits.user));
    let Some(scene) = scenes.find(|it| ready_castlings(it).contains(&mv)) else { return Ok(None) };
    let Sighting::Wrong(_, last) = sample(running, &scene, mv, Sampling::USUAL)? else {
        return Ok(None);
    };
    // Some programs move the king alone to test for check, and fully make only the move they choose.
    let right = scene.after(mv).setup().board;
    let played = running.answer_with_only(&scene, mv).ok();
    if played == Some(right) {
        return Ok(None);
    }
    // A correct make is wrong while it is half done, so look again after every instruction.
    let closely = Sampling { step: 1, samples: (last + 1) * Sampling::USUAL.step + GRACE };
    let Sighting::Wrong(pieces, _) = sample(running, &scene, mv, closely)? else {
        return Ok(None);
    };
    let pieces = played.filter(|it| has_king_arrived(it, &right, mv)).unwrap_or(pieces);
    let rules = habits.replies.rules;
    let discrepancy = Discrepancy::between(&Readout::new(pieces), &scene.after(mv), rules);
    let symptom = |discrepancy| Symptom::State { discrepancy, stage: Stage::Make(mv) };
    Ok(discrepancy.map(|it| failure_in(&scene, symptom(it))))
}

fn sample(
    running: &mut Running<'_>,
    scene: &Position,
    mv: Move,
    sampling: Sampling,
) -> Result<Sighting, EngineError> {
    let right = scene.after(mv).setup().board;
    let mut sighting = Sighting::Nothing;
    let watched = running.watch_search(scene, sampling, |index, pieces| {
        if pieces == Some(right) {
            sighting = Sighting::Right;
            return Break(());
        }
        if let Some(pieces) = pieces.filter(|it| has_king_arrived(it, &right, mv)) {
            sighting = Sighting::Wrong(pieces, index);
        }
        Continue(())
    });
    match watched {
        Ok(_) => Ok(sighting),
        // The check of the program's answers reports a crash in this position.
        Err(EngineError::Unrepresentable(_) | EngineError::Fault(_)) => Ok(Sighting::Nothing),
        Err(error) => Err(error),
    }
}

/// Whether the king stands where castling puts it. Only its rank may differ from the `right` board,
/// as otherwise it may have walked there in a deeper line.
fn has_king_arrived(pieces: &Pieces, right: &Pieces, mv: Move) -> bool {
    let mut squares = Square::all().filter(|at| *at == mv.to || at.rank() != mv.to.rank());
    squares.all(|at| pieces[at.index()] == right[at.index()])
}
