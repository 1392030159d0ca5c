//! Groups shrunk failures (witnesses) into bugs.

use std::collections::BTreeSet;

use super::blame::Blame;
use super::evidence::Evidence;
use super::signature::Signature;
use super::topic::is_about_make;
use super::witness::Witness;
use crate::chess::Role;
use crate::compare::Harness;
use crate::finding::{
    CastlingSquare, Diagnosis, Experiments, Failure, Relation, Study, Topic, Trial,
};
use crate::reference::MoveKind;

/// Witnesses that have one cause.
pub struct Group {
    /// The shrunk failures, the simplest first.
    pub witnesses: Vec<Witness>,
    /// The experiments on the first witness, and their pattern.
    pub study: Option<Study>,
    /// Where in the machine code the bug may lie.
    pub blame: Blame,
    /// The signatures of the failures that the witnesses were shrunk from.
    pub signatures: BTreeSet<Signature>,
}

impl Group {
    fn meets(&self, other: &Self) -> bool {
        let have_one_pattern = match (&self.study, &other.study) {
            // Treat two groups as one bug if their pieces fail on the same squares, if both pieces'
            // attacks are always missed, or if both fail to capture the same kinds of piece.
            (Some(own), Some(others)) if own.predicts(others) || others.predicts(own) => {
                let Study { experiments: ours, pattern, .. } = own;
                let theirs = &others.experiments;
                let is_about_victims = victims(ours).is_some() && victims(ours) == victims(theirs);
                ours.is_attacker == theirs.is_attacker
                    && self.witnesses[0].make_error() == other.witnesses[0].make_error()
                    && (pattern.is_about_squares()
                        || is_about_victims
                        || pattern.is_everywhere() && ours.is_attacker)
            }
            _ => false,
        };
        have_one_pattern
            || self.covers_en_passant(other)
            || other.covers_en_passant(self)
            || self.tests_wrong_square(other)
            || other.tests_wrong_square(self)
            || self.witnesses.iter().any(|a| other.witnesses.iter().any(|b| a.meets(b)))
    }

    /// Whether `other` is only the en passant case of this bug, which lets any piece on any square
    /// leave its king in check.
    fn covers_en_passant(&self, other: &Self) -> bool {
        let is_general = self.study.as_ref().is_some_and(|study| {
            let Experiments { is_attacker, participants, needs, .. } = &study.experiments;
            let needs_only_an_attacker = participants.len() <= 1 && needs.is_empty();
            !is_attacker
                && needs_only_an_attacker
                && study.is_any_piece()
                && study.pattern.is_everywhere()
        });
        let is_en_passant =
            |it: &Witness| it.exposes_king() && it.topics[0] == Topic::EnPassantSafety;
        is_general && self.witnesses[0].exposes_king() && other.witnesses.iter().all(is_en_passant)
    }

    /// Whether this bug allows queenside castling through an attack, and `other` refuses it for an
    /// attack on the b-file. Both then come from one test of the wrong square.
    fn tests_wrong_square(&self, other: &Self) -> bool {
        let on_b_file = Relation::AttacksHomeRank(CastlingSquare::Knight);
        let (Some(ours), Some(theirs)) = (&self.study, &other.study) else { return false };
        let is_long = |trial: &Trial| trial.to.file() < trial.from.file();
        ours.experiments.kind == MoveKind::Castling
            && self.witnesses[0].exposes_king()
            && ours.failing().all(is_long)
            && !ours.trials().all(is_long)
            && theirs.experiments.participants.iter().any(|it| it.relation == on_b_file)
    }

    /// Whether the edit that repairs this bug repairs all of the other's failures too.
    pub fn repairs(&self, other: &Self, harness: &mut Harness<'_>, evidence: &Evidence) -> bool {
        let mut failures = evidence.failures_with(&other.signatures);
        failures.cases.splice(..0, other.witnesses.iter().map(|witness| &witness.failure.case));
        self.blame.repair.as_ref().is_some_and(|it| failures.are_repaired_by(harness, it))
    }

