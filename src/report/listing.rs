//! The report of `listing`.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde_json::{Map, Value, json};

use super::page::{ListingLine, Page};
use super::text::{BAD, GOOD, and_more, counted, field, printable, styled, thousands};
use super::{json, text};
use crate::diagnostic::Text;
use crate::finding::{Finding, Observation};
use crate::job::repair::Repair;
use crate::listing::{Audit, Correction, LineStatus, Misprint, Undecided};

/// How many inferred symbols the text names.
const SYMBOLS_SHOWN: usize = 12;

/// Everything that a run of `listing` found.
pub struct ListingResults<'a> {
    pub audit: &'a Audit,
    pub repair: Option<&'a Repair>,
    /// A finding for each misprint that no baseline accepts, followed by any about the whole
    /// listing.
    pub findings: &'a [Finding],
    /// The path of the corrected listing that was written, and the corrections in it.
    pub written: Option<(String, Correction)>,
}

fn name(status: &LineStatus) -> &'static str {
    match status {
        LineStatus::Checked => "checked",
        LineStatus::Unchecked(_) => "unchecked",
        LineStatus::Ignored => "ignored",
    }
}

fn reason(status: &LineStatus) -> Option<&str> {
    if let LineStatus::Unchecked(reason) = status { Some(reason) } else { None }
}

/// The lines whose status has one of these names, with their numbers.
fn chosen<'a>(
    audit: &'a Audit,
    names: &[&str],
) -> impl Iterator<Item = (usize, &'a str, &'a LineStatus)> {
    let lines =
        audit.file.lines().zip(&audit.lines).filter(|(_, status)| names.contains(&name(status)));
    lines.map(|((number, line), status)| (number, line.as_str(), status))
}

/// The lines whose statuses have these names, for a terminal.
pub fn lines(audit: &Audit, names: &[&str]) -> String {
    let mut report = String::new();
    for (number, line, status) in chosen(audit, names) {
        let why = reason(status).map(|reason| format!("\n{:17}({})", "", printable(reason)));
        let line =
            format!("{number:>6} {:9} {}", name(status), printable(&line.replace('\u{C}', "")));
        let _ = writeln!(report, "{}{}", line.trim_end(), why.unwrap_or_default());
    }
    report
}

fn misprint(finding: &Finding) -> Option<&Misprint> {
    match &finding.observation {
        Observation::Misprint { misprint, .. } => Some(misprint),
        _ => None,
    }
}

fn why_left(reason: Undecided) -> &'static str {
    match reason {
        Undecided::Tie => {
            "two readings are about as likely, and nothing was run to tell them apart"
        }
        Undecided::NoReading => "no reading is close enough to what is printed",
        Undecided::NoBetter => "correcting it would not reduce the number of faults",
        Undecided::Accepted => "the baseline accepts it",
    }
}

/// A line for each reason why misprints were left out of a correction, with their line numbers.
fn left_unmended(correction: &Correction) -> impl Iterator<Item = String> {
    let reasons = [Undecided::Tie, Undecided::NoReading, Undecided::NoBetter, Undecided::Accepted];
    reasons.into_iter().filter_map(|reason| {
        let left = correction.left.iter().filter(|(_, why)| *why == reason);
        let mut lines = Vec::from_iter(left.map(|&(line, _)| line));
        lines.dedup();
        (!lines.is_empty()).then(|| format!("{}: {}", numbered(&lines), why_left(reason)))
    })
}

/// `line 3`, or `lines 3, 5, 8`.
fn numbered(lines: &[usize]) -> String {
    let numbers: Vec<_> = lines.iter().map(usize::to_string).collect();
    format!("line{} {}", if lines.len() == 1 { "" } else { "s" }, numbers.join(", "))
}

