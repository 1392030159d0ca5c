//! One self-contained web page: no script, and nothing to fetch.
//!
//! The template escapes every value, so no text of a user's can become markup.

mod diagram;

use askama::Template;
use diagram::Diagram;

use super::page::{Page, Table};
use super::text::counted;
use super::{pass, text};
use crate::finding::{Finding, FindingKind, SourceExcerpt};
use crate::report::wording;

#[derive(Template)]
#[template(path = "page.html")]
struct Document<'a> {
    page: &'a Page<'a>,
    sections: Vec<FindingSection>,
}

/// A finding, prepared for the HTML template.
struct FindingSection {
    kind: FindingKind,
    summary: String,
    is_accepted: bool,
    diagrams: Vec<Diagram>,
    /// Labelled lines, in the order of the text report.
    fields: Vec<(&'static str, String)>,
    /// The execution of the suspect line that decides the failure, beside a passing position's.
    pass: Option<Table>,
    runs: Vec<(&'static str, [String; 2])>,
    sources: Vec<SourceExcerpt>,
}

impl FindingSection {
    fn new(finding: &Finding) -> Self {
        let mut fields = vec![("fen", finding.position.iter().map(ToString::to_string).collect())];
        fields.extend(text::move_lists(finding));
        fields.push((
            "seen in",
            finding.seen.map(|seen| counted(seen, "position")).unwrap_or_default(),
        ));
        fields.push(("at", text::places(finding.place.as_slice()).join("\n")));
        fields.push(("last run", text::places(&finding.history).join("\n")));
        fields.extend(
            wording::notes(finding).into_iter().map(|(label, lines)| (label, lines.join("\n"))),
        );
        fields.push(("suspects", text::places(&finding.suspects).join("\n")));
        fields.extend(finding.repair.iter().map(|repair| ("edit", wording::repair(repair))));
        fields.push(("trace", finding.trace.clone()));
        fields.push(("repeat", finding.repro.clone()));
        fields.retain(|(_, value)| !value.is_empty());
        Self {
            kind: finding.key.kind,
            summary: wording::summary(finding),
            is_accepted: false,
            diagrams: Diagram::all_of(finding),
            fields,
            pass: finding.pass.as_deref().map(pass::table),
            runs: finding.pass.as_deref().map_or_else(Vec::new, pass::runs),
            sources: finding.sources.clone(),
        }
    }
}

/// Whether a file that starts with this text was made by [`render`].
pub fn is_own(start: &str) -> bool {
    start.contains("<p class=\"job\">retroperft ")
}

pub fn render(page: &Page<'_>) -> askama::Result<String> {
    let accepted = page
        .accepted
        .iter()
        .map(|known| FindingSection { is_accepted: true, ..FindingSection::new(known) });
    let sections = page.findings.iter().map(FindingSection::new).chain(accepted).collect();
    Document { page, sections }.render()
}
