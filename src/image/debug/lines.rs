//! From lines to addresses, and from addresses to lines.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::DebugInfo;
use super::rows::rows;
use crate::diagnostic::{SourceFile, SourceLine};
use crate::files::Location;
use crate::image::{Address, Content, Image, Origin};

/// The most bytes of a constant table in which the rows of its initialiser are looked for.
const LARGEST_TABLE: u32 = 4096;

/// A source file, as the compiler was given it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourcePath {
    pub path: String,
    /// The folder that the compiler ran in, if that is known.
    pub folder: String,
}

/// An address range generated from one source line. A line may have many, and they may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineRange {
    pub bytes: Range<u32>,
    /// The index of the line's file in [`DebugInfo::sources`].
    pub source: usize,
    pub number: usize,
    /// Whether the range starts a statement, as opposed to code that the optimiser moved here.
    pub is_statement: bool,
}

/// A stretch of code that belongs to one line, with no other line's code within it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineRun {
    /// The index of the line's file in [`DebugInfo::sources`].
    pub source: usize,
    pub number: usize,
    /// The run's line-table rows, at least one: each has an address, and a column or 0.
    pub rows: Vec<(u32, u64)>,
}

impl DebugInfo {
    /// The number of a source file, which is added if it is new.
    pub fn add_source(&mut self, source: SourcePath) -> usize {
        self.sources.iter().position(|known| *known == source).unwrap_or_else(|| {
            self.sources.push(source);
            self.sources.len() - 1
        })
    }

    /// The start address of each copy of a source line's code. If the compiler has not marked the
    /// copies, there is one for each function or inlined instance with code for the line.
    pub fn addresses_of(&self, file: &str, number: usize) -> Result<Vec<u32>, String> {
        let is_meant = |line: &&LineRange| {
            let SourcePath { path, folder } = &self.sources[line.source];
            line.is_statement && Path::new(folder).join(path).ends_with(file)
        };
        let lines: Vec<&LineRange> = self.lines.iter().filter(is_meant).collect();
        let first =
            lines.first().ok_or_else(|| format!("no code comes from a file called {file}"))?;
        let path = |line: &LineRange| &self.sources[line.source].path;
        if let Some(other) = lines.iter().find(|line| path(line) != path(first)) {
            return Err(format!("{file} may be {} or {}", path(first), path(other)));
        }
        let is_wanted =
            |run: &&LineRun| run.number == number && self.sources[run.source].path == *path(first);
        let marked = self.line_starts.iter().filter(is_wanted).map(|run| run.rows[0].0);
        let marked = BTreeSet::from_iter(marked);
        if !marked.is_empty() {
            return Ok(marked.into_iter().collect());
        }
        if self.may_be_copies(self.line_runs.iter().filter(is_wanted)) {
            return Err(format!(
                "line {number} of {file} may have been copied within its function, and the compiler \
                 has not marked the copies; hook a function, or optimise less"
            ));
        }
        let mut starts = BTreeMap::new();
        for at in lines.iter().filter(|line| line.number == number).map(|line| line.bytes.start) {
            starts
                .entry(self.function_at(at))
                .and_modify(|start| *start = at.min(*start))
                .or_insert(at);
        }
        if starts.is_empty() {
            let later = lines.iter().map(|line| line.number).filter(|&other| other > number).min();
            let next =
                later.map_or(String::new(), |line| format!("; the next with code is {line}"));
            return Err(format!(
                "line {number} of {file} has no code, or it was optimised away{next}"
            ));
        }
        Ok(starts.into_values().collect())
    }

    /// The block of the innermost function, or inlined copy of one, that holds an address.
    fn function_at(&self, at: u32) -> Option<usize> {
        self.blocks_at(at).into_iter().find(|&block| self.blocks[block].function.is_some())
    }

    /// Whether a line may have been duplicated: its first column recurs in a later run of the same
    /// function.
    fn may_be_copies<'r>(&self, mut runs: impl Iterator<Item = &'r LineRun>) -> bool {
        let mut first_columns = BTreeMap::new();
        runs.any(|run| {
            let (at, column) = run.rows[0];
            match first_columns.entry(self.function_at(at)) {
                Entry::Occupied(first) => run.rows.iter().any(|(_, column)| column == first.get()),
                Entry::Vacant(first) => {
                    first.insert(column);
                    false
                }
            }
        })
    }

    /// Gives each instruction and table of `image` its line. `length` gives the length of the
    /// instruction at an address.
    ///
    /// If some sources can be read, the missing ones are taken to be a library's, and their code
    /// gets no lines.
    pub fn attribute(&self, image: &mut Image, length: impl Fn(&Image, Address) -> Option<u32>) {
        let mut files: Vec<_> = self.sources.iter().map(|source| self.read(source)).collect();
        if files.iter().all(Option::is_none) {
            files =
                self.sources.iter().map(|source| Some(SourceFile::new(&source.path, ""))).collect();
        }
        let line = |range: &LineRange| {
            Some(SourceLine { file: files[range.source].clone()?, number: range.number })
        };
        for range in &self.lines {
            let Some(line) = line(range) else { continue };
            let mut at = range.bytes.start;
            while at < range.bytes.end && image.byte(Address(at)).is_some() {
                if let Some(literals) = self.literals.iter().find(|range| range.contains(&at)) {
                    at = literals.end;
                    continue;
                }
                let address = Address(at);
                let length = length(image, address).unwrap_or(u32::MAX).min(range.bytes.end - at);
                image.attribute(Origin {
                    address,
                    length,
                    content: Content::Code,
                    line: line.clone(),
                });
                at += length;
            }
        }
        for table in &self.tables {
            let address = Address(table.bytes.start);
            let length = table.bytes.len() as u32;
            let Some(line) = line(table).filter(|_| length > 0 && image.byte(address).is_some())
            else {
                continue;
            };
            let text = line.file.text();
            let lines = text.lines().skip(line.number.saturating_sub(1));
            let bytes = image.bytes(address, length.min(LARGEST_TABLE));
            let mut end = length;
            for (distance, offset) in rows(lines, &bytes).into_iter().rev().chain([(0, 0)]) {
                let offset = offset as u32;
                let address = address + offset;
                let length = end - offset;
                end = offset;
                let line = SourceLine { number: line.number + distance, ..line.clone() };
                if length > 0 {
                    image.attribute(Origin { address, length, content: Content::Data, line });
                }
            }
        }
    }

    /// Reads a source file, from beside the debug file or from the folder where it was compiled.
    pub(super) fn read(&self, SourcePath { path, folder }: &SourcePath) -> Option<Arc<SourceFile>> {
        let beside = Path::new(&self.file_name).parent()?;
        let path = path.replace('\\', "/");
        let places = [
            beside.join(&path),
            Path::new(folder).join(&path),
            beside.join(Path::new(&path).file_name()?),
        ];
        Location::Disk(places.into_iter().find(|place| place.is_file())?).read_text().ok()
    }
}
