//! Constructed positions, each built round a rule that engines get wrong.
//!
//! A theme places only the pieces that matter, with White to move. It gives `None` if they do not
//! fit, and it may build nonsense: the caller adds bystanders, checks the result and tries again.

use super::draft::PositionDraft;
use crate::chess::Color::{Black, White};
use crate::chess::{Bitboard, Color, Piece, Role, Square, Wing, attacks};

/// Places the pieces of one theme.
pub type Theme = fn(&mut PositionDraft) -> Option<()>;

const KING: Piece = Role::King.of(White);
const PAWN: Piece = Role::Pawn.of(White);
const BLACK_KING: Piece = Role::King.of(Black);
const BLACK_PAWN: Piece = Role::Pawn.of(Black);
const SIDES: Bitboard = Bitboard(Bitboard::file(0).0 | Bitboard::file(7).0);

/// Enemy pieces, which may include Black's king, guard squares next to White's king.
pub fn guarded_flights(draft: &mut PositionDraft) -> Option<()> {
    let king = draft.place(KING, Bitboard::ALL)?;
    for _ in 0..draft.rng.u32(1..=3) {
        let flight = draft.square(attacks::king(king))?;
        if draft.one_in(4) {
            let bait = draft.piece(Black);
            draft.put(bait, flight);
        }
        let guard = if draft.one_in(3) { BLACK_PAWN } else { draft.pick(&Role::ALL).of(Black) };
        if let Some(post) = draft.place_quietly(guard, draft.posts(guard, flight)) {
            draft.reserve(attacks::between(post, flight).with(flight));
        }
    }
    Some(())
}

/// White pieces stand between a king and enemy sliders. They are pinned if the king is White's, and
/// can give discovered check if it is Black's.
pub fn pins(draft: &mut PositionDraft) -> Option<()> {
    let owner = if draft.one_in(5) { Black } else { White };
    let king = draft.place(Role::King.of(owner), Bitboard::ALL)?;
    pin(draft, king, owner)?;
    for _ in 0..draft.rng.u32(0..3) {
        pin(draft, king, owner);
    }
    Some(())
}

fn pin(draft: &mut PositionDraft, king: Square, owner: Color) -> Option<()> {
    let direction = random_direction(draft);
    let shield = if draft.one_in(4) { PAWN } else { draft.piece(White) };
    let mut last = draft.place_along(shield, king, direction)?;
    if draft.one_in(2) {
        let bait = draft.pick(&[Role::Pawn, Role::Knight]).of(Black);
        draft.place_quietly(bait, attacks::of(shield, last, Bitboard::ALL));
    }
    if draft.one_in(8) {
        let second_shield = draft.any_piece();
        last = draft.place_along(second_shield, last, direction)?;
    }
    let slider = draft.slider(!owner, direction);
    draft.place_along(slider, last, direction).map(drop)
}

/// The king is in check, with pieces at hand to capture or block, some of them pinned.
pub fn check(draft: &mut PositionDraft) -> Option<()> {
    let king = draft.place(KING, Bitboard::ALL)?;
    let piece = draft.piece(Black);
    let checker = draft.aim(piece, king)?;
    for _ in 0..draft.rng.u32(1..=3) {
        let target = draft.square(attacks::between(king, checker).with(checker))?;
        if draft.one_in(2) {
            // Put a pawn one or two steps below the line of check, so that its push blocks the
            // check, jumps past it, or is illegal.
            let ranks = draft.rng.i8(1..=2);
            target.offset(0, -ranks).and_then(|square| draft.put(PAWN, square));
        } else {
            let defender = draft.piece(White);
            draft.aim(defender, target);
        }
    }
    if draft.one_in(4) {
        pin(draft, king, White);
    }
    Some(())
}

/// Two pieces give check, and one of them could be captured.
pub fn double_check(draft: &mut PositionDraft) -> Option<()> {
    let king = draft.place(KING, Bitboard::ALL)?;
    let slider = draft.pick(&[Role::Bishop, Role::Rook, Role::Queen]).of(Black);
    let discovered = draft.aim(slider, king)?;
    let piece = draft.piece(Black);
    let checker = draft.aim(piece, king)?;
    // Place the second checker as if it had just moved off the first one's line, discovering it.
    draft.square(draft.posts(piece, checker) & attacks::between(king, discovered))?;
    let defender = draft.piece(White);
    let target = draft.pick(&[checker, discovered]);
    draft.aim(defender, target).map(drop)
}

