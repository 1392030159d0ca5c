//! Alternative readings of a restored scan, reported as misprints that can be tested by running
//! them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::confusion::CLOSE;
use super::names::margin_showing;
use super::statements::{Contenders, Version};
use crate::diagnostic::{Diagnostic, SourceFile, Text};
use crate::files::decode;
use crate::listing::audit::Auditor;
use crate::listing::judge::{Judge, Verdict};
use crate::listing::misprint::SLIPS;
use crate::listing::read::{Layout, words};
use crate::listing::{Edit, Misprint, Origin, Reading, rewrite};

/// The total number of lines that may be rechecked while trying alternative values of equates.
const MOST_JUDGED: usize = 100_000;

/// A line's code, with single spaces.
pub fn tidy(line: &str) -> String {
    line.split(';').next().unwrap_or(line).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The edits that turn `line` into `text`. They are word by word where possible, so that the edits
/// of two corrections can be combined.
fn changes(line: Text<'_>, text: String) -> Vec<Edit> {
    if words(line).count() != text.split_whitespace().count() {
        return vec![Edit { span: line.span(), text }];
    }
    let pairs = words(line).zip(text.split_whitespace()).filter(|(old, new)| old.as_str() != *new);
    pairs.map(|(old, new)| Edit { span: old.span(), text: new.to_owned() }).collect()
}

/// The readings of a statement of `file`.
pub fn of_statement(file: &SourceFile, versions: Vec<Version>) -> Vec<Reading> {
    let reading = |Version { rows, patch, cost }| {
        let text = format!("`{}`", tidy(rows.get(&patch.line).map_or("", String::as_str)));
        let changes =
            rows.into_iter().filter_map(|(number, text)| Some(changes(file.line(number)?, text)));
        let changes = changes.flatten();
        Reading { text, edits: changes.collect(), patches: vec![patch], cost }
    };
    versions.into_iter().map(reading).collect()
}

/// Appends to a misprint the `readings` that it lacks, ranked as less likely than its own.
pub fn suggest(misprint: &mut Misprint, readings: Vec<Reading>) {
    let cost = misprint.readings.last().map_or(0, |it| it.cost).max(SLIPS) + 1;
    for reading in readings {
        if misprint.readings.iter().all(|known| known.patches != reading.patches) {
            misprint.readings.push(Reading { cost: cost + reading.cost, ..reading });
        }
    }
}

/// A misprint that reports a line as ambiguous, if it has several `readings`.
pub fn ambiguity(file: &Arc<SourceFile>, line: usize, readings: Vec<Reading>) -> Option<Misprint> {
    let [taken, other, ..] = &readings[..] else { return None };
    let diagnostic = Diagnostic::error("the scan has more than one reading").at(
        file,
        file.line(line)?.trim().span(),
        format!("about as likely is {}", other.text),
    );
    let summary = format!("the scan may say {} or {}", taken.text, other.text);
    Some(Misprint { line, address: None, summary, diagnostic, readings, origin: Origin::Listing })
}

/// A misprint for each equate with an alternative value that would change the bytes of its uses.
pub fn of_equates(file: &Arc<SourceFile>, layout: &Layout, values: &Contenders) -> Vec<Misprint> {
    let auditor = Auditor::of_scan(file, layout);
    let mut budget = 0..MOST_JUDGED / auditor.entries.len().max(1);
    let entries = auditor.entries.iter().enumerate();
    let misprints = entries.filter_map(|(index, entry)| {
        let others = BTreeSet::from_iter(values.get(&entry.line)?).into_iter();
        let others = others.filter(|&&it| Some(it) != auditor.symbols.value_at(index));
        let others =
            others.zip(budget.by_ref()).filter_map(|(&it, _)| revalued(&auditor, index, it));
        let text = format!("`{}`", tidy(&entry.statement.code));
        let taken = Reading { text, edits: Vec::new(), patches: Vec::new(), cost: 0 };
        ambiguity(file, entry.line, [taken].into_iter().chain(others).collect())
    });
    misprints.collect()
}

/// The reading in which an equate has another value, if that changes any bytes.
fn revalued(auditor: &Auditor<'_>, equate: usize, value: i64) -> Option<Reading> {
    let (entry, layout) = (&auditor.entries[equate], auditor.layout);
    let statement = entry.statement.endings(layout.comments)[0];
    let mut edits = vec![Edit { span: statement.operands.span(), text: value.to_string() }];
    edits.extend(margin_showing(auditor, entry, value));
    let file = SourceFile::new(auditor.file.name(), decode(&rewrite(auditor.file, &edits)));
    let other = Auditor::of_scan(&file, layout);
    let [before, after] = [&auditor.symbols, &other.symbols].map(|it| Judge::new(layout, it));
    let mut patches = Vec::new();
    for (index, entry) in auditor.entries.iter().enumerate().filter(|(_, it)| it.takes_memory()) {
        if let Verdict::Differs(bytes) = after.compare(index, entry, &entry.statement).verdict
            && bytes.len() == entry.object.len()
            && before.compare(index, entry, &entry.statement).agrees()
        {
            edits.extend(auditor.respell(index, &bytes));
            patches.push(auditor.patch(index, &bytes));
        }
    }
    let text = format!("`{} {} {value}`", statement.label?, statement.word);
    (!patches.is_empty()).then_some(Reading { text, edits, patches, cost: CLOSE })
}
