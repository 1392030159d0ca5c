//! A position and its perft counts on one line: EPD, and the variants of it that suites use.
//!
//! ```text
//! FEN ;D1 20 ;D2 400        FEN; d2 400        FEN bm e4; id "x"; hmvc 3;        FEN,20,400
//! ```
//!
//! A bare number is a perft count: the first for depth 1, the second for depth 2, and so on.
//! Operations other than counts, `hmvc` and `fmvn` are passed over, and so are remarks after a `;`.

use std::fmt;
use std::str::FromStr;

use super::{FenError, Position, excerpt};

/// The characters that separate the cells of a line.
pub const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];
/// The characters that may stand round a FEN or a cell.
pub const QUOTES: [char; 5] = ['"', '\'', '“', '”', '`'];

/// The greatest depth that a count may have. Checking a deeper one could overflow the stack.
const DEEPEST: u32 = 64;

/// A depth, and the number of leaves there.
pub type PerftCount = (u32, u64);

/// One line of a suite.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Epd {
    pub position: Position,
    pub counts: Vec<PerftCount>,
}

/// Why a line cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EpdError {
    #[error(transparent)]
    Fen(#[from] FenError),
    #[error("`{0}` is not a depth from 0 to {DEEPEST}")]
    Depth(String),
    #[error("the count for depth {0} is missing")]
    NoCount(u32),
    #[error("the count for depth {0} is `{1}`, not a whole number below 2^64")]
    Count(u32, String),
    #[error("the count for depth {0} is `{1}`, an exponent form that spreadsheets round")]
    Rounded(u32, String),
    #[error("`moves` cannot follow a FEN; give the position after them, or a PGN")]
    Moves,
}

impl FromStr for Epd {
    type Err = EpdError;

    fn from_str(line: &str) -> Result<Epd, EpdError> {
        let (fen, rest) = split_fen(line.trim_start());
        let mut setup = fen.parse::<Position>()?.setup();
        let rest = without_comment(rest.strip_prefix(QUOTES).unwrap_or(rest)).trim_matches(' ');
        let delimiter = rest.chars().next().filter(|c| DELIMITERS.contains(c));
        let rest = &rest[delimiter.map_or(0, char::len_utf8)..];
        let is_number = |text: &str| text.starts_with(|c: char| !c.is_alphabetic());
        let delimiter = delimiter.unwrap_or(if is_number(rest) { ' ' } else { ';' });

        let mut counts = Vec::new();
        let mut depth = 0;
        let mut operation = None;
        let mut has_bare_counts = false;
        for cell in cells(rest, delimiter) {
            let (opcode, operand) = cell.split_once(char::is_whitespace).unwrap_or((cell, ""));
            let counter = |name| {
                operand.trim().parse().map_err(|_| FenError::Counter(name, excerpt(operand)))
            };
            match opcode {
                "" if delimiter == ' ' => {}
                _ if delimiter == ';' && is_remark(cell) => operation = operation.or(Some(cell)),
                "hmvc" => setup.halfmove_clock = counter("halfmove clock")?,
                "fmvn" => setup.fullmove = counter("move number")?,
                "moves" => return Err(EpdError::Moves),
                _ if starts_count(cell) => counts.extend(read_counts(cell)?),
                "" => depth += 1,
                // In a line of bare numbers, skipping a word would make their depths ambiguous.
                _ if is_number(cell) || has_bare_counts => {
                    depth += 1;
                    if let Some(words) = operation {
                        return Err(EpdError::Count(depth, excerpt(words)));
                    }
                    counts.extend(read_cell(depth, cell)?);
                    has_bare_counts = true;
                }
                _ => operation = operation.or(Some(cell)),
            }
        }
        Ok(Epd { position: setup.try_into().map_err(FenError::Impossible)?, counts })
    }
}

impl fmt::Display for Epd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.position.fmt(f)?;
        self.counts.iter().try_for_each(|(depth, count)| write!(f, " ;D{depth} {count}"))
    }
}

/// The four fields of a FEN with the counters that follow them, and the rest of the line.
fn split_fen(line: &str) -> (&str, &str) {
    // A tab ends the FEN, unless the FEN's own fields are separated by tabs.
    let tabbed = line.find('\t').is_some_and(|tab| !line[..tab].contains(' '));
    let ends = |c: char| (DELIMITERS.contains(&c) || QUOTES.contains(&c)) && !(tabbed && c == '\t');
    let cell = line.split(ends).next().unwrap_or(line);
    let mut rest = cell;
    for field in 0..6 {
        let word = rest.trim_start();
        if field >= 4 && !word.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
            break;
        }
        rest = word.trim_start_matches(|c: char| !c.is_whitespace());
    }
    line.split_at(cell.len() - rest.len())
}

