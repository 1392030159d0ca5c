//! An editable test case, in which pieces can be removed, replaced and moved.

use super::test_case::TestCase;
use crate::chess::{
    Bitboard, Castling, Color, Move, Position, Role, Rules, Setup, Square, attacks,
};
use crate::finding::{Case, Class};

/// The squares for a king that plays no part in a failure: the corners first, then the edges, then
/// anywhere.
fn idle_squares() -> impl Iterator<Item = Square> {
    use Square::{A1, A4, A8, D1, E8, H1, H5, H8};
    [A1, H8, H1, A8, D1, E8, A4, H5].into_iter().chain(Square::all())
}

/// A test case whose position need not be valid. A missing king is "idle": it plays no part, and is
/// later put somewhere out of the way.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub setup: Setup,
    pub path: Vec<Move>,
    pub depth: u32,
    pub class: Class,
    pub mv: Option<Move>,
    pub allows_unsound: bool,
}

impl From<&TestCase> for Candidate {
    fn from(TestCase { case, class, mv, allows_unsound }: &TestCase) -> Self {
        let Case { root, path, depth } = case.clone();
        Self {
            setup: root.setup(),
            path,
            depth,
            class: class.clone(),
            mv: *mv,
            allows_unsound: *allows_unsound,
        }
    }
}

impl Candidate {
    /// The candidate that looks for a failure of `class`, with any move, in the list of `setup`.
    pub fn at(setup: Setup, class: Class) -> Self {
        Self { setup, path: Vec::new(), depth: 1, class, mv: None, allows_unsound: false }
    }

    /// The squares that have pieces on them.
    pub fn occupied(&self) -> Bitboard {
        Square::all().filter(|&square| self.setup.piece_at(square).is_some()).collect()
    }

    /// The squares that the path and the move start from, cross or end on.
    pub fn travelled(&self) -> Bitboard {
        let way = |mv: &Move| attacks::between(mv.from, mv.to).with(mv.from).with(mv.to);
        self.path.iter().chain(&self.mv).map(way).fold(Bitboard::EMPTY, |all, way| all | way)
    }

    /// A copy without the pieces on `squares`, and without the rights that depend on them.
    pub fn without(&self, squares: Bitboard) -> Self {
        let mut candidate = self.clone();
        let setup = &mut candidate.setup;
        for square in squares {
            setup.board[square.index()] = None;
            setup.castling = setup.castling.after_touching(square);
        }
        let pawn = |target: Square| target.offset(0, -setup.side.forward());
        setup.en_passant =
            setup.en_passant.filter(|&at| pawn(at).is_some_and(|at| !squares.contains(at)));
        candidate
    }

    /// A copy in which the piece on `square` has another role.
    pub fn with_role(&self, square: Square, role: Role) -> Self {
        let mut candidate = self.without(Bitboard::of(square));
        candidate.setup.board[square.index()] =
            self.setup.piece_at(square).map(|piece| role.of(piece.color));
        candidate
    }

    /// A copy in which the piece on `from` stands on `to`, if that square is empty.
    pub fn with_piece_moved(&self, from: Square, to: Square) -> Option<Self> {
        let mut candidate = self.without(Bitboard::of(from));
        candidate.setup.board[to.index()] = self.setup.piece_at(from);
        self.setup.piece_at(to).is_none().then_some(candidate)
    }

    /// If the move is a king's step: the candidates in which the king reaches that target from each
    /// other neighbouring square.
    pub fn other_steps(&self) -> Vec<Self> {
        let is_step = |mv: &Move| {
            let is_king =
                self.setup.piece_at(mv.from).is_some_and(|piece| piece.role == Role::King);
            is_king && self.path.is_empty() && attacks::king(mv.from).contains(mv.to)
        };
        let Some(mv) = self.mv.filter(is_step) else { return Vec::new() };
        let step = |from| {
            Some(Self { mv: Some(Move { from, ..mv }), ..self.with_piece_moved(mv.from, from)? })
        };
        attacks::king(mv.to).filter_map(step).collect()
    }

