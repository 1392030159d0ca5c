//! The boards as they were last read back.

use super::board::{Board, CONTENTS, Candidates};
use super::garbage;
use crate::chess::{Bitboard, Castling, Color, Piece, Role, Square, Wing};
use crate::engine::emulated::script::Guest;
use crate::engine::{EngineError, Readout};

/// Bytes are compared so many at a time.
const CHUNK: usize = size_of::<u64>();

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
            update(copy, bytes, |offset| {
                changed |= board.owner(side, offset).map_or(Bitboard::EMPTY, Bitboard::of);
            });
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

/// Makes `copy` equal to `bytes`, and tells the offset of each byte that differed. A board has
/// 64 bytes or more, so the last chunk can overlap the one before it.
#[inline]
fn update(copy: &mut [u8], bytes: &[u8], mut changed: impl FnMut(usize)) {
    let mut compare = |start: usize, old: &mut [u8; CHUNK], new: &[u8; CHUNK]| {
        let mut difference = u64::from_le_bytes(*old) ^ u64::from_le_bytes(*new);
        *old = *new;
        while difference != 0 {
            let byte = difference.trailing_zeros() / u8::BITS;
            changed(start + byte as usize);
            difference &= !(0xFF << (byte * u8::BITS));
        }
    };
    for (index, (old, new)) in
        copy.as_chunks_mut().0.iter_mut().zip(bytes.as_chunks().0).enumerate()
    {
        compare(index * CHUNK, old, new);
    }
    if let (Some(old), Some(new)) = (copy.last_chunk_mut(), bytes.last_chunk()) {
        compare(bytes.len() - CHUNK, old, new);
    }
}