impl ListingResults<'_> {
    /// The lines of a scan that are still in doubt: the unchecked ones, and those of any misprint
    /// that does not have exactly one reading that plays correctly.
    fn doubtful(&self) -> Vec<usize> {
        let misprints = self.audit.misprints.iter().enumerate();
        // If the program still has bugs, the correction with the fewest wrong moves is not proven
        // right.
        let is_settled = |number: usize| !self.has_bugs() && self.correct(number).len() == 1;
        let open = misprints.filter(|(number, it)| it.is_in_text() && !is_settled(*number));
        let lines = open.flat_map(|(_, it)| {
            let patches = it.readings.iter().flat_map(|reading| &reading.patches);
            patches.map(|patch| patch.line).chain([it.line])
        });
        let unchecked = chosen(self.audit, &["unchecked"]).map(|(number, ..)| number);
        BTreeSet::from_iter(lines.chain(unchecked)).into_iter().collect()
    }

    fn headline(&self) -> String {
        let count = self.findings.iter().filter_map(misprint).count() as u64;
        let misprints =
            if count == 0 { "no misprints".to_owned() } else { counted(count, "misprint") };
        format!("{}: {misprints} in {} code", self.audit.file.name(), self.audit.model.name)
    }

    fn facts(&self) -> Vec<(&'static str, String)> {
        let tally = self.audit.tally();
        let [checked, unchecked, ignored] =
            [tally.checked, tally.unchecked, tally.ignored].map(thousands);
        let hint = if tally.unchecked > 0 { " (see --lines unchecked)" } else { "" };
        let mut facts = vec![(
            "lines",
            format!("{checked} checked, {unchecked} could not be checked{hint}, {ignored} ignored"),
        )];
        if let Some(scan) = &self.audit.scan {
            let restored = counted(scan.changed.len() as u64, "line");
            let doubtful = self.doubtful();
            let doubts = if doubtful.is_empty() { "none".to_owned() } else { numbered(&doubtful) };
            facts.push(("scan", format!("{restored} restored; still in doubt: {doubts}")));
        }
        if let Some(dump) = &self.audit.dump {
            let [both, theirs, ours] = [dump.compared, dump.only_in_dump, dump.only_in_listing]
                .map(|count| thousands(count as u64));
            let name = &dump.name;
            facts.push((
                "dump",
                format!(
                    "{both} bytes compared; {theirs} only in {name}, {ours} only in the listing"
                ),
            ));
        }
        facts.extend(self.audit.overlap().map(|overlap| ("overlap", overlap.to_string())));
        let inferred = &self.audit.inferred;
        if !inferred.is_empty() {
            let shown = inferred
                .iter()
                .take(SYMBOLS_SHOWN)
                .map(|(name, value)| format!("{name} = {:04X}", *value as u16));
            let more = and_more(inferred.len(), SYMBOLS_SHOWN);
            facts.push(("inferred", shown.chain(more).collect::<Vec<_>>().join(", ")));
        }
        facts.extend(self.repair.map(|repair| ("engine", self.engine_result(repair))));
        if let Some((path, correction)) = &self.written {
            facts.push(("written", self.what_was_written(path, correction)));
            facts.extend(left_unmended(correction).map(|line| ("left", line)));
        }
        facts
    }

    /// Whether the program has bugs that no reading of the misprints removes.
    fn has_bugs(&self) -> bool {
        self.repair.is_some_and(|repair| !repair.bugs.is_empty())
    }

    /// What came of running the readings in the engine.
    fn engine_result(&self, repair: &Repair) -> String {
        let positions = counted(repair.positions, "position");
        let runs = counted(repair.runs, "run");
        let is_clean = self.audit.misprints.is_empty();
        let result = match repair.correct.len() {
            0 => format!("nothing played correctly ({runs})"),
            _ if self.has_bugs() => format!(
                "{} {} of {positions} wrong, by {} of the program's own ({runs})",
                if is_clean { "it gets" } else { "the best readings get" },
                thousands(repair.wrong_positions),
                counted(repair.bugs.len() as u64, "bug"),
            ),
            _ if is_clean => format!("it plays correctly on {positions}"),
            1 => format!("one combination plays correctly on {positions} ({runs})"),
            several => format!("{several} combinations play correctly on {positions} ({runs})"),
        };
        format!("in {}, {result}", repair.engine)
    }

    fn what_was_written(&self, path: &str, correction: &Correction) -> String {
        let how = match self.repair.map_or(0, |repair| repair.correct.len()) {
            0 => "the likeliest readings, which have not been shown to play",
            _ if self.has_bugs() => "the readings with the fewest wrong moves",
            1 => "the readings that play correctly",
            _ => "the likeliest of the readings that play correctly",
        };
        let all = counted(self.audit.misprints.len() as u64, "misprint");
        format!("{path}, with {} of {all} mended by {how}", correction.mended)
    }

    /// The corrections of misprint `number` under which the program plays correctly.
    fn correct(&self, number: usize) -> Vec<&str> {
        self.repair.map(|repair| repair.readings(self.audit, number)).unwrap_or_default()
    }

    /// A line for each misprint that has readings which play correctly.
    fn repairs(&self) -> impl Iterator<Item = String> {
        self.audit.misprints.iter().enumerate().filter_map(|(number, misprint)| {
            let readings = Some(self.correct(number))
                .filter(|readings| !readings.is_empty() && misprint.is_in_text())?;
            let address =
                misprint.address.map(|address| format!(" at {address:04X}")).unwrap_or_default();
            Some(format!("line {}{address}: {}", misprint.line, readings.join(" or ")))
        })
    }

    /// The report for a terminal, with the lines whose statuses are named in `lines`.
    pub fn text(&self, lines: &[&str]) -> String {
        let mut report = String::new();
        for finding in self.findings {
            report += &match misprint(finding) {
                Some(misprint) => misprint.diagnostic.styled() + "\n\n",
                None => text::finding(finding) + "\n",
            };
        }
        report += &self::lines(self.audit, lines);
        report += &styled(if self.findings.is_empty() { GOOD } else { BAD }, self.headline());
        report.push('\n');
        for (label, fact) in self.facts() {
            report += &field(label, [fact]);
            if label == "engine" {
                report += &field("repair", self.repairs());
            }
        }
        report
    }

    /// The report as JSON, with the lines whose statuses are named in `lines`.
    pub fn json(&self, lines: &[&str]) -> Value {
        let audit = self.audit;
        let tally = self.audit.tally();
        let inferred: Map<_, _> =
            audit.inferred.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
        let mut facts = json!({
            "file": audit.file.name(),
            "cpu": audit.model.name,
            "checked": tally.checked,
            "unchecked": tally.unchecked,
            "ignored": tally.ignored,
            "inferred": inferred,
        });
        if !lines.is_empty() {
            let line = |(number, text, status)| json!({ "line": number, "standing": name(status), "reason": reason(status), "text": text });
            facts["lines"] = chosen(audit, lines).map(line).collect();
        }
        if let Some(repair) = self.repair {
            let outcome = match repair.correct.len() {
                0 if repair.is_exhausted => "none",
                0 => "not found",
                _ if !repair.bugs.is_empty() => "fewest wrong",
                1 => "one",
                _ => "several",
            };
            facts["positions"] = json!(repair.positions);
            facts["repair"] = json!({ "engine": repair.engine, "outcome": outcome, "runs": repair.runs, "combinations": repair.correct });
        }
        if let Some(scan) = &audit.scan {
            let line = |&number: &usize| {
                let [read, text] =
                    [&scan.original, &audit.file].map(|file| file.line(number).map(Text::as_str));
                json!({ "line": number, "read": read, "text": text })
            };
            facts["restored"] = scan.changed.iter().map(line).collect();
            facts["doubtful"] = json!(self.doubtful());
        }
        if let Some(dump) = &audit.dump {
            facts["dump"] = json!({ "file": dump.name, "compared": dump.compared, "only_in_dump": dump.only_in_dump, "only_in_listing": dump.only_in_listing });
        }
        if let Some(overlap) = audit.overlap() {
            facts["overlap"] =
                json!({ "lines": [overlap.earlier, overlap.later], "address": overlap.address.0 });
        }
        if let Some((path, correction)) = &self.written {
            facts["written"] = json!(path);
            facts["left"] = correction
                .left
                .iter()
                .map(|&(line, reason)| json!({ "line": line, "reason": why_left(reason) }))
                .collect();
        }
        json::verdict(facts, self.findings)
    }

    /// The report for JUnit and HTML, with the listing's lines.
    pub fn page(&self) -> Page<'_> {
        let line = |(number, text): (usize, Text<'_>)| ListingLine {
            number,
            text: text.replace('\u{C}', ""),
            remarks: Vec::new(),
        };
        let mut listing: Vec<_> = self.audit.file.lines().map(line).collect();
        let outcome =
            if self.has_bugs() { "has the fewest wrong moves" } else { "plays correctly" };
        for (number, misprint) in self.audit.misprints.iter().enumerate() {
            let remarks = &mut listing[misprint.line - 1].remarks;
            remarks.push(misprint.summary.clone());
            remarks.extend(misprint.diagnostic.help.iter().cloned());
            remarks
                .extend(self.correct(number).iter().map(|reading| format!("{reading} {outcome}")));
        }
        let subject = self.audit.file.name().to_owned();
        Page {
            job: "listing",
            subject,
            headline: self.headline(),
            facts: self.facts(),
            findings: self.findings,
            listing,
            ..Page::default()
        }
    }
}
