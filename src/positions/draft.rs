//! A position under construction, and the random choices that build one. White is to move.

use fastrand::Rng;

use crate::chess::{Bitboard, Color, Piece, Role, Setup, Square, attacks};

/// Every role but the king's.
pub const PIECES: [Role; 5] = [Role::Pawn, Role::Knight, Role::Bishop, Role::Rook, Role::Queen];
/// The roles to draw random pieces from: as in the start position, but with fewer pawns.
const ARMY: [Role; 12] = {
    use Role::{Bishop, Knight, Pawn, Queen, Rook};
    [Pawn, Pawn, Pawn, Pawn, Pawn, Knight, Knight, Bishop, Bishop, Rook, Rook, Queen]
};

/// A position under construction. A method that finds no room returns `None` and changes nothing.
pub struct PositionDraft<'a> {
    pub rng: &'a mut Rng,
    pub setup: Setup,
    occupied: Bitboard,
    /// Squares that the theme needs empty.
    reserved: Bitboard,
    kings: [Option<Square>; 2],
}

impl<'a> PositionDraft<'a> {
    pub fn new(rng: &'a mut Rng) -> PositionDraft<'a> {
        let empty = Bitboard::EMPTY;
        PositionDraft {
            rng,
            setup: Setup::empty(),
            occupied: empty,
            reserved: empty,
            kings: [None; 2],
        }
    }

    /// True about once in `times`.
    pub fn one_in(&mut self, times: u32) -> bool {
        self.rng.u32(..times) == 0
    }

    /// A random element of `options`, which must not be empty.
    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.u32(..options.len() as u32) as usize]
    }

    /// A random square of the set.
    pub fn square(&mut self, squares: Bitboard) -> Option<Square> {
        random_square(squares, self.rng)
    }

    /// A random piece of this colour, other than a king.
    pub fn piece(&mut self, color: Color) -> Piece {
        self.pick(&PIECES).of(color)
    }

    /// A random piece of either colour, other than a king.
    pub fn any_piece(&mut self) -> Piece {
        let color = self.pick(&Color::ALL);
        self.pick(&ARMY).of(color)
    }

    /// Keeps later pieces off these squares.
    pub fn reserve(&mut self, squares: Bitboard) {
        self.reserved |= squares;
    }

    /// Puts a piece on a random one of `squares` that is empty, not reserved, and legal for the
    /// piece.
    pub fn place(&mut self, piece: Piece, squares: Bitboard) -> Option<Square> {
        let barred = match piece.role {
            Role::Pawn => Bitboard::BACK_RANKS,
            Role::King if self.kings[piece.color.index()].is_some() => Bitboard::ALL,
            _ => Bitboard::EMPTY,
        };
        let square = self.square(squares & !(self.occupied | self.reserved | barred))?;
        self.setup.board[square.index()] = Some(piece);
        self.occupied = self.occupied.with(square);
        if piece.role == Role::King {
            self.kings[piece.color.index()] = Some(square);
        }
        Some(square)
    }

    /// Puts a piece on `square`, if that is free.
    pub fn put(&mut self, piece: Piece, square: Square) -> Option<Square> {
        self.place(piece, Bitboard::of(square))
    }

    /// The squares from which a piece would attack `target`.
    pub fn posts(&self, piece: Piece, target: Square) -> Bitboard {
        attacks::of(piece.role.of(!piece.color), target, self.occupied)
    }

    /// Places a piece where it attacks `target`, and reserves the squares between.
    pub fn aim(&mut self, piece: Piece, target: Square) -> Option<Square> {
        let square = self.place(piece, self.posts(piece, target))?;
        self.reserve(attacks::between(square, target));
        Some(square)
    }

    /// The squares seen from `from` in one of the `attacks::DIRECTIONS`.
    pub fn ray(&self, from: Square, direction: usize) -> Bitboard {
        attacks::ray(from, direction, self.occupied)
    }

    /// Puts a piece in a direction from `from`, and keeps the line between them open.
    pub fn place_along(&mut self, piece: Piece, from: Square, direction: usize) -> Option<Square> {
        let square = self.place(piece, self.ray(from, direction))?;
        self.reserve(attacks::between(square, from));
        Some(square)
    }

    /// A random piece that slides in `direction`; occasionally a slider that cannot, as a decoy.
    pub fn slider(&mut self, color: Color, direction: usize) -> Piece {
        let (right, wrong) =
            if direction < 4 { (Role::Rook, Role::Bishop) } else { (Role::Bishop, Role::Rook) };
        self.pick(&[right, right, right, right, right, Role::Queen, Role::Queen, wrong]).of(color)
    }

    /// Puts each king that the theme has not placed where it is out of check.
    pub fn place_kings(&mut self) -> Option<()> {
        for color in Color::ALL {
            if self.kings[color.index()].is_none() {
                self.place(Role::King.of(color), !self.attacked_by(!color))?;
            }
        }
        Some(())
    }

    /// Puts a piece on a random one of `squares` from which it does not give check.
    pub fn place_quietly(&mut self, piece: Piece, squares: Bitboard) -> Option<Square> {
        let king = self.kings[(!piece.color).index()];
        let checks = king.map_or(Bitboard::EMPTY, |king| self.posts(piece, king));
        self.place(piece, squares & !checks)
    }

    /// Adds up to `count` random pieces, unrelated to the theme, on the squares given.
    pub fn fill(&mut self, count: u32, squares: Bitboard) {
        for _ in 0..count {
            let piece = self.any_piece();
            self.place_quietly(piece, squares);
        }
    }

    fn attacked_by(&self, color: Color) -> Bitboard {
        self.occupied.fold(Bitboard::EMPTY, |attacked, square| match self.setup.piece_at(square) {
            Some(piece) if piece.color == color => {
                attacked | attacks::of(piece, square, self.occupied)
            }
            _ => attacked,
        })
    }
}

/// A uniformly random square of the set.
///
/// This module never draws a random `usize`, so that a seed gives the same positions on hosts of
/// any word size.
pub fn random_square(mut squares: Bitboard, rng: &mut Rng) -> Option<Square> {
    let count = squares.len().max(1) as u32;
    squares.nth(rng.u32(..count) as usize)
}
