//! Position files as people have them, read as a stream.
//!
//! Nothing depends on a file's name. Each line is taken for what it holds: the start of a PGN
//! game, a FEN with or without counts, a table's header, a line of an `id`/`epd`/`perft` block, a
//! comment or a title. What cannot be read becomes a [`BadRecord`], and reading goes on.

mod board;
mod line;
mod table;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::{fmt, io};

use self::line::LineKind;
use self::table::TableHeader;
use crate::chess::epd::{Epd, EpdError, PerftCount};
use crate::chess::pgn::{MainLine, PgnError};
use crate::chess::{Position, excerpt, pgn};
use crate::files::{FileError, TextStream, plainly};
use crate::reference::legal_moves;

/// The most bytes of a line outside a PGN game.
const LONGEST_LINE: usize = 64 << 10;
/// The most perft counts that the lines below one FEN may give.
const MOST_COUNTS: usize = 256;

/// A position of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub position: Position,
    /// The line number of the position's FEN, or of the move that leads to it.
    pub line: u64,
    /// The perft counts that the file gives, as depth and count, by rising depth from 1.
    pub expected: Vec<PerftCount>,
}

/// A part of a file that cannot be read. It prints as `FILE:LINE: cause`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BadRecord {
    pub file: String,
    /// The line number of the error; `None` if the file as a whole is at fault.
    pub line: Option<u64>,
    pub cause: RecordError,
}

/// What is wrong with a record.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RecordError {
    #[error(transparent)]
    Epd(#[from] EpdError),
    #[error(transparent)]
    Pgn(#[from] PgnError),
    #[error("`{0}` holds no FEN; if it is a comment, start it with `#`")]
    NoFen(String),
    #[error("this count follows no position")]
    StrayCount,
    #[error("a position may have at most {MOST_COUNTS} counts")]
    ManyCounts,
    #[error("the row has more cells than the header's {0}")]
    ExtraCells(usize),
    #[error("the line is over the limit of 64 KiB")]
    LongLine,
    #[error("cannot read the rest of the file: {0}")]
    Read(String),
    #[error("no position found; expected FEN, EPD, CSV or PGN text")]
    Empty,
}

impl fmt::Display for BadRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.cause),
            None => write!(f, "{}: {}", self.file, self.cause),
        }
    }
}

impl std::error::Error for BadRecord {}

/// Opens a file, or standard input for `-`.
pub fn open(path: &Path) -> Result<Records, FileError> {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin { "stdin".to_owned() } else { path.display().to_string() };
    let source = if is_stdin { as_text(io::stdin()) } else { File::open(path).and_then(as_text) };
    match source {
        Ok(text) => Ok(Records::new(name, text)),
        Err(cause) => Err(FileError::Read { path: name, cause }),
    }
}

/// Opens a source as text. An archive or other binary format is refused with an error that names
/// the format.
fn as_text(source: impl Read + Send + 'static) -> io::Result<TextStream> {
    let mut source = BufReader::new(source);
    let kind = match source.fill_buf()? {
        [0x1F, 0x8B, ..] | [0x28, 0xB5, 0x2F, 0xFD, ..] | [0xFD, b'7', b'z', ..] => "compressed",
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => "compressed",
        [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => "an archive or a workbook",
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => "in the 32-bit form of unicode",
        _ => {
            let mut text = TextStream::new(source);
            if !is_json(text.ahead()) {
                return Ok(text);
            }
            let advice = "give FEN, EPD, CSV or PGN text, or a report to --baseline";
            return Err(io::Error::other(format!("it is JSON; {advice}")));
        }
    };
    Err(io::Error::other(format!("it is {kind}; save it as plain text")))
}

/// Whether a text starts as JSON does, and as no PGN tag or comment can.
fn is_json(start: &str) -> bool {
    let mut marks = start.chars().filter(|c| !c.is_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some('{'), Some('"')) | (Some('['), Some('"' | '{' | '[') | None) | (Some('{'), None)
    )
}

/// The records of one file, in order. A file without any gives one [`BadRecord`] that says so.
pub struct Records {
    name: String,
    text: TextStream,
    /// Records that have been read but not yet returned: two at most.
    ready: VecDeque<Result<Record, BadRecord>>,
    block: CountsOwner,
    game: Option<MainLine>,
    header: Option<Box<TableHeader>>,
    /// Whether plain text would be a title here: at the top, or after a blank line.
    takes_title: bool,
    has_games: bool,
    has_records: bool,
}

