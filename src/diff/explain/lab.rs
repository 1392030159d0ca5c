//! Asking whether a failure comes back in another case.

use super::obstacle::Obstacle;
use super::signature::Class;
use crate::chess::{Move, Position, Rules};
use crate::diff::probe::{Case, Failure, Outcome, Probe, Symptom, Wrong};
use crate::{positions, reference};

/// A case, and the failure that is looked for in it.
#[derive(Clone, Debug)]
pub struct Question {
    pub case: Case,
    pub class: Class,
    /// The move that the failure must concern, at the end of the case's path; `None` for any.
    pub mv: Option<Move>,
}

impl Question {
    /// The question that a failure answers. In a case deeper than one ply, any move will do.
    pub fn from(failure: &Failure, rules: Rules) -> Self {
        let mv = failure.symptom.mv().filter(|_| failure.line == failure.case.path);
        Self { case: failure.case.clone(), class: Class::of(failure, rules), mv }
    }

    /// The position at the end of the path.
    pub fn scene(&self) -> Position {
        self.case.root.after_line(&self.case.path)
    }

    /// Whether the failure could show: the path can be played, and the rules say the same of the
    /// move as they did.
    pub fn is_fair(&self, rules: Rules) -> bool {
        let play = |position: Position, &mv: &Move| {
            reference::moves(&position, rules).contains(&mv).then(|| position.after(mv))
        };
        let obstacle = if let Class::Move(_, obstacle) = self.class { obstacle } else { None };
        self.case.path.iter().try_fold(self.case.root, play).is_some_and(|scene| {
            self.mv.is_none_or(|mv| Obstacle::to(&scene, mv, rules) == obstacle)
        })
    }
}

/// What an engine made of a question.
pub enum Answer {
    /// The failure showed.
    Fails(Box<Failure>),
    /// The engine went wrong in no such way.
    Passes,
    /// The question could not be put.
    Void,
}

/// An engine to experiment on.
pub struct Lab<'a> {
    pub probe: Probe<'a>,
    /// Whether positions that no game can reach may be used, because the user gave one.
    pub allows_unsound: bool,
}

impl Lab<'_> {
    pub fn rules(&self) -> Rules {
        self.probe.rules
    }

    /// Whether the question may be put. This does not run the engine.
    pub fn admits(&self, question: &Question) -> bool {
        (self.allows_unsound || positions::is_sound(&question.case.root))
            && question.is_fair(self.rules())
    }

    /// Runs the question's case. An engine that can no longer be run gives no answer: the finding
    /// is then less tidy, but it is not lost.
    pub fn ask(&mut self, question: &Question) -> Answer {
        if self.probe.limit.is_reached() || !self.admits(question) {
            return Answer::Void;
        }
        let Ok(Outcome::Compared(failures)) = self.probe.examine_move(&question.case, question.mv)
        else {
            return Answer::Void;
        };
        let is_sought = |failure: &Failure| {
            let is_there =
                |mv| failure.symptom.mv() == Some(mv) && failure.line == question.case.path;
            question.mv.is_none_or(is_there) && Class::of(failure, self.rules()) == question.class
        };
        failures
            .into_iter()
            .find(is_sought)
            .map_or(Answer::Passes, |found| Answer::Fails(found.into()))
    }

    /// Every wrong move in the list at the end of `line`.
    pub fn wrong_moves(&mut self, case: &Case, line: &[Move]) -> Vec<(Wrong, Move)> {
        let Ok(Outcome::Compared(failures)) = self.probe.examine(case) else { return Vec::new() };
        let wrong_move = |failure: Failure| match failure.symptom {
            Symptom::Move { wrong, mv } if failure.line == line => Some((wrong, mv)),
            _ => None,
        };
        failures.into_iter().filter_map(wrong_move).collect()
    }

    /// The failure, if it shows.
    pub fn reproduce(&mut self, question: &Question) -> Option<Failure> {
        match self.ask(question) {
            Answer::Fails(failure) => Some(*failure),
            Answer::Passes | Answer::Void => None,
        }
    }
}
