//! A command's results in the form that the JUnit and HTML reports take.

use crate::finding::Finding;

/// The results of one run, in plain text with no styles.
#[derive(Clone, Debug, Default)]
pub struct Page<'a> {
    /// The command, such as `check`.
    pub job: &'static str,
    /// The engine or file that it was run on.
    pub subject: String,
    /// The result in one line.
    pub headline: String,
    /// Labelled lines about the run as a whole.
    pub facts: Vec<(&'static str, String)>,
    /// What is wrong.
    pub findings: &'a [Finding],
    /// The findings that the baseline accepts.
    pub accepted: &'a [Finding],
    /// Why the run was not complete, if it was not.
    pub shortfall: Option<String>,
    pub tables: Vec<Table>,
    /// A listing's lines, if the run was about one.
    pub listing: Vec<ListingLine>,
}

/// Figures in rows and columns.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub caption: String,
    pub headings: Vec<String>,
    pub rows: Vec<TableRow>,
}

#[derive(Clone, Debug, Default)]
pub struct TableRow {
    pub cells: Vec<String>,
    /// Whether the row shows a difference.
    pub is_wrong: bool,
}

/// One line of an annotated listing.
#[derive(Clone, Debug, Default)]
pub struct ListingLine {
    pub number: usize,
    pub text: String,
    /// What is wrong with the line. Most lines have no remark.
    pub remarks: Vec<String>,
}

/// Text without its ANSI styles.
pub fn plain(styled: &str) -> String {
    console::strip_ansi_codes(styled).into_owned()
}
