//! What the bytes of a loaded listing rest on, where its columns do not confirm each other.

use super::holes::{LONGEST_ROW, is_among};
use super::program::Piece;
use super::read::Splitter;
use super::{Audit, LineStatus};
use crate::diagnostic::Diagnostic;

/// An undefined name this far after the last byte is taken for a label of unlisted code. One that
/// lies further is more likely a port or a routine in ROM.
const REACH: i64 = 0x100;

impl Audit {
    /// Whether the listing is DASM's or 64tass's, which leave no mark where it is turned off.
    fn hides_its_ends(&self) -> bool {
        self.is_dasms() || self.file.text().trim_start().starts_with("; 64tass")
    }

    /// The refusal of a listing that uses a label just outside the bytes that it shows.
    pub(super) fn unlisted_label(&self) -> Option<Diagnostic> {
        let pieces = || self.program.pieces.iter().filter(|_| self.hides_its_ends());
        let start = pieces().map(|piece| i64::from(piece.address.0)).min()?;
        let end = pieces().map(|piece| i64::from(piece.address.0) + piece.length() as i64).max()?;
        let is_outside = |value: &i64| {
            (start - i64::from(LONGEST_ROW)..start).contains(value)
                || (end..end + REACH).contains(value)
        };
        let outside = self.inferred.iter().filter(|(_, value)| is_outside(value));
        let (symbol, value) = outside.min_by_key(|(_, value)| *value)?;
        Some(Diagnostic::error(format!(
            "this listing cannot be loaded: it uses `{symbol}` at {value:04X}, just outside its \
             bytes, and the code there is not listed"
        )))
    }

    /// Warnings of bytes that only one column gives, or that may not be listed at all.
    pub(super) fn unseen_bytes(&self) -> Vec<Diagnostic> {
        let is_cut = |piece: &Piece| {
            let shown = piece.cells.iter().filter(|cell| cell.known().is_some()).count();
            shown > 0 && piece.table.as_ref().is_some_and(|table| table.has_values_after(shown))
        };
        let is_unchecked = |piece: &Piece| {
            matches!(self.lines[piece.line - 1], LineStatus::Unchecked(_))
                && piece.cells.iter().any(|cell| cell.known().is_some())
        };
        let name = self.file.name();
        let cut = self.lines_where(is_cut).map(|lines| {
            format!(
                "{name} cuts short the bytes of {lines}; the rest come from the source alone, and \
                 are not checked"
            )
        });
        let unchecked = self.lines_where(is_unchecked).map(|lines| {
            format!("in {name}, the bytes of {lines} could not be checked against their source")
        });
        let open_end = (self.hides_its_ends() && !self.shows_end()).then(|| {
            format!(
                "{name} has no `END`, and its assembler leaves no mark where a listing is turned \
                 off; any code after its last line is missing"
            )
        });
        [cut, unchecked, open_end].into_iter().flatten().map(Diagnostic::warning).collect()
    }

    /// The lines of the pieces that pass `test`, as in "line 8 and 2 more".
    fn lines_where(&self, test: impl Fn(&Piece) -> bool) -> Option<String> {
        let mut pieces = self.program.pieces.iter().filter(|piece| test(piece));
        let first = pieces.next()?.line;
        Some(match pieces.count() {
            0 => format!("line {first}"),
            count => format!("line {first} and {count} more"),
        })
    }

    /// Whether the directive that ends a source is listed after the last bytes.
    fn shows_end(&self) -> bool {
        let last = self.program.pieces.last().map_or(0, |piece| piece.line);
        let mut splitter = Splitter::new(&self.layout);
        self.file.lines().skip(last).any(|(_, text)| is_among(&splitter.split(text), &["end"]))
    }
}
