//! Steering one side of a game toward a situation, when the other side's moves cannot be chosen.

use fastrand::Rng;

use crate::chess::{Bitboard, Color, Move, Piece, Position, Role, Rules, Square, Wing, attacks};
use crate::reference::{self, MoveKind};

/// The distance, in moves, assigned to a piece that cannot reach its target square.
const OUT_OF_REACH: u32 = 40;
/// The distance added while a castling right that should be lost is still held. It exceeds the one
/// move needed to bring the piece home, so moving the piece out counts as progress.
const RIGHT_TO_LOSE: u32 = 3;
/// How many of the nearest aims are considered at each turn.
const NEAREST: usize = 16;

/// A goal to steer a game toward: pieces on given squares, and the move to try once they are there.
#[derive(Clone, Debug)]
pub struct Aim {
    pieces: Vec<(Square, Piece)>,
    empty: Bitboard,
    /// For castling: the wing, and whether the mover must still have that right or must have lost
    /// it.
    right: Option<(Wing, bool)>,
    mv: Move,
}

impl Aim {
    /// The aim of reaching `position` in order to try `mv`. A king that plays no part in the move
    /// may stand anywhere.
    pub fn of(position: &Position, mv: Move) -> Self {
        let side = position.side();
        let after = position.after(mv);
        let is_king_concerned =
            mv.from == position.king(side) || position.in_check() || after.can_capture_king();
        let is_needed = |&(square, piece): &(Square, Piece)| match piece.role {
            Role::King if piece.color == side => is_king_concerned,
            Role::King => attacks::king(square).contains(mv.to),
            _ => true,
        };
        let wing = position.castling_wing(mv);
        let far_end = wing.map_or(mv.to, |wing| wing.squares(side).rook_from);
        let mut empty = attacks::between(mv.from, far_end).with(mv.to);
        for attacker in after.attackers(after.king(side), !side) {
            empty |= attacks::between(attacker, after.king(side));
        }
        Self {
            pieces: position.men().filter(is_needed).collect(),
            empty: empty & !position.occupied(),
            right: wing.map(|wing| (wing, position.castling().has(side, wing))),
            mv,
        }
    }

    /// An estimate of how many moves `side` needs to reach this aim.
    fn distance(&self, position: &Position, side: Color) -> u32 {
        let placing = self.pieces.iter().map(|&(square, piece)| match piece.color == side {
            _ if position.piece_at(square) == Some(piece) => 0,
            true => moves_to(position, piece, square),
            false => OUT_OF_REACH,
        });
        let own = self.empty & position.by_color(side);
        // A bishop or a queen may need a pawn out of its way first.
        let is_shut_in = |&square: &Square| {
            position.piece_at(square).is_some_and(|piece| {
                (attacks::of(piece, square, position.occupied()) & !position.by_color(side))
                    .is_empty()
            })
        };
        let clearing = own.len() + own.filter(is_shut_in).count();
        let theirs = (self.empty & position.by_color(!side)).len() as u32;
        let right =
            self.right.map_or(0, |(wing, is_wanted)| match position.castling().has(side, wing) {
                true if !is_wanted => RIGHT_TO_LOSE,
                false if is_wanted => OUT_OF_REACH,
                _ => 0,
            });
        placing.sum::<u32>() + clearing as u32 + theirs * OUT_OF_REACH + right
    }
}

/// About how many moves the nearest `piece` on the board needs to reach `target`.
fn moves_to(position: &Position, piece: Piece, target: Square) -> u32 {
    let moves = |from: Square| {
        let ranks = (target.rank() as i8 - from.rank() as i8) * piece.color.forward();
        let steps = u32::from(from.file().abs_diff(target.file()).max(ranks.unsigned_abs()));
        let reach = attacks::of(piece, from, position.occupied()) & !position.by_color(piece.color);
        match piece.role {
            Role::Pawn if from.file() == target.file() && ranks > 0 => steps,
            Role::Pawn => OUT_OF_REACH,
            Role::Bishop if Bitboard::DARK.contains(from) != Bitboard::DARK.contains(target) => {
                OUT_OF_REACH
            }
            _ if reach.is_empty() => steps + 2,
            Role::King => steps,
            _ if reach.contains(target) => 1,
            _ if (reach & attacks::of(piece, target, position.occupied())).is_empty() => 3,
            _ => 2,
        }
    };
    let in_the_way = u32::from(position.by_color(piece.color).contains(target));
    position.pieces(piece.color, piece.role).map(moves).min().unwrap_or(OUT_OF_REACH) + in_the_way
}

