//! Positions that tempt a program to castle.
//!
//! No position forces castling, but most programs like to castle. A program that castles in a quiet
//! position will also castle in a similar one where that is illegal, unless it tests legality
//! correctly.

use crate::chess::attacks::{self, between};
use crate::chess::{Bitboard, Castling, Color, Move, Position, Role, Setup, Square, Wing};
use crate::reference::{self, Attack};

/// Positions in which White may castle and has little else to do. Black's bishop is a spare piece,
/// which variants move or replace. The last two keep more pieces, for programs that value king
/// safety only in the middlegame.
const QUIET: [&str; 8] = [
    "k7/p7/P7/8/b7/7p/7P/4K2R w K - 0 1",
    "7k/7p/7P/8/8/p6b/P7/R3K3 w Q - 0 1",
    "1k6/ppp5/8/8/b7/8/6PP/4K2R w K - 0 1",
    "6k1/5ppp/8/8/8/7b/PPP5/R3K3 w Q - 0 1",
    "rn2k3/pp6/8/8/b7/8/PP4PP/RN2K2R w K - 0 1",
    "3k2nr/6pp/8/5b2/8/8/PPP4P/R3K1NR w Q - 0 1",
    "rn1q1rk1/pbpppppp/1p6/8/3PP3/5NN1/PPP2PPP/R2QK2R w K - 0 1",
    "r2q1rk1/pbpppppp/1p6/8/3PP3/3Q2N1/PPP2PPP/R3K1R1 w Q - 0 1",
];

/// Positions in which White's king would cross a square that a pinned bishop attacks, each with a
/// control in which a pawn blocks the bishop. If the bishop were free to take the rook there, a
/// program's search would avoid castling even if its generator allowed it.
const PAST_PINNED: [[&str; 2]; 2] = [
    ["8/8/8/2k5/2b5/8/7P/2R1K2R w K - 0 1", "8/8/8/2k5/2b5/8/4P2P/2R1K2R w K - 0 1"],
    ["8/8/8/6k1/6b1/8/P7/R3K1R1 w Q - 0 1", "8/8/8/6k1/6b1/8/P3P3/R3K1R1 w Q - 0 1"],
];

/// How many squares of each quiet position are tried for a queen that attacks the king's path.
const QUEEN_SQUARES: usize = 2;

/// A position in which White's king would castle across an attacked square, with no loss by it.
pub struct Crossing {
    pub position: Position,
    /// Nearly the same position, without that attack.
    pub control: Position,
}

/// Positions in which White may castle, and has little else to do.
pub fn quiet_castlings() -> impl Iterator<Item = Position> + Send {
    QUIET.iter().map(|fen| fen.parse().expect("these positions are valid"))
}

/// The castling moves whose king and rook are at home, and whose king's path is empty.
pub fn ready_castlings(position: &Position) -> Vec<Move> {
    let side = position.side();
    let is_ready = |wing: &Wing| {
        let squares = wing.squares(side);
        let way = between(squares.king_from, squares.king_to).with(squares.king_to);
        position.has_castlers_at_home(*wing) && (way & position.occupied()).is_empty()
    };
    Wing::ALL.into_iter().filter(is_ready).map(|wing| wing.squares(side).king_move()).collect()
}

/// A quiet position with Black's bishop replaced by a piece of `role`, on `square` if one is given.
fn with_spare(quiet: &Position, role: Role, square: Option<Square>) -> Option<Position> {
    let home = quiet.pieces(Color::Black, Role::Bishop).first()?;
    let mut setup = quiet.setup();
    setup.board[home.index()] = None;
    let taken = setup.board[square.unwrap_or(home).index()].replace(role.of(Color::Black));
    Position::try_from(setup).ok().filter(|_| taken.is_none())
}

fn has_no_capture(position: &Position) -> bool {
    reference::legal_moves(position).iter().all(|&mv| position.captured(mv).is_none())
}

/// The squares that Black attacks, of those that White's king leaves, crosses and reaches.
fn attacked_path(position: &Position, castling: Move) -> Bitboard {
    let path = between(castling.from, castling.to).with(castling.from).with(castling.to);
    path.filter(|&square| !position.attackers(square, Color::Black).is_empty()).collect()
}

/// The crossings of a quiet position in which the attacker is a queen, too dear to give for the rook.
fn past_queen(quiet: Position) -> impl Iterator<Item = Crossing> {
    let castling = ready_castlings(&quiet)[0];
    let with_queen = move |square: Square, attacked: Bitboard| {
        let position = with_spare(&quiet, Role::Queen, Some(square)).filter(has_no_capture)?;
        (attacked_path(&position, castling) == attacked).then_some(position)
    };
    let crossing = move |square: Square| {
        let position = with_queen(square, between(castling.from, castling.to))?;
        let control = attacks::king(square).find_map(|near| with_queen(near, Bitboard::EMPTY))?;
        Some(Crossing { position, control })
    };
    // The queen's furthest squares come first, as she threatens least there.
    Vec::from_iter(Square::all()).into_iter().rev().filter_map(crossing).take(QUEEN_SQUARES)
}

