//! Which rule of chess a shrunk failure is about.

use std::cmp::Ordering;
use std::fmt;

use super::obstacle::{Attack, Exposure, MoveKind, Obstacle};
use super::signature::Class;
use crate::chess::{Castling, Move, Position, Role, Rules, Square};
use crate::diff::probe::{Failure, Field, Wrong};
use crate::reference;

/// A part of an engine that can have a fault of its own.
///
/// Engines use one table of steps both to move a man and to find its attacks, so the two are one
/// topic. Pawns are the exception.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    PawnAttack,
    PawnStep,
    PawnCapture,
    Knight,
    Diagonal,
    Straight,
    King,
    /// Pins and the answers to a check.
    KingSafety,
    Promotion,
    EnPassant,
    EnPassantSafety,
    /// The en passant square's effect on other moves.
    EnPassantSquare,
    Castling,
    CastlingSafety,
    /// Moves of men that are not there.
    Phantom,
    OwnCapture,
    /// Sliders that pass through men.
    Blockers,
    Edge,
    Crowd,
    SetUp(Field),
    /// A part of the position that make gets wrong, and the special move that it takes, if any.
    Make(Field, Option<MoveKind>),
    /// The same for unmake.
    Unmake(Field, Option<MoveKind>),
    /// What was searched before matters.
    History,
    Count(Ordering),
    Fault(String),
}

impl Topic {
    /// The topics of a shrunk failure, the main one first.
    pub fn all_of(witness: &Failure, rules: Rules) -> Vec<Self> {
        let scene = witness.scene();
        let special = |field| {
            let kind = witness.symptom.mv().map(|mv| MoveKind::of(&scene, mv));
            kind.filter(|&kind| field == Field::Board && kind >= MoveKind::Promotion)
        };
        vec![match (Class::of(witness, rules), witness.symptom.mv()) {
            (Class::Fault(gist), _) => Self::Fault(gist),
            _ if witness.case.depth > 1 => Self::History,
            (Class::SetUp(field), _) => Self::SetUp(field),
            (Class::Made(field), _) => Self::Make(field, special(field)),
            (Class::Restored(field), _) => Self::Unmake(field, special(field)),
            _ if is_about_make(witness) => Self::Make(spoiled_field(witness), None),
            _ if is_crowded(witness) => Self::Crowd,
            (Class::Move(wrong, obstacle), Some(mv)) => {
                return Self::of_move(&scene, mv, wrong, obstacle);
            }
            (Class::Count(ordering), _) => Self::Count(ordering),
            (Class::Move(..), None) => unreachable!("a wrong move has a move"),
        }]
    }

    fn of_move(scene: &Position, mv: Move, wrong: Wrong, obstacle: Option<Obstacle>) -> Vec<Self> {
        let kind = MoveKind::of(scene, mv);
        let subject = Subject::of(scene, mv, wrong);
        let is_attack = matches!(obstacle, Some(Obstacle::Attack(_)));
        let is_about_safety =
            is_attack || wrong == Wrong::Missing && bystander(scene, mv).is_some();
        let role = scene.piece_at(subject.square).map_or(Role::King, |man| man.role);
        let topic = match (kind, obstacle) {
            (_, Some(Obstacle::NoMan)) => Self::Phantom,
            (MoveKind::EnPassant, _) if is_about_safety => Self::EnPassantSafety,
            (MoveKind::EnPassant, _) => Self::EnPassant,
            _ if scene.en_passant().is_some() => Self::EnPassantSquare,
            // Only its en passant square tells a double step from the single step that was tried.
            (MoveKind::DoubleStep, _) if is_attack => Self::EnPassantSquare,
            (MoveKind::Castling, _) if is_about_safety => Self::CastlingSafety,
            (MoveKind::Castling, _) => Self::Castling,
            (MoveKind::Promotion, _) => Self::Promotion,
            _ if subject.is_attacker && role == Role::Pawn => Self::PawnAttack,
            _ if is_about_safety && !subject.is_attacker => Self::KingSafety,
            _ => Self::of_man(role, subject.square, mv.to),
        };
        let shared = match obstacle {
            Some(Obstacle::OwnMan) => Some(Self::OwnCapture),
            Some(Obstacle::Blocked) if matches!(topic, Self::Diagonal | Self::Straight) => {
                Some(Self::Blockers)
            }
            Some(Obstacle::Wraps) => Some(Self::Edge),
            _ => None,
        };
        [topic].into_iter().chain(shared).collect()
    }

