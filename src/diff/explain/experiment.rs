//! Trying a shrunk failure elsewhere: shifted, mirrored, with colours and men exchanged.

use std::collections::{BTreeSet, HashSet};

use super::lab::{Answer, Lab, Question};
use super::obstacle::{Attack, MoveKind, Obstacle};
use super::signature::Class;
use super::sketch::Sketch;
use super::topic::{Subject, is_crowded};
use crate::chess::{Bitboard, Castling, Color, Move, Piece, Role, Square, Wing, attacks};
use crate::diff::probe::{Case, Failure, Wrong};

/// One placement of the witness, and how the engine did.
#[derive(Clone, Debug)]
pub struct Trial {
    pub case: Case,
    /// The move that is in question.
    pub mv: Option<Move>,
    /// The colour of the man concerned.
    pub color: Color,
    /// Its square.
    pub from: Square,
    /// The square that it moves to or attacks.
    pub to: Square,
    pub fails: bool,
}

/// All the experiments on one witness.
#[derive(Clone, Debug)]
pub struct Experiments {
    /// The sort of man concerned.
    pub role: Role,
    /// Whether that man attacks the king's step, and does not move itself.
    pub is_attacker: bool,
    pub kind: MoveKind,
    pub trials: Vec<Trial>,
    /// Other sorts of man that fail in its place.
    pub stand_ins: Vec<Role>,
    /// Whether every sort of man that can take its place fails there.
    pub is_any_man: bool,
    /// When a move ignores an attack that a king's step does not: each sort of attacker that was
    /// tried, and whether it is ignored too.
    pub attackers: Vec<(Role, bool)>,
}

impl Experiments {
    /// Experiments on a witness, if it is about one move in a small position.
    pub fn on(lab: &mut Lab<'_>, witness: &Failure) -> Option<Self> {
        let question = Question::from(witness, lab.rules());
        let mv = question.mv.filter(|_| !is_crowded(witness) && question.case.depth == 1)?;
        let scene = question.scene();
        let wrong =
            if let Class::Move(wrong, _) = question.class { wrong } else { Wrong::Duplicate };
        let subject = Subject::of(&scene, mv, wrong);
        let man = scene.piece_at(subject.square)?;
        let sketch = without_idle_kings(lab, Sketch::from(&question), subject.square);

        let mut trials: Vec<Trial> = Vec::new();
        // An attack on the board's rim can be tried only if the king steps in from the right side.
        let mut shapes = vec![sketch.clone()];
        let steps = sketch.other_steps().into_iter().filter(|_| subject.is_attacker);
        shapes.extend(steps.filter(|step| verdict(lab, step).is_some_and(|(_, fails)| fails)));
        let all: Vec<_> =
            shapes.iter().flat_map(|shape| placements(lab, shape, subject, man.role)).collect();
        let mut tried = HashSet::new();
        for (placed, from, recoloured) in all {
            let color = if recoloured { !man.color } else { man.color };
            let to = placed.mv.map_or(from, |mv| mv.to);
            if !tried.contains(&(color, from, to))
                && let Some((case, fails)) = verdict(lab, &placed)
            {
                tried.insert((color, from, to));
                trials.push(Trial { case, mv: placed.mv, color, from, to, fails });
            }
        }
        let kind = MoveKind::of(&scene, mv);
        // No other man castles, promotes or steps twice.
        let is_replaceable = kind <= MoveKind::Capture && sketch.path.is_empty();
        let stand_ins =
            [Role::Knight, Role::Bishop, Role::Rook, Role::Queen].into_iter().filter(|&role| {
                let stand_in = sketch.with_role(subject.square, role);
                role != man.role && is_replaceable && verdict(lab, &stand_in).is_some_and(|v| v.1)
            });
        let mut stand_ins: BTreeSet<Role> = stand_ins.collect();
        // If no square or direction matters, the sort of man may not either.
        let is_general = !subject.is_attacker
            && is_replaceable
            && trials.iter().all(|trial| trial.fails || trial.color != man.color);
        let movers = if is_general { other_movers(lab, &sketch, mv, man) } else { Vec::new() };
        stand_ins.extend(movers.iter().filter(|(_, fails)| *fails).map(|(role, _)| role));
        Some(Self {
            role: man.role,
            is_attacker: subject.is_attacker,
            kind,
            trials,
            stand_ins: stand_ins.into_iter().collect(),
            is_any_man: movers.len() >= 3 && movers.iter().all(|(_, fails)| *fails),
            attackers: Attack::against(&scene, mv)
                .filter(|_| !subject.is_attacker && sketch.path.is_empty())
                .map_or_else(Vec::new, |attack| other_attackers(lab, &sketch, attack)),
        })
    }
}

