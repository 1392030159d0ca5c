//! Learns a board's codes beyond those of the start position, and which bits mark a piece as moved.

use super::super::layout::{Board, Layout};
use super::super::memory::Ram;
use super::games::Sample;
use crate::chess::{Bitboard, Color, Piece, Position, Role, Square};

/// The most bits by which a cell may differ from its piece's code. More would mean another piece.
const MOST_MARKS: u32 = 2;
/// The most codes that an empty square may have.
const MOST_EMPTY_CODES: usize = 4;
/// A bit is a moved flag if it changes in this fraction of the moved pieces of one kind. A bug may
/// omit it for some moves.
const LEAST_MARKED: f64 = 0.6;

/// Treats a layout's moved flags as ignored bits, until games have shown what they mean.
pub fn forget(layout: &mut Layout) {
    for board in &mut layout.boards {
        board.codes = board.codes.map(|codes| codes.map(|code| code ^ board.unmoved));
        board.ignored |= board.moved | board.unmoved;
        (board.moved, board.unmoved) = (0, 0);
    }
}

fn cell(layout: &Layout, board: &Board, square: Square, ram: &Ram) -> u32 {
    ram.get(board.cell(layout.numbering.number(square)), board.width)
}

/// A score for how badly memory fits a position; 0 if it fits exactly.
pub fn misfit(layout: &Layout, position: &Position, ram: &Ram) -> u32 {
    /// The penalty for a cell that is empty when it should not be, or the other way round.
    const WRONG_CELL: u32 = 8;
    let of_cell =
        |board: &Board, square| match (cell(layout, board, square, ram), position.piece_at(square))
        {
            (value, content) if board.shows(value, content) => 0,
            (value, Some(piece)) if !board.shows(value, None) => {
                (value ^ board.code(piece)).count_ones()
            }
            _ => WRONG_CELL,
        };
    let on_boards = layout
        .boards
        .iter()
        .flat_map(|board| Square::all().map(move |square| of_cell(board, square)));
    let unlisted = layout.lists.iter().flat_map(|list| {
        let is_listed = |square| {
            (0..list.takes.len())
                .any(|slot| ram.get(list.cell(slot), 1) == layout.numbering.number(square))
        };
        position.by_color(list.color).map(move |square| u32::from(!is_listed(square)))
    });
    on_boards.sum::<u32>() + if layout.boards.is_empty() { unlisted.sum() } else { 0 }
}

/// Adds to a layout the codes needed to read `position` from memory, and returns whether any were
/// new.
pub fn amend(layout: &mut Layout, position: &Position, ram: &Ram) -> bool {
    let (before, squares) = (layout.clone(), layout.numbering.squares());
    for board in &mut layout.boards {
        for square in Square::all() {
            amend_cell(board, cell(&before, board, square, ram), position.piece_at(square));
        }
    }
    // Without a board, the pieces are read from the lists, where a captured piece has a code of its own.
    for list in layout.lists.iter_mut().filter(|_| before.boards.is_empty()) {
        for slot in 0..list.takes.len() {
            let value = ram.get(list.cell(slot), 1);
            if squares[value as usize].is_none() && !list.absent.contains(&value) {
                list.absent.insert(0, value);
            }
        }
    }
    *layout != before
}

fn amend_cell(board: &mut Board, value: u32, content: Option<Piece>) {
    let pieces =
        Color::ALL.into_iter().flat_map(|color| Role::ALL.map(|role| Some(role.of(color))));
    if pieces.chain([None]).any(|it| board.shows(value, it)) {
        return;
    }
    let Some(piece) = content else {
        if board.empty.len() < MOST_EMPTY_CODES {
            board.empty.push(value);
        }
        return;
    };
    let marks = (value ^ board.code(piece)) & !(board.ignored | board.moved | board.unmoved);
    let codes = Vec::from_iter(board.codes.as_flattened().iter().chain(&board.empty[..1]));
    let is_same = |ignored: u32, a: u32, b: u32| (a ^ b) & !ignored == 0;
    let confuses = |&&a: &&u32| {
        codes
            .iter()
            .any(|&&b| is_same(board.ignored | marks, a, b) && !is_same(board.ignored, a, b))
    };
    if marks.count_ones() <= MOST_MARKS && !codes.iter().any(confuses) {
        board.ignored |= marks;
    }
}

