//! Which special moves a generator shows: castling and its test, en passant, promotion and the
//! double step.

use std::cmp::Reverse;

use super::super::memory::{Change, Variable};
use super::super::samples::{self, distinct, expected, moves_of, promotes};
use super::election::{Generator, RECORDED, places};
use super::harness::Harness;
use super::reading::{Coding, Field, Found, Operand, Reading, Source};
use super::sites;
use super::trace::Trace;
use crate::chess::{CastlingTest, Color, Legality, Move, Position, Wing};
use crate::reference::{self, MoveKind};

/// A position in which White may castle on both wings.
pub const CASTLING: &str = "4k3/8/8/8/8/8/P6P/R3K2R w KQ - 0 1";
/// Positions for testing castling on both wings: into check, through check and out of check.
const CASTLING_TESTS: [&str; 3] = [
    "k1r3r1/8/8/8/8/8/P6P/R3K2R w KQ - 0 1",
    "k2r1r2/8/8/8/8/8/P6P/R3K2R w KQ - 0 1",
    "k3r3/8/8/8/8/8/P6P/R3K2R w KQ - 0 1",
];
/// A position in which White has both castling rights, but pieces block both wings.
const CASTLING_BLOCKED: &str = "4k3/8/8/8/8/8/P6P/RNBQKBNR w KQ - 0 1";
/// En passant positions with a pawn on each side of the victim, in case a bug loses one capture.
pub const EN_PASSANT: [&str; 2] =
    ["4k3/8/8/2PpP3/8/8/8/4K3 w - d6 0 1", "4k3/8/8/5PpP/8/8/8/4K3 w - g6 0 1"];
/// Positions with promotions by push and by capture. They also have every other kind of move that a
/// program may flag, so that those flags are not mistaken for promotions.
const PROMOTIONS: [&str; 2] =
    ["n7/1P6/7k/3pP3/8/7p/6P1/4K2R w K d6 0 1", "2r2n2/3P2P1/8/8/k7/8/8/6K1 w - - 0 1"];
/// The byte offsets from a move's squares at which its promotion field is looked for.
const RECORD_REACH: std::ops::RangeInclusive<i32> = -8..=12;
/// The most instructions at which every operand is tried as the promotion field. Nearby
/// instructions would see the same values.
const MOST_HOOKS: usize = 24;

/// What the experiments showed about a generator's support for one rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    /// No experiment produced a move that uses the rule.
    NotSeen,
    /// Moves that use the rule appear, but a manifest cannot control or distinguish them.
    NotDriven,
    Driven,
}

/// The rules that a generator was seen to follow.
#[derive(Clone, Debug)]
pub struct Observed {
    pub castles: bool,
    /// The squares that the generator tests for attack before it lists castling. `Start` stands for
    /// any partial test.
    pub castling_test: CastlingTest,
    /// Whether the generator lists castling on both wings even when the way is blocked.
    pub ignores_castling_way: bool,
    pub en_passant: bool,
    pub under_promotion: Support,
    pub promotions: Option<Promotions>,
    pub double_step: bool,
    /// Whether a special move is generated in two parts: castling adds the rook's move, or en
    /// passant adds a move from the captured pawn's square to itself.
    pub has_halves: bool,
    /// Whether a castling move is given more than once.
    pub repeats_castling: bool,
}

impl Observed {
    /// Whether the generator omits castling out of check and through check.
    pub fn tests_castling(&self) -> bool {
        self.castles && matches!(self.castling_test, CastlingTest::All | CastlingTest::StartAndPath)
    }
}

/// The meaning of the values in a reading's promotion field.
#[derive(Clone, Copy, Debug)]
pub struct Promotions {
    /// The values for knight, bishop, rook and queen.
    pub values: [u8; 4],
    /// Whether the field is a general move type, so that other moves have non-zero values too.
    pub is_move_type: bool,
}

/// Adds copies of a generator's readings that mask off the bits no square number uses, as special
/// moves may keep flags there.
pub fn add_masked_readings(harness: &Harness<'_, '_>, generator: &mut Generator) {
    let mask = harness.layout.numbering.bits();
    let masked = |field: Field| match field.coding {
        Coding::Number(0) => Field { coding: Coding::Bits(mask), ..field },
        _ => field,
    };
    let readings = generator.readings.iter();
    let more = readings.map(|it| Reading { from: masked(it.from), to: masked(it.to), ..*it });
    generator.readings.extend(more.collect::<Vec<_>>());
}