/// Whether the engine fails a sketch, if it can be put to it.
fn verdict(lab: &mut Lab<'_>, sketch: &Sketch) -> Option<(Case, bool)> {
    let question = sketch.question(lab).filter(|question| !is_misspelt(question, lab))?;
    match lab.ask(&question) {
        Answer::Fails(_) => Some((question.case, true)),
        Answer::Passes => Some((question.case, false)),
        Answer::Void => None,
    }
}

/// Whether a pawn's move has been shifted onto the last rank or off it. No engine would list it as
/// it is then written, so passing it would prove nothing.
fn is_misspelt(question: &Question, lab: &Lab<'_>) -> bool {
    let scene = question.scene();
    let promotes = |mv| MoveKind::of(&scene, Move { promotion: None, ..mv }) == MoveKind::Promotion;
    lab.rules().promotion
        && !matches!(question.class, Class::Move(_, Some(Obstacle::Promotion)))
        && question.mv.is_some_and(|mv| promotes(mv) != mv.promotion.is_some())
}

/// Lifts each king whose place makes no difference, so that it is never in a placement's way.
fn without_idle_kings(lab: &mut Lab<'_>, mut sketch: Sketch, subject: Square) -> Sketch {
    for square in sketch.occupied() & !sketch.travelled().with(subject) {
        if sketch.setup.piece_at(square).is_some_and(|man| man.role == Role::King) {
            let lifted = sketch.without(Bitboard::of(square));
            let elsewhere: Vec<Question> = lifted.questions(lab).take(2).collect();
            if elsewhere.len() == 2 && elsewhere.iter().all(|moved| lab.reproduce(moved).is_some())
            {
                sketch = lifted;
            }
        }
    }
    sketch
}

/// The sketch in other places, each with the subject's square and whether colours are exchanged.
fn placements(
    lab: &Lab<'_>,
    sketch: &Sketch,
    subject: Subject,
    role: Role,
) -> Vec<(Sketch, Square, bool)> {
    let has_pawn = sketch.setup.board.iter().flatten().any(|man| man.role == Role::Pawn);
    let castles = sketch.setup.castling != Castling::NONE;
    let mut shapes = vec![(sketch.clone(), subject.square, false)];
    let mut reflect =
        |map: fn(Square) -> Option<Square>, then: fn(Sketch) -> Sketch, swaps: bool| {
            let images = shapes.clone().into_iter().filter_map(|(shape, from, recoloured)| {
                Some((then(shape.mapped(map)?), map(from)?, recoloured ^ swaps))
            });
            shapes.extend(images);
        };
    if castles {
        reflect(across_the_king, with_wings_exchanged, false);
    } else {
        reflect(|square| Some(square.flip_file()), |shape| shape, false);
    }
    reflect(|square| Some(square.flip_rank()), Sketch::recoloured, true);
    if !has_pawn && !castles {
        reflect(|square| Some(square.flip_rank()), |shape| shape, false);
        reflect(|square| Square::new(square.rank(), square.file()), |shape| shape, false);
    }

    // A process is slow, so it gets only the shifts along one file and one rank.
    let is_thorough = !lab.probe.driver.counts_for_itself();
    let mut shifts: Vec<(i8, i8)> = (-7..=7).flat_map(|x| (-7..=7).map(move |y| (x, y))).collect();
    shifts.retain(|&(files, ranks)| is_thorough || files == 0 || ranks == 0);
    shifts.sort_by_key(|&(files, ranks)| files.abs() + ranks.abs());
    let mut placed = Vec::new();
    for &(files, ranks) in &shifts {
        for (shape, from, recoloured) in &shapes {
            let shifted = shape.mapped(|square| square.offset(files, ranks));
            placed.extend(shifted.zip(from.offset(files, ranks)).map(|(a, b)| (a, b, *recoloured)));
        }
    }
    if matches!(role, Role::Bishop | Role::Rook | Role::Queen) && sketch.path.is_empty() && !castles
    {
        let sample = placed.iter().step_by(placed.len() / 24 + 1);
        let stretched: Vec<_> =
            sample.flat_map(|placement| along_its_line(placement, subject)).collect();
        placed.extend(stretched);
    }
    placed
}

