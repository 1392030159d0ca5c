//! Discovery by play: everything in the manifest is learned from the program's own games.
//!
//! | Step | Part | What it finds |
//! | --- | --- | --- |
//! | 1 | `spelling`, `cursor` | how any move is typed |
//! | 2 | `games`, `marks`, `slots`, `copies` | from games: what cells and piece lists hold once pieces have moved, and where the board is copied |
//! | 3 | `moments`, `commit` | where the user's turn begins, so that a position can be written there |
//! | 4 | `kings` | the variables that follow the kings |
//! | 5 | `trials`, `habits`, `en_passant`, `promotion`, `replies`, `moments` | which rules it has, and where it has accepted a typed move |
//! | 6 | `proof` | that written positions behave as played ones do |
//! | 7 | `lists` | where its generator's moves can be read |

mod commit;
mod copies;
mod cursor;
mod en_passant;
mod games;
mod habits;
mod kings;
mod lists;
mod marks;
mod moments;
mod promotion;
mod proof;
mod replies;
mod slots;
mod spelling;
mod trials;

use games::{Games, Sample};

use super::draft::{Draft, PlayDraft};
use super::generator::Point;
use super::start::quiet_moves;
use super::{Cause, TypedMove};
use crate::chess::{Castling, Move};
use crate::engine::{Emulated, EngineError, Habits, Profile};
use crate::reference;

/// The budget for a reply, as a multiple of the slowest reply in the games.
const BUDGET_FACTOR: u64 = 40;
/// The minimum budget for a reply, in cycles.
const LEAST_BUDGET: u64 = 50_000_000;
/// The most points in a turn at which writing positions is put to the proof. Each takes seconds.
const MOST_TURNS_PROVED: usize = 3;

/// Builds a draft by playing a program that accepts `moves` after `keys`. If positions cannot be
/// written to its memory, the draft checks it by games alone. [`Cause::NoGenerator`] means that it
/// cannot be played.
pub fn discover<'a>(
    draft: Draft<'a>,
    keys: &[u8],
    moves: &[TypedMove],
) -> Result<Draft<'a>, Cause> {
    match discover_against(draft.clone(), Opponent::Program, keys, moves) {
        Err(cause @ (Cause::NoGenerator | Cause::NoAnswer)) => {
            discover_against(draft, Opponent::Typed, keys, moves).map_err(|_| cause)
        }
        outcome => outcome,
    }
}

/// Who makes the moves that answer the user's.
#[derive(Clone, Copy, PartialEq)]
enum Opponent {
    Program,
    /// A second player, whose moves are typed too.
    Typed,
}

fn discover_against<'a>(
    mut draft: Draft<'a>,
    opponent: Opponent,
    keys: &[u8],
    moves: &[TypedMove],
) -> Result<Draft<'a>, Cause> {
    let habits = Habits {
        user: draft.layout.user(),
        answers: opponent == Opponent::Program,
        tests_moves: true,
        // Until the rules are known, nothing depends on the castling rights.
        typed: habits::without_castling(),
        replies: Profile::default(),
        ends_games: true,
        resigns: false,
        takes_positions: true,
    };
    let (opening, turn, accepted, kings, budget, lists, turns_board) = Default::default();
    let (first, settle, copies) = Default::default();
    let spelling = spelling::candidates(&moves[0]).into_iter().next().ok_or(Cause::NoGenerator)?;
    let keys = keys.to_vec();
    draft.play = Some(PlayDraft {
        keys,
        first,
        settle,
        spelling,
        opening,
        turn,
        accepted,
        kings,
        copies,
        habits,
        budget,
        lists,
        turns_board,
    });
    marks::forget(&mut draft.layout);
    if !spelling::learn(&mut draft, &moves[0])? {
        return Err(Cause::NoGenerator);
    }
    // A program that accepts any typed move has no rules to check unless it answers, and piece lists
    // with no board do not show how it made the move.
    let must_test_moves = opponent == Opponent::Typed || !draft.layout.has_cells();
    if must_test_moves && !spelling::refuses_a_move(&draft)? {
        return Err(Cause::NoGenerator);
    }
    let games = play_games(&mut draft)?;
    marks::learn(&mut draft.layout, &games.samples);
    slots::learn(&mut draft.layout, &games.samples);
    draft.played().copies = copies::find(&draft.layout, &games.samples);
    draft.played().budget = Some((BUDGET_FACTOR * games.longest_answer).max(LEAST_BUDGET));
    if opponent == Opponent::Program {
        draft.played().opening = choose_opening(&draft.compile()?, moves)?;
    }
    kings::learn(&mut draft, &games.samples);

    let mut unproved = None;
    for turn in moments::turns(&draft).take(MOST_TURNS_PROVED) {
        let mut trial = draft.clone();
        let engine = learn_set_up(&mut trial, turn?, &games.samples)?;
        if let Err(why) = proof::prove(&mut trial, &engine)? {
            unproved.get_or_insert((trial, why));
            continue;
        }
        if opponent == Opponent::Program {
            lists::find(&mut trial, &engine)?;
        }
        habits::describe(&mut trial);
        return Ok(trial);
    }
    let ignored = "the program did not answer in a position that was written to its board";
    let (draft, why) = unproved.unwrap_or((draft, ignored.to_owned()));
    Ok(proof::games_only(draft, &why)?)
}

/// Learns what takes written positions to learn, with those written at `turn`. Returns an engine
/// whose histories later engines can share.
fn learn_set_up(
    draft: &mut Draft<'_>,
    turn: Option<Point>,
    samples: &[Sample],
) -> Result<Emulated, EngineError> {
    draft.played().turn = turn;
    if let Some(point) = turn {
        let at = draft.code(point.at);
        let words =
            format!("begins at {at}, before the program waits; positions are written there");
        draft.note("user's turn", words);
    }
    games::advance_pawns(draft)?;
    kings::learn_from_captures(draft, samples)?;
    let engine = draft.compile()?;
    habits::learn(draft, &engine, samples)?;
    if draft.answers() {
        moments::find_accepted(draft, &engine)?;
    }
    Ok(engine)
}

/// Plays the first games. If the board often differs from the game at a prompt, the program may be
/// pondering. The games are then replayed with an illegal move after each reply, to make it restore
/// its board.
fn play_games(draft: &mut Draft<'_>) -> Result<Games, Cause> {
    let mut settled = draft.clone();
    let games = games::play(draft);
    if !draft.played().settle.is_empty() || games.as_ref().is_ok_and(Games::are_readable) {
        return games;
    }
    settled.played().settle = spelling::refused_keys(&draft.played().spelling);
    match games::play(&mut settled) {
        Ok(better) if better.are_readable() => {
            *draft = settled;
            Ok(better)
        }
        _ => games,
    }
}

/// Chooses an opening that leaves the program's book: the given moves, then quiet ones. A move is
/// kept only if no castling right is lost by the end of the reply.
fn choose_opening(engine: &Emulated, given: &[TypedMove]) -> Result<Vec<Move>, EngineError> {
    let mut running = engine.boot()?;
    let (mut prompt, mut opening) = (running.first_prompt()?, Vec::new());
    for mv in given.iter().map(|typed| typed.mv).chain(quiet_moves(prompt.position.side())) {
        if !reference::is_legal(&prompt.position, mv) {
            continue;
        }
        let next = running.answer(&prompt, mv).ok().and_then(|answer| answer.next);
        if let Some(next) = next.filter(|it| it.position.castling() == Castling::ALL) {
            opening.push(mv);
            prompt = next;
        }
    }
    Ok(opening)
}