/// Finds which rules a generator follows, and keeps the readings that reveal the most of them.
pub fn observe(harness: &mut Harness<'_, '_>, generator: &mut Generator) -> Observed {
    keep_majority(harness, generator);
    let (under_promotion, promotions) = promotion(harness, generator);
    let mut list = |fen| {
        let position = samples::position(fen, generator.mover);
        (
            position,
            harness.moves(&generator.encoding, &generator.readings[..1], &position, &[]).remove(0),
        )
    };
    let has = |(position, list): &(Position, _), kind| {
        moves_of(list).iter().any(|&mv| MoveKind::of(position, mv) == kind)
    };
    let (castling, en_passant) = (list(CASTLING), EN_PASSANT.map(&mut list));
    let refusals = CASTLING_TESTS.map(|fen| !has(&list(fen), MoveKind::Castling));
    let castling_test = match refusals {
        [true, true, true] => CastlingTest::All,
        [false, true, true] => CastlingTest::StartAndPath,
        [_, false, false] => CastlingTest::None,
        _ => CastlingTest::Start,
    };
    let (home, blocked) = list(CASTLING_BLOCKED);
    let is_listed =
        |wing: &Wing| moves_of(&blocked).contains(&wing.squares(home.side()).king_move());
    let crowded = list(samples::FULL);
    let is_repeated = |wing: &Wing| {
        let king_move = wing.squares(home.side()).king_move();
        castling.1.iter().flatten().filter(|(mv, _)| *mv == king_move).count() > 1
    };
    Observed {
        repeats_castling: Wing::ALL.iter().any(is_repeated),
        castles: has(&castling, MoveKind::Castling),
        castling_test,
        ignores_castling_way: Wing::ALL.iter().all(is_listed),
        en_passant: en_passant.iter().any(|it| has(it, MoveKind::EnPassant)),
        under_promotion,
        promotions,
        double_step: [&crowded, &castling].iter().any(|it| has(it, MoveKind::DoubleStep)),
        has_halves: [&castling, &en_passant[0]]
            .iter()
            .any(|(position, list)| has_halves(position, list)),
    }
}

/// Whether a list shows a special move in two parts: a duplicate of castling's rook move, or a move
/// from a piece's square to itself.
fn has_halves(position: &Position, list: &Option<Vec<Found>>) -> bool {
    let moves = Vec::from_iter(list.iter().flatten().map(|&(mv, _)| mv));
    let is_doubled = |wing: Wing| {
        let squares = wing.squares(position.side());
        moves.iter().filter(|&&mv| mv == Move::new(squares.rook_from, squares.rook_to)).count() > 1
    };
    Wing::ALL.into_iter().any(is_doubled)
        || moves.iter().any(|mv| mv.from == mv.to && position.piece_at(mv.to).is_some())
}

/// Test positions with special moves, for each colour in `sides`.
pub fn positions(sides: &[Color]) -> Vec<Position> {
    let fens = [CASTLING].into_iter().chain(PROMOTIONS).chain(EN_PASSANT).chain(CASTLING_TESTS);
    fens.flat_map(|fen| sides.iter().map(|&side| samples::position(fen, side))).collect()
}

/// The moves that any of a generator's readings gives.
pub fn any_moves(
    harness: &mut Harness<'_, '_>,
    generator: &Generator,
    position: &Position,
    changes: &[Change],
) -> Vec<Move> {
    let lists = harness.moves(&generator.encoding, &generator.readings, position, changes);
    distinct(lists.iter().flat_map(moves_of))
}

/// A score for how well a reading shows special moves. Higher is better.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    /// How many legal special moves the reading shows, counting each promotion piece.
    special: usize,
    /// How many castlings the reading omits because of an attack. A reading taken before the
    /// program's castling test covers less of the program.
    tested: usize,
    /// In how many positions the run ends, with no special move shown in two parts.
    whole: usize,
    /// In how many positions the reading has every quiet move and capture, and no move from a square
    /// without a piece. A list that is read from the wrong start has neither.
    intact: usize,
}

