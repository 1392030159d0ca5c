//! The moves that are worth typing at a program: its legal moves, and those that a bug might allow.

use fastrand::Rng;

use crate::chess::{Bitboard, Move, Piece, Position, Role, Square, Wing, attacks};

/// How many arbitrary target squares are added for each piece.
const STRAY_MOVES: usize = 1;

/// Every move that fits its piece's way of moving, blocked or not, plus moves that nearly fit. A
/// pawn that reaches the last rank has each promotion. The order is fixed.
pub fn near_misses(position: &Position) -> Vec<Move> {
    let side = position.side();
    let mut rng = Rng::with_seed(position.occupied().0);
    let mut found = Vec::new();
    for (from, piece) in position.men().filter(|(_, piece)| piece.color == side) {
        let strays: Bitboard =
            (0..STRAY_MOVES).filter_map(|_| Square::from_index(rng.usize(..64))).collect();
        let mut targets = shaped(piece, from) | wrapped(piece, from) | strays;
        targets &= !position.by_role(Role::King);
        if piece.role == Role::King {
            // Omit the king's move onto its own distant rook, which some programs read as castling.
            targets &= !position.pieces(side, Role::Rook) | attacks::king(from);
        }
        for to in targets.without(from) {
            if piece.role == Role::Pawn && side.relative_rank(to.rank()) == 7 {
                found.extend(Role::PROMOTIONS.map(|role| Move { from, to, promotion: Some(role) }));
            } else {
                found.push(Move::new(from, to));
            }
        }
    }
    found
}

/// Where a piece could go on an empty board. A king may also castle, and a pawn may step like a
/// king or advance two squares from any rank.
fn shaped(piece: Piece, from: Square) -> Bitboard {
    match piece.role {
        Role::Pawn => {
            attacks::king(from) | from.offset(0, 2 * piece.color.forward()).into_iter().collect()
        }
        Role::King => {
            let castlings = Wing::ALL.map(|wing| wing.squares(piece.color));
            let from_home = castlings.into_iter().filter(|it| it.king_from == from);
            attacks::king(from) | from_home.map(|it| it.king_to).collect()
        }
        _ => attacks::of(piece, from, Bitboard::EMPTY),
    }
}

/// The squares that a piece's single steps reach on a 64-cell board with no edge test, so that they
/// wrap round.
fn wrapped(piece: Piece, from: Square) -> Bitboard {
    let steps: &[isize] = match piece.role {
        Role::Pawn | Role::Bishop => &[7, 9],
        Role::Knight => &[6, 10, 15, 17],
        Role::Rook => &[1],
        Role::Queen | Role::King => &[1, 7, 9],
    };
    // A board that starts at a8 wraps to other ranks than one that starts at a1.
    let views: [fn(Square) -> Square; 2] = [|square| square, Square::flip_rank];
    let mut targets = Bitboard::EMPTY;
    for view in views {
        let signed = steps.iter().flat_map(|&step| [step, -step]);
        let reached = signed
            .filter_map(|step| Square::from_index(view(from).index().checked_add_signed(step)?));
        targets |= reached.map(view).collect();
    }
    targets
}

#[cfg(test)]
mod tests {
    use super::near_misses;
    use crate::positions::generated;
    use crate::reference::legal_moves;

    #[test]
    fn they_hold_every_legal_move() {
        for position in (0..300).map(|index| generated(1, index)) {
            let all = near_misses(&position);
            assert!(legal_moves(&position).iter().all(|mv| all.contains(mv)), "{position}");
        }
    }

    #[test]
    fn they_hold_the_usual_mistakes() {
        let all = near_misses(&"4k3/8/8/8/7N/4n3/4P3/4K2R w - -".parse().unwrap());
        for mv in ["e2e4", "e2d3", "e2d2", "e1g1", "h4a3", "h4b4", "h1h5"] {
            assert!(all.contains(&mv.parse().unwrap()), "{mv}");
        }
    }
}
