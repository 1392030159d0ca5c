//! Checked positions, and making moves in them.

use std::fmt;

use super::{Bitboard, Castling, Color, Move, Piece, PositionError, Role, Setup, Square, Wing};
use super::{attacks, fen};

/// A position that can be played on. It reads from a FEN and prints as one.
///
/// It need not be able to arise in a game, since test suites hold nine pawns a side and triple
/// checks. [`PositionError`] lists what is refused.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Position {
    by_color: [Bitboard; 2],
    by_role: [Bitboard; 6],
    kings: [Square; 2],
    side: Color,
    castling: Castling,
    en_passant: Option<Square>,
    halfmove_clock: u16,
    fullmove: u16,
}

impl Position {
    /// The position in which a game starts.
    pub fn start() -> Position {
        fen::START.parse().expect("the start position is valid")
    }

    /// The position in a form that can be edited.
    pub fn setup(&self) -> Setup {
        let mut board = [None; 64];
        for color in Color::ALL {
            for role in Role::ALL {
                for square in self.pieces(color, role) {
                    board[square.index()] = Some(role.of(color));
                }
            }
        }
        let Position { side, castling, en_passant, halfmove_clock, fullmove, .. } = *self;
        Setup { board, side, castling, en_passant, halfmove_clock, fullmove }
    }

    /// The side to move.
    pub const fn side(&self) -> Color {
        self.side
    }

    /// The castling rights.
    pub const fn castling(&self) -> Castling {
        self.castling
    }

    /// The square crossed by a double step just made, whether or not a pawn can capture there.
    pub const fn en_passant(&self) -> Option<Square> {
        self.en_passant
    }

    /// Plies since the last capture or pawn move.
    pub const fn halfmove_clock(&self) -> u16 {
        self.halfmove_clock
    }

    /// The number of the move, which rises after Black has moved.
    pub const fn fullmove(&self) -> u16 {
        self.fullmove
    }

    /// Where a side's king stands, or where a pseudo-legal move captured it.
    pub const fn king(&self, color: Color) -> Square {
        self.kings[color.index()]
    }

    /// Whether a pseudo-legal move has captured a king, which ends the game.
    #[inline]
    pub fn is_king_captured(&self) -> bool {
        let mut kings = self.by_role(Role::King);
        kings.next();
        kings.is_empty()
    }

    /// The squares of all the men.
    #[inline]
    pub fn occupied(&self) -> Bitboard {
        self.by_color[0] | self.by_color[1]
    }

    /// The squares of one side's men.
    pub const fn by_color(&self, color: Color) -> Bitboard {
        self.by_color[color.index()]
    }

    /// The squares of both sides' men of one role.
    pub const fn by_role(&self, role: Role) -> Bitboard {
        self.by_role[role.index()]
    }

    /// The squares of one side's men of one role.
    #[inline]
    pub fn pieces(&self, color: Color, role: Role) -> Bitboard {
        self.by_color(color) & self.by_role(role)
    }

