//! Random sequences of moves, for the bugs that depend on how a position was reached.

use fastrand::Rng;

use super::draft::PositionDraft;
use super::sound::{has_playable_material, is_sound};
use crate::chess::{Bitboard, Color, Move, Position, Role, Rules, Square, Wing};
use crate::reference;

/// A random game moves a pawn or captures before its halfmove clock reaches this, as some engines
/// stop at 100.
const HIGHEST_CLOCK: u16 = 80;

/// A random position that stresses castling rights: pieces attack the corners, pawns are about to
/// promote, and a rook or queen may stand on a king's home square.
pub fn home_ranks(rng: &mut Rng) -> Position {
    loop {
        let mut draft = PositionDraft::new(rng);
        let drafted = Color::ALL.into_iter().try_for_each(|color| home_rank(&mut draft, color));
        let placed = drafted.and_then(|()| draft.place_kings());
        for _ in 0..draft.pick(&[1, 2, 3, 4]) {
            let corner = draft.pick(&[Square::A1, Square::H1, Square::A8, Square::H8]);
            let piece = draft.any_piece();
            draft.place_quietly(piece, draft.posts(piece, corner));
        }
        let bystanders = draft.pick(&[0, 0, 1, 2]);
        draft.fill(bystanders, !Bitboard::BACK_RANKS);
        draft.setup.side = draft.pick(&Color::ALL);
        let position = placed.and_then(|()| Position::try_from(draft.setup).ok());
        if let Some(position) = position.filter(|it| is_sound(it) && has_playable_material(it)) {
            return position;
        }
    }
}

fn home_rank(draft: &mut PositionDraft<'_>, color: Color) -> Option<()> {
    let home = Wing::King.squares(color).king_from;
    if draft.one_in(5) {
        let role = draft.pick(&[Role::Rook, Role::Queen]);
        let owner = draft.pick(&[color, color, !color]);
        return draft.put(role.of(owner), home).map(drop);
    }
    draft.put(Role::King.of(color), home)?;
    for wing in Wing::ALL {
        if !draft.one_in(3) {
            draft.put(Role::Rook.of(color), wing.squares(color).rook_from)?;
            if !draft.one_in(5) {
                draft.setup.castling = draft.setup.castling.with(color, wing);
            }
        }
    }
    if draft.one_in(4) {
        draft.place(Role::Pawn.of(!color), Bitboard::rank(color.relative_rank(1)));
    }
    Some(())
}

/// A random line of at most `plies` moves that favours moves which change castling rights, or look
/// as if they might. It continues while a king or rook can return home, or a piece that captured a
/// rook can be recaptured.
pub fn short_line(root: &Position, rules: Rules, plies: usize, rng: &mut Rng) -> Vec<Move> {
    let mut position = *root;
    let mut line: Vec<Move> = Vec::new();
    // For each side, the move that brings back a piece which has just given up a right.
    let mut returns: [Option<Move>; 2] = [None; 2];
    while line.len() < plies {
        let back = returns[position.side().index()].take();
        let own_last = line.len().checked_sub(2).map(|index| line[index]);
        let weight = |mv: Move| match own_last {
            _ if Some(mv) == back => 400,
            Some(last) if last.promotion.is_some() && last.to == mv.from => 40,
            _ => interest(&position, mv),
        };
        let Some(mv) = choose(&position, rules, weight, rng) else { break };
        if position.castling().after_touching(mv.from) != position.castling() && rng.bool() {
            returns[position.side().index()] = Some(Move::new(mv.to, mv.from));
        }
        let takes_rook = position.castling().after_touching(mv.to) != position.castling();
        position.play(mv);
        line.push(mv);
        if returns == [None; 2] && !takes_rook && rng.u32(..5) < 2 {
            break;
        }
    }
    line
}

/// A move's weight: higher if it is likely to hit a special case in an engine's make or move
/// parser.
fn interest(position: &Position, mv: Move) -> u32 {
    let squares = || Color::ALL.into_iter().flat_map(|color| Wing::ALL.map(|it| it.squares(color)));
    let is_corner = |square| squares().any(|it| it.rook_from == square);
    let is_pawn = position.by_role(Role::Pawn).contains(mv.from);
    let is_rook = position.by_role(Role::Rook).contains(mv.from);
    match () {
        () if is_corner(mv.to) && position.occupied().contains(mv.to) => 100,
        () if Some(mv.to) == position.en_passant() => 100,
        () if squares().any(|it| it.king_move() == mv) => 50,
        () if is_pawn && mv.from.rank().abs_diff(mv.to.rank()) == 2 => 12,
        () if mv.promotion.is_some() => 12,
        () if squares().any(|it| it.king_from == mv.from) => 10,
        () if is_corner(mv.from) || is_corner(mv.to) => 4,
        () if is_rook && matches!(mv.from.file(), 0 | 7) => 3,
        () => 1,
    }
}

/// A random game of `plies` moves from the start position, unless it ends sooner. It makes few
/// captures and pawn moves, so that some remain to reset the halfmove clock.
pub fn long_game(rules: Rules, plies: usize, rng: &mut Rng) -> Vec<Move> {
    let mut position = Position::start();
    let next = |_| {
        let weight = |mv| match (position.after(mv), position.halfmove_clock() >= HIGHEST_CLOCK) {
            (next, _) if next.in_check() => 1,
            (next, is_due) if (next.halfmove_clock() == 0) == is_due => 10_000,
            (_, true) => 1,
            (_, false) => 2_000,
        };
        let mv = choose(&position, rules, weight, rng)?;
        position.play(mv);
        (!position.has_had_fifty_moves()).then_some(mv)
    };
    (0..plies).map_while(next).collect()
}

/// Picks a weighted random move among those that lead to a valid position.
fn choose(
    position: &Position,
    rules: Rules,
    weight: impl Fn(Move) -> u32,
    rng: &mut Rng,
) -> Option<Move> {
    let moves = reference::moves(position, rules.legal());
    let weights: Vec<u32> = moves.iter().map(|&mv| weight(mv)).collect();
    let mut left = rng.u32(..weights.iter().sum::<u32>().max(1));
    let index = weights.iter().position(|&weight| {
        let is_hit = left < weight;
        left = left.saturating_sub(weight);
        is_hit
    })?;
    Some(moves[index]).filter(|&mv| position.after(mv).is_valid())
}

#[cfg(test)]
mod tests {
    use super::{Rng, Rules, home_ranks, long_game, reference, short_line};
    use crate::chess::{Move, Position};

    fn assert_legal(mut position: Position, line: &[Move]) {
        for &mv in line {
            assert!(reference::is_legal(&position, mv), "{mv} in {position}");
            position.play(mv);
        }
    }

    #[test]
    fn lines_are_legal_and_often_bring_a_king_back() {
        let (rng, mut returns) = (&mut Rng::with_seed(0), 0);
        for _ in 0..500 {
            let root = home_ranks(rng);
            let line = short_line(&root, Rules::STANDARD, 6, rng);
            assert_legal(root, &line);
            let king = root.king(root.side());
            returns +=
                u32::from(matches!(line[..], [a, _, b, ..] if a.from == king && b.to == king));
        }
        assert!(returns >= 10, "{returns}");
    }

    #[test]
    fn games_are_legal_and_long() {
        let game = long_game(Rules::STANDARD, 600, &mut Rng::with_seed(0));
        assert_legal(Position::start(), &game);
        assert_eq!(game.len(), 600);
    }
}