/// The position that counts on the next lines would belong to.
enum CountsOwner {
    None,
    Open(Record),
    /// The block's FEN was invalid, and has been reported.
    Bad,
}

impl Records {
    fn new(name: String, text: TextStream) -> Records {
        Records {
            name,
            text,
            ready: VecDeque::new(),
            block: CountsOwner::None,
            game: None,
            header: None,
            takes_title: true,
            has_games: false,
            has_records: false,
        }
    }

    /// The file's name, for messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Reads the next part of the file. Returns `None` at the end of the file.
    fn advance(&mut self) -> Option<()> {
        if let Some(game) = &mut self.game {
            match game.next(&mut self.text) {
                Some((line, Ok(position))) => {
                    self.give(Record { position, line, expected: vec![] })
                }
                Some((line, Err(error))) => self.refuse(Some(line), error.into()),
                None => {
                    self.game = None;
                    self.takes_title = false;
                }
            }
            return Some(());
        }
        self.text.pass(|c| c == ' ');
        let next = self.text.peek()?;
        let line = self.text.line();
        if pgn::starts_game(self.text.ahead()) {
            self.close_block();
            self.game = Some(MainLine::new(&self.text, legal_moves));
            self.has_games = true;
        } else if next == '{' && self.has_games {
            pgn::skip_comment(&mut self.text).unwrap_or_else(|e| self.refuse(Some(line), e.into()));
        } else {
            let text = self.text.gather(LONGEST_LINE + 1, |c| c != '\n');
            self.text.next();
            self.take_line(&text, line).unwrap_or_else(|cause| self.refuse(Some(line), cause));
        }
        Some(())
    }

    fn take_line(&mut self, text: &str, line: u64) -> Result<(), RecordError> {
        let kind = LineKind::of(text);
        if !matches!(kind, LineKind::Blank | LineKind::Comment | LineKind::Counts(_)) {
            self.close_block();
        }
        if text.len() > LONGEST_LINE {
            return Err(RecordError::LongLine);
        }
        match kind {
            LineKind::Comment | LineKind::Label => {}
            LineKind::Blank => self.takes_title = true,
            LineKind::Header(header) => self.header = Some(header),
            LineKind::Text if self.takes_title => {}
            LineKind::Text | LineKind::Damaged => {
                return Err(RecordError::NoFen(excerpt(text.trim())));
            }
            LineKind::Counts(counts) => match (&mut self.block, counts) {
                (CountsOwner::Open(record), _) if record.expected.len() >= MOST_COUNTS => {
                    return Err(RecordError::ManyCounts);
                }
                (CountsOwner::Open(record), counts) => record.expected.extend(counts?),
                (CountsOwner::Bad, _) => {}
                (CountsOwner::None, Err(_)) if self.takes_title => {}
                (CountsOwner::None, _) => return Err(RecordError::StrayCount),
            },
            LineKind::Fen(from_board) => {
                self.block = CountsOwner::Bad;
                self.takes_title = false;
                let row = self.header.as_mut().and_then(|header| header.read(text));
                let Epd { position, counts } = row.unwrap_or_else(|| Ok(from_board.parse()?))?;
                self.block = CountsOwner::Open(Record { position, line, expected: counts });
            }
        }
        Ok(())
    }

    fn close_block(&mut self) {
        if let CountsOwner::Open(mut record) = std::mem::replace(&mut self.block, CountsOwner::None)
        {
            record.expected.retain(|&(depth, _)| depth > 0);
            record.expected.sort_unstable();
            record.expected.dedup();
            self.give(record);
        }
    }

    fn give(&mut self, record: Record) {
        self.has_records = true;
        self.ready.push_back(Ok(record));
    }

    fn refuse(&mut self, line: Option<u64>, cause: RecordError) {
        self.has_records = true;
        self.ready.push_back(Err(BadRecord { file: self.name.clone(), line, cause }));
    }

    fn finish(&mut self) {
        self.close_block();
        if let Some(error) = self.text.take_error() {
            self.refuse(Some(self.text.line()), RecordError::Read(plainly(&error)));
        } else if !self.has_records {
            self.refuse(None, RecordError::Empty);
        }
    }
}

impl Iterator for Records {
    type Item = Result<Record, BadRecord>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() {
            if self.advance().is_none() {
                self.finish();
                break;
            }
        }
        self.ready.pop_front()
    }
}
