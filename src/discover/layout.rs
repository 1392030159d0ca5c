//! A guess at how a program keeps its position: boards, piece lists, and the squares' numbers.

use rustc_hash::FxHashSet;

use super::memory::Variable;
use crate::chess::{Color, Move, Piece, Position, Role, Square, Wing};

/// A square's number is `a1 + file * f + rank * r`, and lies between 0 and 255.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Numbering {
    pub a1: i32,
    pub file: i32,
    pub rank: i32,
}

impl Numbering {
    /// The bits that the low bytes of square numbers use.
    pub fn bits(self) -> u8 {
        Square::all().fold(0, |all, at| all | self.number(at)) as u8
    }

    pub fn number(self, square: Square) -> u32 {
        (self.a1 + self.file * i32::from(square.file()) + self.rank * i32::from(square.rank()))
            as u32
    }

    /// A lookup table from square number to square.
    pub fn squares(self) -> [Option<Square>; 256] {
        let mut squares = [None; 256];
        Square::all().for_each(|square| squares[self.number(square) as usize % 256] = Some(square));
        squares
    }

    /// This numbering with the order of the ranks reversed.
    pub fn flip_rank(self) -> Self {
        Self { a1: self.a1 + 7 * self.rank, rank: -self.rank, ..self }
    }

    /// This numbering and its three mirror images.
    pub fn mirror_images(self) -> [Self; 4] {
        let turned = Self { a1: self.a1 + 7 * self.file, file: -self.file, ..self };
        [self, self.flip_rank(), turned, turned.flip_rank()]
    }
}

/// An array with a cell for each square.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    /// The address of square number 0.
    pub at: u32,
    pub width: u32,
    pub stride: u32,
    /// The piece codes by colour and role, without moved flags.
    pub codes: [[u32; 6]; 2],
    /// The codes of an empty square. Set-up writes the first.
    pub empty: Vec<u32>,
    /// The bits that are set in a piece that has moved, and in one that has not.
    pub moved: u32,
    pub unmoved: u32,
    /// The kinds of piece whose codes carry a moved or unmoved flag.
    pub marked: Vec<Role>,
    /// Other bits that change in a piece's cell, which are ignored.
    pub ignored: u32,
}

impl Board {
    /// The address of the cell for a square number.
    pub fn cell(&self, number: u32) -> u32 {
        self.at.wrapping_add(number * self.stride)
    }

    /// A piece's code, without moved flags.
    pub fn code(&self, piece: Piece) -> u32 {
        self.codes[piece.color.index()][piece.role.index()]
    }

    /// Whether a cell's value can stand for `content`.
    pub fn shows(&self, value: u32, content: Option<Piece>) -> bool {
        let is_same = |code: u32| (code ^ value) & !(self.moved | self.unmoved | self.ignored) == 0;
        content.map_or_else(
            || self.empty.iter().copied().any(is_same),
            |piece| is_same(self.code(piece)),
        )
    }
}

/// One side's piece list: a byte for each piece, which holds its square's number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PieceList {
    pub at: u32,
    pub width: u32,
    pub stride: u32,
    pub color: Color,
    /// The start square of each slot's piece; `None` for a spare slot, which a promotion fills.
    pub homes: Vec<Option<Square>>,
    /// The codes in a captured piece's slot. Set-up writes the first.
    pub absent: Vec<u32>,
    /// The kind of piece that each slot takes; `None` for any.
    pub takes: Vec<Option<Role>>,
    pub board: Option<SlotBoard>,
    pub kinds: Option<Kinds>,
    /// For a list with no gaps: where its length is stored, and the offset that is added to the
    /// length.
    pub count: Option<(Variable, i32)>,
}

/// An array parallel to a piece list, which holds each slot's piece type or marks it captured.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kinds {
    pub at: u32,
    pub stride: u32,
    pub codes: [u32; 6],
    pub absent: Option<u32>,
}

