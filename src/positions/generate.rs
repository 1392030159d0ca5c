//! The seeded stream of test positions, which mixes random games, variants of the suite and
//! constructed themes.

use std::sync::LazyLock;

use fastrand::Rng;

use super::draft::PositionDraft;
use super::sound::{has_playable_material, is_sound};
use super::themes::Theme;
use super::{games, suite, themes, varied};
use crate::chess::{Bitboard, Castling, Position, Setup, Square};

/// Nenad Petrović's position of 218 moves.
static RECORD: LazyLock<Position> = LazyLock::new(|| {
    let fen = "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - -";
    fen.parse().expect("the record is a valid position")
});

/// Position number `index` of the stream that `seed` names. It depends on nothing else.
///
/// The position passes [`is_sound`], and its material can arise in a game.
pub fn generated(seed: u64, index: u64) -> Position {
    // Hashing twice keeps the streams of neighbouring seeds, and of neighbouring indices, apart.
    let hash = |value| Rng::with_seed(value).u64(..);
    let rng = &mut Rng::with_seed(hash(hash(seed).wrapping_add(index)));
    // The width of each range is that source's share of the stream, in 200ths.
    let theme: Theme = match rng.u32(..200) {
        0..24 => return game(rng),
        24..36 => return near_suite(rng),
        36 => return near_record(rng),
        37..39 => themes::crowd,
        39..47 => themes::roaming_king,
        47..52 => themes::scatter,
        52..64 => themes::edges,
        64..84 => themes::guarded_flights,
        84..100 => themes::pins,
        100..118 => themes::check,
        118..122 => themes::double_check,
        122..148 => themes::en_passant,
        148..158 => themes::double_step,
        158..180 => themes::castling,
        180..186 => themes::rook_capture,
        _ => themes::promotion,
    };
    loop {
        if let Some(position) = construct(theme, rng) {
            return position;
        }
    }
}

fn game(rng: &mut Rng) -> Position {
    let longest = rng.u32(8..=160);
    let plies = rng.u32(2..=longest);
    games::play(Position::start(), plies, rng)
}

fn near_suite(rng: &mut Rng) -> Position {
    let start = suite()[rng.u32(..suite().len() as u32) as usize];
    games::play(varied(&start, rng), rng.u32(..6), rng)
}

fn near_record(rng: &mut Rng) -> Position {
    loop {
        if let Some(position) = finish(varied(&RECORD, rng).setup(), rng) {
            return position;
        }
    }
}

fn construct(theme: Theme, rng: &mut Rng) -> Option<Position> {
    let mut draft = PositionDraft::new(rng);
    theme(&mut draft)?;
    draft.place_kings()?;
    // Sparse positions are quick to run and to shrink, and crowded ones test how pieces interact.
    let bystanders = draft.pick(&[0, 0, 0, 1, 2, 4, 8, 16]);
    draft.fill(bystanders, Bitboard::ALL);
    finish(draft.setup, rng)
}

/// Sets the move counters, mirrors the position at random, and validates the result.
fn finish(mut setup: Setup, rng: &mut Rng) -> Option<Position> {
    if setup.en_passant.is_none() {
        setup.halfmove_clock = match rng.u32(..8) {
            0..4 => 0,
            4..7 => rng.u16(1..98),
            // The fifty-move rule is about to apply.
            _ => rng.u16(98..=99),
        };
    }
    setup.fullmove = setup.halfmove_clock / 2 + rng.u16(2..60);
    if setup.castling == Castling::NONE && rng.bool() {
        setup.board.chunks_mut(8).for_each(<[_]>::reverse);
        setup.en_passant = setup.en_passant.map(Square::flip_file);
    }
    if rng.bool() {
        setup = setup.swap_colors();
    }
    let position = Position::try_from(setup).ok()?;
    (is_sound(&position) && has_playable_material(&position)).then_some(position)
}
