//! Which rules a program has, as its play shows.
//!
//! A rule counts as left out only if it never works. If it works for one move, wing or colour, the
//! program is checked against it everywhere, and `check` reports the failures.

use std::collections::BTreeSet;

use super::super::draft::Draft;
use super::super::samples;
use super::cursor::menu_template;
use super::en_passant;
use super::games::Sample;
use super::spelling::{castling_words, promotion_templates};
use crate::chess::{CastlingTest, Color, Legality, Move, Position, Role, Rules};
use crate::engine::{
    Answer, Emulated, EngineError, Habits, Pieces, Profile, Reply, Running, Typed, Unchecked,
};
use crate::positions::forced;
use crate::reference::{self, Attack, MoveKind};

/// A position with White to move, and a move there.
type Trial = (&'static str, &'static str);

/// Trial moves that are not even pseudo-legal: the piece does not move that way.
pub const MISSHAPEN: [Trial; 6] = [
    ("4k3/p7/8/8/8/8/P7/4K1N1 w - - 0 1", "g1g4"),
    ("4k3/p7/8/8/8/8/P7/4K2R w - - 0 1", "h1f4"),
    ("4k3/p7/8/8/8/8/P7/2B1K3 w - - 0 1", "c1c5"),
    ("4k3/p7/8/8/8/8/P7/4K3 w - - 0 1", "a2b5"),
    ("4k3/p7/8/8/8/8/P7/R3K3 w - - 0 1", "a1a4"),
    ("4k3/p7/8/8/8/8/P7/4K3 w - - 0 1", "e1e4"),
];
/// Moves that leave the king in check. In half of them the king is at home, in case the program's
/// copy of its square is stale.
pub const ILLEGAL_BY_CHECK: [Trial; 8] = [
    ("3rk3/p7/8/8/8/8/P7/4K3 w - - 0 1", "e1d1"),
    ("4k3/p3r3/8/8/8/8/P7/4K3 w - - 0 1", "a2a3"),
    ("4k3/p7/8/b7/8/8/P2N4/4K3 w - - 0 1", "d2f3"),
    ("4k3/p7/8/8/8/3n4/P7/4K3 w - - 0 1", "a2a3"),
    ("4k3/p7/2p5/8/2K5/8/P7/8 w - - 0 1", "c4d5"),
    ("8/p7/4k3/8/4K3/8/P7/8 w - - 0 1", "e4e5"),
    ("4k3/p7/8/8/1K1B2q1/8/P7/8 w - - 0 1", "d4e3"),
    ("4k3/p7/8/5n2/8/2K5/P7/8 w - - 0 1", "c3d4"),
];
/// Castling on each wing.
pub const CASTLINGS: [Trial; 2] = [
    ("r3k2r/p6p/8/8/8/8/P6P/R3K2R w KQkq - 0 1", "e1g1"),
    ("r3k2r/p6p/8/8/8/8/P6P/R3K2R w KQkq - 0 1", "e1c1"),
];
/// Castling out of check and through check on each wing, then into check, then without the right.
pub const ILLEGAL_CASTLINGS: [Trial; 6] = [
    ("k3r3/p7/8/8/8/8/P6P/R3K2R w KQ - 0 1", "e1g1"),
    ("k4r2/p7/8/8/8/8/P6P/R3K2R w KQ - 0 1", "e1g1"),
    ("k3r3/p7/8/8/8/8/P6P/R3K2R w KQ - 0 1", "e1c1"),
    ("k2r4/p7/8/8/8/8/P6P/R3K2R w KQ - 0 1", "e1c1"),
    ("k5r1/p7/8/8/8/8/P6P/R3K2R w KQ - 0 1", "e1g1"),
    ("k7/p7/8/8/8/8/P6P/R3K2R w - - 0 1", "e1g1"),
];
/// Captures en passant toward each side, on two files.
pub const EN_PASSANTS: [Trial; 4] = [
    ("4k3/p7/8/2PpP3/8/8/P7/4K3 w - d6 0 1", "e5d6"),
    ("4k3/p7/8/2PpP3/8/8/P7/4K3 w - d6 0 1", "c5d6"),
    ("4k3/p7/8/5PpP/8/8/P7/4K3 w - g6 0 1", "h5g6"),
    ("4k3/p7/8/5PpP/8/8/P7/4K3 w - g6 0 1", "f5g6"),
];
/// Promotions by a step and by a capture. The new piece cannot be taken at once.
pub const PROMOTIONS: [Trial; 3] = [
    ("8/1P6/8/7p/6k1/8/P7/4K3 w - - 0 1", "b7b8q"),
    ("8/1P6/8/7p/6k1/8/P7/4K3 w - - 0 1", "b7b8n"),
    ("2n5/1P6/8/7p/7k/8/P7/4K3 w - - 0 1", "b7c8q"),
];
const DOUBLE_STEPS: [Trial; 2] =
    [("4k3/p7/8/8/8/8/P3P3/4K3 w - - 0 1", "e2e4"), ("4k3/p7/8/8/8/8/P3P3/4K3 w - - 0 1", "a2a4")];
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

