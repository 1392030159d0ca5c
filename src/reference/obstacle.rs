//! Classifies moves, and explains why a move is illegal.

use serde::Serialize;

use crate::chess::{
    Bitboard, CastlingTest, Legality, Move, Piece, Position, Role, Rules, Square, Wing, attacks,
};
use crate::reference;

/// The kind of a move, legal or not, such as a capture or castling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum MoveKind {
    Quiet,
    Capture,
    DoubleStep,
    Promotion,
    EnPassant,
    Castling,
}

impl MoveKind {
    /// Classifies a move, which need not be legal or even pseudo-legal.
    pub fn of(position: &Position, mv: Move) -> Self {
        let side = position.side();
        let rank = |square: Square| side.relative_rank(square.rank());
        let files = mv.from.file().abs_diff(mv.to.file());
        let is_capture = position.piece_at(mv.to).is_some();
        match position.piece_at(mv.from).map(|piece| piece.role) {
            Some(Role::King) if castling_wing(position, mv).is_some() => Self::Castling,
            Some(Role::Pawn) if rank(mv.to) == 7 || mv.promotion.is_some() => Self::Promotion,
            Some(Role::Pawn) if files == 1 && rank(mv.to) == 5 && !is_capture => Self::EnPassant,
            Some(Role::Pawn) if files == 0 && rank(mv.to) == rank(mv.from) + 2 => Self::DoubleStep,
            _ if is_capture => Self::Capture,
            _ => Self::Quiet,
        }
    }
}

fn castling_wing(position: &Position, mv: Move) -> Option<Wing> {
    Wing::ALL.into_iter().find(|wing| wing.squares(position.side()).king_move() == mv)
}

/// The way in which an illegal move leaves its own king attacked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exposure {
    /// The king steps onto an attacked square.
    Step,
    /// The king steps away from a slider, along its line.
    Shadow,
    /// Another piece moves, and leaves the king in check.
    Check,
    /// A pinned piece leaves the line.
    Pin,
    /// An en passant capture opens a line.
    EnPassant,
    /// The king castles out of check.
    CastleFrom,
    /// The king castles across an attacked square.
    CastleThrough,
    /// The king castles onto an attacked square.
    CastleInto,
}

/// Why a move is not in the reference's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    /// The side to move has no piece on the move's origin square.
    NoPiece,
    /// The move lands on a piece of the same side.
    OwnPiece,
    /// A piece stands between the origin and the target.
    Blocked,
    /// The move wraps round the edge of the board.
    Wraps,
    /// The piece does not move like that.
    Geometry,
    /// A pawn goes diagonally to an empty square.
    NothingToCapture,
    /// The move has a promotion where none is allowed, or lacks one where it is required.
    Promotion,
    /// The move castles without the castling right.
    NoRight,
    /// The move is legal in chess, but the engine's rule profile leaves it out.
    LeftOut,
    /// The move leaves the king attacked.
    Attack(Exposure),
}

/// The attack that makes a move illegal: `attacker` bears on `target`, a square that the king
/// stands on or crosses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attack {
    pub exposure: Exposure,
    pub attacker: Square,
    pub target: Square,
}

impl Attack {
    /// The attack on the king that makes a move illegal. `None` if the move is legal, or is not
    /// even pseudo-legal.
    pub fn against(position: &Position, mv: Move) -> Option<Self> {
        let mut lax = Rules::STANDARD;
        lax.legality = Legality::PseudoLegal;
        lax.castling_test = CastlingTest::None;
        // An engine that never promotes writes a move to the last rank without a letter.
        lax.promotion = mv.promotion.is_some();
        if !reference::moves(position, lax).contains(&mv) {
            return None;
        }
        let us = position.side();
        let them = !position.side();
        let after = position.after(mv);
        if let Some(wing) = position.castling_wing(mv) {
            let squares = [
                (Exposure::CastleFrom, position, mv.from),
                (Exposure::CastleThrough, position, wing.squares(us).rook_to),
                (Exposure::CastleInto, &after, mv.to),
            ];
            return squares.into_iter().find_map(|(exposure, position, target)| {
                Some(Self { exposure, attacker: position.attackers(target, them).first()?, target })
            });
        }
        let target = after.king(us);
        let attacker = after.attackers(target, them).first()?;
        let exposure = match (target == mv.to, position.attackers(target, them).contains(attacker))
        {
            (true, true) => Exposure::Step,
            (true, false) => Exposure::Shadow,
            (false, true) => Exposure::Check,
            (false, false) if position.is_en_passant(mv) => Exposure::EnPassant,
            (false, false) => Exposure::Pin,
        };
        Some(Self { exposure, attacker, target })
    }
}

