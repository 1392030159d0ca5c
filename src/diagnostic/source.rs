//! A named text and its lines.

use std::fmt;
use std::sync::Arc;

use super::Text;

/// The decoded text of a file, with the name that messages call it by.
#[derive(PartialEq, Eq)]
pub struct SourceFile {
    name: String,
    text: String,
    /// The offset of each line. `u32` halves the memory for a file that is nearly all line ends.
    line_starts: Vec<u32>,
    /// The file's original bytes and the offset of each line in them, if they differ from `text`.
    saved: Option<(Vec<u8>, Vec<u32>)>,
}

impl SourceFile {
    /// Wraps `text`, whose lines end in `\n`.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        let text = text.into();
        Self::saved_as(name, text.clone(), text.as_bytes())
    }

    /// Wraps `text`, and keeps the `bytes` that it was decoded from. Their lines end in LF, CRLF or
    /// CR.
    pub fn saved_as(name: impl Into<String>, text: String, bytes: &[u8]) -> Arc<Self> {
        let saved = (bytes != text.as_bytes()).then(|| (bytes.to_vec(), saved_line_starts(bytes)));
        let later_lines = text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = [0].into_iter().chain(later_lines.filter(|&at| at < text.len()));
        Arc::new(Self {
            name: name.into(),
            line_starts: line_starts.map(|at| at as u32).collect(),
            saved,
            text,
        })
    }

    /// The path as the user gave it.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> Text<'_> {
        Text::from(self.text.as_str())
    }

    /// The line with this number, counted from 1, without its line end.
    pub fn line(&self, number: usize) -> Option<Text<'_>> {
        let rest = self.text().slice(*self.line_starts.get(number.checked_sub(1)?)? as usize..);
        Some(rest.slice(..rest.find('\n').unwrap_or(rest.len())))
    }

    /// A line's original bytes, with its line end. The last line includes any padding that ends the
    /// file.
    pub fn saved_line(&self, number: usize) -> &[u8] {
        let (bytes, starts) = self
            .saved
            .as_ref()
            .map_or((self.text.as_bytes(), &self.line_starts), |(bytes, starts)| (bytes, starts));
        let end = starts.get(number).filter(|_| number < self.line_starts.len());
        let end = end.map_or(bytes.len(), |&end| end as usize);
        starts.get(number - 1).map_or(&[], |&start| &bytes[start as usize..end])
    }

    /// Every line with its number.
    pub fn lines(&self) -> impl Iterator<Item = (usize, Text<'_>)> {
        (1..).map_while(|number| Some((number, self.line(number)?)))
    }

    /// The number of the line that holds this byte offset.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start as usize <= offset)
    }
}

/// The offset of each line in `bytes`, whose lines end in LF, CRLF or CR.
fn saved_line_starts(bytes: &[u8]) -> Vec<u32> {
    let ends_line =
        |&at: &usize| bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
    let later_lines = (0..bytes.len()).filter(ends_line).map(|at| at as u32 + 1);
    [0].into_iter().chain(later_lines).collect()
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SourceFile").field(&self.name).finish()
    }
}

/// One line of a source file or listing. It prints as `name:number`.
#[derive(Clone, Debug)]
pub struct SourceLine {
    pub file: Arc<SourceFile>,
    /// The line's number, counted from 1.
    pub number: usize,
}

impl SourceLine {
    /// What the line says, trimmed.
    pub fn text(&self) -> &str {
        self.file.line(self.number).map_or("", |line| line.trim().as_str())
    }
}

impl PartialEq for SourceLine {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number && self.file.name == other.file.name
    }
}

impl Eq for SourceLine {}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}:{}", self.file.name, self.number))
    }
}
