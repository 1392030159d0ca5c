//! Bytes that a listing counts in its addresses and does not show. Loading it would lose them.

use std::collections::HashMap;

use super::program::Piece;
use super::read::{
    Counter, Operation, Pattern, Row, Space, Splitter, is_cut_mark, starts_index, words,
};
use super::segments::Linkage;
use super::{Audit, LineStatus};
use crate::diagnostic::{SourceFile, Text};
use crate::expr::{self, Kind, Syntax};
use crate::image::Content;
use crate::syntax::{Effect, Notation};

/// The directives after which addresses are those at which code runs, and not where it is stored.
const PHASES: [&str; 5] = ["phase", "disp", "textarea", "logical", "pseudopc"];
/// The directives that take bytes from a file.
const BINARIES: [&str; 3] = ["incbin", "binary", "insert"];
const ALIGNMENTS: [&str; 5] = ["align", "alignb", "even", "odd", "bndry"];

/// The most bytes that ca65 lists for one line, unless `.listbytes` says otherwise.
const CA65_ROW: usize = 12;
/// The digits of a field's offset in JWasm's listing. They run on into the column of bytes.
const JWASM_OFFSET: usize = 8;
/// A line with this many pairs of hex digits is no prose. One pair may be a page's number.
const LEAST_BYTES: usize = 2;
/// The most addresses that one lost or garbled row accounts for. An origin that a listing does not
/// show usually moves further.
pub(super) const LONGEST_ROW: u32 = 16;
/// The largest alignment that one written as an expression is taken to be.
const PAGE: u32 = 256;

const REALIGNED: &str = "the origin is not so aligned, and NASM moves the code to make it so";
const RELINKED: &str = "the linker may store this line's segment elsewhere than its addresses say";
const PHASED: &str = "the code after this line is stored elsewhere than its addresses say";
const UNSHOWN: &str = "some of this line's bytes are in neither column";
const UNLISTED: &str = "the bytes between this line and the next address are not listed";
const UNEXPLAINED: &str =
    "an origin or unlisted code follows this line, and only 64tass's `--verbose-list` shows which";
const SUSPENDED: &str = "sjasmplus has listed nothing after this line";
const GARBLED: &str = "this line has bytes, but its columns cannot be read";
const UNJOINED: &str =
    "this line does not start where the bytes before it end, and no origin says why";
const RESUMED: &str = "the bytes before this line are not listed";
const UNFINISHED: &str = "this line counts code that is not listed";