/// Black has just made a double step beside a pawn, and the capture opens or closes a line.
pub fn en_passant(draft: &mut PositionDraft) -> Option<()> {
    let victim = draft.place(BLACK_PAWN, Bitboard::rank(4))?;
    let target = victim.offset(0, 1)?;
    let origin = victim.offset(0, 2)?;
    draft.setup.en_passant = Some(target);
    draft.reserve(Bitboard::of(target).with(origin));
    let captor = draft.aim(PAWN, target)?;
    if draft.one_in(4) {
        // Add a second pawn that can capture, or one that could only do so by wrapping round the
        // board's edge.
        let near = Bitboard::rank(3) | Bitboard::rank(4) | Bitboard::rank(5);
        draft.aim(PAWN, target).or_else(|| draft.place(PAWN, SIDES & near));
    }
    let owner = if draft.one_in(4) { Black } else { White };
    match draft.rng.u32(..8) {
        0 => {}
        1 => _ = draft.place(KING, attacks::pawn(Black, victim))?,
        2 | 3 => {
            // Put a king and a slider on the pawns' rank, which en passant clears of both pawns.
            let toward_captor = usize::from(captor < victim);
            let king = Role::King.of(owner);
            let slider = draft.slider(!owner, toward_captor);
            let [near, far] = draft.pick(&[[king, slider], [slider, king]]);
            draft.place_along(near, captor, toward_captor)?;
            draft.place_along(far, victim, toward_captor ^ 1)?;
        }
        _ => {
            let through = draft.pick(&[captor, captor, victim, target, origin]);
            skewer(draft, through, owner)?;
        }
    }
    Some(())
}

/// A pawn is at home, with a piece in its way or pawns waiting to take it en passant.
pub fn double_step(draft: &mut PositionDraft) -> Option<()> {
    let pawn = draft.place(PAWN, Bitboard::rank(1))?;
    let crossed = pawn.offset(0, 1)?;
    let landing = pawn.offset(0, 2)?;
    if draft.one_in(3) {
        let blocker = draft.any_piece();
        let square = draft.pick(&[crossed, landing]);
        return draft.put(blocker, square).map(drop);
    }
    draft.reserve(Bitboard::of(crossed).with(landing));
    let captor = draft.aim(BLACK_PAWN, crossed)?;
    if draft.one_in(2) {
        let through = draft.pick(&[pawn, crossed, landing, captor]);
        let owner = draft.pick(&Color::ALL);
        skewer(draft, through, owner)?;
    }
    Some(())
}

/// White may castle, unless a square is attacked or occupied.
pub fn castling(draft: &mut PositionDraft) -> Option<()> {
    let wing = draft.pick(&Wing::ALL);
    let gap = home(draft, White, wing)?;
    if draft.one_in(3) {
        let wing = draft.pick(&Wing::ALL);
        let gap = home(draft, Black, wing)?;
        draft.reserve(gap);
    }
    let squares = wing.squares(White);
    if draft.one_in(6) {
        let blocker = draft.any_piece();
        draft.place_quietly(blocker, gap);
    }
    draft.reserve(gap);
    if !draft.one_in(5) {
        let target = draft.square(gap.with(squares.king_from).with(squares.rook_from))?;
        let attacker = if draft.one_in(5) { BLACK_PAWN } else { draft.pick(&Role::ALL).of(Black) };
        draft.aim(attacker, target)?;
    }
    Some(())
}

/// Only Black may castle. White's king is off its home square, on an open rank with its own rook at
/// one end, which may tempt a faulty generator to castle there. White pawns stand on the a- and
/// h-files of the neighbouring ranks.
pub fn roaming_king(draft: &mut PositionDraft) -> Option<()> {
    draft.put(BLACK_KING, Square::E8)?;
    for wing in Wing::ALL {
        let corner = draft.put(Role::Rook.of(Black), wing.squares(Black).rook_from)?;
        // A white pawn blocks the rook's file, so that the rook does not restrict White's king.
        draft.put(PAWN, corner.offset(0, -1)?)?;
        draft.setup.castling = draft.setup.castling.with(Black, wing);
    }
    let king = draft.place(KING, !(SIDES | Bitboard::file(1) | Bitboard::file(6)))?;
    let rank = Bitboard::rank(king.rank());
    draft.place_quietly(Role::Rook.of(White), SIDES & rank)?;
    draft.reserve(rank);
    for beside in [-1, 1].into_iter().filter_map(|ranks| king.offset(0, ranks)) {
        for square in SIDES & Bitboard::rank(beside.rank()) {
            draft.put(PAWN, square);
        }
    }
    Some(())
}

