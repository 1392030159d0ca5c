//! Legal moves as sets of target squares.
//!
//! Everything here is inlined into a [`Host`]'s walks, and so uses no closure: one would be
//! compiled without the host's instructions.

use super::Host;
use super::board::{PerftBoard, SideToMove, east, rank, shift, west};
use crate::chess::{Bitboard, Role, Square, Wing, attacks};

/// Takes the legal moves of a position, in sets.
pub trait Visitor {
    /// The moves of one piece. A queen's come in two sets, as a bishop's and as a rook's.
    fn piece(&mut self, role: Role, from: Square, targets: Bitboard);
    /// Pawn moves that each add `step` to the square's number.
    fn pawns(&mut self, targets: Bitboard, step: i32);
    /// Pawn moves to the last rank that each add `step` to the square's number.
    fn promotions(&mut self, targets: Bitboard, step: i32);
    fn en_passant(&mut self, from: Square, to: Square);
    fn castling(&mut self, wing: Wing);
}

/// The checks and pins against our king.
struct Threats {
    checkers: Bitboard,
    /// The squares between the king and the sliders that check it.
    blocks: Bitboard,
    /// The lines from the king to each bishop or queen that pins a piece, that slider included.
    diagonal_pins: Bitboard,
    /// The lines from the king to each rook or queen that pins a piece, that slider included.
    straight_pins: Bitboard,
}

/// Gives the visitor every legal move.
#[inline(always)]
pub fn generate<S: SideToMove>(host: impl Host, board: &PerftBoard, visitor: &mut impl Visitor) {
    let threats = threats::<S>(host, board);
    king_moves::<S>(host, board, &threats, visitor);
    let allowed = if threats.checkers.is_empty() {
        !board.ours
    } else if threats.checkers.len() == 1 {
        threats.checkers | threats.blocks
    } else {
        return;
    };
    pawn_moves::<S>(board, &threats, allowed, visitor);
    if let Some(target) = board.en_passant {
        en_passant::<S>(host, board, &threats, target, visitor);
    }
    piece_moves(host, board, &threats, allowed, visitor);
}

#[inline(always)]
fn threats<S: SideToMove>(host: impl Host, board: &PerftBoard) -> Threats {
    let king = board.our_king;
    let leapers =
        attacks::pawn(S::COLOR, king) & board.pawns | attacks::knight(king) & board.knights;
    let mut threats = Threats {
        checkers: leapers & board.theirs,
        blocks: Bitboard::EMPTY,
        diagonal_pins: Bitboard::EMPTY,
        straight_pins: Bitboard::EMPTY,
    };
    // Ignore our own pieces as blockers, to find every slider that may check or pin.
    let diagonal = host.bishop(king, board.theirs) & board.theirs & board.diagonal;
    let straight = host.rook(king, board.theirs) & board.theirs & board.straight;
    for slider in diagonal | straight {
        let line = host.between(king, slider);
        match (line & board.ours).len() {
            0 => {
                threats.checkers = threats.checkers.with(slider);
                threats.blocks |= line;
            }
            1 if diagonal.contains(slider) => threats.diagonal_pins |= line.with(slider),
            1 => threats.straight_pins |= line.with(slider),
            _ => {}
        }
    }
    threats
}

#[inline(always)]
fn king_moves<S: SideToMove>(
    host: impl Host,
    board: &PerftBoard,
    threats: &Threats,
    visitor: &mut impl Visitor,
) {
    let steps = attacks::king(board.our_king) & !board.ours;
    if steps.is_empty() {
        return;
    }
    let attacked = attacked::<S>(host, board);
    visitor.piece(Role::King, board.our_king, steps & !attacked);

    if (board.castlers & rank::<S>(0)).is_empty() || !threats.checkers.is_empty() {
        return;
    }
    for wing in Wing::ALL {
        let squares = wing.squares(S::COLOR);
        let path = Bitboard::of(squares.rook_to).with(squares.king_to);
        // On the queen's wing the rook also crosses the b-file.
        let gap = if wing == Wing::Queen { path | shift(path, -1) } else { path };
        let obstacles = gap & (board.ours | board.theirs) | path & attacked;
        if board.castlers.contains(squares.rook_from) && obstacles.is_empty() {
            visitor.castling(wing);
        }
    }
}

