//! Which rules a program's own moves follow, as its replies in forced positions show.

use super::super::draft::Draft;
use super::super::samples;
use crate::chess::{CastlingTest, Legality, Position, Rules};
use crate::engine::{Answer, Emulated, EngineError, Profile, Reply, Unchecked};
use crate::positions::forced;
use crate::reference::{self, MoveKind};
use std::collections::BTreeSet;

/// Positions in which White is more than a queen behind but in no danger yet, to see whether the
/// program resigns.
const FAR_BEHIND: [&str; 2] =
    ["qr2k3/1p6/8/8/8/8/5PPP/5RK1 w - - 0 1", "qrr1k3/1pp5/8/8/8/8/5PPP/5NK1 w - - 0 1"];
/// Positions in which White's king is at home and there is one legal move, while illegal ones would
/// win material.
const FORCED_AT_HOME: [&str; 4] = [
    "3rkr2/4q3/8/7n/1p6/8/3p2PP/2N1K2R w - - 0 1",
    "k7/8/8/8/q7/1P1n4/3PPP2/3QKB2 w - - 0 1",
    "k7/8/8/8/q7/1P3n2/3PPP2/3QKB2 w - - 0 1",
    "k7/8/8/8/q6b/1P6/3PP1PP/3QKB2 w - - 0 1",
];
/// How many forced positions the program's replies are sampled in.
const FORCED_SAMPLES: u64 = 48;
/// The instruction budget for those samples, which limits a slow program.
const SAMPLES_ALLOWANCE: u64 = 100_000_000;
/// The fewest samples, however slow the program is: one for each kind of forced position.
const FEWEST_FORCED_SAMPLES: usize = 16;
/// The seed of the forced positions. `check` uses a different one.
const SEED: u64 = 0x1951;
/// A program that finds the only legal move in this fraction of forced positions is taken to test
/// for check.
const LEAST_RIGHT: f64 = 0.75;

/// Whether a program with no legal move continues the game: it changes its board, or prints a move
/// with only the words of an ordinary turn.
fn plays_on(answer: &Answer, usual_words: &[String]) -> bool {
    let words = words_of(&answer.output);
    let is_square =
        |pair: &[u8]| (b'a'..=b'h').contains(&(pair[0] | 0x20)) && (b'1'..=b'8').contains(&pair[1]);
    let squares = answer.output.windows(2).filter(|pair| is_square(pair)).count();
    match answer.reply {
        Some(Reply::None) => squares >= 2 && words.iter().all(|word| usual_words.contains(word)),
        Some(Reply::NewGame) | None => false,
        Some(_) => true,
    }
}

/// The words of some output, without those of one or two letters, which are squares and pieces.
fn words_of(output: &[u8]) -> Vec<String> {
    let words =
        output.split(|code| !(code & 0x7F).is_ascii_alphabetic()).filter(|word| word.len() > 2);
    words.map(|word| String::from_utf8_lossy(word).into_owned()).collect()
}

fn share<T>(all: impl Iterator<Item = T>, is_so: impl Fn(&T) -> bool) -> f64 {
    let verdicts = Vec::from_iter(all.map(|it| is_so(&it)));
    verdicts.iter().filter(|&&it| it).count() as f64 / verdicts.len() as f64
}

