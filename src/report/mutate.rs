//! What became of planted faults, as text and JSON.

use serde_json::{Value, json};

use super::json;
use super::text::{STRONG, counted, field, printable, styled, thousands};
use crate::cpu::MutationKind;
use crate::diff::mutate::{Caught, Change, Fate, Grades, Job};

const WAYS: [(Caught, &str); 4] = [
    (Caught::WrongMoves, "moves"),
    (Caught::WrongState, "state"),
    (Caught::Crash, "crash"),
    (Caught::Hang, "hang"),
];

const CHANGES: [(Change, &str); 5] = [
    (Change::Code(MutationKind::InvertBranch), "branch"),
    (Change::Code(MutationKind::ChangeConstant), "constant"),
    (Change::Code(MutationKind::SwapAndOr), "and-or"),
    (Change::Code(MutationKind::Drop), "drop"),
    (Change::TableEntry, "table"),
];

fn count(fates: &[Fate], is_counted: impl Fn(&Fate) -> bool) -> u64 {
    fates.iter().filter(|fate| is_counted(fate)).count() as u64
}

fn share(part: u64, whole: u64) -> String {
    let percent = 100.0 * part as f64 / whole.max(1) as f64;
    format!("{} of {} ({percent:.1}%)", thousands(part), thousands(whole))
}

fn name<T: PartialEq>(names: &[(T, &'static str)], value: &T) -> &'static str {
    names.iter().find(|(known, _)| known == value).map_or("", |(_, name)| name)
}

/// The score, how and how soon mutants were caught, and the survivors with their lines.
pub fn text(job: &Job<'_>, grades: &Grades) -> String {
    let fates = &grades.fates;
    let all = fates.len() as u64;
    let caught = count(fates, |fate| fate.caught.is_some());
    let positions = counted(grades.positions as u64, "position");
    let score = styled(STRONG, share(caught, all));
    let mut report =
        format!("{}: {score} planted faults caught by {positions}\n", printable(job.engine.name()));

    let [moves, state, crashes, hangs] =
        WAYS.map(|(way, _)| count(fates, |f| f.caught.is_some_and(|c| c.0 == way)));
    report += &field(
        "how",
        [format!(
            "{moves} by wrong moves, {state} by a wrong position, {crashes} crash, {hangs} hang"
        )],
    );
    let steps =
        std::iter::successors(Some(1), |step| (*step < grades.positions).then(|| step * 10));
    let within =
        |step: usize| count(fates, |fate| fate.caught.is_some_and(|(_, number)| number <= step));
    let steps = steps.map(|step| {
        format!("{} within {}", within(step), thousands(step.min(grades.positions) as u64))
    });
    report += &field("how soon", [steps.collect::<Vec<_>>().join(", ")]);

    let by_change = |is_part: fn(&Fate) -> bool, is_whole: fn(&Fate) -> bool| {
        CHANGES.iter().filter_map(move |&(change, name)| {
            let of_kind = |is_counted: fn(&Fate) -> bool| {
                count(fates, |f| f.mutant.change == change && is_counted(f))
            };
            (of_kind(is_whole) > 0)
                .then(|| format!("{name:9}{}", share(of_kind(is_part), of_kind(is_whole))))
        })
    };
    report += &field("by kind", by_change(|fate| fate.caught.is_some(), |_| true));
    if job.grades_blame {
        let is_named: fn(&Fate) -> bool = |fate| fate.blamed.flatten().is_some();
        let (named, first) =
            (count(fates, is_named), count(fates, |fate| fate.blamed == Some(Some(1))));
        let overall =
            format!("the line is a suspect for {}, and the first for {first}", share(named, moves));
        report += &field(
            "blame",
            [overall].into_iter().chain(by_change(is_named, |fate| fate.blamed.is_some())),
        );
    }

    let survivors: Vec<&Fate> = fates.iter().filter(|fate| fate.caught.is_none()).collect();
    if let Some(program) = job.engine.program().filter(|_| !survivors.is_empty()) {
        report += &format!("\n{}\n", styled(STRONG, counted(all - caught, "survivor")));
        for fate in survivors {
            let code = fate.place.code();
            report += &printable(&format!(
                "  {}   `{code}` {}",
                fate.place.label(),
                fate.mutant.describe(program)
            ));
            report += "\n";
        }
    }
    report
}

/// The JSON object, with every mutant in `fates`.
pub fn json(job: &Job<'_>, grades: &Grades) -> Value {
    let fates = &grades.fates;
    let fate = |fate: &Fate| {
        let mut object = json::place(&fate.place);
        object["kind"] = json!(name(&CHANGES, &fate.mutant.change));
        object["change"] = json!(job.engine.program().map(|program| fate.mutant.describe(program)));
        object["caught_by"] = json!(fate.caught.map(|(way, _)| name(&WAYS, &way)));
        object["after"] = json!(fate.caught.map(|(_, number)| number));
        object["rank"] = json!(fate.blamed.flatten());
        object
    };
    let by = |way| count(fates, |fate| fate.caught.is_some_and(|caught| caught.0 == way));
    let facts = json!({
        "engine": job.engine.name(),
        "positions": grades.positions,
        "skipped": grades.skipped,
        "mutants": fates.len(),
        "caught": count(fates, |fate| fate.caught.is_some()),
        "crashes": by(Caught::Crash),
        "hangs": by(Caught::Hang),
        "fates": fates.iter().map(fate).collect::<Value>(),
    });
    json::verdict(facts, &[])
}
