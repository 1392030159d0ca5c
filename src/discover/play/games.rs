//! Games from the start, played to see what the program keeps in memory at each prompt.

use super::super::Cause;
use super::super::draft::Draft;
use super::super::memory::Ram;
use super::super::samples;
use super::marks;
use crate::chess::{Move, Position, Rules};
use crate::compare::play::Game;
use crate::engine::{Answer, Emulated, EngineError, Reply};
use crate::reference;

/// Play stops once memory has been sampled at this many prompts.
const ENOUGH_SAMPLES: usize = 90;
/// The fewest samples, however slow the program is. It takes about this many to see a capture.
const FEWEST_SAMPLES: usize = 12;
/// One unreadable reply is tolerated per this many turns, as a game may end at a special move that
/// the program lacks.
const TURNS_PER_UNREADABLE: usize = 5;
/// The instruction budget for all the games, which limits a slow program.
const ALLOWANCE: u64 = 150_000_000;
/// The most turns in one game. Captures and the kings' first moves come early.
const MOST_TURNS: usize = 24;
/// The most times that newly seen piece codes may be added to the layout.
const MOST_AMENDMENTS: usize = 12;
/// The random seed of discovery's games. `check` uses a different one.
const SEED: u64 = 0x1950;

/// Positions and moves in which White's pawn advances safely to the sixth, seventh and last rank.
const ADVANCES: [(&str, &str); 3] = [
    ("8/8/8/1P5p/6k1/8/P7/4K3 w - - 0 1", "b5b6"),
    ("8/8/1P6/7p/6k1/8/P7/4K3 w - - 0 1", "b6b7"),
    ("8/1P6/8/7p/6k1/8/P7/4K3 w - - 0 1", "b7b8q"),
];

/// A program's memory at a prompt.
pub struct Sample {
    pub position: Position,
    /// The moves from the start position to this sample, if it comes from a game.
    pub line: Vec<Move>,
    pub ram: Ram,
}

/// The memory samples and timings collected from discovery's games.
#[derive(Default)]
pub struct Games {
    pub samples: Vec<Sample>,
    /// The cycles of the slowest reply.
    pub longest_answer: u64,
    instructions: u64,
    /// How many replies left a board on which no move could be read.
    unreadable: usize,
}

/// Plays games, and adds to the draft's layout any new piece codes that appear.
pub fn play(draft: &mut Draft<'_>) -> Result<Games, Cause> {
    let (mut games, mut engine, mut amendments) = (Games::default(), draft.compile()?, 0);
    for index in 0..2 * Game::ROUND {
        let mut game = Game::usual(&engine.boot()?, SEED, index)?;
        // We do not know yet which special moves the program accepts, so every second game avoids
        // them.
        let is_plain = index % 2 == 1;
        let rules = Rules { castling: !is_plain, en_passant: !is_plain, ..Rules::STANDARD };
        for _ in 0..MOST_TURNS {
            let Some(mv) = game.choose_move(rules) else { break };
            let (mut answer, ram) = games.answer(draft, &engine, &game, mv)?;
            let scene = game.prompt.position.after(mv);
            let shown = match &answer {
                Ok(answer) => answer.next.as_ref().map(|next| next.position),
                Err(_) => likeliest(draft, &scene, &ram),
            };
            if amendments < MOST_AMENDMENTS
                && shown.is_some_and(|it| marks::amend(&mut draft.layout, &it, &ram))
            {
                amendments += 1;
                engine = draft.compile()?;
                answer = games.answer(draft, &engine, &game, mv)?.0;
            }
            if let (Err(error), true) =
                (&answer, games.samples.is_empty() && index + 1 == 2 * Game::ROUND)
            {
                return Err(error.clone().into());
            }
            let has_moved = |it: &Answer| matches!(it.reply, Some(Reply::Move(_)));
            let must_move = !reference::is_doomed(&scene);
            games.unreadable += usize::from(must_move && !answer.as_ref().is_ok_and(has_moved));
            if !game.follow(answer) {
                break;
            }
            games.samples.push(Sample {
                position: game.prompt.position,
                line: game.prompt.line.clone(),
                ram,
            });
            if games.instructions >= ALLOWANCE && games.samples.len() >= FEWEST_SAMPLES {
                break;
            }
        }
        if games.samples.len() >= ENOUGH_SAMPLES || games.instructions >= ALLOWANCE {
            break;
        }
    }
    if games.samples.is_empty() { Err(Cause::NoAnswer) } else { Ok(games) }
}

/// Adds to the layout the bits that change in a pawn's code as it nears promotion, such as a bonus
/// to its value. Few pawns get that far in the sample games.
pub fn advance_pawns(draft: &mut Draft<'_>) -> Result<(), EngineError> {
    let known = draft.compile()?;
    for (fen, mv) in ADVANCES {
        let (position, mv) = samples::with_move(fen, mv, draft.layout.user());
        let engine = draft.compile()?.with_histories_of(&known);
        let mut running = engine.boot()?;
        let Ok(prompt) = running.prompt_in(&position) else { continue };
        if running.answer(&prompt, mv).is_err() {
            let ram = draft.space.copy(running.machine());
            if let Some(shown) = likeliest(draft, &position.after(mv), &ram) {
                marks::amend(&mut draft.layout, &shown, &ram);
            }
        }
    }
    Ok(())
}

impl Games {
    /// Whether the program's board matched the game's position at nearly every prompt.
    pub fn are_readable(&self) -> bool {
        TURNS_PER_UNREADABLE * self.unreadable <= self.samples.len()
    }

    /// Types a move, and returns the program's reply and its memory afterwards.
    fn answer(
        &mut self,
        draft: &Draft<'_>,
        engine: &Emulated,
        game: &Game,
        mv: Move,
    ) -> Result<(Result<Answer, EngineError>, Ram), EngineError> {
        let mut running = engine.boot()?;
        let answer = running.answer(&game.prompt, mv);
        let cost = running.machine().cost();
        self.instructions += cost.instructions;
        if answer.is_ok() {
            self.longest_answer = self.longest_answer.max(cost.cycles);
        }
        Ok((answer, draft.space.copy(running.machine())))
    }
}

/// The position after the legal reply that best fits memory, for a board that cannot be decoded.
fn likeliest(draft: &Draft<'_>, scene: &Position, ram: &Ram) -> Option<Position> {
    let answers = reference::legal_moves(scene).into_iter().map(|reply| scene.after(reply));
    let unanswered = (!draft.answers()).then_some(*scene);
    answers.chain(unanswered).min_by_key(|position| marks::misfit(&draft.layout, position, ram))
}
