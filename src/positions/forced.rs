//! Positions in which the side to move has one legal move or none, so that a program's choice of
//! move shows what its generator lists.

use fastrand::Rng;

use super::sound::has_playable_material;
use super::{generated, is_sound, near_misses};
use crate::chess::{Bitboard, Color, Move, Position, Role, Rules, Setup, attacks};
use crate::reference::{self, MoveKind, Obstacle};

/// The kinds of forced move that [`forced`] cycles through. `None` stands for a mate or a
/// stalemate.
const FORCED_MOVES: [Option<ForcedMove>; 16] = [
    Some(ForcedMove::Piece(Role::King)),
    None,
    Some(ForcedMove::Piece(Role::Pawn)),
    Some(ForcedMove::Kind(MoveKind::EnPassant)),
    None,
    Some(ForcedMove::Piece(Role::Knight)),
    Some(ForcedMove::Kind(MoveKind::Promotion)),
    None,
    Some(ForcedMove::Piece(Role::Bishop)),
    Some(ForcedMove::Kind(MoveKind::DoubleStep)),
    None,
    Some(ForcedMove::Piece(Role::Rook)),
    Some(ForcedMove::Piece(Role::Pawn)),
    None,
    Some(ForcedMove::Piece(Role::Queen)),
    Some(ForcedMove::Piece(Role::King)),
];

#[derive(Clone, Copy)]
enum ForcedMove {
    Piece(Role),
    Kind(MoveKind),
}

/// Forced position number `index` of the stream that `seed` names, with `side` to move.
pub fn forced(seed: u64, index: u64, side: Color) -> Position {
    let rng = &mut Rng::with_seed(Rng::with_seed(seed).u64(..).wrapping_add(index));
    let wanted = FORCED_MOVES[(index % FORCED_MOVES.len() as u64) as usize];
    loop {
        let start = generated(seed, rng.u64(..)).with_side(side);
        let composed = match wanted {
            Some(wanted) => pick_legal(&start, wanted, rng).and_then(|mv| {
                let start = stripped(&start, mv, Bitboard::EMPTY)?;
                with_only_move(&start, needed_by(&start, mv), mv, rng)
            }),
            None => pick_illegal(&start, rng).and_then(|mv| {
                let start = stripped(&start, mv, start.by_color(!side))?;
                with_no_move_but(&start, needed_by(&start, mv), mv, rng)
            }),
        };
        if let Some(position) = composed {
            return position;
        }
    }
}

fn pick_legal(position: &Position, wanted: ForcedMove, rng: &mut Rng) -> Option<Move> {
    let mut moves = reference::legal_moves(position);
    moves.retain(|&mv| match wanted {
        ForcedMove::Piece(role) => {
            position.by_role(role).contains(mv.from) && position.castling_wing(mv).is_none()
        }
        ForcedMove::Kind(kind) => MoveKind::of(position, mv) == kind,
    });
    rng.choice(moves)
}

/// A random illegal move. Each reason for illegality that occurs in the position is equally likely.
fn pick_illegal(position: &Position, rng: &mut Rng) -> Option<Move> {
    let with_obstacle = |mv| Some((Obstacle::to(position, mv, Rules::STANDARD)?, mv));
    let mut moves = Vec::from_iter(near_misses(position).into_iter().filter_map(with_obstacle));
    // Favour moves that leave the king attacked: forced positions exist mainly to test that rule.
    if rng.u32(..4) > 0 {
        moves.retain(|(obstacle, _)| matches!(obstacle, Obstacle::Attack(_)));
    }
    moves.sort_unstable();
    let kinds = Vec::from_iter(moves.chunk_by(|a, b| a.0 == b.0));
    rng.choice(rng.clone().choice(kinds)?).map(|&(_, mv)| mv)
}

/// The squares that a move depends on.
fn needed_by(position: &Position, mv: Move) -> Bitboard {
    let victim = position.en_passant().and_then(|at| at.offset(0, -position.side().forward()));
    let way = attacks::between(mv.from, mv.to);
    way.with(mv.from).with(mv.to) | victim.into_iter().collect()
}