/// Keeps the readings that show the most special moves, and of those the ones that most
/// instructions and lists agree on.
fn keep_majority(harness: &mut Harness<'_, '_>, generator: &mut Generator) {
    let mut seen: Vec<Vec<Vec<Move>>> = vec![Vec::new(); generator.readings.len()];
    let mut merits = vec![Merit::default(); generator.readings.len()];
    for position in positions(&harness.sides(generator.mover)) {
        let lists = harness.moves(&generator.encoding, &generator.readings, &position, &[]);
        let is_special = |mv: &Move| MoveKind::of(&position, *mv) >= MoveKind::Promotion;
        let legal = expected(&position, Legality::Legal);
        let castlings = Wing::ALL.map(|wing| wing.squares(position.side()).king_move());
        let is_refused = |mv: &&Move| reference::Attack::against(&position, **mv).is_some();
        for ((list, seen), merit) in lists.iter().zip(&mut seen).zip(&mut merits) {
            let moves = moves_of(list);
            let shown =
                Vec::from_iter(moves.iter().filter(|mv| is_special(mv) && legal.contains(mv)));
            let promotions =
                list.iter().flatten().filter(|(mv, _)| promotes(&position, *mv)).count();
            merit.special +=
                shown.len() + usize::from(promotions > shown.len() && !generator.repeats);
            merit.tested +=
                castlings.iter().filter(is_refused).filter(|mv| !moves.contains(mv)).count();
            merit.whole += usize::from(list.is_some() && !has_halves(&position, list));
            let is_ordinary = |mv: &&Move| MoveKind::of(&position, **mv) <= MoveKind::Capture;
            let has_all = legal.iter().filter(is_ordinary).all(|mv| moves.contains(mv));
            let own = position.by_color(position.side());
            merit.intact += usize::from(has_all && moves.iter().all(|mv| own.contains(mv.from)));
            seen.push(moves);
        }
    }
    let readings = std::mem::take(&mut generator.readings);
    let alike = |index: usize| -> Vec<Reading> {
        let is_alike =
            |other: &usize| seen[*other] == seen[index] && merits[*other] == merits[index];
        (0..readings.len()).filter(is_alike).map(|other| readings[other]).collect()
    };
    let best =
        (0..readings.len()).rev().max_by_key(|&index| (merits[index], places(&alike(index))));
    generator.readings = alike(best.unwrap_or(0));
    // Only a list can show that a move is generated twice.
    generator.readings.sort_by_key(|reading| matches!(reading.source, Source::Hook { .. }));
}

/// Looks for a field that tells the four promotions from each other and from all other moves: first
/// beside a move's squares, and then among all the run's operands.
fn promotion(
    harness: &mut Harness<'_, '_>,
    generator: &mut Generator,
) -> (Support, Option<Promotions>) {
    let trials = beside_squares(harness, generator);
    let found = try_promotions(harness, generator, &trials);
    if found.0 != Support::NotDriven {
        return found;
    }
    let position = samples::position(PROMOTIONS[1], generator.mover);
    harness.set_up(&generator.encoding, &position, &[]);
    let trace = harness.trace(RECORDED);
    let operands = [sites::operands(harness, &trace), behind_register_pairs(harness)].concat();
    let mut hooks = Vec::from_iter(generator.readings.iter().filter(|it| !it.is_list()));
    hooks.dedup_by_key(|it| it.source);
    let trials = hooks.into_iter().take(MOST_HOOKS).flat_map(|reading| {
        let operands = operands.iter().copied().chain(behind_locals(harness, &trace, reading));
        operands.map(|operand| Reading { promotion: Some((operand, 0xFF)), ..*reading })
    });
    let trials = Vec::from_iter(trials);
    match try_promotions(harness, generator, &trials) {
        driven @ (Support::Driven, _) => driven,
        _ => found,
    }
}

/// The bytes near where each local variable points at a reading's instruction. One may be the search's
/// pointer to its present move.
fn behind_locals(harness: &Harness<'_, '_>, trace: &Trace, reading: &Reading) -> Vec<Operand> {
    let Some(at) = reading.hook() else { return Vec::new() };
    let passes = trace.steps.iter().filter(|(point, _)| point.at == at);
    let Some(sp) = passes.map(|(point, _)| point.sp).max() else { return Vec::new() };
    let width = harness.machine().model().pointer_bytes;
    let locals = (sp..sp + sites::FRAME_BYTES as u32).map(|at| Variable::Memory { at, width });
    locals
        .flat_map(|local| RECORD_REACH.map(move |offset| Operand::Indirect(local, offset)))
        .collect()
}

/// The bytes near where each pair of adjacent 8-bit registers points, as an AVR keeps its pointers
/// in such pairs.
fn behind_register_pairs(harness: &Harness<'_, '_>) -> Vec<Operand> {
    let model = harness.machine().model();
    let bytes = Vec::from_iter(Variable::registers(model).filter(|it| it.bits(model) == 8));
    let pairs = bytes.windows(2).map(|pair| [pair[0], pair[1]]);
    pairs.flat_map(|pair| RECORD_REACH.map(move |offset| Operand::Paired(pair, offset))).collect()
}

/// Copies of the generator's readings, each with a guess at the promotion field: a register, or a
/// byte near the squares.
fn beside_squares(harness: &Harness<'_, '_>, generator: &Generator) -> Vec<Reading> {
    let mut trials = Vec::new();
    for mask in [0xFF, 0x0F, 0x07, 0xF0] {
        for reading in &generator.readings {
            let near = [reading.from.operand, reading.to.operand].map(whole_or_above).into_iter();
            let near =
                near.flat_map(|operand| RECORD_REACH.filter_map(move |it| operand.beside(it)));
            let registers = Variable::registers(harness.machine().model()).map(Operand::Direct);
            let flags = [reading.from, reading.to].into_iter().filter_map(|it| match it.coding {
                Coding::Bits(square) => Some((it.operand, mask & !square)),
                _ => None,
            });
            let places = flags.chain(near.chain(registers).map(|operand| (operand, mask)));
            trials.extend(places.map(|it| Reading { promotion: Some(it), ..*reading }));
        }
    }
    trials
}