pub fn learn_replies(draft: &mut Draft<'_>, known: &Emulated) -> Result<(), EngineError> {
    let engine = draft.compile()?.with_histories_of(known);
    let (mut running, program) = (engine.boot()?, !draft.layout.user());
    let mut answers = |scenes: Vec<Position>| {
        let end = running.machine().cost().instructions + SAMPLES_ALLOWANCE;
        let mut answers = Vec::new();
        for (index, scene) in scenes.into_iter().enumerate() {
            if index >= FEWEST_FORCED_SAMPLES && running.machine().cost().instructions > end {
                break;
            }
            answers.extend(running.answer_in(&scene).ok().map(|answer| (scene, answer)));
        }
        answers
    };
    let fixed = |fens: &[&str]| fens.iter().map(|fen| samples::position(fen, program)).collect();
    let sampled = answers((0..FORCED_SAMPLES).map(|index| forced(SEED, index, program)).collect());
    let (at_home, behind) = (answers(fixed(&FORCED_AT_HOME)), answers(fixed(&FAR_BEHIND)));

    let only_move = |scene: &Position| reference::legal_moves(scene).first().copied();
    let of_kinds = |kinds: &'static [MoveKind]| {
        sampled.iter().filter(move |(scene, _)| {
            only_move(scene).is_some_and(|mv| kinds.contains(&MoveKind::of(scene, mv)))
        })
    };
    let is_right = |(scene, answer): &&(Position, Answer)| matches!(answer.reply, Some(Reply::Move(mv) | Reply::Misplayed(mv, _)) if reference::is_legal(scene, mv));
    let ordinary = || of_kinds(&[MoveKind::Quiet, MoveKind::Capture]);
    // An answer that ended the game may have the words with which the program stops.
    let turns = ordinary().filter(|(_, answer)| answer.next.is_some());
    let usual_words = Vec::from_iter(turns.flat_map(|(_, answer)| words_of(&answer.output)));
    let endings = |is_mate: bool| {
        sampled
            .iter()
            .filter(move |(scene, _)| only_move(scene).is_none() && scene.in_check() == is_mate)
    };
    let goes_on = |is_mate: bool| {
        // With no sample of this ending (mate or stalemate), leave the decision to the other one.
        let stops = share(endings(is_mate), |(_, answer)| !plays_on(answer, &usual_words));
        stops.is_nan() || stops <= 0.5
    };

    // The words that the program prints whenever it is mated, or whenever it is stalemated.
    let last_words = |is_mate: bool| {
        let words =
            endings(is_mate).map(|(_, answer)| BTreeSet::from_iter(words_of(&answer.output)));
        words.reduce(|common, more| &common & &more)
    };
    let tells_endings_apart =
        matches!([true, false].map(last_words), [Some(mate), Some(stalemate)] if mate != stalemate);

    let habits = &mut draft.played().habits;
    let typed = habits.typed.rules;
    let has = |is_typed: bool, kinds| is_typed || of_kinds(kinds).any(|it| is_right(&it));
    let tests_check = habits.tests_moves && typed.legality == Legality::Legal
        || share(ordinary(), is_right) >= LEAST_RIGHT
        || share(at_home.iter(), is_right) >= LEAST_RIGHT && at_home.len() == FORCED_AT_HOME.len();
    let rules = Rules {
        legality: if tests_check { Legality::Legal } else { Legality::PseudoLegal },
        en_passant: has(typed.en_passant, &[MoveKind::EnPassant]),
        promotion: typed.promotion || has(false, &[MoveKind::Promotion]),
        double_step: has(habits.tests_moves && typed.double_step, &[MoveKind::DoubleStep])
            || !tests_check
            || !habits.tests_moves,
        // Whether the program castles by itself is decided later, from its move lists.
        castling: typed.castling || habits.typed.unchecked.contains(&Unchecked::Castling),
        castling_test: CastlingTest::None,
        ..Rules::STANDARD
    };
    habits.ends_games = tests_check && !(goes_on(true) && goes_on(false));
    habits.resigns =
        behind.iter().any(|(_, answer)| matches!(answer.reply, Some(Reply::None | Reply::NewGame)));
    habits.replies = Profile { rules, unchecked: Vec::new() };
    if habits.tests_moves {
        habits.typed.rules.double_step |= rules.double_step && tests_check;
        habits.typed.rules.promotion |=
            rules.promotion && !habits.typed.unchecked.contains(&Unchecked::Promotion);
        // A program may keep its king safe just because it values it. But one that tells mate from
        // stalemate has a check test, and is held to it for both colours.
        if habits.ends_games && tells_endings_apart && !goes_on(true) && !goes_on(false) {
            habits.typed.rules.legality = Legality::Legal;
            habits.typed.rules.castling_test = Rules::STANDARD.castling_test;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::{FAR_BEHIND, FORCED_AT_HOME, reference, samples};
    use crate::chess::Color;

    #[test]
    fn each_position_is_what_its_table_says() {
        for position in
            FORCED_AT_HOME.iter().chain(&FAR_BEHIND).map(|fen| samples::position(fen, Color::Black))
        {
            assert!(
                !reference::is_doomed(&position)
                    && reference::ways_into(&position).next().is_some(),
                "{position}"
            );
        }
        for fen in FORCED_AT_HOME {
            assert_eq!(
                reference::legal_moves(&samples::position(fen, Color::White)).len(),
                1,
                "{fen}"
            );
        }
    }
}
