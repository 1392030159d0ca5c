//! Small random changes to a position.

use fastrand::Rng;

use super::draft::{PIECES, random_square};
use super::games;
use super::sound::{has_playable_material, is_sound};
use crate::chess::{Bitboard, Castling, Color, Position, PositionError, Role, Setup, attacks};

/// How many random changes are tried before giving up. Most succeed.
const ATTEMPTS: u32 = 64;

/// A sound position that differs a little from this one: by a move, a piece, a right or the turn.
///
/// Material that can arise in play stays so. If no change is found, the result is `position`.
pub fn varied(position: &Position, rng: &mut Rng) -> Position {
    let playable = has_playable_material(position);
    let mut candidates = (0..ATTEMPTS).filter_map(|_| validated(changed(position, rng)?));
    candidates
        .find(|new| new != position && is_sound(new) && (!playable || has_playable_material(new)))
        .unwrap_or(*position)
}

fn changed(position: &Position, rng: &mut Rng) -> Option<Setup> {
    let mut setup = position.setup();
    let empty = !position.occupied();
    let square = random_square(position.occupied(), rng)?;
    let piece = position.piece_at(square)?;
    let role = PIECES[rng.u32(..PIECES.len() as u32) as usize];
    let color = if rng.bool() { Color::White } else { Color::Black };
    match rng.u32(..12) {
        0 | 1 => return Some(games::play(*position, 1, rng).setup()),
        2 | 3 => {
            let next_door = random_square(attacks::king(square) & empty, rng)?;
            setup.board.swap(square.index(), next_door.index());
        }
        4 => setup.board.swap(square.index(), random_square(empty, rng)?.index()),
        5 => setup.board[random_square(empty, rng)?.index()] = Some(role.of(color)),
        6 => {
            // Add a piece that attacks another piece, or a square next to one.
            let target = random_square(attacks::king(square).with(square), rng)?;
            let posts = attacks::of(role.of(!color), target, position.occupied());
            setup.board[random_square(posts & empty, rng)?.index()] = Some(role.of(color));
        }
        7 => setup.board[square.index()] = None,
        8 => setup.board[square.index()] = Some(role.of(piece.color)),
        9 => {
            setup.side = !setup.side;
            setup.en_passant = None;
        }
        10 => setup.castling = Castling::ALL.iter().filter(|_| rng.bool()).collect(),
        _ => {
            let mover = !setup.side;
            let stepped =
                position.pieces(mover, Role::Pawn) & Bitboard::rank(mover.relative_rank(3));
            setup.en_passant = random_square(stepped, rng)?.offset(0, -mover.forward());
            setup.halfmove_clock = 0;
        }
    }
    Some(setup)
}

/// The position, with any castling right or en passant square that has become impossible removed.
fn validated(mut setup: Setup) -> Option<Position> {
    loop {
        match Position::try_from(setup) {
            Ok(position) => return Some(position),
            Err(PositionError::CastlingWithoutMen(color, wing)) => {
                setup.castling = setup.castling.without(color, wing);
            }
            Err(PositionError::EnPassantWithoutPawn(..) | PositionError::EnPassantBlocked(..)) => {
                setup.en_passant = None;
            }
            Err(_) => return None,
        }
    }
}
