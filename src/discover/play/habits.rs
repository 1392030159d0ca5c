//! Which rules a program has, as its play shows.
//!
//! A rule counts as left out only if it never works. If it works for one move, wing or colour, the
//! program is checked against it everywhere, and `check` reports the failures.

use super::super::draft::Draft;
use super::en_passant;
use super::games::Sample;
use super::promotion::learn_promotion;
use super::replies::learn_replies;
use super::spelling::castling_words;
use super::trials::{
    CASTLINGS, DOUBLE_STEPS, EN_PASSANTS, ILLEGAL_BY_CHECK, ILLEGAL_CASTLINGS, MISSHAPEN, Tried,
    try_all,
};
use crate::chess::{CastlingTest, Legality, Move, Position, Rules};
use crate::engine::{Emulated, EngineError, Profile, Unchecked};
use crate::reference::Attack;

/// A program must refuse this many illegal moves to count as testing for them. One refusal might be
/// chance, such as a move that its syntax forbids.
const FEWEST_REFUSALS: usize = 2;

/// The rules of chess without castling.
pub fn without_castling() -> Profile {
    Profile { rules: Rules { castling: false, ..Rules::STANDARD }, unchecked: Vec::new() }
}

/// Finds which rules the program follows, and how castling and promotion are typed.
pub fn learn(draft: &mut Draft<'_>, known: &Emulated, games: &[Sample]) -> Result<(), EngineError> {
    let misshapen = try_all(draft, known, &MISSHAPEN)?;
    let tests_moves = misshapen.iter().filter(|it| it.is_refused()).count() >= FEWEST_REFUSALS;
    // If a program accepts any move, only a correct resulting board shows that it has a rule.
    let works = |it: &Tried| if tests_moves { it.is_accepted() } else { it.is_made() };
    let mut typed = Profile::default();
    if !tests_moves || !refuses_check(draft, known)? {
        typed.rules.legality = Legality::PseudoLegal;
    }
    let castles = learn_castling(draft, known, &works)?;
    typed.rules.castling = castles == Some(true);
    typed.unchecked.extend(castles.is_none().then_some(Unchecked::Castling));
    if typed.rules.castling && typed.rules.legality == Legality::PseudoLegal {
        let wings = try_all(draft, known, &CASTLINGS)?;
        let attacked = try_all(draft, known, &ILLEGAL_CASTLINGS[..4])?;
        let is_tested = attacked
            .chunks(2)
            .zip(&wings)
            .any(|(tried, wing)| works(wing) && tried.iter().any(Tried::is_refused));
        typed.rules.castling_test =
            if is_tested { CastlingTest::StartAndPath } else { CastlingTest::None };
    }
    let captures = try_all(draft, known, &EN_PASSANTS)?;
    typed.rules.en_passant = captures.iter().any(works);
    if captures.iter().all(|it| it.typed.is_none()) {
        // If it is taken, it still cannot be checked, as no position with the right can be set up.
        let engine = draft.compile()?.with_histories_of(known);
        let is_taken = en_passant::is_taken(&mut engine.boot()?, games);
        typed.unchecked.extend((is_taken != Some(false)).then_some(Unchecked::EnPassant));
    }
    typed.rules.double_step = try_all(draft, known, &DOUBLE_STEPS)?.iter().any(works);
    learn_promotion(draft, known, &mut typed)?;
    let habits = &mut draft.played().habits;
    (habits.tests_moves, habits.typed) = (tests_moves, typed);
    if habits.answers { learn_replies(draft, known) } else { Ok(()) }
}

/// Whether the program refuses typed moves for leaving the king in check. Each must be accepted once
/// its attacker is gone, or a bug in how a piece moves would look like a test for check.
fn refuses_check(draft: &Draft<'_>, known: &Emulated) -> Result<bool, EngineError> {
    let engine = draft.compile()?.with_histories_of(known);
    let mut running = engine.boot()?;
    let is_for_check = |tried: &&Tried| {
        let control = without_attacker(&tried.position, tried.mv);
        control.is_some_and(|position| {
            Tried::in_position(&mut running, position, tried.mv).is_accepted()
        })
    };
    let all = try_all(draft, known, &ILLEGAL_BY_CHECK)?;
    let mut refusals = all.iter().filter(|it| it.is_refused()).filter(is_for_check);
    Ok(refusals.nth(FEWEST_REFUSALS - 1).is_some())
}

/// The position without the piece that makes `mv` illegal, unless that is the king.
fn without_attacker(position: &Position, mv: Move) -> Option<Position> {
    let mut setup = position.setup();
    setup.board[Attack::against(position, mv)?.attacker.index()] = None;
    setup.try_into().ok()
}

/// Finds how castling is typed, and returns whether it works. `None` if a spelling was found for
/// only one wing, or a cursor did not castle: the spelling may just be unusual, so a refusal would
/// prove no bug.
fn learn_castling(
    draft: &mut Draft<'_>,
    known: &Emulated,
    works: &dyn Fn(&Tried) -> bool,
) -> Result<Option<bool>, EngineError> {
    if try_all(draft, known, &CASTLINGS)?.iter().any(works) {
        return Ok(Some(true));
    }
    if draft.played().spelling.cursor.is_some() {
        // The king may have to be put on its rook, which no template can say.
        return Ok(None);
    }
    let mut found = [None, None];
    for words in castling_words(&draft.played().spelling.plain) {
        draft.played().spelling.castling = Some(words.clone());
        let tried = try_all(draft, known, &CASTLINGS)?;
        for ((found, word), tried) in found.iter_mut().zip(words).zip(tried) {
            // The program might read an unknown word as anything, so require that the castling was
            // made.
            *found = found.take().or(tried.is_made().then_some(word));
        }
        if let [Some(short), Some(long)] = &found {
            draft.played().spelling.castling = Some([short.clone(), long.clone()]);
            return Ok(Some(true));
        }
    }
    draft.played().spelling.castling = None;
    Ok((found == [None, None]).then_some(false))
}

/// Adds notes that describe how the program tests typed moves and its own moves.
pub fn describe(draft: &mut Draft<'_>) {
    let habits = draft.played().habits.clone();
    let typed = match (habits.tests_moves, habits.typed.rules.legality) {
        (false, _) => "any move is accepted, so only the board after a legal move is checked",
        (true, Legality::PseudoLegal) => "they are tested, but not for check",
        (true, Legality::Legal) => "they are tested, and must not leave the king in check",
    };
    draft.note("typed moves", typed);
    let replies = match (habits.replies.rules.legality, habits.ends_games) {
        (Legality::PseudoLegal, _) => "it does not keep its king out of check",
        (Legality::Legal, false) => {
            "it keeps its king out of check, but still moves when mated or stalemated"
        }
        (Legality::Legal, true) => "it keeps its king out of check, and stops when it has no move",
    };
    let none = "it made none, so the moves of both colours are typed";
    draft.note("own moves", if habits.answers { replies } else { none });
}
