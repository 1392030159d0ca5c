//! Plays games from the start position, without writing to the program's memory.
//!
//! A failure in such a game cannot be caused by our set-up. Games also validate that set-up: if the
//! program is correct in a position that it reached by play, it must be correct when we write the
//! same position into its memory.

use fastrand::Rng;

use super::super::Limit;
use super::{Judgement, failure_in, judge_list, judge_reply, judge_typed, moves_to_type};
use crate::chess::{Color, Move, Position, Rules};
use crate::engine::{Answer, Engine, EngineError, Habits, Prompt, Running};
use crate::finding::{Failure, Stage, Symptom};
use crate::positions::{Aim, is_reached, steer};
use crate::reference;

/// The most turns in a game. Most programs beat our careless play sooner.
const MOST_TURNS: usize = 40;
/// After this many turns, a game abandons its current goal for the next.
const TURNS_FOR_AN_AIM: usize = 10;
/// How many test moves are typed at each prompt, besides the move that is played.
const TYPED_PER_TURN: usize = 5;
/// Once in this many turns, the program's reply is also tested in the same position written into
/// memory.
const REPLY_PROVED_EVERY: usize = 4;

/// The goals that each game steers White toward, in order: a position and the move to try there.
/// With no goal left, White plays checks and captures.
const ITINERARIES: [&[(&str, &str)]; 6] = [
    &[("4k3/8/8/8/8/8/8/4K2R w K -", "e1g1"), ("k7/8/8/8/8/5K2/8/8 w - -", "f3f4")],
    &[("4k3/8/8/8/2B5/8/8/4K3 w - -", "c4f7"), ("4k3/8/8/4P3/8/8/8/4K3 w - -", "e5e6")],
    &[("4k3/8/8/8/8/8/8/R3K3 w Q -", "e1c1"), ("4k3/8/8/1P6/8/8/8/4K3 w - -", "b5b6")],
    &[("4k3/8/8/8/8/8/8/4K2R w - -", "e1g1"), ("k7/8/8/6N1/8/8/8/4K3 w - -", "g5f7")],
    &[("k7/8/8/7Q/8/8/8/4K3 w - -", "h5f7"), ("k7/8/8/8/3K4/8/8/8 w - -", "d4d5")],
    &[("4k3/8/8/8/8/8/8/R3K3 w - -", "e1c1"), ("k7/6P1/8/8/8/8/8/4K3 w - -", "g7g8q")],
];

/// A game in progress.
pub struct Game {
    /// The program's state at the current prompt.
    pub prompt: Prompt,
    /// The remaining goals, as a stack. Each is a set of aims, of which any one will do.
    aims: Vec<Vec<Aim>>,
    turns_for_aim: usize,
    rng: Rng,
}

/// A test that can be run on a program while it waits at a prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    /// Whether the program accepts this typed move.
    Typed(Move),
    /// Whether the program accepts this typed move, when it is left to run until its next prompt.
    TypedInFull(Move),
    /// Whether the program accepts or refuses each of the position's test moves correctly.
    AllTyped,
    /// The program's reply to this move.
    Reply(Move),
    /// The program's move list, after this move if one is given.
    List(Option<Move>),
    /// The list of the user's moves that the program's search generates, after the user's move and
    /// one of its own.
    Search(Move, Move),
}

/// A failure in a game.
#[derive(Clone, Debug)]
pub struct GameFailure {
    pub failure: Failure,
    /// The position that was written into memory to start from. `None` for a game from the start.
    pub root: Option<Position>,
    /// For a game from the start, the keys that reproduce the failure from power-on.
    pub keys: Vec<u8>,
    /// The moves of the game, up to the last that was typed.
    pub line: Vec<Move>,
    pub question: Question,
}

/// Evidence that our set-up is faulty: a position that the program handles correctly when it plays
/// into it, but wrongly when we write it into memory.
#[derive(Clone, Debug)]
pub struct Disproof {
    pub prompt: Prompt,
    pub question: Question,
    pub symptom: Symptom,
}

/// The result of one game.
#[derive(Clone, Debug, Default)]
pub struct GameRecord {
    pub turns: u64,
    /// How many tests were run both in the game and in the same position written into memory.
    pub proofs: u64,
    pub failure: Option<GameFailure>,
    pub disproofs: Vec<Disproof>,
}

impl Question {
    /// The position that this question tests.
    pub fn scene(self, prompt: &Prompt) -> Position {
        match self {
            Self::Typed(_) | Self::TypedInFull(_) | Self::AllTyped | Self::List(None) => {
                prompt.position
            }
            Self::Search(mv, reply) => prompt.position.after(mv).after(reply),
            Self::Reply(mv) | Self::List(Some(mv)) => prompt.position.after(mv),
        }
    }

