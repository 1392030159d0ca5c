//! Which rule of chess a shrunk failure is about.

use std::cmp::Ordering;

use crate::chess::{Bitboard, Move, Position, Role, Rules, Square, attacks};
use crate::finding::{Class, Failure, Field, Topic, Wrong};
use crate::reference;
use crate::reference::{Attack, Exposure, MoveKind, Obstacle};

impl Topic {
    /// The topics of a shrunk failure, the main one first.
    pub fn all_of(witness: &Failure, rules: Rules) -> Vec<Self> {
        let scene = witness.scene();
        let special = |field| {
            let kind = witness.symptom.mv().map(|mv| MoveKind::of(&scene, mv));
            kind.filter(|&kind| {
                matches!(field, Field::Board | Field::Key | Field::Incremental)
                    && kind >= MoveKind::Promotion
            })
        };
        vec![match (Class::of(witness, rules), witness.symptom.mv()) {
            (Class::Crash(kind), _) => Self::Crash(kind),
            (Class::Search(class), _) => Self::Search(class.family()),
            (Class::Unhashed(field), _) => Self::Unhashed(field),
            _ if witness.case.depth > 1 => Self::History,
            (Class::SetUp(field), _) => Self::SetUp(field),
            (Class::Made(field), _) => Self::Make(field, special(field)),
            (Class::Restored(field), _) => Self::Unmake(field, special(field)),
            (Class::Notation, Some(mv)) => Self::Notation(MoveKind::of(&scene, mv)),
            _ if is_about_make(witness) => Self::of_line(witness),
            _ if is_crowded(witness) => Self::Crowd,
            (Class::Move(wrong, obstacle), Some(mv)) => {
                return Self::of_move(&scene, mv, wrong, obstacle);
            }
            (Class::Count(Ordering::Less), _) => Self::TooFewMoves,
            (Class::Count(_), _) => Self::TooManyMoves,
            (Class::Move(..) | Class::Notation, None) => unreachable!("a wrong move has a move"),
        }]
    }

    fn of_move(scene: &Position, mv: Move, wrong: Wrong, obstacle: Option<Obstacle>) -> Vec<Self> {
        let kind = MoveKind::of(scene, mv);
        let subject = Subject::of(scene, mv, wrong);
        let is_attack = matches!(obstacle, Some(Obstacle::Attack(_)));
        let is_about_safety =
            is_attack || wrong == Wrong::Missing && bystander(scene, mv).is_some();
        let role = scene.piece_at(subject.square).map_or(Role::King, |piece| piece.role);
        let topic = match (kind, obstacle) {
            (_, Some(Obstacle::NoPiece)) => Self::Phantom,
            (MoveKind::EnPassant, _) if is_about_safety => Self::EnPassantSafety,
            (MoveKind::EnPassant, _) => Self::EnPassant,
            _ if scene.en_passant().is_some() => Self::EnPassantSquare,
            // Shrinking has tried a single step, so the en passant square must be what makes the
            // double step fail.
            (MoveKind::DoubleStep, _) if is_attack => Self::EnPassantSquare,
            (MoveKind::Castling, _) if is_about_safety => Self::CastlingSafety,
            (MoveKind::Castling, _) => Self::Castling,
            (MoveKind::Promotion, _) => Self::Promotion,
            _ if subject.is_attacker && role == Role::Pawn => Self::PawnAttack,
            _ if is_about_safety && !subject.is_attacker => Self::KingSafety,
            _ => Self::of_piece(role, subject.square, mv.to),
        };
        let shared = match obstacle {
            _ if topic == Self::EnPassantSquare => None,
            Some(Obstacle::OwnPiece) => Some(Self::OwnCapture),
            Some(Obstacle::Blocked) if matches!(topic, Self::Diagonal | Self::Straight) => {
                Some(Self::Blockers)
            }
            Some(Obstacle::Wraps) => Some(Self::Edge),
            _ => None,
        };
        [topic].into_iter().chain(shared).collect()
    }

    /// The topic of a failure that needs a line. Shrinking starts the line as late as it can, so
    /// its first move is the one that does the harm.
    fn of_line(witness: &Failure) -> Self {
        let (scene, opening) = (witness.scene(), witness.line[0]);
        let first = MoveKind::of(&witness.case.root, opening);
        // A pawn that captures on a square which a piece has just crossed does so en passant.
        let takes_in_passing = witness.symptom.mv().is_some_and(|mv| {
            attacks::between(opening.from, opening.to).contains(mv.to)
                && Obstacle::to(&scene, mv, Rules::STANDARD) == Some(Obstacle::NothingToCapture)
        });
        match (first, witness.symptom.mv().map(|mv| MoveKind::of(&scene, mv))) {
            (MoveKind::EnPassant | MoveKind::Castling, _) => Self::Make(Field::Board, Some(first)),
            (_, Some(MoveKind::Castling)) => Self::Make(Field::Castling, None),
            (_, Some(MoveKind::EnPassant)) => Self::Make(Field::EnPassant, None),
            _ if takes_in_passing => Self::Make(Field::EnPassant, None),
            _ => Self::Make(Field::Board, Some(first).filter(|&it| it == MoveKind::Promotion)),
        }
    }

    /// The topic for a piece's ordinary move from one square to another.
    pub fn of_piece(role: Role, from: Square, to: Square) -> Self {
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

    /// Whether two topics belong to one bug. A bug in ordinary moves shows in special ones too.
    pub fn meets(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Make(a, x), Self::Make(b, y)) | (Self::Unmake(a, x), Self::Unmake(b, y)) => {
                a == b && (x == y || x.is_none() || y.is_none())
            }
            // A move parser treats all ordinary moves alike, and distinguishes only the special
            // ones.
            (Self::SentMove(a), Self::SentMove(b)) => a == b || *a.max(b) <= MoveKind::Capture,
            (Self::History | Self::Table, Self::History | Self::Table) => true,
            _ => self == other,
        }
    }
}

/// Whether a shrunk failure still has so many pieces or moves that their number is probably the
/// cause.
pub fn is_crowded(witness: &Failure) -> bool {
    witness.pieces() >= 9 || reference::moves(&witness.scene(), Rules::STANDARD).len() >= 60
}

/// Whether the list is wrong only after the engine has made moves, in a position that could also be
/// set up directly.
pub fn is_about_make(witness: &Failure) -> bool {
    !witness.line.is_empty() && witness.scene().is_valid()
}

/// An enemy piece besides the king that survives the move or, unless the king moves, a checker. A
/// piece that would attack the king on an empty board comes first.
pub fn bystander(scene: &Position, mv: Move) -> Option<Square> {
    let after = scene.after(mv);
    let enemies = after.by_color(!scene.side()) & !after.by_role(Role::King);
    let faces_king = |&square: &Square| {
        let reach = after.piece_at(square).map(|piece| attacks::of(piece, square, Bitboard::EMPTY));
        reach.is_some_and(|reach| reach.contains(after.king(scene.side())))
    };
    let enemy = enemies.into_iter().find(faces_king).or(enemies.first());
    enemy.or(scene.checkers().first().filter(|_| mv.from != scene.king(scene.side())))
}

/// The piece whose movement or attack rule the engine gets wrong.
#[derive(Clone, Copy, Debug)]
pub struct Subject {
    /// The piece's square.
    pub square: Square,
    /// Whether the piece is an enemy whose attack on the king's target square is misjudged, and not
    /// the mover.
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
