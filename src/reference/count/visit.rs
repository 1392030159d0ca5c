//! The two move visitors: one counts the moves of the last ply, and the other makes each move and
//! recurses.

use std::marker::PhantomData;

use super::Host;
use super::board::{PerftBoard, SideToMove, shift};
use super::generate::{Visitor, generate};
use crate::chess::{Bitboard, Role, Square, Wing};

/// The number of legal moves.
#[inline(always)]
pub fn leaves<S: SideToMove, H: Host>(host: H, board: &PerftBoard) -> u64 {
    let mut tally = LeafCounter(0);
    generate::<S>(host, board, &mut tally);
    tally.0 as u64
}

/// Perft to a depth of at least 2.
#[inline(always)]
pub fn branches<S: SideToMove, H: Host>(host: H, board: &PerftBoard, depth: u32) -> u64 {
    let mut descent = Descent { host, board, below: depth - 1, paths: 0, side: PhantomData::<S> };
    generate::<S>(host, board, &mut descent);
    descent.paths
}

struct LeafCounter(usize);

impl Visitor for LeafCounter {
    #[inline(always)]
    fn piece(&mut self, _: Role, _: Square, targets: Bitboard) {
        self.0 += targets.len();
    }

    #[inline(always)]
    fn pawns(&mut self, targets: Bitboard, _: i32) {
        self.0 += targets.len();
    }

    #[inline(always)]
    fn promotions(&mut self, targets: Bitboard, _: i32) {
        self.0 += Role::PROMOTIONS.len() * targets.len();
    }

    #[inline(always)]
    fn en_passant(&mut self, _: Square, _: Square) {
        self.0 += 1;
    }

    #[inline(always)]
    fn castling(&mut self, _: Wing) {
        self.0 += 1;
    }
}

struct Descent<'a, S, H> {
    host: H,
    board: &'a PerftBoard,
    below: u32,
    paths: u64,
    side: PhantomData<S>,
}

impl<S: SideToMove, H: Host> Descent<'_, S, H> {
    #[inline(always)]
    fn enter(&mut self, next: &PerftBoard) {
        self.paths += self.host.paths::<S::Other>(next, self.below);
    }
}

impl<S: SideToMove, H: Host> Visitor for Descent<'_, S, H> {
    #[inline(always)]
    fn piece(&mut self, role: Role, from: Square, targets: Bitboard) {
        let is_queen = (self.board.diagonal & self.board.straight).contains(from);
        let role =
            if matches!(role, Role::Bishop | Role::Rook) && is_queen { Role::Queen } else { role };
        for to in targets {
            self.enter(&self.board.after::<S>(from, to, role));
        }
    }

    #[inline(always)]
    fn pawns(&mut self, targets: Bitboard, step: i32) {
        for (from, to) in shift(targets, -step).zip(targets) {
            let mut next = self.board.after::<S>(from, to, Role::Pawn);
            if step == 2 * S::UP {
                next.en_passant = Square::from_index(from.index().midpoint(to.index()));
            }
            self.enter(&next);
        }
    }

    #[inline(always)]
    fn promotions(&mut self, targets: Bitboard, step: i32) {
        for (from, to) in shift(targets, -step).zip(targets) {
            for role in Role::PROMOTIONS {
                self.enter(&self.board.after::<S>(from, to, role));
            }
        }
    }

    #[inline(always)]
    fn en_passant(&mut self, from: Square, to: Square) {
        let victim = to.on_rank_of(from);
        let mut next = self.board.after::<S>(from, to, Role::Pawn);
        next.ours = next.ours.without(victim);
        next.pawns = next.pawns.without(victim);
        self.enter(&next);
    }

    #[inline(always)]
    fn castling(&mut self, wing: Wing) {
        let squares = wing.squares(S::COLOR);
        let rook_move = Bitboard::of(squares.rook_from).with(squares.rook_to);
        let mut next = self.board.after::<S>(squares.king_from, squares.king_to, Role::King);
        next.theirs = next.theirs ^ rook_move;
        next.straight = next.straight ^ rook_move;
        self.enter(&next);
    }
}