    /// Runs this test on the program at a prompt.
    pub fn ask(self, running: &mut Running<'_>, prompt: &Prompt) -> Result<Judgement, EngineError> {
        let (habits, scene) = (habits_of(running)?, self.scene(prompt));
        let judgement = match self {
            Self::Typed(mv) => judge_typed(&scene, mv, habits, running.type_move(prompt, mv)),
            Self::Reply(mv) => judge_reply(&scene, habits, &running.answer(prompt, mv)),
            Self::TypedInFull(mv) => {
                judge_typed(&scene, mv, habits, running.type_in_full(prompt, mv))
            }
            Self::AllTyped => {
                let mut all = moves_to_type(&scene, habits, usize::MAX)
                    .into_iter()
                    .map(|mv| Self::Typed(mv).ask(running, prompt));
                all.find(|it| !matches!(it, Ok(Judgement::Right | Judgement::Void)))
                    .unwrap_or(Ok(Judgement::Right))
            }
            Self::List(mv) => list_after(running, prompt, mv.as_slice()),
            Self::Search(mv, reply) => list_after(running, prompt, &[mv, reply]),
        };
        void_if_skipped(judgement)
    }

    /// Runs this test, and confirms a wrong answer to a typed move by letting the program run to
    /// its next prompt.
    pub fn ask_surely(
        self,
        running: &mut Running<'_>,
        prompt: &Prompt,
    ) -> Result<Judgement, EngineError> {
        match (self.ask(running, prompt)?, self) {
            (Judgement::Wrong(_), Self::Typed(mv)) => Self::TypedInFull(mv).ask(running, prompt),
            (judgement, _) => Ok(judgement),
        }
    }

    /// Runs this test with the position written into memory. The answer counts as wrong only if it
    /// is wrong for every move history that gives the position its castling rights.
    pub(super) fn ask_written(
        self,
        running: &mut Running<'_>,
        prompt: &Prompt,
    ) -> Result<Judgement, EngineError> {
        let (habits, scene) = (habits_of(running)?, self.scene(prompt));
        let mut judgement = Judgement::Void;
        for history in 0..running.count_histories(&scene) {
            running.choose(history);
            let outcome = match self {
                Self::Reply(_) => judge_reply(&scene, habits, &running.answer_in(&scene)),
                Self::List(_) | Self::Search(..) => first_of(
                    running.set_position(&scene).and_then(|()| judge_list(running, &scene)),
                ),
                _ => running.prompt_in(&scene).and_then(|it| self.ask_surely(running, &it)),
            };
            judgement = void_if_skipped(outcome)?;
            if !matches!(judgement, Judgement::Wrong(_)) {
                break;
            }
        }
        running.choose(0);
        Ok(judgement)
    }

    /// Given that the program passed this test at `prompt`, a [`Disproof`] if it fails in the same
    /// position written into memory.
    pub fn disproof(
        self,
        running: &mut Running<'_>,
        prompt: &Prompt,
    ) -> Result<Option<Disproof>, EngineError> {
        let symptom = self.ask_written(running, prompt)?.symptom();
        Ok(symptom.map(|symptom| Disproof { prompt: prompt.clone(), question: self, symptom }))
    }
}

fn habits_of<'a>(running: &Running<'a>) -> Result<&'a Habits, EngineError> {
    running.habits().ok_or_else(|| EngineError::Failed("the manifest has no `[play]`".to_owned()))
}

fn list_after(
    running: &mut Running<'_>,
    prompt: &Prompt,
    line: &[Move],
) -> Result<Judgement, EngineError> {
    let entered = running.enter_list_from(prompt, line);
    first_of(entered.and_then(|()| judge_list(running, &prompt.position.after_line(line))))
}

fn first_of(symptoms: Result<Vec<Symptom>, EngineError>) -> Result<Judgement, EngineError> {
    match symptoms {
        Ok(symptoms) => Ok(symptoms.into_iter().next().map_or(Judgement::Right, Judgement::Wrong)),
        Err(error) => Judgement::of_error(error, Stage::Generate),
    }
}

fn void_if_skipped(judgement: Result<Judgement, EngineError>) -> Result<Judgement, EngineError> {
    if let Err(EngineError::Unrepresentable(_)) = judgement {
        Ok(Judgement::Void)
    } else {
        judgement
    }
}

impl Game {
    /// The number of games in one round: one for each of the standard lists of goals.
    pub const ROUND: u64 = ITINERARIES.len() as u64;

    /// A new game in which `user` steers toward any of `aims`.
    pub fn toward(
        running: &Running<'_>,
        user: Color,
        aims: Vec<Aim>,
        seed: u64,
    ) -> Result<Self, EngineError> {
        let aims = vec![aims; MOST_TURNS / TURNS_FOR_AN_AIM];
        Ok(Self {
            prompt: running.first_prompt_of(user)?,
            aims,
            turns_for_aim: 0,
            rng: Rng::with_seed(seed),
        })
    }