/// The end of the bytes that the listing has shown so far.
#[derive(Clone, Copy)]
struct Tail {
    /// The address, as the listing prints it.
    end: u32,
    /// The line to blame if a gap follows, and the reason.
    suspect: Option<(usize, &'static str)>,
    /// A binary include or a row that may be cut: it hides bytes unless the next address follows.
    unfinished: Option<usize>,
    /// The line of the bytes, or of the origin that set the address.
    line: usize,
}

impl Tail {
    /// The tail where no bytes follow the origin on `line` yet.
    fn at_origin(end: u32, line: usize) -> Self {
        Self { end, suspect: None, unfinished: None, line }
    }
}

/// The value of `text`, if it is a plain number.
pub(super) fn literal(text: &str, syntax: Syntax) -> Option<u32> {
    match expr::parse(text.into(), syntax).ok()?.kind {
        Kind::Number(number) => number.try_into().ok(),
        _ => None,
    }
}

pub(super) fn is_among(row: &Row<'_>, names: &[&str]) -> bool {
    // `disp #C000` is parsed as label `disp` and directive `#C000`, so test the label instead.
    let is_misread = row.statement.word.starts_with('#');
    let word = row.statement.label.filter(|_| is_misread).unwrap_or(row.statement.word);
    names.iter().any(|name| name.eq_ignore_ascii_case(word.trim_start_matches(['.', '!'])))
}

/// Whether a row may leave a gap that holds nothing, or only zeros.
fn leaves_gap(row: &Row<'_>, piece: Option<&Piece>) -> bool {
    let statement = &row.statement;
    let is_room =
        statement.is_reserve() || statement.operands.as_str() == "?" || is_among(row, &ALIGNMENTS);
    let is_filled = statement.operands.operands().len() > 1 && !statement.operands.ends_with(",0")
        || piece.is_some_and(|it| it.cells.iter().any(|cell| cell.known().unwrap_or(0) != 0));
    is_room && !is_filled || matches!(statement.directive(), Some(Effect::Origin | Effect::Segment))
}

/// The printed address at which a piece ends, if an address has `unit` bytes.
fn end_of(piece: &Piece, unit: u32) -> u32 {
    piece.printed.wrapping_add((piece.length() as u32).div_ceil(unit))
}

/// Whether a piece's source tells how long it is.
fn is_measured(piece: &Piece) -> bool {
    piece.content == Content::Code || piece.table.is_some()
}

/// The first and last address of a block of code, from its line in the summary that avra writes.
fn block_by_avra(line: &str) -> Option<[u32; 2]> {
    let summary = line.trim_start().strip_prefix("code ")?;
    let address = |key| {
        let (_, rest) = summary.split_once(key)?;
        u32::from_str_radix(rest.split(',').next()?, 16).ok()
    };
    Some([address("Start = 0x")?, address("End = 0x")?])
}

/// Whether a listing opens as DASM's do.
pub(super) fn has_dasms_heading(file: &SourceFile) -> bool {
    file.text().starts_with("------- FILE")
}

impl Audit {
    /// The first line whose bytes an image would lack or misplace, and why.
    pub(super) fn hole(&self) -> Option<(usize, &'static str)> {
        let pieces = self.program.pieces.iter();
        let pieces: HashMap<usize, &Piece> = pieces.map(|piece| (piece.line, piece)).collect();
        let mut splitter = Splitter::new(&self.layout);
        let is_nasms = self.layout.is_x86() && self.layout.omits_origin();
        let mut tail = is_nasms.then(|| Tail::at_origin(0, 0));
        let overlap = self.overlap().map(|overlap| overlap.later);
        let mut linkage = Linkage::new();
        let mut suspension = None;
        // The address that the rows so far have reached.
        let mut position = None;
        for (line, text) in self.file.lines() {
            if let Some(state) = text.strip_prefix("# listing file ") {
                suspension = state.starts_with("suspended").then_some(line);
            }
            let (row, piece) = (splitter.split(text), pieces.get(&line).copied());
            let statement = &row.statement;
            let is_statement = row.address.is_some() || row.is_numbered;
            if is_among(&row, &PHASES) && !statement.operands.is_empty() && is_statement
                || is_among(&row, &PHASES) && statement.directive().is_some()
            {
                return Some((line, PHASED));
            }
            if self.moves_origin(&row) {
                return Some((line, REALIGNED));
            }
            if self.is_ca65s() && linkage.misplaces(&row, piece) {
                return Some((line, RELINKED));
            }
            let is_binary =
                is_among(&row, &BINARIES) && statement.operands.contains(['"', '\'', '.']);
            if is_binary && is_statement && piece.is_none() {
                return Some((line, UNSHOWN));
            }
            let is_unlisted = |address: u32| {
                !self.program.pieces.iter().any(|piece| {
                    (piece.printed..end_of(piece, self.layout.unit)).contains(&address)
                })
            };
            if block_by_avra(&text).into_iter().flatten().any(is_unlisted) {
                return Some((line, UNFINISHED));
            }
            let printed = row.address.filter(|it| it.space == Space::Program);
            let value = printed.and_then(|it| it.value);
            let is_tass = printed.is_some_and(|it| it.is_of_64tass());
            // DASM lists `LIST ON`, but not `LIST OFF`.
            let has_advanced = position.is_some_and(|position| value > Some(position));
            if has_advanced && self.is_dasms() && is_among(&row, &["list"]) {
                return Some((line, RESUMED));
            }
            if row.address.is_some() {
                position = piece.map(|piece| end_of(piece, self.layout.unit)).or(value);
            }
            let address = match piece {
                Some(piece) => Some(piece.printed),
                // A directive's address column may hold a value, so trust only a line with no
                // statement.
                None if statement.body.is_empty() && row.hex.is_empty() => {
                    value.filter(|_| statement.label.is_none() || is_tass)
                }
                None if is_tass && statement.lone_name().is_some() => value,
                None => None,
            };
            if let Some((Tail { end, suspect, .. }, address)) = tail.zip(address)
                && address > end
                && suspect.is_some()
            {
                return suspect;
            }
            if let Some((piece, address)) = piece.zip(address) {
                let is_astray = |tail: Tail| {
                    let is_near = (1..=LONGEST_ROW).contains(&address.abs_diff(tail.end));
                    let goes_back = address < tail.end && overlap == Some(line);
                    (is_near || goes_back) && !self.has_misprint_in(tail.line, line)
                };
                // 64tass lists no origin, and DASM the end of an alignment.
                if !is_tass && !is_among(&row, &ALIGNMENTS) && tail.is_some_and(is_astray) {
                    return Some((line, UNJOINED));
                }
                // DASM shows only the last bytes of an alignment.
                let follows_gap = tail.is_some_and(|tail| address > tail.end);
                if follows_gap && is_among(&row, &ALIGNMENTS) && !leaves_gap(&row, Some(piece)) {
                    return Some((line, UNSHOWN));
                }
                let why =
                    if is_measured(piece) { is_tass.then_some(UNEXPLAINED) } else { Some(UNSHOWN) };
                tail = Some(Tail {
                    end: end_of(piece, self.layout.unit),
                    suspect: why.map(|why| (line, why)),
                    unfinished: (is_binary || self.may_be_cut(text, &row, piece)).then_some(line),
                    line,
                });
            } else if let Some(tail) = tail.as_mut().filter(|_| may_hide_bytes(&row)) {
                tail.suspect.get_or_insert((line, UNLISTED));
            }
            if leaves_gap(&row, piece) {
                if let Some(line) = tail.and_then(|tail| tail.unfinished) {
                    return Some((line, UNSHOWN));
                }
                // NASM's addresses do not include its origin.
                tail = match is_among(&row, &["org"]) {
                    true if is_nasms => tail,
                    true => literal(&statement.operands, self.layout.habits.syntax)
                        .map(|origin| Tail::at_origin(origin, line)),
                    false => None,
                };
            }
        }
        let unfinished = tail.and_then(|tail| tail.unfinished).map(|line| (line, UNSHOWN));
        let suspended = suspension.map(|line| (line, SUSPENDED));
        unfinished.or(suspended).or_else(|| Some((self.garbled_line(&pieces)?, GARBLED)))
    }

