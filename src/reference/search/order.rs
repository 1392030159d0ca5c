//! The move order that `docs/search.md` prescribes, as a sort key.

use std::cmp::Reverse;

use super::contract::{AttackerOrder, Contract, SquareOrder};
use crate::chess::{Move, Position, Role, Square, Wing};

/// A move's sort key. The derived order puts captures first, then en passant, then other moves, and
/// compares the fields of each from left to right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MoveOrderKey {
    Capture { victim: Reverse<Role>, on: u8, attacker: Option<Role>, from: u8, becomes: Becomes },
    EnPassant { from: u8 },
    Other { from: u8, way: QuietMoveOrder, becomes: Becomes },
}

/// The sort key of a promotion, which puts the queen first.
type Becomes = Reverse<Option<Role>>;

/// How a piece moves to an empty square.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum QuietMoveOrder {
    /// A move of a number of equal steps, each with the given rank and file offsets.
    Steps {
        ranks: i8,
        files: i8,
        count: i8,
    },
    Castles(Wing),
}

/// The key by which a legal move is sorted among the others of its position.
pub fn key(contract: &Contract, position: &Position, mv: Move) -> MoveOrderKey {
    let number = |square: Square| match contract.squares {
        SquareOrder::LowestFirst => square as u8,
        SquareOrder::HighestFirst => 63 - square as u8,
    };
    let from = number(mv.from);
    let becomes = Reverse(mv.promotion);
    if let Some(victim) = position.piece_at(mv.to) {
        let attacker = match contract.attackers {
            AttackerOrder::CheapestFirst => position.piece_at(mv.from).map(|piece| piece.role),
            AttackerOrder::BySquare => None,
        };
        MoveOrderKey::Capture {
            victim: Reverse(victim.role),
            on: number(mv.to),
            attacker,
            from,
            becomes,
        }
    } else if position.is_en_passant(mv) {
        MoveOrderKey::EnPassant { from }
    } else {
        let way = position.castling_wing(mv).map_or_else(|| steps(mv), QuietMoveOrder::Castles);
        MoveOrderKey::Other { from, way, becomes }
    }
}

fn steps(mv: Move) -> QuietMoveOrder {
    let ranks = mv.to.rank().cast_signed() - mv.from.rank().cast_signed();
    let files = mv.to.file().cast_signed() - mv.from.file().cast_signed();
    let slides = ranks == 0 || files == 0 || ranks.abs() == files.abs();
    let count = if slides { ranks.abs().max(files.abs()) } else { 1 };
    QuietMoveOrder::Steps { ranks: ranks / count, files: files / count, count }
}
