//! The conditions of a failure besides the moving piece: other pieces, and state such as castling
//! rights.

use super::candidate::Candidate;
use super::relation::{others, victim};
use super::test_case::{Answer, TestCase};
use crate::chess::{Bitboard, Castling, Move, Piece, Position, Role, Square, attacks};
use crate::compare::Harness;
use crate::finding::{Experiments, Need, Participant, Relation, Trial};
use crate::reference::{Attack, MoveKind};

/// On how many squares another kind of piece is tried, before the engine is taken to handle it
/// correctly.
const POSTS_TRIED: usize = 3;

impl Experiments {
    /// Whether a move is of the kind that was studied, and meets all the conditions.
    pub fn is_alike(&self, scene: &Position, mv: Move) -> bool {
        (self.is_attacker || MoveKind::of(scene, mv) == self.kind)
            && self.participants.iter().all(|it| it.is_present(scene, mv))
            && self.needs.iter().all(|need| need.is_met(scene, mv))
    }
}

impl Participant {
    /// Extends this participant's roles and colours to cover a piece that has the same relation to
    /// `mv` in a failing position. Returns whether the position has such a piece.
    pub fn widen(&mut self, scene: &Position, mv: Move) -> bool {
        if self.is_present(scene, mv) {
            return true;
        }
        let has_relation = |&at: &Square| Relation::all(scene, mv, at).contains(&self.relation);
        let Some(piece) = others(scene, mv).find(has_relation).and_then(|at| scene.piece_at(at))
        else {
            return false;
        };
        self.is_enemy = self.is_enemy.filter(|&is_enemy| is_enemy == (piece.color != scene.side()));
        if let Some(roles) = self.roles.as_mut().filter(|roles| !roles.contains(&piece.role)) {
            roles.push(piece.role);
            roles.sort();
        }
        let is_every_piece = |roles: &mut Vec<Role>| {
            Role::ALL.into_iter().filter(|&role| role != Role::King).eq(roles.iter().copied())
        };
        self.roles.take_if(is_every_piece);
        true
    }

    /// Whether a position has a piece that fits this participant. If the relation is unknown, any
    /// square will do.
    pub fn is_present(&self, scene: &Position, mv: Move) -> bool {
        others(scene, mv).any(|square| {
            let fits = |piece: Piece| {
                self.is_enemy.is_none_or(|is_enemy| is_enemy == (piece.color != scene.side()))
                    && match &self.roles {
                        Some(roles) => roles.contains(&piece.role),
                        None => piece.role != Role::King,
                    }
            };
            scene.piece_at(square).is_some_and(fits)
                && (self.relation >= Relation::Anywhere
                    || Relation::all(scene, mv, square).contains(&self.relation))
        })
    }
}

impl Need {
    /// Whether a position and move meet this condition.
    pub fn is_met(self, scene: &Position, mv: Move) -> bool {
        match self {
            Self::EnPassantTarget => scene.en_passant() == Some(mv.to),
            Self::EnPassantOnLine => scene.en_passant().is_some_and(|square| {
                let line = |attack: Attack| attacks::between(attack.attacker, attack.target);
                Attack::against(scene, mv).is_some_and(|attack| line(attack).contains(square))
            }),
            Self::EnPassantSquare => scene.en_passant().is_some(),
            Self::CastlingRight => scene.castling() != Castling::NONE,
            Self::GivesUpRight => scene.castling().after_touching(mv.from) != scene.castling(),
            Self::CapturesRight => scene.castling().after_touching(mv.to) != scene.castling(),
            Self::Clock(plies) => scene.halfmove_clock() == plies,
            Self::MoveNumber(number) => scene.fullmove() == number,
        }
    }
}

/// The state that shrinking could not remove from a position, though the move does not obviously
/// depend on it.
pub fn needs(scene: &Position, mv: Move) -> Vec<Need> {
    let kind = MoveKind::of(scene, mv);
    let is_met = |need: &Need| need.is_met(scene, mv);
    let en_passant = [Need::EnPassantTarget, Need::EnPassantOnLine, Need::EnPassantSquare];
    let needs = [
        en_passant.into_iter().find(is_met).filter(|_| kind != MoveKind::EnPassant),
        Some(Need::CastlingRight).filter(|need| is_met(need) && kind != MoveKind::Castling),
        Some(scene.halfmove_clock()).filter(|&plies| plies != 0).map(Need::Clock),
        Some(scene.fullmove()).filter(|&number| number != 1).map(Need::MoveNumber),
    ];
    needs.into_iter().flatten().collect()
}

/// The castling and en passant conditions that the line's first move meets in every failing trial.
/// Conditions that every move of its `kind` meets are left out.
pub fn needs_of_first_move(trials: &[Trial], kind: MoveKind) -> Vec<Need> {
    let is_needed = |need: &Need| {
        let mut failing = trials.iter().filter(|trial| trial.fails);
        failing.all(|trial| need.is_met(&trial.case.root, trial.case.path[0]))
    };
    let en_passant = [Need::EnPassantTarget, Need::EnPassantSquare].into_iter().find(is_needed);
    let needs = [
        (kind != MoveKind::Castling).then_some(Need::GivesUpRight),
        Some(Need::CapturesRight),
        en_passant.filter(|_| kind != MoveKind::EnPassant),
    ];
    needs.into_iter().flatten().filter(is_needed).collect()
}

