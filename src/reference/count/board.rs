//! A minimal position for counting, and the side to move as a type.

use crate::chess::{Bitboard, Color, Position, Role, Square};

/// The side to move as a type parameter, so that code is specialised for each colour.
pub trait SideToMove {
    const COLOR: Color;
    /// The change in a square's number when a pawn advances.
    const UP: i32;
    type Other: SideToMove;
}

pub struct White;
pub struct Black;

impl SideToMove for White {
    const COLOR: Color = Color::White;
    const UP: i32 = 8;
    type Other = Black;
}

impl SideToMove for Black {
    const COLOR: Color = Color::Black;
    const UP: i32 = -8;
    type Other = White;
}

/// A position without its counters. A queen is both `diagonal` and `straight`.
#[derive(Clone, Copy)]
pub struct PerftBoard {
    /// The pieces of the side to move.
    pub ours: Bitboard,
    pub theirs: Bitboard,
    pub pawns: Bitboard,
    pub knights: Bitboard,
    pub diagonal: Bitboard,
    pub straight: Bitboard,
    /// The rooks that may still castle.
    pub castlers: Bitboard,
    pub our_king: Square,
    pub their_king: Square,
    pub en_passant: Option<Square>,
}

impl PerftBoard {
    pub fn of(position: &Position) -> PerftBoard {
        let side = position.side();
        let rights = position.castling().iter();
        PerftBoard {
            ours: position.by_color(side),
            theirs: position.by_color(!side),
            pawns: position.by_role(Role::Pawn),
            knights: position.by_role(Role::Knight),
            diagonal: position.by_role(Role::Bishop) | position.by_role(Role::Queen),
            straight: position.by_role(Role::Rook) | position.by_role(Role::Queen),
            castlers: rights.map(|(color, wing)| wing.squares(color).rook_from).collect(),
            our_king: position.king(side),
            their_king: position.king(!side),
            en_passant: position.en_passant(),
        }
    }

    /// The board, from the opponent's view, after a piece has moved from `from` to `to` as a
    /// `role`.
    #[inline(always)]
    pub fn after<S: SideToMove>(&self, from: Square, to: Square, role: Role) -> PerftBoard {
        let arrival = Bitboard::of(to);
        let kept = !arrival.with(from);
        let mut next = PerftBoard {
            ours: self.theirs & kept,
            theirs: self.ours & kept | arrival,
            pawns: self.pawns & kept,
            knights: self.knights & kept,
            diagonal: self.diagonal & kept,
            straight: self.straight & kept,
            castlers: self.castlers & kept,
            our_king: self.their_king,
            their_king: self.our_king,
            en_passant: None,
        };
        match role {
            Role::Pawn => next.pawns |= arrival,
            Role::Knight => next.knights |= arrival,
            Role::Bishop => next.diagonal |= arrival,
            Role::Rook => next.straight |= arrival,
            Role::Queen => {
                next.diagonal |= arrival;
                next.straight |= arrival;
            }
            Role::King => {
                next.their_king = to;
                next.castlers &= !rank::<S>(0);
            }
        }
        next
    }
}

/// A rank, counted from the side's own back rank.
#[inline(always)]
pub fn rank<S: SideToMove>(rank: u8) -> Bitboard {
    Bitboard::rank(S::COLOR.relative_rank(rank))
}

/// Shifts every square's number by `step`, dropping those that leave the board.
#[inline(always)]
pub fn shift(squares: Bitboard, step: i32) -> Bitboard {
    Bitboard(if step > 0 { squares.0 << step } else { squares.0 >> -step })
}

/// What the side's pawns attack toward the a-file.
#[inline(always)]
pub fn west<S: SideToMove>(pawns: Bitboard) -> Bitboard {
    shift(pawns & !Bitboard::file(0), S::UP - 1)
}

/// What the side's pawns attack toward the h-file.
#[inline(always)]
pub fn east<S: SideToMove>(pawns: Bitboard) -> Bitboard {
    shift(pawns & !Bitboard::file(7), S::UP + 1)
}
