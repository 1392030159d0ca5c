//! Classifies one line of a position file.

use super::board::{find_board, is_gap};
use super::table::TableHeader;
use crate::chess::epd::{self, DELIMITERS, EpdError, PerftCount};

/// A line outside a PGN game.
pub enum LineKind<'a> {
    /// An empty line, or a spreadsheet's empty row.
    Blank,
    Comment,
    /// A line to skip: an `id` line, a row of dashes, or a heading that ends in a colon.
    Label,
    Header(Box<TableHeader>),
    /// A valid or invalid FEN: the text of the line from the board field on.
    Fen(&'a str),
    /// Counts for the position above.
    Counts(Result<Vec<PerftCount>, EpdError>),
    /// A line that has a FEN's side and castling fields, or starts with `epd`, but has no
    /// recognisable board.
    Damaged,
    /// Any other text. It is a title at the top of the file or after a blank line.
    Text,
}

impl LineKind<'_> {
    pub fn of(line: &str) -> LineKind<'_> {
        let content = line.trim_matches(is_gap);
        if content.is_empty() {
            return LineKind::Blank;
        }
        // A table's first column may be headed `#`, and its rows may open with an empty cell.
        let is_first_cell = content.get(1..).is_some_and(|rest| rest.starts_with(DELIMITERS));
        let is_remark =
            line.starts_with(';') && !epd::starts_count(content) && !line[1..].contains(';');
        if content.starts_with(['#', '%']) && !is_first_cell
            || content.starts_with("//")
            || is_remark
        {
            return LineKind::Comment;
        }
        if let Some(board) = find_board(line) {
            return LineKind::Fen(&line[board..]);
        }
        if let Some(header) = TableHeader::parse(line) {
            return LineKind::Header(header.into());
        }
        if epd::starts_count(content) {
            return LineKind::Counts(epd::read_counts(epd::without_comment(content).trim_end()));
        }
        let words: Vec<&str> = content.split(is_gap).filter(|word| !word.is_empty()).collect();
        let is_rights = |word: &str| word.chars().all(|c| "KQkq-".contains(c));
        if words[0].eq_ignore_ascii_case("id")
            || content.ends_with(':')
            || !content.contains(char::is_alphanumeric)
        {
            LineKind::Label
        } else if words[0] == "epd"
            || words.windows(2).any(|pair| matches!(pair[0], "w" | "b") && is_rights(pair[1]))
        {
            LineKind::Damaged
        } else {
            LineKind::Text
        }
    }
}