/// A board that maps each square to the piece-list slot of the piece on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotBoard {
    /// The address of square number 0.
    pub at: u32,
    pub stride: u32,
    /// The value for slot 0, and what each further slot adds.
    pub first: u8,
    pub step: i8,
    pub empty: u8,
    /// The bits of a cell that describe the square itself, and do not depend on its piece.
    pub kept: u8,
}

impl SlotBoard {
    /// The address of the cell for a square number.
    pub fn cell(&self, number: u32) -> u32 {
        self.at.wrapping_add(number * self.stride)
    }

    /// The cell value that refers to a slot.
    pub fn value(&self, slot: usize) -> u8 {
        self.first.wrapping_add_signed(self.step.wrapping_mul(slot as i8))
    }
}

impl PieceList {
    /// The data pointer of a slot.
    pub fn cell(&self, slot: usize) -> u32 {
        self.at + slot as u32 * self.stride
    }

    /// The slots that are in use at the start, each with its piece's square.
    pub fn starters(&self) -> impl Iterator<Item = (usize, Square)> {
        self.homes.iter().enumerate().filter_map(|(slot, home)| Some((slot, (*home)?)))
    }

    /// The slot of the rook that castles on a wing.
    pub fn rook_slot(&self, wing: Wing) -> Option<usize> {
        self.homes.iter().position(|&home| home == Some(wing.squares(self.color).rook_from))
    }
}

/// Where a program may keep its position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub numbering: Numbering,
    /// The board of pieces, and then a board of colours if the program keeps them separately.
    pub boards: Vec<Board>,
    pub lists: Vec<PieceList>,
    /// White's first move, if the program played it before it first waited for input.
    pub first_move: Option<Move>,
}

impl Layout {
    /// The position in which the user first moves.
    pub fn start(&self) -> Position {
        self.first_move.map_or_else(Position::start, |mv| Position::start().after(mv))
    }

    /// Whether the layout has a board of pieces or of piece-list slots.
    pub fn has_cells(&self) -> bool {
        !self.boards.is_empty() || self.lists.iter().any(|list| list.board.is_some())
    }

    /// The colour that the user plays.
    pub fn user(&self) -> Color {
        self.start().side()
    }

    /// A variant of this layout that reads the bits set only in kings and rooks as "may castle"
    /// flags. `None` if there are no such bits.
    pub fn with_castling_marks(&self) -> Option<Self> {
        let mut layout = self.clone();
        let board = layout.boards.first_mut().filter(|it| it.moved | it.unmoved == 0)?;
        let codes = |roles: &[Role]| {
            Vec::from_iter(
                board.codes.iter().flat_map(|it| roles.iter().map(|role| it[role.index()])),
            )
        };
        let shared = codes(&[Role::King, Role::Rook]).into_iter().fold(!0, |all, code| all & code);
        let others = codes(&[Role::Pawn, Role::Knight, Role::Bishop, Role::Queen]);
        let marks = others.into_iter().fold(shared, |all, code| all & !code);
        board.unmoved = marks;
        board.marked = vec![Role::Rook, Role::King];
        board.codes = board.codes.map(|it| it.map(|code| code & !marks));
        (marks != 0).then_some(layout)
    }

    /// The cells of the board of slot numbers, if there is one, in the order of the squares.
    fn slot_cells(&self) -> impl Iterator<Item = (SlotBoard, u32)> {
        let board = self.lists.first().and_then(|list| list.board);
        Square::all().filter_map(move |at| Some((board?, board?.cell(self.numbering.number(at)))))
    }