/// The placement with its slider nearer to its target, or further away.
fn along_its_line(
    placement: &(Sketch, Square, bool),
    subject: Subject,
) -> Vec<(Sketch, Square, bool)> {
    let (sketch, from, recoloured) = placement;
    let Some(mv) = sketch.mv else { return Vec::new() };
    let is_on_line = |&square: &Square| {
        attacks::between(*from, mv.to).contains(square)
            || attacks::between(square, mv.to).contains(*from)
    };
    let moved = |square: Square| {
        let mut moved = sketch.with_man_moved(*from, square)?;
        moved.mv = Some(if subject.is_attacker { mv } else { Move { from: square, ..mv } });
        Some((moved, square, *recoloured))
    };
    Square::all().filter(is_on_line).filter_map(moved).collect()
}

/// Castling's own mirror: the king's file stays, and the rooks change corners.
fn across_the_king(square: Square) -> Option<Square> {
    Square::new([7, 8, 6, 5, 4, 3, 2, 0][usize::from(square.file())], square.rank())
}

fn with_wings_exchanged(mut sketch: Sketch) -> Sketch {
    let other = |wing| if wing == Wing::King { Wing::Queen } else { Wing::King };
    sketch.setup.castling =
        sketch.setup.castling.iter().map(|(color, wing)| (color, other(wing))).collect();
    sketch
}

/// Has each other sort of man go to the move's target in its own way, and says of those that can
/// whether they fail from every side.
fn other_movers(lab: &mut Lab<'_>, sketch: &Sketch, mv: Move, man: Piece) -> Vec<(Role, bool)> {
    let is_capture = sketch.setup.piece_at(mv.to).is_some();
    let mut results = Vec::new();
    for role in Role::ALL.into_iter().filter(|&role| role != man.role) {
        let mover = role.of(man.color);
        let is_second_king =
            |&at: &Square| role == Role::King && sketch.setup.piece_at(at) == Some(mover);
        let bare = sketch.without(Square::all().filter(is_second_king).chain([mv.from]).collect());
        let posts = match role {
            Role::Pawn if !is_capture => {
                mv.to.offset(0, -man.color.forward()).into_iter().collect()
            }
            _ => attacks::of(role.of(!man.color), mv.to, !Bitboard::EMPTY),
        };
        let mut verdicts = (posts & !bare.occupied()).filter_map(|post| {
            let mut moved = Sketch { mv: Some(Move::new(post, mv.to)), ..bare.clone() };
            moved.setup.board[post.index()] = Some(mover);
            verdict(lab, &moved).map(|(_, fails)| fails)
        });
        results.extend(verdicts.next().map(|first| (role, first && verdicts.all(|fails| fails))));
    }
    results
}

/// Aims each sort of man at the attack's target in its attacker's stead. A sort that fails from
/// some squares and not from others is left out.
fn other_attackers(lab: &mut Lab<'_>, sketch: &Sketch, attack: Attack) -> Vec<(Role, bool)> {
    let us = sketch.setup.side;
    let bare = sketch.without(Bitboard::of(attack.attacker));
    let mut results = Vec::new();
    for role in [Role::Pawn, Role::Knight, Role::Bishop, Role::Rook, Role::Queen] {
        let posts = attacks::of(role.of(us), attack.target, Bitboard::EMPTY) & !bare.occupied();
        let aimed = posts.filter_map(|post| {
            let mut aimed = bare.clone();
            aimed.setup.board[post.index()] = Some(role.of(!us));
            verdict(lab, &aimed).map(|(_, fails)| fails)
        });
        let verdicts: Vec<bool> = aimed.collect();
        if let Some(&first) = verdicts.first().filter(|&first| verdicts.iter().all(|v| v == first))
        {
            results.push((role, first));
        }
    }
    results
}
