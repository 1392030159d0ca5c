//! Testing whether a failure comes back in another case.

use std::collections::BTreeSet;

use super::topic::bystander;
use crate::chess::{Legality, Move, Position, Rules, Wing, attacks};
use crate::compare::Harness;
use crate::engine::{Emulated, LaterTest, Method};
use crate::finding::{Case, Class, Failure, Symptom, Wrong};
use crate::reference::{MoveKind, Obstacle};
use crate::{positions, reference};

/// A case, and the failure that is looked for in it.
#[derive(Clone, Debug)]
pub struct TestCase {
    pub case: Case,
    pub class: Class,
    /// The move that the failure must concern, at the end of the case's path; `None` for any.
    pub mv: Option<Move>,
    /// Whether the root may be a position that no game can reach, because the user's own position
    /// was one.
    pub allows_unsound: bool,
}

impl TestCase {
    /// The test case that looks for this failure. In a case deeper than one ply, any move will do.
    pub fn from(failure: &Failure, rules: Rules) -> Self {
        let mv = failure.symptom.mv().filter(|_| failure.line == failure.case.path);
        let allows_unsound = !positions::is_sound(&failure.case.root);
        Self { case: failure.case.clone(), class: Class::of(failure, rules), mv, allows_unsound }
    }

    /// The position at the end of the path.
    pub fn scene(&self) -> Position {
        self.case.root.after_line(&self.case.path)
    }

    /// Whether the case's illegal move is also illegal for a second reason. An engine that
    /// overlooks the first still rejects the move, so a pass proves nothing.
    pub fn has_second_obstacle(&self, rules: Rules) -> bool {
        let (&Class::Move(_, Some(obstacle)), Some(mv)) = (&self.class, self.mv) else {
            return false;
        };
        let scene = self.scene();
        let (them, king) = (!scene.side(), scene.king(scene.side()));
        let mut attacks = 0;
        if MoveKind::of(&scene, mv) == MoveKind::Castling {
            let wing = if mv.to > mv.from { Wing::King } else { Wing::Queen };
            let gap = attacks::between(mv.from, wing.squares(!them).rook_from);
            if obstacle != Obstacle::Blocked && !(gap & scene.occupied()).is_empty() {
                return true;
            }
            let way = attacks::between(mv.from, mv.to).with(mv.from).with(mv.to);
            attacks = way.map(|square| scene.attackers(square, them).len()).sum();
        } else if let Obstacle::Attack(_) = obstacle {
            let after = scene.after(mv);
            attacks = after.attackers(after.king(!them), them).len();
        } else if rules.legality == Legality::Legal {
            let occupied = scene.occupied().without(mv.from).with(mv.to);
            let target = if mv.from == king { mv.to } else { king };
            let enemies = scene.men().filter(|&(at, piece)| piece.color == them && at != mv.to);
            let hits = |&(at, piece): &_| attacks::of(piece, at, occupied).contains(target);
            attacks = enemies.filter(hits).count();
        }
        attacks > usize::from(matches!(obstacle, Obstacle::Attack(_)))
    }

    /// Whether a played program passes the case even if it has the bug. It is not faulted for
    /// lacking a move that is illegal or ends the game, and a list that is read before a test of
    /// legality says nothing about that test.
    fn is_excused(&self, engine: &Emulated) -> bool {
        let (&Class::Move(wrong, _), Some(mv)) = (&self.class, self.mv) else { return false };
        let scene = self.scene();
        let is_untested =
            |test| engine.methods() == [Method::Lists] && engine.lists_before(test, scene.side());
        if wrong == Wrong::Missing {
            let may_be_imagined_check =
                mv.from == scene.king(scene.side()) && bystander(&scene, mv).is_some();
            !reference::is_legal(&scene, mv)
                || reference::legal_moves(&scene.after(mv)).is_empty()
                || may_be_imagined_check && is_untested(LaterTest::Check)
        } else {
            let tests = [LaterTest::Check, LaterTest::CastlingWay];
            tests.into_iter().any(|test| is_untested(test) && test.refuses(&scene, mv))
        }
    }

    /// Whether the case is a fair test: its path is legal, and its move is legal or illegal for the
    /// same reason as in the original failure.
    pub fn is_fair(&self, rules: Rules) -> bool {
        let play = |position: Position, &mv: &Move| {
            reference::moves(&position, rules).contains(&mv).then(|| position.after(mv))
        };
        let obstacle = if let Class::Move(_, obstacle) = self.class { obstacle } else { None };
        (self.allows_unsound || positions::is_sound(&self.case.root))
            && self.case.path.iter().try_fold(self.case.root, play).is_some_and(|scene| {
                self.mv.is_none_or(|mv| Obstacle::to(&scene, mv, rules) == obstacle)
            })
    }
}

/// The result of running a test case.
pub enum Answer {
    /// The failure showed.
    Fails(Box<Failure>),
    /// The failure did not show.
    Passes,
    /// The test case could not be run, or its result proves nothing.
    Void,
}

impl Harness<'_> {
    /// Runs a test case. If the engine can no longer be run, the answer is void, and the finding
    /// keeps the case that it has.
    pub fn ask(&mut self, test: &TestCase) -> Answer {
        if self.must_stop() || !test.is_fair(self.rules) {
            return Answer::Void;
        }
        let Some(failures) = self.failures(&test.case, test.mv) else {
            return Answer::Void;
        };
        let is_sought = |failure: &Failure| {
            let is_there = |mv| failure.symptom.mv() == Some(mv) && failure.line == test.case.path;
            test.mv.is_none_or(is_there) && Class::of(failure, self.rules) == test.class
        };
        // After a line of moves, which move is wrong is arbitrary, so another failure makes the
        // result inconclusive.
        let is_echo = !test.case.path.is_empty() && matches!(test.class, Class::Move(..));
        let is_blurred = failures.iter().any(|it| is_echo || it.cuts_short(&test.case.path));
        let played = self.factory.emulated().filter(|_| self.is_played());
        match failures.into_iter().find(is_sought) {
            Some(found) => Answer::Fails(found.into()),
            None if is_blurred || test.has_second_obstacle(self.rules) => Answer::Void,
            None if played.is_some_and(|engine| test.is_excused(engine)) => Answer::Void,
            None => Answer::Passes,
        }
    }

    /// Every wrong move in the list at the end of `line`.
    pub fn wrong_moves_in(&mut self, case: &Case, line: &[Move]) -> Vec<(Wrong, Move)> {
        let failures = self.failures(case, None).unwrap_or_default();
        let wrong_moves = |failure: Failure| match failure.symptom {
            Symptom::Move { wrong, mv } => vec![(wrong, mv)],
            Symptom::Notation { mv, written } => {
                vec![(Wrong::Missing, mv), (Wrong::Extra, written)]
            }
            _ => Vec::new(),
        };
        let there = failures.into_iter().filter(|failure| failure.line == line);
        there.flat_map(wrong_moves).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Restarts the engine, and returns the expected failure if it recurs.
    pub fn reproduce_afresh(&mut self, test: &TestCase) -> Option<Failure> {
        self.restart().ok()?;
        self.reproduce(test)
    }

    /// Runs a test case, and returns the expected failure if it recurs.
    pub fn reproduce(&mut self, test: &TestCase) -> Option<Failure> {
        match self.ask(test) {
            Answer::Fails(failure) => Some(*failure),
            Answer::Passes | Answer::Void => None,
        }
    }
}