    /// Whether memory shows that the user's first move was made. `load` reads a number, given its
    /// data pointer and width.
    pub fn shows_first_move(&self, mv: Move, load: &dyn Fn(u32, u32) -> u32) -> bool {
        let start = self.start();
        if !start.by_color(start.side()).contains(mv.from) {
            return false;
        }
        let [from, to] = [mv.from, mv.to].map(|square| self.numbering.number(square));
        let Some(board) = self.boards.first() else {
            return self.lists.iter().any(|list| {
                let slot = list.homes.iter().position(|&home| home == Some(mv.from));
                slot.is_some_and(|slot| load(list.cell(slot), 1) == to)
            });
        };
        let is_changed = |square, number| {
            !board.shows(load(board.cell(number), board.width), start.piece_at(square))
        };
        // Allow four changed cells, as the program's reply changes two more.
        let changes = || Square::all().filter(|&at| is_changed(at, self.numbering.number(at)));
        is_changed(mv.from, from) && is_changed(mv.to, to) && changes().count() <= 4
    }

    /// Whether memory shows that the side to move in `before` made exactly these moves, each with a
    /// piece that had not moved. `load` is as for [`Layout::shows_first_move`].
    pub fn shows_moves(
        &self,
        before: &Position,
        moves: &[Move],
        load: &dyn Fn(u32, u32) -> u32,
    ) -> bool {
        let number = |square| self.numbering.number(square);
        let Some(board) = self.boards.first() else {
            return moves.iter().all(|&mv| self.shows_first_move(mv, load));
        };
        let holds =
            |square, content| board.shows(load(board.cell(number(square)), board.width), content);
        let has_left = |square: Square| moves.iter().any(|mv| mv.from == square);
        let mut own = before.by_color(before.side());
        moves.iter().all(|mv| !holds(mv.to, None))
            && own.all(|square| holds(square, before.piece_at(square)) != has_left(square))
    }

    /// The data pointer of each of the layout's cells, with an identifier below 128 for the cell.
    pub fn cells(&self) -> Vec<(u32, u32)> {
        let squares = self.boards.iter().flat_map(|board| {
            Square::all().map(|at| (board.cell(self.numbering.number(at)), at.index() as u32))
        });
        let slots = (64..).step_by(16).zip(&self.lists).flat_map(|(first, list)| {
            list.starters().map(|(slot, _)| list.cell(slot)).zip(first..)
        });
        squares.chain(self.slot_cells().map(|it| it.1).zip(0..)).chain(slots).collect()
    }

    /// The data pointers of every byte of the layout's cells.
    pub fn bytes(&self) -> FxHashSet<u32> {
        let mut bytes: FxHashSet<_> = self.cells().into_iter().map(|(at, _)| at).collect();
        for board in &self.boards {
            let cells = Square::all().map(|square| board.cell(self.numbering.number(square)));
            bytes.extend(cells.flat_map(|at| at..at + board.width));
        }
        for list in &self.lists {
            bytes.extend((0..list.homes.len()).map(|slot| list.cell(slot)));
        }
        bytes
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::super::memory::Ram;
    use super::{Board, Layout, Numbering, Position, Role};

    /// A 0x88 board at address 0, with codes from 1 for White and from 9 for Black.
    pub fn plain_layout() -> Layout {
        let codes = [[1, 2, 3, 4, 5, 6], [9, 10, 11, 12, 13, 14]];
        let (empty, marked) = (vec![0], Role::ALL.to_vec());
        let board = Board {
            at: 0,
            width: 1,
            stride: 1,
            codes,
            empty,
            moved: 0,
            unmoved: 0,
            marked,
            ignored: 0,
        };
        Layout {
            numbering: Numbering { a1: 0, file: 1, rank: 16 },
            boards: vec![board],
            lists: Vec::new(),
            first_move: None,
        }
    }

    /// 512 bytes that hold a position in [`plain_layout`].
    pub fn ram_with(position: &Position) -> Ram {
        let (layout, mut bytes) = (plain_layout(), vec![0; 512]);
        for (square, piece) in position.men() {
            bytes[layout.numbering.number(square) as usize] = layout.boards[0].code(piece) as u8;
        }
        Ram { start: 0, bytes }
    }
}