    /// The man on a square.
    #[inline]
    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        let color = Color::ALL.into_iter().find(|&color| self.by_color(color).contains(square))?;
        let role = Role::ALL.into_iter().find(|&role| self.by_role(role).contains(square))?;
        Some(Piece { color, role })
    }

    /// Every man with its square, from a1 to h8.
    pub fn men(&self) -> impl Iterator<Item = (Square, Piece)> {
        self.occupied().filter_map(|square| Some((square, self.piece_at(square)?)))
    }

    /// The men of one side that attack a square, pinned ones included.
    pub fn attackers(&self, square: Square, by: Color) -> Bitboard {
        let queens = self.by_role(Role::Queen);
        let attackers = attacks::pawn(!by, square) & self.by_role(Role::Pawn)
            | attacks::knight(square) & self.by_role(Role::Knight)
            | attacks::bishop(square, self.occupied()) & (self.by_role(Role::Bishop) | queens)
            | attacks::rook(square, self.occupied()) & (self.by_role(Role::Rook) | queens)
            | attacks::king(square) & self.by_role(Role::King);
        attackers & self.by_color(by)
    }

    /// The men that check the side to move.
    pub fn checkers(&self) -> Bitboard {
        self.attackers(self.king(self.side), !self.side)
    }

    /// Whether the side to move is in check.
    pub fn in_check(&self) -> bool {
        !self.checkers().is_empty()
    }

    /// Whether the side to move attacks the other king, as it does after an illegal move.
    pub fn can_capture_king(&self) -> bool {
        !self.attackers(self.king(!self.side), self.side).is_empty()
    }

    /// The wing on which a move castles, if it does.
    #[inline]
    pub fn castling_wing(&self, mv: Move) -> Option<Wing> {
        if mv.from != self.king(self.side) {
            return None;
        }
        Wing::ALL.into_iter().find(|wing| wing.squares(self.side).king_move() == mv)
    }

    /// Whether a move captures en passant.
    #[inline]
    pub fn is_en_passant(&self, mv: Move) -> bool {
        self.en_passant == Some(mv.to)
            && (attacks::pawn(!self.side, mv.to) & self.by_role(Role::Pawn)).contains(mv.from)
    }

    /// The man that a move captures, en passant or not.
    pub fn captured(&self, mv: Move) -> Option<Piece> {
        if self.is_en_passant(mv) { Some(Role::Pawn.of(!self.side)) } else { self.piece_at(mv.to) }
    }

    /// The position after a legal or pseudo-legal move.
    ///
    /// The move is not checked. The result may have a king in check or captured, or a pawn on the
    /// last rank if the move names no promotion. For a move that is not even pseudo-legal the
    /// result is meaningless, but there is no panic.
    #[must_use]
    pub fn after(&self, mv: Move) -> Position {
        let mut next = *self;
        next.side = !self.side;
        next.castling = self.castling.after_touching(mv.from).after_touching(mv.to);
        next.en_passant = None;
        next.halfmove_clock = self.halfmove_clock.saturating_add(1);
        next.fullmove = self.fullmove.saturating_add((self.side == Color::Black).into());

        let Some(Piece { color, role }) = next.take(mv.from) else { return next };
        if next.take(mv.to).is_some() || role == Role::Pawn {
            next.halfmove_clock = 0;
        }
        next.put(mv.to, mv.promotion.unwrap_or(role).of(color));

        if self.is_en_passant(mv) {
            next.take(mv.to.on_rank_of(mv.from));
        } else if role == Role::Pawn && mv.from.rank().abs_diff(mv.to.rank()) == 2 {
            next.en_passant = mv.from.offset(0, color.forward());
        } else if let Some(wing) = self.castling_wing(mv) {
            let squares = wing.squares(color);
            if let Some(rook) = next.take(squares.rook_from) {
                next.take(squares.rook_to);
                next.put(squares.rook_to, rook);
            }
        }
        next
    }

    #[inline]
    fn take(&mut self, square: Square) -> Option<Piece> {
        let piece = self.piece_at(square)?;
        self.by_color[piece.color.index()] &= !Bitboard::of(square);
        self.by_role[piece.role.index()] &= !Bitboard::of(square);
        Some(piece)
    }

    /// Puts a man on an empty square.
    #[inline]
    fn put(&mut self, square: Square, piece: Piece) {
        self.by_color[piece.color.index()] |= Bitboard::of(square);
        self.by_role[piece.role.index()] |= Bitboard::of(square);
        if piece.role == Role::King {
            self.kings[piece.color.index()] = square;
        }
    }

    fn validate(&self) -> Result<(), PositionError> {
        for color in Color::ALL {
            match self.pieces(color, Role::King).len() {
                0 => return Err(PositionError::NoKing(color)),
                1 => {}
                _ => return Err(PositionError::ManyKings(color)),
            }
        }
        if let Some(square) = (self.by_role(Role::Pawn) & Bitboard::BACK_RANKS).first() {
            return Err(PositionError::PawnOnBackRank(square));
        }
        if self.can_capture_king() {
            return Err(PositionError::OppositeCheck(!self.side));
        }
        for (color, wing) in self.castling.iter() {
            let home = wing.squares(color);
            if self.king(color) != home.king_from
                || !self.pieces(color, Role::Rook).contains(home.rook_from)
            {
                return Err(PositionError::CastlingWithoutMen(color, wing));
            }
        }
        self.en_passant.map_or(Ok(()), |target| self.validate_en_passant(target))
    }

    fn validate_en_passant(&self, target: Square) -> Result<(), PositionError> {
        let mover = !self.side;
        let step = (target.offset(0, -mover.forward()), target.offset(0, mover.forward()));
        let (2, (Some(from), Some(to))) = (mover.relative_rank(target.rank()), step) else {
            return Err(PositionError::EnPassantRank(target, self.side));
        };
        if !self.pieces(mover, Role::Pawn).contains(to) {
            return Err(PositionError::EnPassantWithoutPawn(target, mover));
        }
        match (Bitboard::of(from).with(target) & self.occupied()).first() {
            Some(blocked) => Err(PositionError::EnPassantBlocked(target, blocked)),
            None => Ok(()),
        }
    }
}

impl TryFrom<Setup> for Position {
    type Error = PositionError;

    fn try_from(setup: Setup) -> Result<Position, PositionError> {
        let mut position = Position {
            by_color: [Bitboard::EMPTY; 2],
            by_role: [Bitboard::EMPTY; 6],
            kings: [Square::E1, Square::E8],
            side: setup.side,
            castling: setup.castling,
            en_passant: setup.en_passant,
            halfmove_clock: setup.halfmove_clock,
            fullmove: setup.fullmove,
        };
        for (square, piece) in Square::all().zip(setup.board) {
            if let Some(piece) = piece {
                position.put(square, piece);
            }
        }
        position.validate()?;
        Ok(position)
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Position({self})")
    }
}
