//! Runs a program up to the point where its move list can be read.
//!
//! Positions are normally written only at the prompt. The program then generates its own moves
//! after a typed move, and the user's moves in order to validate one. A program that does not
//! validate typed moves generates the user's moves only in its search, so for it the pieces are
//! written in mid-search.

use std::sync::Arc;

use super::super::running::Running;
use super::history::{Event, not_staged, unreachable_scene};
use super::prompt::{Lookout, Outcome};
use super::{Checkpoint, ListEntry, Moment, Pieces, Prompt, Reply};
use crate::chess::{Color, Move, Position, Square, attacks};
use crate::engine::EngineError;
use crate::reference;

impl<'a> Running<'a> {
    fn list_entry(&self, side: Color) -> Result<ListEntry, EngineError> {
        let none =
            || EngineError::Unrepresentable(format!("{side}'s moves are not read from a list"));
        self.play()?.lists[side.index()].as_ref().map(|reader| reader.entry).ok_or_else(none)
    }

    /// Whether a colour's moves are read with the colours exchanged.
    pub(in super::super) fn is_turned(&self, side: Color) -> bool {
        self.play().is_ok_and(|play| play.turns_board && play.lists[side.index()].is_none())
    }

    /// Whether a colour's list is reached by running on from the prompt, without writing to memory
    /// in mid-search.
    pub fn is_read_after_prompt(&self, side: Color) -> bool {
        self.list_entry(side).is_ok_and(|entry| !entry.is_in_search)
    }

    /// Whether a colour's moves are collected one by one by a hook in the program's search, where
    /// other code may hit the same hook.
    pub fn is_hooked_in_search(&self, side: Color) -> bool {
        let generator = self.play().ok().and_then(|play| play.generator(side));
        !self.is_read_after_prompt(side) && generator.is_some_and(|it| !it.has_list())
    }

    /// Brings the program to the entry of its generator, in `position`.
    pub(in super::super) fn enter_list(&mut self, position: &Position) -> Result<(), EngineError> {
        self.enter_at(self.list_entry(position.side())?, position)
    }

    /// The board once the program has answered in `scene`, with every move of its list but `mv`
    /// written over. A program may list its moves again, or keep more about each elsewhere, so only
    /// a right board proves anything.
    pub fn answer_with_only(&mut self, scene: &Position, mv: Move) -> Result<Pieces, EngineError> {
        self.enter_list(scene)?;
        if let Some(generator) = self.play()?.generator(scene.side()) {
            generator.leave_only(mv, &mut self.session.guest)?;
        }
        self.proceed(Lookout::Nothing)?;
        self.pieces(scene)
    }

    /// Runs the program up to `entry`, in `position`.
    pub fn enter_at(&mut self, entry: ListEntry, position: &Position) -> Result<(), EngineError> {
        if entry.is_in_search {
            let checkpoint = self.entry_after(&self.events_before(position)?, entry.moment)?;
            self.load(&checkpoint);
            self.forget_list();
            return self.write(position);
        }
        if position.side() == self.play()?.habits.user {
            let prompt = self.prompt_in(position)?;
            return self.run_to(entry.moment, &prompt, &[]);
        }
        let mut entered = Err(unreachable_scene());
        for (prompt, mv) in self.prompts_before(position)? {
            entered = self.run_to(entry.moment, &prompt, &[mv]);
            if !matches!(entered, Err(EngineError::Unrepresentable(_))) {
                break;
            }
        }
        entered
    }

    /// Plays the program to its generator's entry, without writing to its memory after the prompt.
    /// The first move of `line` is typed, and the second is one that the program tries in its
    /// search.
    pub fn enter_list_from(&mut self, prompt: &Prompt, line: &[Move]) -> Result<(), EngineError> {
        let side = prompt.position.after_line(line).side();
        self.run_to(self.list_entry(side)?.moment, prompt, line)
    }

    fn run_to(&mut self, entry: Moment, prompt: &Prompt, line: &[Move]) -> Result<(), EngineError> {
        let scene = prompt.position.after_line(line);
        self.resume(prompt)?;
        self.press(&prompt.position, line.first().copied().unwrap_or(impossible_move(&scene)))?;
        let wanted = scene.setup().board;
        let shows_scene = |running: &mut Self| running.pieces(&scene).is_ok_and(|it| it == wanted);
        let Outcome::Stopped = self.proceed(Lookout::Moment(entry, &shows_scene))? else {
            return Err(EngineError::Unrepresentable("the generator was not called".to_owned()));
        };
        self.session.guest.position = scene;
        self.forget_list();
        Ok(())
    }

    /// A checkpoint at the generator's entry inside the search, just after the search has tried the
    /// move that completes `events`.
    fn entry_after(&self, events: &[Event], entry: Moment) -> Result<Arc<Checkpoint>, EngineError> {
        let user = self.play()?.habits.user;
        self.engine.histories.get_or_make((user, events.to_vec(), Some(entry)), || {
            let (last, earlier) = match events.split_last() {
                Some((&last @ Event::DoubleStep(_), earlier)) => (last, earlier),
                _ => (Event::Nothing, events),
            };
            let mut running = self.engine.boot()?;
            for (position, mv) in last.stages(user, earlier) {
                let scene = position.after(mv);
                let shows_event = |running: &mut Running<'_>| {
                    let reply = running.pieces(&scene).map(|it| Reply::between(&scene, &it));
                    matches!(reply, Ok(Reply::Move(reply))
                        if reference::is_legal(&scene, reply) && last.is_done_by(&scene, reply))
                };
                running.resume(&self.prompt_after(earlier, &position)?)?;
                running.press(&position, mv)?;
                if let Ok(Outcome::Stopped) = running.proceed(Lookout::Moment(entry, &shows_event))
                {
                    return Ok(Arc::new(running.save()));
                }
            }
            Err(not_staged(last))
        })
    }
}

/// A well-formed move that no generator produces, so that validating it makes the program go
/// through all its moves. It takes the king to an empty square that no piece could reach from
/// there.
fn impossible_move(position: &Position) -> Move {
    let king = position.king(position.side());
    let reach = attacks::queen(king, Default::default()) | attacks::knight(king);
    Move::new(king, (!(reach | position.occupied())).first().unwrap_or(Square::A1))
}
