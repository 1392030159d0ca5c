//! Plays a program for two players, which makes no moves of its own.
//!
//! The second player's moves are typed too, so that a turn is two plies for it as for any program.

use fastrand::Rng;

use super::super::running::Running;
use super::prompt::{Lookout, Outcome};
use super::{Answer, Prompt, Reply};
use crate::chess::{Color, Move, Square};
use crate::engine::EngineError;
use crate::reference;

/// The most replies that are typed in one turn. A bug, or a rule that the program lacks, may make it
/// refuse some.
const MOST_REPLIES: usize = 6;

/// White's moves that may open a game in which Black's moves are tested.
const OPENINGS: [Move; 2] = [Move::new(Square::A2, Square::A3), Move::new(Square::G1, Square::F3)];

impl Running<'_> {
    /// Types `mv`, and then a reply to it that `is_wanted` and that the program makes rightly.
    pub(super) fn type_both(
        &mut self,
        prompt: &Prompt,
        mv: Move,
        is_wanted: &dyn Fn(Move) -> bool,
    ) -> Result<Answer, EngineError> {
        let answer = |reply, next| Ok(Answer { reply, output: Vec::new(), next });
        let Some(between) = self.type_ply(prompt, mv)? else { return answer(None, None) };
        let mut replies = reference::legal_moves(&between.position).to_vec();
        replies.retain(|&reply| is_wanted(reply));
        Rng::with_seed(between.position.occupied().0).shuffle(&mut replies);
        for reply in replies.into_iter().take(MOST_REPLIES) {
            if let Some(next) = self.type_ply(&between, reply)? {
                return answer(Some(Reply::Move(reply)), Some(next));
            }
        }
        answer(Some(Reply::None), None)
    }

    /// The other player's prompt after `mv`, if the program makes that move rightly.
    pub fn type_ply(&mut self, prompt: &Prompt, mv: Move) -> Result<Option<Prompt>, EngineError> {
        self.resume(prompt)?;
        let keys = self.press(&prompt.position, mv)?;
        let Outcome::Waiting(Some(checkpoint)) = self.proceed(Lookout::NextTurn)? else {
            return Ok(None);
        };
        let after = prompt.position.after(mv);
        if self.pieces(&after)? != after.setup().board {
            return Ok(None);
        }
        let line = [&prompt.line[..], &[mv]].concat();
        Ok(Some(Prompt::played(after, line, [&prompt.keys[..], &keys].concat(), checkpoint)))
    }

    /// The first prompt of a normal game at which a move of `side` is typed.
    pub fn first_prompt_of(&self, side: Color) -> Result<Prompt, EngineError> {
        let first = self.first_prompt()?;
        if first.position.side() == side {
            return Ok(first);
        }
        let mut running = self.engine.boot()?;
        for mv in OPENINGS {
            if let Some(prompt) = running.type_ply(&first, mv)? {
                return Ok(prompt);
            }
        }
        Err(EngineError::Failed(format!("no first move led to a prompt for {side}")))
    }
}