/// The keys that may name the piece of a promotion: English, German, French, Spanish and Dutch
/// letters, and menu numbers.
const PIECE_KEYS: &[u8] = b"nNrRtTbBqQksldKSLDcfapCFAP012345";
/// How far a cursor may have to step down a menu of four pieces.
const MENU_STEPS: &[u8] = b"0123";
/// A promotion template is abandoned if this many of `PIECE_KEYS` have no effect. They include a
/// rook's letter in each language (R or T), and a program that accepts a plain move to the last
/// rank is unlikely to use menu numbers.
const LIKELY_KEYS: usize = 6;
/// A program must refuse this many illegal moves to count as testing for them. One refusal might be
/// chance, such as a move that its syntax forbids.
const FEWEST_REFUSALS: usize = 2;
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

/// The rules of chess without castling.
pub fn without_castling() -> Profile {
    Profile { rules: Rules { castling: false, ..Rules::STANDARD }, unchecked: Vec::new() }
}

/// The result of typing one trial move.
struct Tried {
    position: Position,
    mv: Move,
    /// How the program responded. `None` if the position could not be set up.
    typed: Option<Typed>,
}

impl Tried {
    fn new(running: &mut Running<'_>, (fen, mv): Trial, user: Color) -> Self {
        let (position, mv) = samples::with_move(fen, mv, user);
        Self::in_position(running, position, mv)
    }

    fn in_position(running: &mut Running<'_>, position: Position, mv: Move) -> Self {
        let prompt = running.prompt_in(&position).ok();
        // A program that crashes over an illegal move has not refused it.
        let type_it = |prompt| running.type_in_full(&prompt, mv).unwrap_or(Typed::Accepted(None));
        Self { position, mv, typed: prompt.map(type_it) }
    }

    fn is_refused(&self) -> bool {
        matches!(self.typed, Some(Typed::Refused(_)))
    }

    fn is_accepted(&self) -> bool {
        matches!(self.typed, Some(Typed::Accepted(_)))
    }

    fn pieces(&self) -> Option<&Pieces> {
        if let Some(Typed::Accepted(pieces)) = &self.typed { pieces.as_ref() } else { None }
    }

    fn is_made(&self) -> bool {
        self.pieces() == Some(&self.position.after(self.mv).setup().board)
    }
}

