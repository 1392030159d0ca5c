//! What a failure looks like, before any experiment.

use std::cmp::Ordering;

use super::obstacle::{Attack, MoveKind, Obstacle};
use crate::chess::{Role, Rules};
use crate::diff::probe::{Failure, Field, Stage, Symptom, Wrong};
use crate::engine::{Crash, EngineFault, without_figures};

/// The part of a symptom that must stay the same while its position changes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// A wrong move and, if it is extra, what stands against it.
    Move(Wrong, Option<Obstacle>),
    /// A part of the position that is wrong after making a move.
    Made(Field),
    /// A part that is wrong after a move is taken back, by the host or within the generator.
    Restored(Field),
    /// A part that is wrong straight after set-up.
    SetUp(Field),
    /// A count that is too high or too low.
    Count(Ordering),
    /// A fault, by its words without their numbers.
    Fault(String),
}

impl Class {
    /// The class of a failure under the engine's rules.
    pub fn of(failure: &Failure, rules: Rules) -> Self {
        match &failure.symptom {
            &Symptom::Move { wrong, mv } => {
                Self::Move(wrong, Obstacle::to(&failure.scene(), mv, rules))
            }
            Symptom::State { discrepancy, stage } => match stage {
                Stage::SetUp => Self::SetUp(discrepancy.field()),
                Stage::Make(_) => Self::Made(discrepancy.field()),
                Stage::Generate | Stage::Unmake(_) => Self::Restored(discrepancy.field()),
            },
            Symptom::Count { counted, expected, .. } => Self::Count(counted.cmp(expected)),
            Symptom::Fault { fault, .. } => Self::Fault(gist(fault)),
        }
    }
}

fn gist(fault: &EngineFault) -> String {
    if let Crash::Guard(fault) = &fault.crash {
        return fault.guard.name().to_owned();
    }
    // What is quoted, or follows a colon, is the engine's own output.
    without_figures(fault.what.split([':', '`', '"']).next().unwrap_or_default())
}

/// Failures with one signature are taken to have one cause, or very few. One cause often has many
/// signatures.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Signature {
    class: Class,
    mover: Option<(Role, MoveKind)>,
    attacker: Option<Role>,
    is_in_check: bool,
    is_below_root: bool,
}

impl Signature {
    /// The signature of a failure under the engine's rules.
    pub fn of(failure: &Failure, rules: Rules) -> Self {
        let scene = failure.scene();
        let class = Class::of(failure, rules);
        let is_fault = matches!(class, Class::Fault(_));
        let mv = failure.symptom.mv().filter(|_| !is_fault);
        let role = |square| Some(scene.piece_at(square)?.role);
        Self {
            mover: mv.and_then(|mv| Some((role(mv.from)?, MoveKind::of(&scene, mv)))),
            attacker: mv.and_then(|mv| role(Attack::against(&scene, mv)?.attacker)),
            is_in_check: matches!(class, Class::Move(Wrong::Missing, _)) && scene.in_check(),
            is_below_root: !is_fault && !failure.line.is_empty(),
            class,
        }
    }
}
