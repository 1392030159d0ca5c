//! Checked positions, and making moves in them.

use std::fmt;
use std::hint::select_unpredictable;
use std::sync::LazyLock;

use super::{
    Bitboard, Castling, Color, Move, Piece, PositionError, Role, Setup, Square, Wing, attacks, fen,
};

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
        static START: LazyLock<Position> =
            LazyLock::new(|| fen::START.parse().expect("the start position is valid"));
        *START
    }

    /// The position in a form that can be edited.
    pub fn setup(&self) -> Setup {
        let mut board = [None; 64];
        for (square, piece) in self.men() {
            board[square.index()] = Some(piece);
        }
        let Position { side, castling, en_passant, halfmove_clock, fullmove, .. } = *self;
        Setup { board, side, castling, en_passant, halfmove_clock, fullmove }
    }

    /// The side to move.
    #[inline]
    pub const fn side(&self) -> Color {
        self.side
    }

    /// The castling rights.
    #[inline]
    pub const fn castling(&self) -> Castling {
        self.castling
    }

    /// The square crossed by a double step just made, whether or not a pawn can capture there.
    #[inline]
    pub const fn en_passant(&self) -> Option<Square> {
        self.en_passant
    }

    /// Plies since the last capture or pawn move.
    #[inline]
    pub const fn halfmove_clock(&self) -> u16 {
        self.halfmove_clock
    }

    /// Whether the halfmove clock has reached the limit of the fifty-move rule.
    #[inline]
    pub(crate) const fn has_had_fifty_moves(&self) -> bool {
        self.halfmove_clock >= 100
    }

    /// The number of the move, which rises after Black has moved.
    #[inline]
    pub const fn fullmove(&self) -> u16 {
        self.fullmove
    }

    /// Where a side's king stands, or where a pseudo-legal move captured it.
    #[inline]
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

    /// The squares of all the pieces.
    #[inline]
    pub fn occupied(&self) -> Bitboard {
        self.by_color[0] | self.by_color[1]
    }

    /// The squares of one side's pieces.
    #[inline]
    pub const fn by_color(&self, color: Color) -> Bitboard {
        self.by_color[color.index()]
    }

    /// The squares of both sides' pieces of one role.
    #[inline]
    pub const fn by_role(&self, role: Role) -> Bitboard {
        self.by_role[role.index()]
    }

    /// The squares of one side's pieces of one role.
    #[inline]
    pub fn pieces(&self, color: Color, role: Role) -> Bitboard {
        self.by_color(color) & self.by_role(role)
    }

    /// The piece on a square.
    #[inline]
    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        self.occupied().contains(square).then_some(self.piece_on(square))
    }

    /// The piece on a square that has one.
    #[inline]
    fn piece_on(&self, square: Square) -> Piece {
        let color = Color::ALL[usize::from(self.by_color(Color::Black).contains(square))];
        Role::ALL[self.role_number(square).min(Role::King.index())].of(color)
    }

    /// What a square holds, as a number: White's six roles, Black's six, then 12 for nothing.
    #[inline]
    pub(crate) fn content(&self, square: Square) -> usize {
        let bit = |squares: Bitboard| usize::from(squares.contains(square));
        self.role_number(square) + 6 * (bit(!self.by_color(Color::White)) + bit(!self.occupied()))
    }

    /// The index of the role on a square, or 0 if it is empty. It is assembled from three bits, to
    /// avoid an unpredictable branch.
    #[inline]
    fn role_number(&self, square: Square) -> usize {
        let [_pawns, knights, bishops, rooks, queens, kings] = self.by_role;
        let bit = |squares: Bitboard| usize::from(squares.contains(square));
        bit(knights | rooks | kings) | bit(bishops | rooks) << 1 | bit(queens | kings) << 2
    }

    /// The squares whose contents differ from those in `other`.
    #[inline]
    pub(crate) fn squares_unlike(&self, other: &Position) -> Bitboard {
        let unlike = |all, (ours, theirs): (&Bitboard, &Bitboard)| all | (*ours ^ *theirs);
        let colors = self.by_color.iter().zip(&other.by_color).fold(Bitboard::EMPTY, unlike);
        self.by_role.iter().zip(&other.by_role).fold(colors, unlike)
    }

    /// Every piece with its square, from a1 to h8.
    #[inline]
    pub fn men(&self) -> impl Iterator<Item = (Square, Piece)> {
        self.occupied().map(|square| (square, self.piece_on(square)))
    }

    /// The pieces of one side that attack a square, pinned ones included.
    pub fn attackers(&self, square: Square, by: Color) -> Bitboard {
        let queens = self.by_role(Role::Queen);
        let attackers = attacks::pawn(!by, square) & self.by_role(Role::Pawn)
            | attacks::knight(square) & self.by_role(Role::Knight)
            | attacks::bishop(square, self.occupied()) & (self.by_role(Role::Bishop) | queens)
            | attacks::rook(square, self.occupied()) & (self.by_role(Role::Rook) | queens)
            | attacks::king(square) & self.by_role(Role::King);
        attackers & self.by_color(by)
    }

    /// The pieces that check the side to move.
    #[inline]
    pub fn checkers(&self) -> Bitboard {
        self.attackers(self.king(self.side), !self.side)
    }

    /// Whether the side to move is in check.
    #[inline]
    pub fn in_check(&self) -> bool {
        !self.checkers().is_empty()
    }

    /// Whether the side to move attacks the other king, as it does after an illegal move.
    #[inline]
    pub fn can_capture_king(&self) -> bool {
        !self.attackers(self.king(!self.side), self.side).is_empty()
    }

    /// Whether the king of the side to move and its rook on `wing` stand where castling starts.
    pub(crate) fn has_castlers_at_home(&self, wing: Wing) -> bool {
        let side = self.side;
        let squares = wing.squares(side);
        self.king(side) == squares.king_from
            && self.pieces(side, Role::Rook).contains(squares.rook_from)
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

    /// The piece that a move captures, en passant or not.
    #[inline]
    pub fn captured(&self, mv: Move) -> Option<Piece> {
        if self.is_en_passant(mv) { Some(Role::Pawn.of(!self.side)) } else { self.piece_at(mv.to) }
    }

    /// The position after a legal or pseudo-legal move.
    ///
    /// The move is not checked. The result may have a king in check or captured, or a pawn on the
    /// last rank if the move names no promotion. For a move that is not even pseudo-legal the
    /// result is meaningless, but there is no panic.
    #[must_use]
    #[inline]
    pub fn after(&self, mv: Move) -> Position {
        let mut next = *self;
        next.play(mv);
        next
    }

    /// The position [`after`](Self::after) each move of a line, which may have null moves.
    #[must_use]
    #[inline]
    pub(crate) fn after_line(&self, line: &[Move]) -> Position {
        line.iter().fold(*self, |position, &mv| position.after_or_pass(mv))
    }

    /// The same game with the colours exchanged and the ranks reversed.
    #[must_use]
    pub(crate) fn with_colors_swapped(&self) -> Position {
        self.setup().swap_colors().try_into().expect("the rules are the same for both sides")
    }

    /// This position, with the colours exchanged if `side` is not to move in it.
    #[must_use]
    pub(crate) fn with_side(&self, side: Color) -> Position {
        if self.side == side { *self } else { self.with_colors_swapped() }
    }

    /// The position after a move of a search, which may be [`Move::NULL`].
    #[must_use]
    pub(crate) fn after_or_pass(&self, mv: Move) -> Position {
        if mv == Move::NULL {
            Position { side: !self.side, en_passant: None, ..*self }
        } else {
            self.after(mv)
        }
    }

    /// Makes a move in place. See [`after`](Self::after).
    pub(crate) fn play(&mut self, mv: Move) {
        let mover = self.piece_at(mv.from);
        let is_en_passant = self.is_en_passant(mv);
        // Use `&` and not `&&` in these tests: it compiles to one rarely taken branch instead of
        // two.
        let is_wide =
            (mv.from == self.king(self.side)) & (mv.from.file().abs_diff(mv.to.file()) == 2);
        let wing = if is_wide { self.castling_wing(mv) } else { None };
        self.fullmove = self.fullmove.saturating_add((self.side == Color::Black).into());
        self.side = !self.side;
        self.castling = self.castling.after_touching(mv.from).after_touching(mv.to);
        self.en_passant = None;
        self.halfmove_clock = self.halfmove_clock.saturating_add(1);

        let Some(Piece { color, role }) = mover else { return };
        let is_irreversible = self.occupied().contains(mv.to) | (role == Role::Pawn);
        self.halfmove_clock = select_unpredictable(is_irreversible, 0, self.halfmove_clock);
        self.replace(Bitboard::of(mv.from), mv.to, mv.promotion.unwrap_or(role).of(color));

        if is_en_passant {
            self.clear(Bitboard::of(mv.to.on_rank_of(mv.from)));
        } else if (role == Role::Pawn) & (mv.from.rank().abs_diff(mv.to.rank()) == 2) {
            self.en_passant = mv.from.offset(0, color.forward());
        } else if let Some(squares) = wing.map(|wing| wing.squares(color))
            && let Some(rook) = self.piece_at(squares.rook_from)
        {
            self.replace(Bitboard::of(squares.rook_from), squares.rook_to, rook);
        }
    }

    #[inline]
    fn clear(&mut self, squares: Bitboard) {
        self.by_color.iter_mut().for_each(|pieces| *pieces &= !squares);
        self.by_role.iter_mut().for_each(|pieces| *pieces &= !squares);
    }

    /// Empties the squares in `vacated`, and puts `piece` on `square` in place of whatever stood
    /// there.
    #[inline]
    fn replace(&mut self, vacated: Bitboard, square: Square, piece: Piece) {
        self.clear(vacated.with(square));
        self.put(square, piece);
    }

    /// Puts a piece on an empty square.
    #[inline]
    fn put(&mut self, square: Square, piece: Piece) {
        self.by_color[piece.color.index()] |= Bitboard::of(square);
        self.by_role[piece.role.index()] |= Bitboard::of(square);
        let king = &mut self.kings[piece.color.index()];
        *king = select_unpredictable(piece.role == Role::King, square, *king);
    }

    /// Whether this position would be accepted as a FEN. A pseudo-legal move can lead to an invalid
    /// position.
    #[inline]
    pub(crate) fn is_valid(&self) -> bool {
        self.validate().is_ok()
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
        let from = target.offset(0, -mover.forward());
        let to = target.offset(0, mover.forward());
        let (2, Some(from), Some(to)) = (mover.relative_rank(target.rank()), from, to) else {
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
        // Collect the occupied squares first, to avoid an unpredictable branch on each square.
        let occupied = setup
            .board
            .iter()
            .rev()
            .fold(0, |pieces, piece| pieces << 1 | u64::from(piece.is_some()));
        for square in Bitboard(occupied) {
            if let Some(piece) = setup.piece_at(square) {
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
