//! The squares that each piece attacks.
//!
//! Every table is built by the compiler from the steps below. A slider's ray is looked up whole,
//! then cut behind its first blocker.

use super::{Bitboard, Color, Piece, Role, Square};

/// A change of file and of rank.
pub type Offset = (i8, i8);

/// The eight directions, in opposite pairs: a rook's four, then a bishop's. Those at even indices
/// lead to higher square numbers.
pub const DIRECTIONS: [Offset; 8] =
    [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (-1, 1), (1, -1)];
const KNIGHT_STEPS: [Offset; 8] =
    [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];

static KING: [Bitboard; 64] = reach(&DIRECTIONS, 1);
static KNIGHT: [Bitboard; 64] = reach(&KNIGHT_STEPS, 1);
static PAWN: [[Bitboard; 64]; 2] = [reach(&[(-1, 1), (1, 1)], 1), reach(&[(-1, -1), (1, -1)], 1)];
static RAYS: [[Bitboard; 64]; 8] = {
    let mut rays = [[Bitboard::EMPTY; 64]; 8];
    let mut direction = 0;
    while direction < 8 {
        rays[direction] = reach(&[DIRECTIONS[direction]], 7);
        direction += 1;
    }
    rays
};

/// For each square, the squares reached by repeating any one of `steps` up to `range` times.
const fn reach(steps: &[Offset], range: i8) -> [Bitboard; 64] {
    let mut table = [Bitboard::EMPTY; 64];
    let mut index = 0;
    while let Some(from) = Square::from_index(index) {
        let mut rest = steps;
        while let [(files, ranks), others @ ..] = rest {
            let mut times = 1;
            while times <= range {
                if let Some(to) = from.offset(*files * times, *ranks * times) {
                    table[index] = table[index].with(to);
                }
                times += 1;
            }
            rest = others;
        }
        index += 1;
    }
    table
}

/// The squares in one of the [`DIRECTIONS`], up to and including the first occupied one.
#[inline(always)]
pub fn ray(from: Square, direction: usize, occupied: Bitboard) -> Bitboard {
    let rays = &RAYS[direction];
    let blockers = (rays[from.index()] & occupied).0;
    // With no blocker, use a corner square as the blocker, since no ray continues from it.
    let nearest = if direction.is_multiple_of(2) {
        (blockers | 1 << 63).trailing_zeros()
    } else {
        (blockers | 1).ilog2()
    };
    rays[from.index()] ^ rays[nearest as usize]
}

/// What a pawn attacks.
#[inline]
pub fn pawn(color: Color, from: Square) -> Bitboard {
    PAWN[color.index()][from.index()]
}

/// What a knight attacks.
#[inline]
pub fn knight(from: Square) -> Bitboard {
    KNIGHT[from.index()]
}

/// What a king attacks.
#[inline]
pub fn king(from: Square) -> Bitboard {
    KING[from.index()]
}

/// What a rook attacks, blockers included.
#[inline]
pub fn rook(from: Square, occupied: Bitboard) -> Bitboard {
    ray(from, 0, occupied)
        | ray(from, 1, occupied)
        | ray(from, 2, occupied)
        | ray(from, 3, occupied)
}

/// What a bishop attacks, blockers included.
#[inline]
pub fn bishop(from: Square, occupied: Bitboard) -> Bitboard {
    ray(from, 4, occupied)
        | ray(from, 5, occupied)
        | ray(from, 6, occupied)
        | ray(from, 7, occupied)
}

/// What a queen attacks, blockers included.
#[inline]
pub fn queen(from: Square, occupied: Bitboard) -> Bitboard {
    rook(from, occupied) | bishop(from, occupied)
}

/// What any piece attacks, blockers included.
#[inline]
pub fn of(piece: Piece, from: Square, occupied: Bitboard) -> Bitboard {
    match piece.role {
        Role::Pawn => pawn(piece.color, from),
        Role::Knight => knight(from),
        Role::Bishop => bishop(from, occupied),
        Role::Rook => rook(from, occupied),
        Role::Queen => queen(from, occupied),
        Role::King => king(from),
    }
}

/// The squares strictly between two squares; empty unless they share a rank, file or diagonal.
#[inline]
pub fn between(from: Square, to: Square) -> Bitboard {
    let direction = (0..8).find(|&direction| RAYS[direction][from.index()].contains(to));
    direction.map_or(Bitboard::EMPTY, |way| ray(from, way, Bitboard::of(to)).without(to))
}