    /// If the path starts with a quiet move of a knight or slider: the candidates that start
    /// with that piece's shortest moves from each square of its file and rank.
    pub fn other_first_moves(&self) -> Vec<Self> {
        let Some(&first) = self.path.first() else { return Vec::new() };
        let piece = self.setup.piece_at(first.from).filter(|piece| {
            !matches!(piece.role, Role::Pawn | Role::King)
                && self.setup.piece_at(first.to).is_none()
        });
        let is_in_line =
            |at: &Square| at.file() == first.from.file() || at.rank() == first.from.rank();
        let moves = Square::all().filter(is_in_line).flat_map(|from| {
            let reach = piece.map_or(Bitboard::EMPTY, |it| attacks::of(it, from, Bitboard::ALL));
            (reach & !self.occupied()).map(move |to| Move::new(from, to))
        });
        let starting_with = |mv: Move| {
            let is_there = mv.from == first.from;
            let mut other =
                if is_there { self.clone() } else { self.with_piece_moved(first.from, mv.from)? };
            other.path[0] = mv;
            Some(other)
        };
        moves.filter_map(starting_with).collect()
    }

    /// A copy with `map` applied to every square; `None` if one falls off the board.
    pub fn mapped(&self, map: impl Fn(Square) -> Option<Square>) -> Option<Self> {
        let map_move = |mv: &Move| Some(Move { from: map(mv.from)?, to: map(mv.to)?, ..*mv });
        let mut candidate = self.clone();
        candidate.setup.board = [None; 64];
        for square in self.occupied() {
            candidate.setup.board[map(square)?.index()] = self.setup.piece_at(square);
        }
        if let Some(target) = self.setup.en_passant {
            candidate.setup.en_passant = Some(map(target)?);
        }
        if let Some(mv) = &self.mv {
            candidate.mv = Some(map_move(mv)?);
        }
        candidate.path = self.path.iter().map(map_move).collect::<Option<_>>()?;
        Some(candidate)
    }

    /// This candidate with every piece's colour swapped and its square kept.
    pub fn recoloured(mut self) -> Self {
        let setup = &mut self.setup;
        setup.board.iter_mut().flatten().for_each(|piece| piece.color = !piece.color);
        setup.side = !setup.side;
        setup.castling =
            setup.castling.iter().map(|(color, wing)| (!color, wing)).collect::<Castling>();
        self
    }

    /// The first of [`Candidate::test_cases`].
    pub fn test_case(&self, rules: Rules) -> Option<TestCase> {
        self.test_cases(rules).next()
    }

    /// The valid test cases for this candidate, one for each placement of its idle kings.
    pub fn test_cases(&self, rules: Rules) -> impl Iterator<Item = TestCase> {
        let is_absent = |color: &Color| !self.setup.board.contains(&Some(Role::King.of(*color)));
        let absent: Vec<Color> = Color::ALL.into_iter().filter(is_absent).collect();
        // Try only a few squares for an idle king: if none gives a valid case, the king is not the
        // cause.
        let attempts = if absent.is_empty() { 1 } else { 6 };
        (0..attempts).filter_map(move |attempt| {
            let mut setup = self.setup;
            for &color in &absent {
                let square = self.quiet_squares(&setup, color).nth(attempt)?;
                setup.board[square.index()] = Some(Role::King.of(color));
            }
            let case = Case {
                root: Position::try_from(setup).ok()?,
                path: self.path.clone(),
                depth: self.depth,
            };
            Some(TestCase {
                case,
                class: self.class.clone(),
                mv: self.mv,
                allows_unsound: self.allows_unsound,
            })
            .filter(|test| test.is_fair(rules))
        })
    }

    /// Empty squares that no enemy piece attacks, away from the action.
    fn quiet_squares(&self, setup: &Setup, color: Color) -> impl Iterator<Item = Square> + use<> {
        let pieces = || Square::all().filter_map(|square| Some((square, setup.piece_at(square)?)));
        let occupied: Bitboard = pieces().map(|(square, _)| square).collect();
        let action = self.travelled().chain(setup.en_passant).chain(occupied);
        let near = action.map(|square| attacks::king(square).with(square));
        let attacked = pieces()
            .filter(|(_, piece)| piece.color != color)
            .map(|(at, piece)| attacks::of(piece, at, occupied));
        let mut taken = near.chain(attacked).fold(Bitboard::EMPTY, |all, squares| all | squares);
        idle_squares().filter(move |&square| {
            let is_free = !taken.contains(square);
            taken = taken.with(square);
            is_free
        })
    }
}
