//! Types a move at a program's prompt, and waits for the result.

use std::sync::Arc;

use super::super::running::Running;
use super::super::script::no_cues;
use super::super::session::{Pause, Session};
use super::reply::first_position;
use super::{Checkpoint, Moment, Pieces, Play, Reply};
use crate::chess::{Color, Move, Position, Role, Square};
use crate::engine::{EngineError, EngineFault};
use crate::image::Address;
use crate::machine::Guard;
use crate::reference;

/// The saved state of a program that waits for the user's move.
#[derive(Clone, Debug)]
pub struct Prompt {
    pub position: Position,
    /// The moves since the start position, or since the position that was written.
    pub line: Vec<Move>,
    /// The keys that were typed for those moves.
    pub keys: Vec<u8>,
    pub(super) checkpoint: Arc<Checkpoint>,
    /// Whether `position` is still to be written over the checkpoint.
    pub(super) is_written: bool,
    /// Bytes that discovery writes to memory last, to test a guess.
    pub patch: Vec<(Address, u8)>,
}

impl Prompt {
    /// A prompt that restores `checkpoint` and then writes `position` over it.
    pub(super) fn written(position: &Position, checkpoint: Arc<Checkpoint>) -> Self {
        let (line, keys, patch) = Default::default();
        Self { position: *position, line, keys, checkpoint, is_written: true, patch }
    }

    pub(super) fn played(
        position: Position,
        line: Vec<Move>,
        keys: Vec<u8>,
        checkpoint: Arc<Checkpoint>,
    ) -> Self {
        Self { position, line, keys, checkpoint, is_written: false, patch: Vec::new() }
    }
}

/// How a program responded to a typed move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Typed {
    /// The program refused the move and waits for another. Its board has these pieces.
    Refused(Pieces),
    /// The program made the move. The pieces are its board afterwards, if that could be read before
    /// it replied.
    Accepted(Option<Pieces>),
    /// The program ended the game without making the move.
    GameOver,
}

/// What a program did after a typed move.
#[derive(Clone, Debug)]
pub struct Answer {
    /// The program's reply. `None` if it refused the typed move.
    pub reply: Option<Reply>,
    /// What the program printed.
    pub output: Vec<u8>,
    /// The next prompt, if the program replied and waits for the user's move.
    pub next: Option<Prompt>,
}

/// How a run of the program ended.
pub(super) enum Outcome {
    /// The program stopped at the caller's breakpoint.
    Stopped,
    /// The program waits for a key. The checkpoint, if one was asked for, is of the start of the
    /// user's turn.
    Waiting(Option<Arc<Checkpoint>>),
    Ended,
    OutOfCycles,
}

/// What to watch for while the program runs.
pub(super) enum Lookout<'l, 'a> {
    Nothing,
    /// Take a checkpoint at the start of the user's next turn.
    NextTurn,
    /// Stop at this breakpoint if the function returns true.
    Moment(Moment, &'l dyn Fn(&mut Running<'a>) -> bool),
}