/// The squares that the enemy attacks, with our king removed as a blocker.
#[inline(always)]
fn attacked<S: SideToMove>(host: impl Host, board: &PerftBoard) -> Bitboard {
    let occupied = (board.ours | board.theirs).without(board.our_king);
    let pawns = board.theirs & board.pawns;
    let mut attacked =
        attacks::king(board.their_king) | west::<S::Other>(pawns) | east::<S::Other>(pawns);
    for from in board.theirs & board.knights {
        attacked |= attacks::knight(from);
    }
    for from in board.theirs & board.diagonal {
        attacked |= host.bishop(from, occupied);
    }
    for from in board.theirs & board.straight {
        attacked |= host.rook(from, occupied);
    }
    attacked
}

#[inline(always)]
fn pawn_moves<S: SideToMove>(
    board: &PerftBoard,
    threats: &Threats,
    allowed: Bitboard,
    visitor: &mut impl Visitor,
) {
    let Threats { diagonal_pins, straight_pins, .. } = *threats;
    let pawns = board.ours & board.pawns;
    let free = pawns & !(diagonal_pins | straight_pins);
    let empty = !(board.ours | board.theirs);
    let prey = board.theirs & allowed;

    let single = (shift(free, S::UP) | shift(pawns & straight_pins, S::UP) & straight_pins) & empty;
    let double = shift(single & rank::<S>(2), S::UP) & empty & allowed;
    let single = single & allowed;
    let west = (west::<S>(free) | west::<S>(pawns & diagonal_pins) & diagonal_pins) & prey;
    let east = (east::<S>(free) | east::<S>(pawns & diagonal_pins) & diagonal_pins) & prey;

    let last = rank::<S>(7);
    visitor.pawns(double, 2 * S::UP);
    visitor.pawns(single & !last, S::UP);
    visitor.pawns(west & !last, S::UP - 1);
    visitor.pawns(east & !last, S::UP + 1);
    if !((single | west | east) & last).is_empty() {
        visitor.promotions(single & last, S::UP);
        visitor.promotions(west & last, S::UP - 1);
        visitor.promotions(east & last, S::UP + 1);
    }
}

/// En passant changes three squares, so the pin masks are not enough: the king's attackers are
/// recomputed.
#[inline(always)]
fn en_passant<S: SideToMove>(
    host: impl Host,
    board: &PerftBoard,
    threats: &Threats,
    to: Square,
    visitor: &mut impl Visitor,
) {
    for from in attacks::pawn(!S::COLOR, to) & board.ours & board.pawns {
        let victim = to.on_rank_of(from);
        let occupied = (board.ours | board.theirs).without(from).without(victim).with(to);
        let attackers = threats.checkers & (board.pawns | board.knights)
            | host.bishop(board.our_king, occupied) & board.diagonal
            | host.rook(board.our_king, occupied) & board.straight;
        if (attackers & board.theirs).without(victim).is_empty() {
            visitor.en_passant(from, to);
        }
    }
}

#[inline(always)]
fn piece_moves(
    host: impl Host,
    board: &PerftBoard,
    threats: &Threats,
    allowed: Bitboard,
    visitor: &mut impl Visitor,
) {
    let Threats { diagonal_pins, straight_pins, .. } = *threats;
    let occupied = board.ours | board.theirs;
    let free = board.ours & !(diagonal_pins | straight_pins);
    for from in free & board.knights {
        visitor.piece(Role::Knight, from, attacks::knight(from) & allowed);
    }
    for from in free & board.diagonal {
        visitor.piece(Role::Bishop, from, host.bishop(from, occupied) & allowed);
    }
    for from in free & board.straight {
        visitor.piece(Role::Rook, from, host.rook(from, occupied) & allowed);
    }
    if free == board.ours {
        return;
    }
    // A pinned slider cannot reach the line of another pin, as such lines meet only at the king.
    for from in board.ours & board.diagonal & diagonal_pins {
        visitor.piece(Role::Bishop, from, host.bishop(from, occupied) & allowed & diagonal_pins);
    }
    for from in board.ours & board.straight & straight_pins {
        visitor.piece(Role::Rook, from, host.rook(from, occupied) & allowed & straight_pins);
    }
}