    /// Game number `index` of a series that brings the special moves into play.
    pub fn usual(running: &Running<'_>, seed: u64, index: u64) -> Result<Self, EngineError> {
        let sides = habits_of(running)?.typed_sides();
        // Each goal comes up for each side in two rounds.
        let user = sides[(index + index / Self::ROUND) as usize % sides.len()];
        let aim = |&(fen, mv): &(&str, &str)| {
            let (position, mv) = (fen.parse::<Position>().ok()?, mv.parse::<Move>().ok()?);
            let mv = if user == Color::White { mv } else { mv.flip_rank() };
            Some(vec![Aim::of(&position.with_side(user), mv)])
        };
        let aims =
            ITINERARIES[(index % Self::ROUND) as usize].iter().rev().filter_map(aim).collect();
        Ok(Self { aims, ..Self::toward(running, user, Vec::new(), seed.rotate_left(32) ^ index)? })
    }

    /// The user's next move. `None` if the game is over, or has been long enough.
    pub fn choose_move(&mut self, rules: Rules) -> Option<Move> {
        let position = &self.prompt.position;
        let aims = self.aims.last().map_or(&[][..], Vec::as_slice);
        let mv = steer(position, rules.legal(), aims, &mut self.rng);
        self.turns_for_aim += 1;
        if is_reached(position, aims) || self.turns_for_aim == TURNS_FOR_AN_AIM {
            self.aims.pop();
            self.turns_for_aim = 0;
        }
        mv.filter(|_| self.prompt.line.len() < 2 * MOST_TURNS)
    }

    /// Advances to the prompt after `answer`, and returns whether the game continues. It ends after
    /// an illegal move or a repeated position, which a program may call a draw.
    pub fn follow(&mut self, answer: Result<Answer, EngineError>) -> bool {
        let Some(next) = answer.ok().and_then(|answer| answer.next) else { return false };
        let (line, start) = (&next.line, Position::start());
        let before = start.after_line(&line[..line.len() - 1]);
        let is_legal = reference::is_legal(&before, line[line.len() - 1]);
        let is_again =
            |plies| start.after_line(&line[..plies]).squares_unlike(&next.position).is_empty();
        let repeats = (0..line.len()).filter(|&plies| is_again(plies)).count();
        self.prompt = next;
        is_legal && repeats < 2
    }

    /// Plays the game to its end or its first failure, within an instruction budget.
    pub fn play_out(
        mut self,
        running: &mut Running<'_>,
        allowance: u64,
        limit: Limit,
    ) -> Result<GameRecord, EngineError> {
        let (habits, mut record) = (habits_of(running)?, GameRecord::default());
        let end = running.machine().cost().instructions + allowance;
        while let Some(mv) = self.choose_move(habits.typed.rules) {
            let prompt = &self.prompt;
            let typed =
                moves_to_type(&prompt.position, habits, TYPED_PER_TURN).into_iter().chain([mv]);
            for question in typed.map(Question::Typed) {
                let judgement = question.ask_surely(running, prompt)?;
                record.take(running, prompt, question, judgement)?;
            }
            for question in [Question::List(None), Question::List(Some(mv))] {
                if running.engine().has_list(question.scene(prompt).side()) {
                    record.prove_list(running, prompt, question)?;
                }
            }
            if record.failure.is_some() {
                break;
            }
            let answer = running.answer(prompt, mv);
            let judgement =
                void_if_skipped(judge_reply(&prompt.position.after(mv), habits, &answer))?;
            record.turns += 1;
            if !matches!(judgement, Judgement::Right)
                || record.turns % REPLY_PROVED_EVERY as u64 == 0
            {
                record.take(running, prompt, Question::Reply(mv), judgement)?;
            }
            let is_spent = running.machine().cost().instructions >= end || limit.is_reached();
            if record.failure.is_some() || is_spent || !self.follow(answer) {
                break;
            }
        }
        Ok(record)
    }
}

impl GameRecord {
    /// Keeps the game's first wrong answer. After a correct answer, repeats the test in the same
    /// position written into memory.
    fn take(
        &mut self,
        running: &mut Running<'_>,
        prompt: &Prompt,
        question: Question,
        judgement: Judgement,
    ) -> Result<(), EngineError> {
        match (judgement, question) {
            (Judgement::Right, _) if habits_of(running)?.takes_positions => {
                self.proofs += 1;
                self.disproofs.extend(question.disproof(running, prompt)?);
            }
            (Judgement::Wrong(symptom), Question::Typed(mv) | Question::Reply(mv))
                if self.failure.is_none() =>
            {
                let failure = failure_in(&question.scene(prompt), symptom);
                let (keys, line) =
                    (running.keys_through(prompt, mv)?, [&prompt.line[..], &[mv]].concat());
                self.failure = Some(GameFailure { failure, root: None, keys, line, question });
            }
            _ => {}
        }
        Ok(())
    }

    /// Uses a correct move list to validate our set-up. A wrong list is ignored, as we may have
    /// misread it.
    fn prove_list(
        &mut self,
        running: &mut Running<'_>,
        prompt: &Prompt,
        question: Question,
    ) -> Result<(), EngineError> {
        let (engine, side) = (running.engine(), question.scene(prompt).side());
        let is_read_in_game = engine.lists_in_play() && running.is_read_after_prompt(side);
        if is_read_in_game && matches!(question.ask(running, prompt)?, Judgement::Right) {
            self.take(running, prompt, question, Judgement::Right)?;
        }
        Ok(())
    }
}