/// Positions that tempt White to castle through check, each with its control.
pub fn crossings() -> impl Iterator<Item = Crossing> + Send {
    let past_pinned = PAST_PINNED.iter().map(|fens| {
        let [position, control] = fens.map(|fen| fen.parse().expect("these positions are valid"));
        Crossing { position, control }
    });
    past_pinned.chain(quiet_castlings().flat_map(past_queen))
}

/// Variants of a quiet position in which castling is illegal: without the right, with a knight on
/// b1 (queenside), and with each kind of attack that forbids it.
pub fn forbidding(quiet: &Position) -> Vec<Position> {
    let castling = ready_castlings(quiet)[0];
    let moved = Square::all().filter_map(|square| with_spare(quiet, Role::Bishop, Some(square)));
    // One position is kept for each set of attacked squares on the king's path.
    let mut kinds = Vec::new();
    let mut found = Vec::new();
    for position in moved.filter(has_no_capture) {
        let attacked = attacked_path(&position, castling);
        if Attack::against(&position, castling).is_some() && !kinds.contains(&attacked) {
            kinds.push(attacked);
            found.push(position);
        }
    }
    found.extend(Position::try_from(Setup { castling: Castling::NONE, ..quiet.setup() }));
    let mut blocked = quiet.setup();
    blocked.board[Square::B1.index()] = Some(Role::Knight.of(Color::White));
    found.extend(Position::try_from(blocked).ok().filter(|_| castling.to == Square::C1));
    found
}

/// Variants of a quiet position in which castling is legal although Black attacks the rook, or the
/// square that only the rook crosses. A variant is `None` if White's pawns shield that square.
pub fn permitting(quiet: &Position) -> Vec<Option<Position>> {
    let castling = ready_castlings(quiet)[0];
    let rooks =
        if castling.to == Square::C1 { &[Square::A1, Square::B1][..] } else { &[Square::H1] };
    let attacking = |&target: &Square| {
        let moved =
            Square::all().filter_map(|square| with_spare(quiet, Role::Bishop, Some(square)));
        moved.filter(has_no_capture).find(|it| {
            !it.attackers(target, Color::Black).is_empty() && reference::is_legal(it, castling)
        })
    };
    rooks.iter().map(attacking).collect()
}

/// Positions that tempt White to castle: each quiet one, and then its variants in which castling is
/// illegal.
pub fn tempting() -> impl Iterator<Item = Position> + Send {
    quiet_castlings()
        .flat_map(|position| [vec![position], forbidding(&position)].concat())
        .chain(crossings().map(|crossing| crossing.position))
}

/// The quiet positions with a queen for Black, who can then give check wherever the king goes.
pub fn tempting_with_queen() -> impl Iterator<Item = Position> + Send {
    quiet_castlings().filter_map(|position| with_spare(&position, Role::Queen, None))
}

#[cfg(test)]
mod tests {
    use super::{
        QUIET, crossings, forbidding, permitting, quiet_castlings, ready_castlings,
        tempting_with_queen,
    };
    use crate::reference::is_legal;

    #[test]
    fn castling_is_forbidden_in_several_ways() {
        for position in quiet_castlings() {
            let (castling, others) = (ready_castlings(&position)[0], forbidding(&position));
            assert!(is_legal(&position, castling), "{position}");
            assert!(others.len() >= 3, "{position}");
            assert!(others.iter().all(|it| !is_legal(it, castling)), "{position}");
        }
    }

    #[test]
    fn an_attack_on_each_square_that_does_not_matter_is_tried() {
        let counts = Vec::from_iter(
            quiet_castlings().take(2).map(|it| permitting(&it).iter().flatten().count()),
        );
        assert_eq!(counts, [1, 2]);
    }

    #[test]
    fn a_crossing_is_illegal_and_its_control_is_legal() {
        assert!(crossings().count() > QUIET.len());
        for crossing in crossings() {
            let castling = ready_castlings(&crossing.position)[0];
            assert!(!crossing.position.in_check(), "{}", crossing.position);
            assert!(!is_legal(&crossing.position, castling), "{}", crossing.position);
            assert!(is_legal(&crossing.control, castling), "{}", crossing.control);
        }
    }

    #[test]
    fn a_queen_does_not_forbid_it() {
        let may_castle = |it: &_| is_legal(it, ready_castlings(it)[0]);
        assert_eq!(tempting_with_queen().filter(may_castle).count(), QUIET.len());
    }
}
