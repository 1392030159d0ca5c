//! Whether a wrong move list could come from our reading of it, in a program that is right.

use super::game::small_cases;
use crate::chess::{CastlingTest, Legality, Move, Position, Role, Square};
use crate::compare::play::is_garbled;
use crate::compare::{Harness, Limit};
use crate::engine::{Emulated, Habits, Method, Running, Weighed};
use crate::finding::{Case, Failure, Finding, Symptom, Wrong};
use crate::reference::{self, Attack, MoveKind};

/// Squares for a spare piece, early and late in any order in which a board is scanned.
const SPARE_SQUARES: [Square; 6] =
    [Square::A3, Square::H3, Square::D3, Square::E6, Square::A6, Square::H6];

/// Whether misreading a correct program's list could cause this failure. If so, reading the list
/// again after a played line would confirm nothing.
pub fn may_be_misread(
    running: &Running<'_>,
    habits: &Habits,
    finding: &Finding,
    witness: &Failure,
) -> bool {
    let side = witness.scene().side();
    let is_extra = matches!(witness.symptom, Symptom::Move { wrong: Wrong::Extra, .. });
    let is_tested_later =
        habits.replies.rules.legality == Legality::Legal && !running.engine().has_legal_list(side);
    let may_be_pruned = running.is_hooked_in_search(side)
        && !lacks_one_promotion(finding)
        && !lacks_only_those(running.engine(), finding, witness);
    // A generator that tests the king's path for attacks does not leave that test for later.
    let tests_path =
        running.engine().profile(Method::Lists).rules.castling_test != CastlingTest::None;
    let has_bad_path = |(scene, mv): &(Position, Move)| {
        scene.castling_wing(*mv).is_some()
            && Attack::against(scene, *mv).is_some()
            && is_king_safe(scene, *mv)
    };
    let is_final = tests_path && small_cases(finding, witness).iter().any(has_bad_path);
    is_garbled(witness) || may_be_pruned || is_extra && is_tested_later && !is_final
}

/// Whether a king's move ends on a square that is not attacked.
fn is_king_safe(scene: &Position, mv: Move) -> bool {
    scene.after(mv).attackers(mv.to, !scene.side()).is_empty()
}

/// Whether the program's search takes up a listed move that its piece cannot make at all, or castling
/// that is forbidden. A test for check may try out a move that leaves the king attacked, so such a
/// move proves nothing.
pub fn searches_wrong_move(running: &mut Running<'_>, witness: &Failure) -> bool {
    let (&Symptom::Move { wrong: Wrong::Extra, mv }, scene) = (&witness.symptom, witness.scene())
    else {
        return false;
    };
    if is_garbled(witness) {
        return false;
    }
    if scene.castling_wing(mv).is_some() {
        // Castling too may be made in order to test it, so a reply to it must be seen.
        let weighed = running.weighs(&scene, mv, Weighed::Answered);
        return is_king_safe(&scene, mv) && weighed == Some(Weighed::Answered);
    }
    let is_impossible = !scene.by_role(Role::King).contains(mv.from)
        && MoveKind::of(&scene, mv) <= MoveKind::Capture
        && Attack::against(&scene, mv).is_none();
    is_impossible && running.makes_in_search(&scene, mv)
}

/// Whether a list still lacks the finding's moves and no others, when its side is given one more
/// piece in various places. A cut-off would lose that piece's moves too, in some of them.
fn lacks_only_those(engine: &Emulated, finding: &Finding, witness: &Failure) -> bool {
    let (scene, lists) = (witness.scene(), engine.by(Method::Lists));
    let (Some(lost), Ok(mut harness)) =
        (finding.missing.first(), Harness::start(&lists, Limit::default()))
    else {
        return false;
    };
    let is_pawns = scene.by_role(Role::Pawn).contains(lost.from);
    let spare = if is_pawns { Role::Knight } else { Role::Pawn }.of(scene.side());
    let with_spare = |square: Square| {
        let mut setup = scene.setup();
        let is_free = setup.board[square.index()].replace(spare).is_none();
        let position = Position::try_from(setup).ok().filter(|_| is_free)?;
        let legal = reference::legal_moves(&position);
        let has_all = finding.missing.iter().all(|mv| legal.contains(mv));
        (has_all && legal.iter().any(|mv| mv.from == square)).then_some(position)
    };
    let variants = Vec::from_iter(SPARE_SQUARES.into_iter().filter_map(with_spare));
    let is_lost =
        |failure: &Failure| failure.symptom.mv().is_some_and(|mv| finding.missing.contains(&mv));
    let lacks_those = |position: &Position| {
        let failures = harness.failures(&Case::new(*position, 1), None).unwrap_or_default();
        !failures.is_empty() && failures.iter().all(is_lost)
    };
    2 * variants.len() >= SPARE_SQUARES.len() && variants.iter().all(lacks_those)
}

/// Whether a list lacks nothing but one of a pawn's four promotions. The other three show that the
/// search reaches that pawn, and that the promoted piece is read.
fn lacks_one_promotion(finding: &Finding) -> bool {
    matches!(finding.missing[..], [mv] if mv.promotion.is_some()) && finding.extra.is_empty()
}

/// Whether a move may be missing only because the search stopped at another that ends the game.
pub fn may_be_cut_off(witness: &Failure) -> bool {
    let scene = witness.scene();
    let ends_game = |&mv: &Move| reference::legal_moves(&scene.after(mv)).is_empty();
    matches!(witness.symptom, Symptom::Move { wrong: Wrong::Missing, .. })
        && reference::legal_moves(&scene).iter().any(ends_game)
}
