//! Perft for standard chess, built for speed. Tests hold it equal to the plain generator.
//!
//! [`generate`] finds legal moves as whole sets of target squares, from pins and checks, and hands
//! them to a visitor. On the last ply the visitor only counts the bits; above it, it makes each
//! move on a copy of the [`PerftBoard`]. The code is compiled once for each [`SideToMove`] and each
//! way of finding slider attacks, which is chosen at run time. There is no hash table.

mod board;
mod generate;
#[cfg(target_arch = "x86_64")]
mod pext;
mod visit;

use self::board::{Black, PerftBoard, SideToMove, White};
use crate::chess::{Bitboard, Color, Position, Square, attacks};

/// The perft of a position in which both kings stand and the side not to move is not in check.
pub fn count(position: &Position, depth: u32) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if let Some(host) = pext::Pext::detect() {
        return count_on(host, position, depth);
    }
    count_on(Portable, position, depth)
}

fn count_on(host: impl Host, position: &Position, depth: u32) -> u64 {
    let board = &PerftBoard::of(position);
    match (depth, position.side()) {
        (0, _) => 1,
        (_, Color::White) => host.paths::<White>(board, depth),
        (_, Color::Black) => host.paths::<Black>(board, depth),
    }
}

/// The operations that are implemented separately for each host processor.
///
/// The two tree walks are methods so that an implementation can compile them, and all that is
/// inlined into them, for its instruction set.
trait Host: Copy {
    /// What a rook attacks, blockers included.
    fn rook(self, from: Square, occupied: Bitboard) -> Bitboard;
    /// What a bishop attacks, blockers included.
    fn bishop(self, from: Square, occupied: Bitboard) -> Bitboard;
    /// The squares strictly between two that share a line.
    fn between(self, from: Square, to: Square) -> Bitboard;
    /// Calls [`visit::leaves`].
    fn leaves<S: SideToMove>(self, board: &PerftBoard) -> u64;
    /// Calls [`visit::branches`].
    fn branches<S: SideToMove>(self, board: &PerftBoard, depth: u32) -> u64;

    /// Perft to a depth of at least 1.
    #[inline(always)]
    fn paths<S: SideToMove>(self, board: &PerftBoard, depth: u32) -> u64 {
        if depth == 1 { self.leaves::<S>(board) } else { self.branches::<S>(board, depth) }
    }
}

/// The implementation that runs on any host processor.
#[derive(Clone, Copy)]
struct Portable;

impl Host for Portable {
    #[inline(always)]
    fn rook(self, from: Square, occupied: Bitboard) -> Bitboard {
        attacks::rook(from, occupied)
    }

    #[inline(always)]
    fn bishop(self, from: Square, occupied: Bitboard) -> Bitboard {
        attacks::bishop(from, occupied)
    }

    #[inline(always)]
    fn between(self, from: Square, to: Square) -> Bitboard {
        attacks::between(from, to)
    }

    #[inline(never)]
    fn leaves<S: SideToMove>(self, board: &PerftBoard) -> u64 {
        visit::leaves::<S, _>(self, board)
    }

    #[inline(never)]
    fn branches<S: SideToMove>(self, board: &PerftBoard, depth: u32) -> u64 {
        visit::branches::<S, _>(self, board, depth)
    }
}

#[cfg(test)]
mod tests {
    use super::{Portable, count, count_on};
    use crate::chess::{Position, Role, Rules};
    use crate::positions::{generated, suite};
    use crate::reference::perft::plain_perft;

    fn assert_all_ways_agree(position: &Position, depth: u32) {
        let plain = plain_perft(position, Rules::STANDARD, depth);
        assert_eq!(count(position, depth), plain, "{position}");
        assert_eq!(count_on(Portable, position, depth), plain, "{position}");
    }

    #[test]
    fn the_fast_count_equals_the_plain_one() {
        for position in suite() {
            (0..=3).for_each(|depth| assert_all_ways_agree(position, depth));
        }
        for index in 0..6000 {
            assert_all_ways_agree(&generated(6, index), if index < 300 { 3 } else { 2 });
        }
    }

    #[test]
    fn it_does_so_in_positions_that_no_game_reaches() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut compared = 0;
        for index in 0..4000 {
            // Randomly placed pieces give impossible positions: triple checks, and checks that the
            // last double step cannot have given.
            let mut setup = generated(7, index).setup();
            for _ in 0..4 {
                let piece = rng.choice(Role::PROMOTIONS).unwrap().of(!setup.side);
                setup.board[rng.usize(..64)].get_or_insert(piece);
            }
            if let Ok(position) = Position::try_from(setup) {
                assert_all_ways_agree(&position, 2);
                compared += 1;
            }
        }
        assert!(compared > 3000);
    }
}