    pub fn absorb(&mut self, other: Self) {
        self.witnesses.extend(other.witnesses);
        self.signatures.extend(other.signatures);
    }

    pub fn study(&mut self, harness: &mut Harness<'_>) {
        self.witnesses.sort_by_cached_key(Witness::plainness);
        let Witness { failure: witness, topics, diagnosis, .. } = &mut self.witnesses[0];
        // Skip the placement experiments: misread rights, and failures that depend on earlier
        // requests, are not tied to any square or piece.
        if let Some(
            Diagnosis::Rights(_)
            | Diagnosis::Residue
            | Diagnosis::Table(_)
            | Diagnosis::Unrepeatable,
        ) = diagnosis
        {
            return;
        }
        let experiments = Experiments::on(harness, witness);
        // Discard experiments that the time limit cut short, as they would give a wrong pattern.
        let experiments = experiments.filter(|_| !harness.must_stop());
        let Some(experiments) = experiments.filter(|e| e.trials.iter().any(|t| t.fails)) else {
            return;
        };
        let study = Study::of(experiments);
        if topics.iter().any(|topic| (Topic::PawnAttack..=Topic::King).contains(topic)) {
            let others = study.failing().filter(|trial| trial.role != study.experiments.role);
            let topic = |trial: &Trial| match trial.role {
                Role::Pawn if study.experiments.is_attacker => Topic::PawnAttack,
                role => Topic::of_piece(role, trial.from, trial.to),
            };
            topics.extend(others.map(topic).collect::<BTreeSet<_>>());
        }
        self.study = Some(study);
    }

    /// Tests the pattern on positions that it was not made from.
    pub fn test_pattern(&mut self, harness: &mut Harness<'_>, evidence: &Evidence) {
        let is_own = |signature: &Signature| self.signatures.contains(signature);
        if is_about_make(&self.witnesses[0].failure) {
            let lines = evidence.lines().filter(|(signature, _)| is_own(signature));
            let lines: Vec<&Failure> = lines.map(|(_, failure)| failure).collect();
            let study = self.study.take();
            self.study = study.map(|it| it.tested_on_lines(harness, &self.witnesses[0], lines));
            return;
        }
        let witnesses: Vec<&Failure> = self.witnesses.iter().map(|it| &it.failure).collect();
        let is_foreign = |it: &Signature| evidence.examples.contains_key(it) && !is_own(it);
        self.study =
            self.study.take().and_then(|study| study.tested(harness, &witnesses, is_foreign));
        self.study.take_if(|study| study.is_mostly_wrong());
    }
}

/// The kinds of captured piece for which the bug shows, unless it shows for every kind.
fn victims(experiments: &Experiments) -> Option<&[Role]> {
    let victim = experiments.participants.iter().find(|it| it.relation == Relation::IsCaptured);
    victim?.roles.as_deref()
}

/// Merges groups that have the same cause, each into the one with the simplest witness.
pub fn joined(groups: Vec<Group>) -> Vec<Group> {
    let mut joined: Vec<Group> = Vec::new();
    for group in groups {
        // A witness that fits each of two contradictory bugs must not join them.
        let mut known = group.witnesses.clone();
        let is_met = |other: &mut Group| {
            let contradicts = |a: &Witness| known.iter().any(|b| a.contradicts(b));
            let is_met = other.meets(&group) && !other.witnesses.iter().any(contradicts);
            known.extend(other.witnesses.iter().filter(|_| is_met).cloned());
            is_met
        };
        let mut met: Vec<Group> = joined.extract_if(.., is_met).collect();
        met.push(group);
        met.sort_by_cached_key(|group| group.witnesses[0].plainness());
        joined.extend(met.into_iter().reduce(|mut all, next| {
            all.absorb(next);
            all
        }));
    }
    joined
}