/// Whether the side to move has reached one of the aims.
pub fn is_reached(position: &Position, aims: &[Aim]) -> bool {
    aims.iter().any(|aim| aim.distance(position, position.side()) == 0)
}

/// A legal move toward the nearest of the aims, or that aim's own move once it is reached. With no
/// aim in reach, the move is one that is likely to bring rare rules into play. `None` if there is
/// no legal move.
pub fn steer(position: &Position, rules: Rules, aims: &[Aim], rng: &mut Rng) -> Option<Move> {
    let side = position.side();
    let mut moves = reference::moves(position, rules).to_vec();
    rng.shuffle(&mut moves);
    let mut near = Vec::from_iter(aims.iter().map(|aim| (aim.distance(position, side), aim)));
    near.retain(|&(distance, _)| distance < OUT_OF_REACH);
    rng.shuffle(&mut near);
    near.sort_by_key(|&(distance, _)| distance);
    near.truncate(NEAREST);
    let is_due = |&&(distance, aim): &&(u32, &Aim)| distance == 0 && moves.contains(&aim.mv);
    if let Some((_, aim)) = near.iter().find(is_due) {
        return Some(aim.mv);
    }
    if near.is_empty() {
        return moves
            .into_iter()
            .min_by_key(|&mv| (allows_mate(position, mv), dullness(position, mv, rng)));
    }
    let distance = |position: &Position| {
        near.iter().map(|(_, aim)| aim.distance(position, side)).min().unwrap_or(0)
    };
    moves.into_iter().min_by_key(|&mv| {
        let after = position.after(mv);
        let now = distance(&after);
        // Look one move further, as if the opponent passed.
        let again = after.after_or_pass(Move::NULL);
        let follow_ups = reference::moves(&again, rules);
        let soon =
            follow_ups.iter().map(|&next| distance(&again.after(next)) + 1).fold(now, u32::min);
        (allows_mate(position, mv), soon, now)
    })
}

fn allows_mate(position: &Position, mv: Move) -> bool {
    let after = position.after(mv);
    let replies =
        reference::moves(&after, Rules::STANDARD).into_iter().map(|reply| after.after(reply));
    replies.filter(Position::in_check).any(|it| reference::moves(&it, Rules::STANDARD).is_empty())
}

/// A sort key that is low for moves that bring rare rules into play or force the other king to
/// move.
fn dullness(position: &Position, mv: Move, rng: &mut Rng) -> u32 {
    let after = position.after(mv);
    let is_beside_king = attacks::king(after.king(after.side())).contains(mv.to);
    let most = match MoveKind::of(position, mv) {
        MoveKind::EnPassant | MoveKind::Castling | MoveKind::Promotion => 1,
        _ if after.in_check() && is_beside_king => 2,
        _ if after.in_check() => 10,
        MoveKind::Capture => 20,
        _ => 200,
    };
    rng.u32(..most)
}

#[cfg(test)]
mod tests {
    use super::{Aim, Move, Position, Rng, Rules, is_reached, steer};

    /// How many turns White needs for an aim against an opponent who passes.
    fn turns(fen: &str, mv: &str) -> Option<usize> {
        let aims = [Aim::of(&fen.parse().unwrap(), mv.parse().unwrap())];
        let (mut position, mut rng) = (Position::start(), Rng::with_seed(0));
        (0..14).position(|_| {
            let is_there = is_reached(&position, &aims);
            let mv = steer(&position, Rules::STANDARD, &aims, &mut rng).unwrap();
            position = position.after(mv).after_or_pass(Move::NULL);
            is_there
        })
    }

    #[test]
    fn castling_is_reached_with_the_right_and_without() {
        assert_eq!(turns("4k3/8/8/8/8/8/8/4K2R w K -", "e1g1"), Some(3));
        assert!(turns("4k3/8/8/8/8/8/8/R3K3 w - -", "e1c1").is_some());
    }

    #[test]
    fn the_king_walks_up_to_a_pawn() {
        assert!(turns("7k/2p5/8/2K5/8/8/8/8 w - -", "c5d6").is_some());
    }
}
