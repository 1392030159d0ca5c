//! Merges a played program's findings that were explained separately but are one bug.

use std::cmp::Reverse;

use crate::chess::Rules;
use crate::compare::Harness;
use crate::finding::{Case, Class, Diagnosis, Failure, Finding, Observation, Symptom, Wrong};
use crate::reference::{Attack, MoveKind};

/// Merges the findings that leave the king in check, if most of the program's `replies` do so. The
/// program then has no check test, and which piece it moves is arbitrary.
pub fn with_ignored_checks_joined(findings: Vec<Finding>, replies: u64) -> Vec<Finding> {
    let exposes_king = |finding: &Finding| finding.witness().is_some_and(leaves_king_in_check);
    let failed: u64 = findings.iter().filter(|it| exposes_king(it)).filter_map(|it| it.seen).sum();
    if 2 * failed <= replies {
        return findings;
    }
    let (mut exposing, mut others): (Vec<_>, Vec<_>) = findings.into_iter().partition(exposes_king);
    exposing.sort_by_key(|it| it.repair.is_none());
    let mut joined = exposing.remove(0);
    exposing.into_iter().for_each(|other| absorb(&mut joined, other));
    joined.drop_pattern();
    if let Observation::Case { diagnosis, .. } = &mut joined.observation {
        *diagnosis = Some(Diagnosis::IgnoresCheck { failed, tried: replies });
    }
    // A missing check test has no source line to blame, unless an edit repairs it.
    if joined.repair.is_none() {
        joined.suspects.clear();
        joined.sources.clear();
        joined.trace.clear();
        joined.pass = None;
    }
    others.insert(0, joined);
    others
}

fn leaves_king_in_check(failure: &Failure) -> bool {
    let Symptom::Move { wrong: Wrong::Extra, mv } = failure.symptom else { return false };
    let scene = failure.scene();
    MoveKind::of(&scene, mv) != MoveKind::Castling && Attack::against(&scene, mv).is_some()
}

/// Merges each finding into another whose repair also fixes it, or that is the same bug for the
/// other colour, across all methods of checking. The harness must use every method.
pub fn with_repaired_joined(harness: &mut Harness<'_>, mut findings: Vec<Finding>) -> Vec<Finding> {
    let mut order = Vec::from_iter(0..findings.len());
    order.sort_by_key(|&index| Reverse(findings[index].seen));
    let mut absorbed = Vec::new();
    for &own in &order {
        for &other in &order {
            let are_apart = own != other && !absorbed.contains(&own) && !absorbed.contains(&other);
            let (finding, twin) = (&findings[own], &findings[other]);
            if are_apart && (mirrors(harness, finding, twin) || repairs(harness, finding, twin)) {
                let twin = twin.clone();
                absorb(&mut findings[own], twin);
                absorbed.push(other);
            }
        }
    }
    let kept = findings.into_iter().enumerate().filter(|(index, _)| !absorbed.contains(index));
    kept.map(|(_, finding)| finding).collect()
}

/// Whether two findings break one clause of one rule for opposite colours, and either is seen to
/// fail for the other's colour too. Each colour may be checked by a method of its own.
fn mirrors(harness: &mut Harness<'_>, finding: &Finding, other: &Finding) -> bool {
    let (Some(ours), Some(theirs)) = (finding.witness(), other.witness()) else { return false };
    let class = |failure: &Failure| Class::of(failure, Rules::STANDARD);
    let is_alike = ours.scene().side() != theirs.scene().side()
        && class(ours) == class(theirs)
        && (&finding.key.topic, finding.key.relation) == (&other.key.topic, other.key.relation);
    let fails_mirrored = |witness: &Failure| {
        let Some(mv) = witness.symptom.mv().map(|mv| mv.flip_rank()) else { return false };
        let case = Case::new(witness.scene().with_colors_swapped(), 1);
        let is_same = |failure: &Failure| {
            failure.symptom.mv() == Some(mv) && class(failure) == class(witness)
        };
        witness.line.is_empty() && harness.failures(&case, Some(mv)).iter().flatten().any(is_same)
    };
    is_alike && [ours, theirs].into_iter().any(fails_mirrored)
}

/// Whether all the known cases of `other` fail in the unedited program, and pass with `finding`'s
/// repair.
fn repairs(harness: &mut Harness<'_>, finding: &Finding, other: &Finding) -> bool {
    let (Some(repair), Some(_)) = (&finding.repair, other.witness()) else { return false };
    let trials = other.study().into_iter().flat_map(|study| study.failing());
    let failures = other.failures().map(|it| (&it.case, it.symptom.mv()));
    let cases = Vec::from_iter(failures.chain(trials.map(|it| (&it.case, it.mv))));
    let is_right = |harness: &mut Harness<'_>, &(case, mv): &(&Case, _)| {
        harness.failures(case, mv).is_some_and(|failures| failures.is_empty())
    };
    let all_pass = |harness: &mut Harness<'_>| cases.iter().all(|it| is_right(harness, it));
    !is_right(harness, &cases[0])
        && harness.edited(repair.at, &repair.bytes, all_pass) == Some(true)
}

/// Makes another finding's witness a further symptom of this one.
pub(super) fn absorb(finding: &mut Finding, other: Finding) {
    finding.seen = finding.seen.zip(other.seen).map(|(own, more)| own + more);
    if let Observation::Case { also, .. } = &mut finding.observation {
        also.extend(other.witness().cloned());
    }
}
