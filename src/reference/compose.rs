//! Builds test positions: ones in which a move is forced, and ones that lead to a given position in
//! one move.

use fastrand::Rng;

use super::{is_legal, moves};
use crate::chess::{Bitboard, Move, Piece, Position, Role, Rules, Setup, Square, attacks};

/// The most changes that [`compose`] tries. A search that needs more seldom succeeds at all.
const MOST_CHANGES: usize = 1_500;
/// One change in this many is kept even if it is worse, to escape a local minimum.
const SETBACK_EVERY: u32 = 50;
/// How many pieces of each role a side starts with. Every piece list has room for these.
const START_COUNTS: [usize; 6] = [8, 2, 2, 2, 1, 1];

/// Adds, removes and moves pieces at random until `distance` gives 0. The squares in `kept` stay as
/// they are. `distance` gives `None` for a position that is of no use.
pub fn compose(
    start: &Position,
    kept: Bitboard,
    rng: &mut Rng,
    distance: impl Fn(&Position) -> Option<usize>,
) -> Option<Position> {
    let mut current = *start;
    let mut current_distance = distance(start).unwrap_or(usize::MAX);
    for _ in 0..MOST_CHANGES {
        if current_distance == 0 {
            break;
        }
        let Some(next) = changed(&current, kept, rng) else { continue };
        let Some(next_distance) = distance(&next) else { continue };
        if next_distance <= current_distance || rng.u32(..SETBACK_EVERY) == 0 {
            current = next;
            current_distance = next_distance;
        }
    }
    (current_distance == 0).then_some(current)
}

/// A position with one piece added, removed or moved, if the result is valid.
fn changed(position: &Position, kept: Bitboard, rng: &mut Rng) -> Option<Position> {
    let mut setup = position.setup();
    let target = any_square(!(position.occupied() | kept), rng)?;
    let loose = position.occupied() & !kept;
    // A quarter of the changes add a piece, a quarter remove one, and the rest move one.
    match rng.u32(..8) {
        0..2 => {
            // Most added pieces are the opponent's, as they restrict the moves of the side to move.
            let color = if rng.u32(..4) == 0 { position.side() } else { !position.side() };
            let role = Role::ALL[rng.usize(..Role::King.index())];
            if position.pieces(color, role).len() >= START_COUNTS[role.index()] {
                return None;
            }
            setup.board[target.index()] = Some(role.of(color));
        }
        2..4 => setup.board[any_square(loose & !position.by_role(Role::King), rng)?.index()] = None,
        _ => setup.board.swap(any_square(loose, rng)?.index(), target.index()),
    }
    Position::try_from(setup).ok()
}

fn any_square(mut squares: Bitboard, rng: &mut Rng) -> Option<Square> {
    let index = rng.usize(..squares.len().max(1));
    squares.nth(index)
}

/// The positions from which a legal move leads to `position`, each with that move. Those whose move
/// captures nothing come first.
pub fn ways_into(position: &Position) -> impl Iterator<Item = (Position, Move)> + use<> {
    let position = *position;
    let victims =
        [None, Some(Role::Pawn.of(position.side())), Some(Role::Knight.of(position.side()))];
    victims.into_iter().flat_map(move |victim| {
        let last_moves =
            position.by_color(!position.side()).flat_map(move |to| moves_onto(&position, to));
        last_moves.filter_map(move |mv| Some((taken_back(&position, mv, victim)?, mv)))
    })
}

/// The moves by which the piece on `to` may have come there.
fn moves_onto(position: &Position, to: Square) -> Vec<Move> {
    let Some(piece) = position.piece_at(to) else { return Vec::new() };
    let behind = |ranks: i8| to.offset(0, -ranks * piece.color.forward());
    let pawn_origins =
        attacks::pawn(!piece.color, to) | [1, 2].into_iter().filter_map(behind).collect();
    let from = |origins: Bitboard, promotion| {
        (origins & !position.occupied()).map(move |from| Move { from, to, promotion })
    };
    if piece.role == Role::Pawn {
        return from(pawn_origins, None).collect();
    }
    let mut found = Vec::from_iter(from(attacks::of(piece, to, position.occupied()), None));
    if piece.role != Role::King && piece.color.relative_rank(to.rank()) == 7 {
        found.extend(from(pawn_origins, Some(piece.role)));
    }
    found
}