impl<'a> Running<'a> {
    /// The manifest's `[play]`.
    pub(super) fn play(&self) -> Result<&'a Play, EngineError> {
        let missing = || EngineError::Failed("the manifest has no `[play]`".to_owned());
        self.description.play.as_ref().ok_or_else(missing)
    }

    /// Switches the program on, and types the keys that lead to a new game.
    pub(super) fn new_game(&mut self) -> Result<Prompt, EngineError> {
        let play = self.play()?;
        self.switch_on();
        self.session.type_keys(&play.keys);
        let no_game =
            |why: &str| EngineError::Failed(format!("after the `keys` of `[play]`, {why}"));
        let Outcome::Waiting(Some(checkpoint)) = self.proceed(Lookout::NextTurn)? else {
            return Err(no_game("the program does not wait for a move"));
        };
        let start = first_position(&self.pieces(&Position::start())?);
        let start = start.filter(|(position, _)| position.side() == play.habits.user);
        let not_new = || no_game("the board is not that of a new game with the user to move");
        let (position, first_move) = start.ok_or_else(not_new)?;
        let keys = [&play.keys[..], &play.settle].concat();
        let prompt = Prompt::played(position, Vec::from_iter(first_move), keys, checkpoint);
        let Some((mv, keys)) = &play.first else { return Ok(prompt) };
        let next = self.answer_keys(&prompt, *mv, keys)?.next;
        next.ok_or_else(|| no_game("the program does not answer the `first` move"))
    }

    /// Restores the machine to a prompt.
    pub fn resume(&mut self, prompt: &Prompt) -> Result<(), EngineError> {
        self.load(&prompt.checkpoint);
        if prompt.is_written {
            self.write(&prompt.position)?;
        }
        for &(at, byte) in &prompt.patch {
            // The write cannot fail: these bytes were read from the same memory.
            _ = self.session.machine_mut().write(at, &[byte]);
        }
        Ok(())
    }

    /// Writes a position's pieces into memory, and runs the `setup` steps of `[play]`.
    pub fn write(&mut self, position: &Position) -> Result<(), EngineError> {
        let guest = &mut self.session.guest;
        (guest.position, guest.ply) = (*position, 0);
        let layout = &self.description.layout;
        let Some(play) = &self.description.play else { return layout.write_pieces(guest) };
        layout.write_over_played(guest)?;
        guest.perform(&play.setup, &mut no_cues)
    }

    /// Queues a move's keys, and returns them. Each is pressed when the program waits for one.
    pub fn press(&mut self, position: &Position, mv: Move) -> Result<Vec<u8>, EngineError> {
        let keys = self.play()?.spelling.keys(position, mv);
        self.session.type_keys(&keys);
        Ok(keys)
    }

    /// Types a move, and runs the program only until it is clear whether the move was taken.
    pub fn type_move(&mut self, prompt: &Prompt, mv: Move) -> Result<Typed, EngineError> {
        let Some(accepted) = self.play()?.accepted else { return self.type_in_full(prompt, mv) };
        self.resume(prompt)?;
        let count = self.press(&prompt.position, mv)?.len();
        let has_read = |running: &mut Self| running.session.unread() < count;
        match self.proceed(Lookout::Moment(accepted, &has_read))? {
            Outcome::Stopped => {
                let pieces = self.pieces(&prompt.position.after(mv))?;
                // A program may pass that moment while it asks which piece is wanted, as when it
                // redraws the board behind a menu.
                if mv.promotion.is_some() && pieces == prompt.position.setup().board {
                    return self.type_in_full(prompt, mv);
                }
                let right = prompt.position.after(mv).setup().board;
                if pieces == right {
                    return Ok(Typed::Accepted(Some(pieces)));
                }
                // The breakpoint is a guess, and may come too early or too late for this move.
                Ok(match self.type_in_full(prompt, mv) {
                    Ok(refusal @ Typed::Refused(_)) => refusal,
                    Ok(Typed::Accepted(Some(shown))) if shown == right => Typed::Accepted(None),
                    _ => Typed::Accepted(Some(pieces)),
                })
            }
            outcome => self.judge_typed(&prompt.position, mv, &outcome),
        }
    }

    /// Types a move, and lets the program run until it waits again.
    pub fn type_in_full(&mut self, prompt: &Prompt, mv: Move) -> Result<Typed, EngineError> {
        self.resume(prompt)?;
        self.press(&prompt.position, mv)?;
        let outcome = self.proceed(Lookout::Nothing)?;
        self.judge_typed(&prompt.position, mv, &outcome)
    }

    fn judge_typed(
        &mut self,
        before: &Position,
        mv: Move,
        outcome: &Outcome,
    ) -> Result<Typed, EngineError> {
        if matches!(outcome, Outcome::OutOfCycles) {
            return Err(self.hang());
        }
        let (pieces, scene) = (self.pieces(before)?, before.after(mv));
        if let Some(refusal) = stray_key(before, mv, &pieces) {
            return Ok(refusal);
        }
        let is_unmoved = |square: Square| pieces[square.index()] == before.piece_at(square);
        if is_unmoved(mv.from) && before.by_role(Role::King).all(is_unmoved) {
            let theirs = |square: &Square| {
                pieces[square.index()].is_some_and(|it| it.color != before.side())
            };
            if Square::all().filter(theirs).all(is_unmoved) {
                let is_over = matches!(outcome, Outcome::Ended);
                return Ok(if is_over { Typed::GameOver } else { Typed::Refused(pieces) });
            }
        }
        if !self.play()?.habits.answers {
            let is_reset = first_position(&pieces).is_some() && pieces != scene.setup().board;
            return Ok(Typed::Accepted((!is_reset).then_some(pieces)));
        }
        let mut shown = scene.setup().board;
        Ok(match Reply::between(&scene, &pieces) {
            Reply::NewGame if self.session.unread() > 0 => Typed::GameOver,
            Reply::NewGame => Typed::Accepted(None),
            // The reply captured the promoted piece, so we cannot see what it was.
            Reply::Move(reply) if mv.promotion.is_some() && reply.to == mv.to => {
                Typed::Accepted(None)
            }
            Reply::Move(_) | Reply::None => Typed::Accepted(Some(shown)),
            Reply::Garbled(pieces) => Typed::Accepted(Some(pieces)),
            Reply::Misplayed(reply, pieces) => {
                // Blame the typed move only for wrong pieces on the squares that it changes.
                let right = scene.after(reply);
                for square in before.squares_unlike(&scene) {
                    if pieces[square.index()] != right.piece_at(square) {
                        shown[square.index()] = pieces[square.index()];
                    }
                }
                Typed::Accepted(Some(shown))
            }
        })
    }

    /// Types a legal move, and waits for the program's answer.
    pub fn answer(&mut self, prompt: &Prompt, mv: Move) -> Result<Answer, EngineError> {
        self.answer_wanting(prompt, mv, &|_| true)
    }

    /// Like [`Running::answer`]. If the reply is typed too, it is one that `is_wanted`.
    pub fn answer_wanting(
        &mut self,
        prompt: &Prompt,
        mv: Move,
        is_wanted: &dyn Fn(Move) -> bool,
    ) -> Result<Answer, EngineError> {
        let play = self.play()?;
        if !play.habits.answers {
            return self.type_both(prompt, mv, is_wanted);
        }
        self.answer_keys(prompt, mv, &play.spelling.keys(&prompt.position, mv))
    }

    /// Types a move in the machine's current state, and runs until the program waits. The board is
    /// not read.
    pub fn take_turn(&mut self, position: &Position, mv: Move) -> Result<(), EngineError> {
        self.press(position, mv)?;
        self.proceed(Lookout::Nothing).map(drop)
    }

    fn answer_keys(
        &mut self,
        prompt: &Prompt,
        mv: Move,
        keys: &[u8],
    ) -> Result<Answer, EngineError> {
        self.resume(prompt)?;
        self.session.type_keys(keys);
        let outcome = self.proceed(Lookout::NextTurn)?;
        if matches!(outcome, Outcome::OutOfCycles) {
            return Err(self.hang());
        }
        let (scene, output) = (prompt.position.after(mv), self.session.take_output());
        let pieces = self.pieces(&scene)?;
        let reply =
            (pieces != prompt.position.setup().board).then(|| Reply::between(&scene, &pieces));
        let next = match (outcome, &reply) {
            (Outcome::Waiting(Some(checkpoint)), &Some(Reply::Move(reply))) => {
                let line = [&prompt.line[..], &[mv, reply]].concat();
                let keys = [&prompt.keys[..], keys, &self.play()?.settle].concat();
                Some(Prompt::played(scene.after(reply), line, keys, checkpoint))
            }
            _ => None,
        };
        Ok(Answer { reply, output, next: next.filter(|next| next.position.is_valid()) })
    }

    /// All the keys that lead to `prompt`, followed by those that enter `mv`.
    pub fn keys_through(&self, prompt: &Prompt, mv: Move) -> Result<Vec<u8>, EngineError> {
        Ok([prompt.keys.clone(), self.play()?.spelling.keys(&prompt.position, mv)].concat())
    }

    /// The pieces in memory. Some programs give a mated king a special code, so an unknown code is
    /// read as a king where `near` has one.
    pub fn pieces(&mut self, near: &Position) -> Result<Pieces, EngineError> {
        let kings = Color::ALL.map(|color| (near.king(color), Role::King.of(color)));
        let layout = &self.description.layout;
        let pieces = layout.read_pieces_with(&mut self.session.guest, &kings)?;
        let is_promoted = |square: Square| {
            let pawn = pieces[square.index()].filter(|piece| piece.role == Role::Pawn);
            pawn.is_some_and(|pawn| pawn.color.relative_rank(square.rank()) == 7)
        };
        if !layout.keeps_kinds() && Square::all().any(is_promoted) {
            let why = "the piece lists do not show what a pawn has become";
            return Err(EngineError::Unrepresentable(why.to_owned()));
        }
        Ok(pieces)
    }

    /// Runs the program until it waits for a key, ends, or reaches `lookout`.
    pub(super) fn proceed(&mut self, lookout: Lookout<'_, 'a>) -> Result<Outcome, EngineError> {
        let play = self.play()?;
        let moment = match lookout {
            Lookout::Nothing => None,
            Lookout::NextTurn => play.turn,
            Lookout::Moment(moment, _) => Some(moment),
        };
        let hooked = moment.map(|moment| self.machine().code_address(moment.at));
        hooked.into_iter().for_each(|at| self.session.hook(at));
        let outcome = self.run_past(hooked, moment.and_then(|moment| moment.sp), lookout);
        hooked.into_iter().for_each(|at| self.session.unhook(at));
        outcome
    }

    fn run_past(
        &mut self,
        hooked: Option<Address>,
        sp: Option<u32>,
        lookout: Lookout<'_, 'a>,
    ) -> Result<Outcome, EngineError> {
        let now = |session: &Session<'_>| session.machine().cost().cycles;
        let deadline = now(&self.session).saturating_add(self.think_budget());
        let mut turn = None;
        let mut settle = &self.play()?.settle[..];
        loop {
            match self.session.run(deadline.saturating_sub(now(&self.session)))? {
                Pause::Hook(at) => {
                    let stack_pointer =
                        self.machine().register(self.machine().model().stack_pointer());
                    if hooked != Some(at) || sp.is_some_and(|sp| sp != stack_pointer) {
                        continue;
                    }
                    match lookout {
                        Lookout::Moment(_, stops) if stops(self) => return Ok(Outcome::Stopped),
                        // A main loop may hit this breakpoint once for each side. The last hit is
                        // the user's turn.
                        Lookout::NextTurn => turn = Some(self.save()),
                        _ => {}
                    }
                }
                Pause::Waiting if !settle.is_empty() => {
                    self.session.type_keys(std::mem::take(&mut settle));
                }
                Pause::Waiting if matches!(lookout, Lookout::NextTurn) => {
                    return Ok(Outcome::Waiting(Some(Arc::new(
                        turn.unwrap_or_else(|| self.save()),
                    ))));
                }
                Pause::Waiting => return Ok(Outcome::Waiting(None)),
                Pause::Ended | Pause::Returned => return Ok(Outcome::Ended),
                Pause::OutOfCycles => return Ok(Outcome::OutOfCycles),
            }
        }
    }

    fn think_budget(&self) -> u64 {
        self.play().map_or(0, |play| play.budget).min(self.budget_cap())
    }

    fn hang(&self) -> EngineError {
        let crash = Guard::Budget(self.think_budget()).into();
        EngineFault::guard(crash, self.machine().model()).into()
    }
}

