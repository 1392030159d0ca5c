//! Random play.

use fastrand::Rng;

use crate::chess::{Legality, Move, Position, Role, Rules};
use crate::reference::{self, MoveList};

/// Random play draws a pseudo-legal move and tests only that one for legality, which is cheaper
/// than testing them all.
const PSEUDO_LEGAL: Rules = Rules { legality: Legality::PseudoLegal, ..Rules::STANDARD };

/// The position after `plies` random moves, or the final position if the game ends sooner.
pub fn play(mut position: Position, plies: u32, rng: &mut Rng) -> Position {
    for _ in 0..plies {
        let Some(next) = step(&position, rng) else { break };
        position = next;
    }
    position
}

/// The position after one random legal move.
fn step(position: &Position, rng: &mut Rng) -> Option<Position> {
    let mut moves = MoveList::new();
    reference::list_moves(position, PSEUDO_LEGAL, &mut moves);
    while !moves.is_empty() {
        let mut draw = || rng.u32(..moves.len() as u32) as usize;
        let (first, second) = (draw(), draw());
        let choice = if appeal(position, moves[second]) > appeal(position, moves[first]) {
            second
        } else {
            first
        };
        let next = position.after(moves.swap_remove(choice));
        if !next.can_capture_king() {
            return Some(next);
        }
    }
    None
}

/// A move's weight in random play. With equal weights, castling rights would soon be lost and few
/// pieces captured.
fn appeal(position: &Position, mv: Move) -> u8 {
    if position.occupied().contains(mv.to) || position.castling_wing(mv).is_some() {
        3
    } else if position.by_role(Role::Pawn).contains(mv.from) {
        2
    } else {
        (position.castling().after_touching(mv.from) == position.castling()).into()
    }
}