/// The position with only the kings, the pieces that a move depends on, and those in `others`.
fn stripped(position: &Position, mv: Move, others: Bitboard) -> Option<Position> {
    let mut setup = Setup { castling: Default::default(), halfmove_clock: 0, ..position.setup() };
    let kept = needed_by(position, mv) | position.by_role(Role::King) | others;
    (position.occupied() & !kept).for_each(|square| setup.board[square.index()] = None);
    setup.try_into().ok()
}

/// Edits a position outside `kept` until `mv` is its only legal move, ignoring the choice of
/// promotion. The game continues after it, so that a program has no reason to resign or claim a
/// draw.
pub fn with_only_move(
    start: &Position,
    kept: Bitboard,
    mv: Move,
    rng: &mut Rng,
) -> Option<Position> {
    let distance = |position: &Position| {
        let moves = reference::moves(position, Rules::STANDARD);
        let others = moves.iter().filter(|it| (it.from, it.to) != (mv.from, mv.to)).count();
        let goes_on = || {
            let after = position.after(mv);
            !reference::lacks_mating_material(&after)
                && !reference::legal_moves(&after).is_empty()
                && !reference::is_doomed(position)
        };
        moves
            .contains(&mv)
            .then(|| others + usize::from(others > 0 || !is_fair(position) || !goes_on()))
    };
    reference::compose(start, kept, rng, distance)
}

/// Edits a position outside `kept` until it has no legal move, and `mv` is illegal by only one
/// rule. A program that gets that rule wrong will play `mv`.
pub fn with_no_move_but(
    start: &Position,
    kept: Bitboard,
    mv: Move,
    rng: &mut Rng,
) -> Option<Position> {
    let obstacle = Obstacle::to(start, mv, Rules::STANDARD)?;
    let side = start.side();
    let is_attack = matches!(obstacle, Obstacle::Attack(_));
    let distance = |position: &Position| {
        let after = position.after(mv);
        let attackers = after.attackers(after.king(side), !side).len();
        let count = reference::moves(position, Rules::STANDARD).len();
        let is_done = || {
            is_fair(position)
                && !reference::lacks_mating_material(position)
                && Obstacle::to(position, mv, Rules::STANDARD) == Some(obstacle)
        };
        (attackers == usize::from(is_attack)).then(|| count + usize::from(count > 0 || !is_done()))
    };
    reference::compose(start, kept, rng, distance)
}

/// Changes a position outside `kept` until it has one legal move, which captures nothing, and one
/// piece attacks the king after its `step`. A program that overlooks that attack has a choice.
pub fn with_one_move_beside(
    start: &Position,
    kept: Bitboard,
    step: Move,
    rng: &mut Rng,
) -> Option<Position> {
    let distance = |position: &Position| {
        let attackers = position.after(step).attackers(step.to, !position.side());
        let moves = reference::legal_moves(position);
        let is_done = || {
            moves.len() == 1
                && position.captured(moves[0]).is_none()
                && is_fair(position)
                && !reference::is_doomed(position)
        };
        (attackers.len() == 1).then(|| moves.len().abs_diff(1) + usize::from(!is_done()))
    };
    reference::compose(start, kept, rng, distance)
}

/// Whether a game could reach the position, as far as its checks, material and last move show.
fn is_fair(position: &Position) -> bool {
    is_sound(position)
        && has_playable_material(position)
        && reference::ways_into(position).next().is_some()
}

#[cfg(test)]
mod tests {
    use super::{Color, forced};
    use crate::reference::legal_moves;

    #[test]
    fn the_stream_has_only_moves_mates_and_stalemates() {
        let mut counts = [0; 3];
        for position in (0..64).map(|index| forced(0, index, Color::Black)) {
            let moves = legal_moves(&position);
            assert_eq!(position.side(), Color::Black);
            assert!(moves.iter().all(|mv| (mv.from, mv.to) == (moves[0].from, moves[0].to)));
            counts[if moves.is_empty() { usize::from(position.in_check()) } else { 2 }] += 1;
        }
        assert!(counts.iter().all(|&count| count >= 3), "{counts:?}");
    }
}
