//! A group of witnesses as a finding.

use super::group::Group;
use super::lab::{Lab, Question};
use super::neighbours::neighbourhood;
use super::pattern::square_map;
use super::signature::Class;
use super::topic::{Topic, is_about_make};
use super::wording;
use crate::diff::probe::{Failure, Probe, Symptom, Wrong};
use crate::diff::{Finding, FindingKind, Invocation, Limit, Place, blame};
use crate::engine::{Blueprint, Crash, EngineFault};
use crate::machine::{Guard, GuardFault};

/// How many other faces of a fault are shown beside its main one.
const MOST_OTHER_FACES: usize = 3;

/// A group's finding: its plainest witness, its pattern and its other faces.
pub fn write_up(
    engine: &dyn Blueprint,
    lab: &mut Lab<'_>,
    group: &Group,
    invocation: &Invocation,
) -> Finding {
    let mut finding = describe(engine, lab, &group.witnesses[0], invocation);
    finding.note("why", wording::diagnosis(&group.witnesses[0]));
    if let Some((experiments, pattern)) = group.study.as_ref().filter(|(e, _)| e.trials.len() > 1) {
        finding.cause += &format!(": {}", pattern.headline(experiments));
        finding.note("pattern", pattern.lines(experiments));
        finding.squares = Some(square_map(&experiments.trials));
    }
    finding.note("also", other_faces(group, lab));
    if engine.program().is_some() {
        let cases = neighbourhood(lab, group);
        finding.suspects = blame::suspects(engine, &mut lab.probe, &cases);
    }
    finding
}

/// A finding for each failure just as it is, with no experiment.
pub fn as_found(
    engine: &dyn Blueprint,
    probe: Probe<'_>,
    failures: &[Failure],
    invocation: &Invocation,
) -> Vec<Finding> {
    let mut lab = Lab { probe, allows_unsound: true };
    failures.iter().map(|failure| describe(engine, &mut lab, failure, invocation)).collect()
}

fn describe(
    engine: &dyn Blueprint,
    lab: &mut Lab<'_>,
    witness: &Failure,
    invocation: &Invocation,
) -> Finding {
    let mut finding = Finding::new(kind(witness), wording::summary(witness, lab.rules()));
    finding.position = Some(witness.case.root);
    finding.case = Some(witness.case.clone());
    finding.path.clone_from(&witness.line);
    finding.repro = repro(witness, invocation);
    finding.cause = Topic::all_of(witness, lab.rules())[0].to_string();
    match &witness.symptom {
        &Symptom::Move { wrong, mv } => {
            // Its siblings can be wrong too: all four promotions, say.
            let mut wrong_moves = lab.wrong_moves(&witness.case, &witness.line);
            if wrong_moves.is_empty() {
                wrong_moves.push((wrong, mv));
            }
            let all = |sort| {
                wrong_moves.iter().filter(|found| found.0 == sort).map(|found| found.1).collect()
            };
            finding.missing = all(Wrong::Missing);
            finding.extra = all(Wrong::Extra);
            finding.duplicate = all(Wrong::Duplicate);
        }
        Symptom::Fault { fault, .. } => {
            add_crash(&mut finding, engine, observed(lab, witness).as_ref().unwrap_or(fault));
            // Another instruction that trips the same guard is a new fault. Where a loop runs out
            // of its budget is chance.
            if let Crash::Guard(GuardFault { guard: Guard::Trap(_), .. }) = fault.crash
                && let Some(place) = &finding.place
            {
                finding.cause += &format!(": {}", place.code());
            }
        }
        Symptom::State { .. } | Symptom::Count { .. } => {}
    }
    finding
}

fn kind(witness: &Failure) -> FindingKind {
    match &witness.symptom {
        Symptom::Fault { fault: EngineFault { crash: Crash::Garbage, .. }, .. } => {
            FindingKind::State
        }
        Symptom::Fault { .. } => FindingKind::Fault,
        Symptom::State { .. } => FindingKind::State,
        _ if witness.case.depth > 1 || is_about_make(witness) => FindingKind::State,
        Symptom::Move { .. } | Symptom::Count { .. } => FindingKind::Moves,
    }
}

fn repro(witness: &Failure, invocation: &Invocation) -> String {
    let case = &witness.case;
    let fen = case.root.to_string();
    match (&witness.symptom, case.plies()) {
        (Symptom::Move { .. }, 1) => invocation.command("moves", ["--fen", &fen]),
        (_, depth) => invocation.command("check", ["--fen", &fen, "--depth", &depth.to_string()]),
    }
}

/// The witnesses that go wrong in another way than the first, each with its position.
fn other_faces(group: &Group, lab: &Lab<'_>) -> Vec<String> {
    let face =
        |witness: &Failure| (Class::of(witness, lab.rules()), Topic::all_of(witness, lab.rules()));
    let mut seen = Vec::new();
    let mut is_new = |witness: &&Failure| {
        seen.push(face(witness));
        !seen[..seen.len() - 1].contains(&seen[seen.len() - 1])
    };
    let others = group.witnesses.iter().filter(&mut is_new).skip(1).take(MOST_OTHER_FACES);
    let lines = |w: &Failure| [wording::summary(w, lab.rules()), format!("  in {}", w.case.root)];
    others.flat_map(lines).collect()
}

/// A witness's fault once more, on an observed machine, which remembers how it got there.
fn observed(lab: &mut Lab<'_>, witness: &Failure) -> Option<EngineFault> {
    let Symptom::Fault { fault: EngineFault { crash: Crash::Guard(_), .. }, .. } = witness.symptom
    else {
        return None;
    };
    (lab.probe.limit, lab.allows_unsound) = (Limit::default(), true);
    lab.probe.driver.keep_history();
    let again = lab.reproduce(&Question::from(witness, lab.rules()));
    lab.probe.driver.observe(None);
    if let Symptom::Fault { fault, .. } = again?.symptom { Some(fault) } else { None }
}

/// Adds what is known of a crash: its instruction and those before it, or a process's last words.
pub fn add_crash(finding: &mut Finding, engine: &dyn Blueprint, fault: &EngineFault) {
    match (&fault.crash, engine.program()) {
        (Crash::Guard(guard), Some(program)) => {
            finding.place = guard.at.map(|at| Place::in_program(program, at));
            // A jump to itself would fill the whole history.
            let runs = guard.history.chunk_by(|a, b| a == b);
            finding.history = runs.map(|run| Place::in_program(program, run[0])).collect();
            finding.note("parting", guard.detail.iter().cloned());
        }
        (Crash::Output(lines), _) => finding.note("output", lines.iter().cloned()),
        _ => {}
    }
}