/// Detects a refused move whose last keys the program then read as a command. A promotion's `Q` may
/// mean castling, and a second Return may make the program move for the user. The move that results
/// is ignored.
fn stray_key(before: &Position, mv: Move, pieces: &Pieces) -> Option<Typed> {
    let king = before.king(before.side());
    // Look two files to either side of the king, wherever it stands: in a program that lets its
    // user play either colour, the king may start on the d-file.
    let mut landings = [-2, 2].into_iter().filter_map(|files| king.offset(files, 0));
    let has_castled = mv.promotion.is_some()
        && landings.any(|square| pieces[square.index()] == before.piece_at(king));
    let is_other_move = |&other: &Move| {
        (other.from, other.to) != (mv.from, mv.to)
            && pieces[other.from.index()].is_none()
            && before.after(other).setup().board == *pieces
    };
    // Only an illegal move is excused so: a legal one that turns into another is a bug in make.
    let legal = reference::legal_moves(before);
    let has_moved_for_user = !legal.contains(&mv) && legal.iter().any(is_other_move);
    (has_castled || has_moved_for_user).then(|| Typed::Refused(before.setup().board))
}

#[cfg(test)]
mod tests {
    use super::{Position, Typed, stray_key};

    #[test]
    fn a_move_that_the_program_makes_for_the_user_shows_a_refusal() {
        let start = Position::start();
        let board = start.after("g1f3".parse().unwrap()).setup().board;
        let judged = |typed: &str| stray_key(&start, typed.parse().unwrap(), &board);
        assert_eq!(judged("b1h1"), Some(Typed::Refused(start.setup().board)));
        assert_eq!(judged("g1f3"), None);
        assert_eq!(judged("g1h3"), None);
    }
}