/// Types trial moves at the program for each typed colour in turn, using the draft as its manifest.
fn try_all(
    draft: &Draft<'_>,
    known: &Emulated,
    trials: &[Trial],
) -> Result<Vec<Tried>, EngineError> {
    let engine = draft.compile()?.with_histories_of(known);
    let mut running = engine.boot()?;
    let sides = engine.habits().map(Habits::typed_sides).unwrap_or_default();
    let all = sides.into_iter().flat_map(|side| trials.iter().map(move |&trial| (trial, side)));
    Ok(all.map(|(trial, side)| Tried::new(&mut running, trial, side)).collect())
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

/// The piece that a pawn promoted to, if the program accepted the move and replied.
fn promoted(
    draft: &Draft<'_>,
    known: &Emulated,
    trial: Trial,
) -> Result<Option<Role>, EngineError> {
    let engine = draft.compile()?.with_histories_of(known);
    let (mut running, (position, mv)) =
        (engine.boot()?, samples::with_move(trial.0, trial.1, draft.layout.user()));
    let answer = running.prompt_in(&position).and_then(|prompt| running.answer(&prompt, mv));
    let (scene, pieces) =
        (position.after(mv), running.pieces(&position).ok().filter(|_| answer.is_ok()));
    let has_answered = |pieces: &Pieces| {
        scene.by_color(scene.side()).any(|at| pieces[at.index()] != scene.piece_at(at))
    };
    let answers = engine.habits().is_some_and(|habits| habits.answers);
    let piece =
        pieces.filter(|it| !answers || has_answered(it)).and_then(|pieces| pieces[mv.to.index()]);
    Ok(piece.filter(|it| it.color == position.side()).map(|it| it.role))
}

fn learn_promotion(
    draft: &mut Draft<'_>,
    known: &Emulated,
    typed: &mut Profile,
) -> Result<(), EngineError> {
    let plain = [promoted(draft, known, PROMOTIONS[0])?, promoted(draft, known, PROMOTIONS[2])?];
    let mut best: Option<(Vec<u8>, [Option<u8>; 4])> = None;
    // With no reply to wait for, a pawn on the last rank may only mean that a question is open.
    let may_be_asking = !draft.played().habits.answers && plain[0] == Some(Role::Pawn);
    let is_whole_move = plain[0].is_some() && !may_be_asking;
    let spelling = &draft.played().spelling;
    let (templates, piece_keys) = match spelling.cursor {
        Some(_) => (vec![menu_template(&spelling.plain)], MENU_STEPS),
        None => (promotion_templates(&spelling.plain), PIECE_KEYS),
    };
    for template in templates {
        let mut keys = [None; 4];
        for (index, &key) in piece_keys.iter().enumerate() {
            let is_unlikely = is_whole_move && index >= LIKELY_KEYS && keys[..3] == [None; 3];
            if is_unlikely || !keys.contains(&None) {
                break;
            }
            draft.played().spelling.promotion = Some((template.clone(), [key; 4]));
            if let Some(role) = promoted(draft, known, PROMOTIONS[0])?
                .filter(|&it| it != Role::Pawn && it != Role::King)
            {
                keys[role.index() - 1].get_or_insert(key);
            }
        }
        let count = |keys: &[Option<u8>; 4]| keys.iter().flatten().count();
        if count(&keys)
            > best.as_ref().map_or(usize::from(plain[0] == Some(Role::Queen)), |(_, it)| count(it))
        {
            best = Some((template, keys));
        }
        if !keys.contains(&None) {
            break;
        }
    }
    // A piece for which no key was found gets its English letter, in the same case as the others.
    draft.played().spelling.promotion = best.clone().map(|(template, keys)| {
        let is_capital = keys[..3].iter().flatten().any(u8::is_ascii_uppercase);
        let usual = if is_capital { b"NBRQ" } else { b"nbrq" };
        let queen =
            if keys[3].is_some_and(|key| usual[..3].contains(&key)) { None } else { keys[3] };
        (
            template,
            [keys[0], keys[1], keys[2], queen]
                .into_iter()
                .zip(usual)
                .map(|(key, usual)| key.unwrap_or(*usual))
                .collect::<Vec<_>>()
                .try_into()
                .unwrap_or(*usual),
        )
    });
    typed.rules.under_promotion = best.as_ref().is_some_and(|(_, keys)| keys[..3] != [None; 3]);
    typed.rules.promotion =
        best.is_some() || plain.iter().flatten().any(|&role| role != Role::Pawn);
    // A menu that runs across, or has other entries, gives only some of the pieces.
    let is_menu_misread = draft.played().spelling.cursor.is_some()
        && best.as_ref().is_some_and(|(_, keys)| keys.contains(&None));
    if !typed.rules.promotion && plain == [None; 2] || is_menu_misread {
        typed.unchecked.push(Unchecked::Promotion);
    }
    Ok(())
}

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

fn learn_replies(draft: &mut Draft<'_>, known: &Emulated) -> Result<(), EngineError> {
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

#[cfg(test)]
mod tests {
    use super::{
        CASTLINGS, Color, DOUBLE_STEPS, EN_PASSANTS, FAR_BEHIND, FORCED_AT_HOME, ILLEGAL_BY_CHECK,
        ILLEGAL_CASTLINGS, MISSHAPEN, PROMOTIONS, reference, samples,
    };
    use crate::reference::Attack;

    #[test]
    fn each_trial_is_what_its_table_says() {
        let trial = |&(fen, mv): &(&str, &str)| samples::with_move(fen, mv, Color::Black);
        for (position, mv) in
            CASTLINGS.iter().chain(&EN_PASSANTS).chain(&PROMOTIONS).chain(&DOUBLE_STEPS).map(trial)
        {
            assert!(reference::is_legal(&position, mv), "{mv} in {position}");
        }
        for (position, mv) in ILLEGAL_BY_CHECK.iter().chain(&ILLEGAL_CASTLINGS[..5]).map(trial) {
            assert!(Attack::against(&position, mv).is_some(), "{mv} in {position}");
        }
        for (position, mv) in MISSHAPEN.iter().map(trial) {
            assert!(
                !reference::is_legal(&position, mv) && Attack::against(&position, mv).is_none()
            );
        }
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