/// Moves each other piece to every empty square, and finds the relation to the move that it has
/// wherever the engine still fails. The candidate must have no path. The piece on `subject` is
/// skipped, as the placements vary it.
pub fn participants(
    harness: &mut Harness<'_>,
    candidate: &Candidate,
    scene: &Position,
    subject: Square,
) -> Vec<Participant> {
    let Some(mv) = candidate.mv else { return Vec::new() };
    let squares = others(scene, mv) & candidate.occupied() & !Bitboard::of(subject);
    let participant = |square: Square| {
        let piece = scene.piece_at(square)?;
        let (relation, has_exceptions) = if Some(square) == victim(scene, mv) {
            (*Relation::all(scene, mv, square).first()?, false)
        } else {
            deciding_relation(harness, candidate, scene, square)?
        };
        // A king with no particular relation is not a condition: every position has one.
        if piece.role == Role::King && relation >= Relation::Anywhere {
            return None;
        }
        let mut fails_with = |other| fails_with(harness, candidate, square, other, relation);
        // This kind of piece may give check in the other colour, so other kinds are tried too.
        let mut kinds = [piece.role, Role::Knight, Role::Bishop].into_iter();
        let is_either_side = kinds.find_map(|role| fails_with(role.of(!piece.color))) == Some(true);
        let mut roles = Vec::new();
        let mut is_any_role = true;
        for role in Role::ALL.into_iter().filter(|&role| role != Role::King) {
            match if role == piece.role { Some(true) } else { fails_with(role.of(piece.color)) } {
                Some(true) => roles.push(role),
                Some(false) => is_any_role = false,
                None => {}
            }
        }
        roles.extend((piece.role == Role::King).then_some(Role::King));
        // Every capture has a victim, so the victim is a condition only if some kinds of piece are
        // captured correctly.
        if relation == Relation::IsCaptured && is_any_role {
            return None;
        }
        let is_any_role = is_any_role && roles.len() > 1;
        Some(Participant {
            square,
            relation,
            is_enemy: (!is_either_side).then_some(piece.color != scene.side()),
            roles: (!is_any_role).then_some(roles),
            has_exceptions,
        })
    };
    squares.filter_map(participant).collect()
}

/// The relation that the piece on `square` has wherever the engine fails, and whether it also has
/// that where the engine passes.
fn deciding_relation(
    harness: &mut Harness<'_>,
    candidate: &Candidate,
    scene: &Position,
    square: Square,
) -> Option<(Relation, bool)> {
    let mv = candidate.mv?;
    let mut shared = Relation::all(scene, mv, square);
    let is_played = harness.is_played();
    let mut harmless = Vec::new();
    let (mut failed, mut has_passed) = (0, false);
    let posts = !candidate.occupied() & !Bitboard::of(mv.to);
    for to in posts {
        let moved = candidate.with_piece_moved(square, to);
        let Some(test) = moved.and_then(|it| it.test_case(harness.rules)) else { continue };
        let there = Relation::all(&test.case.root, mv, to);
        match harness.ask(&test) {
            Answer::Fails(_) => {
                shared.retain(|relation| there.contains(relation));
                failed += 1;
            }
            Answer::Passes => {
                harmless.extend(there);
                has_passed = true;
            }
            Answer::Void => {}
        }
    }
    // A program that answers only in forced positions needs pieces that just take its other moves
    // away. Unless it was seen to be right without the piece, the piece's relation is chance.
    let without = candidate.without(Bitboard::of(square)).test_case(harness.rules);
    let is_unasked = |test: TestCase| matches!(harness.ask(&test), Answer::Void);
    if is_played && !has_passed && without.is_some_and(is_unasked) {
        return Some((Relation::Unknown, false));
    }
    // "Anywhere" needs failures on most squares, as the test may be valid on only a few of them.
    let is_anywhere = !has_passed && 2 * failed > posts.len();
    let fallback = if is_anywhere { Relation::Anywhere } else { Relation::Unknown };
    let exact = shared.iter().find(|relation| !harmless.contains(relation));
    let relation = exact.or(shared.first()).copied().unwrap_or(fallback);
    Some((relation, harmless.contains(&relation)))
}

/// Whether the engine still fails with `piece`, in the same relation, instead of the piece on
/// `square`. `None` if it cannot have that relation.
fn fails_with(
    harness: &mut Harness<'_>,
    candidate: &Candidate,
    square: Square,
    piece: Piece,
    relation: Relation,
) -> Option<bool> {
    let (mv, rules) = (candidate.mv?, harness.rules);
    let bare = candidate.without(Bitboard::of(square));
    let posts = [square].into_iter().chain((!bare.occupied()).without(square));
    let tests = posts.filter_map(|post| {
        let mut other = bare.clone();
        other.setup.board[post.index()] = Some(piece);
        other.test_case(rules).filter(|test| match relation {
            Relation::Anywhere | Relation::Unknown => post == square,
            _ => Relation::all(&test.case.root, mv, post).contains(&relation),
        })
    });
    let mut verdict = None;
    for test in tests.take(POSTS_TRIED) {
        match harness.ask(&test) {
            Answer::Fails(_) => return Some(true),
            Answer::Passes => verdict = Some(false),
            Answer::Void => {}
        }
    }
    verdict
}
