//! A listing's misprints, and what running them showed, as findings.

use super::Repair;
use crate::diff::{Finding, FindingKind, Invocation, Place};
use crate::image::Address;
use crate::listing::Audit;

/// A finding for each misprint, in their order, and one more if no reading plays correctly.
/// `listing` names the file and its flags on the command line.
pub fn findings(audit: &Audit, repair: Option<&Repair>, listing: &Invocation) -> Vec<Finding> {
    let repro = listing.command("listing", [""; 0]);
    let name = audit.file.name();
    let misprints = audit.misprints.iter().enumerate().map(|(number, misprint)| {
        let mut finding = Finding::new(FindingKind::Listing, &misprint.summary);
        let line = audit.file.line(misprint.line).map_or("", |line| line.as_str());
        finding.cause = format!("line {}: {}", misprint.line, misprint.diagnostic.message);
        finding.repro.clone_from(&repro);
        finding.place = Some(Place {
            address: misprint.address.map(Address),
            line: Some((name.to_owned(), misprint.line)),
            symbol: None,
            text: line.split_whitespace().collect::<Vec<_>>().join(" "),
        });
        finding.note("readings", misprint.readings.iter().map(|reading| reading.text.clone()));
        let correct = repair.map(|repair| repair.readings(audit, number)).unwrap_or_default();
        finding.note("plays", correct.into_iter().map(str::to_owned));
        finding
    });
    let failure = repair.filter(|repair| repair.correct.is_empty()).map(|repair| {
        let summary = match (audit.misprints.is_empty(), repair.is_exhausted) {
            (true, _) => "does not play correctly, although its columns agree".to_owned(),
            (_, true) => "no combination of these readings plays correctly".to_owned(),
            (_, false) => {
                format!("none of the {} combinations that were tried plays correctly", repair.runs)
            }
        };
        let mut finding = Finding::new(FindingKind::Moves, summary);
        finding.position = repair.failing;
        let check = Invocation { engine: vec![repair.engine.clone()] };
        finding.repro = check.command("check", ["--image", &listing.engine[0]]);
        finding
    });
    misprints.chain(failure).collect()
}