impl Obstacle {
    /// Why `rules` forbid a move; `None` if they allow it.
    pub fn to(position: &Position, mv: Move, rules: Rules) -> Option<Self> {
        if reference::moves(position, rules).contains(&mv) {
            return None;
        }
        if let Some(attack) = Attack::against(position, mv) {
            return Some(Self::Attack(attack.exposure));
        }
        if reference::is_legal(position, mv) {
            return Some(Self::LeftOut);
        }
        let us = position.side();
        let Some(piece) = position.piece_at(mv.from).filter(|piece| piece.color == us) else {
            return Some(Self::NoPiece);
        };
        if let Some(wing) = castling_wing(position, mv).filter(|_| piece.role == Role::King) {
            return Some(if position.castling().has(us, wing) {
                Self::Blocked
            } else {
                Self::NoRight
            });
        }
        Some(Self::on_the_way(position, piece, mv))
    }

    fn on_the_way(position: &Position, piece: Piece, mv: Move) -> Self {
        let reaches = |occupied| attacks::of(piece, mv.from, occupied).contains(mv.to);
        let advance = (mv.to.rank() as i8 - mv.from.rank() as i8) * piece.color.forward();
        let longest = if piece.color.relative_rank(mv.from.rank()) == 1 { 2 } else { 1 };
        let is_push = piece.role == Role::Pawn && mv.from.file() == mv.to.file();
        let is_push = is_push && (1..=longest).contains(&advance);
        let way = attacks::between(mv.from, mv.to);
        if is_push {
            let is_clear = (way.with(mv.to) & position.occupied()).is_empty();
            return if is_clear { Self::Promotion } else { Self::Blocked };
        }
        match position.piece_at(mv.to) {
            _ if !reaches(Bitboard::EMPTY) && wraps(piece, mv) => Self::Wraps,
            _ if !reaches(Bitboard::EMPTY) => Self::Geometry,
            _ if !reaches(position.occupied()) => Self::Blocked,
            Some(victim) if victim.color == piece.color => Self::OwnPiece,
            None if piece.role == Role::Pawn => Self::NothingToCapture,
            _ => Self::Promotion,
        }
    }
}

/// Whether a move looks like one of the piece's own steps that wrapped round the board's edge, as
/// from h4 to a5. A slider's move that any piece could make without wrapping does not count.
fn wraps(piece: Piece, mv: Move) -> bool {
    let files = mv.to.file() as i8 - mv.from.file() as i8;
    let ranks = mv.to.rank() as i8 - mv.from.rank() as i8;
    let is_line = |files: i8, ranks: i8| files == 0 || ranks == 0 || files.abs() == ranks.abs();
    let is_own = |files: i8, ranks: i8| match piece.role {
        Role::Pawn => files.abs() == 1 && ranks == piece.color.forward(),
        Role::Knight => (files * ranks).abs() == 2,
        Role::King => files.abs() <= 1 && ranks.abs() <= 1,
        Role::Bishop => files.abs() == ranks.abs(),
        Role::Rook => ranks == 0,
        Role::Queen => is_line(files, ranks),
    };
    let is_slider = matches!(piece.role, Role::Bishop | Role::Rook | Role::Queen);
    let is_plain = is_slider && (is_line(files, ranks) || (files * ranks).abs() == 2);
    // A wrap also changes the rank if squares are numbered along the ranks, but not if the engine
    // masks the file.
    let across = files - 8 * files.signum();
    files != 0 && !is_plain && (is_own(across, ranks + files.signum()) || is_own(across, ranks))
}

/// The name of the piece on a square, such as "knight", or "piece" if the square is empty.
pub fn piece_name(position: &Position, square: Square) -> String {
    position.piece_at(square).map_or("piece".into(), |piece| piece.role.to_string())
}