/// The position before a move that captured `victim`, if the move leads from there to `position`.
fn taken_back(position: &Position, mv: Move, victim: Option<Piece>) -> Option<Position> {
    let mut setup = Setup { side: !position.side(), en_passant: None, ..position.setup() };
    let pawn = mv.promotion.map(|_| Role::Pawn.of(setup.side));
    setup.board[mv.from.index()] = pawn.or(position.piece_at(mv.to));
    setup.board[mv.to.index()] = victim;
    let before = Position::try_from(setup).ok()?;
    let after = before.after(mv);
    let is_same =
        after.castling() == position.castling() && after.en_passant() == position.en_passant();
    (is_same && is_legal(&before, mv)).then_some(before)
}

/// Whether, after any move, the opponent can mate or stalemate at once or after one more check. A
/// program may resign in such a position, or score all its moves alike.
pub fn is_doomed(position: &Position) -> bool {
    is_doomed_within(position, 2)
}

fn is_doomed_within(position: &Position, turns: u32) -> bool {
    let ends_it = |before: &Position, mv: Move| {
        let after = before.after(mv);
        moves(&after, Rules::STANDARD).is_empty()
            || turns > 1 && after.in_check() && is_doomed_within(&after, turns - 1)
    };
    moves(position, Rules::STANDARD).into_iter().all(|own| {
        let before = position.after(own);
        moves(&before, Rules::STANDARD).into_iter().any(|mv| ends_it(&before, mv))
    })
}

/// Whether nobody has a pawn, a rook or a queen. A program may call the game drawn then.
pub fn lacks_mating_material(position: &Position) -> bool {
    [Role::Pawn, Role::Rook, Role::Queen].iter().all(|&role| position.by_role(role).is_empty())
}

#[cfg(test)]
mod tests {
    use super::{Bitboard, Position, Rng, compose, is_doomed, ways_into};
    use crate::reference::legal_moves;

    fn position(fen: &str) -> Position {
        fen.parse().unwrap()
    }

    #[test]
    fn a_stalemate_can_be_composed() {
        let distance = |it: &Position| (!it.in_check()).then(|| legal_moves(it).len());
        let start = position("8/8/3k4/8/8/8/8/4K3 b - -");
        let found = compose(&start, Bitboard::EMPTY, &mut Rng::with_seed(1), distance).unwrap();
        assert!(legal_moves(&found).is_empty() && !found.in_check(), "{found}");
    }

    #[test]
    fn only_the_double_step_leads_to_an_en_passant_square() {
        let ways = Vec::from_iter(ways_into(&position("4k3/8/8/8/3pP3/8/8/4K3 b - e3")));
        assert_eq!(ways.len(), 1);
        assert_eq!(ways[0].1.to_string(), "e2e4");
    }

    #[test]
    fn a_check_that_only_a_capture_can_have_given_has_a_way_in() {
        let mut ways = ways_into(&position("8/8/8/3k4/4P3/4P3/8/K7 b - -"));
        assert!(ways.all(|(before, mv)| before.captured(mv).is_some()));
        assert!(ways_into(&position("8/8/8/3k4/4P3/4P3/8/K7 b - -")).next().is_some());
    }

    #[test]
    fn a_side_is_doomed_only_if_mate_is_near() {
        assert!(is_doomed(&position("7k/8/6K1/8/8/8/8/R7 b - -")));
        assert!(!is_doomed(&position("8/8/3k4/8/8/8/8/R3K3 b - -")));
    }
}
