//! Tables whose header says what each column holds.

use csv_core::{Reader, ReaderBuilder};

use super::RecordError;
use super::board::find_board;
use crate::chess::epd::{self, DELIMITERS, Epd};

/// The first row of a CSV file, or of one like it.
pub struct TableHeader {
    reader: Reader,
    columns: Vec<ColumnKind>,
}

#[derive(Clone, Copy, PartialEq)]
enum ColumnKind {
    Fen,
    /// A column of counts at one depth, headed `D3`, `perft(3)`, `n3` or `3`.
    CountAt(u32),
    /// A column that gives the depth for the row's `Count` column.
    Depth,
    Count,
    Other,
}

impl TableHeader {
    /// The header in a line of several cells, one of them named `FEN`, `EPD` or `position`.
    pub fn parse(line: &str) -> Option<TableHeader> {
        DELIMITERS.into_iter().find_map(|delimiter| {
            line.contains(delimiter).then_some(())?;
            let mut reader = ReaderBuilder::new().delimiter(delimiter as u8).build();
            let columns: Vec<ColumnKind> =
                cells(&mut reader, line).iter().map(|name| ColumnKind::named(name)).collect();
            (columns.len() > 1 && columns.contains(&ColumnKind::Fen))
                .then_some(TableHeader { reader, columns })
        })
    }

    /// Reads a row. Gives `None` for a line that has no board under a FEN heading.
    pub fn read(&mut self, line: &str) -> Option<Result<Epd, RecordError>> {
        let cells = cells(&mut self.reader, line);
        let cells: Vec<&str> = cells.iter().map(String::as_str).collect();
        let fen = self.under(ColumnKind::Fen, &cells).find(|cell| find_board(cell) == Some(0))?;
        Some(self.read_row(fen, &cells))
    }

    fn read_row(&self, fen: &str, cells: &[&str]) -> Result<Epd, RecordError> {
        let mut row: Epd = fen.parse()?;
        if cells.iter().skip(self.columns.len()).any(|cell| !cell.is_empty()) {
            return Err(RecordError::ExtraCells(self.columns.len()));
        }
        let depth = self.under(ColumnKind::Depth, cells).next();
        for (&column, cell) in self.columns.iter().zip(cells).filter(|pair| !pair.1.is_empty()) {
            let depth = match (column, depth) {
                (ColumnKind::CountAt(depth), _) => depth,
                (ColumnKind::Count, Some(depth)) => epd::read_depth(depth)?,
                _ => continue,
            };
            row.counts.extend(epd::read_cell(depth, cell)?);
        }
        Ok(row)
    }

    fn under<'a>(&self, column: ColumnKind, cells: &[&'a str]) -> impl Iterator<Item = &'a str> {
        self.columns.iter().zip(cells).filter(move |pair| *pair.0 == column).map(|pair| *pair.1)
    }
}

/// The cells of a row, with surrounding spaces and quotes removed.
fn cells(reader: &mut Reader, line: &str) -> Vec<String> {
    // People put a space before an opening quote, which CSV does not allow.
    let line =
        line.split('"').map(|part| part.trim_end_matches(' ')).collect::<Vec<_>>().join("\"");
    let mut bytes = vec![0; line.len() + 1];
    let mut ends = vec![0; line.len() + 1];
    reader.reset();
    let (.., written, count) = reader.read_record(line.as_bytes(), &mut bytes, &mut ends);
    let starts = [0].into_iter().chain(ends[..count].iter().copied());
    let cell = |(start, &end)| {
        String::from_utf8_lossy(&bytes[start..end]).trim_matches(epd::is_padding).to_owned()
    };
    starts.zip(ends[..count].iter().chain([&written])).map(cell).collect()
}

impl ColumnKind {
    fn named(name: &str) -> ColumnKind {
        let letters: String = name.to_lowercase().chars().filter(|c| c.is_alphabetic()).collect();
        let digits: String = name.chars().filter(char::is_ascii_digit).collect();
        let names_count = ["perft", "node", "count", "leaves", "expected"]
            .iter()
            .any(|word| letters.contains(word));
        let names_depth =
            matches!(letters.as_str(), "d" | "depth" | "ply" | "plies" | "perftdepth");
        match (letters.as_str(), digits.parse()) {
            ("fen" | "epd" | "position" | "fenstring", Err(_)) => ColumnKind::Fen,
            ("" | "n" | "p", Ok(depth)) => ColumnKind::CountAt(depth),
            (_, Ok(depth)) if names_count || names_depth => ColumnKind::CountAt(depth),
            (_, Err(_)) if names_depth => ColumnKind::Depth,
            (_, Err(_)) if names_count => ColumnKind::Count,
            _ => ColumnKind::Other,
        }
    }
}