/// Why `rules` forbid a move, as a clause; `None` if they allow it.
pub fn reason_against(position: &Position, mv: Move, rules: Rules) -> Option<String> {
    let name = |square| piece_name(position, square);
    let mover = name(mv.from);
    let Move { from, to, .. } = mv;
    Some(match Obstacle::to(position, mv, rules)? {
        Obstacle::NoPiece => format!("{} has no piece on {from}", position.side()),
        Obstacle::OwnPiece => format!("the {mover} takes its own {} on {to}", name(to)),
        Obstacle::Blocked if mover == "king" => {
            "a piece stands between the king and the rook".into()
        }
        Obstacle::Blocked => format!("the {mover}'s way is blocked"),
        Obstacle::Wraps => format!("the {mover} wraps round the edge of the board"),
        Obstacle::Geometry => format!("a {mover} does not move like that"),
        Obstacle::NothingToCapture => format!("there is nothing to capture on {to}"),
        Obstacle::Promotion if mv.promotion.is_none() => "the pawn must promote".into(),
        Obstacle::Promotion => format!("the {mover} cannot promote like that"),
        Obstacle::NoRight => format!("{} has no right to castle there", position.side()),
        Obstacle::LeftOut => "the engine's rule profile leaves it out".into(),
        Obstacle::Attack(_) => {
            let Attack { exposure, attacker, target } = Attack::against(position, mv)?;
            let enemy = format!("the {} on {attacker}", name(attacker));
            match exposure {
                Exposure::Step => format!("the king steps onto a square that {enemy} attacks"),
                Exposure::Shadow => format!("the king stays on the line of {enemy}"),
                Exposure::Check => format!("the king stays in check from {enemy}"),
                Exposure::Pin => format!("the {mover} is pinned by {enemy}"),
                Exposure::EnPassant => format!("capturing en passant uncovers {enemy}"),
                Exposure::CastleFrom => format!("the king castles out of check from {enemy}"),
                Exposure::CastleThrough => {
                    format!("the king crosses {target}, which {enemy} attacks")
                }
                Exposure::CastleInto => format!("the king castles into check from {enemy}"),
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::{Rules, reason_against};

    #[test]
    fn each_illegal_move_gets_its_reason() {
        let cases = [
            (
                "8/8/3k4/8/4P3/8/8/K7 b - -",
                "d6d5",
                "the king steps onto a square that the pawn on e4 attacks",
            ),
            (
                "8/8/8/r2Pp2K/8/8/4k3/8 w - e6",
                "d5e6",
                "capturing en passant uncovers the rook on a5",
            ),
            (
                "4r1k1/8/8/8/8/8/8/4K2R w K -",
                "e1g1",
                "the king castles out of check from the rook on e8",
            ),
            ("4r1k1/8/8/8/8/8/4K3/8 w - -", "e2e1", "the king stays on the line of the rook on e8"),
            ("4r1k1/8/8/8/8/8/4N3/4K3 w - -", "e2c3", "the knight is pinned by the rook on e8"),
            ("4k3/8/8/8/8/4n3/4P3/4K3 w - -", "e2e4", "the pawn's way is blocked"),
            ("4k3/8/8/8/7K/8/8/8 w - -", "h4a5", "the king wraps round the edge of the board"),
            ("8/8/8/8/8/8/8/k3K2R w - -", "h1a8", "a rook does not move like that"),
            ("8/8/8/8/8/8/8/k3K2R w - -", "h1b2", "the rook wraps round the edge of the board"),
            ("8/8/8/8/8/8/8/k3K2N w - -", "h1a8", "a knight does not move like that"),
            ("4k3/P7/8/8/8/8/8/4K2R w - -", "e1g1", "white has no right to castle there"),
            ("4k3/P7/8/8/8/8/8/4K2R w - -", "a7a8", "the pawn must promote"),
            ("4k3/P7/8/8/8/8/8/4K2R w - -", "h1e1", "the rook takes its own king on e1"),
        ];
        for (fen, mv, reason) in cases {
            let found = reason_against(&fen.parse().unwrap(), mv.parse().unwrap(), Rules::STANDARD);
            assert_eq!(found.as_deref(), Some(reason), "{mv} in {fen}");
        }
    }
}
