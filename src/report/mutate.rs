//! The results of mutation testing, as text and JSON.

use serde_json::{Value, json};

use super::json;
use super::text::{STRONG, counted, field, printable, styled, thousands};
use crate::cpu::MutationKind;
use crate::engine::Factory;
use crate::explain::mutant::Change;
use crate::image::RewriteKind;
use crate::job::mutate::{Caught, Grades, Job, MutantResult};

const WAYS: [(Caught, &str); 4] = [
    (Caught::WrongMoves, "moves"),
    (Caught::WrongState, "state"),
    (Caught::Crash, "crash"),
    (Caught::Hang, "hang"),
];

const CHANGES: [(Change, &str); 11] = [
    (Change::Code(MutationKind::InvertBranch), "branch"),
    (Change::Code(MutationKind::ChangeConstant), "constant"),
    (Change::Code(MutationKind::SwapAndOr), "and-or"),
    (Change::Code(MutationKind::Drop), "drop"),
    (Change::TableEntry, "table"),
    (Change::Source(RewriteKind::Comparison), "bare-and"),
    (Change::Source(RewriteKind::Operator), "operator"),
    (Change::Source(RewriteKind::Constant), "number"),
    (Change::Source(RewriteKind::Target), "target"),
    (Change::Source(RewriteKind::Variable), "variable"),
    (Change::Source(RewriteKind::Drop), "drop"),
];

fn count(results: &[MutantResult], is_counted: impl Fn(&MutantResult) -> bool) -> u64 {
    results.iter().filter(|result| is_counted(result)).count() as u64
}

fn caught_by(results: &[MutantResult], way: Caught) -> u64 {
    count(results, |result| result.caught.is_some_and(|(how, _)| how == way))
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
    let results = &grades.results;
    let all = results.len() as u64;
    let caught = count(results, |result| result.caught.is_some());
    let positions = counted(grades.positions as u64, "position");
    let score = styled(STRONG, share(caught, all));
    let mut report =
        format!("{}: {score} planted bugs caught by {positions}\n", printable(job.engine.name()));

    let [moves, state, crashes, hangs] = WAYS.map(|(way, _)| caught_by(results, way));
    report += &field(
        "how",
        [format!(
            "{moves} by wrong moves, {state} by a wrong position, {crashes} crash, {hangs} hang"
        )],
    );
    let steps =
        std::iter::successors(Some(1), |step| (*step < grades.positions).then(|| step * 10));
    let within = |step: usize| {
        count(results, |result| result.caught.is_some_and(|(_, number)| number <= step))
    };
    let steps = steps.map(|step| {
        format!("{} within {}", within(step), thousands(step.min(grades.positions) as u64))
    });
    report += &field("how soon", [steps.collect::<Vec<_>>().join(", ")]);

    let by_change = |is_part: fn(&MutantResult) -> bool, is_whole: fn(&MutantResult) -> bool| {
        CHANGES.iter().filter_map(move |&(change, name)| {
            let of_kind = |is_counted: fn(&MutantResult) -> bool| {
                count(results, |result| result.mutant.change == change && is_counted(result))
            };
            (of_kind(is_whole) > 0)
                .then(|| format!("{name:9}{}", share(of_kind(is_part), of_kind(is_whole))))
        })
    };
    report += &field("by kind", by_change(|result| result.caught.is_some(), |_| true));
    if job.grades_blame {
        let is_named: fn(&MutantResult) -> bool = |result| result.blamed.flatten().is_some();
        let named = count(results, is_named);
        let first = count(results, |result| result.blamed == Some(Some(1)));
        let overall =
            format!("the line is a suspect for {}, and the first for {first}", share(named, moves));
        report += &field(
            "blame",
            [overall].into_iter().chain(by_change(is_named, |result| result.blamed.is_some())),
        );
    }

    let survivors: Vec<&MutantResult> =
        results.iter().filter(|result| result.caught.is_none()).collect();
    if !survivors.is_empty() {
        report += &format!("\n{}\n", styled(STRONG, counted(all - caught, "survivor")));
        for result in survivors {
            let code = result.place.code();
            report += &printable(&format!(
                "  {}   `{code}` {}",
                result.place.label(),
                result.mutant.describe(job.engine.program())
            ));
            report += "\n";
        }
    }
    report
}

/// The JSON object, with every mutant in `fates`.
pub fn json(job: &Job<'_>, grades: &Grades) -> Value {
    let results = &grades.results;
    let result = |result: &MutantResult| {
        let mut object = json::place(&result.place);
        object["kind"] = json!(name(&CHANGES, &result.mutant.change));
        object["change"] = json!(result.mutant.describe(job.engine.program()));
        object["caught_by"] = json!(result.caught.map(|(way, _)| name(&WAYS, &way)));
        object["after"] = json!(result.caught.map(|(_, number)| number));
        object["rank"] = json!(result.blamed.flatten());
        object
    };

    let facts = json!({
        "engine": job.engine.name(),
        "positions": grades.positions,
        "skipped": grades.skipped,
        "mutants": results.len(),
        "caught": count(results, |result| result.caught.is_some()),
        "crashes": caught_by(results, Caught::Crash),
        "hangs": caught_by(results, Caught::Hang),
        "fates": results.iter().map(result).collect::<Value>(),
    });
    json::verdict(facts, &[])
}