/// The line up to a `#` or `//` that stands outside quotes, with a space before or after it.
pub fn without_comment(line: &str) -> &str {
    let mut quoted = false;
    for (at, character) in line.char_indices() {
        let (before, rest) = line.split_at(at);
        if let Some(after) = rest.strip_prefix('#').or(rest.strip_prefix("//"))
            && !quoted
            && (before.ends_with(' ') || after.starts_with(' '))
        {
            return before;
        }
        quoted ^= character == '"';
    }
    line
}

/// Whether a cell after `;` is a remark to skip, such as `18 knights` or `depth 3 is slow`. What
/// looks like a mistyped count, such as `2O` or `D1 twenty`, is no remark, so that it gets
/// reported.
fn is_remark(cell: &str) -> bool {
    let words: Vec<&str> = cell.split_whitespace().collect();
    let is_word = |word: &&str| {
        let letters = word.chars().filter(|c| c.is_alphabetic()).count();
        letters >= 2 && letters * 2 > word.chars().count() && !["n/a", "na", "null"].contains(word)
    };
    match words[..] {
        [] | ["hmvc" | "fmvn", ..] => false,
        ["moves", first, ..] if first.parse::<super::Move>().is_ok() => false,
        // A damaged count has at most one word after its depth. A remark has more.
        _ if starts_count(cell) => {
            let mut after_label =
                words.iter().skip(1).skip_while(|word| word.parse::<u32>().is_ok());
            let has_count = words.iter().any(|word| word.parse::<u64>().is_ok_and(|n| n > 9));
            !has_count && words.len() > 2 && after_label.all(is_word) && read_counts(cell).is_err()
        }
        // A move list, which starts with a move number such as `1.`, counts as a remark.
        [first, _, ..] if first.ends_with('.') => true,
        _ => words.iter().any(is_word),
    }
}

/// Whether a character is padding around a cell, and not part of its value.
pub fn is_padding(character: char) -> bool {
    character.is_whitespace() || QUOTES.contains(&character)
}

/// Splits the operations or counts after a FEN. Unlike in CSV, a quoted string may start in the
/// middle of a cell.
fn cells(line: &str, delimiter: char) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    let cells = line.split(move |character| {
        quoted ^= character == '"';
        character == delimiter && !quoted
    });
    cells.map(|cell| cell.trim_matches(is_padding))
}

/// The text after the label of a count such as `D1 20`, `perft 1 20` or `depth 1 20`, if it opens
/// with one.
fn after_label(text: &str) -> Option<&str> {
    let label = text.len() - text.trim_start_matches(|c: char| c.is_ascii_alphabetic()).len();
    let rest = match text[..label].to_ascii_lowercase().as_str() {
        "d" | "perft" | "depth" => text[label..].trim_start(),
        _ => return None,
    };
    rest.starts_with(|c: char| c.is_ascii_digit()).then_some(rest)
}

/// Whether the text opens with a labelled count, such as `D1 20` or `perft 1 20`.
pub fn starts_count(text: &str) -> bool {
    after_label(text).is_some()
}

/// The labelled counts that make up the text.
pub fn read_counts(mut text: &str) -> Result<Vec<PerftCount>, EpdError> {
    let mut counts = Vec::new();
    while let Some(labelled) = after_label(text) {
        let parts = |c: char| c.is_whitespace() || c == ':' || c == '=';
        let (depth, rest) = labelled.split_once(parts).unwrap_or((labelled, ""));
        let depth = read_depth(depth)?;
        let gaps = |c: char| c.is_whitespace() || DELIMITERS.contains(&c);
        let mut starts = rest.match_indices(gaps).map(|(at, gap)| at + gap.len());
        let next = starts.find(|&at| starts_count(&rest[at..])).unwrap_or(rest.len());
        let count = rest[..next].trim_start_matches(parts).trim_end_matches(gaps);
        counts.push(read_cell(depth, count)?.ok_or(EpdError::NoCount(depth))?);
        text = &rest[next..];
    }
    Ok(counts)
}

/// A depth in plies.
pub fn read_depth(text: &str) -> Result<u32, EpdError> {
    text.parse().map_err(|_| EpdError::Depth(excerpt(text)))
}

