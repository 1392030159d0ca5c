//! Trial moves that show which rules a program has, and typing them.

use super::super::draft::Draft;
use super::super::samples;
use crate::chess::{Color, Move, Position};
use crate::engine::{Emulated, EngineError, Habits, Pieces, Running, Typed};

/// A position with White to move, and a move there.
pub type Trial = (&'static str, &'static str);

/// Trial moves that are not even pseudo-legal: the piece does not move that way.
pub const MISSHAPEN: [Trial; 6] = [
    ("4k3/p7/8/8/8/8/P7/4K1N1 w - - 0 1", "g1g4"),
    ("4k3/p7/8/8/8/8/P7/4K2R w - - 0 1", "h1f4"),
    ("4k3/p7/8/8/8/8/P7/2B1K3 w - - 0 1", "c1c5"),
    ("4k3/p7/8/8/8/8/P7/4K3 w - - 0 1", "a2b5"),
    ("4k3/p7/8/8/8/8/P7/R3K3 w - - 0 1", "a1a4"),
    ("4k3/p7/8/8/8/8/P7/4K3 w - - 0 1", "e1e4"),
];
/// Moves that leave the king in check. In half of them the king is at home, in case the program's
/// copy of its square is stale.
pub const ILLEGAL_BY_CHECK: [Trial; 8] = [
    ("3rk3/p7/8/8/8/8/P7/4K3 w - - 0 1", "e1d1"),
    ("4k3/p3r3/8/8/8/8/P7/4K3 w - - 0 1", "a2a3"),
    ("4k3/p7/8/b7/8/8/P2N4/4K3 w - - 0 1", "d2f3"),
    ("4k3/p7/8/8/8/3n4/P7/4K3 w - - 0 1", "a2a3"),
    ("4k3/p7/2p5/8/2K5/8/P7/8 w - - 0 1", "c4d5"),
    ("8/p7/4k3/8/4K3/8/P7/8 w - - 0 1", "e4e5"),
    ("4k3/p7/8/8/1K1B2q1/8/P7/8 w - - 0 1", "d4e3"),
    ("4k3/p7/8/5n2/8/2K5/P7/8 w - - 0 1", "c3d4"),
];
/// Castling on each wing.
pub const CASTLINGS: [Trial; 2] = [
    ("r3k2r/p6p/8/8/8/8/P6P/R3K2R w KQkq - 0 1", "e1g1"),
    ("r3k2r/p6p/8/8/8/8/P6P/R3K2R w KQkq - 0 1", "e1c1"),
];
/// Castling out of check and through check on each wing, then into check, then without the right.
pub const ILLEGAL_CASTLINGS: [Trial; 6] = [
    ("k3r3/p7/8/8/8/8/P6P/R3K2R w KQ - 0 1", "e1g1"),
    ("k4r2/p7/8/8/8/8/P6P/R3K2R w KQ - 0 1", "e1g1"),
    ("k3r3/p7/8/8/8/8/P6P/R3K2R w KQ - 0 1", "e1c1"),
    ("k2r4/p7/8/8/8/8/P6P/R3K2R w KQ - 0 1", "e1c1"),
    ("k5r1/p7/8/8/8/8/P6P/R3K2R w KQ - 0 1", "e1g1"),
    ("k7/p7/8/8/8/8/P6P/R3K2R w - - 0 1", "e1g1"),
];
/// Captures en passant toward each side, on two files.
pub const EN_PASSANTS: [Trial; 4] = [
    ("4k3/p7/8/2PpP3/8/8/P7/4K3 w - d6 0 1", "e5d6"),
    ("4k3/p7/8/2PpP3/8/8/P7/4K3 w - d6 0 1", "c5d6"),
    ("4k3/p7/8/5PpP/8/8/P7/4K3 w - g6 0 1", "h5g6"),
    ("4k3/p7/8/5PpP/8/8/P7/4K3 w - g6 0 1", "f5g6"),
];
/// Promotions by a step and by a capture. The new piece cannot be taken at once.
pub const PROMOTIONS: [Trial; 3] = [
    ("8/1P6/8/7p/6k1/8/P7/4K3 w - - 0 1", "b7b8q"),
    ("8/1P6/8/7p/6k1/8/P7/4K3 w - - 0 1", "b7b8n"),
    ("2n5/1P6/8/7p/7k/8/P7/4K3 w - - 0 1", "b7c8q"),
];
pub const DOUBLE_STEPS: [Trial; 2] =
    [("4k3/p7/8/8/8/8/P3P3/4K3 w - - 0 1", "e2e4"), ("4k3/p7/8/8/8/8/P3P3/4K3 w - - 0 1", "a2a4")];

