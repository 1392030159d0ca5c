//! How each piece on the board relates to a move.

use crate::chess::{Bitboard, Move, Position, Role, Square, attacks};
use crate::finding::{CastlingSquare, Relation};

impl Relation {
    /// Every relation that the piece on `square` has to a move, the most significant first.
    pub fn all(scene: &Position, mv: Move, square: Square) -> Vec<Self> {
        let Some(piece) = scene.piece_at(square) else { return Vec::new() };
        let (us, occupied) = (scene.side(), scene.occupied());
        let (king, is_enemy) = (scene.king(us), piece.color != us);
        let hits =
            |target, occupied| is_enemy && attacks::of(piece, square, occupied).contains(target);
        let checks = hits(king, occupied);
        if Some(square) == victim(scene, mv) {
            return checks
                .then_some(Self::ChecksAndIsCaptured)
                .into_iter()
                .chain([Self::IsCaptured])
                .collect();
        }
        let pins = !checks && hits(king, occupied & !Bitboard::of(mv.from));
        let still_checks = hits(king, scene.after(mv).occupied());
        let rook = scene.castling_wing(mv).map(|wing| wing.squares(us).rook_from);
        let way = attacks::between(mv.from, rook.unwrap_or(mv.to));
        let shields = |slider| {
            let reach = scene.piece_at(slider).map(|it| attacks::of(it, slider, Bitboard::EMPTY));
            reach.is_some_and(|it| it.contains(king))
                && attacks::between(slider, king).contains(square)
        };
        let is_kings_move = mv.from == king;

        let direct = [
            (Self::Checks, checks),
            (Self::PinsAlong, pins && !still_checks),
            (Self::Pins, pins && still_checks),
            (Self::IsUncovered, !checks && !pins && still_checks && !is_kings_move),
            (Self::Blocks, way.contains(square)),
            (Self::BlocksRook, rook.is_some() && way.contains(square) && square.file() == 1),
        ];
        // List the squares that the castling king crosses before those that only the rook crosses.
        let mut home: Vec<Square> = rook.iter().flat_map(|&rook| way.with(rook)).collect();
        home.sort_by_key(|at| at.file().abs_diff(king.file()));
        let name = |at: Square| match at.file().abs_diff(king.file()) {
            _ if Some(at) == rook => CastlingSquare::Corner,
            1 => CastlingSquare::Crossed,
            2 => CastlingSquare::Target,
            _ => CastlingSquare::Knight,
        };
        let home = home.iter().map(|&at| (Self::AttacksHomeRank(name(at)), hits(at, occupied)));
        let remote = [
            (Self::AttacksTarget, rook.is_none() && hits(mv.to, occupied)),
            (Self::AttacksMover, !is_kings_move && hits(mv.from, occupied)),
            (Self::FacesKing, !checks && hits(king, Bitboard::EMPTY)),
            (Self::Shields, scene.by_color(!us).any(shields)),
        ];
        let all = direct.into_iter().chain(home).chain(remote);
        all.filter_map(|(relation, holds)| holds.then_some(relation)).collect()
    }

    /// The relations to a move of the pieces other than the kings and the `attacker`.
    pub fn of_bystanders(scene: &Position, mv: Move, attacker: Square) -> Vec<Self> {
        let pieces = (others(scene, mv) & !scene.by_role(Role::King)).without(attacker);
        let pieces = pieces.filter(|&square| Some(square) != victim(scene, mv));
        pieces.flat_map(|square| Self::all(scene, mv, square)).collect()
    }

    /// The most significant relation that any piece but a king has to a move.
    pub fn foremost(scene: &Position, mv: Move) -> Option<Self> {
        let pieces = others(scene, mv) & !scene.by_role(Role::King);
        pieces.flat_map(|square| Self::all(scene, mv, square)).min()
    }
}

/// The square of the piece that a move captures.
pub fn victim(scene: &Position, mv: Move) -> Option<Square> {
    let square = if scene.is_en_passant(mv) { mv.to.on_rank_of(mv.from) } else { mv.to };
    let is_taken =
        scene.by_color(!scene.side()).contains(square) && scene.castling_wing(mv).is_none();
    is_taken.then_some(square)
}

/// The pieces besides the mover, its king, the rook that it castles with, and a pawn that is only
/// there for the en passant square.
pub fn others(scene: &Position, mv: Move) -> Bitboard {
    let us = scene.side();
    let rook = scene.castling_wing(mv).map(|wing| wing.squares(us).rook_from);
    let stepped = scene.en_passant().and_then(|target| target.offset(0, -us.forward()));
    let stepped = stepped.filter(|&pawn| !scene.checkers().contains(pawn));
    let own: Bitboard = [mv.from, scene.king(us)].into_iter().chain(rook).chain(stepped).collect();
    scene.occupied() & !own
}