/// The operand to look beside for a promotion field: a square's own byte or, for a square that is
/// packed into a word, the bits that follow it.
fn whole_or_above(square: Operand) -> Operand {
    let Operand::Packed { offset, shift, mask } = square else { return square };
    let above = shift + mask.count_ones() as u8;
    Operand::Packed { offset: offset + i32::from(above / 8), shift: above % 8, mask: 0xFF }
}

/// Makes the best of `trials` the generator's only reading, if any of them distinguishes the
/// promotions.
fn try_promotions(
    harness: &mut Harness<'_, '_>,
    generator: &mut Generator,
    trials: &[Reading],
) -> (Support, Option<Promotions>) {
    // For each trial: the field's values for each promoting push or capture, and its values for
    // other moves.
    let (mut seen, mut most) = (vec![(Vec::new(), Vec::new()); trials.len()], 0);
    // The most times that any other move is given.
    let mut most_repeats = 1;
    let sides = harness.sides(generator.mover);
    for position in
        PROMOTIONS.iter().flat_map(|fen| sides.iter().map(|&side| samples::position(fen, side)))
    {
        let lists = harness.moves(&generator.encoding, trials, &position, &[]);
        for (list, (own, others)) in lists.into_iter().zip(&mut seen) {
            let (mut promotions, mut rest): (Vec<_>, Vec<_>) =
                list.into_iter().flatten().partition(|&(mv, _)| promotes(&position, mv));
            promotions.sort_by_key(|&(mv, value)| (mv.to.index(), value));
            for moves in promotions.chunk_by(|a, b| a.0 == b.0) {
                most = most.max(moves.len());
                let mut values = Vec::from_iter(moves.iter().map(|&(_, value)| value));
                values.dedup();
                own.push(values);
            }
            rest.sort_by_key(|&(mv, _)| (mv.from.index(), mv.to.index()));
            most_repeats =
                rest.chunk_by(|a, b| a.0 == b.0).map(<[_]>::len).fold(most_repeats, usize::max);
            others.extend(rest.into_iter().map(|(_, value)| value));
        }
    }
    let codes = harness.layout.boards.first().into_iter().flat_map(|board| board.codes);
    let codes = Vec::from_iter(codes.flat_map(|codes| {
        [0xFF, 0x0F, 7].map(|mask| [1, 2, 3, 4].map(|it| (codes[it] & mask) as u8))
    }));
    let fits = trials.iter().zip(seen).filter_map(|(&reading, (own, others))| {
        // Use the longest set of values, as a bug may omit some promotions for one colour, or on
        // captures.
        let values = own.iter().max_by_key(|values| values.len())?;
        let is_alike = own.iter().flatten().all(|value| values.contains(value))
            && own.iter().filter(|own| *own == values).count() > 1;
        let is_apart = values.len() > 1 && values[0] != 0;
        let is_move_type = others.iter().any(|&it| it != 0);
        // Match the values to the board's piece codes if possible, or else assume that they rise
        // with the piece's value. Only a match with the codes can reveal a missing promotion.
        let named = codes.iter().find(|codes| values.iter().all(|value| codes.contains(value)));
        let is_named = named.is_some();
        // A field that has one value for all other moves holds a piece, and that value means none.
        let holds_piece = others.windows(2).all(|pair| pair[0] == pair[1]);
        let named = named.filter(|it| holds_piece && !it.contains(&0)).copied();
        let all = named.or(<[u8; 4]>::try_from(&values[..]).ok())?;
        (is_alike && is_apart && !others.iter().any(|it| all.contains(it))).then_some((
            values.len(),
            reading,
            Promotions { values: all, is_move_type },
            is_named,
        ))
    });
    let usual_repeats = if generator.repeats { most_repeats } else { 1 };
    match fits.min_by_key(|(count, _, it, is_named)| (Reverse(*count), !is_named, it.is_move_type))
    {
        Some((count, reading, promotions, _))
            if count == most || generator.repeats && count == 4 =>
        {
            generator.readings = vec![reading];
            (Support::Driven, Some(promotions))
        }
        // A promotion that is given more often than other moves is given for several pieces.
        _ if most > usual_repeats => (Support::NotDriven, None),
        _ => (Support::NotSeen, None),
    }
}
