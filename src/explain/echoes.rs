//! Finds echoes: failures of the check test that only follow from a bug in the move generator.
//!
//! Many engines test a move by generating the replies, and looking for one that takes the king. A
//! capture that the generator lacks is then an attack that the engine overlooks, and an extra
//! capture is an attack that it imagines. To show this, another piece is put in the king's place,
//! and the engine is asked for its captures.

use super::candidate::Candidate;
use super::group::Group;
use super::test_case::Answer;
use super::witness::Witness;
use crate::chess::{Bitboard, Move, Position, Role, Rules, Square};
use crate::compare::Harness;
use crate::finding::{Case, Class, Failure, Symptom, Trial, Wrong};
use crate::reference::{self, Attack, MoveKind};

/// How many failing placements, and how many passing ones, must agree with the generator. This many
/// reach every file and rank for both colours.
const PLACEMENTS: usize = 32;

/// The position after a move, with another piece standing in for the mover's king.
pub struct Decoy {
    position: Position,
    /// The square of the stand-in.
    square: Square,
    /// How the move was wrong.
    wrong: Wrong,
}

impl Decoy {
    /// The decoy for a failure, if a wrong check test could have caused it.
    pub fn of(failure: &Failure, rules: Rules) -> Option<Self> {
        let Symptom::Move { wrong, mv } = failure.symptom else { return None };
        let scene = failure.scene();
        let is_about_check = match wrong {
            Wrong::Extra => Attack::against(&scene, mv).is_some(),
            Wrong::Missing => reference::is_legal(&scene, mv),
            Wrong::Duplicate => false,
        };
        Self::after(&scene, mv, wrong, rules).filter(|_| is_about_check && failure.line.is_empty())
    }

    fn after(scene: &Position, mv: Move, wrong: Wrong, rules: Rules) -> Option<Self> {
        if MoveKind::of(scene, mv) == MoveKind::Castling || Self::is_impossible(scene, mv) {
            return None;
        }
        let after = scene.after(mv);
        let square = after.king(scene.side());
        let mut board = Candidate::at(after.setup(), Class::Move(wrong, None));
        board.setup.en_passant = None;
        // A check or a pin would keep the enemy from capturing, so its king may step aside.
        let aside = board.without(Bitboard::of(after.king(after.side())));
        let boards = [Role::Knight, Role::Bishop]
            .into_iter()
            .flat_map(|role| [&board, &aside].map(|board| board.with_role(square, role)));
        let attackers = after.attackers(square, after.side());
        let is_free = |position: &Position| {
            let captures =
                reference::legal_moves(position).into_iter().filter(|mv| mv.to == square);
            !position.in_check() && Bitboard::from_iter(captures.map(|mv| mv.from)) == attackers
        };
        let mut positions = boards.filter_map(|board| Some(board.test_case(rules)?.case.root));
        Some(Self { position: positions.find(is_free)?, square, wrong })
    }

    fn is_impossible(scene: &Position, mv: Move) -> bool {
        !reference::is_legal(scene, mv) && Attack::against(scene, mv).is_none()
    }

    /// The stand-in and its attackers with their colours swapped, unless that turns a pawn round.
    pub fn recoloured(&self, rules: Rules) -> Option<Self> {
        let board = Candidate::at(self.position.setup(), Class::Move(self.wrong, None));
        let others = board.occupied() & !self.attackers().with(self.square);
        let position = board.without(others).recoloured().test_case(rules)?.case.root;
        let decoy = Self { position, ..*self };
        (decoy.attackers() == self.attackers()).then_some(decoy)
    }

    fn attackers(&self) -> Bitboard {
        self.position.attackers(self.square, self.position.side())
    }

    /// Asks for the captures of the stand-in. The answer is a failure if the generator lacks all of
    /// them where an illegal move was allowed, or has an extra one where a legal move was refused.
    pub fn ask(&self, harness: &mut Harness<'_>) -> Answer {
        let failures = harness.failures(&Case::new(self.position, 1), None);
        let Some(mut failures) = failures.filter(|_| !harness.must_stop()) else {
            return Answer::Void;
        };
        let opposite = if self.wrong == Wrong::Extra { Wrong::Missing } else { Wrong::Extra };
        failures.retain(|failure| {
            matches!(failure.symptom, Symptom::Move { wrong, mv }
                if wrong == opposite && mv.to == self.square)
        });
        // One of the four promotions is enough to take the king.
        let is_seen = |from: Square| {
            let captures = reference::moves(&self.position, harness.rules).into_iter();
            let mut captures = captures.filter(|mv| (mv.from, mv.to) == (from, self.square));
            captures.any(|mv| failures.iter().all(|failure| failure.symptom.mv() != Some(mv)))
        };
        if self.attackers().any(is_seen) {
            return Answer::Passes;
        }
        failures.into_iter().next().map_or(Answer::Passes, |cause| Answer::Fails(cause.into()))
    }
}

/// Merges each group of echoes into the group of the generator's bug.
pub fn with_echoes_joined(harness: &mut Harness<'_>, mut groups: Vec<Group>) -> Vec<Group> {
    for index in (0..groups.len()).rev() {
        if groups.len() == 1 {
            break;
        }
        let Some(cause) = cause_of(harness, &groups[index]) else { continue };
        let cause = Witness::of(harness, &cause);
        let echoes = groups.remove(index);
        let has_cause = |group: &&mut Group| group.witnesses.iter().any(|it| it.meets(&cause));
        match groups.iter_mut().find(has_cause) {
            Some(group) => group.absorb(echoes),
            None => groups.insert(index, echoes),
        }
    }
    groups
}

/// A failure of the generator that explains the group's first witness. `None` unless the generator
/// is wrong for each witness and failing placement, and right for each passing one.
fn cause_of(harness: &mut Harness<'_>, group: &Group) -> Option<Failure> {
    let rules = harness.rules;
    let mut causes = Vec::new();
    for witness in &group.witnesses {
        let Answer::Fails(cause) = Decoy::of(&witness.failure, rules)?.ask(harness) else {
            return None;
        };
        causes.push(*cause);
    }
    let Symptom::Move { wrong, .. } = group.witnesses[0].failure.symptom else { return None };
    let trials = group.study.iter().flat_map(|study| &study.experiments.trials);
    let (failing, passing): (Vec<&Trial>, Vec<&Trial>) = trials.partition(|trial| trial.fails);
    let sample = [&failing, &passing]
        .into_iter()
        .flat_map(|trials| trials.iter().step_by(trials.len() / PLACEMENTS + 1));
    for trial in sample {
        let decoy = Decoy::after(&trial.case.root, trial.mv?, wrong, rules);
        match decoy.map(|decoy| decoy.ask(harness)) {
            Some(Answer::Fails(_)) if !trial.fails => return None,
            Some(Answer::Passes) if trial.fails => return None,
            _ => {}
        }
    }
    causes.into_iter().next().filter(|_| !harness.must_stop())
}