/// The count in a cell, unless the cell is blank. Digits may be grouped in threes, and a
/// spreadsheet's `.0` may follow.
pub fn read_cell(depth: u32, cell: &str) -> Result<Option<PerftCount>, EpdError> {
    if ["", "-", "?", "n/a", "na", "null"].iter().any(|blank| cell.eq_ignore_ascii_case(blank)) {
        return Ok(None);
    }
    if depth > DEEPEST {
        return Err(EpdError::Depth(depth.to_string()));
    }
    let whole = [".0", ".00", ",0", ",00"].iter().find_map(|end| cell.strip_suffix(end));
    let groups: Vec<&str> = whole.unwrap_or(cell).split([',', '.', ' ', '_', '\'', '’']).collect();
    let in_threes = match groups[..] {
        [first, ref rest @ ..] if !rest.is_empty() => {
            (1..=3).contains(&first.len()) && rest.iter().all(|group| group.len() == 3)
        }
        _ => true,
    };
    match groups.concat().parse() {
        Ok(count) if in_threes => Ok(Some((depth, count))),
        _ if cell.contains("E+") || cell.contains("e+") => {
            Err(EpdError::Rounded(depth, excerpt(cell)))
        }
        _ => Err(EpdError::Count(depth, excerpt(cell))),
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::{any, proptest};

    use super::Epd;
    use crate::positions::generated;
    use crate::testing::seeded;

    const FIELDS: &str = "4k3/8/8/8/8/8/8/4K2R w K -";

    fn reading(rest: &str) -> String {
        match format!("{FIELDS}{rest}").parse::<Epd>() {
            Ok(epd) => epd.to_string().replace(FIELDS, ""),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn counts_are_read_in_every_dialect() {
        for rest in [
            " 0 1 ;D1 15 ;D3 1197",
            "  0 1; d1 15; d3 1197;",
            " D1 15; D3 1,197; id \"a; D2 5\"; c0 \"#1\"",
            " 0 1 D1 15 D3 1 197 # D4 1",
            ";D1: 15;D3=1197 // note",
            ";D1 15;;D3 1197;; id \"x\"",
            " bm Rh8#; perft 1 15; depth 3 1197",
            ",15,,1197",
            " 0 1\",\"15\",\"\",\"1,197\"",
            " ; 15 ; - ; 1.197 ;",
            "\t15.0\t\t1197",
            " 0 1  15 - 1197",
        ] {
            assert_eq!(reading(rest), " 0 1 ;D1 15 ;D3 1197", "{rest}");
        }
    }

    #[test]
    fn a_remark_after_a_semicolon_is_no_count() {
        for remark in ["18 knights", "50-move rule", "1. e4 e5", "(castling)", "depth 3 is slow"] {
            assert_eq!(reading(&format!(" 0 1 ; {remark}")), " 0 1", "{remark}");
            assert_eq!(reading(&format!(" ;D1 15 ; {remark}")), " 0 1 ;D1 15", "{remark}");
            assert_eq!(reading(&format!(" ; 15 ; {remark}")), " 0 1 ;D1 15", "{remark}");
        }
        assert!(reading(" ; 15 ; sixty ; 1197").contains("the count for depth 2 is `sixty`"));
    }

    #[test]
    fn counters_come_from_the_fen_or_from_operations() {
        assert_eq!(reading(" 7 30 id \"x\";"), " 7 30");
        assert_eq!(reading(" hmvc 7; fmvn 30;"), " 7 30");
        assert_eq!(reading(" 7 30 #note"), " 7 30");
    }

    #[test]
    fn a_count_that_cannot_be_read_is_never_dropped() {
        for (rest, cause) in [
            (" ;D1", "the count for depth 1 is missing"),
            (" ;D1 ;D2 66", "the count for depth 1 is missing"),
            (" ;D1 l5", "the count for depth 1 is `l5`"),
            (" ;D1 15 66", "the count for depth 1 is `15 66`"),
            (" ;D1 -15", "the count for depth 1 is `-15`"),
            (" ;D1197 3", "`1197` is not a depth from 0 to 64"),
            (" ;D1x 15", "`1x` is not a depth"),
            (" ;D9 99999999999999999999", "below 2^64"),
            (",15,sixty", "the count for depth 2 is `sixty`"),
            (",15,6.6", "the count for depth 2 is `6.6`"),
            (",1.19E+08", "that spreadsheets round"),
            (",about 15,66", "the count for depth 1 is `about 15`"),
            (",#REF!,66", "the count for depth 1 is `#REF!`"),
            (" 0 1 moves e1g1", "`moves` cannot follow a FEN"),
        ] {
            assert!(reading(rest).contains(cause), "{rest}: {}", reading(rest));
        }
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn a_written_line_reads_back(index: u64, counts in vec((0..=64u32, any::<u64>()), 0..8)) {
            let epd = Epd { position: generated(0, index), counts };
            assert_eq!(epd.to_string().parse(), Ok(epd));
        }

        #[test]
        fn no_text_after_a_fen_panics(rest in "([ ;,\t\"“#/é\u{2003}]|D1|hmvc|[0-9]{1,3}|\\PC){0,12}") {
            reading(&rest);
        }
    }
}
