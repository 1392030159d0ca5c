//! The turn after a special move.
//!
//! Make can update the board correctly but leave other state stale, such as the king's square or a
//! piece list. Writing a position would repair that state, so only playing the next turn shows the
//! bug.

use super::games::{GameFailure, Question};
use super::{Judgement, failure_in, moves_to_type};
use crate::chess::{Move, Position, Role};
use crate::engine::{EngineError, Habits, Prompt, Running};
use crate::finding::{Symptom, Wrong};
use crate::positions::{forced, tempting_with_queen};
use crate::reference::{self, MoveKind};

/// Positions, each with a special move or king move for White. After the king moves, Black's knight
/// can take the queen and check the king on its new square. The last double step uncovers a check,
/// so Black must let its right to capture en passant lapse. The rooks that go home must not regain
/// their rights.
const USERS_MOVES: [(&str, &str); 10] = [
    ("6k1/5ppp/8/8/3n4/8/P3Q2P/R3K2R w KQ - 0 1", "e1g1"),
    ("6k1/5ppp/8/8/3n4/8/P3Q2P/R3K2R w KQ - 0 1", "e1c1"),
    ("6k1/5ppp/8/8/3n4/8/P3Q2P/R5bK w - - 0 1", "h1g1"),
    ("6k1/5ppp/8/8/3n4/8/P3Q2P/R6K w - - 0 1", "h1g1"),
    ("6k1/5pp1/7p/3pP3/8/8/P6P/R5K1 w - d6 0 1", "e5d6"),
    ("8/1P3ppk/7p/8/8/8/P6P/6K1 w - - 0 1", "b7b8q"),
    ("2n5/1P3ppk/7p/8/8/8/P6P/6K1 w - - 0 1", "b7c8q"),
    ("8/8/7k/8/2p5/8/3P4/2B3K1 w - - 0 1", "d2d4"),
    ("6k1/5ppp/8/8/8/8/P6P/1R2K2R w K - 0 1", "b1a1"),
    ("6k1/5ppp/8/8/8/8/P6P/R3K1R1 w Q - 0 1", "g1h1"),
];
/// A position where White's only move is Kxg1, after which Black's queen can give check.
const KING_MUST_TAKE: &str = "6k1/1q3ppp/8/8/8/8/P5PP/6rK w - - 0 1";
/// How many forced positions are played on for a second turn: one for each kind of forced move.
const FORCED: u64 = 16;
/// How many test moves are typed in the second turn.
const TYPED: usize = 30;
/// How many checks the program must answer in the second turn. It could escape a single one by
/// chance.
const CHECKS: usize = 3;

/// A first turn with a special move, after which a second turn is tested.
#[derive(Clone, Copy, Debug)]
pub enum Sequel {
    /// The user makes this move in this position.
    Users(Position, Move),
    /// The program is to move in this position.
    Programs(Position),
}

impl Sequel {
    /// Every first turn that the program's rule profile allows.
    pub fn all(habits: &Habits, seed: u64) -> Vec<Self> {
        let cases =
            habits.typed_sides().into_iter().flat_map(|side| USERS_MOVES.map(|it| (side, it)));
        let users = cases.filter_map(|(user, (fen, mv))| {
            let (position, mv) = (fen.parse::<Position>().ok()?, mv.parse::<Move>().ok()?);
            let mv = if position.side() == user { mv } else { mv.flip_rank() };
            let position = position.with_side(user);
            super::is_telling(&position, mv, habits).then_some(Self::Users(position, mv))
        });
        if !habits.answers {
            return users.collect();
        }
        let program = !habits.user;
        let castlings = tempting_with_queen().filter(|_| habits.replies.rules.castling);
        let forced = (0..FORCED).map(|index| forced(seed, index, program));
        let programs = castlings.chain(KING_MUST_TAKE.parse()).chain(forced);
        let programs = programs.map(|it| Self::Programs(it.with_side(program)));
        users.chain(programs).collect()
    }

