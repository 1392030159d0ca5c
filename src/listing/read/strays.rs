//! Detects lines of code that do not fit the layout, so that they are not mistaken for prose.

use arrayvec::ArrayVec;

use super::margin::{code_words, is_note};
use super::notation;
use super::object::Quality;
use super::{Layout, Object, PrintedAddress, Row, words};
use crate::diagnostic::Text;
use crate::syntax::directive::Directive;

/// How many words of a line are looked at.
const WIDEST: usize = 14;
/// How many words may stand between the bytes and the mnemonic.
const BETWEEN: usize = 3;
/// How many characters of a garbled column may be out of place. A blot often takes two, and a line
/// number may have grown by a digit since the line before.
const SLIPS: usize = 2;
/// How many words may stand before an operation: ASxxxx's `[ 4]`, a line number and a label.
const BEFORE_OPERATION: usize = 4;

/// What stands before the bytes in a line that was read, with 0 for each hex digit.
pub struct Pattern(String);

impl Pattern {
    /// The pattern of a line, if it has an address and bytes.
    pub fn of(line: Text<'_>, row: &Row<'_>) -> Option<Self> {
        let first = row.hex.first().filter(|_| row.address.is_some())?;
        let margin = line.get(..first.span().start.checked_sub(line.span().start)?)?;
        Some(Self(shape(margin)))
    }

    /// Whether a line has bytes where the pattern has them, which `row` has not read as such.
    pub fn shows_lost_bytes(&self, line: Text<'_>, row: &Row<'_>, layout: &Layout) -> bool {
        let has_bytes_at = |start: usize| {
            let Some(margin) = line.get(..start) else { return false };
            let rest = line.slice(start..);
            let is_bare = || {
                let is_bytes =
                    |word| Object::admits(word, None, layout.margin.base) == Some(Quality::Sound);
                row.address.is_none()
                    && shape(margin).chars().last() == self.0.chars().last()
                    && words(rest).next().is_some_and(is_bytes)
            };
            !rest.starts_with(char::is_whitespace)
                && margin.contains(|c: char| c.is_ascii_digit())
                && strsim::levenshtein(&shape(margin), &self.0) <= SLIPS
                && (is_bare() || takes_bytes_for_source(rest, row, layout))
        };
        (self.0.len().saturating_sub(1)..=self.0.len() + 1).any(has_bytes_at)
    }
}

/// Whether `rest` has something like bytes, a wide gap and a statement, and `row` takes the source
/// to start before the gap. Without such a gap, a label such as `be` stands where bytes would.
fn takes_bytes_for_source(rest: Text<'_>, row: &Row<'_>, layout: &Layout) -> bool {
    let gaps = ["\t", "  "].into_iter().filter_map(|gap| rest.find(gap));
    let Some(gap) = gaps.min() else { return false };
    let column = rest.slice(..gap);
    let strangers = column.chars().filter(|&c| !c.is_ascii_hexdigit() && c != ' ').count();
    let starts_with_byte = column.get(..2).is_some_and(|pair| hex::decode(pair).is_ok());
    let is_like_bytes = column.contains(|c: char| c.is_ascii_hexdigit())
        && (strangers <= SLIPS || starts_with_byte && column.starts_with(char::is_numeric))
        && !is_note(&column)
        && !column.ends_with(':');
    let is_operation = |word: Text<'_>| {
        let directive = Directive::printed(&word, None);
        notation::knows(&word, layout) || directive.is_some_and(|it| it.effect().is_data())
    };
    let mut source = code_words(rest.slice(gap..)).take(BEFORE_OPERATION + 1);
    let is_misread = row.address.is_none()
        || row.statement.code.span().start < column.span().end
        || row.hex.is_empty() && layout.margin.columns.is_some();
    let is_plain = row.address.is_some() && strangers == 0 && column.starts_with(char::is_numeric);
    is_like_bytes && is_misread && (is_plain || source.any(is_operation))
}

fn shape(margin: &str) -> String {
    margin.chars().map(|c| if c.is_ascii_hexdigit() { '0' } else { c }).collect()
}

/// Whether a line has, anywhere before its comment, an address, then the bytes of one instruction,
/// and then a mnemonic. A terminal's colour codes could hide these, so they count too.
pub fn looks_like_code(line: Text<'_>, layout: &Layout) -> bool {
    if line.contains("\u{1B}[") {
        return true;
    }
    let base = layout.margin.base;
    let code = line.slice(..line.find([';', '*']).unwrap_or(line.len()));
    let words: ArrayVec<_, WIDEST> = words(code).take(WIDEST).collect();
    let is_address = |word: Text<'_>| {
        PrintedAddress::read(word, base).is_some_and(|it| it.digits.len() >= 3)
            && word.contains(|c: char| c.is_ascii_digit())
    };
    let is_byte = |word: &&Text<'_>| Object::admits(**word, None, base) == Some(Quality::Sound);
    (1..words.len()).filter(|&first| is_address(words[first - 1])).any(|first| {
        let end = first + words[first..].iter().take_while(is_byte).count();
        (first + 1..=end).any(|end| {
            let object = Object::read(&words[first..end], layout.order, base);
            // A lone word as wide as an address is not bytes: it is the address of a skipped
            // instruction.
            (end > first + 1 || layout.margin.address_width != Some(words[first].len()))
                && notation::is_whole(&object.cells, layout)
                && words[end..].iter().take(BETWEEN + 1).any(|word| notation::knows(word, layout))
        })
    })
}