/// White can capture a rook that has yet to castle, and Black may be able to take back.
pub fn rook_capture(draft: &mut PositionDraft) -> Option<()> {
    let wing = draft.pick(&Wing::ALL);
    let gap = home(draft, Black, wing)?;
    draft.reserve(gap);
    let corner = wing.squares(Black).rook_from;
    let captor = draft.pick(&Role::ALL).of(White);
    draft.aim(captor, corner)?;
    if draft.one_in(2) {
        let avenger = draft.pick(&Role::PROMOTIONS).of(Black);
        draft.aim(avenger, corner);
    }
    Some(())
}

/// A pawn is about to promote: freely, by capture, under a pin, or to answer a check.
pub fn promotion(draft: &mut PositionDraft) -> Option<()> {
    let pawn = draft.place(PAWN, Bitboard::rank(6))?;
    let ahead = pawn.offset(0, 1)?;
    let prey = draft.pick(&Role::PROMOTIONS).of(Black);
    match draft.rng.u32(..6) {
        0 => skewer(draft, pawn, White)?,
        1 => {
            draft.reserve(Bitboard::of(ahead));
            let along_the_rank = usize::from(draft.rng.bool());
            let checker = draft.slider(Black, along_the_rank);
            draft.place_along(KING, ahead, along_the_rank)?;
            draft.place_along(checker, ahead, along_the_rank ^ 1)?;
        }
        2 => {
            let checker = draft.place(prey, attacks::pawn(White, pawn))?;
            let king = draft.place(KING, draft.posts(prey, checker))?;
            draft.reserve(attacks::between(king, checker));
        }
        3 | 4 => _ = draft.place(prey, attacks::pawn(White, pawn).with(ahead))?,
        _ => _ = draft.place(PAWN, Bitboard::rank(6)),
    }
    Some(())
}

/// Pieces stand on the side files, with enemies where a step round the edge would land.
pub fn edges(draft: &mut PositionDraft) -> Option<()> {
    for _ in 0..draft.rng.u32(1..=3) {
        let piece = draft.pick(&Role::ALL).of(White);
        let Some(square) = draft.place(piece, SIDES) else { continue };
        let files = draft.pick(&[0, 0, 0, 1]) * if square.file() == 0 { -1 } else { 1 };
        let across = square.flip_file().offset(files, draft.rng.i8(-2..=2));
        let enemy = draft.pick(&Role::ALL).of(Black);
        across.and_then(|across| draft.put(enemy, across));
    }
    Some(())
}

/// White has promoted every pawn, and has well over 100 moves.
pub fn crowd(draft: &mut PositionDraft) -> Option<()> {
    draft.put(BLACK_KING, Square::H1);
    draft.put(BLACK_PAWN, Square::H2);
    draft.put(Role::Knight.of(White), Square::G1);
    draft.put(Role::Rook.of(White), Square::G2);
    for role in [Role::Rook, Role::Bishop].into_iter().chain([Role::Queen; 9]) {
        draft.place_quietly(role.of(White), Bitboard::ALL)?;
    }
    Some(())
}

/// A theme with no motif: only kings and random pieces.
pub fn scatter(draft: &mut PositionDraft) -> Option<()> {
    draft.place_kings()?;
    let count = draft.rng.u32(1..=12);
    draft.fill(count, Bitboard::ALL);
    Some(())
}

fn random_direction(draft: &mut PositionDraft) -> usize {
    draft.rng.u8(..8).into()
}

/// Puts `owner`'s king and an enemy slider on either side of a square.
fn skewer(draft: &mut PositionDraft, through: Square, owner: Color) -> Option<()> {
    let direction = random_direction(draft);
    let slider = draft.slider(!owner, direction);
    draft.place_along(Role::King.of(owner), through, direction)?;
    draft.place_along(slider, through, direction ^ 1).map(drop)
}

/// Puts a king and the rook of `wing` on their home squares, with that castling right. Often adds
/// the other rook, with or without its right. Returns the squares between the king and the first
/// rook.
fn home(draft: &mut PositionDraft, color: Color, wing: Wing) -> Option<Bitboard> {
    let squares = wing.squares(color);
    draft.put(Role::King.of(color), squares.king_from)?;
    for each in Wing::ALL {
        if each == wing || draft.one_in(2) {
            draft.put(Role::Rook.of(color), each.squares(color).rook_from)?;
            if each == wing || !draft.one_in(3) {
                draft.setup.castling = draft.setup.castling.with(color, each);
            }
        }
    }
    Some(attacks::between(squares.king_from, squares.rook_from))
}