    /// The topic of a man's way from one square to another.
    pub fn of_man(role: Role, from: Square, to: Square) -> Self {
        let is_straight = from.file() == to.file() || from.rank() == to.rank();
        match role {
            Role::Pawn if from.file() == to.file() => Self::PawnStep,
            Role::Pawn => Self::PawnCapture,
            Role::Knight => Self::Knight,
            Role::King => Self::King,
            Role::Rook => Self::Straight,
            Role::Queen if is_straight => Self::Straight,
            Role::Bishop | Role::Queen => Self::Diagonal,
        }
    }

    /// Whether two topics are one fault. A fault in ordinary moves shows in special ones too.
    pub fn meets(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Make(a, x), Self::Make(b, y)) | (Self::Unmake(a, x), Self::Unmake(b, y)) => {
                a == b && (x == y || x.is_none() || y.is_none())
            }
            _ => self == other,
        }
    }
}

/// Whether a shrunk failure still needs so many men or moves that it is about their number.
pub fn is_crowded(witness: &Failure) -> bool {
    witness.men() >= 9 || reference::moves(&witness.scene(), Rules::STANDARD).len() >= 60
}

/// Whether a list is wrong only when the engine has played its own way to a position that it
/// could have been given.
pub fn is_about_make(witness: &Failure) -> bool {
    !witness.line.is_empty() && witness.scene().is_valid()
}

/// What the moves of a witness's line must have spoiled, going by what the case could not lose.
fn spoiled_field(witness: &Failure) -> Field {
    let kind = witness.symptom.mv().map(|mv| MoveKind::of(&witness.scene(), mv));
    match kind {
        _ if witness.case.root.castling() != Castling::NONE => Field::Castling,
        Some(MoveKind::EnPassant) => Field::EnPassant,
        _ => Field::Board,
    }
}

/// An enemy man other than the king that the move does not take, or that gives check.
fn bystander(scene: &Position, mv: Move) -> Option<Square> {
    let after = scene.after(mv);
    let enemies = after.by_color(!scene.side()) & !after.by_role(Role::King);
    enemies.first().or(scene.checkers().first().filter(|_| mv.from != scene.king(scene.side())))
}

/// The man whose rule a wrong move breaks.
#[derive(Clone, Copy, Debug)]
pub struct Subject {
    /// Where it stands.
    pub square: Square,
    /// Whether it is an enemy man whose attack on a king's step is seen wrongly, not the mover.
    pub is_attacker: bool,
}

impl Subject {
    /// The subject of a wrong move in a shrunk position.
    pub fn of(scene: &Position, mv: Move, wrong: Wrong) -> Self {
        let is_step =
            mv.from == scene.king(scene.side()) && MoveKind::of(scene, mv) != MoveKind::Castling;
        let attacker = match wrong {
            Wrong::Extra => Attack::against(scene, mv)
                .filter(|attack| attack.exposure == Exposure::Step)
                .map(|attack| attack.attacker),
            Wrong::Missing if is_step => bystander(scene, mv),
            Wrong::Missing | Wrong::Duplicate => None,
        };
        Self { square: attacker.unwrap_or(mv.from), is_attacker: attacker.is_some() }
    }
}

impl fmt::Display for Topic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let field = |field| super::wording::field_name(field);
        f.write_str(match self {
            Self::PawnAttack => "pawn attacks",
            Self::PawnStep => "pawn steps",
            Self::PawnCapture => "pawn captures",
            Self::Knight => "knights",
            Self::Diagonal => "diagonals",
            Self::Straight => "ranks and files",
            Self::King => "kings",
            Self::KingSafety => "pins and checks",
            Self::Promotion => "promotion",
            Self::EnPassant => "en passant",
            Self::EnPassantSafety => "en passant and check",
            Self::EnPassantSquare => "the en passant square",
            Self::Castling => "castling",
            Self::CastlingSafety => "castling and check",
            Self::Phantom => "men that are not there",
            Self::OwnCapture => "captures of own men",
            Self::Blockers => "blocked lines",
            Self::Edge => "the board's edge",
            Self::Crowd => "crowded positions",
            Self::History => "earlier moves",
            Self::Count(Ordering::Less) => "too few moves",
            Self::Count(_) => "too many moves",
            Self::Fault(gist) => gist,
            &Self::SetUp(part) => return write!(f, "{} after set-up", field(part)),
            &Self::Make(part, _) => return write!(f, "{} after make", field(part)),
            &Self::Unmake(part, _) => return write!(f, "{} after unmake", field(part)),
        })
    }
}
