//! Samples a program's board while it searches, to see which moves it weighs.

use std::ops::ControlFlow::{self, Break, Continue};

use super::super::running::Running;
use super::super::session::Pause;
use super::Pieces;
use super::history::unreachable_scene;
use crate::chess::{Move, Position};
use crate::engine::EngineError;
use crate::reference;

/// How closely a search is watched, and for how long.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    /// The cycles between samples of the board.
    pub step: u64,
    /// The most samples.
    pub samples: u64,
}

impl Sampling {
    /// The step is shorter than a make and an unmake, and the samples cover a shallow search of a
    /// position with few moves.
    pub const USUAL: Self = Self { step: 48, samples: 400_000 };
}

/// How far a search was seen to go into a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weighed {
    /// The move was not made on the board.
    Never,
    /// The move was made, as it may be just to test whether it is legal.
    Made,
    /// The move was made, and then a reply to it.
    Answered,
}

impl Running<'_> {
    /// Whether the program's search is seen to make `mv` on its board in `scene`.
    pub fn makes_in_search(&mut self, scene: &Position, mv: Move) -> bool {
        self.weighs(scene, mv, Weighed::Made) >= Some(Weighed::Made)
    }

    /// Those of `moves` that the program's search never makes on its board in `scene`. `None` if the
    /// search could not be started, or went on for too long.
    pub fn never_made(&mut self, scene: &Position, moves: &[Move]) -> Option<Vec<Move>> {
        let mut unseen =
            Vec::from_iter(moves.iter().map(|&mv| (mv, scene.after(mv).setup().board)));
        let has_ended = self.watch_search(scene, Sampling::USUAL, |_, pieces| {
            unseen.retain(|(_, board)| Some(*board) != pieces);
            if unseen.is_empty() { Break(()) } else { Continue(()) }
        });
        let is_known = unseen.is_empty() || has_ended.unwrap_or(false);
        is_known.then(|| unseen.into_iter().map(|(mv, _)| mv).collect())
    }

    /// How far the program's search goes into `mv` in `scene`. It is watched until that is `enough`.
    /// `None` if the search could not be started, or went on for too long.
    pub fn weighs(&mut self, scene: &Position, mv: Move, enough: Weighed) -> Option<Weighed> {
        let after = scene.after(mv);
        let made = after.setup().board;
        // Once a promoted piece is captured, the board does not show which it was.
        let shows_move = |reply: &Move| mv.promotion.is_none() || reply.to != mv.to;
        let replies = reference::legal_moves(&after).into_iter().filter(shows_move);
        let answered = Vec::from_iter(replies.map(|reply| after.after(reply).setup().board));
        let mut furthest = Weighed::Never;
        let has_ended = self.watch_search(scene, Sampling::USUAL, |_, pieces| {
            match pieces {
                Some(pieces) if pieces == made => furthest = furthest.max(Weighed::Made),
                Some(pieces) if answered.contains(&pieces) => furthest = Weighed::Answered,
                _ => {}
            }
            if furthest >= enough { Break(()) } else { Continue(()) }
        });
        (furthest >= enough || has_ended.unwrap_or(false)).then_some(furthest)
    }

    /// Lets the program search `scene`, and shows `see` each sample of the board, with its number.
    /// The board is `None` while it holds something that is no piece. Returns whether the search
    /// was watched to its end.
    pub fn watch_search(
        &mut self,
        scene: &Position,
        sampling: Sampling,
        mut see: impl FnMut(u64, Option<Pieces>) -> ControlFlow<()>,
    ) -> Result<bool, EngineError> {
        self.begin_search(scene)?;
        for index in 0..=sampling.samples {
            let pause = self.session.run(sampling.step)?;
            if see(index, self.pieces(scene).ok()).is_break() {
                break;
            }
            if !matches!(pause, Pause::OutOfCycles | Pause::Hook(_)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Types the move that leads to `scene` or, with the user to move there, enters the generator of
    /// the user's moves.
    fn begin_search(&mut self, scene: &Position) -> Result<(), EngineError> {
        if scene.side() == self.play()?.habits.user {
            return self.enter_list(scene);
        }
        let ways = self.prompts_before(scene)?;
        let (prompt, mv) = ways.first().ok_or_else(unreachable_scene)?;
        self.resume(prompt)?;
        self.press(&prompt.position, *mv).map(drop)
    }
}
