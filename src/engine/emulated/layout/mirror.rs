//! The boards as they were last read back.

use super::board::{Board, CONTENTS, Candidates};
use super::garbage;
use crate::chess::{Bitboard, Castling, Color, Piece, Role, Square, Wing};
use crate::engine::emulated::script::Guest;
use crate::engine::{EngineError, Readout};

/// Bytes are compared so many at a time, which gives one word with a bit for each.
const BLOCK: usize = u64::BITS as usize;

/// A copy of the boards' bytes, with the men that they decode to.
pub struct Mirror {
    copies: Vec<Vec<u8>>,
    men: [Option<Piece>; 64],
    /// The men that are marked as unmoved, if any board marks them.
    unmoved: Option<Bitboard>,
    /// The side to move for which `men` was decoded; `None` while it is not to be trusted.
    side: Option<Color>,
}

impl Mirror {
    /// A mirror of these boards that has seen nothing yet.
    pub fn new(boards: &[Board]) -> Self {
        Self {
            copies: boards.iter().map(|board| vec![0; board.extent().len()]).collect(),
            men: [None; 64],
            unmoved: boards.iter().any(Board::has_marks).then_some(Bitboard::EMPTY),
            side: None,
        }
    }

    /// Catches up with the guest's memory.
    pub(super) fn refresh(
        &mut self,
        boards: &[Board],
        guest: &mut Guest<'_>,
    ) -> Result<(), EngineError> {
        let side = guest.position.side();
        let turns = || boards.iter().any(|board| board.turns_with_the_side);
        let is_stale = self.side.take().is_none_or(|before| before != side && turns());
        let mut changed = if is_stale { Bitboard::ALL } else { Bitboard::EMPTY };
        for (board, copy) in boards.iter().zip(&mut self.copies) {
            let bytes = guest.view(board.extent().start, copy.len())?;
            changed |= differences(copy, bytes, board.owners(side));
            copy.copy_from_slice(bytes);
        }
        for square in changed {
            self.decode(boards, side, square)?;
        }
        self.side = Some(side);
        Ok(())
    }

    #[inline]
    fn decode(&mut self, boards: &[Board], side: Color, square: Square) -> Result<(), EngineError> {
        let mut candidates = Candidates::MAX;
        for (board, copy) in boards.iter().zip(&self.copies) {
            let cell = board.cell(side, square, copy);
            candidates &= board.candidates(side, cell);
            if let Some(unmoved) = self.unmoved.as_mut().filter(|_| board.has_marks()) {
                *unmoved = if board.is_unmoved(cell) {
                    unmoved.with(square)
                } else {
                    unmoved.without(square)
                };
            }
        }
        let content = CONTENTS.get(candidates.trailing_zeros() as usize);
        self.men[square.index()] = *content.ok_or_else(|| self.no_piece(boards, side, square))?;
        Ok(())
    }

    #[cold]
    fn no_piece(&self, boards: &[Board], side: Color, square: Square) -> EngineError {
        let cells =
            boards.iter().zip(&self.copies).map(|(board, copy)| board.cell(side, square, copy));
        let cells: Vec<_> = cells.map(|cell| format!("{cell:#04X}")).collect();
        garbage(format!("leaves {} on {square}, which is no piece", cells.join(" and ")))
    }

    /// The men, and the castling rights that their marks give.
    #[inline]
    pub(super) fn readout(&self) -> Readout {
        let castling = self.unmoved.map(|unmoved| {
            let is_ready = |square: Square, piece| {
                unmoved.contains(square) && self.men[square.index()] == Some(piece)
            };
            let stands = |&(color, wing): &(Color, Wing)| {
                let squares = wing.squares(color);
                is_ready(squares.king_from, Role::King.of(color))
                    && is_ready(squares.rook_from, Role::Rook.of(color))
            };
            Castling::ALL.iter().filter(stands).collect()
        });
        Readout { castling, ..Readout::new(self.men) }
    }
}

/// The squares that own the bytes in which `old` and `new` differ. A board has a [`BLOCK`] of bytes
/// or more, so the last block can overlap the one before it.
#[inline]
fn differences(old: &[u8], new: &[u8], owners: &[Bitboard]) -> Bitboard {
    let mut changed = Bitboard::EMPTY;
    for index in 0..old.len().div_ceil(BLOCK) {
        let start = (index * BLOCK).min(old.len() - BLOCK);
        let (Some(old), Some(new)) = (old[start..].first_chunk(), new[start..].first_chunk())
        else {
            break;
        };
        let mut bits = unequal_bytes(old, new);
        while bits != 0 {
            changed |= owners[start + bits.trailing_zeros() as usize];
            bits &= bits - 1;
        }
    }
    changed
}

/// A bit for each byte that differs. Where a move lands cannot be predicted, so there is no branch.
#[inline]
fn unequal_bytes(a: &[u8; BLOCK], b: &[u8; BLOCK]) -> u64 {
    /// Multiplying by this brings the lowest bit of each byte into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let flags: [u8; BLOCK] = std::array::from_fn(|index| u8::from(a[index] != b[index]));
    let gather = |&eight: &[u8; 8]| u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gather(eight))
}
