//! A second emulator's opinion of each finding.
//!
//! A finding is never dropped for being unconfirmed. That only says that the engine may not be
//! what is at fault.

use super::explain::Class;
use super::probe::{Case, Failure, Outcome, Probe, Symptom};
use super::{Finding, Limit, Place};
use crate::engine::{Blueprint, Crash, Driver, EngineFault};
use crate::machine::{Emulator, Guard, GuardFault};

/// Labels each finding of a probe by whether its case fails alike on both emulators. This does
/// nothing unless two can run the engine.
pub fn confirm_cases(engine: &dyn Blueprint, findings: &mut [Finding]) {
    confirm(engine, findings, |engine, finding| {
        let gist = |failure: Failure| {
            (Class::of(&failure, engine.rules()), failure.symptom.mv(), failure.line)
        };
        let failures = failures(engine, finding.case.as_ref()?, |_| {});
        (!failures.is_empty()).then(|| failures.into_iter().map(gist).collect::<Vec<_>>())
    });
    let Some((both, program)) = engine.on(Emulator::Both).zip(engine.program()) else { return };
    for finding in findings.iter_mut().filter(|finding| finding.confirmed == Some(false)) {
        if let Some(fault) = finding.case.as_ref().and_then(|case| parting(&*both, case)) {
            let place = fault.at.map(|at| format!("at {}", Place::in_program(program, at)));
            finding.note("parting", place.into_iter().chain(fault.detail));
        }
    }
}

/// Labels each finding by whether its job, which `again` runs once more on a given engine, ends in
/// the same findings on both emulators.
pub fn confirm_jobs(
    engine: &dyn Blueprint,
    findings: &mut [Finding],
    again: impl Fn(&dyn Blueprint, &Finding) -> Option<Vec<Finding>>,
) {
    confirm(engine, findings, |engine, finding| {
        // The two count a budget in different units.
        let gist = |found: Finding| found.summary.replace(" instructions", " cycles");
        let found = again(engine, finding).filter(|found| !found.is_empty())?;
        Some(found.into_iter().map(gist).collect::<Vec<_>>())
    });
}

/// `symptoms` says what goes wrong on an engine where a finding was made, if anything does.
fn confirm<T: PartialEq>(
    engine: &dyn Blueprint,
    findings: &mut [Finding],
    symptoms: impl Fn(&dyn Blueprint, &Finding) -> Option<T>,
) {
    let Some((native, unicorn)) = engine.on(Emulator::Native).zip(engine.on(Emulator::Unicorn))
    else {
        return;
    };
    for finding in findings.iter_mut().filter(|f| !f.summary.starts_with(Guard::DISAGREEMENT)) {
        let (is_confirmed, opinion) =
            match (symptoms(&*native, finding), symptoms(&*unicorn, finding)) {
                (Some(ours), Some(theirs)) if ours == theirs => {
                    (true, "it shows on our core and on Unicorn")
                }
                (Some(_), Some(_)) => {
                    (false, "the engine goes wrong in another way on Unicorn than on our core")
                }
                (Some(_), None) => (false, "it shows on our core, and not on Unicorn"),
                (None, Some(_)) => (false, "it shows on Unicorn, and not on our core"),
                (None, None) => {
                    (false, "it did not show again by itself, on our core or on Unicorn")
                }
            };
        let label = if is_confirmed { "confirmed" } else { "unconfirmed" };
        finding.confirmed = Some(is_confirmed);
        finding.note("unicorn", [format!("{label}: {opinion}")]);
    }
}

fn failures(engine: &dyn Blueprint, case: &Case, prepare: fn(&mut dyn Driver)) -> Vec<Failure> {
    let outcome = Probe::start(engine, Limit::default()).and_then(|mut probe| {
        prepare(&mut *probe.driver);
        probe.examine(case)
    });
    if let Ok(Outcome::Compared(failures)) = outcome { failures } else { Vec::new() }
}

/// Where the two emulators part in a case, when they run it in lock step.
fn parting(both: &dyn Blueprint, case: &Case) -> Option<GuardFault> {
    failures(both, case, |driver| driver.keep_history()).into_iter().find_map(|failure| {
        match failure.symptom {
            Symptom::Fault { fault: EngineFault { crash: Crash::Guard(fault), .. }, .. } => {
                (fault.guard == Guard::Disagreement).then_some(fault)
            }
            _ => None,
        }
    })
}