    /// Whether a misprint is reported on one of the lines from `first` to `last`.
    fn has_misprint_in(&self, first: usize, last: usize) -> bool {
        self.misprints.iter().any(|misprint| (first..=last).contains(&misprint.line))
    }

    /// The first line that is not understood, although it has bytes where its neighbours do.
    fn garbled_line(&self, pieces: &HashMap<usize, &Piece>) -> Option<usize> {
        let mut splitter = Splitter::new(&self.layout);
        let mut pattern =
            self.file.lines().find_map(|(_, text)| Pattern::of(text, &splitter.split(text)))?;
        let mut splitter = Splitter::new(&self.layout);
        let is_jwasms = self.file.text().starts_with("JWasm");
        let is_field = |text: Text<'_>| {
            let offset = text.first_word().0;
            is_jwasms && offset.len() == JWASM_OFFSET && offset.starts_with("0000")
        };
        let mut is_in_index = false;
        for ((line, text), status) in self.file.lines().zip(&self.lines) {
            let row = splitter.split(text);
            let is_piece = pieces.contains_key(&line);
            is_in_index = !is_piece && (is_in_index || starts_index(&text));
            let is_understood = is_piece && row.statement.operation != Operation::Unknown;
            let is_unread = !is_understood && !is_in_index && *status != LineStatus::Checked;
            if is_unread && !is_field(text) && pattern.shows_lost_bytes(text, &row, &self.layout) {
                return Some(line);
            }
            pattern = Pattern::of(text, &row).filter(|_| is_piece).unwrap_or(pattern);
        }
        None
    }

    pub(super) fn is_dasms(&self) -> bool {
        has_dasms_heading(&self.file) || self.layout.dialect.syntax == Syntax::Dasm
    }

    pub(super) fn is_ca65s(&self) -> bool {
        self.layout.margin.counter == Counter::BeforeBytes
            && self.layout.habits.notation == Notation::Mos
    }

    /// Whether a row may have more bytes than either column gives: it shows as many as its
    /// assembler ever does, which DASM marks with `*`, or the rest of them are garbled.
    fn may_be_cut(&self, text: Text<'_>, row: &Row<'_>, piece: &Piece) -> bool {
        let is_marked = || self.is_dasms() && words(text).any(|word| is_cut_mark(&word));
        if is_measured(piece) {
            let has_mark = row.hex.last().is_some_and(|word| is_cut_mark(word));
            return has_mark && piece.length() <= piece.cells.len() && self.is_dasms();
        }
        let is_full = || piece.cells.len() == CA65_ROW || self.file.text().contains(".listbytes");
        row.hex.last().is_some_and(|word| word.ends_with('*'))
            || is_marked()
            || row.statement.code.starts_with(|c: char| c.is_ascii_digit())
            || self.is_ca65s() && is_full()
    }

    /// Whether a row asks for an alignment that the origin lacks. NASM then moves the whole
    /// section, and its listing does not show that.
    fn moves_origin(&self, row: &Row<'_>) -> bool {
        let origin =
            self.program.pieces.first().map_or(0, |it| it.address.0.wrapping_sub(it.printed));
        let operands = row.statement.operands.as_str();
        let multiple = match operands.split_once("align=") {
            _ if origin == 0 || !self.layout.omits_origin() => None,
            Some((_, rest)) => rest.split(' ').next(),
            None => operands
                .split(',')
                .next()
                .filter(|_| is_among(row, &["align", "alignb", "sectalign"])),
        };
        multiple.is_some_and(|it| !origin.is_multiple_of(literal(it, Syntax::Nasm).unwrap_or(PAGE)))
    }
}

/// Whether a row with no bytes may stand for some: a macro's call, data that is not understood, or
/// a directive that turns the listing off or on, or bytes whose address is garbled. Prose does not.
fn may_hide_bytes(row: &Row<'_>) -> bool {
    let statement = &row.statement;
    let is_listing_control = statement.code.starts_with(['.', '[', '%'])
        && statement.code.to_ascii_lowercase().contains("list");
    let is_unread =
        matches!(statement.operation, Operation::Unknown | Operation::Directive(Effect::Other))
            && (statement.lone_name().is_none()
                || statement.directive().is_none() && row.address.is_some())
            || statement.is_data();
    let is_byte = |word: &&str| word.len() == 2 && hex::decode(word).is_ok();
    let bytes = statement.code.split_whitespace().filter(is_byte).count() + row.hex.len();
    is_listing_control || is_unread && (row.address.is_some() || bytes >= LEAST_BYTES)
}
