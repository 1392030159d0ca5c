//! The regression suite that `--save` writes: perft EPD, with a comment for each finding.
//!
//! ```text
//! # retroperft suite, format 1
//! # finding: moves: pawn attacks: pawns on files c, e and g, ...
//! 8/8/3k4/8/4P3/8/8/K7 b - - 0 1 ;D1 6
//! ```

use std::collections::HashSet;

use super::baseline::Known;
use crate::chess::Rules;
use crate::chess::epd::Epd;
use crate::diff::{Case, Finding};
use crate::reference;

/// The first line of a saved suite.
const HEADER: &str = "# retroperft suite, format 1";
const FINDING: &str = "# finding: ";

/// Whether `--save` wrote this text.
pub fn is_suite(text: &str) -> bool {
    text.lines().next().is_some_and(|line| line.trim() == HEADER)
}

/// The findings that a suite's comments name.
pub fn findings(text: &str) -> impl Iterator<Item = Known> {
    let named = text.lines().filter_map(|line| line.trim().strip_prefix(FINDING)?.split_once(": "));
    named.map(|(kind, cause)| Known::new(kind, cause))
}

/// `suite`, which may be empty, with the findings' positions and other failing cases added to it.
/// No line is added twice.
pub fn extended<'a>(
    suite: &str,
    findings: impl Iterator<Item = &'a Finding>,
    cases: &[Case],
) -> String {
    let mut lines = vec![HEADER.to_owned()];
    for finding in findings {
        let Known { kind, cause, .. } = Known::from(finding);
        lines.push(format!("{FINDING}{kind}: {cause}"));
        let bare = || finding.position.map(|position| position.to_string());
        lines.extend(finding.case.as_ref().map(record).or_else(bare));
    }
    lines.extend(
        (!cases.is_empty()).then(|| "# positions as they failed, before shrinking".to_owned()),
    );
    lines.extend(cases.iter().map(record));

    let mut known: HashSet<&str> = suite.lines().map(str::trim).collect();
    let new = lines.iter().map(String::as_str).filter(|line| known.insert(line));
    suite.lines().chain(new).map(|line| format!("{line}\n")).collect()
}

/// A case's root, with the count at a depth that takes in its whole path.
fn record(case: &Case) -> String {
    let depth = case.plies();
    let counts = vec![(depth, reference::perft(&case.root, Rules::STANDARD, depth))];
    Epd { position: case.root, counts }.to_string()
}
