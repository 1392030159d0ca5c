//! The segments of a ca65 or NASM listing, which decide where its rows are stored.

use std::collections::HashSet;

use super::program::Piece;
use super::read::Row;
use crate::diagnostic::Text;

/// The order in which ld65 stores the usual segments.
pub(super) const LINK_ORDER: [&str; 4] = ["startup", "code", "rodata", "data"];

/// The segment that each row of a ca65 or NASM listing is in.
pub(super) struct Segments {
    /// The current segment's name, in lower case and with no dot. NASM's `.text` is `code`.
    pub current: String,
    /// The segments to return to.
    saved: Vec<String>,
    /// The segments that only lay out variables or fields.
    unstored: HashSet<String>,
}

impl Segments {
    pub fn new() -> Self {
        let unstored = ["", "bss", "zeropage"].map(str::to_owned).into();
        Self { current: "code".to_owned(), saved: Vec::new(), unstored }
    }

    /// Whether the current segment's bytes are part of the binary.
    pub fn is_stored(&self) -> bool {
        !self.unstored.contains(&self.current)
    }

    /// Takes in the next row, and says whether it may change the segment.
    pub fn follow(&mut self, row: &Row<'_>) -> bool {
        let code = row.statement.code.trim_matches(['[', ']']).to_ascii_lowercase();
        let (word, operands) = Text::from(code.as_str()).first_word();
        match word.as_str() {
            ".segment" | "segment" | "section" => {
                let (name, attributes) = operands.first_word();
                let name = name.trim_matches(['"', ':', '.']);
                self.current = if name == "text" { "code" } else { name }.to_owned();
                if attributes.contains("nobits") {
                    self.unstored.insert(self.current.clone());
                }
            }
            ".code" | ".rodata" | ".data" | ".bss" | ".zeropage" => {
                self.current = word[1..].to_owned();
            }
            "absolute" => self.current.clear(),
            "struc" => self.saved.push(std::mem::take(&mut self.current)),
            ".pushseg" => self.saved.push(self.current.clone()),
            ".popseg" | "endstruc" => {
                if let Some(name) = self.saved.pop() {
                    self.current = name;
                }
            }
            _ => return false,
        }
        true
    }
}

/// ca65's segments. After an `.org`, its addresses run on from one into the next, wherever the
/// linker stores them.
pub(super) struct Linkage {
    segments: Segments,
    /// The segment of the last row that took up memory since the last origin.
    last: Option<String>,
    is_absolute: bool,
}

impl Linkage {
    pub fn new() -> Self {
        Self { segments: Segments::new(), last: None, is_absolute: false }
    }

    /// Takes in the next row, and says whether its bytes may be stored away from their address.
    pub fn misplaces(&mut self, row: &Row<'_>, piece: Option<&Piece>) -> bool {
        self.segments.follow(row);
        if row.statement.word.eq_ignore_ascii_case(".org") {
            self.is_absolute = true;
            self.last = None;
        }
        let current = &self.segments.current;
        let Some(piece) = piece.filter(|_| self.is_absolute) else { return false };
        let rank = |name: &str| LINK_ORDER.iter().position(|&known| known == name);
        let follows =
            |last: String| last == *current || rank(&last).is_some() && rank(&last) < rank(current);
        let is_in_place = self.last.replace(current.clone()).is_none_or(follows);
        !is_in_place && piece.cells.iter().any(|cell| cell.known().is_some())
    }
}