/// The result of typing one trial move.
pub struct Tried {
    pub position: Position,
    pub mv: Move,
    /// How the program responded. `None` if the position could not be set up.
    pub typed: Option<Typed>,
}

impl Tried {
    pub fn new(running: &mut Running<'_>, (fen, mv): Trial, user: Color) -> Self {
        let (position, mv) = samples::with_move(fen, mv, user);
        Self::in_position(running, position, mv)
    }

    pub fn in_position(running: &mut Running<'_>, position: Position, mv: Move) -> Self {
        let prompt = running.prompt_in(&position).ok();
        // A program that crashes over an illegal move has not refused it.
        let type_it = |prompt| running.type_in_full(&prompt, mv).unwrap_or(Typed::Accepted(None));
        Self { position, mv, typed: prompt.map(type_it) }
    }

    pub fn is_refused(&self) -> bool {
        matches!(self.typed, Some(Typed::Refused(_)))
    }

    pub fn is_accepted(&self) -> bool {
        matches!(self.typed, Some(Typed::Accepted(_)))
    }

    pub fn pieces(&self) -> Option<&Pieces> {
        if let Some(Typed::Accepted(pieces)) = &self.typed { pieces.as_ref() } else { None }
    }

    pub fn is_made(&self) -> bool {
        self.pieces() == Some(&self.position.after(self.mv).setup().board)
    }
}

/// Types trial moves at the program for each typed colour in turn, using the draft as its manifest.
pub fn try_all(
    draft: &Draft<'_>,
    known: &Emulated,
    trials: &[Trial],
) -> Result<Vec<Tried>, EngineError> {
    let engine = draft.compile()?.with_histories_of(known);
    let mut running = engine.boot()?;
    let sides = engine.habits().map(Habits::typed_sides).unwrap_or_default();
    let all = sides.into_iter().flat_map(|side| trials.iter().map(move |&trial| (trial, side)));
    Ok(all.map(|(trial, side)| Tried::new(&mut running, trial, side)).collect())
}

#[cfg(test)]
mod tests {
    use super::{
        CASTLINGS, Color, DOUBLE_STEPS, EN_PASSANTS, ILLEGAL_BY_CHECK, ILLEGAL_CASTLINGS,
        MISSHAPEN, PROMOTIONS, samples,
    };
    use crate::reference::{self, Attack};

    #[test]
    fn each_trial_is_what_its_table_says() {
        let trial = |&(fen, mv): &(&str, &str)| samples::with_move(fen, mv, Color::Black);
        for (position, mv) in
            CASTLINGS.iter().chain(&EN_PASSANTS).chain(&PROMOTIONS).chain(&DOUBLE_STEPS).map(trial)
        {
            assert!(reference::is_legal(&position, mv), "{mv} in {position}");
        }
        for (position, mv) in ILLEGAL_BY_CHECK.iter().chain(&ILLEGAL_CASTLINGS[..5]).map(trial) {
            assert!(Attack::against(&position, mv).is_some(), "{mv} in {position}");
        }
        for (position, mv) in MISSHAPEN.iter().map(trial) {
            assert!(
                !reference::is_legal(&position, mv) && Attack::against(&position, mv).is_none()
            );
        }
    }
}