    /// Plays both turns, and returns the first failure in the second.
    pub fn play(
        self,
        running: &mut Running<'_>,
        habits: &Habits,
    ) -> Result<Option<GameFailure>, EngineError> {
        let start = match self {
            Self::Users(position, mv) => running.prompt_in(&position).ok().map(|it| (it, mv)),
            Self::Programs(scene) => running.prompts_before(&scene).unwrap_or_default().pop(),
        };
        // Failures in the first turn are ignored here: the check of written positions finds them.
        let Some((start, mv)) = start else { return Ok(None) };
        let Some(next) = running.answer(&start, mv).ok().and_then(|it| it.next) else {
            return Ok(None);
        };
        if !reference::is_legal(&start.position.after(mv), next.line[1]) {
            return Ok(None);
        }
        let in_search = (&start, Question::Search(mv, next.line[1]));
        let questions = questions(&next.position, habits).into_iter().map(|it| (&next, it));
        for (prompt, question) in questions.chain([in_search]) {
            if let Some(symptom) = ask(running, prompt, question)? {
                let line = match question {
                    Question::Reply(mv) | Question::List(Some(mv)) => {
                        [&next.line[..], &[mv]].concat()
                    }
                    _ => next.line.clone(),
                };
                let failure = failure_in(&question.scene(prompt), symptom);
                let (root, keys) = (Some(start.position), Vec::new());
                return Ok(Some(GameFailure { failure, root, keys, line, question }));
            }
        }
        Ok(None)
    }
}

/// The tests to run in the second turn.
fn questions(position: &Position, habits: &Habits) -> Vec<Question> {
    let mut moves = reference::moves(position, habits.typed.rules.legal()).to_vec();
    moves.retain(|&mv| super::is_telling(position, mv, habits));
    // Prefer checks by a piece that cannot be captured, as a program might capture it without
    // seeing the check.
    moves.sort_by_key(|&mv| {
        let after = position.after(mv);
        (!after.in_check(), !after.attackers(mv.to, after.side()).is_empty())
    });
    let checks = moves.iter().filter(|&&mv| position.after(mv).in_check()).count();
    // A quiet move of a piece changes the least, and so leaves any stale state for the answer.
    let is_quiet = |&mv: &Move| {
        MoveKind::of(position, mv) == MoveKind::Quiet
            && position.piece_at(mv.from).is_some_and(|piece| piece.role != Role::Pawn)
    };
    let quiet = moves[checks..].iter().copied().find(is_quiet).or(moves.get(checks).copied());
    moves.truncate(checks.min(CHECKS));
    moves.extend(quiet);
    let typed = moves_to_type(position, habits, TYPED).into_iter().map(Question::Typed);
    let answers = moves.into_iter().flat_map(|mv| [Question::Reply(mv), Question::List(Some(mv))]);
    typed.chain(answers).chain([Question::List(None)]).collect()
}

/// Runs a test, and returns what is wrong with the answer. A wrong list counts only if the list is
/// correct in the same position written into memory, which shows that we read it correctly.
fn ask(
    running: &mut Running<'_>,
    prompt: &Prompt,
    question: Question,
) -> Result<Option<Symptom>, EngineError> {
    if !matches!(question, Question::List(_) | Question::Search(..)) {
        return Ok(question.ask_surely(running, prompt)?.symptom());
    }
    let (engine, side) = (running.engine(), question.scene(prompt).side());
    let is_in_search = matches!(question, Question::Search(..));
    if !engine.lists_in_play() || running.is_read_after_prompt(side) == is_in_search {
        return Ok(None);
    }
    // Inside the search only an extra move is a failure, as a cut-off may omit any move.
    let is_telling = |symptom: &Symptom| {
        !is_in_search || matches!(symptom, Symptom::Move { wrong: Wrong::Extra, .. })
    };
    let Some(symptom) = question.ask(running, prompt)?.symptom().filter(is_telling) else {
        return Ok(None);
    };
    Ok(matches!(question.ask_written(running, prompt)?, Judgement::Right).then_some(symptom))
}

#[cfg(test)]
mod tests {
    use super::{KING_MUST_TAKE, Position, USERS_MOVES, reference};

    #[test]
    fn each_turn_can_be_played() {
        for (fen, mv) in USERS_MOVES {
            assert!(reference::is_legal(&fen.parse().unwrap(), mv.parse().unwrap()), "{fen}");
        }
        let position: Position = KING_MUST_TAKE.parse().unwrap();
        assert_eq!(reference::legal_moves(&position).len(), 1);
    }
}