/// The bits of a board's cells that no piece and no empty square has.
fn unused_bits(board: &Board) -> u32 {
    let codes = board.codes.as_flattened().iter().chain(&board.empty);
    let whole_cell = u32::MAX >> (u32::BITS - 8 * board.width);
    codes.fold(whole_cell, |unused, code| unused & !code)
}

/// Finds which of the bits that change in a board's cells say that a piece has moved.
pub fn learn(layout: &mut Layout, samples: &[Sample]) {
    let known = layout.clone();
    for board in &mut layout.boards {
        // A program that keeps flags in its cells may have more than the games showed, such as one
        // for a king in check.
        let seen = board.ignored;
        if seen != 0 {
            board.ignored |= unused_bits(board);
        }
        // For each kind of piece: the bits in which each moved piece's cell differs from its
        // unmoved code.
        let mut changes: [Vec<u32>; 6] = Default::default();
        for Sample { position, line, ram } in samples {
            let reached: Bitboard = line.iter().map(|mv| mv.to).collect();
            for (square, piece) in position.men().filter(|(square, _)| reached.contains(*square)) {
                changes[piece.role.index()]
                    .push(cell(&known, board, square, ram) ^ board.code(piece));
            }
        }
        let share = |role: Role, bit: u32| {
            let all = &changes[role.index()];
            all.iter().filter(|&change| change & bit != 0).count() as f64 / all.len() as f64
        };
        let bits = (0..u32::BITS).map(|bit| 1 << bit).filter(|bit| seen & bit != 0);
        let needers = [Role::King, Role::Rook, Role::Pawn];
        let marking = |role: &Role| {
            bits.clone().find(|&bit| share(*role, bit) >= LEAST_MARKED).map(|bit| (*role, bit))
        };
        let Some((role, bit)) = needers.iter().find_map(marking) else { continue };
        // If kings or rooks never moved in the games, assume that they are flagged like each other.
        let is_marked = |it: &Role| match share(*it, bit) {
            unknown if unknown.is_nan() => {
                *it == Role::King || *it == Role::Rook || role == Role::Pawn
            }
            share => share > 0.0,
        };
        board.marked = Role::ALL.into_iter().filter(is_marked).collect();
        board.ignored &= !bit;
        if board.code(role.of(Color::White)) & bit == 0 {
            board.moved = bit;
            continue;
        }
        board.unmoved = bit;
        for role in board.marked.clone() {
            board.codes.iter_mut().for_each(|codes| codes[role.index()] ^= bit);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::super::layout::tests::{plain_layout, ram_with};
    use super::{Color, Position, Role, Sample, amend, learn, unused_bits};

    /// The layout that a game gives in which the king's and the rooks' cells gain bit 6 when they move.
    #[test]
    fn a_mark_that_only_kings_and_rooks_get_is_learned() {
        let line = Vec::from_iter(
            "e2e4 e7e5 e1e2 g8f6 a2a4 h8g8".split(' ').map(|mv| mv.parse().unwrap()),
        );
        let (mut layout, position) = (plain_layout(), Position::start().after_line(&line));
        let mut ram = ram_with(&position);
        for moved in [0x14, 0x76] {
            ram.bytes[moved] |= 0x40;
        }
        assert!(amend(&mut layout, &position, &ram));
        learn(&mut layout, &[Sample { position, line, ram }]);
        let board = &layout.boards[0];
        assert_eq!(
            (board.moved, board.ignored, &board.marked[..]),
            (0x40, unused_bits(board) & !0x40, &[Role::Rook, Role::King][..])
        );
        assert!(board.shows(
            board.code(Role::King.of(Color::White)) | 0x20,
            Some(Role::King.of(Color::White))
        ));
    }

    #[test]
    fn another_pieces_code_is_no_mark() {
        let (mut layout, mut ram) = (plain_layout(), ram_with(&Position::start()));
        ram.bytes[0x10] = 3;
        assert!(!amend(&mut layout, &Position::start(), &ram));
    }
}
